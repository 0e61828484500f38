//! What is done to a frame's light before it is shown, and which passes a tier runs.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What light is multiplied by before its tones are mapped, at an `exposure` of 0.
pub const EXPOSURE: f32 = 1.8;
/// Exposed light below this is shown as it is. Above, it nears 1 exponentially.
pub const SHOULDER: f32 = 0.5;

/// In linear light, in this order. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Post {
    /// The factor on the blurred emission that is added.
    pub bloom: f32,
    /// The factor on the sunlight that the air adds where no shadow falls.
    pub light_shafts: f32,
    /// The metres of air that do so.
    pub light_shaft_distance: f32,
    /// Stops.
    pub exposure: f32,
    pub grade: Grade,
    /// The share of the light that the corners lose.
    pub vignette: f32,
    /// Whether edges are smoothed, after tones are mapped and encoded.
    pub fxaa: bool,
    /// The factor on every clock: those of wind, water, drifts and clouds.
    pub motion_scale: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Grade {
    /// The power that exposed light is raised to, around 0.18.
    pub contrast: f32,
    /// 0 is grey.
    pub saturation: f32,
    /// The factor on black. It gives way to `highlights` at an exposed luminance of 0.5.
    #[schemars(with = "[f32; 3]")]
    pub shadows: Vec3,
    #[schemars(with = "[f32; 3]")]
    pub highlights: Vec3,
}

impl Default for Post {
    fn default() -> Self {
        Self {
            bloom: 0.0,
            light_shafts: 0.0,
            light_shaft_distance: 80.0,
            exposure: 0.0,
            grade: Grade { contrast: 1.0, saturation: 1.0, shadows: Vec3::ONE, highlights: Vec3::ONE },
            vignette: 0.0,
            fxaa: false,
            motion_scale: 1.0,
        }
    }
}

/// What a tier spends on its look. It can only leave out what the sky and the post ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Effects {
    pub bloom: bool,
    pub light_shafts: bool,
    pub fxaa: bool,
    pub cloud_octaves: u32,
    /// Without them only the terrain casts a shadow.
    pub plant_shadows: bool,
}

impl Default for Effects {
    fn default() -> Self {
        Self { bloom: true, light_shafts: true, fxaa: true, cloud_octaves: 5, plant_shadows: true }
    }
}

impl Effects {
    pub fn are_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Post {
    /// Without the passes that a tier drops.
    pub fn within(self, effects: Effects) -> Self {
        Self {
            bloom: if effects.bloom { self.bloom } else { 0.0 },
            light_shafts: if effects.light_shafts { self.light_shafts } else { 0.0 },
            fxaa: self.fxaa && effects.fxaa,
            ..self
        }
    }
}

/// The light that is shown as a linear `color` when nothing is graded.
pub fn light_shown_as(color: Vec3) -> Vec3 {
    let rest = 1.0 - SHOULDER;
    // White itself is never reached.
    let unmapped = |shown: f32| match shown > SHOULDER {
        true => SHOULDER - rest * libm::logf((1.0 - shown).max(0.004) / rest),
        false => shown,
    };
    color.map(unmapped) / EXPOSURE
}

/// [`EXPOSURE`] and [`SHOULDER`] as a shader's constants.
pub fn wgsl() -> String {
    format!("const EXPOSURE = {EXPOSURE:?};\nconst SHOULDER = {SHOULDER:?};\n")
}
