//! What one frame shows.

use crate::camera::{Camera, direction};
use bake_bundle::index::{Index, Tier};
use bake_bundle::light::{SUN_AZIMUTH, SUN_ELEVATION};
use bake_bundle::post::{Effects, Post};
use bake_bundle::sky::Sky;
use bake_bundle::wind::{Moment, Weather};
use glam::Vec3;

/// How much is added to the bundle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    /// Sky, haze, shadows, post and tone mapping.
    #[default]
    Scenic,
    /// Shadows and tone mapping, on a transparent background.
    Studio,
    /// Light alone, on a transparent background: a baked-light texel comes out as it went in.
    Neutral,
}

/// What the pixels stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    Color,
    /// A colour for each LOD.
    Lods,
    /// Motion vectors: red is right and green is up, from -8 to 8 pixels.
    Motion,
    /// How many fragments are rasterised in each pixel, hidden or not.
    Overdraw,
    /// The terrain alone, with a colour for each of its grounds.
    Ground,
    /// The terrain alone, coloured by how thickly a layer grows.
    Density,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub moment: Moment,
    /// The camera and time of the frame before, which motion is measured from.
    pub previous: (Camera, f32),
    /// The unit vector toward the sun.
    pub sun: Vec3,
    /// In clear weather. Without one the light is plain daylight, in any weather.
    pub sky: Option<Sky>,
    pub post: Option<Post>,
    pub effects: Effects,
    pub look: Look,
    pub show: Show,
    pub shadows: bool,
    /// Outlines each batch's baked box.
    pub bounds: bool,
    pub culling: bool,
    /// Draws this batch alone.
    pub only_batch: Option<usize>,
    /// Draws only the primitives that have this material.
    pub only_material: Option<usize>,
}

impl View {
    /// Degrees from +Z toward +X, and above the horizon.
    pub const SUN: [f32; 2] = [SUN_AZIMUTH, SUN_ELEVATION];

    /// Clear weather at time 0.
    pub fn new(camera: Camera, look: Look) -> Self {
        Self {
            camera,
            moment: Moment { time: 0.0, strength: 1.0, weather: Weather::CLEAR },
            previous: (camera, 0.0),
            sun: direction(Self::SUN[0], Self::SUN[1]),
            sky: None,
            post: None,
            effects: Effects::default(),
            look,
            show: Show::Color,
            shadows: look != Look::Neutral,
            bounds: false,
            culling: true,
            only_batch: None,
            only_material: None,
        }
    }

    /// Takes on the sky and the post of a bundle, as one of its tiers has them.
    pub fn dressed(self, index: &Index, tier: &Tier) -> Self {
        let Sky { azimuth, light, .. } = index.sky.unwrap_or(Sky::PLAIN);
        let sun = direction(azimuth, light.elevation);
        Self { sun, sky: index.sky, post: index.post, effects: tier.effects, ..self }
    }

    pub(crate) fn has_shadows(&self) -> bool {
        self.shadows && matches!(self.show, Show::Color | Show::Lods)
    }

    /// What is done of the post. Other looks, and pixels that are not colours, get none.
    pub(crate) fn post_to_apply(&self) -> Option<Post> {
        let post = self.post.filter(|_| self.look == Look::Scenic && self.show == Show::Color)?;
        let light_shafts = self.effects.light_shafts && self.has_shadows();
        Some(post.within(Effects { light_shafts, ..self.effects }))
    }
}
