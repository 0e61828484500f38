//! Sun, sky and a tree's shadows on itself.

use crate::raster::{Camera, Grid, RasterMesh, Sample};
use bake_bundle::light::{BAKED_SUN_AZIMUTH, LEAF_TRANSLUCENCY, Light};
use glam::Vec3;
use rayon::prelude::*;

/// What is left of the sky's light deep in a crown, having bounced among the leaves.
const BOUNCE: f32 = 0.3;

const SKY_DIRECTIONS: u32 = 16;
/// Pixels along the tree, for the sky's shadows.
const SKY_RESOLUTION: f32 = 128.0;

/// What light from one direction reaches.
struct Shadow {
    camera: Camera,
    nearness: Grid<f32>,
}

impl Shadow {
    fn new(scene: &RasterMesh, yaw: f32, pitch: f32, pixel: f32) -> Self {
        let camera = Camera::framing(&scene.positions, Camera::orbit(yaw, pitch), pixel, 2);
        Self { camera, nearness: scene.render(&camera, false).nearness() }
    }

    fn reaches(&self, sample: &Sample) -> bool {
        // Stepping off the surface, to the side that the light is on, keeps it from shadowing itself.
        let lift = sample.face * self.camera.pixel.copysign(sample.face.dot(self.camera.toward()));
        let at = self.camera.project(sample.position + lift);
        self.nearness.get(at.truncate().as_uvec2()).is_none_or(|&nearest| at.z + 1.5 >= nearest)
    }
}

pub struct Sky(Vec<Shadow>);

impl Sky {
    pub fn new(scene: &RasterMesh) -> Self {
        let pixel = scene.size().max(1e-6) / SKY_RESOLUTION;
        // A golden-angle spiral spreads directions evenly over the dome.
        let shadow = |index: u32| {
            let pitch = libm::asinf((index as f32 + 0.5) / SKY_DIRECTIONS as f32) / std::f32::consts::TAU;
            Shadow::new(scene, index as f32 * 0.381_966, pitch, pixel)
        };
        Self((0..SKY_DIRECTIONS).into_par_iter().map(shadow).collect())
    }

    /// Ambient occlusion: 1 where all of the sky that a surface faces is open.
    pub fn openness(&self, sample: &Sample) -> f32 {
        let (mut open, mut all) = (0.01, 0.01);
        for shadow in &self.0 {
            let facing = sample.normal.dot(shadow.camera.toward());
            let weight = if sample.is_cutout { facing.abs() } else { facing.max(0.0) };
            all += weight;
            open += if weight > 0.0 && shadow.reaches(sample) { weight } else { 0.0 };
        }
        BOUNCE + (1.0 - BOUNCE) * open / all
    }
}

/// The sun keeps its place beside the camera, so that every view of a tree is equally bright.
pub struct Sun {
    shadow: Shadow,
    direction: Vec3,
    light: Light,
}

impl Sun {
    pub fn new(scene: &RasterMesh, camera_yaw: f32, light: Light) -> Self {
        let shadow = Shadow::new(
            scene,
            camera_yaw - BAKED_SUN_AZIMUTH / 360.0,
            light.elevation / 360.0,
            scene.size().max(1e-6) / 384.0,
        );
        Self { direction: shadow.camera.toward(), shadow, light }
    }

    /// The light on a surface from the sky and ground, without occlusion, and from the sun.
    pub fn light(&self, sample: &Sample) -> [Vec3; 2] {
        let facing = sample.normal.dot(self.direction);
        let facing = facing.max(if sample.is_cutout { -LEAF_TRANSLUCENCY * facing } else { 0.0 });
        let sun = if facing > 0.0 && self.shadow.reaches(sample) { facing } else { 0.0 };
        [self.light.ground.lerp(self.light.sky, 0.5 + 0.5 * sample.normal.y), self.light.sun * sun]
    }
}
