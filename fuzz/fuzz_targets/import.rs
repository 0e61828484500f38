//! Any bytes as a model. What is accepted must keep the model's promises, and must encode.
#![no_main]

use bake_build::values::Paths;
use bake_build::{Executor, Sources};
use bake_bundle::stream::Encoding;
use bake_import::ImportSettings;
use bake_plant::{collider, geometry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    // An OBJ may name itself as its material library. FBX is told by its content, whatever its name.
    let name = if bytes.starts_with(b"#") { "model.obj" } else { "model.glb" };
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let settings = ImportSettings {
        source: Paths(vec![name.into()]),
        freeze: true,
        is_judged: true,
        ..ImportSettings::default()
    };
    let sources = Sources::new(folder.path(), folder.path());
    let executor = Executor::uncached(&sources);
    let Ok(pack) = bake_import::pack(&executor, "model", &settings) else { return };

    for variant in &pack.variants {
        let in_source = executor.load(variant.in_source).unwrap();
        assert!(in_source.placements.iter().all(|placement| placement.is_finite()));
        let positions = bake_bundle::stream::grid_exponent(variant.extent.longest_side());
        let precision = geometry::Precision { positions, uvs: geometry::uv_exponent(&variant.materials) };
        let meshes: Vec<_> = variant.lods.iter().map(|&mesh| executor.load(mesh).unwrap()).collect();
        for primitive in meshes.iter().flat_map(|mesh| &mesh.primitives) {
            assert!(primitive.material < variant.materials.len());
            assert!(primitive.normals().into_iter().flatten().all(|normal| normal.is_normalized()));
            let encoded =
                geometry::encode(&geometry::optimize(primitive), Some(precision), Encoding::Meshopt);
            let written = geometry::decode(&encoded);
            assert_eq!(written.indices.len(), primitive.indices.len());
            assert!(written.positions.iter().all(|position| position.is_finite()));
            assert!(written.attributes.values().flat_map(|a| &a.values).all(|value| value.is_finite()));
            collider::measure(&[primitive]);
        }
    }
});
