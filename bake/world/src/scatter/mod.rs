//! Scattered layers: an exact count or a density of plants, within the layer's limits.
//!
//! Both take the earliest darts of one endless [`pattern`].

pub mod area;
mod by_count;
mod by_density;
mod darts;
pub mod exclusion;
mod grove_field;
mod groves;
mod inputs;
mod limits;
pub mod mask;
mod neighbours;
mod pattern;
mod pose;
mod region;
pub mod remove;
mod shares;
mod spacing;

pub use area::Rect;
pub use inputs::{Amount, Edits, ScatterInputs, blame};
pub use limits::squared_gradients;
pub use neighbours::{Neighbours, Occupancy};
pub use pose::Poses;
pub use shares::Shares;

use crate::LayerSettings;
use crate::path::along::Station;
use crate::random::{Pass, Random};
use crate::tiers::{REMOVED, Spot, TierLevels};
use area::Area;
use bake_build::values::Positive;
use bake_build::{Context, Error, Result};
use bake_bundle::ground::Ground;
use by_density::Sower;
use exclusion::ExclusionTree;
use glam::DVec2;
use groves::{Sampler, Shortage};
use limits::{GroundLimits, Limits};
use mask::Mask;
use pattern::Pattern;
use remove::Removal;
use std::collections::BTreeMap;
use std::sync::Arc;

/// By layer.
pub type Occupancies = BTreeMap<String, Arc<Occupancy>>;

pub struct Scatter<'a> {
    pub settings: &'a LayerSettings,
    pub inputs: &'a ScatterInputs,
    pub edits: &'a Edits,
    pub levels: &'a TierLevels,
    pub random: Random,
}

/// What a layer's limits ask about. It must be known wherever plants are asked for.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// By tier, and empty on level ground.
    pub grounds: &'a [Arc<Ground>],
    /// The layers that it keeps clear of or near to.
    pub others: &'a BTreeMap<String, Arc<Occupancy>>,
    pub tiers: &'a [String],
    /// For a layer with `along`.
    pub stations: Option<&'a [Station]>,
}

impl Scatter<'_> {
    /// The plants of the richest tier, in no order that means anything, before `remove`. With a density they are
    /// those of `rect`, less its greatest edges, and to have more than `most` is an error.
    pub fn spots(
        &self,
        context: &Context,
        around: Surroundings,
        rect: Rect,
        most: usize,
    ) -> Result<Vec<Vec<Spot>>> {
        let (settings, area) = (self.settings, &self.inputs.area);
        let rect = rect.intersection(area.bounds());
        if rect.is_empty() {
            return Ok(Vec::new());
        }
        let mask =
            self.edits.mask.as_ref().map(|mask| Mask::load(context, mask, area.canvas, rect)).transpose()?;
        let richest = self.levels.richest();
        // With a density, a poorer tier's ground takes plants from that tier alone.
        let is_count = matches!(self.inputs.amount, Amount::Count(_));
        let floors =
            self.levels.levels.iter().map(|&level| (!is_count && level < richest).then_some(level + 1));
        let ground =
            GroundLimits::new(settings, around.grounds.iter().map(Arc::as_ref).zip(floors).collect());
        // A plant that was removed still keeps others clear, so that nothing takes its place.
        let clear_of = self.neighbours(&settings.keep_clear, around, rect, |_| Some(0));
        let mut near_to =
            self.neighbours(&settings.keep_near, around, rect, |floor| (floor <= richest).then_some(floor));
        let landmarks = self.edits.near_points(rect).into_iter();
        near_to.extend(landmarks.map(|(points, reach)| Neighbours::of(points.into_iter(), reach)));
        let on_ground =
            self.edits.on_ground.as_ref().map(|limit| limit.load(context, around, rect)).transpose()?;
        let limits = Limits {
            on_ground: on_ground.as_ref(),
            area,
            exclusions: &ExclusionTree::new(&self.edits.exclusions, rect),
            mask: mask.as_ref(),
            terrain: ground.as_ref(),
            clear_of: clear_of.iter().collect(),
            near_to: &near_to,
            within: Vec::new(),
        };
        if let Some(stations) = around.stations {
            return Ok(vec![self.in_rows(stations, &limits)]);
        }
        if let Some(spots) = self.with_sower(|sower| sower.sow(&limits, rect, most)) {
            return spots.ok_or_else(|| {
                Error::new(format!("this makes more than {most} plants, which is all that one file can hold"))
                    .hint("lower it, or stream the world with `tile_size` in `[output]`; grass belongs in a `[cover]`")
                    .key(&["density"])
            });
        }
        let sampler = Sampler { settings, limits, shares: &self.inputs.shares, random: self.random };
        sampler.sample(&self.levels.counts).map_err(|shortage| self.explain(shortage, around.tiers))
    }

    /// A plant at each of `stations` that the limits allow.
    fn in_rows(&self, stations: &[Station], limits: &Limits) -> Vec<Spot> {
        let spot = |&Station { at, heading }| {
            let share = limits.mask.map_or(1.0, |mask| mask.share(at));
            limits.floor(at).filter(|_| Pass::Plants.of(self.random).at(at).unit() < share)?;
            let prototype = self.inputs.shares.at(Pass::Variants.of(self.random), at);
            Some(Spot { at, prototype, heading, ..Spot::default() })
        };
        stations.iter().filter_map(spot).collect()
    }

    /// A point that names a place of the pattern means that place, even once a limit has emptied it.
    pub fn removals(&self) -> Vec<Removal> {
        let named = self.with_sower(|sower| {
            let time = sower.time().max(1e-9);
            let slack = (0.02 / sower.pattern.density_at(time).sqrt()).min(0.1);
            let names = |&at: &DVec2| {
                let near = sower.pattern.unlimited(Rect::centered(at, DVec2::splat(slack)), time);
                near.iter().any(|dart| dart.at.distance(at) < slack).then_some(slack)
            };
            self.edits.remove.iter().map(names).collect::<Vec<_>>()
        });
        let reach = |index: usize| {
            named.as_ref().and_then(|named| named[index]).unwrap_or(self.inputs.amount.remove_reach())
        };
        self.edits.remove.iter().enumerate().map(|(index, &at)| Removal { at, reach: reach(index) }).collect()
    }

    /// None for a count.
    fn with_sower<T>(&self, work: impl FnOnce(&Sower) -> T) -> Option<T> {
        let ScatterInputs { amount: Amount::Density(by_tier), shares, area, groves } = self.inputs else {
            return None;
        };
        let finest =
            Area::finest_step(if area.rect.size().is_finite() { area.rect } else { Rect::EMPTY.or_origin() });
        let pattern = &Pattern::new(Pass::Plants.of(self.random), self.settings.spacing(), finest);
        let densities = &self.levels.by_level(by_tier);
        Some(work(&Sower { pattern, densities, groves: groves.as_ref(), shares, random: self.random }))
    }

    /// The plants of other layers. `counts_as` is given the poorest of our levels that can rely on one.
    fn neighbours(
        &self,
        distances: &BTreeMap<String, Positive>,
        around: Surroundings,
        rect: Rect,
        counts_as: impl Fn(u16) -> Option<u16>,
    ) -> Vec<Neighbours> {
        let neighbours = |(name, distance): (&String, &Positive)| {
            let other = &around.others[name];
            let (floors, reach) = (self.levels.floors(&other.levels), rect.grown(distance.0));
            let floor = |level: u16| floors.get(usize::from(level)).copied().unwrap_or(REMOVED);
            let in_reach = other.places.iter().zip(&other.poorest).filter(|&(&at, _)| reach.contains(at));
            let plants = in_reach.filter_map(|(&at, &level)| Some((at, counts_as(floor(level))?.into())));
            Neighbours::new(plants.collect(), distance.0)
        };
        distances.iter().map(neighbours).collect()
    }

    fn explain(&self, shortage: Shortage, tiers: &[String]) -> Error {
        let settings = self.settings;
        let fits = match shortage {
            Shortage::Plants(fits) => fits,
            Shortage::Groves(fit) => return settings.groves.expect("groves were asked for").shortage(fit),
        };
        let levels = self.levels.levels.iter().map(|&level| usize::from(level));
        let by_tier = tiers.iter().zip(levels.map(|level| (fits[level], self.levels.counts[level])));
        let short =
            by_tier.filter(|(_, (fit, count))| fit < count).min_by_key(|(_, (fit, count))| (*fit, !count));
        let (tier, (fit, count)) = short.expect("a shortage is in some tier");
        let limits =
            settings.those_set("spacing groves altitude slope ground mask exclude keep_clear keep_near");
        let is_near = self.edits.near.is_some() && settings.keep_near.is_empty();
        let limits: String =
            limits.chain(is_near.then_some("keep_near")).map(|key| format!(", `{key}`")).collect();
        let near = if tiers.len() > 1 && !settings.keep_near.is_empty() { " (in each tier)" } else { "" };
        let error = Error::new(format!("only {fit} of {count} plants fit"))
            .hint(format!("lower the count, or ease what limits it: the area{limits}{near}"));
        blame(error, "count", settings.count.as_ref(), tier)
    }
}
