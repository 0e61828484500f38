//! `bake NAME` and `bake FILE`: what a bundle holds, and what a user is told.

use crate::support::art::{self, FOREST};
use crate::support::{Project, assert_valid_gltf, shared_art};
use bake_bundle::extras::Keyword;
use bake_bundle::reader::Scene;
use bake_bundle::wind::WindClass;
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn every_output_format_is_valid_gltf() {
    let project = art::forest();
    let formats = [("meshopt", "uastc"), ("meshopt", "etc1s"), ("plain", "png")];
    for (geometry, textures) in formats {
        project.manifest(
            textures,
            &format!("{FOREST}\n[output]\ngeometry = '{geometry}'\ntextures = '{textures}'"),
        );
    }
    project.run(&["build"]).ok().says(&["draws", "triangles", "instances", "download"]);
    assert_valid_gltf(formats.map(|(_, name)| project.path(&format!("out/{name}"))));
    assert_eq!(project.json("out/png/high.gltf")["extensionsUsed"], Value::Null);
    project.edit("manifests/png.toml", "count = 5", "count = 2_000_000");
    project.run(&["png"]).fails(&["4000000 nodes, over the limit"]);
}

#[test]
fn a_model_bakes_without_a_manifest_wherever_it_lies() {
    let project = art::forest();
    project.copy_in(&project.path("ArtSource/trees"), "My Downloads/[new]");
    assert_eq!(project.scene("ArtSource/trees/Oak.glb").batches[0].extras.variant, "Oak/Oak");
    project.run(&["My Downloads/[new]/Oak.glb", "--out", "other"]).ok();
    assert_eq!(project.hashes("other/Oak"), project.hashes("out/Oak"));
    assert_eq!(project.hashes("manifests").len(), 1, "a model has no lock among the manifests");
}

#[test]
fn the_project_is_found_from_a_folder_inside_it() {
    let project = art::forest();
    crate::support::Run::of(project.command(&["forest"]).current_dir(project.path("ArtSource/trees"))).ok();
    assert!(project.path("out/forest/high.gltf").exists() && project.path("manifests/forest.lock").exists());
}

#[test]
fn counts_in_the_index_are_those_of_the_gltf() {
    let project = art::forest();
    let index = project.bake("forest").index;
    assert_eq!(index.tiers.iter().map(|tier| &tier.name[..]).collect::<Vec<_>>(), ["high", "low"]);
    for (tier, instances) in index.tiers.iter().zip([45, 15]) {
        let gltf = project.json(&format!("out/forest/{}", tier.file));
        let list = |name: &str| gltf[name].as_array().unwrap().iter();
        let count = |accessor: &Value| {
            gltf["accessors"][accessor.as_u64().unwrap() as usize]["count"].as_u64().unwrap()
        };
        let (mut draws, mut triangles) = (0, 0);
        for node in list("nodes") {
            let copies = count(&node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"]);
            for primitive in
                gltf["meshes"][node["mesh"].as_u64().unwrap() as usize]["primitives"].as_array().unwrap()
            {
                draws += 1;
                triangles += copies * count(&primitive["indices"]) / 3;
            }
        }
        let files = list("buffers")
            .chain(list("images"))
            .filter_map(|item| item["uri"].as_str())
            .chain([&tier.file[..]]);
        let download: u64 =
            files.map(|file| project.path(&format!("out/forest/{file}")).metadata().unwrap().len()).sum();
        // A 32-texel picture is 64 + 16 + 4 + 1 + 1 + 1 blocks of 16 bytes.
        let gpu =
            list("bufferViews").map(|view| view["byteLength"].as_u64().unwrap()).sum::<u64>() + 2 * 87 * 16;
        let counts = tier.counts;
        assert_eq!((draws, instances), (6, counts.instances));
        assert_eq!(
            (counts.draws, counts.triangles, counts.download_bytes, counts.gpu_bytes),
            (draws, triangles, download, gpu)
        );
    }
}

#[test]
fn an_exceeded_budget_names_the_largest_contributors_and_keeps_the_last_bundle() {
    let project = art::forest();
    project.bake("forest");
    let good = project.hashes("out/forest");
    for key in ["max_draws", "max_triangles", "max_gpu_bytes", "max_download_bytes"] {
        project.manifest("forest", &format!("{FOREST}[tier.low]\n{key} = 5\n"));
        project.run(&["forest"]).fails(&[
            "tier `low`",
            "budget of 5",
            "the largest are layer `wood`",
            "forest.toml:22:",
        ]);
        assert_eq!(project.hashes("out/forest"), good);
    }
    project.manifest("forest", &format!("{FOREST}[tier.low]\nmax_draws = 6\n")).bake("forest");
}

#[test]
fn what_two_packs_share_is_stored_once() {
    let project = art::forest();
    let pack = |name: &str| format!("[pack.{name}]\nsource = 'ArtSource/trees/Oak.glb'\n");
    project.manifest("one", &pack("a")).manifest("two", &(pack("a") + &pack("b")));
    let [one, two] = ["one", "two"].map(|name| project.scene(name));
    assert_eq!((two.batches.len(), two.materials.len(), &two.textures), (2, 2, &one.textures));
    assert_eq!(project.hashes("out/two/data"), project.hashes("out/one/data"));
}

fn wind_classes(scene: &Scene, variant: &str) -> Vec<(String, WindClass)> {
    let batch = scene.batches.iter().find(|batch| batch.extras.variant == variant).unwrap();
    let materials =
        scene.meshes[batch.mesh].primitives.iter().map(|primitive| &scene.materials[primitive.material]);
    materials.map(|material| (material.name.clone(), material.extras.keywords.wind_class())).collect()
}

#[test]
fn a_trunk_leans_and_a_rock_with_its_material_does_not() {
    let project = art::forest();
    let mut gltf = art::tree("Oak", 8.0, "trees/oak.png");
    let rock = json!({ "primitives": [gltf.quads(&art::pillar(1.0, 1.0), 0)] });
    let rock = gltf.push("meshes", rock);
    gltf.root(json!({ "name": "Rock", "mesh": rock, "translation": [20, 0, 0] }));
    project.write("ArtSource/both.glb", gltf.glb());
    let manifest = "[pack.p]\nsource = 'ArtSource/both.glb'\n";
    let classes = |more: &str, variant: &str| {
        wind_classes(&project.manifest("m", &format!("{manifest}{more}")).scene("m"), variant)
    };
    let tree = |bark, leaves| vec![("p/Bark".to_owned(), bark), ("p/Leaves".to_owned(), leaves)];
    assert_eq!(classes("[wind]", "p/Oak"), tree(WindClass::Trunk, WindClass::Foliage));
    assert_eq!(classes("[wind]", "p/Rock"), [("p/Bark".to_owned(), WindClass::Still)]);
    for still in
        ["", "[wind]\nexclude = ['p']", "[wind]\nexclude = ['p/O*']", "[wind]\nexclude = ['p/Leaves']"]
    {
        assert_eq!(classes(still, "p/Oak"), tree(WindClass::Still, WindClass::Still), "{still}");
    }
    project
        .manifest("m", &format!("{manifest}[wind]\nexclude = ['p/Oka']"))
        .run(&["m"])
        .fails(&["m.toml:4:12", "`p/Oak`"]);
}

#[test]
fn blended_leaves_become_a_mask_unless_the_pack_opts_out() {
    let project = art::forest();
    let mut gltf = art::tree("Oak", 8.0, "oak.png");
    gltf.json["materials"][1]["alphaMode"] = "BLEND".into();
    project.write("ArtSource/trees/Oak.glb", gltf.glb());
    let blends =
        |scene: Scene| scene.materials.iter().any(|material| material.extras.keywords.has(Keyword::BLEND));
    project.run(&["forest"]).ok().says(&["`trees/Leaves`", "MASK instead of BLEND"]);
    assert!(!blends(project.scene("forest")));
    assert!(blends(
        project.edit("manifests/forest.toml", "licence", "keep_blend = true\nlicence").scene("forest")
    ));
}

#[test]
#[ignore = "needs ../shared/art"]
fn every_pipeline_has_exactly_one_representative() {
    let nature = shared_art("nature");
    let project = Project::new();
    let sources = ["quaternius-megakit/glTF/*.gltf", "kenney-nature-kit/*.glb"].map(|glob| nature.join(glob));
    project.manifest(
        "m",
        &format!("[output]\nmax_texture = 16\n[wind]\n[pack.all]\nsource = {sources:?}\nlods = [0.5]"),
    );
    let bundle = project.bake("m");
    let pipelines = |scene: Scene| {
        let mut all = Vec::new();
        for batch in &scene.batches {
            for primitive in batch.meshes().flat_map(|mesh| &scene.meshes[mesh].primitives) {
                let keywords = scene.materials[primitive.material].extras.keywords.clone();
                all.push((keywords, primitive.mode, primitive.layout(), batch.instance_layout.clone()));
            }
        }
        all.sort();
        all
    };
    let drawn = BTreeSet::from_iter(pipelines(project.scene("m")));
    assert!(drawn.len() >= 3);
    assert_eq!(pipelines(bundle.representatives().unwrap()), Vec::from_iter(drawn));
}

#[test]
fn a_bundle_baked_again_keeps_its_tints() {
    let project = art::forest();
    project.edit("manifests/forest.toml", "spacing", "tint = {}\nspacing");
    let tints = |target| {
        let instances = project.scene(target).batches.into_iter().flat_map(|batch| batch.instances);
        let mut tints: Vec<_> =
            instances.map(|instance| instance.tint.to_array().map(f32::to_bits)).collect();
        tints.sort();
        tints
    };
    let first = tints("forest");
    assert_ne!(first.first(), first.last());
    assert_eq!(tints("out/forest/high.gltf"), first);
}

#[test]
fn a_wrappers_extras_go_to_its_plants() {
    let project = art::forest();
    let mut gltf = art::tree("Oak", 8.0, "oak.png");
    gltf.json["nodes"][0]["extras"] = json!({ "kind": "oak" });
    let wrapper =
        json!({ "name": "RootNode", "children": [0], "extras": { "kind": "pack", "biome": "alps" } });
    gltf.json["scenes"][0]["nodes"] = json!([gltf.push("nodes", wrapper)]);
    project.write("ArtSource/trees/Oak.glb", gltf.glb()).bake("ArtSource/trees/Oak.glb");
    let extras = &project.json("out/Oak/default.gltf")["nodes"][0]["extras"];
    assert_eq!([&extras["kind"], &extras["biome"]], ["oak", "alps"]);
}

#[test]
fn mistakes_have_their_place_and_exit_status() {
    let project = art::forest();
    project.run(&["forrest"]).fails(&["did you mean `forest`?"]);
    project.run(&["forest", "--jobs", "0"]).exits(2);
    project.run(&["forest", "--frobnicate"]).exits(2);
    project.edit("manifests/forest.toml", "spacing", "spaceing");
    let expected = "\
error: unknown key `spaceing`
  --> manifests/forest.toml:14:1
   |
14 | spaceing = 2
   | ^^^^^^^^
   |
   = hint: did you mean `spacing`?
";
    assert_eq!(project.run(&["forest"]).exits(1).stderr, expected);
    let error = &project.run(&["forest", "--json"]).exits(1).json()["errors"][0];
    assert_eq!(
        [&error["file"], &error["line"], &error["column"]],
        [&json!("manifests/forest.toml"), &json!(14), &json!(1)]
    );
    project.manifest("forest", &FOREST.replace("trees/Oak\"", "trees/Oka\""));
    project.run(&["forest"]).fails(&["forest.toml:17:13", "did you mean `trees/Oak`?"]);
    assert!(!project.path("out/forest").exists());
}

#[test]
fn every_missing_file_is_named_at_once() {
    let manifest = "[pack.a]\nsource = 'a.glb'\n[atlas.b]\nsource = 'b.png'\n[layer.c]\ntable = 'c.csv'";
    let places = ["m.toml:2:10", "`a.glb`", "m.toml:4:10", "`b.png`", "m.toml:6:9", "`c.csv`"];
    Project::new().manifest("m", manifest).run(&["m"]).fails(&places);
}

#[test]
fn quiet_says_nothing_and_timings_say_where_the_time_went() {
    let project = art::forest();
    let run = project.run(&["--quiet", "forest"]).ok();
    assert_eq!(run.stdout + &run.stderr, "");
    project.run(&["forest", "--no-cache", "--timings"]).ok().says(&["import", "texture", "slowest steps"]);
}
