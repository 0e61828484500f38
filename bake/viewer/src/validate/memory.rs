//! GPU memory does not grow over repeated loads and tier switches.

use super::report::Findings;
use crate::Result;
use crate::camera::Camera;
use crate::gpu::Gpu;
use crate::render::Renderer;
use crate::view::View;
use bake_bundle::Bundle;
use bake_bundle::reader::Scene;
use glam::Vec3;

pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    bundle: &Bundle,
    representatives: &Scene,
) -> Result<()> {
    let gpu = renderer.gpu.clone();
    let grown = growth(&gpu, || {
        // A tier that cannot be decoded has been reported already.
        for (scene, _) in bundle.index.tiers.iter().filter_map(|tier| bundle.salvage(Some(tier)).ok()) {
            found.examined(1);
            renderer.prepare(representatives);
            let gpu_scene = renderer.load(bundle, scene)?;
            if let Some(batch) = gpu_scene.scene.batches.first() {
                let camera = Camera::framing(&batch.extras.bounds, Vec3::Z, 1.0);
                renderer.picture(&gpu_scene, &View::alone(0, camera), [32; 2])?;
            }
        }
        Ok(())
    })?;
    for (what, more) in grown {
        found.fault(None, format!("loading every tier again leaves {more} more {what} on the GPU"));
    }
    Ok(())
}

/// What a second `round` leaves behind, once a first has filled every cache.
fn growth(gpu: &Gpu, mut round: impl FnMut() -> Result<()>) -> Result<Vec<(&'static str, isize)>> {
    let mut held_after_round = || {
        round().and_then(|()| gpu.finish())?;
        let held = gpu.device.get_internal_counters().hal;
        let counters = [
            ("bytes of buffers", held.buffer_memory),
            ("bytes of textures", held.texture_memory),
            ("buffers", held.buffers),
            ("textures", held.textures),
            ("bind groups", held.bind_groups),
            ("pipelines", held.render_pipelines),
        ];
        Result::Ok(counters.map(|(what, counter)| (what, counter.read())))
    };
    let (before, after) = (held_after_round()?, held_after_round()?);
    let changes = before.into_iter().zip(after).map(|((what, before), (_, after))| (what, after - before));
    Ok(changes.filter(|&(_, more)| more > 0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    // No bundle can make the renderer leak, so the leak here is our own.
    #[test]
    fn a_buffer_kept_from_each_round_is_found() {
        let gpu = Gpu::headless().expect("`tests/run` installs a software adapter");
        let mut kept = Vec::new();
        let [tidy, leaky] = [0, usize::MAX].map(|most| {
            let round = || {
                kept.push(gpu.buffer(wgpu::BufferUsages::VERTEX, &[0u32; 4096]));
                kept.truncate(most);
                Ok(())
            };
            growth(&gpu, round).unwrap()
        });
        assert_eq!(tidy, []);
        assert!(leaky.contains(&("buffers", 1)), "{leaky:?}");
    }
}
