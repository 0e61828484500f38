//! The light on a scene, and the daylight of one that has no [`crate::sky`].
//!
//! Light is linear. Sun and sky add up to 1 on open, level ground, so an 18% grey card there is 0.18.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SUN_LIGHT: Vec3 = Vec3::new(1.24, 1.13, 0.95);
/// What a surface that faces straight up gets from the sky.
pub const SKY_LIGHT: Vec3 = Vec3::new(0.27, 0.335, 0.44);
/// What a surface that faces straight down gets from the ground.
pub const GROUND_LIGHT: Vec3 = Vec3::new(0.12, 0.135, 0.085);
/// How much of the sun on its far side a leaf lets through.
pub const LEAF_TRANSLUCENCY: f32 = 0.35;
/// Degrees above the horizon.
pub const SUN_ELEVATION: f32 = 36.0;
/// Degrees from +Z toward +X, unless the viewer is told otherwise.
pub const SUN_AZIMUTH: f32 = -82.0;
/// Degrees to the camera's left, in each view of a billboard with baked light. Lit from the side, a tree is
/// about as bright as it is on average from all around.
pub const BAKED_SUN_AZIMUTH: f32 = 80.0;

/// The colours by name, for generating them in another language.
pub const COLORS: [(&str, Vec3); 3] =
    [("SUN_LIGHT", SUN_LIGHT), ("SKY_LIGHT", SKY_LIGHT), ("GROUND_LIGHT", GROUND_LIGHT)];

/// What shades a surface. Baked-light billboards are rendered in that of their bundle's sky.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Light {
    /// What a surface that faces the sun or the moon gets from it.
    #[schemars(with = "[f32; 3]")]
    pub sun: Vec3,
    /// What a surface that faces straight up gets from the sky.
    #[schemars(with = "[f32; 3]")]
    pub sky: Vec3,
    /// What a surface that faces straight down gets from the ground.
    #[schemars(with = "[f32; 3]")]
    pub ground: Vec3,
    /// Of the sun, in degrees above the horizon.
    pub elevation: f32,
}

impl Light {
    pub const DAY: Self =
        Self { sun: SUN_LIGHT, sky: SKY_LIGHT, ground: GROUND_LIGHT, elevation: SUN_ELEVATION };

    /// The factor that takes a picture of a tree from the light it was made in to this one.
    pub fn relative_to(&self, made_in: &Self) -> Vec3 {
        // A crown faces every way, so the sun's height counts for little.
        let on_a_crown = |light: &Self| light.ground.lerp(light.sky, 0.65) + 0.4 * light.sun + 1e-4;
        on_a_crown(self) / on_a_crown(made_in)
    }
}

pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// `LEAF_TRANSLUCENCY` as a shader's constant.
pub fn wgsl() -> String {
    format!("const LEAF_TRANSLUCENCY = {LEAF_TRANSLUCENCY:?};\n")
}
