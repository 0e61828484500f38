//! A scene's sky, light and air, as values. Colours are linear light, before [`crate::post::EXPOSURE`].

use crate::light::{Light, SUN_AZIMUTH, luminance};
use crate::wind::Weather;
use glam::{Vec2, Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most octaves of noise that clouds are drawn with.
pub const MAX_CLOUD_OCTAVES: u32 = 8;

/// The sky in clear weather.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sky {
    pub light: Light,
    /// Of the sun, in degrees from +Z toward +X.
    pub azimuth: f32,
    /// Whether the sun's place is taken by the moon.
    pub moon: bool,
    /// How bright the stars are: 0 for none.
    pub stars: f32,
    #[schemars(with = "[f32; 3]")]
    pub zenith: Vec3,
    /// Also the colour of haze and fog.
    #[schemars(with = "[f32; 3]")]
    pub horizon: Vec3,
    /// Added to `horizon`, times the cube of the cosine of the angle to the sun.
    #[schemars(with = "[f32; 3]")]
    pub glow: Vec3,
    pub clouds: Clouds,
    /// The metres of air that leave 1/e of what is behind them.
    pub haze: f32,
    pub fog: Option<Fog>,
    pub rim: Option<Rim>,
}

/// One layer of clouds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clouds {
    /// The share of the layer that is cloud.
    pub coverage: f32,
    /// Half the width of a cloud's edge, in standard deviations of its noise.
    pub softness: f32,
    /// How many times the layer's height they travel in a second, along the wind.
    pub speed: f32,
    /// Of their lit side.
    #[schemars(with = "[f32; 3]")]
    pub color: Vec3,
    #[schemars(with = "[f32; 3]")]
    pub shade: Vec3,
}

/// Haze that lies low.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fog {
    /// The metres of it that leave 1/e of what is behind them, at and below `level`.
    pub distance: f32,
    pub level: f32,
    /// The metres above `level` over which it thins to 1/e.
    pub fade: f32,
}

/// The terrain's edge, toward which all that lies below the horizon fades into the haze.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rim {
    /// Metres along X and Z, around the origin.
    #[schemars(with = "[f32; 2]")]
    pub size: Vec2,
    /// Metres.
    pub width: f32,
}

impl Sky {
    /// That of a bundle that has none. No weather changes it.
    pub const PLAIN: Self = Self {
        light: Light::DAY,
        azimuth: SUN_AZIMUTH,
        moon: false,
        stars: 0.0,
        zenith: vec3(0.05, 0.14, 0.38),
        horizon: vec3(0.31, 0.40, 0.52),
        glow: vec3(0.28, 0.2, 0.09),
        clouds: Clouds {
            coverage: 0.185,
            softness: 1.212,
            speed: 0.0,
            color: vec3(0.72, 0.7, 0.69),
            shade: vec3(0.72, 0.7, 0.69),
        },
        haze: 1.0 / 7e-5,
        fog: None,
        rim: None,
    };

    /// With air clear enough to see across a land of `side` metres: it clears in proportion beyond 10 km.
    pub fn over(self, side: f32) -> Self {
        Self { haze: self.haze * (side / 1e4).max(1.0), ..self }
    }

    /// As the wind rises, clouds close, the sun dims, colours grey and the air thickens.
    pub fn in_weather(self, Weather { mean, .. }: Weather) -> Self {
        let (clear, storm) = (Weather::CLEAR.mean, Weather::STORM.mean);
        let gloom = ((mean - clear) / (storm - clear)).clamp(0.0, 1.0).sqrt();
        let closed = (1.35 * gloom).min(1.0);
        let grey = |color: Vec3| color.lerp(Vec3::splat(luminance(color)), 0.7);
        let (dull, Light { sun, sky, ground, elevation }) =
            (grey(self.horizon) * (1.0 - 0.55 * gloom), self.light);
        // Clouds scatter some of the sun that they stop.
        let scattered = grey(sky + 0.25 * sun) * (1.0 - 0.45 * gloom);
        Self {
            light: Light {
                sun: sun * (1.0 - 0.92 * closed),
                sky: sky.lerp(scattered, closed),
                ground: ground * (1.0 - 0.4 * gloom),
                elevation,
            },
            stars: self.stars * (1.0 - closed),
            zenith: self.zenith.lerp(0.7 * dull, closed),
            horizon: self.horizon.lerp(dull, closed),
            glow: self.glow * (1.0 - 0.9 * closed),
            clouds: Clouds {
                coverage: self.clouds.coverage + (1.0 - self.clouds.coverage) * closed,
                color: self.clouds.color.lerp(1.15 * dull, closed),
                shade: self.clouds.shade.lerp(0.5 * dull, closed),
                ..self.clouds
            },
            haze: self.haze / (1.0 + 4.0 * gloom * gloom),
            ..self
        }
    }
}

impl Clouds {
    /// Where a cloud begins and where it is whole, in a sum of value noises from 0 to 1 whose weights halve from 1/2.
    /// Each octave changes how the sum is spread, so fixed levels would change the coverage.
    pub fn edge(&self, octaves: u32) -> Vec2 {
        /// Of one octave.
        const DEVIATION: f32 = 0.2145;
        const EXCESS_KURTOSIS: f32 = -0.8;
        let sum = |power: f32| (1..=octaves).map(|octave| libm::exp2f(-power * octave as f32)).sum::<f32>();
        // Tukey's approximation of the normal quantile, and the Cornish-Fisher term for a flatter peak.
        let normal = 4.91 * (libm::powf(1.0 - self.coverage, 0.14) - libm::powf(self.coverage, 0.14));
        let near = normal.clamp(-2.5, 2.5);
        let flatter = EXCESS_KURTOSIS * sum(4.0) / (sum(2.0) * sum(2.0)) * near * (near * near - 3.0) / 24.0;
        let deviations = normal + flatter + Vec2::new(-self.softness, self.softness);
        0.5 * sum(1.0) + DEVIATION * sum(2.0).sqrt() * deviations
    }
}
