//! `[wind]`, and which primitives it moves.

use bake_build::values::{Finite, NamePattern, NonNegative, Positive};
use bake_build::{Error, Result, did_you_mean};
use bake_bundle::VariantId;
use bake_bundle::gltf::AlphaMode;
use bake_bundle::wind::{Wind, WindClass};
use bake_import::model::{Material, Variant};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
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

/// Decides each primitive's wind class.
pub struct WindRule {
    /// `None` when there is no wind.
    exclude: Option<Vec<NamePattern>>,
}

impl WindRule {
    /// Refuses an exclusion that matches none of `names`: those of packs, atlases, variants and materials.
    pub fn new(settings: Option<&WindSettings>, names: impl FnOnce() -> Vec<String>) -> Result<Self> {
        let patterns = settings.map_or(&[][..], |settings| &settings.exclude);
        let exclude: Vec<_> = patterns.iter().map(|pattern| NamePattern::new(pattern)).collect();
        let names = if patterns.is_empty() { Vec::new() } else { names() };
        let unknown =
            (0..patterns.len()).filter(|&index| !names.iter().any(|name| exclude[index].matches(name)));
        Error::any(unknown.map(|index| {
            Error::new(format!("no pack, variant or material is called `{}`", patterns[index]))
                .hint(did_you_mean(&patterns[index], names.iter().map(String::as_str)))
                .key(&["wind", "exclude", &index.to_string()])
        }))?;
        Ok(Self { exclude: settings.map(|_| exclude) })
    }

    /// The rule of a bare `[wind]`.
    pub fn everything() -> Self {
        Self { exclude: Some(Vec::new()) }
    }

    pub fn blows(&self) -> bool {
        self.exclude.is_some()
    }

    /// Whether there is wind, and neither a variant nor its pack is excluded from it.
    pub fn moves(&self, id: &VariantId) -> bool {
        self.reaches(id.as_str()) && self.reaches(id.pack())
    }

    /// The class of each of a variant's materials.
    pub fn classes(&self, id: &VariantId, variant: &Variant) -> Vec<WindClass> {
        let moving = |material: &Arc<Material>| {
            let moves = self.moves(id) && self.reaches(&format!("{}/{}", id.pack(), material.name()));
            moves.then_some(material.gltf.alpha_mode)
        };
        let modes: Vec<_> = variant.materials.iter().map(moving).collect();
        let has_foliage = modes.contains(&Some(AlphaMode::Mask));
        let class = |mode: &Option<AlphaMode>| match mode {
            Some(AlphaMode::Mask) => WindClass::Foliage,
            Some(AlphaMode::Opaque) if has_foliage => WindClass::Trunk,
            _ => WindClass::Still,
        };
        modes.iter().map(class).collect()
    }

    fn reaches(&self, name: &str) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| !patterns.iter().any(|pattern| pattern.matches(name)))
    }
}
