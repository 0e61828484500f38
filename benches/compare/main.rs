//! Times bake's commands as whole processes, beside gltfpack (from `GLTFPACK`, else the path).
//!
//! `cargo bench -- WORD...` runs the cases whose names hold a word. With `BENCH_KEEP=1` the projects stay on
//! disk for profiling, and with `BAKE_EARLIER` another build of bake is timed too. Every ratio compares two figures from the same run.

mod commands;
mod inputs;
mod measure;
mod peers;
mod scale;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod world;

use support::Project;

type Case = (&'static str, fn(&Project));

const CASES: [Case; 16] = [
    ("geometry: one mesh", peers::one_mesh),
    ("geometry: many meshes", peers::many_meshes),
    ("geometry: many nodes", peers::many_nodes),
    ("geometry: one huge mesh", peers::huge_mesh),
    ("geometry: lods of a scan", peers::scan_lods),
    ("textured packs: uastc", peers::uastc),
    ("textured packs: etc1s", peers::etc1s),
    ("alps", commands::alps),
    ("formats", commands::formats),
    ("small files", scale::small_files),
    ("scatter", scale::scatter),
    ("world", world::world),
    ("lods", scale::lods),
    ("embedded pictures", scale::embedded_pictures),
    ("jobs", scale::jobs),
    ("hundred textures", scale::hundred_textures),
];

fn main() {
    let args: Vec<_> = std::env::args().skip(1).collect();
    if args.first().is_some_and(|first| first == measure::FLAG) {
        return measure::child(&args[1..]);
    }
    let words: Vec<_> = args.iter().filter(|arg| !arg.starts_with('-')).collect();
    for (name, case) in CASES {
        if words.is_empty() || words.iter().any(|word| name.contains(*word)) {
            println!("\n## {name}\n{}", measure::HEADING);
            let project = Project::new();
            case(&project);
            if std::env::var_os("BENCH_KEEP").is_some() {
                println!("kept in {}", project.path("").display());
                std::mem::forget(project);
            }
        }
    }
}
