//! `[sky]`: a preset, and what differs from it.

mod presets;

use super::post::Strength;
use bake_build::values::{Finite, NonNegative, Positive, Share, bounded};
use bake_bundle::light::Light;
use bake_bundle::post::light_shown_as;
use bake_bundle::sky::{Clouds, Fog, Rim, Sky};
use bake_import::Color;
use glam::{Vec2, Vec3};
use presets::Preset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// An angle above the horizon.
    Elevation(f64), 1.0..=90.0, "an angle from 1 to 90 degrees"
);

/// The sky, its light and the air. What is left out is as the preset has it. The sky's colours show as written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkySettings {
    /// What to start from.
    #[serde(default)]
    pub preset: Preset,
    /// Where the sun or moon stands, in degrees from +Z toward +X.
    pub azimuth: Option<Finite>,
    /// Its degrees above the horizon.
    pub elevation: Option<Elevation>,
    /// Whether it is drawn as the moon.
    pub moon: Option<bool>,
    /// The colour of its light, such as `"#ffd9a8"`.
    pub sun_color: Option<Color>,
    /// Multiplies its light. The default is 1.
    pub sun_strength: Option<Strength>,
    /// The colour of the light from the sky, which is all that a shadow gets.
    pub ambient_color: Option<Color>,
    /// Multiplies that light, and that from the ground. The default is 1.
    pub ambient_strength: Option<Strength>,
    /// The colour of the light from the ground.
    pub ground_color: Option<Color>,
    /// The sky's colour overhead.
    pub zenith: Option<Color>,
    /// Its colour at the horizon, and so that of haze and fog.
    pub horizon: Option<Color>,
    /// What that colour turns into toward the sun.
    pub glow: Option<Color>,
    /// How bright the stars are: 1 for a clear night.
    pub stars: Option<Strength>,
    pub clouds: Option<CloudSettings>,
    /// The metres of air that hide 63% of what is behind them. A preset's grows with a terrain of over 10 km.
    pub haze: Option<Positive>,
    pub fog: Option<FogSettings>,
    /// The metres over which the terrain's edge fades into the haze. The default is a tenth of its shorter side.
    pub rim: Option<NonNegative>,
}

/// Clouds, which drift along `[wind] direction`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CloudSettings {
    /// The share of the sky that they cover in clear weather.
    pub coverage: Option<Share>,
    /// Multiplies how fast they drift. The default is 1.
    pub speed: Option<Strength>,
    /// Of their lit side.
    pub color: Option<Color>,
    /// The colour of their other side.
    pub shade: Option<Color>,
}

/// Haze that lies low.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FogSettings {
    /// The metres of it that hide 63% of what is behind them.
    pub distance: Positive,
    /// The height up to which it is that thick.
    pub level: Finite,
    /// The metres above that over which it thins by 63%. The default is 4.
    pub fade: Option<Positive>,
}

impl SkySettings {
    pub fn light(&self) -> Light {
        let Light { sun, sky, ground, elevation } = self.preset.sky().light;
        let lit = |preset: Vec3, color: Option<Color>, strength| {
            color.map_or(preset, |color| color.linear() * preset.max_element()) * factor(strength)
        };
        Light {
            sun: lit(sun, self.sun_color, self.sun_strength),
            sky: lit(sky, self.ambient_color, self.ambient_strength),
            ground: lit(ground, self.ground_color, self.ambient_strength),
            elevation: self.elevation.map_or(elevation, |given| given.0 as f32),
        }
    }

    /// `terrain` is its size.
    pub fn sky(&self, terrain: Option<Vec2>) -> Sky {
        let preset = self.preset.sky().over(terrain.map_or(0.0, Vec2::max_element));
        let shown = |color: Color| light_shown_as(color.linear());
        let (horizon, clouds) = (self.horizon.map_or(preset.horizon, shown), self.clouds.unwrap_or_default());
        let fog = |FogSettings { distance, level, fade }| Fog {
            distance: distance.0 as f32,
            level: level.0 as f32,
            fade: fade.map_or(4.0, |given| given.0 as f32),
        };
        let rim = |size: Vec2| Rim {
            size,
            width: self.rim.map_or(0.1 * size.min_element(), |given| given.0 as f32),
        };
        Sky {
            light: self.light(),
            azimuth: self.azimuth.map_or(preset.azimuth, |given| given.0 as f32),
            moon: self.moon.unwrap_or(preset.moon),
            stars: self.stars.map_or(preset.stars, |given| given.0 as f32),
            zenith: self.zenith.map_or(preset.zenith, shown),
            horizon,
            glow: self.glow.map_or(preset.glow, |glow| shown(glow) - horizon),
            clouds: Clouds {
                coverage: clouds.coverage.map_or(preset.clouds.coverage, |given| given.0 as f32),
                speed: preset.clouds.speed * factor(clouds.speed),
                color: clouds.color.map_or(preset.clouds.color, shown),
                shade: clouds.shade.map_or(preset.clouds.shade, shown),
                ..preset.clouds
            },
            haze: self.haze.map_or(preset.haze, |given| given.0 as f32),
            fog: self.fog.map(fog),
            rim: terrain.map(rim).filter(|rim| rim.width > 0.0),
        }
    }
}

fn factor(strength: Option<Strength>) -> f32 {
    strength.map_or(1.0, |given| given.0 as f32)
}
