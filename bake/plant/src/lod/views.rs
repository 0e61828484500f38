//! The directions that a plant is judged from.

use crate::raster::{Camera, RasterMesh};
use bake_bundle::sights;
use rayon::prelude::*;

/// Pixels along the side of a square as large as the plant's picture.
const RESOLUTION: f32 = 160.0;
/// Pixels around the plant, so that what outgrows it is seen too.
const MARGIN: u32 = 16;
/// The side of a neighbourhood in pixels. Leaves within one can stand in for each other.
pub const CELL: u32 = 16;
/// How many times as wide the pixels of a coarse view are.
pub const COARSER: u32 = 2;

/// The side of a pixel in metres.
pub fn pixel(scene: &RasterMesh) -> f32 {
    let [least, most] = scene.extent();
    let (width, height) = ((most.x - least.x).max(most.z - least.z), most.y - least.y);
    ((width * height).sqrt().max(scene.size() / 3.0) / RESOLUTION).max(1e-9)
}

/// Level views, evenly around. Their count is odd, as opposite sides have one silhouette.
pub fn level(scene: &RasterMesh, pixel: f32) -> Vec<Camera> {
    const COUNT: u32 = 9;
    // What lies flat on the ground is seen from above or not at all.
    let pitch =
        if scene.extent()[1].y - scene.extent()[0].y < scene.size() / 20.0 { 30.0 / 360.0 } else { 0.0 };
    framing(scene, (0..COUNT).map(|index| (index as f32 / COUNT as f32, pitch)), pixel, MARGIN)
}

/// Views on a spiral from `first` turns: half near the horizon, and the rest up to overhead.
pub fn around(scene: &RasterMesh, first: f32) -> Vec<Camera> {
    const PITCHES: [f32; 12] = [0.0, 35.0, -8.0, 60.0, 10.0, 0.0, 85.0, 22.0, 0.0, 48.0, -3.0, 72.0];
    // Steps of 105 degrees go through every multiple of 15, and never land opposite an earlier view.
    let angles = (0..).zip(PITCHES).map(|(index, pitch)| (first + index as f32 * 7.0 / 24.0, pitch / 360.0));
    framing(scene, angles, pixel(scene), MARGIN)
}

/// The same with [`COARSER`] pixels, where only sums matter.
pub fn coarse(scene: &RasterMesh, first: f32) -> Vec<Camera> {
    let coarse =
        |fine: Camera| Camera { pixel: fine.pixel * COARSER as f32, size: fine.size / COARSER, ..fine };
    around(scene, first).into_iter().map(coarse).collect()
}

/// Views from a little below to overhead, that no LOD is made from. A sparse plant gets finer pixels, as it is
/// those that show something that make a mean precise.
pub fn everywhere(scene: &RasterMesh) -> Vec<Camera> {
    const FURTHER: [(f32, f32); 5] = [(18.0, 0.0), (126.0, 12.0), (234.0, 4.0), (95.0, 42.0), (305.0, 18.0)];
    // Few large triangles are measured as well by fewer pixels.
    let is_cut_out = scene.surfaces.iter().any(|surface| surface.cutoff.is_some());
    let covered = (scene.triangles.len() + if is_cut_out { 4000 } else { 2500 }).min(4500) as f32;
    let angles = || {
        let checked = sights::level().chain(sights::BACKLIT_AND_ABOVE).map(|sight| (sight.yaw, sight.pitch));
        FURTHER.into_iter().chain(checked).map(|(yaw, pitch)| (yaw / 360.0, pitch / 360.0))
    };
    let coarse = 2.0 * pixel(scene);
    let trials = framing(scene, angles().skip(1).take(3), coarse, 0);
    let area = trials.par_iter().map(|camera| scene.render(camera, true).area()).sum::<usize>() as f32 / 3.0;
    framing(scene, angles(), (coarse * (area / covered).sqrt()).max(0.25 * coarse), MARGIN / 2)
}

/// Views between those, on a spiral, with pixels of `pixel` metres. Half are near the horizon.
pub fn between(scene: &RasterMesh, pixel: f32) -> Vec<Camera> {
    const PITCHES: [f32; 24] = [
        0.0, 40.0, -6.0, 12.0, 0.0, 58.0, 3.0, 24.0, -10.0, 80.0, 0.0, 32.0, 0.0, 6.0, 50.0, 0.0, 18.0, 70.0,
        0.0, -4.0, 28.0, 0.0, 9.0, 0.0,
    ];
    let angles = (0..).zip(PITCHES).map(|(index, pitch)| (0.43 + index as f32 * 0.381_966, pitch / 360.0));
    // Few cards catch the light by luck, which takes more views to even out.
    let count = if scene.triangles.len() < 8000 { PITCHES.len() } else { 13 };
    framing(scene, angles.take(count), pixel, MARGIN / 2)
}

fn framing(
    scene: &RasterMesh,
    angles: impl Iterator<Item = (f32, f32)>,
    pixel: f32,
    margin: u32,
) -> Vec<Camera> {
    let camera = |(yaw, pitch)| Camera::framing(&scene.positions, Camera::orbit(yaw, pitch), pixel, margin);
    Vec::from_iter(angles).into_par_iter().map(camera).collect()
}
