//! Lakes and rivers: ordinary meshes, and what a renderer needs to shade them as water.
//!
//! `TEXCOORD_0` is in metres. On a river V is how far the water has flowed, down falls too, so a pattern that is
//! moved along V moves at one speed everywhere. On a lake U and V are X and Z. No vertex ever moves.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The layer and the variant of a water's node, and the owner of its material.
pub const WATER: &str = "water";
/// Four floats: metres of depth, metres to the shore, how white it churns, and how much of it shows where one water
/// gives way to another. The first two are negative under the land, and the others run from 0 to 1.
pub const ATTRIBUTE: &str = "_WATER";
/// A shore that is further than this many metres is said to be this far.
pub const SHORE_REACH: f32 = 32.0;
/// Waves, foam and caustics. `bake/three/src/water.ts` is a port.
pub const WGSL: &str = include_str!("water.wgsl");

/// How one water looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Water {
    /// Linear, where it is deep.
    #[schemars(with = "[f32; 3]")]
    pub color: Vec3,
    /// Through this many metres of depth, a twentieth of the bed shows.
    pub clarity: f32,
    /// Metres of V a second.
    pub speed: f32,
    /// From 0 to 1, as are `foam` and `caustics`.
    pub waves: f32,
    pub foam: f32,
    pub caustics: f32,
}

impl Water {
    /// What `COLOR_0` holds for a vertex, from its [`ATTRIBUTE`]: about what the shader shows from above.
    pub fn plain_color(&self, [depth, _, churn, presence]: [f32; 4]) -> [f32; 4] {
        // Without the sky in it, shallow water would hardly show.
        let opacity = 1.0 - 0.7 * libm::expf(-3.0 * depth.max(0.0) / self.clarity);
        let white = (2.0 * self.foam * churn).min(1.0) * 0.8;
        self.color.lerp(Vec3::ONE, white).extend(opacity.max(white) * presence).into()
    }

    /// Whether a shader can use it.
    pub fn is_sound(&self) -> bool {
        let numbers = [self.clarity, self.speed, self.waves, self.foam, self.caustics];
        self.color.is_finite() && numbers.iter().all(|number| number.is_finite()) && self.clarity > 0.0
    }
}
