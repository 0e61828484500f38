//! The skies that a manifest starts from.

use bake_bundle::light::Light;
use bake_bundle::sky::{Clouds, Sky};
use glam::{Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// A high white sun in a blue sky.
    #[default]
    Noon,
    /// A low orange sun, warm haze and long blue shadows.
    #[serde(alias = "golden_hour", alias = "golden hour")]
    GoldenHour,
    /// Grey all over, with hardly a shadow.
    Overcast,
    /// A full moon and stars.
    Moonlight,
}

impl Preset {
    pub fn sky(self) -> Sky {
        let light = |sun, sky, ground, elevation| Light { sun, sky, ground, elevation };
        let clouds = |coverage, softness, color: Vec3, shade: Vec3| Clouds {
            coverage,
            softness,
            speed: 0.008,
            color,
            shade,
        };
        match self {
            Self::Noon => Sky {
                light: light(vec3(0.98, 0.92, 0.8), vec3(0.25, 0.32, 0.44), vec3(0.13, 0.145, 0.09), 62.0),
                zenith: vec3(0.035, 0.12, 0.4),
                glow: vec3(0.2, 0.17, 0.1),
                clouds: clouds(0.25, 0.6, vec3(0.85, 0.84, 0.82), vec3(0.33, 0.38, 0.47)),
                ..Sky::PLAIN
            },
            Self::GoldenHour => Sky {
                light: light(vec3(2.0, 1.2, 0.55), vec3(0.27, 0.28, 0.39), vec3(0.16, 0.125, 0.08), 11.0),
                zenith: vec3(0.045, 0.1, 0.27),
                horizon: vec3(0.46, 0.33, 0.27),
                glow: vec3(0.6, 0.22, -0.08),
                clouds: clouds(0.3, 0.8, vec3(0.85, 0.45, 0.25), vec3(0.2, 0.15, 0.21)),
                haze: 7000.0,
                ..Sky::PLAIN
            },
            Self::Overcast => Sky {
                light: light(vec3(0.13, 0.125, 0.12), vec3(0.62, 0.66, 0.71), vec3(0.13, 0.14, 0.11), 45.0),
                zenith: vec3(0.22, 0.24, 0.275),
                horizon: vec3(0.32, 0.34, 0.365),
                glow: Vec3::splat(0.04),
                clouds: clouds(1.0, 1.2, vec3(0.39, 0.4, 0.42), vec3(0.17, 0.185, 0.215)),
                haze: 4000.0,
                ..Sky::PLAIN
            },
            Self::Moonlight => Sky {
                light: light(
                    vec3(0.17, 0.24, 0.38),
                    vec3(0.022, 0.038, 0.085),
                    vec3(0.008, 0.013, 0.022),
                    24.0,
                ),
                moon: true,
                stars: 1.0,
                zenith: vec3(0.0012, 0.003, 0.012),
                horizon: vec3(0.011, 0.022, 0.048),
                glow: vec3(0.012, 0.02, 0.032),
                clouds: clouds(0.2, 0.9, vec3(0.035, 0.052, 0.09), vec3(0.005, 0.009, 0.022)),
                haze: 4000.0,
                ..Sky::PLAIN
            },
        }
    }
}
