//! Models from strangers: what they may read, how much they may ask for, and what damage does to them.

use crate::support::art::{self, Gltf};
use crate::support::{Project, Run, shared_art};
use bake_build::values::Paths;
use bake_build::{Executor, Sources};
use bake_bundle::glb;
use bake_bundle::stream::Encoding;
use bake_plant::geometry;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

#[test]
fn a_model_reads_nothing_outside_its_art_folder() {
    let project = art::pack(&Gltf::new(), "");
    project.write("private.png", art::leaves(8, 1)).write("Downloads/pack/maps/own.png", art::leaves(8, 2));
    let bake = |model: &str, uri: &str| project.write(model, art::tree("Oak", 5.0, uri).glb()).run(&[model]);
    bake("ArtSource/trees/a.glb", "../leaves.png").ok();
    bake("Downloads/pack/b.glb", "maps/own.png").ok();

    let absolute = project.path("private.png").display().to_string();
    let as_url = format!("file://{absolute}");
    for uri in
        ["../private.png", "%2e%2e/private.png", "..\\private.png", &absolute, &as_url, "C:\\private.png"]
    {
        bake("ArtSource/c.glb", uri).fails(&["c.glb", "outside"]);
    }
    bake("Downloads/pack/d.glb", "../../ArtSource/leaves.png").fails(&["outside"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.path("private.png"), project.path("ArtSource/link.png")).unwrap();
        std::os::unix::fs::symlink(project.path(""), project.path("ArtSource/up")).unwrap();
        bake("ArtSource/c.glb", "link.png").fails(&["outside"]);
        let run = bake("ArtSource/c.glb", "up/privat.png").fails(&["outside"]);
        assert!(!run.stderr.contains("private"), "a hint lists a folder that is off limits");
    }
}

#[test]
fn a_url_is_refused_and_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/leaves.png", listener.local_addr().unwrap());
    art::pack(&art::tree("Oak", 5.0, &url), "").run(&["p"]).fails(&[&url]);
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn no_name_in_a_model_steers_a_write() {
    let name = "../../../escaped";
    let mut gltf = art::tree(name, 5.0, "leaves.png");
    ["meshes", "materials", "images"].iter().for_each(|&kind| gltf.json[kind][0]["name"] = name.into());
    let project = art::pack(&gltf, "");
    assert!(project.bake("p").index.variants.contains_key(&format!("p/{name}")));
    assert!(project.hashes("").keys().all(|path| !path.contains("escaped")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_file_that_claims_too_much_is_refused_within_caps_on_memory_and_time() {
    fn zeros(gltf: &mut Gltf, count: u64) -> usize {
        gltf.push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": count }))
    }
    let cases: [fn(&mut Gltf); 7] = [
        |g| g.json["accessors"][0]["count"] = u64::MAX.into(),
        |g| {
            g.json["meshes"][0]["primitives"] =
                json!([{ "attributes": { "POSITION": zeros(g, 40_000_000) } }])
        },
        |g| {
            g.json["meshes"][0]["primitives"] =
                vec![json!({ "attributes": { "POSITION": zeros(g, 1 << 20) } }); 500].into()
        },
        |g| {
            g.json["nodes"][0]["extensions"] =
                json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": zeros(g, 4_000_000) } } })
        },
        |g| {
            g.json["nodes"] =
                (1..5000).map(|child| json!({ "children": [child] })).chain([json!({ "mesh": 0 })]).collect()
        },
        |g| {
            // Each of many children repeats a large mesh inside one variant.
            let mut primitive = g.quads(&art::pillar(1.0, 1.0), 0);
            primitive["indices"] = g.indices(&[0, 1, 2].repeat(50_000)).into();
            let mesh = g.push("meshes", json!({ "primitives": [primitive] }));
            g.json["nodes"][0]["children"] =
                (0..5000).map(|_| g.push("nodes", json!({ "mesh": mesh }))).collect();
        },
        |g| {
            let meshopt = json!({ "buffer": 0, "byteLength": 64, "byteStride": 12, "count": 80_000_000, "mode": "ATTRIBUTES" });
            g.json["bufferViews"][0]["extensions"] = json!({ "EXT_meshopt_compression": meshopt });
        },
    ];
    for (index, edit) in cases.iter().enumerate() {
        let mut gltf = art::tree("Oak", 5.0, "leaves.png");
        edit(&mut gltf);
        let capped = ["sh", "-c", "ulimit -d 400000 && ulimit -t 2 && exec \"$@\"", "sh"];
        let project = art::pack(&gltf, "");
        let run = Run::of(&mut project.command_through(&capped, &["p", "--jobs", "2"]));
        run.fails(&["model.glb", if index == 6 { "cannot hold" } else { "over the limit" }]);
    }
}

/// Imports and encodes a model. Returns whether it was accepted; a panic fails the test.
fn survives(project: &Project, bytes: &[u8]) -> bool {
    let root = project.write("ArtSource/model.glb", bytes).path("");
    let source = Paths(vec!["ArtSource/model.glb".into()]);
    let settings = bake_import::ImportSettings { source, freeze: true, ..Default::default() };
    let sources = Sources::new(&root, &root);
    let executor = Executor::uncached(&sources);
    let Ok(pack) = bake_import::pack(&executor, "p", &settings) else { return false };
    let meshes =
        pack.variants.iter().flat_map(|variant| &variant.lods).map(|&mesh| executor.load(mesh).unwrap());
    for primitive in meshes.collect::<Vec<_>>().iter().flat_map(|mesh| &mesh.primitives) {
        let written =
            geometry::decode(&geometry::encode(&geometry::optimize(primitive), None, Encoding::Meshopt));
        assert!(written.positions.iter().all(|position| position.is_finite()));
        assert_eq!(written.indices.len(), primitive.indices.len());
    }
    true
}

/// The JSON pointer of everything inside `value`.
fn pointers(value: &Value, path: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(object) => object.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(array) => {
            array.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, format!("{path}/{key}")))
        .chain([path.clone()])
        .collect()
}

/// Cuts the file short, or changes a value in its JSON or a byte of its data, `rounds` times over.
fn assert_survives_damage(model: Vec<u8>, rounds: usize) {
    let (project, mut random) = (art::pack(&Gltf::new(), ""), rand_pcg::Pcg32::seed_from_u64(8));
    let (text, binary) = glb::split(&model.clone().into()).unwrap();
    let (json, binary): (Value, _) = (serde_json::from_slice(&text).unwrap(), binary.unwrap());
    let pointers = pointers(&json, String::new());
    let odd = json!([0, 1, 2, 3, 7, 65535, 5121, u64::MAX, -1, 1e-300, 1e30, "VEC2", "MAT4", [], {}, null]);
    let mut accepted = 0;
    for _ in 0..rounds {
        assert!(!survives(&project, &model[..random.random_range(0..model.len())]));
        let (mut other_json, mut other_binary) = (json.clone(), binary.to_vec());
        let value = odd.as_array().unwrap().choose(&mut random).unwrap();
        *other_json.pointer_mut(pointers.choose(&mut random).unwrap()).unwrap() = value.clone();
        other_binary[random.random_range(0..binary.len())] = random.random();
        accepted += usize::from(survives(&project, &glb::pack(other_json.to_string().as_bytes(), &binary)));
        accepted += usize::from(survives(&project, &glb::pack(&text, &other_binary)));
    }
    assert!((1..2 * rounds).contains(&accepted), "damage should be sometimes fatal and sometimes not");
}

#[test]
fn a_damaged_model_is_refused_or_baked_but_never_panics() {
    assert_survives_damage(art::tree("Oak", 5.0, "leaves.png").glb(), 500);
}

#[test]
#[ignore = "needs ../shared/art"]
fn damaged_draco_meshopt_skins_and_instances_never_panic() {
    for model in [
        "nature/quaternius-draco/grass-1.glb",
        "conformance/gltf-transform/BoxMeshopt.glb",
        "conformance/khronos-sample-assets/Fox/glTF-Binary/Fox.glb",
        "conformance/khronos-sample-assets/SimpleInstancing/glTF-Binary/SimpleInstancing.glb",
    ] {
        let path = shared_art(model);
        assert_survives_damage(std::fs::read(path).unwrap(), 100);
    }
}
