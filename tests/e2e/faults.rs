//! Whatever goes wrong, the last good bundle stays whole, the next bake is right, and no foreign file is lost.

use crate::support::{Project, Run, art};
use bake_bundle::Hash;
use rand::{RngExt, SeedableRng};
use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::time::Instant;

const OAK: &str = "ArtSource/trees/oak.png";

/// Two pictures for the oak, and the bundle that each gives. The project is left with the second.
fn two_states(project: &Project, size: u32) -> [(Vec<u8>, BTreeMap<String, Hash>); 2] {
    [20, 200].map(|shade| {
        let picture = art::leaves(size, shade);
        project.write(OAK, &picture).bake("forest");
        (picture, project.hashes("out/forest"))
    })
}

#[test]
fn a_bake_killed_at_any_moment_leaves_a_whole_bundle() {
    let project = art::forest();
    let states = two_states(&project, 128);
    let start = Instant::now();
    project.run(&["forest", "--no-cache"]).ok();
    let (duration, mut random) = (start.elapsed(), rand_pcg::Pcg32::seed_from_u64(1));
    for round in 0..40 {
        let (picture, expected) = &states[round % 2];
        _ = fs::remove_dir_all(project.path("out/.bake/cache"));
        let mut bake = project.write(OAK, picture).command(&["forest", "--quiet"]).spawn().unwrap();
        std::thread::sleep(duration.mul_f64(random.random_range(0.0..1.1)));
        bake.kill().and_then(|()| bake.wait()).unwrap();
        let left = project.hashes("out/forest");
        assert!(states.iter().any(|(_, whole)| *whole == left), "round {round} left half a bundle");
        project.bake("forest");
        assert_eq!(&project.hashes("out/forest"), expected);
        project.run(&["check"]).ok();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_the_bake_and_keeps_bundle_and_lock() {
    let project = art::forest();
    let states = two_states(&project, 128);
    let lock = project.read("manifests/forest.lock");
    project.write(OAK, &states[0].0);
    // A disk of the test's own, in a namespace of its own, filled to leave less and less room.
    let script = r#"mkdir disk && mount -t tmpfs -o size=400k none disk && cp -a out/forest disk/ || exit 99
        for room in 0 8 16 32; do
            head -c 400k /dev/zero >disk/filler 2>/dev/null; truncate -s -${room}k disk/filler
            "$0" forest --out disk; [ $? = 1 ] && diff -r disk/forest out/forest || exit 98
        done
        cp manifests/forest.lock lock-when-full; rm disk/filler; "$0" forest --out disk && cp -a disk/forest result"#;
    let run = Run::of(
        &mut project.command_through(&["unshare", "--map-root-user", "--mount", "sh", "-c", script], &[]),
    );
    run.ok().says(&["No space left on device"]);
    assert_eq!((project.read("lock-when-full"), &project.hashes("result")), (lock, &states[0].1));
}

#[test]
fn damaged_outputs_and_cache_entries_are_repaired_and_poison_nothing() {
    let project = art::forest();
    project.bake("forest");
    let good = project.hashes("out/forest");
    // In place, as an editor would, so that a hard link to the cache would carry the damage there.
    let damage = |folder: &str, file: &str| {
        let path = project.path(folder).join(file);
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 0x55;
        fs::write(path, bytes).unwrap();
    };
    for file in good.keys() {
        damage("out/forest", file);
        project.bake("forest");
        assert_eq!(project.hashes("out/forest"), good, "after damage to {file}");
    }
    for folder in ["out/forest", "out/.bake/cache"] {
        project.hashes(folder).keys().for_each(|file| damage(folder, file));
    }
    project.bake("forest");
    assert_eq!(project.hashes("out/forest"), good);
    project.write("manifests/forest.lock", "<<<<<<< HEAD").run(&["check"]).fails(&["the lock is damaged"]);
    project.bake("forest");
    project.run(&["check"]).ok();
}

#[test]
fn a_source_edited_during_a_bake_never_gives_a_lock_that_lies() {
    let project = art::forest();
    let states = two_states(&project, 128);
    for round in 0..10 {
        let mut bake = project.command(&["forest", "--no-cache"]).stderr(Stdio::null()).spawn().unwrap();
        for (picture, _) in states.iter().cycle().skip(round) {
            project.write(OAK, picture);
            if bake.try_wait().unwrap().is_some() {
                break;
            }
        }
        bake.wait().unwrap();
        let lock = project.read("manifests/forest.lock");
        let (_, expected) =
            states.iter().find(|(picture, _)| lock.contains(&Hash::of(picture).to_string())).unwrap();
        assert_eq!(&project.hashes("out/forest"), expected);
    }
}

#[test]
fn bakes_at_the_same_time_all_succeed() {
    let project = art::forest();
    let states = two_states(&project, 128);
    project.manifest("twin", art::FOREST).write(OAK, &states[0].0);
    fs::remove_dir_all(project.path("out/.bake")).unwrap();
    let args: [&[&str]; 4] = [&["forest"], &["forest"], &["forest", "--no-cache"], &["twin"]];
    let bakes = args.map(|args| project.command(args).stderr(Stdio::null()).spawn().unwrap());
    assert!(bakes.map(|mut bake| bake.wait().unwrap().success()) == [true; 4]);
    assert_eq!(
        [project.hashes("out/forest"), project.hashes("out/twin")],
        [states[0].1.clone(), states[0].1.clone()]
    );
    project.run(&["check"]).ok();
}

#[test]
fn files_that_bake_did_not_make_are_never_replaced() {
    let project = art::forest();
    project
        .write("game/forest/bundle.json", "{}")
        .write("game/forest/data/level.bin", "mine")
        .write("file/forest", "mine");
    project.manifest("ArtSource", art::FOREST);
    let folders = ["game/forest", "ArtSource"];
    let before = folders.map(|folder| project.hashes(folder));
    for (name, out) in [("forest", "game"), ("forest", "file"), ("ArtSource", ".")] {
        project.run(&[name, "--out", out]).fails(&["is not a bundle that bake made"]);
        project.run(&["clean", "--out", out]).ok();
    }
    assert_eq!(
        (folders.map(|folder| project.hashes(folder)), project.read("file/forest")),
        (before, "mine".into())
    );

    project.bake("forest");
    project.write("out/forest/notes/todo.txt", "mine").write("out/forest/ultra.gltf", "mine");
    project.write(OAK, art::leaves(32, 1)).bake("forest");
    project
        .edit("manifests/forest.toml", "high = 40", "ultra = 40")
        .run(&["forest"])
        .fails(&["ultra.gltf is not bake's"]);
    assert_eq!(
        [project.read("out/forest/notes/todo.txt"), project.read("out/forest/ultra.gltf")],
        ["mine"; 2]
    );
}
