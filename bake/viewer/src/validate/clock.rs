//! Nothing changes but by the clock, and the clock moves only what is meant to sway or to ripple.

use super::report::Findings;
use crate::Result;
use crate::camera::{Camera, corners, direction};
use crate::options::Options;
use crate::render::{GpuScene, Renderer};
use crate::view::{Look, View};
use crate::viewpoint::first_camera;
use bake_bundle::Bounds;
use bake_bundle::index::{Index, Tier};
use bake_bundle::reader::{Batch, BatchKind, Primitive};
use bake_bundle::water;
use bake_bundle::wind::{Weather, WindClass};
use glam::Vec3;
use std::collections::BTreeSet;

const SIZE: [u32; 2] = [128, 96];
/// Fainter ones may change no pixel of so small a picture.
const FAINTEST_WAVES: f32 = 0.05;

pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    gpu_scene: &GpuScene,
    index: &Index,
    tier: &Tier,
) -> Result<()> {
    let mut changes = |found: &mut Findings, mut view: View, times: [f32; 2]| -> Result<bool> {
        found.examined(1);
        view.moment.weather = Weather::STORM;
        let [before, after] = times.map(|time| {
            view.moment.time = time;
            renderer.picture(gpu_scene, &view, SIZE)
        });
        Ok(before?.0 != after?.0)
    };
    let camera = first_camera(gpu_scene, &Options { size: SIZE, ..Default::default() });
    if changes(found, View::new(camera, Look::Scenic).dressed(index, tier), [7.0; 2])? {
        found.fault(None, "two frames with the clock pinned differ");
    }
    // With all that sways left out, and so its shadows too, a frame must stay as it is.
    let mut tried = BTreeSet::new();
    for (number, batch) in gpu_scene.scene.batches.iter().enumerate() {
        for (place, primitive) in gpu_scene.scene.meshes[batch.mesh].primitives.iter().enumerate() {
            if !is_still(index, batch, place) || !tried.insert(primitive.material) {
                continue;
            }
            let (only_batch, only_material) = (Some(number), Some(primitive.material));
            let view =
                View { only_batch, only_material, ..View::new(close_up(gpu_scene, batch), Look::Studio) };
            if changes(found, view, [7.0, 40.0])? {
                let name = &gpu_scene.scene.materials[primitive.material].name;
                found.fault(
                    Some(&batch.name),
                    format!("material `{name}` moves with the clock, but is neither foliage nor trunk"),
                );
            }
        }
        // Waves are all that the clock does to water, whose vertices must stay: see the check of those.
        if batch.kind == BatchKind::Water && has_waves(gpu_scene, batch) {
            let view =
                View { only_batch: Some(number), ..View::new(over_water(gpu_scene, batch), Look::Studio) };
            if changes(found, view, [7.0; 2])? {
                found.fault(Some(&batch.name), "two frames of its water with the clock pinned differ");
            } else if !changes(found, view, [7.0, 7.5])? {
                found.fault(Some(&batch.name), "its water does not move with the clock");
            }
        }
    }
    Ok(())
}

fn has_waves(GpuScene { scene, .. }: &GpuScene, batch: &Batch) -> bool {
    let look = |primitive: &Primitive| scene.materials[primitive.material].extras.water;
    scene.meshes[batch.mesh].primitives.iter().filter_map(look).any(|water| water.waves >= FAINTEST_WAVES)
}

/// Close above where a water is deepest, and low enough for it to mirror the sky.
fn over_water(GpuScene { scene, .. }: &GpuScene, batch: &Batch) -> Camera {
    let vertices = scene.meshes[batch.mesh].primitives.iter().flat_map(|primitive| {
        primitive.positions().iter().zip(primitive.attribute::<4>(water::ATTRIBUTE).unwrap_or_default())
    });
    let shown = |[depth, .., presence]: &[f32; 4]| depth * presence;
    let deepest =
        vertices.max_by(|a, b| shown(a.1).total_cmp(&shown(b.1))).map_or(Vec3::ZERO, |vertex| *vertex.0);
    let at = batch.instances[0].place(deepest).as_vec3();
    Camera::new(at + 3.0 * direction(30.0, 15.0), at)
}

/// Goes by `bundle.json`, and not by the keywords that are being put to the test.
fn is_still(index: &Index, batch: &Batch, primitive: usize) -> bool {
    let listed =
        index.variants.get(&batch.extras.variant).and_then(|variant| variant.primitives.get(primitive));
    batch.kind == BatchKind::Ground || listed.is_some_and(|primitive| primitive.wind == WindClass::Still)
}

/// Frames a batch's first instance.
fn close_up(gpu_scene: &GpuScene, batch: &Batch) -> Camera {
    let shape = gpu_scene.scene.extent(&gpu_scene.scene.meshes[batch.mesh]);
    let bounds = Bounds::around(corners(&shape).map(|corner| batch.instances[0].place(corner).as_vec3()));
    Camera::framing(&bounds, direction(30.0, 30.0), 1.0)
}
