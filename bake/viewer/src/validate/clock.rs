//! Nothing changes but by the clock, and the clock moves only what is meant to sway.

use super::report::Findings;
use crate::Result;
use crate::camera::{Camera, corners, direction};
use crate::options::Options;
use crate::render::{GpuScene, Renderer};
use crate::view::{Look, View};
use crate::viewpoint::first_camera;
use bake_bundle::Bounds;
use bake_bundle::index::{Index, Tier};
use bake_bundle::reader::{Batch, BatchKind};
use bake_bundle::wind::{Weather, WindClass};
use std::collections::BTreeSet;

const SIZE: [u32; 2] = [128, 96];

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
    }
    Ok(())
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
