//! Cold bakes beside gltfpack.

use crate::inputs::{self, Order};
use crate::measure::{self, Cost, figure, size};
use crate::support::{Project, shared_art};
use std::process::Command;

/// Textured packs of third-party art, none with Draco, which gltfpack does not read.
const TEXTURED: [&str; 6] = [
    "polyhaven-fern-02/fern_02.glb",
    "quaternius-megakit/glTF/Bush_Common.gltf",
    "quaternius-stylized-packs/palm_trees.glb",
    "quaternius-stylized-packs/flower_bushes.glb",
    "quaternius-megakit/glTF/Flower_3_Group.gltf",
    "quaternius-megakit/glTF/Pebble_Round_1.gltf",
];

/// `None`, with the reason, if gltfpack is absent or cannot do this.
fn gltfpack(project: &Project, input: &str, flags: &str) -> Option<Cost> {
    let program = std::env::var("GLTFPACK").unwrap_or("gltfpack".into());
    let words: Vec<_> =
        [&program, "-i", input, "-o", "packed.glb"].into_iter().chain(flags.split(' ')).collect();
    match Command::new(&program).args(&words[1..]).current_dir(project.path("")).output() {
        Ok(output) if output.status.success() => {
            return Some(measure::program(project, &format!("gltfpack {flags}"), &words, || {}));
        }
        Ok(output) => println!("  gltfpack cannot: {}", String::from_utf8_lossy(&output.stderr).trim()),
        Err(cause) => println!("  gltfpack did not start ({cause}); set GLTFPACK to a native build"),
    }
    None
}

fn geometry(project: &Project, glb: Vec<u8>, flags: &str, [speed, bytes]: [&str; 2]) {
    let ours = measure::cold(project.write("model.glb", glb), "bake model.glb", &["model.glb"]);
    if let Some(theirs) = gltfpack(project, "model.glb", flags) {
        figure("times as fast", theirs.wall / ours.wall, speed);
        figure("times the bytes", size(project, "out/model") / size(project, "packed.glb"), bytes);
    }
}

pub fn one_mesh(project: &Project) {
    geometry(project, inputs::rocks(1, 1, 1_000, 1, Order::Rows).glb(), "-cc -vpf -kn", ["under 20 ms", ""]);
}

pub fn many_meshes(project: &Project) {
    for (label, order) in [("in rows", Order::Rows), ("shuffled", Order::Shuffled)] {
        println!("triangles {label}:");
        let rocks = inputs::rocks(2, 200, 10_000, 200, order);
        geometry(project, rocks.glb(), "-cc -vpf -kn", ["at least 2", "at most 1.1"]);
    }
}

pub fn many_nodes(project: &Project) {
    geometry(
        project,
        inputs::rocks(3, 20, 500, 100_000, Order::Rows).glb(),
        "-cc -vpf -mi",
        ["at least 1, aiming at 2", "at most 1.5"],
    );
}

pub fn huge_mesh(project: &Project) {
    geometry(project, inputs::rocks(4, 1, 5_000_000, 1, Order::Rows).glb(), "-cc -vpf -kn", ["", ""]);
}

pub fn scan_lods(project: &Project) {
    project.write("model.glb", inputs::rocks(5, 1, 1_000_000, 1, Order::Rows).glb());
    project.manifest("scan", "[pack.scan]\nsource = 'model.glb'\nlods = [0.25, 0.1]");
    let ours = measure::cold(project, "bake with two LODs", &["scan"]);
    if let [Some(first), Some(second)] =
        ["-cc -si 0.25", "-cc -si 0.1"].map(|flags| gltfpack(project, "model.glb", flags))
    {
        figure("times as fast as both", (first.wall + second.wall) / ours.wall, "at least 1");
        figure("times the memory", ours.peak / first.peak.max(second.peak), "at most 1.5");
    }
}

pub fn uastc(project: &Project) {
    textured(project, "uastc", "-cc -tu", ["at least 10", "at most 1.05"]);
}

pub fn etc1s(project: &Project) {
    textured(project, "etc1s", "-cc -tc", ["at least 5, aiming at 10", "at most 1.05"]);
}

fn textured(project: &Project, format: &str, flags: &str, [speed, bytes]: [&str; 2]) {
    let nature = shared_art("nature");
    // Wall time, CPU time and bytes: ours, then theirs.
    let mut totals = [[0.0; 3]; 2];
    for file in TEXTURED.map(|file| nature.join(file)) {
        project.manifest("pack", &format!("[output]\ntextures = '{format}'\n[pack.pack]\nsource = {file:?}"));
        let ours =
            measure::cold(project, &format!("bake {}", file.file_name().unwrap().display()), &["pack"]);
        if let Some(theirs) = gltfpack(project, file.to_str().unwrap(), flags) {
            for (total, (cost, path)) in totals.iter_mut().zip([(ours, "out/pack"), (theirs, "packed.glb")]) {
                *total = [total[0] + cost.wall, total[1] + cost.cpu, total[2] + size(project, path)];
            }
        }
    }
    let [ours, theirs] = totals;
    if theirs[0] > 0.0 {
        figure("times as fast", theirs[0] / ours[0], speed);
        figure("times less CPU time", theirs[1] / ours[1], speed);
        figure("times the bytes", ours[2] / theirs[2], bytes);
    }
}
