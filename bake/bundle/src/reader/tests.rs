use super::*;
use crate::extras::{self, Lod, MaterialExtras, NodeExtras};
use crate::gltf::{self, Mode};
use crate::index;
use crate::stream::{Encoding, Geometry, Stream, Streams};
use crate::writer::{Buffers, Writer};
use glam::{dvec3, vec3};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

const GLTF: &str = "default.gltf";
const BUFFER: &str = "data.bin";

/// A bundle whose node `forest` has two instances of a triangle, 20 km out.
fn sample(encoding: Encoding) -> TempDir {
    let folder = TempDir::new().unwrap();
    let save = |name: &str, bytes: Vec<u8>| fs::write(folder.path().join(name), bytes).map(|()| name.into());
    let floats = |name: &str, values: &[f32], width| (name.into(), Stream::floats(encoding, values, width));
    let geometry = Geometry {
        mode: Mode::Triangles,
        attributes: [floats("POSITION", &[0., 0., 0., 1., 0., 0., 0., 2., 0.], 3)].into(),
        indices: Stream::indices(encoding, &[0, 1, 2], 3, Mode::Triangles),
    };
    let instances = Streams::from([
        floats("TRANSLATION", &[0.001, 0., 0., 5., 6., 7.], 3),
        floats("SCALE", &[1., 1., 1., 2., 3., 4.], 3),
        ("ROTATION".into(), Stream::rotations(encoding, &[[0., 0., 0., 1.], [0., 1., 0., 0.]], 16)),
    ]);
    let mut buffers = Buffers::default();
    buffers.pack(geometry.streams().chain(instances.values()), |bytes| save(BUFFER, bytes)).unwrap();
    let mut writer = Writer::new(&buffers);
    let extras = Some(extras::merge(None, &MaterialExtras::default()));
    let material = writer.material(gltf::Material { extras, ..Default::default() });
    let primitives = vec![writer.primitive(&geometry, material, &[])];
    let mesh = writer.mesh(gltf::Mesh { primitives, ..Default::default() });
    let extras = NodeExtras { lods: vec![Lod { mesh, distance: 30.0 }], ..Default::default() };
    let node = gltf::Node {
        name: Some("forest".into()),
        mesh: Some(mesh),
        translation: Some([20_000.0, 0.0, 0.0]),
        extras: Some(extras::merge(None, &extras)),
        ..Default::default()
    };
    writer.node(node, &instances);
    save(GLTF, serde_json::to_vec(&writer.finish("test")).unwrap()).unwrap();
    let tiers = vec![Tier { name: "default".into(), file: GLTF.into(), ..Default::default() }];
    let bytes = fs::read(folder.path().join(BUFFER)).unwrap();
    let files = [(BUFFER.into(), index::File { bytes: bytes.len() as u64, blake3: Hash::of(&bytes) })].into();
    let index = Index { format: FORMAT, tiers, files, ..Default::default() };
    save(INDEX_FILE, serde_json::to_vec(&index).unwrap()).unwrap();
    folder
}

fn load(folder: &TempDir) -> Result<Scene, Error> {
    let bundle = Bundle::open(folder)?;
    bundle.scene(bundle.tier(None)?)
}

fn edit(folder: &TempDir, file: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(folder.path().join(file)).unwrap();
    change(&mut bytes);
    fs::write(folder.path().join(file), bytes).unwrap();
}

fn edit_json(folder: &TempDir, file: &str, change: impl FnOnce(&mut Value)) {
    edit(folder, file, |bytes| {
        let mut json = serde_json::from_slice(bytes).unwrap();
        change(&mut json);
        *bytes = json.to_string().into();
    });
}

fn error_with(file: &str, pointer: &str, value: Value) -> String {
    let folder = sample(Encoding::Plain);
    edit_json(&folder, file, |json| *json.pointer_mut(pointer).unwrap() = value);
    load(&folder).unwrap_err().to_string()
}

#[test]
fn instances_have_world_pivots_that_keep_their_millimetre() {
    for encoding in [Encoding::Meshopt, Encoding::Plain] {
        let scene = load(&sample(encoding)).unwrap();
        let batch = &scene.batches[0];
        assert!(batch.instances[0].pivot.abs_diff_eq(dvec3(20_000.001, 0.0, 0.0), 1e-6));
        let corner = scene.meshes[batch.mesh].primitives[0].positions()[1];
        assert_eq!(corner, vec3(1.0, 0.0, 0.0));
        assert!(batch.instances[1].place(corner).abs_diff_eq(dvec3(20_003.0, 6.0, 7.0), 1e-3));
        assert_eq!([29.9, 30.0].map(|distance| batch.lod_at(distance)), [0, 1]);
    }
}

/// The sample with plain nodes a metre apart in place of its own. Each is a mesh, a layer and a variant.
fn plain_scene(nodes: &[(usize, &str, &str)]) -> Scene {
    let folder = sample(Encoding::Plain);
    let node = |(x, &(mesh, layer, variant)): (usize, &(usize, &str, &str))| {
        let at = vec3(x as f32, 0.0, 0.0);
        let disc = extras::Disc { center: glam::Vec2::ZERO, radius: 1.0, height: 1.0 };
        let ours = NodeExtras {
            layer: layer.into(),
            variant: variant.into(),
            bounds: crate::Bounds::of_box(at, at + 1.0),
            colliders: vec![disc; x.min(1)],
            ..Default::default()
        };
        json!({ "mesh": mesh, "translation": at, "extras": { "bake": ours } })
    };
    edit_json(&folder, GLTF, |gltf| {
        gltf["meshes"] = json!([gltf["meshes"][0], gltf["meshes"][0]]);
        gltf["nodes"] = nodes.iter().enumerate().map(node).collect();
        gltf["scenes"][0]["nodes"] = (0..nodes.len()).collect();
    });
    let thinned = index::Layer { thinning: vec![10.0], ..Default::default() };
    edit_json(&folder, INDEX_FILE, |index| index["layers"] = json!({ "wood": thinned, "park": thinned }));
    load(&folder).unwrap()
}

#[test]
fn plain_nodes_that_share_a_thinned_layer_and_a_mesh_are_numbered_together() {
    let [oak, ash, elsewhere, unthinned] =
        [(0, "wood", "a/Oak"), (1, "wood", "a/Ash"), (0, "park", "a/Oak"), (0, "lawn", "a/Oak")];
    let scene = plain_scene(&[oak, ash, oak, elsewhere, ash, oak, unthinned, unthinned]);
    let places = |batch: &Batch| batch.instances.iter().map(|one| one.pivot.x as u32).collect();
    let places: Vec<Vec<_>> = scene.batches.iter().map(places).collect();
    assert_eq!(places, [&[0, 2, 5][..], &[1, 4], &[3], &[6], &[7]]);
    let oaks = &scene.batches[0].extras;
    assert_eq!((oaks.bounds.min.x, oaks.bounds.max.x, oaks.colliders.len()), (0.0, 6.0, 1));
}

#[test]
fn the_ground_is_known_by_its_variant_and_not_by_its_layer() {
    let scene = plain_scene(&[(0, "terrain", "terrain"), (0, "terrain", "terrain/Rock")]);
    assert_eq!([0, 1].map(|batch| scene.batches[batch].kind), [BatchKind::Ground, BatchKind::Meshes]);
}

#[test]
fn a_newer_format_is_refused_whatever_else_it_holds() {
    assert!(error_with(INDEX_FILE, "", json!({ "format": 3, "tiers": 7 })).contains("has format 3"));
}

#[test]
fn faults_name_the_file_the_node_and_the_cause() {
    for (pointer, value, cause) in [
        ("/nodes/0/extras/bake/lods/0/mesh", json!(9), "mesh 9 does not exist"),
        ("/accessors/0/count", json!(2), "index 2 is out of range"),
        ("/accessors/0/type", json!("VEC2"), "`POSITION` cannot be a Vec2"),
        ("/accessors/3/count", json!(1), "`SCALE` has 1 elements"),
        ("/nodes/0/extras/bake/bounds/radius", json!(1e99), "not finite"),
    ] {
        let error = error_with(GLTF, pointer, value);
        assert!(error.contains("default.gltf: node `forest`: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn what_is_over_a_limit_or_longer_than_it_says_is_refused() {
    let error = error_with(GLTF, "/accessors/0/count", json!(1u64 << 40));
    assert!(error.contains("default.gltf: accessor 0 takes") && error.contains("limit"), "{error}");
    let error = error_with(GLTF, "/buffers/0/byteLength", json!(4));
    assert!(error.contains("data.bin: it is over the limit of 4 bytes"), "{error}");
}

#[test]
fn damaged_data_is_found_by_hash_and_by_value() {
    let folder = sample(Encoding::Plain);
    assert_eq!(Bundle::open(&folder).unwrap().damaged_files(), []);
    edit(&folder, BUFFER, |bytes| bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes()));
    assert_eq!(Bundle::open(&folder).unwrap().damaged_files().len(), 1);
    assert!(load(&folder).unwrap_err().cause.contains("NaN"));
}

#[test]
fn no_path_leaves_the_folder() {
    let outside = sample(Encoding::Plain);
    let absolute = outside.path().join(BUFFER).display().to_string();
    for uri in ["../data.bin", "a/../../data.bin", "..\\data.bin", "C:data.bin", "file:///a", "", &absolute] {
        assert!(error_with(GLTF, "/buffers/0/uri", json!(uri)).contains("not a path inside"), "{uri}");
        assert!(error_with(INDEX_FILE, "/tiers/0/file", json!(uri)).contains("not a path inside"), "{uri}");
    }
    #[cfg(unix)]
    {
        let folder = sample(Encoding::Plain);
        fs::remove_file(folder.path().join(BUFFER)).unwrap();
        std::os::unix::fs::symlink(absolute, folder.path().join(BUFFER)).unwrap();
        assert!(load(&folder).unwrap_err().cause.contains("outside the bundle"));
    }
}

#[test]
fn every_truncation_is_refused() {
    for file in [INDEX_FILE, GLTF, BUFFER] {
        let folder = sample(Encoding::Meshopt);
        // The last three bytes of a buffer may be padding.
        for length in (0..fs::read(folder.path().join(file)).unwrap().len() - 3).rev() {
            edit(&folder, file, |bytes| bytes.truncate(length));
            assert!(load(&folder).is_err(), "{file} cut to {length} bytes");
        }
    }
}

fn numbers(json: &mut Value) -> Vec<&mut Value> {
    match json {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![json],
        _ => Vec::new(),
    }
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn a_mutated_bundle_is_refused_or_safe_to_draw(
        plain: bool,
        (at, byte) in (any::<prop::sample::Index>(), prop::option::of(any::<u8>())),
        number in prop_oneof![0..8u64, 0..300u64, (0..64).prop_map(|bit| 1u64 << bit), Just(u64::MAX)],
    ) {
        let folder = sample(if plain { Encoding::Plain } else { Encoding::Meshopt });
        match byte {
            Some(byte) => edit(&folder, BUFFER, |bytes| *at.get_mut(bytes) = byte),
            None => edit_json(&folder, GLTF, |json| **at.get_mut(&mut numbers(json)) = json!(number)),
        }
        let scene = load(&folder).unwrap_or_default();
        for batch in &scene.batches {
            for primitive in batch.meshes().flat_map(|mesh| &scene.meshes[mesh].primitives) {
                prop_assert!(primitive.material < scene.materials.len());
                prop_assert!(primitive.indices.iter().all(|&i| primitive.positions()[i as usize].is_finite()));
            }
            prop_assert!(batch.instances.iter().all(|i| i.pivot.is_finite() && i.rotation.is_normalized()));
        }
    }
}
