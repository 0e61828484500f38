//! `[wind]`.

use bake_build::values::{Finite, NonNegative, Positive};
use bake_bundle::wind::Wind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Makes foliage and trunks sway. Without this table nothing does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WindSettings {
    /// Metres that the top of the canopy leans.
    pub lean: NonNegative,
    /// Metres that branches swing.
    pub branch: NonNegative,
    /// Metres that leaves flutter.
    pub flutter: NonNegative,
    /// The height at which plants move fully.
    pub canopy_height: Positive,
    /// Where the wind blows to: degrees from +Z toward +X.
    pub direction: Finite,
    /// The greatest strength that an engine will use; bounds hold up to it.
    pub max_strength: NonNegative,
    /// What stays still: packs, atlases, variants or materials, such as `"rocks"` or `"firs/Stump_*"`.
    pub exclude: Vec<String>,
}

impl Default for WindSettings {
    fn default() -> Self {
        let wind = Wind::default();
        // Rounded, or 0.15 would stand in locks as 0.15000000596.
        let decimal = |value: f32| (f64::from(value) * 1e4).round() / 1e4;
        Self {
            lean: NonNegative(decimal(wind.lean)),
            branch: NonNegative(decimal(wind.branch)),
            flutter: NonNegative(decimal(wind.flutter)),
            canopy_height: Positive(decimal(wind.canopy_height)),
            direction: Finite(decimal(wind.direction)),
            max_strength: NonNegative(decimal(wind.max_strength)),
            exclude: Vec::new(),
        }
    }
}

impl WindSettings {
    pub fn wind(&self) -> Wind {
        Wind {
            lean: self.lean.0 as f32,
            branch: self.branch.0 as f32,
            flutter: self.flutter.0 as f32,
            canopy_height: self.canopy_height.0 as f32,
            direction: self.direction.0 as f32,
            max_strength: self.max_strength.0 as f32,
        }
    }
}
