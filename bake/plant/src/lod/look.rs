//! What a mesh looks like from all around, in daylight.

use crate::raster::daylight::{Daylight, Lights, SUNS, Suns};
use crate::raster::{Camera, Finishes, Grid, RasterMesh};
use bake_bundle::light::{SUN_AZIMUTH, SUN_ELEVATION};
use bake_bundle::sights::BACKLIT_AND_ABOVE;
use glam::{Vec2, Vec3, vec2};
use rayon::prelude::*;

/// Pictures are compared in cells of 1, 2, 4 and so on pixels: this many sizes.
pub const SCALES: usize = 6;
/// The lower half of a plant is measured in this many slices.
pub const SLICES: usize = 6;

pub struct Picture {
    /// Pixels covered.
    pub area: f32,
    /// Of them all.
    pub light: Lights,
    /// The same of every second pixel less that of the others, with their count. It tells how much of `light` is luck.
    pub halves: (Lights, f32),
    pub color: Vec3,
    /// Pixels covered at each height, from the ground up. A view from above has none.
    pub slices: [f32; SLICES],
    /// Coverage, and that times the brightness under one of the suns, at each scale.
    pub cells: Vec<Grid<Vec2>>,
}

pub struct Look {
    pub pictures: Vec<Picture>,
    /// The side of a pixel in metres.
    pub pixel: f32,
}

/// Cameras and suns around one plant, for it and all its LODs.
pub struct Studio {
    pub cameras: Vec<Camera>,
    suns: Suns,
    /// The plant's lowest and highest point.
    heights: [f32; 2],
}

impl Studio {
    pub fn new(full: &RasterMesh, cameras: Vec<Camera>) -> Self {
        let azimuth = |sun: usize| BACKLIT_AND_ABOVE.get(sun).map_or(SUN_AZIMUTH, |sight| sight.sun_azimuth);
        let suns = Suns::at(full, std::array::from_fn(|sun| [azimuth(sun), SUN_ELEVATION]));
        Self { cameras, suns, heights: full.extent().map(|corner| corner.y) }
    }

    pub fn look(&self, scene: &RasterMesh, finishes: &Finishes) -> Look {
        let daylight = self.suns.on(scene, finishes);
        // Steps of three go through all the suns, on ever other sides of the camera.
        let picture = |(view, camera)| self.picture(camera, &daylight, 3 * view % SUNS);
        Look {
            pictures: self.cameras.par_iter().enumerate().map(picture).collect(),
            pixel: self.cameras[0].pixel,
        }
    }

    fn picture(&self, camera: &Camera, daylight: &Daylight, sun: usize) -> Picture {
        let (render, toward, [floor, top]) =
            (daylight.scene.render(camera, true), camera.toward(), self.heights);
        let (mut area, mut light, mut color, mut slices) =
            (0.0, Lights::default(), Vec3::ZERO, [0.0; SLICES]);
        let (is_level, slices_in_a_metre) =
            (toward.y.abs() < 0.2, 2.0 * SLICES as f32 / (top - floor).max(1e-9));
        let (mut halves, mut cells) = ((Lights::default(), 0.0), Grid::from_fn(camera.size, |_| Vec2::ZERO));
        for (at, _) in render.triangles() {
            let Some(sample) = render.sample(at) else { continue };
            let (lit, half) =
                (daylight.shade(&sample, toward).light, [1.0, -1.0][((at.x + at.y) & 1) as usize]);
            (area, color, halves.1) = (area + 1.0, color + sample.color, halves.1 + half);
            for group in 0..lit.len() {
                light[group] += lit[group];
                halves.0[group] += lit[group] * half;
            }
            if is_level
                && let Some(slice) =
                    slices.get_mut(((sample.position.y - floor) * slices_in_a_metre) as usize)
            {
                *slice += 1.0;
            }
            cells.values[(at.y * camera.size.x + at.x) as usize] = vec2(1.0, lit[sun / 4][sun % 4]);
        }
        Picture { area, light, halves, color, slices, cells: cells.pyramid(SCALES) }
    }
}
