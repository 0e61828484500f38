//! What an engine does with a bundle, short of the GPU: `cargo run -p bake-bundle --example draws out/alps`.

use bake_bundle::reader::BatchKind;
use bake_bundle::{Bundle, detail};
use glam::DVec3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bundle = Bundle::open(std::env::args().nth(1).ok_or("name a bundle's folder")?)?;

    // Before the first frame: a pipeline for each representative.
    let representatives = bundle.representatives()?;
    for primitive in representatives.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let keywords = &representatives.materials[primitive.material].extras.keywords;
        println!("pipeline {:?} {:?}", keywords.0, primitive.layout().keys());
    }

    // When a level loads: its buffers and textures.
    let scene = bundle.scene(bundle.tier(None)?)?;
    for texture in &scene.textures {
        println!("texture {}, {} bytes", texture.uri, bundle.read(&texture.uri)?.len());
    }

    // Each frame: cull by `batch.extras.bounds`, thin, choose LODs, and draw each primitive once for each LOD.
    let camera = DVec3::new(0.0, 2.0, 0.0);
    for batch in &scene.batches {
        // The trees of a merged batch are thinned in the vertex shader, with `bake_bundle::thinning::WGSL`.
        let layer = bundle.index.layers.get(&batch.extras.layer).filter(|_| batch.kind == BatchKind::Meshes);
        let mut counts = vec![0; batch.meshes().count()];
        for (instance, index) in batch.instances.iter().zip(0..) {
            let distance = instance.pivot.distance(camera) as f32;
            if layer.is_none_or(|layer| layer.keeps(index, distance)) {
                counts[batch.lod_at(detail::unscaled(distance, instance.scale))] += 1;
            }
        }
        println!("draw {}: {counts:?} instances by LOD", batch.name);
    }
    Ok(())
}
