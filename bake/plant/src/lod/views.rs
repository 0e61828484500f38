//! The directions that a plant is judged from.

use crate::raster::{Camera, RasterMesh};

/// Pixels along the side of a square as large as the plant's picture.
const RESOLUTION: f32 = 160.0;
/// Pixels around the plant, so that what outgrows it is seen too.
const MARGIN: u32 = 16;
/// The side of a neighbourhood in pixels. Leaves within one can stand in for each other.
pub const CELL: u32 = 16;

/// The side of a pixel in metres.
fn pixel(scene: &RasterMesh) -> f32 {
    let [least, most] = scene.extent();
    let (width, height) = ((most.x - least.x).max(most.z - least.z), most.y - least.y);
    ((width * height).sqrt().max(scene.size() / 3.0) / RESOLUTION).max(1e-9)
}

/// Level views, evenly around. Their count is odd, as opposite sides have one silhouette.
pub fn level(scene: &RasterMesh) -> Vec<Camera> {
    const COUNT: u32 = 9;
    // What lies flat on the ground is seen from above or not at all.
    let pitch =
        if scene.extent()[1].y - scene.extent()[0].y < scene.size() / 20.0 { 30.0 / 360.0 } else { 0.0 };
    cameras(scene, (0..COUNT).map(|index| (index as f32 / COUNT as f32, pitch)))
}

/// Views on a spiral from `first` turns: most near the horizon, some from above.
pub fn around(scene: &RasterMesh, first: f32) -> Vec<Camera> {
    const PITCHES: [f32; 12] = [0.0, 5.0, -8.0, 0.0, 10.0, 0.0, -3.0, 15.0, 0.0, 25.0, 40.0, 60.0];
    // Steps of 105 degrees go through every multiple of 15, and never land opposite an earlier view.
    cameras(
        scene,
        (0..).zip(PITCHES).map(|(index, pitch)| (first + index as f32 * 7.0 / 24.0, pitch / 360.0)),
    )
}

fn cameras(scene: &RasterMesh, angles: impl Iterator<Item = (f32, f32)>) -> Vec<Camera> {
    let pixel = pixel(scene);
    angles
        .map(|(yaw, pitch)| Camera::framing(&scene.positions, Camera::orbit(yaw, pitch), pixel, MARGIN))
        .collect()
}
