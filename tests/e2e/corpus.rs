//! Other people's art, from `../shared/art`.

use crate::support::{Project, art, assert_faithful, assert_valid_gltf, shared_art};
use bake_build::files;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Textures have tests of their own. Here they are decoded in full and stored small.
const OUTPUT: &str = "[output]\nmax_texture = 16\n";

fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let is_wanted =
        |file: &PathBuf| file.extension().is_some_and(|found| extensions.iter().any(|&e| found == e));
    files::list(folder).unwrap().into_iter().filter(is_wanted).map(|file| folder.join(file)).collect()
}

/// Bakes each model by itself, and compares it with its source.
fn assert_all_faithful(models: Vec<PathBuf>) {
    let project = Project::new();
    let bake = |(index, model): (usize, PathBuf)| {
        let name = format!("model{index}");
        project.manifest(&name, &format!("{OUTPUT}[pack.p]\nsource = '{}'\nfreeze = true", model.display()));
        project.run(&[&name, "--no-cache"]).ok();
        [model, project.path(&format!("out/{name}"))]
    };
    assert_faithful(&models.into_iter().enumerate().map(bake).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs ../shared/art"]
fn every_nature_model_matches_its_source() {
    let nature = shared_art("nature");
    let models = files_in(&nature, &["glb", "gltf"]);
    assert!(models.len() >= 60, "only {} models", models.len());
    assert_all_faithful(models);
}

#[test]
#[ignore = "needs ../shared/art"]
fn every_conformance_model_matches_its_source_or_is_one_to_refuse() {
    let conformance = shared_art("conformance");
    let mut models = files_in(&conformance, &["glb", "gltf"]);
    assert!(models.len() >= 100, "only {} models", models.len());
    for (name, cause) in
        [("Compatibility_04.gltf", "glTF 2.1"), ("Compatibility_05.gltf", "FAKE_materials_quantum")]
    {
        let model = models.remove(models.iter().position(|model| model.ends_with(name)).unwrap());
        Project::new().run(&[model.to_str().unwrap()]).fails(&[name, cause]);
    }
    assert_all_faithful(models);
}

#[test]
#[ignore = "needs ../shared/art"]
fn nature_packs_have_the_variants_that_an_artist_would_count() {
    let nature = shared_art("nature");
    let project = Project::new();
    let packs = [
        ("palms", "quaternius-stylized-packs/palm_trees.glb", 5, "PalmTree_1"),
        ("flowers", "quaternius-stylized-packs/flower_bushes.glb", 3, "Plant_Flowers"),
        ("ferns", "polyhaven-fern-02/fern_02.glb", 4, "fern_02_a"),
        ("firs", "lolipop-fir-trees/*.glb", 3, "Christmas tree_2"),
        ("kit", "kenney-nature-kit/*.glb", 14, "tree_oak_fall"),
        ("mega", "quaternius-megakit/glTF/*.gltf", 11, "Bush_Common_Flowers"),
    ];
    let table = |(name, source, ..): (&str, &str, _, _)| {
        format!("[pack.{name}]\nsource = '{}/{source}'\n", nature.display())
    };
    let variants =
        project.manifest("all", &(OUTPUT.to_owned() + &packs.map(table).concat())).bake("all").index.variants;
    for (pack, _, count, example) in packs {
        assert_eq!(variants.keys().filter(|name| name.starts_with(pack)).count(), count, "{pack}");
        assert!(variants.contains_key(&format!("{pack}/{example}")), "{:?}", variants.keys());
    }
    let fir = &variants["firs/Christmas tree"];
    assert_eq!((fir.triangles.as_slice(), fir.primitives.len()), ([12969, 3268].as_slice(), 2));
    assert!((variants["palms/PalmTree_1"].size.y - 5.1).abs() < 0.01);
}

#[test]
#[ignore = "needs ../shared/art"]
fn every_picture_bakes_as_a_texture() {
    let shared = shared_art("");
    let folders = ["textures", "atlases", "terrain"].map(|folder| shared.join(folder));
    let mut pictures: Vec<_> =
        folders.iter().flat_map(|folder| files_in(folder, &["png", "webp", "ktx2"])).collect();
    assert!(pictures.len() >= 80, "only {} pictures", pictures.len());

    // glTF allows only Basis Universal's among KTX2's compressed formats.
    for name in ["2d_astc4x4.ktx2", "2d_bc7.ktx2"] {
        let picture = pictures.remove(pictures.iter().position(|picture| picture.ends_with(name)).unwrap());
        let settings = format!("material.Bark.base_color = '{}'", picture.display());
        art::pack(&art::tree("Oak", 5.0, "leaves.png"), &settings).run(&["p"]).fails(&[name, "unsupported"]);
    }

    let (mut gltf, mut settings) = (art::Gltf::new(), String::new());
    for (index, picture) in pictures.iter().enumerate() {
        gltf.push("materials", serde_json::json!({ "name": format!("m{index}") }));
        let primitive = gltf.quads(&art::pillar(1.0, 1.0), index);
        gltf.push("meshes", serde_json::json!({ "primitives": [primitive] }));
        gltf.root(serde_json::json!({ "mesh": index, "translation": [3 * index, 0, 0] }));
        writeln!(settings, "material.m{index} = {{ base_color = '{}', cutoff = 0.5 }}", picture.display())
            .unwrap();
    }
    let project = art::pack(&gltf, &(settings + OUTPUT));
    let scene = project.scene("p");
    assert_eq!(
        scene.materials.iter().filter(|m| m.gltf.pbr.base_color_texture.is_some()).count(),
        pictures.len()
    );
    assert_valid_gltf([project.path("out/p")]);
}

#[test]
#[ignore = "needs ../shared/art"]
fn labelled_files_have_the_variants_that_their_labels_count() {
    let (project, labels) = (Project::new(), std::fs::read_to_string(shared_art("labels.tsv")).unwrap());
    let miscount = |row: &str| {
        let (file, label) = row.split_once('\t')?;
        let overview = project.run(&["inspect", shared_art(file).to_str()?, "--json"]).ok().json();
        let count = overview["variants"].as_object().unwrap().len();
        (!label.starts_with(&format!("{count}\t"))).then(|| format!("{file} has {count}"))
    };
    assert!(labels.lines().count() > 30);
    assert_eq!(labels.lines().skip(1).filter_map(miscount).collect::<Vec<_>>(), [""; 0]);
}
