//! Where the first camera stands: inside a landscape, or back from anything smaller.

use crate::camera::{Camera, direction};
use crate::options::Options;
use crate::render::GpuScene;
use crate::stand::Stand;
use bake_bundle::ground::Ground;
use bake_bundle::reader::BatchKind;
use bake_bundle::tiles::Directory;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec3};
use std::collections::BTreeMap;

/// Fewer plants than this are looked at from outside.
const CROWD: usize = 50;
const EYE_HEIGHT: f32 = 2.2;
/// Plants further than this from straight ahead (28 degrees) frame the view rather than block it.
const SIDE_COSINE: f32 = 0.88;

/// An instance, as something to look at or be blocked by.
#[derive(Clone, Copy)]
struct Plant {
    foot: Vec3,
    height: f32,
}

pub fn first_camera(gpu_scene: &GpuScene, options: &Options) -> Camera {
    let side = if options.lineup { direction(0.0, 22.0) } else { direction(-20.0, 14.0) };
    let outside =
        || Camera::framing(&gpu_scene.bounds, side, options.size[0] as f32 / options.size[1] as f32);
    match gpu_scene.streamed.streamer.directory() {
        Some(directory) => over_world(gpu_scene, directory),
        None => (!options.lineup).then(|| inside(gpu_scene)).flatten().unwrap_or_else(outside),
    }
}

/// Above the trees in the middle of the plants, looking at the highest ground.
fn over_world(gpu_scene: &GpuScene, directory: &Directory) -> Camera {
    let finest = directory.tiles.iter().filter(|entry| entry.level == 0);
    let weighted =
        finest.map(|entry| directory.grid.rect(entry.id()).center().extend(1.0) * f64::from(entry.plants));
    let sum = weighted.sum::<glam::DVec3>();
    let at = (sum.truncate() / sum.z.max(1.0)).as_vec2();
    let ground = gpu_scene.scene.batches.iter().filter(|batch| batch.kind == BatchKind::Ground);
    let corners =
        ground.flat_map(|batch| &gpu_scene.scene.meshes[batch.mesh].primitives).flat_map(|p| p.positions());
    let ahead = corners.max_by(|a, b| a.y.total_cmp(&b.y)).map_or(Vec2::NEG_Y, |summit| summit.xz() - at);
    Stand { at, heading: ahead.x.atan2(ahead.y).to_degrees(), height: 40.0 }
        .camera(gpu_scene.ground_height(at))
}

/// At the edge of the layer with the most 3D plants, looking across it at the highest ground.
fn inside(gpu_scene: &GpuScene) -> Option<Camera> {
    let mut layers = BTreeMap::<_, Vec<Plant>>::new();
    for batch in gpu_scene.scene.batches.iter().filter(|batch| batch.kind == BatchKind::Meshes) {
        let top = gpu_scene.scene.meshes[batch.mesh]
            .primitives
            .iter()
            .flat_map(|p| p.positions())
            .fold(0.0, |top, p| p.y.max(top));
        let plants =
            batch.instances.iter().map(|i| Plant { foot: i.pivot.as_vec3(), height: top * i.scale.y });
        layers.entry(&batch.extras.layer).or_default().extend(plants);
    }
    let crowd = layers.values().max_by_key(|plants| plants.len()).filter(|plants| plants.len() >= CROWD)?;
    let mean = |of: &dyn Fn(&Plant) -> f32| {
        crowd.iter().map(|plant| f64::from(of(plant))).sum::<f64>() as f32 / crowd.len() as f32
    };
    let centre = Vec3::from([0, 1, 2].map(|axis| mean(&|plant| plant.foot[axis])));
    let spread = mean(&|plant| plant.foot.xz().distance_squared(centre.xz())).sqrt();
    let height = mean(&|plant| plant.height);
    let ground = gpu_scene.scene.ground.as_ref();
    if ground.is_none() && spread < 4.0 * height {
        return None;
    }

    let summit = ground.map(summit);
    let ahead = summit.map_or(Vec2::ZERO, |summit| (summit - centre).xz()).normalize_or(Vec2::NEG_Y);
    // One stands in a meadow, but outside a wood and part of the way up its trees.
    let is_wood = height > EYE_HEIGHT;
    let back = if is_wood { 1.4 * spread + 1.5 * height } else { 0.9 * spread };
    // What fills the terrain has no outside.
    let is_all_over =
        ground.is_some_and(|ground| f64::from(spread) > 0.2 * ground.rect().size().max_element());
    let (back, aside) = if is_all_over { (0.2 * spread, 0.3 * spread) } else { (back, spread) };
    let stand = |across: f32| {
        let at = centre.xz() - ahead * back + ahead.perp() * across * aside;
        let at = ground.map_or(at, |ground| {
            at.clamp(
                ground.vertex(UVec2::ZERO).xz().as_vec2(),
                ground.vertex(ground.squares()).xz().as_vec2(),
            )
        });
        let floor = ground.map_or(centre.y, |ground| ground.surface(at.as_dvec2()).height as f32);
        vec3(at.x, floor + EYE_HEIGHT + if is_wood { 0.9 * height } else { 0.0 }, at.y)
    };
    // The worst plant counts, not their sum, or a distant wood would outweigh a tree in front of the lens.
    let blocked =
        |eye: &Vec3| layers.values().flatten().map(|plant| hides(plant, *eye, ahead)).fold(0.0, f32::max);
    let spots = [0.0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3].map(stand);
    let eye = spots.into_iter().min_by(|a, b| blocked(a).total_cmp(&blocked(b)))?;
    // The summit goes just under the top of the picture.
    let rise =
        summit.map_or(0.0, |summit| (summit.y - eye.y).atan2(summit.xz().distance(eye.xz())).to_degrees());
    let pitch = (rise - 18.5).clamp(-8.0, 8.0).to_radians();
    Some(Camera::new(eye, eye + vec3(ahead.x, pitch.tan(), ahead.y) * spread.clamp(5.0, 60.0)))
}

fn summit(ground: &Ground) -> Vec3 {
    let corners =
        (0..=ground.squares().y).flat_map(|z| (0..=ground.squares().x).map(move |x| UVec2::new(x, z)));
    corners
        .map(|corner| ground.vertex(corner))
        .max_by(|a, b| a.y.total_cmp(&b.y))
        .unwrap_or_default()
        .as_vec3()
}

/// Roughly how much of the view a plant takes, counted in full straight ahead and not at all at the sides.
fn hides(plant: &Plant, eye: Vec3, ahead: Vec2) -> f32 {
    let toward = (plant.foot - eye).xz();
    let distance = toward.length().max(0.1);
    // A crown reaches about this far from its trunk, so one overhead is in the way too.
    let cosine = if distance < 0.3 * plant.height { 1.0 } else { toward.dot(ahead) / distance };
    let central = ((cosine - SIDE_COSINE) / (1.0 - SIDE_COSINE)).max(0.0);
    if plant.foot.y + plant.height > eye.y { central * (plant.height / distance).powi(2) } else { 0.0 }
}
