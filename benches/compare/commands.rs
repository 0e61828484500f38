//! Every command and output format, on the Alps.

use crate::measure::{self, cold, figure, size};
use crate::support::{Project, repository};
use std::fs;

fn copy_alps(project: &Project) {
    project
        .copy_in(&repository().join("ArtSource"), "ArtSource")
        .copy_in(&repository().join("manifests"), "manifests");
}

pub fn alps(project: &Project) {
    copy_alps(project);
    let run = |args: &[&str]| measure::bake(project, &format!("bake {}", args.join(" ")), args, || {});
    figure("peak MB", cold(project, "bake alps, cold", &["alps"]).peak / 1e6, "under 500");
    figure("ms", measure::bake(project, "bake alps, unchanged", &["alps"], || {}).wall * 1e3, "under 50");
    project.copy_in(&project.path("out/alps"), "before");

    // Decoders ignore what follows a picture, so a byte more is an edit to bake and to no one else.
    let ground = "ArtSource/Alps/ground.jpg";
    let touch = || _ = project.write(ground, [fs::read(project.path(ground)).unwrap(), vec![0]].concat());
    let edited = measure::bake(project, "bake alps, one texture edited", &["alps"], touch);
    touch();
    let texture = project.run(&["alps", "--json"]).ok().json()["bundles"][0]["stages"]["texture"]["seconds"]
        .as_f64()
        .unwrap();
    figure("ms beyond the texture", (edited.wall - texture) * 1e3, "at most 50");

    let (manifest, mut count) = (project.read("manifests/alps.toml"), 5_000);
    measure::bake(project, "bake alps, one layer edited", &["alps"], || {
        count += 1;
        project
            .manifest("alps", &format!("{manifest}\n[layer.more]\nvariants = ['summer/*']\ncount = {count}"));
    });

    for args in
        [&["check"][..], &["check", "--rebuild"], &["why"], &["inspect", "alps"], &["diff", "before", "alps"]]
    {
        run(args);
    }
    run(&["inspect", "ArtSource/Alps/firs.glb"]);
    if cfg!(feature = "viewer") {
        let view = ["view", "alps", "--screenshot", "first.png", "--size", "640x360"];
        measure::bake(project, "bake view --screenshot", &view, || {
            _ = fs::remove_file(project.path("first.png"))
        });
        figure("seconds", run(&["validate", "alps"]).wall, "under 60 on a software adapter");
    }
}

pub fn formats(project: &Project) {
    copy_alps(project);
    let firs = "[pack.firs]\nsource = 'ArtSource/Alps/firs.glb'\n[layer.forest]\nvariants = ['firs/*']\ncount = 10_000\nradius = 500";
    for setting in [
        "textures = 'uastc'",
        "quality = 'fast'",
        "quality = 'best'",
        "textures = 'etc1s'",
        "textures = 'png'",
        "geometry = 'plain'",
    ] {
        cold(
            project.manifest("firs", &format!("[output]\n{setting}\n{firs}")),
            &format!("10,000 firs, {setting}"),
            &["firs"],
        );
        figure("MB", size(project, "out/firs") / 1e6, "");
    }
}
