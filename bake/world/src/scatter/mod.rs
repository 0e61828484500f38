//! Scattered layers: exact counts of plants, within the layer's limits.

mod area;
mod darts;
mod exclusion;
mod limits;
mod mask;
mod neighbours;
mod pose;
mod sowing;

use crate::landscape::LayerSettings;
use crate::landscape::groups::Layout;
use crate::landscape::layer::World;
use crate::landscape::random::Random;
use crate::landscape::tiers::{Ladder, Spot};
use crate::landscape::values::ByTier;
use crate::terrain;
use area::Area;
use bake_build::sources::{Blob, Sources};
use bake_build::values::Positive;
use bake_build::{Error, Result};
use exclusion::Exclusions;
use limits::{GroundLimits, Limits};
use mask::Mask;
use neighbours::Neighbours;
use pose::Poses;
use sowing::{Shortage, Sowing};
use std::collections::BTreeMap;

/// A scattered layer's checked settings.
#[derive(Clone)]
pub struct Scatter {
    pub ladder: Ladder,
    /// One for each of the layer's models.
    pub weights: Vec<f64>,
    pub mask: Option<Blob>,
    pub poses: Poses,
    area: Area,
    exclusions: Exclusions,
}

impl Scatter {
    pub fn new(
        sources: &Sources,
        settings: &LayerSettings,
        weights: Result<Vec<f64>>,
        terrain: Option<&terrain::Settings>,
        tiers: &[String],
    ) -> Result<Self> {
        let Some(count) = &settings.count else {
            return Err(Error::new("the layer does not say what to place")
                .hint("give it `variants` and a `count` to scatter, or a `table` or `scene`"));
        };
        let counts = count.resolve(tiers).map_err(|error| error.key(&["count"]));
        let mask = settings.mask.as_ref().map(|path| sources.open(&path.0)).transpose();
        let mask = mask.map_err(|error| error.key(&["mask"]));
        let place = Error::both(Area::new(settings, terrain), Exclusions::new(&settings.exclude));
        let ((weights, counts), (mask, (area, exclusions))) =
            Error::both(Error::both(weights, counts), Error::both(mask, place))?;
        let ladder = Ladder::new(&counts.iter().map(|count| count.0 as usize).collect::<Vec<_>>());
        Ok(Self { ladder, weights, mask, poses: Poses::new(settings), area, exclusions })
    }

    /// The plants of the richest tier, in no order that means anything.
    pub fn spots(
        &self,
        settings: &LayerSettings,
        random: Random,
        world: World,
        layouts: &BTreeMap<&str, &Layout>,
    ) -> Result<Vec<Vec<Spot>>> {
        let mask = self.mask.as_ref().map(|file| Mask::decode(file, self.area.canvas)).transpose()?;
        let ground = GroundLimits::new(settings, world.grounds.all());
        let clear_of = self.neighbours(&settings.keep_clear, layouts, u16::MAX);
        let near_to = self.neighbours(&settings.keep_near, layouts, self.ladder.counts.len() as u16 - 1);
        let limits = Limits {
            area: &self.area,
            exclusions: &self.exclusions,
            mask: mask.as_ref(),
            terrain: ground.as_ref(),
            clear_of: clear_of.iter().collect(),
            near_to: &near_to,
        };
        let sowing = Sowing { settings, limits, weights: &self.weights, random };
        sowing.sow(&self.ladder.counts).map_err(|shortage| self.explain(shortage, settings, world.tiers))
    }

    /// The plants of other layers, without those that only levels above `richest` could rely on.
    fn neighbours(
        &self,
        distances: &BTreeMap<String, Positive>,
        layouts: &BTreeMap<&str, &Layout>,
        richest: u16,
    ) -> Vec<Neighbours> {
        let neighbours = |(name, distance): (&String, &Positive)| {
            let Layout { ladder, groups } = layouts[name.as_str()];
            let (floors, reach) = (self.ladder.floors(ladder), self.area.rect.grown(distance.0));
            let spots = groups.iter().flat_map(|group| &group.spots).filter(|spot| reach.contains(spot.at));
            let plants = spots.map(|spot| (spot.at, floors[usize::from(spot.level)]));
            Neighbours::new(plants.filter(|&(_, floor)| floor <= richest).collect(), distance.0)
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
        let levels = self.ladder.levels.iter().map(|&level| usize::from(level));
        let by_tier = tiers.iter().zip(levels.map(|level| (fits[level], self.ladder.counts[level])));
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
