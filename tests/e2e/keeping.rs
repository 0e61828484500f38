//! bake overwrites and deletes only what it made and no bake reads, and nothing that is left lying blocks it.

use crate::support::{Project, Run, art};
use std::fs;
use std::process::Stdio;

#[test]
#[cfg(feature = "viewer")]
fn a_picture_is_saved_over_an_earlier_one_and_nothing_else() {
    let project = art::forest();
    project.write("holiday.png", art::leaves(8, 1)).bake("forest");
    let shoot = |file| project.run(&["view", "forest", "--size", "32x32", "--screenshot", file]);
    let before = project.hashes("");
    for (file, cause) in [
        ("ArtSource/trees/oak.png", "a source of `forest`"),
        ("holiday.png", "not a picture that bake saved"),
    ] {
        shoot(file).fails(&[cause]);
        project.run(&["validate", "forest", "--sheet", file]).fails(&[cause]);
    }
    assert_eq!(project.hashes(""), before);

    shoot("ArtSource/shot.png").ok();
    shoot("ArtSource/shot.png").ok();
    project
        .edit("manifests/forest.toml", "licence", "material.Bark.base_color = 'ArtSource/shot.png'\nlicence")
        .bake("forest");
    shoot("ArtSource/shot.png").fails(&["a source of `forest`"]);
}

#[test]
fn a_bake_does_not_replace_the_bundle_that_its_source_lies_in() {
    let project = art::forest();
    project.bake("ArtSource/trees/Oak.glb");
    project.write("out/Oak/Oak.gltf", project.read("out/Oak/default.gltf"));
    let before = project.hashes("out/Oak");
    project.run(&["out/Oak/Oak.gltf"]).fails(&["a source of this bake", "--out"]);
    assert_eq!(project.hashes("out/Oak"), before);
    project.run(&["out/Oak/Oak.gltf", "--out", "elsewhere"]).ok();
}

#[test]
fn a_model_does_not_take_the_place_of_a_manifests_bundle() {
    let project = art::forest();
    project.write("Forest.glb", art::tree("Elm", 5.0, "ArtSource/trees/oak.png").glb());
    project.write("forest.glb", fs::read(project.path("Forest.glb")).unwrap());
    project.run(&["forest"]).ok();
    project.run(&["forest", "--out", "game"]).ok();
    for args in [&["forest.glb"][..], &["Forest.glb"], &["forest.glb", "--out", "game"]] {
        project.run(args).fails(&["manifests/forest.toml"]);
    }
    for _ in 0..2 {
        project.run(&["forest.glb", "--out", "elsewhere"]).ok();
    }
    project.run(&["check"]).ok();
}

#[test]
fn a_newer_lock_is_left_alone() {
    let project = art::forest();
    let newer = "format = 2\nsomething = { quite = 'different' }\n";
    project.write("manifests/forest.lock", newer);
    for command in ["forest", "check"] {
        project.run(&[command]).fails(&["forest.lock", "format 2", "upgrade bake"]);
    }
    assert_eq!(project.read("manifests/forest.lock"), newer);
}

#[test]
fn others_empty_folders_are_carried_over() {
    let project = art::forest();
    project.bake("forest");
    let folders = ["out/forest/.git/refs/heads", "out/forest/data/mine"].map(|folder| project.path(folder));
    folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    project.write("ArtSource/trees/oak.png", art::leaves(32, 1)).bake("forest");
    project.run(&["clean"]).ok();
    project.bake("forest");
    assert!(folders.iter().all(|folder| folder.is_dir()));
}

#[test]
fn what_clean_leaves_and_a_desktops_own_files_block_nothing() {
    let project = art::forest();
    project.write("out/forest/.DS_Store", "").write("out/.bake/bundles/.DS_Store", "").bake("forest");
    project.write("out/forest/data/Thumbs.db", "").write("out/forest/._high.gltf", "").run(&["check"]).ok();
    project.write("out/forest/notes.txt", "mine");
    for _ in 0..2 {
        project.run(&["clean"]).ok();
    }
    project.bake("forest");
    assert_eq!(project.read("out/forest/notes.txt"), "mine");
}

#[test]
#[cfg(target_os = "linux")]
fn a_bake_follows_a_clean_that_was_killed_at_any_file() {
    let project = art::forest();
    project.bake("forest");
    let whole = project.hashes("out/forest");
    for file in 1..=whole.len() + 3 {
        let kill = format!("inject=unlink,unlinkat:signal=KILL:when={file}");
        let run =
            Run::of(&mut project.command_through(&["strace", "-fo", "/dev/null", "-e", &kill], &["clean"]));
        assert_ne!(run.status, Some(0), "it was not killed");
        project.bake("forest");
        assert_eq!(project.hashes("out/forest"), whole);
    }
}

#[test]
fn bakes_and_cleans_at_the_same_time_take_turns() {
    let project = art::forest();
    project.bake("forest");
    let whole = project.hashes("out/forest");
    for _ in 0..20 {
        let args: [&[&str]; 5] =
            [&["forest"], &["clean"], &["forest", "--no-cache"], &["clean"], &["forest"]];
        let runs = args.map(|args| project.command(args).stderr(Stdio::piped()).spawn().unwrap());
        for output in runs.map(|run| run.wait_with_output().unwrap()) {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        assert!(!project.path("out/forest").exists() || project.hashes("out/forest") == whole);
    }
}

#[test]
fn the_next_bake_mends_whatever_a_power_cut_left_unwritten() {
    use rand::{RngExt, SeedableRng};
    let (project, mut random) = (art::forest(), rand_pcg::Pcg32::seed_from_u64(1));
    for round in 0..12 {
        project.write("ArtSource/trees/oak.png", art::leaves(32, round)).bake("forest");
        // A file system keeps the names, and may keep any part of what was written under them, or zeros.
        for file in project
            .hashes("out")
            .into_keys()
            .map(|file| format!("out/{file}"))
            .chain(["manifests/forest.lock".into()])
        {
            let mut bytes = fs::read(project.path(&file)).unwrap();
            match if round < 3 { round } else { random.random_range(0..5) } {
                0 => bytes.clear(),
                1 => bytes.truncate(bytes.len() / 2),
                2 => bytes.fill(0),
                _ => continue,
            }
            project.write(&file, bytes);
        }
        project.write("ArtSource/trees/ash.png", art::leaves(32, 100 + round)).bake("forest");
        project.run(&["check", "--rebuild"]).ok();
    }
}

#[test]
fn init_refuses_the_name_of_a_command() {
    let project = art::forest();
    project.run(&["init", "clean"]).fails(&["`clean` is a command"]);
    project.manifest("clean", art::FOREST).run(&["why", "clean"]).fails(&["run `bake build clean`"]);
}

#[test]
fn no_folder_of_the_artists_machine_reaches_a_bundle() {
    let (project, elsewhere) = (Project::new(), Project::new());
    let path = r"C:\Users\alice\ClientX\oak.blend";
    let mut gltf = art::tree(path, 5.0, "leaves.png");
    for kind in ["nodes", "meshes", "materials", "images"] {
        gltf.json[kind][0]["name"] = path.into();
        gltf.json[kind][0]["extras"] =
            serde_json::json!({ "from": ["/home/alice/ClientX"], "kept": "/Game/Oak" });
    }
    gltf.json["asset"]["extras"] = serde_json::json!({ "source": path });
    elsewhere.write("alice/ClientX/oak.glb", gltf.glb()).write("alice/ClientX/leaves.png", art::leaves(8, 1));
    project.manifest("p", &format!("[pack.p]\nsource = {:?}", elsewhere.path("alice/ClientX/oak.glb")));
    project.run(&["p"]).ok().says(&["the folders of the machine that exported it are left out"]);
    for file in project.hashes("out/p").into_keys() {
        let text =
            String::from_utf8_lossy(&fs::read(project.path("out/p").join(&file)).unwrap()).into_owned();
        assert!(!text.contains("alice") && !text.contains("ClientX"), "{file}");
    }
    assert!(
        project.read("out/p/default.gltf").contains("/Game/Oak")
            && project.read("out/p/provenance.json").contains("/oak.glb")
    );
}

#[test]
fn a_name_cannot_forge_a_line_of_output() {
    let name = "Oak\nerror: made up\u{2028}error: too";
    let mut gltf = art::tree(name, 5.0, "leaves.png");
    (gltf.json["materials"][1]["name"], gltf.json["materials"][1]["alphaMode"]) =
        (name.into(), "BLEND".into());
    let project = art::pack(&gltf, "");
    project.write("ArtSource/leaves.png", art::leaves(32, 0));
    project.manifest("plain", "[pack.p]\nsource = 'ArtSource/model.glb'\nvariants = ['model']");
    project.run(&["plain", "--no-cache"]).ok();
    project.manifest("wrong", "[pack.p]\nsource = 'ArtSource/model.glb'\nvariants = ['Oak error']");
    for args in [
        &["p", "--timings"][..],
        &["inspect", "p"],
        &["inspect", "ArtSource/model.glb"],
        &["why", "p"],
        &["diff", "plain", "p"],
        &["wrong"],
    ] {
        let run = project.run(args).says(&["error: made up"]);
        let output = run.stdout + &run.stderr;
        assert!(!output.contains("\nerror: made up") && !output.contains('\u{2028}'), "{output}");
    }
}
