//! `[post]`: what is done to a frame's light before it is shown.

use bake_build::values::{Positive, Share, bounded};
use bake_bundle::light::luminance;
use bake_bundle::post::{Grade, Post};
use bake_import::Color;
use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// How much there is of an effect or a light.
    Strength(f64), 0.0..=10.0, "a number from 0 to 10"
);
bounded!(
    /// Doublings of light.
    Stops(f64), -10.0..=10.0, "a number of stops from -10 to 10"
);
bounded!(
    /// A power that light is raised to.
    Contrast(f64), 0.25..=4.0, "a number from 0.25 to 4"
);

/// What is done to a frame's light before it is shown. No default changes the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PostSettings {
    /// Stops: 1 doubles the light. The default is 0.
    pub exposure: Option<Stops>,
    /// How much emissive materials and drifts glow; try 0.5. Nothing else does, however bright. The default is 0.
    pub bloom: Option<Strength>,
    /// How much the air shows the sun between shadows; try 0.5. The default is 0.
    pub light_shafts: Option<Strength>,
    /// How many metres from the camera light shafts reach. The default is 80.
    pub light_shaft_distance: Option<Positive>,
    pub grade: Option<GradeSettings>,
    /// The share of the light that the corners lose. The default is 0.
    pub vignette: Option<Share>,
    /// Smooth the edges of the finished picture.
    #[serde(default)]
    pub fxaa: bool,
    /// Multiplies the clock of wind, water, drifts and clouds: 0 stops them all. The default is 1.
    pub motion_scale: Option<Strength>,
}

/// Changes to the picture's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GradeSettings {
    /// Around mid grey. The default is 1.
    pub contrast: Option<Contrast>,
    /// 0 is grey. The default is 1.
    pub saturation: Option<Strength>,
    /// The cast of dark tones, such as `"#e0ecff"`. Only its hue counts, so any grey is none.
    pub shadows: Option<Color>,
    /// The same for light tones.
    pub highlights: Option<Color>,
}

impl PostSettings {
    pub fn post(&self) -> Post {
        let (neutral, grade) = (Post::default(), self.grade.unwrap_or_default());
        let cast = |color: Color| (color.linear() + 1e-3) / luminance(color.linear() + 1e-3);
        Post {
            bloom: self.bloom.map_or(neutral.bloom, |given| given.0 as f32),
            light_shafts: self.light_shafts.map_or(neutral.light_shafts, |given| given.0 as f32),
            light_shaft_distance: self
                .light_shaft_distance
                .map_or(neutral.light_shaft_distance, |given| given.0 as f32),
            exposure: self.exposure.map_or(neutral.exposure, |given| given.0 as f32),
            grade: Grade {
                contrast: grade.contrast.map_or(neutral.grade.contrast, |given| given.0 as f32),
                saturation: grade.saturation.map_or(neutral.grade.saturation, |given| given.0 as f32),
                shadows: grade.shadows.map_or(Vec3::ONE, cast),
                highlights: grade.highlights.map_or(Vec3::ONE, cast),
            },
            vignette: self.vignette.map_or(neutral.vignette, |given| given.0 as f32),
            fxaa: self.fxaa,
            motion_scale: self.motion_scale.map_or(neutral.motion_scale, |given| given.0 as f32),
        }
    }
}
