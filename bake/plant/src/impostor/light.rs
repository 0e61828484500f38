//! Sun, sky and a tree's shadows on itself.
//!
//! This is the viewer's daylight. Under it a level 18% grey card comes out at a linear luminance of 0.18.

use crate::raster::{Camera, Grid, Sample, Scene};
use glam::Vec3;
use rayon::prelude::*;

const SUN_LIGHT: Vec3 = Vec3::new(1.24, 1.13, 0.95);
const SKY_LIGHT: Vec3 = Vec3::new(0.27, 0.335, 0.44);
const GROUND_LIGHT: Vec3 = Vec3::new(0.12, 0.135, 0.085);
/// How much sunlight comes through a leaf.
const TRANSLUCENCY: f32 = 0.35;
/// Turns to the camera's left, and above the horizon. Lit from the side, a tree is about as bright as it is on
/// average from all around.
const SUN: [f32; 2] = [80.0 / 360.0, 36.0 / 360.0];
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
    fn new(scene: &Scene, yaw: f32, pitch: f32, pixel: f32) -> Self {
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
    pub fn new(scene: &Scene) -> Self {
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
}

impl Sun {
    pub fn new(scene: &Scene, camera_yaw: f32) -> Self {
        let shadow = Shadow::new(scene, camera_yaw - SUN[0], SUN[1], scene.size().max(1e-6) / 384.0);
        Self { direction: shadow.camera.toward(), shadow }
    }

    /// The light on a surface from the sky and ground, without occlusion, and from the sun.
    pub fn light(&self, sample: &Sample) -> [Vec3; 2] {
        let facing = sample.normal.dot(self.direction);
        let facing = facing.max(if sample.is_cutout { -TRANSLUCENCY * facing } else { 0.0 });
        let sun = if facing > 0.0 && self.shadow.reaches(sample) { facing } else { 0.0 };
        [GROUND_LIGHT.lerp(SKY_LIGHT, 0.5 + 0.5 * sample.normal.y), SUN_LIGHT * sun]
    }
}
