//! Wall time, CPU time and peak memory of one process.

use crate::support::{Project, Run};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// Makes this program a stopwatch around the rest of its arguments.
pub const FLAG: &str = "--measure";
pub const HEADING: &str = "                                                wall ms     CPU ms   peak MB";
/// Short runs are repeated for this many seconds, and the median counts.
const PATIENCE: f64 = 3.0;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Seconds.
    pub wall: f64,
    pub cpu: f64,
    /// Bytes.
    pub peak: f64,
}

/// A child's peak memory counts its parent's, so each run starts from a fresh, small process.
pub fn child(words: &[String]) {
    let start = Instant::now();
    let used = Command::new(&words[0])
        .args(&words[1..])
        .stdout(Stdio::null())
        .spawn()
        .and_then(|child| child.wait4());
    let used = used.expect("the program starts");
    let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    println!("[{}, {cpu}, {}]", start.elapsed().as_secs_f64(), used.rusage.maxrss);
    std::process::exit(used.status.code().unwrap_or(1));
}

/// Runs `words` in the project, each time after `prepare`, and prints the median run.
pub fn program(project: &Project, label: &str, words: &[&str], mut prepare: impl FnMut()) -> Cost {
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.is_empty() || start.elapsed().as_secs_f64() < PATIENCE && runs.len() < 21 {
        prepare();
        runs.push(cost(project, words));
    }
    runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    shown(label, runs[runs.len() / 2])
}

/// The same for what can be run only once.
pub fn once(project: &Project, label: &str, words: &[&str]) -> Cost {
    shown(label, cost(project, words))
}

fn cost(project: &Project, words: &[&str]) -> Cost {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(FLAG).args(words).current_dir(project.path("")).env_remove("BAKE_CACHE");
    let [wall, cpu, peak] = serde_json::from_value(Run::of(&mut command).ok().json()).unwrap();
    Cost { wall, cpu, peak }
}

fn shown(label: &str, cost: Cost) -> Cost {
    println!("{label:<44} {:>10.1} {:>10.1} {:>9.0}", cost.wall * 1e3, cost.cpu * 1e3, cost.peak / 1e6);
    cost
}

pub fn bake(project: &Project, label: &str, args: &[&str], mut prepare: impl FnMut()) -> Cost {
    let mut run = |label: &str, bake: &str| {
        if std::env::var_os("BAKE_EARLIER").is_some() && project.path("out").exists() {
            // Neither build can use the other's cache, so each first fills its own.
            Command::new(bake).arg("build").current_dir(project.path("")).output().unwrap();
        }
        program(project, label, &[&[bake], args].concat(), &mut prepare)
    };
    let earlier = std::env::var("BAKE_EARLIER").ok().map(|bake| run("  the earlier build", &bake));
    let cost = run(label, env!("CARGO_BIN_EXE_bake"));
    if let Some(earlier) = earlier {
        let [wall, cpu, peak] = [cost.wall / earlier.wall, cost.cpu / earlier.cpu, cost.peak / earlier.peak];
        println!("{:<44} {wall:>10.2} {cpu:>10.2} {peak:>9.2}", "  => times the earlier build's");
    }
    cost
}

/// A first bake with default options: nothing is cached, and the cache is filled.
pub fn cold(project: &Project, label: &str, args: &[&str]) -> Cost {
    bake(project, label, args, || _ = std::fs::remove_dir_all(project.path("out")))
}

/// The bytes of a file, or of all under a folder.
pub fn size(project: &Project, path: &str) -> f64 {
    let path = project.path(path);
    let files = bake_build::files::list(&path)
        .map_or(vec![path.clone()], |all| all.iter().map(|f| path.join(f)).collect());
    files.iter().map(|file| file.metadata().unwrap().len() as f64).sum()
}

pub fn figure(label: &str, value: f64, target: &str) {
    println!(
        "  => {label}: {value:.2}{}",
        if target.is_empty() { String::new() } else { format!(" (target: {target})") }
    );
}
