//! Finding sources: odd names, links, and bake's own output.

use crate::support::{Project, art};
use std::fs;

fn project(source: &str) -> Project {
    let project = art::forest();
    project.manifest("forest", &format!("[pack.trees]\nsource = '{source}'"));
    project
}

fn inputs(project: &Project) -> Vec<String> {
    project.bake("forest");
    project.run(&["check"]).ok();
    let lock: toml::Table = toml::from_str(&project.read("manifests/forest.lock")).unwrap();
    lock["inputs"].as_table().unwrap().keys().filter(|path| !path.ends_with(".png")).cloned().collect()
}

const TREES: [&str; 2] = ["ArtSource/trees/Ash.glb", "ArtSource/trees/Oak.glb"];

#[test]
fn a_glob_passes_over_bundles_wherever_they_were_put() {
    let project = project("**/*.gl*");
    project.run(&["forest", "--out", "game/levels"]).ok();
    project.run(&["forest", "--out", "ArtSource"]).ok();
    for _ in 0..2 {
        assert_eq!(inputs(&project), TREES);
    }
}

#[test]
fn composed_and_decomposed_accents_give_one_lock_and_one_bundle() {
    let project = project("ArtSource/**/*.glb");
    let [apart, joined] =
        ["ArtSource/ba\u{308}ume", "ArtSource/b\u{e4}ume"].map(|folder| project.path(folder));
    fs::rename(project.path("ArtSource/trees"), &apart).unwrap();
    project.write("ArtSource/ba\u{308}ume/gru\u{308}n.glb", art::tree("", 5.0, "oak.png").glb());
    assert!(project.bake("forest").index.variants.contains_key("trees/gr\u{fc}n"));
    fs::rename(apart.join("gru\u{308}n.glb"), apart.join("gr\u{fc}n.glb"))
        .and_then(|()| fs::rename(apart, joined))
        .unwrap();
    project.run(&["check", "--rebuild"]).ok();
}

#[test]
#[cfg(unix)]
fn each_folder_is_searched_once_and_by_its_own_name() {
    let project = project("ArtSource/**/*.glb");
    project
        .write("library/Elm.glb", art::tree("Elm", 5.0, "elm.png").glb())
        .write("library/elm.png", art::leaves(8, 1));
    for (link, target) in [
        ("a", "."),
        ("b", "."),
        ("alias", "trees"),
        ("trees/up", ".."),
        ("more", "../library"),
        ("void", "none"),
    ] {
        std::os::unix::fs::symlink(target, project.path("ArtSource").join(link)).unwrap();
    }
    assert_eq!(inputs(&project), ["ArtSource/more/Elm.glb", TREES[0], TREES[1]]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_unicode_matters_only_if_it_matches() {
    use std::os::unix::ffi::OsStrExt;
    let project = project("ArtSource/**/*.glb");
    let path = |name: &[u8]| project.path("ArtSource").join(std::ffi::OsStr::from_bytes(name));
    fs::write(path(b"Lizenz\xe4.txt"), "").and_then(|()| fs::create_dir(path(b"B\xe4ume"))).unwrap();
    assert_eq!(inputs(&project), TREES);
    project.run(&["init", "other"]).ok();
    fs::write(path(b"B\xe4ume/Elm.glb"), "").unwrap();
    project.run(&["forest", "--no-cache"]).fails(&["is not Unicode", "rename it"]);
    project.run(&["forest"]).fails(&["is not Unicode"]);
}
