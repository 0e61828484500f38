//! How many views a tree needs.

use crate::raster::{Camera, RasterMesh, luminance};
use glam::{Vec3, vec3};
use rayon::prelude::*;

/// The counts to choose from. Half a step of each is a whole number of `LOOKS`.
const COUNTS: [u32; 3] = [8, 12, 24];
const LOOKS: u32 = 48;
/// Pixels along the tree.
const RESOLUTION: f32 = 96.0;
/// How much the area or brightness between two views may differ from either's.
const TOLERANCE: f32 = 0.07;
/// In view space.
const SUNS: [Vec3; 3] = [vec3(0.0, 0.6, 0.8), vec3(0.8, 0.6, 0.0), vec3(-0.8, 0.6, 0.0)];

pub const FEWEST: u32 = COUNTS[0];

/// A round fir needs few. A palm with one frond toward the eye changes with every step around it.
pub fn views_needed(scene: &RasterMesh) -> u32 {
    let looks: Vec<_> =
        (0..LOOKS).into_par_iter().map(|index| look(scene, index as f32 / LOOKS as f32)).collect();
    let alike = |a: u32, b: u32| {
        let [a, b] = [a, b].map(|index| looks[(index % LOOKS) as usize]);
        a.iter().zip(b).all(|(&a, b)| (a - b).abs() <= TOLERANCE * a.min(b))
    };
    let is_enough = |&count: &u32| {
        let step = LOOKS / count;
        (0..count)
            .map(|view| view * step)
            .all(|at| alike(at, at + step / 2) && alike(at + step / 2, at + step))
    };
    COUNTS.into_iter().find(is_enough).unwrap_or(COUNTS[COUNTS.len() - 1])
}

/// The area, and the mean brightness under each sun.
fn look(scene: &RasterMesh, yaw: f32) -> [f32; 4] {
    let camera =
        Camera::framing(&scene.positions, Camera::orbit(yaw, 0.0), scene.size().max(1e-6) / RESOLUTION, 0);
    let render = scene.render(&camera, true);
    let samples = render.triangles().filter_map(|(pixel, _)| render.sample(pixel));
    let light = samples.map(|sample| {
        let normal = camera.rotation * sample.normal;
        Vec3::from_array(SUNS.map(|sun| 0.3 + normal.dot(sun).max(0.0))) * luminance(sample.color)
    });
    let area = render.area().max(1) as f32;
    (light.sum::<Vec3>() / area).extend(area).to_array()
}
