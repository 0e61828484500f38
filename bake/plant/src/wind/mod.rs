//! `[wind]`, what it takes each variant for, and how freely each vertex moves.

mod judge;
mod weights;

pub use judge::leaves;
pub(crate) use judge::{BUSHES, GRASSES, TREES, WOOD, is_built};
pub use weights::{Bending, billboard_weights};

use bake_build::values::{Finite, NamePattern, NonNegative, Positive};
use bake_build::{Error, Executor, Result, did_you_mean};
use bake_bundle::VariantId;
use bake_bundle::wind::{Wind, WindClass, WindKind};
use bake_import::model::Variant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Makes plants sway, each in proportion to its height. Without this table nothing does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WindSettings {
    /// Metres that the top of a tree of `canopy_height` leans.
    pub lean: NonNegative,
    /// Metres that its branches swing.
    pub branch: NonNegative,
    /// Metres that its leaves flutter.
    pub flutter: NonNegative,
    /// The height of the tree that moves by those metres. Bushes and grass move further for their height.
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

/// How a variant moves.
#[derive(Clone, Debug)]
pub struct Motion {
    /// `None` when there is no wind.
    pub kind: Option<WindKind>,
    /// For each of its materials.
    pub classes: Vec<WindClass>,
}

impl Motion {
    /// What weighs its vertices, unless it is still.
    pub fn bending(&self) -> Option<Bending> {
        let moves = self.classes.iter().map(|&class| class != WindClass::Still).collect();
        self.kind.filter(|&kind| kind != WindKind::None).map(|kind| Bending { kind, moves })
    }
}

/// Decides how each variant moves.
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

    /// The motion of each variant. Each comes with the kind that its pack gives it, if any.
    pub fn motions(
        &self,
        executor: &Executor,
        variants: &[(&VariantId, &Variant, Option<WindKind>)],
    ) -> Result<Vec<Motion>> {
        let known = |&(id, variant, given): &(&VariantId, &Variant, Option<WindKind>)| match self.moves(id) {
            true => given.or_else(|| judge::without_colors(variant)),
            false => Some(WindKind::None),
        };
        let kinds: Vec<_> = variants.iter().map(known).collect();
        let in_doubt = variants.iter().zip(&kinds).filter(|(_, kind)| kind.is_none());
        let in_doubt: Vec<_> = in_doubt.map(|(&(id, variant, _), _)| (id.pack(), variant)).collect();
        let mut colors = bake_import::sample_colors(executor, &in_doubt)?.into_iter();
        let motion = |(&(id, variant, _), kind): (&(&VariantId, &Variant, _), Option<WindKind>)| {
            let by_colors = || judge::by_colors(variant, &colors.next().expect("there are colours for each"));
            self.motion(id, variant, kind.unwrap_or_else(by_colors))
        };
        Ok(variants.iter().zip(kinds).map(motion).collect())
    }

    fn motion(&self, id: &VariantId, variant: &Variant, kind: WindKind) -> Motion {
        if kind != WindKind::None {
            let mut classes = judge::classes(variant);
            let had_foliage = classes.contains(&WindClass::Foliage);
            for (class, material) in classes.iter_mut().zip(&variant.materials) {
                if !self.reaches(&format!("{}/{}", id.pack(), material.name())) {
                    *class = WindClass::Still;
                }
            }
            // A trunk must not move under a crown that is excluded.
            if classes.contains(if had_foliage { &WindClass::Foliage } else { &WindClass::Trunk }) {
                return Motion { kind: Some(kind), classes };
            }
        }
        Motion {
            kind: self.blows().then_some(WindKind::None),
            classes: vec![WindClass::Still; variant.materials.len()],
        }
    }

    fn reaches(&self, name: &str) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| !patterns.iter().any(|pattern| pattern.matches(name)))
    }
}
