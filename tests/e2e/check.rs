//! The lock, provenance, credits and `bake check`.

use crate::support::art::{self, FOREST};
use crate::support::{Project, Run};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::fs;

fn differences(project: &Project, more: &[&str]) -> Vec<String> {
    let run = project.run(&[&["check", "forest", "--json"], more].concat());
    let found = run.json()["bundles"][0]["differences"].as_array().unwrap().clone();
    run.exits(i32::from(!found.is_empty()));
    found.iter().map(|d| format!("{} {}", d["kind"].as_str().unwrap(), d["name"].as_str().unwrap())).collect()
}

#[test]
fn check_tells_each_kind_of_difference_apart() {
    type Damage = fn(&Project);
    let cases: [(&str, Damage); 8] = [
        ("changed-source ArtSource/trees/oak.png", |p| {
            _ = p.write("ArtSource/trees/oak.png", art::leaves(32, 1))
        }),
        ("missing-source ArtSource/trees/Ash.glb", |p| {
            fs::remove_file(p.path("ArtSource/trees/Ash.glb")).unwrap()
        }),
        ("new-source ArtSource/trees/Elm.glb", |p| _ = p.write("ArtSource/trees/Elm.glb", "")),
        ("changed-setting layer.wood.spacing", |p| {
            _ = p.edit("manifests/forest.toml", "spacing = 2", "spacing = 3")
        }),
        ("changed-stage bake", |p| _ = p.edit("manifests/forest.lock", "\nbake = \"", "\nbake = \"9")),
        ("damaged-output low.gltf", |p| _ = p.edit("out/forest/low.gltf", "Oak", "Elm")),
        ("missing-output CREDITS.md", |p| fs::remove_file(p.path("out/forest/CREDITS.md")).unwrap()),
        ("stray-output data/notes.txt", |p| _ = p.write("out/forest/data/notes.txt", "mine")),
    ];
    for (expected, damage) in cases {
        let project = art::forest();
        project.bake("forest");
        assert_eq!(differences(&project, &[]), [""; 0]);
        damage(&project);
        assert_eq!(differences(&project, &[]), [expected]);
        let (kind, name) = expected.split_once(' ').unwrap();
        project.run(&["check"]).fails(&[&format!("{}: {name}", kind.replace('-', " "))]);
    }
}

#[test]
fn check_needs_no_out_folder_and_writes_nothing() {
    let project = art::forest();
    project.run(&["check"]).fails(&["forest.lock", "there is no lock"]);
    project.bake("forest");
    fs::remove_dir_all(project.path("out")).unwrap();
    let before = project.hashes("");
    assert_eq!(differences(&project, &["--rebuild"]), [""; 0]);
    assert_eq!(project.hashes(""), before);
    assert!(!project.path("out").exists());
}

#[test]
fn only_a_rebuild_finds_a_lock_that_lies_about_an_output() {
    let project = art::forest();
    project.bake("forest");
    let hashes = project.hashes("out/forest");
    fs::remove_dir_all(project.path("out")).unwrap();
    project.edit("manifests/forest.lock", &hashes["low.gltf"].to_string(), &hashes["high.gltf"].to_string());
    assert_eq!(differences(&project, &[]), [""; 0]);
    assert_eq!(differences(&project, &["--rebuild"]), ["rebuild-differs low.gltf"]);
}

#[test]
fn a_manifest_as_people_save_it_gives_the_same_lock_and_bundle() {
    let project = art::forest();
    project.bake("forest");
    let clean = (project.read("manifests/forest.lock"), project.hashes("out/forest"));
    let utf16 = format!("\u{feff}{FOREST}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}# A comment\n{FOREST}").replace('\n', "\r\n"),
        FOREST
            .replace("radius = 50\nspacing = 2", "spacing = 2.0\nradius   = 50")
            .replace("high = 40, low = 10", "low = 10, high = 40"),
        FOREST.replace("\"ArtSource/trees/*.glb\"", r"'ArtSource\trees\*.glb'"),
        format!("{FOREST}\n[output]\ntextures = \"uastc\"\n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        project.write("manifests/forest.toml", bytes).run(&["check"]).ok();
        project.run(&["forest", "--no-cache"]).ok();
        assert_eq!((project.read("manifests/forest.lock"), project.hashes("out/forest")), clean);
    }
    project.write("manifests/forest.lock", clean.0.replace('\n', "\r\n")).run(&["check"]).ok();
    project.manifest("forest", &FOREST.replace("ArtSource/trees", r"ArtSource\trees"));
    project.run(&["forest"]).fails(&["forest.toml:5:", "backslash"]);
}

#[test]
fn line_endings_inside_a_string_change_nothing() {
    let (project, text) =
        (art::forest(), FOREST.replace("licence", "author = \"\"\"Anna\nBen\"\"\"\nlicence"));
    project.manifest("forest", &text).bake("forest");
    project.manifest("forest", &text.replace('\n', "\r\n"));
    project.edit("manifests/forest.lock", "\n", "\r\n").run(&["check", "--rebuild"]).ok();
}

#[test]
fn provenance_has_true_digests_and_the_sources_of_each_output() {
    let project = art::forest();
    project.bake("forest");
    let statement = project.json("out/forest/provenance.json");
    assert_eq!(statement["_type"], "https://in-toto.io/Statement/v1");
    assert_eq!(statement["predicateType"], "https://slsa.dev/provenance/v1");
    let subjects = statement["subject"].as_array().unwrap();
    let inputs = statement["predicate"]["buildDefinition"]["resolvedDependencies"].as_array().unwrap();
    assert_eq!((subjects.len() + 1, inputs.len()), (project.hashes("out/forest").len(), 4));
    for (folder, file) in subjects.iter().map(|s| ("out/forest/", s)).chain(inputs.iter().map(|i| ("", i))) {
        let bytes = fs::read(project.path(&format!("{folder}{}", file["name"].as_str().unwrap()))).unwrap();
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(file["digest"]["sha256"], digest);
    }
    let textures = subjects.iter().filter(|subject| subject["name"].as_str().unwrap().ends_with(".ktx2"));
    let mut sources: Vec<_> = textures.map(|texture| texture["annotations"]["sources"].to_string()).collect();
    sources.sort();
    assert_eq!(sources, [r#"["ArtSource/trees/ash.png"]"#, r#"["ArtSource/trees/oak.png"]"#]);
}

#[test]
fn credits_come_from_the_manifest_or_the_file_and_stay_text() {
    let project = art::forest();
    let mut gltf = art::tree("Oak", 8.0, "oak.png");
    gltf.json["asset"]["extras"] = json!({ "author": "<b>Ann</b>\n# [x](y)", "license": "CC-BY-4.0" });
    project.write("ArtSource/trees/Oak.glb", gltf.glb()).bake("forest");
    let credits = project.read("out/forest/CREDITS.md");
    assert!(
        credits.contains("- Author: &lt;b&gt;Ann&lt;/b&gt; \\# \\[x\\](y)\n- Licence: CC0-1.0\n"),
        "{credits}"
    );
    project.bake("ArtSource/trees/Oak.glb");
    assert!(project.read("out/Oak/CREDITS.md").contains("- Licence: CC-BY-4.0\n"));
}

/// Uses every stage, on small inputs.
fn landscape() -> Project {
    let project = art::forest();
    let more = "[terrain]\nsource = 'ArtSource/height.png'\nsize = [300, 300]\nheight = [0, 40]\n\
                [atlas.far]\nsource = 'ArtSource/trees/oak.png'\n\
                [layer.far]\nvariants = ['far/*']\ncount = 300\ntint = {}\n\
                [pack.small]\nsource = 'ArtSource/trees/Ash.glb'\ntextures = 'etc1s'\n\
                [layer.small]\nvariants = ['small/*']\ncount = 50\ntilt = 0.5\n";
    project.manifest(
        "forest",
        &(FOREST.replace("licence", "lods = [0.5]\nbillboard = true\nbillboard_size = 32\nlicence") + more),
    );
    project.write("ArtSource/height.png", art::png(33, 33, |x, y| [(x * x + 3 * y) as u8 / 4; 4]));
    project.write("ArtSource/trees/oak.png", art::leaves(128, 20));
    project
}

#[test]
fn the_bundle_is_the_same_at_any_thread_count_in_any_folder_locale_and_time_zone() {
    let reference = landscape();
    reference.run(&["forest", "--jobs", "1"]).ok();
    for (jobs, locale, zone) in [("2", "tr_TR.UTF-8", "Asia/Kathmandu"), ("7", "de_DE.UTF-8", "America/Lima")]
    {
        let project = landscape();
        Run::of(project.command(&["forest", "--jobs", jobs]).env("LC_ALL", locale).env("TZ", zone)).ok();
        assert_eq!(project.hashes("manifests"), reference.hashes("manifests"));
        assert_eq!(project.hashes("out/forest"), reference.hashes("out/forest"));
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_bundle_is_the_same_on_old_processors() {
    let project = landscape();
    project.bake("forest");
    // Opteron_G1 has SSE2 alone, Nehalem SSE4.2, and Haswell AVX2 with fused multiply-add.
    for cpu in ["Opteron_G1", "Nehalem", "Haswell"] {
        Run::of(&mut project.command_through(&["qemu-x86_64", "-cpu", cpu], &["check", "--rebuild"])).ok();
    }
}
