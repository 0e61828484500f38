//! Pictures of one variant at any of its levels, as they would be on a screen.

use crate::Result;
use crate::camera::{Camera, direction};
use crate::lineup::{Column, billboard_primitive};
use crate::render::{GpuScene, Renderer};
use crate::view::View;
use bake_bundle::extras::{Keyword, MaterialExtras};
use bake_bundle::sky::Sky;
use glam::Vec3;
use image::RgbaImage;

/// The screen that a plant is seen on, in rows of pixels.
const SCREEN: f32 = 1080.0;
/// The side of a picture in pixels. A plant that would take more is drawn as on a smaller screen.
const SIDES: [f32; 2] = [32.0, 256.0];
/// A distance that no camera reaches.
const NEVER: f32 = 1e9;

/// Where the eye is, in degrees around and above a plant, and the unit vector toward the sun.
#[derive(Clone, Copy)]
pub struct Sight {
    pub yaw: f32,
    pub pitch: f32,
    pub sun: Vec3,
    /// Plain daylight, if there is none.
    pub sky: Option<Sky>,
}

/// A column of a chained line-up, seen from one distance.
pub struct Levels {
    batch: usize,
    /// Those of its billboard's material, if the last level is one.
    pub billboard: Option<MaterialExtras>,
    /// The sky whose light bake rendered into that billboard, if it did.
    pub baked_under: Option<Sky>,
    distance: f32,
    /// Half of the picture's side, over the distance.
    slope: f32,
}

impl Levels {
    pub fn of(gpu_scene: &GpuScene, column: &Column, distance: f32) -> Self {
        let (scene, batch) = (&gpu_scene.scene, column.batches.start);
        let billboard = billboard_primitive(scene, column.batches.end - 1);
        let radius = scene.batches[batch].extras.bounds.radius.max(1e-6);
        let distance = distance.max(1.5 * radius);
        let billboard = billboard.map(|quad| scene.materials[quad.material].extras.clone());
        let has_skys_light =
            |extras: &MaterialExtras| extras.impostor.is_some() && extras.keywords.has(Keyword::BAKED_LIGHT);
        Self {
            batch,
            baked_under: gpu_scene.sky.filter(|_| billboard.as_ref().is_some_and(has_skys_light)),
            billboard,
            distance,
            slope: (1.1 * radius / (distance * distance - radius * radius).sqrt()).max(1e-5),
        }
    }

    /// Whether the billboard's picture is already lit.
    pub fn is_baked(&self) -> bool {
        self.billboard.as_ref().is_some_and(|extras| extras.keywords.has(Keyword::BAKED_LIGHT))
    }

    /// The pixels of the screen that a picture's side stands for.
    pub fn on_screen(&self) -> f32 {
        SCREEN * self.slope / (0.5 * Camera::FIELD_OF_VIEW).to_radians().tan()
    }

    /// Draws only the part of the screen that the plant takes, so that it samples the mips that it would there.
    pub fn picture(
        &self,
        renderer: &mut Renderer,
        gpu_scene: &mut GpuScene,
        level: usize,
        Sight { yaw, pitch, sun, sky }: Sight,
    ) -> Result<RgbaImage> {
        let extras = &mut gpu_scene.scene.batches[self.batch].extras;
        for (number, lod) in (1..).zip(&mut extras.lods) {
            lod.distance = if number <= level { 0.0 } else { NEVER };
        }
        let middle = extras.bounds.center;
        let mut camera = Camera::new(middle + direction(yaw, pitch) * self.distance, middle);
        camera.field_of_view = 2.0 * self.slope.atan().to_degrees();
        let side = self.on_screen().clamp(SIDES[0], SIDES[1]) as u32;
        let mut view = View { sun, sky, ..View::alone(self.batch, camera) };
        // Format 1's ring of views has no depth, and was made to match a mesh without its own shadows.
        let is_ring = |extras: &MaterialExtras| extras.views.is_some() && extras.impostor.is_none();
        view.shadows &= self.is_baked() || !self.billboard.as_ref().is_some_and(is_ring);
        Ok(renderer.picture(gpu_scene, &view, [side; 2])?.0)
    }
}
