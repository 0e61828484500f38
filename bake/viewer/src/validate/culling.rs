//! Culling removes nothing that would be seen.

use super::report::Findings;
use crate::Result;
use crate::camera::Camera;
use crate::options::Options;
use crate::render::{GpuScene, Renderer};
use crate::view::{Look, View};
use crate::viewpoint::first_camera;
use bake_bundle::{Bounds, World};
use glam::Vec3;
use std::collections::BTreeSet;

const SIZE: u32 = 96;

pub fn check(found: &mut Findings, renderer: &mut Renderer, gpu_scene: &GpuScene) -> Result<()> {
    let mut differs = |found: &mut Findings, view: View| differs(found, renderer, gpu_scene, view);
    let faults = found.report.faults.len();
    // One batch of each kind: the check of vertices tries the bounds of them all.
    let mut kinds = BTreeSet::new();
    for (index, batch) in gpu_scene.scene.batches.iter().enumerate() {
        if !kinds.insert((&batch.extras.layer, &batch.extras.variant)) {
            continue;
        }
        for camera in grazing(&batch.extras.bounds) {
            if differs(found, View { only_batch: Some(index), ..View::new(camera, Look::Neutral) })? {
                found.fault(Some(&batch.name), format!("it is culled while in view of `--camera {camera}`"));
                break;
            }
        }
    }
    let camera = first_camera(gpu_scene, &Options { size: [SIZE; 2], ..Default::default() });
    if found.report.faults.len() == faults && differs(found, View::new(camera, Look::Neutral))? {
        found.fault(None, format!("something is culled while in view of `--camera {camera}`"));
    }
    Ok(())
}

/// The same for the tiles of a world, from its first camera.
pub fn check_world(found: &mut Findings, renderer: &mut Renderer, world: World) -> Result<()> {
    let mut gpu_scene = renderer.load_world(world)?;
    let place = |gpu_scene: &GpuScene| first_camera(gpu_scene, &Options::default());
    let eye = place(&gpu_scene).eye;
    renderer.stream(&mut gpu_scene, eye, true).into_iter().for_each(|error| found.error(error));
    let view = View::new(place(&gpu_scene), Look::Neutral);
    if differs(found, renderer, &gpu_scene, view)? {
        found.fault(None, format!("a part of a tile is culled while in view of `--camera {}`", view.camera));
    }
    Ok(())
}

fn differs(found: &mut Findings, renderer: &mut Renderer, gpu_scene: &GpuScene, view: View) -> Result<bool> {
    found.examined(1);
    let mut picture = |culling| renderer.picture(gpu_scene, &View { culling, ..view }, [SIZE; 2]);
    Ok(picture(true)?.0 != picture(false)?.0)
}

/// Cameras that look along the top and each side of a box, so that it is only just out of the picture.
fn grazing(bounds: &Bounds) -> [Camera; 5] {
    let (middle, half) = (bounds.min.midpoint(bounds.max), 0.5 * (bounds.max - bounds.min));
    // By one pixel, since a point or a line is that wide wherever it is.
    let (sin, cos) = (Camera::FIELD_OF_VIEW * (0.5 + 1.0 / SIZE as f32)).to_radians().sin_cos();
    [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y].map(|outward| {
        let along = Vec3::Y.cross(outward).normalize_or(Vec3::X);
        let gap = 1e-3 * half.length() + 1e-6 * middle.length();
        let eye = middle + outward * (half.dot(outward.abs()) + gap)
            - along * (half.dot(along.abs()) + 2.0 * half.y);
        Camera::new(eye, eye + (along * cos + outward * sin) * (half.length() + middle.length()).max(0.01))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use bake_bundle::select::Frustum;
    use glam::vec3;

    #[test]
    fn a_grazing_camera_culls_its_box_but_not_one_a_little_larger() {
        let (min, max) = (vec3(900.0, 40.0, -30.0), vec3(960.0, 60.0, 10.0));
        for camera in grazing(&Bounds::of_box(min, max)) {
            let frustum = Frustum::new(camera.clip_from_relative(1.0), camera.eye);
            assert_eq!(
                [0.0, 1.0].map(|more| frustum.meets(&Bounds::of_box(min - more, max + more))),
                [false, true]
            );
        }
    }
}
