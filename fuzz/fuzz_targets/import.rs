//! Any bytes as a model. What is accepted must keep the model's promises, and must encode.
#![no_main]

use bake_build::sources::Sources;
use bake_build::values::Paths;
use bake_bundle::stream::Encoding;
use bake_import::ImportSettings;
use bake_plant::{collider, geometry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    // An OBJ may name itself as its material library.
    let name = if bytes.starts_with(b"#") { "model.obj" } else { "model.glb" };
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let settings =
        ImportSettings { source: Paths(vec![name.into()]), freeze: true, ..ImportSettings::default() };
    let Ok(pack) = bake_import::pack(&Sources::new(folder.path(), folder.path()), &settings) else { return };

    for variant in &pack.variants {
        assert!(variant.placements.iter().all(|placement| placement.is_finite()));
        let [least, most] = variant.lods[0].extent();
        let positions = bake_bundle::stream::grid_exponent((most - least).max_element());
        let grid = geometry::Grid { positions, uvs: geometry::uv_exponent(&variant.materials) };
        for primitive in variant.lods.iter().flat_map(|mesh| &mesh.primitives) {
            assert!(primitive.material < variant.materials.len());
            assert!(primitive.normals().into_iter().flatten().all(|normal| normal.is_normalized()));
            let encoded = geometry::encode(&geometry::optimize(primitive), Some(grid), Encoding::Meshopt);
            let written = geometry::decode(&encoded);
            assert_eq!(written.indices.len(), primitive.indices.len());
            assert!(written.positions.iter().all(|position| position.is_finite()));
            assert!(written.attributes.values().flat_map(|a| &a.values).all(|value| value.is_finite()));
            collider::measure(&[primitive]);
        }
    }
});
