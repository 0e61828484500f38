//! The artist's loop: `init`, `inspect`, `watch`, and the help around them.

use crate::support::art::{self, Gltf};
use crate::support::{Project, Run};
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

#[test]
fn init_writes_a_manifest_that_bakes_as_it_is() {
    let project = art::forest();
    fs::remove_dir_all(project.path("manifests")).unwrap();
    project.write("ArtSource/My \"Elm\" [2].glb", art::tree("Elm\n[x]", 9.0, "trees/oak.png").glb());
    project
        .write("ArtSource/trees/broken.glb", "glTF")
        .write("ArtSource/old/pine.fbx", "Kaydara FBX Binary  \0");
    project.run(&["init", "mine"]).ok();
    let text = project.read("manifests/mine.toml");
    assert!(
        text.contains("# Left out: ArtSource/trees/broken.glb")
            && text.contains("# Left out: ArtSource/old/pine.fbx"),
        "{text}"
    );
    let index = project.bake("mine").index;
    assert_eq!(index.layers["trees"].variants.len(), 3);
    assert!(index.tiers[0].counts.instances > 500 && index.wind.is_some());
    assert_eq!(project.json("manifests/bake.schema.json"), project.run(&["schema"]).ok().json());
}

#[test]
fn init_sorts_a_download_and_mends_its_sizes_and_colours() {
    let project = Project::new();
    project.write("ArtSource/kit/leaves.png", art::leaves(8, 0));
    for (name, height) in [("Oak", 1.0), ("Pine", 0.5), ("Bush", 1.0), ("Grass", 0.4), ("Daisy", 0.3)] {
        project.write(&format!("ArtSource/kit/{name}.glb"), art::tree(name, height, "leaves.png").glb());
    }
    for name in ["Rock", "Stone_Wall"] {
        let mut gltf = Gltf::new();
        let blank = gltf.push("materials", json!({ "name": "Material.001" }));
        let primitive = gltf.quads(&art::pillar(0.5, 0.8), blank);
        let mesh = gltf.push("meshes", json!({ "primitives": [primitive] }));
        gltf.root(json!({ "name": name, "mesh": mesh }));
        project.write(&format!("ArtSource/kit/{name}.glb"), gltf.glb());
    }
    project.run(&["init", "land"]).ok().says(&["trees 2, bushes 1, grass 1, flowers 1, rocks 1, props 1"]);
    assert_eq!(project.read("manifests/land.toml").matches("it came without one").count(), 1);

    let index = project.bake("land").index;
    let variants =
        |layer: &str| Vec::from_iter(index.layers[layer].variants.iter().map(|id| &index.variants[id]));
    let heights = Vec::from_iter(variants("trees").iter().map(|variant| variant.size[1].round()));
    assert_eq!(heights, [10.0, 5.0]);
    assert!(["bushes", "grass", "flowers", "rocks"].iter().all(|layer| variants(layer).len() == 1));
    assert!(index.tiers[0].covers.len() == 2 && !index.layers.contains_key("props"));
}

#[test]
fn init_overwrites_nothing_and_still_sets_git_up() {
    for has_git_files in [false, true] {
        let project = art::forest();
        if has_git_files {
            project.write(".gitignore", "*.tmp\n").write(".gitattributes", "* text=auto\n");
        }
        let before = project.hashes("");
        project.run(&["init", "forest"]).fails(&["exists already"]);
        project.run(&["init", "../up"]).fails(&["cannot name a manifest"]);
        project.run(&["init", "new"]).ok();
        let after = project.hashes("");
        assert!(before.iter().all(|(path, hash)| after[path] == *hash));
        let git = |args: &[&str]| {
            Run::of(std::process::Command::new("git").args(args).current_dir(project.path(""))).ok()
        };
        git(&["init"]);
        git(&["check-ignore", "out/new/bundle.json"]);
        git(&["check-attr", "text", "ArtSource/trees/a.gltf"]).says(&["text: unset"]);
    }
    Project::new().run(&["init", "new"]).fails(&["ArtSource/ has no model"]);
}

#[test]
fn inspect_shows_a_source_and_a_bundle_alike() {
    let project = art::forest();
    let facts =
        ["4.80 x 8.00 x 4.80", "Bark (trunk)", "Leaves (foliage)", "MASK", "where the bytes go", "oak"];
    project.run(&["inspect", "ArtSource/trees/Oak.glb"]).ok().says(&facts);
    project.run(&["inspect", "forest"]).ok().says(&facts);
    assert!(!project.path("out").exists());
    let bundle = project.bake("forest");
    project.run(&["inspect", "forest"]).ok().says(&facts).says(&["layer wood", "pack trees"]);
    let overview = project.run(&["inspect", "out/forest", "--json"]).ok().json();
    assert_eq!(overview["variants"]["trees/Oak"]["triangles"], json!([12]));
    let bytes = overview["bytes"].as_array().unwrap().iter().map(|part| part["bytes"].as_u64().unwrap());
    assert_eq!(bytes.sum::<u64>(), bundle.index.files.values().map(|file| file.bytes).sum::<u64>());
}

#[test]
fn watch_follows_saves_and_outlives_errors() {
    let project = art::forest();
    let mut watch = project.command(&["watch", "forest"]).stderr(Stdio::piped()).spawn().unwrap();
    let ((sender, lines), messages) = (mpsc::channel(), BufReader::new(watch.stderr.take().unwrap()));
    std::thread::spawn(move || messages.lines().try_for_each(|line| sender.send(line.unwrap())));
    let session = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let expect =
            |word: &str| while !lines.recv_timeout(Duration::from_secs(60)).expect(word).contains(word) {};
        expect("Baked");
        let first = project.hashes("out/forest");

        let picture = art::leaves(32, 222);
        project.write("ArtSource/trees/oak.png", &picture[..picture.len() / 2]);
        expect("oak.png");
        assert_eq!(project.hashes("out/forest"), first);
        project.write("ArtSource/trees/.oak.png.tmp", picture);
        fs::rename(project.path("ArtSource/trees/.oak.png.tmp"), project.path("ArtSource/trees/oak.png"))
            .unwrap();
        expect("Baked");
        assert_ne!(project.hashes("out/forest"), first);

        project.edit("manifests/forest.toml", "count = 5", "cuont = 6");
        expect("cuont");
        project.edit("manifests/forest.toml", "cuont", "count");
        expect("Baked");
        project.write("ArtSource/trees/Elm.glb", art::tree("Elm", 9.0, "oak.png").glb());
        expect("Baked");
        #[cfg(unix)]
        {
            project.write("library/Yew.glb", art::tree("Yew", 4.0, "oak.png").glb());
            std::os::unix::fs::symlink("../../library/Yew.glb", project.path("ArtSource/trees/Yew.glb"))
                .unwrap();
            expect("Baked");
            project.write("library/Yew.glb", art::tree("Yew", 5.0, "oak.png").glb());
            expect("Baked");
        }
        project.manifest("bases/plain", &project.read("manifests/forest.toml"));
        project.manifest("forest", "extends = 'bases/plain'\nseed = 8");
        expect("Baked");
        project.edit("manifests/bases/plain.toml", "count = 6", "cuont = 7");
        expect("bases/plain.toml");
        project.edit("manifests/bases/plain.toml", "cuont", "count");
        expect("Baked");
        project.run(&["check"]).ok();
    }));
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert!(session.is_ok());
}

#[test]
fn help_has_examples_and_colour_can_be_turned_off() {
    let project = art::forest();
    for command in ["build", "check", "inspect", "why", "diff", "init", "watch", "clean"] {
        project.run(&[command, "--help"]).ok().says(&["Examples:", &format!("  bake {command}")]);
    }
    project.run(&[]).exits(2).says(&["Examples:"]);
    project.run(&["completions", "bash"]).ok().says(&["--rebuild"]);
    let has_colour = |no_color| {
        Run::of(project.command(&["forest"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
            .stderr
            .contains('\x1b')
    };
    assert_eq!([has_colour(""), has_colour("1")], [true, false]);
}
