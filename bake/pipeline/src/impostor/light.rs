//! Sun, sky and a tree's shadows on itself.
//!
//! Light is in units of what a level, open surface gets, so an 18% grey card there comes out at 0.18.

use crate::raster::{Camera, Grid, Sample, Scene};
use glam::Vec3;
use rayon::prelude::*;

/// The sky's share of the light on a level surface. The rest is the sun's.
const SKY: f32 = 0.35;
/// Light from below, as a share of the sky's.
const GROUND: f32 = 0.35;
/// What is left of the sky's light deep in a crown, having bounced among the leaves.
const BOUNCE: f32 = 0.3;
/// How much sunlight comes through a leaf.
const TRANSLUCENCY: f32 = 0.35;
/// Turns to the camera's left, and above the horizon.
const SUN: [f32; 2] = [35.0 / 360.0, 40.0 / 360.0];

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
        Self { camera, nearness: scene.render(&camera, false).nearness }
    }

    fn reaches(&self, sample: &Sample) -> bool {
        // Stepping off the surface, to the side that the light is on, keeps it from shadowing itself.
        let lift = sample.normal * self.camera.pixel.copysign(sample.normal.dot(self.camera.toward()));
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

    /// All the light on a surface with this [`Sky::openness`].
    pub fn light(&self, sample: &Sample, openness: f32) -> f32 {
        let facing = sample.normal.dot(self.direction);
        let facing = facing.max(if sample.is_cutout { -TRANSLUCENCY * facing } else { 0.0 });
        let sun = if facing > 0.0 && self.shadow.reaches(sample) { facing / self.direction.y } else { 0.0 };
        let sky = GROUND + (1.0 - GROUND) * (0.5 + 0.5 * sample.normal.y);
        (1.0 - SKY) * sun + SKY * sky * openness
    }
}
