//! Scattered layers: exact counts of plants, within the layer's limits.

mod area;
mod darts;
mod exclusion;
mod groves;
mod limits;
mod mask;
mod neighbours;
mod pose;
mod spacing;

pub use neighbours::Occupancy;
pub use pose::Poses;

use crate::LayerSettings;
use crate::random::Random;
use crate::tiers::{Spot, TierLevels};
use crate::values::ByTier;
use area::Area;
use bake_build::values::Positive;
use bake_build::{Blob, Context, Error, Result, Sources, Stored};
use bake_bundle::ground::Ground;
use bake_import::model::Pixels;
use exclusion::Exclusions;
use glam::Vec2;
use groves::{Sampler, Shortage};
use limits::{GroundLimits, Limits};
use mask::Mask;
use neighbours::Neighbours;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What scattering a layer takes besides its settings.
#[derive(Clone, Serialize, Deserialize)]
pub struct ScatterInputs {
    /// By tier.
    pub counts: Vec<usize>,
    /// One for each of the layer's prototypes.
    weights: Vec<f64>,
    pub mask: Option<Blob>,
    terrain_size: Option<Vec2>,
}

impl ScatterInputs {
    /// Finds every mistake in the settings.
    pub fn new(
        sources: &Sources,
        settings: &LayerSettings,
        weights: Result<Vec<f64>>,
        terrain_size: Option<Vec2>,
        tiers: &[String],
    ) -> Result<Self> {
        let Some(count) = &settings.count else {
            return Err(Error::new("the layer does not say what to place")
                .hint("give it `variants` and a `count` to scatter, or a `table` or `scene`"));
        };
        let counts = count.resolve(tiers).map_err(|error| error.key(&["count"]));
        let mask = settings.mask.as_ref().map(|mask| sources.open(&mask.source.0)).transpose();
        let mask = mask.map_err(|error| error.key(&["mask"]));
        let place = Error::both(Area::new(settings, terrain_size), Exclusions::new(&settings.exclude));
        let ((weights, counts), (mask, _)) =
            Error::both(Error::both(weights, counts), Error::both(mask, place))?;
        let counts = counts.iter().map(|count| count.0 as usize).collect();
        Ok(Self { counts, weights, mask: mask.map(|file| file.blob), terrain_size })
    }

    /// The mask's picture, or the channel of it that `settings` names.
    pub fn mask_picture(&self, settings: &LayerSettings) -> Option<Pixels> {
        Some(Pixels::Encoded(self.mask?).channel(settings.mask.as_ref()?.channel))
    }
}

pub struct Scatter<'a> {
    pub levels: TierLevels,
    settings: &'a LayerSettings,
    inputs: &'a ScatterInputs,
    area: Area,
}

impl<'a> Scatter<'a> {
    pub fn new(settings: &'a LayerSettings, inputs: &'a ScatterInputs) -> Result<Self> {
        Ok(Self {
            levels: TierLevels::new(&inputs.counts),
            settings,
            inputs,
            area: Area::new(settings, inputs.terrain_size)?,
        })
    }

    /// The plants of the richest tier, in no order that means anything. `grounds` is by tier.
    pub fn spots(
        &self,
        context: &Context,
        random: Random,
        grounds: &[Arc<Ground>],
        others: &BTreeMap<String, Stored<Occupancy>>,
        tiers: &[String],
    ) -> Result<Vec<Vec<Spot>>> {
        let settings = self.settings;
        let picture = self.inputs.mask_picture(settings);
        let mask = picture.map(|picture| Mask::decode(context, &picture, self.area.canvas)).transpose()?;
        let mut grounds: Vec<&Ground> = grounds.iter().map(Arc::as_ref).collect();
        grounds.sort_by_key(|ground| ground.squares().to_array());
        grounds.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let ground = GroundLimits::new(settings, grounds);

        let richest = self.levels.counts.len() as u16 - 1;
        let clear_of = self.neighbours(context, &settings.keep_clear, others, |_| Some(0))?;
        let near_to = self
            .neighbours(context, &settings.keep_near, others, |floor| (floor <= richest).then_some(floor))?;
        let limits = Limits {
            area: &self.area,
            exclusions: &Exclusions::new(&settings.exclude)?,
            mask: mask.as_ref(),
            terrain: ground.as_ref(),
            clear_of: clear_of.iter().collect(),
            near_to: &near_to,
        };
        let sampler = Sampler { settings, limits, weights: &self.inputs.weights, random };
        sampler.sample(&self.levels.counts).map_err(|shortage| self.explain(shortage, settings, tiers))
    }

    /// The plants of other layers. `counts_as` is given the poorest of our levels that can rely on one.
    fn neighbours(
        &self,
        context: &Context,
        distances: &BTreeMap<String, Positive>,
        others: &BTreeMap<String, Stored<Occupancy>>,
        counts_as: impl Fn(u16) -> Option<u16>,
    ) -> Result<Vec<Neighbours>> {
        let neighbours = |(name, distance): (&String, &Positive)| {
            let other = context.load(others[name])?;
            let (floors, reach) = (self.levels.floors(&other.levels), self.area.rect.grown(distance.0));
            let in_reach = other.places.iter().zip(&other.poorest).filter(|&(&at, _)| reach.contains(at));
            let plants =
                in_reach.filter_map(|(&at, &level)| Some((at, counts_as(floors[usize::from(level)])?)));
            Ok(Neighbours::new(plants.collect(), distance.0))
        };
        distances.iter().map(neighbours).collect()
    }

    fn explain(&self, shortage: Shortage, settings: &LayerSettings, tiers: &[String]) -> Error {
        let fits = match shortage {
            Shortage::Plants(fits) => fits,
            Shortage::Groves { fit, of } => {
                return Error::new(format!("only {fit} of {of} groves fit"))
                    .hint("lower their `count` or `radius`, or give the layer more room")
                    .key(&["groves", "count"]);
            }
        };
        let levels = self.levels.levels.iter().map(|&level| usize::from(level));
        let by_tier = tiers.iter().zip(levels.map(|level| (fits[level], self.levels.counts[level])));
        let short =
            by_tier.filter(|(_, (fit, count))| fit < count).min_by_key(|(_, (fit, count))| (*fit, !count));
        let (tier, (fit, count)) = short.expect("a shortage is in some tier");
        let limits = settings.those_set("spacing groves altitude slope mask exclude keep_clear keep_near");
        let limits: String = limits.map(|key| format!(", `{key}`")).collect();
        let near = if tiers.len() > 1 && !settings.keep_near.is_empty() { " (in each tier)" } else { "" };
        let error = Error::new(format!("only {fit} of {count} plants fit"))
            .hint(format!("lower the count, or ease what limits it: the area{limits}{near}"));
        match settings.count {
            Some(ByTier::Each(_)) => error.item(format!("tier `{tier}`")).key(&["count", tier]),
            _ => error.key(&["count"]),
        }
    }
}
