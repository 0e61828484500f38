//! The cache: bakes that repeat no work, and are no different for it. Also `why`, `diff` and `clean`.

use crate::support::Project;
use crate::support::art::{self, FOREST};
use rand::{RngExt, SeedableRng};
use std::fs::{self, File};

/// The steps that a bake did not take from the cache, as "stage item".
fn redone(project: &Project) -> Vec<String> {
    project.bake("forest");
    let steps = project.run(&["why", "forest", "--json"]).ok().json()["bundles"][0]["redone"].take();
    let name = |step: &serde_json::Value| {
        format!("{} {}", step["stage"].as_str().unwrap(), step["item"].as_str().unwrap())
    };
    steps.as_array().unwrap().iter().map(name).collect()
}

fn swap_keeping_times(project: &Project, paths: [&str; 2]) {
    let paths = paths.map(|path| project.path(path));
    let contents = paths.each_ref().map(|path| fs::read(path).unwrap());
    for (path, bytes) in paths.iter().zip(contents.iter().rev()) {
        let time = path.metadata().unwrap().modified().unwrap();
        fs::write(path, bytes).unwrap();
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
}

#[test]
fn after_random_edits_an_incremental_bake_equals_a_clean_one() {
    let project = art::forest();
    project.manifest("forest", &FOREST.replace("licence", "lods = [0.5]\nlicence")).bake("forest");
    let mut random = rand_pcg::Pcg32::seed_from_u64(5);
    let (mut extra, mut spacing) = (None::<String>, "spacing = 2".to_owned());
    for round in 0..40u8 {
        let before = project.hashes("out/forest");
        let edit = random.random_range(0..6);
        match (edit, extra.clone()) {
            (0, _) => {
                let mut picture =
                    bake_texture::decode(&fs::read(project.path("ArtSource/trees/oak.png")).unwrap())
                        .unwrap();
                picture[(random.random_range(12..20), random.random_range(12..20))] =
                    [255, round, 255, 255].into();
                project.write("ArtSource/trees/oak.png", bake_texture::encode_png(&picture));
            }
            (1, _) => {
                let new = format!("spacing = 2.{round}1");
                project.edit("manifests/forest.toml", &std::mem::replace(&mut spacing, new.clone()), &new);
            }
            (2, _) => swap_keeping_times(&project, ["ArtSource/trees/oak.png", "ArtSource/trees/ash.png"]),
            (3, Some(old)) => {
                let new = format!("ArtSource/trees/Elm{round}.glb");
                fs::rename(project.path(&old), project.path(extra.insert(new))).unwrap();
            }
            (4, Some(old)) => extra = fs::remove_file(project.path(&old)).map(|()| None).unwrap(),
            _ => {
                let path = extra.get_or_insert("ArtSource/trees/Elm.glb".into());
                project.write(path, art::tree("Elm", 9.0 + f32::from(round), "ash.png").glb());
            }
        }
        project.bake("forest");
        let clean = Project::new();
        clean
            .copy_in(&project.path("ArtSource"), "ArtSource")
            .manifest("forest", &project.read("manifests/forest.toml"));
        clean.bake("forest");
        assert_ne!(clean.hashes("out/forest"), before, "edit {edit} changed nothing, so proves nothing");
        assert_eq!(
            project.hashes("out/forest"),
            clean.hashes("out/forest"),
            "stale after edit {edit} of round {round}"
        );
        assert_eq!(project.hashes("manifests"), clean.hashes("manifests"));
    }
}

#[test]
fn an_edit_redoes_only_what_it_touches_and_why_says_so() {
    let project = art::forest();
    project.bake("forest");
    project.run(&["forest"]).ok().says(&["Unchanged"]);

    project.write("ArtSource/trees/oak.png", art::leaves(32, 200));
    project.run(&["why", "forest"]).ok().says(&["changed source: ArtSource/trees/oak.png"]);
    let steps = redone(&project);
    assert!(steps.len() == 1 && steps[0].starts_with("texture trees/oak"), "{steps:?}");
    project.run(&["why", "forest"]).ok().says(&["its image changed, in ArtSource/trees/oak.png"]);

    project.edit("manifests/forest.toml", "radius = 10", "radius = 12");
    let steps = redone(&project);
    assert!(steps.len() == 1 && steps[0].ends_with("copse"), "{steps:?}");
    project.run(&["why", "forest"]).ok().says(&["radius` was 10.0, is 12.0"]);

    fs::remove_dir_all(project.path("out/forest")).unwrap();
    assert_eq!(redone(&project), [""; 0]);
}

#[test]
fn diff_speaks_of_variants_textures_and_layers() {
    let project = art::forest();
    project.run(&["forest", "--out", "before"]).ok();
    let diff =
        || project.run(&["diff", "before/forest", project.bake("forest").folder().to_str().unwrap()]).ok();
    assert_eq!(diff().stdout, "The bundles draw the same.\n");
    project.write("ArtSource/trees/oak.png", art::leaves(32, 200));
    let run = diff().says(&["material trees/Leaves: texture \"oak"]);
    assert!(!run.stdout.contains("layer") && !run.stdout.contains("variant"), "{}", run.stdout);
    project.write("ArtSource/trees/ash.png", art::leaves(32, 201));
    diff().says(&["material trees/Leaves of trees/Ash: texture \"ash"]);
    project.edit("manifests/forest.toml", "center = [90, 0]", "center = [80, 0]").edit(
        "manifests/forest.toml",
        "low = 10",
        "low = 12",
    );
    project.write("ArtSource/trees/Oak.glb", art::tree("Oak", 10.0, "oak.png").glb());
    project.write("ArtSource/trees/Elm.glb", art::tree("Elm", 5.0, "oak.png").glb());
    diff().says(&[
        "variant trees/Elm: added",
        "variant trees/Oak: size in metres was 4.80 x 8.00 x 4.80, is 6.00 x 10.00 x 6.00",
        "layer copse: it is placed or shaped differently",
        "layer wood: instances in low was 10, is 12",
    ]);
}

#[test]
fn the_cache_keeps_to_its_limit() {
    let project = art::forest();
    let size = || {
        project
            .hashes("out/.bake/cache")
            .keys()
            .map(|f| project.path("out/.bake/cache").join(f).metadata().unwrap().len())
            .sum::<u64>()
    };
    for shade in 0..12 {
        project
            .write("ArtSource/trees/oak.png", art::leaves(64, shade))
            .run(&["forest", "--cache-size", "12kB"])
            .ok();
        assert!((4_000..=12_000).contains(&size()), "{}", size());
    }
    project.run(&["check", "--rebuild"]).ok();
}

#[test]
fn clean_removes_only_what_bake_made() {
    let project = art::forest();
    project.bake("forest");
    project.bake("ArtSource/trees/Oak.glb");
    project.copy_in(&project.path("out/Oak"), "out/backup");
    let mine = ["out/notes.txt", "out/forest/data/mine.bin", "out/.bake/cache/mine"];
    mine.iter().for_each(|path| _ = project.write(path, "mine"));
    let backup = project.hashes("out/backup");
    project.run(&["clean", "backup"]).fails(&["no bundle `backup`"]);
    project.run(&["clean", "Oak"]).ok();
    assert!(!project.path("out/Oak").exists() && project.path("out/forest/high.gltf").exists());
    project.run(&["clean"]).ok();
    assert!(mine.iter().all(|path| project.read(path) == "mine"));
    assert_eq!(project.hashes("out").len(), mine.len() + backup.len());
    assert!(project.path("manifests/forest.lock").exists());
}
