//! A billboard looks right from every side.

use super::appearance::{Appearance, Mismatch, worst, yaws};
use super::levels::{Levels, Sight};
use super::report::Findings;
use crate::Result;
use crate::camera::{Camera, direction};
use crate::lineup::{Column, billboard_primitive};
use crate::render::{GpuScene, Renderer};
use crate::view::View;
use bake_bundle::billboard::Views;
use bake_bundle::extras::Keyword;
use bake_bundle::light::BAKED_SUN_AZIMUTH;
use bake_bundle::sky::Sky;
use glam::{Quat, Vec3};
use std::collections::BTreeSet;

/// Between sides that show the same picture.
const SAME_PICTURE: f32 = 0.03;
/// Between a view and the mesh seen from its side.
const VIEW_OF_MESH: f32 = 0.2;
/// How far a view may fall short of the opposite one.
const OPPOSITE_VIEWS: f32 = 0.5;
/// A view that covers less than this share of the widest sees a flat plant edge on, and says nothing.
const EDGE_ON: f32 = 0.25;
/// Bounds the time that a false count can take.
const MAX_VIEWS: u32 = 256;

/// `gpu_scene` is a chained line-up.
pub fn check(
    found: &mut Findings,
    renderer: &mut Renderer,
    gpu_scene: &mut GpuScene,
    columns: &[&Column],
) -> Result<()> {
    // Those with a mesh come first, so that far trees with the same pictures are known to be right.
    let (near, far): (Vec<&Column>, _) = columns.iter().partition(|column| column.batches.len() > 1);
    let mut compared = BTreeSet::new();
    for column in near.into_iter().chain(far) {
        let batch = column.batches.end - 1;
        let Some(primitive) = billboard_primitive(&gpu_scene.scene, batch) else { continue };
        found.examined(1);
        let extras = gpu_scene.scene.materials[primitive.material].extras.clone();
        let picture = (primitive.material, primitive.uvs(0).map(|uvs| uvs[0].to_array().map(f32::to_bits)));

        let has = |keyword| extras.keywords.has(keyword);
        let mut causes = vec![turning_fault(renderer, gpu_scene, batch, has(Keyword::NORMAL_MAP))?];
        if has(Keyword::MULTI_VIEW) {
            let fits = |views: &Views| {
                let pages = views.grid[0].saturating_mul(views.grid[1]);
                (1..=pages.min(MAX_VIEWS)).contains(&views.count)
            };
            causes.push(match (extras.views.filter(fits), column.distances.last()) {
                (None, _) => Some("has no grid of pages that holds its views".into()),
                (Some(views), Some(&distance)) => {
                    compared.insert(picture);
                    mesh_fault(renderer, gpu_scene, column, distance, views.count)?
                }
                (Some(_), None) if compared.contains(&picture) => None,
                (Some(views), None) => opposite_fault(renderer, gpu_scene, batch, views.count)?,
            });
        }
        for cause in causes.into_iter().flatten() {
            let node = &gpu_scene.scene.batches[batch].name;
            found.fault(Some(node), format!("the billboard of `{}` {cause}", column.label));
        }
    }
    Ok(())
}

/// A tree that turns with the camera shows one picture, which must not change.
fn turning_fault(
    renderer: &mut Renderer,
    gpu_scene: &mut GpuScene,
    batch: usize,
    has_normals: bool,
) -> Result<Option<String>> {
    let mut sides = Vec::new();
    for yaw in yaws(6) {
        gpu_scene.scene.batches[batch].instances[0].rotation = Quat::from_rotation_y(yaw.to_radians());
        sides.push(appearance(renderer, gpu_scene, batch, yaw, has_normals)?);
    }
    gpu_scene.scene.batches[batch].instances[0].rotation = Quat::IDENTITY;
    let mismatch = worst(sides.iter().map(|side| side.against(sides[0])));
    Ok(mismatch.exceeds(SAME_PICTURE).then(|| format!("changes by {mismatch} as the camera circles it")))
}

/// The tree stands still, and each view is held against the full mesh from the side that it shows.
fn mesh_fault(
    renderer: &mut Renderer,
    gpu_scene: &mut GpuScene,
    column: &Column,
    distance: f32,
    views: u32,
) -> Result<Option<String>> {
    let levels = Levels::of(gpu_scene, column, distance);
    let pair = |yaw: f32| {
        let Sky { azimuth, light, .. } = levels.baked_under.unwrap_or(Sky::PLAIN);
        let azimuth = if levels.is_baked() { yaw - BAKED_SUN_AZIMUTH } else { azimuth };
        let sight =
            Sight { yaw, pitch: 0.0, sun: direction(azimuth, light.elevation), sky: levels.baked_under };
        let mut of =
            |level| levels.picture(renderer, gpu_scene, level, sight).map(|picture| Appearance::of(&picture));
        Ok([of(column.distances.len())?, of(0)?])
    };
    let pairs = yaws(views).map(pair).collect::<Result<Vec<_>>>()?;
    Ok(mismatches(&pairs)
        .find(|(_, mismatch)| mismatch.exceeds(VIEW_OF_MESH))
        .map(|(view, mismatch)| format!("differs in view {view} from its mesh by {mismatch}")))
}

/// Without a mesh to go by, each view is held against the one from the other side.
fn opposite_fault(
    renderer: &mut Renderer,
    gpu_scene: &GpuScene,
    batch: usize,
    views: u32,
) -> Result<Option<String>> {
    let sides = yaws(views).map(|yaw| appearance(renderer, gpu_scene, batch, yaw, true));
    let sides = sides.collect::<Result<Vec<_>>>()?;
    // With an odd number, the other side falls between two views, and it is enough to be like the smaller.
    let opposite = |view: usize| {
        let [a, b] =
            [sides.len() / 2, sides.len().div_ceil(2)].map(|step| sides[(view + step) % sides.len()]);
        if a.area() < b.area() { a } else { b }
    };
    let pairs: Vec<_> = sides.iter().enumerate().map(|(view, &side)| [side, opposite(view)]).collect();
    let falls_short =
        |(_, mismatch): &(usize, Mismatch)| mismatch.area.min(mismatch.brightness) < -OPPOSITE_VIEWS;
    Ok(mismatches(&pairs)
        .find(falls_short)
        .map(|(view, mismatch)| format!("differs in view {view} from the opposite view by {mismatch}")))
}

/// How each view differs from what it is held against, unless both are edge on.
fn mismatches(pairs: &[[Appearance; 2]]) -> impl Iterator<Item = (usize, Mismatch)> {
    let wider = |[a, b]: &[Appearance; 2]| a.area().max(b.area());
    let widest = pairs.iter().map(wider).fold(0.0, f32::max);
    let telling = pairs.iter().enumerate().filter(move |(_, pair)| wider(pair) >= EDGE_ON * widest);
    telling.map(|(view, &[seen, expected])| (view, seen.against(expected)))
}

/// A batch from `yaw` degrees around its pivot.
fn appearance(
    renderer: &mut Renderer,
    gpu_scene: &GpuScene,
    index: usize,
    yaw: f32,
    sun_follows: bool,
) -> Result<Appearance> {
    let (batch, turn) = (&gpu_scene.scene.batches[index], Quat::from_rotation_y(yaw.to_radians()));
    let (pivot, front) =
        (batch.instances[0].pivot.as_vec3(), Camera::framing(&batch.extras.bounds, Vec3::Z, 1.0));
    let [eye, target] = [front.eye, front.target].map(|point| pivot + turn * (point - pivot));
    let mut view = View::alone(index, Camera::new(eye, target));
    // An impostor's own shadows would fall on other texels of the map at each turn.
    view.shadows = false;
    if sun_follows {
        view.sun = turn * view.sun;
    }
    Ok(Appearance::of(&renderer.picture(gpu_scene, &view, [64; 2])?.0))
}
