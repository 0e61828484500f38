//! Any bytes as a bundle: for each file a line `--file:NAME`, and then its content.
#![no_main]

use bake_bundle::Bundle;
use std::path::Path;

const MARK: &[u8] = b"\n--file:";

fn unpack(mut bytes: &[u8], folder: &Path) -> Option<()> {
    std::fs::create_dir(folder.join("data")).unwrap();
    while let Some(rest) = bytes.strip_prefix(MARK) {
        let (name, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        let end =
            rest[1..].windows(MARK.len()).position(|window| window == MARK).map_or(rest.len(), |at| at + 1);
        let name = str::from_utf8(name).ok()?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '.';
        name.strip_prefix("data/").unwrap_or(name).chars().all(is_plain).then_some(())?;
        std::fs::write(folder.join(name), &rest[1..end]).ok()?;
        bytes = &rest[end..];
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let Some(bundle) = unpack(bytes, folder.path()).and_then(|()| Bundle::open(folder.path()).ok()) else {
        return;
    };
    bundle.damaged_files();
    for tier in bundle.index.tiers.iter().map(Some).chain([None]) {
        let Ok((scene, _)) = bundle.salvage(tier) else { continue };
        // A renderer follows every index without checking it.
        for mesh in scene.batches.iter().flat_map(|batch| batch.meshes()) {
            for primitive in &scene.meshes[mesh].primitives {
                let slots = scene.materials[primitive.material].gltf.textures();
                assert!(slots.iter().all(|(_, slot)| slot.index < scene.textures.len()));
                assert!(
                    primitive.indices.iter().all(|&index| primitive.positions()[index as usize].is_finite())
                );
            }
        }
        let mut instances = scene.batches.iter().flat_map(|batch| &batch.instances);
        assert!(instances.all(|i| i.pivot.is_finite() && i.rotation.is_finite() && i.scale.is_finite()));
    }
});
