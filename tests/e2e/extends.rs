//! `extends` and `drop`: one manifest laid over another.

use crate::support::{Project, art};

/// `late` extends `dense`, which extends `forest`.
fn chain() -> Project {
    let project = art::forest();
    project
        .manifest("dense", "extends = 'forest'\n[layer.wood]\ncount.high = 60\nvariants = ['trees/Ash']\n")
        .manifest(
            "late",
            "\u{feff}extends = 'dense.toml'\r\ndrop = ['layer.copse', 'layer.wood.spacing']\r\n",
        );
    project
}

#[test]
fn a_chain_bakes_as_the_one_file_that_it_stands_for() {
    let project = chain();
    let flat = art::FOREST.replace("high = 40", "high = 60").replace("trees/*\"]", "trees/Ash\"]");
    project.manifest("flat", flat.split("spacing").next().unwrap()).run(&["flat", "late", "forest"]).ok();
    assert_eq!(project.hashes("out/late"), project.hashes("out/flat"));
    assert_ne!(project.hashes("out/late"), project.hashes("out/forest"));
}

#[test]
fn a_dropped_table_can_be_written_anew_and_a_base_in_a_folder_is_not_baked() {
    let project = art::forest();
    project.manifest("parts/half", "extends = 'forest'\n[layer.'a.b']\ncount = 1\n").manifest(
        "whole",
        "extends = 'parts/half'\ndrop = ['layer.a.b', 'layer.copse']\n\
         [layer.copse]\nvariants = ['trees/Ash']\ndensity = 0.1\nradius = 9",
    );
    assert_eq!(project.run(&["build", "--json"]).ok().json()["bundles"].as_array().unwrap().len(), 2);
    assert_eq!(project.bake("whole").index.layers["copse"].variants, ["trees/Ash"]);
}

#[test]
fn a_mistake_is_pointed_at_in_the_file_that_has_it() {
    for (file, from, to, said) in [
        ("forest", "radius = 50", "radios = 50", "manifests/forest.toml:13:1"),
        ("forest", "radius = 50", "radius = = 50", "manifests/forest.toml:13:"),
        ("forest", "trees/*.glb", "trees/*.fbx", "manifests/forest.toml:5:10"),
        (
            "forest",
            "seed = 7",
            "extends = 'late'",
            "late.toml -> manifests/dense.toml -> manifests/forest.toml -> ",
        ),
        ("dense", "60", "-1", "manifests/dense.toml:3:14"),
        ("dense", "trees/Ash", "trees/Elm", "manifests/dense.toml:4:13"),
        ("dense", "'forest'", "'forrest'", "manifests/dense.toml:1:11"),
        ("dense", "'forest'", "'forrest'", "did you mean `forest`?"),
        ("dense", "'forest'", "['forest']", "the name of one manifest"),
        ("dense", "'forest'", "'dense'", "cycle"),
        ("late", "layer.copse", "layer.copes", "manifests/late.toml:2:9"),
        ("late", "layer.copse", "layer.copes", "did you mean `layer.copse`?"),
    ] {
        chain().edit(&format!("manifests/{file}.toml"), from, to).run(&["late"]).fails(&[said]);
    }
}

#[test]
fn the_lock_follows_every_file_of_the_chain_but_not_its_comments() {
    let project = chain();
    project.bake("late");
    assert!(
        project.read("manifests/late.lock").contains(r#"["manifests/dense.toml", "manifests/forest.toml"]"#)
    );
    project.edit("manifests/forest.toml", "[wind]", "[wind] # sways").run(&["check", "late"]).ok();

    let changed = ["layer.wood.radius (was 50.0, is 40.0, in manifests/forest.toml)"];
    project
        .edit("manifests/forest.toml", "radius = 50", "radius = 40")
        .run(&["check", "late"])
        .fails(&changed);
    project.run(&["why", "late"]).ok().says(&changed);
    project.run(&["late"]).ok().says(&["Baked"]);

    project.manifest("same", "extends = 'dense'").edit("manifests/late.toml", "dense.toml", "same");
    project.run(&["check", "late"]).fails(&["extends", "manifests/same.toml"]);
    project.run(&["late"]).ok();
    project.run(&["check", "late"]).ok();
}
