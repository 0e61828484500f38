//! A scattered layer's settings, checked and resolved.

use super::area::{Area, Rect, point};
use super::exclusion;
use super::grove_field::{FitGroves, GroveField};
use super::mask::MaskSource;
use super::pattern::MOST_PACKED;
use super::shares::Shares;
use crate::LayerSettings;
use crate::paint::GroundLimit;
use crate::path::curve::divide;
use crate::random::Random;
use crate::values::ByTier;
use bake_build::{Blob, Error, Executor, Result};
use bake_bundle::cover::Shapes;
use bake_import::model::Pixels;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// To try more places than these would take many minutes.
const MOST_PLANTS: f64 = 2e10;

/// What scattering a layer takes besides its settings, and is the same all over the world.
#[derive(Clone, Serialize, Deserialize)]
pub struct ScatterInputs {
    pub amount: Amount,
    pub shares: Shares,
    pub area: Area,
    /// Of a layer with a density.
    pub groves: Option<GroveField>,
}

/// By tier.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Amount {
    Count(Vec<usize>),
    Density(Vec<f64>),
}

/// What differs from place to place, and so can be cut down to a region.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edits {
    pub exclusions: Shapes,
    /// If it keeps near any path or water: capsules that hold all that is near enough.
    pub near: Option<Shapes>,
    pub remove: Vec<DVec2>,
    pub mask: Option<MaskSource>,
    pub on_ground: Option<GroundLimit>,
}

impl ScatterInputs {
    /// Finds every mistake in the settings. Also gives the mask's file.
    pub fn new(
        executor: &Executor,
        settings: &LayerSettings,
        shares: Result<Shares>,
        terrain_size: Option<Vec2>,
        tiers: &[String],
    ) -> Result<(Self, Option<Blob>)> {
        let mask = settings.mask.as_ref().map(|mask| executor.sources.open(&mask.source.0)).transpose();
        let mask = mask.map_err(|error| error.key(&["mask"]));
        let place = Error::both(Area::new(settings, terrain_size), exclusion::shapes(&settings.exclude));
        if settings.count.is_none() && settings.density.is_none() && settings.along.is_none() {
            return Err(Error::new("the layer does not say what to place").hint(
                "give it `variants` and a `density` or a `count` to scatter, or a `table` or `scene`",
            ));
        }
        let ((shares, amount), (mask, (area, _))) =
            Error::both(Error::both(shares, Amount::new(settings, tiers)), Error::both(mask, place))?;
        Ok((Self { amount, shares, area, groves: None }, mask.map(|file| file.blob)))
    }

    /// Lays out the groves of a layer with a density, and checks that the density can be met. A cover
    /// is not `stored`, and so may have any number of plants.
    pub fn fit(
        &mut self,
        executor: &Executor,
        name: &str,
        settings: &LayerSettings,
        random: Random,
        is_stored: bool,
        tiers: &[String],
    ) -> Result<()> {
        let Amount::Density(densities) = &self.amount else { return Ok(()) };
        if let Some(groves) = settings.groves {
            if !self.area.rect.size().is_finite() {
                return Err(Error::new("there is no area to spread the groves over")
                    .hint("give the layer a `radius` or a `size`, or add a `[terrain]`")
                    .key(&["groves"]));
            }
            self.groves = Some(executor.run(name, FitGroves { groves, area: self.area.clone(), random })?);
        }
        let spacing = settings.spacing();
        let by_spacing = MOST_PACKED / (spacing * spacing * self.groves.map_or(1.0, |groves| groves.inside));
        let by_area = if is_stored && settings.keep_near.is_empty() {
            MOST_PLANTS / self.area.rect.area()
        } else {
            f64::MAX
        };
        let most = by_spacing.min(by_area);
        let too_dense = tiers.iter().zip(densities).filter(|&(_, &density)| density > most * (1.0 + 1e-9));
        let Some((tier, density)) = too_dense.max_by(|a, b| a.1.total_cmp(b.1)) else { return Ok(()) };
        let hint = match self.groves {
            _ if by_area < by_spacing => "lower it, or make the area smaller",
            Some(_) => "lower it or the `spacing`, or let the `groves` cover more ground",
            None => "lower it or the `spacing`",
        };
        let error =
            Error::new(format!("a density of {density} does not fit: only {} does", three_digits(most)));
        Err(blame(error.hint(hint), "density", settings.density.as_ref(), tier))
    }
}

/// Points at the number of `tier` under `key`.
pub fn blame<T>(error: Error, key: &str, value: Option<&ByTier<T>>, tier: &str) -> Error {
    match value {
        Some(ByTier::Each(_)) => error.item(format!("tier `{tier}`")).key(&[key, tier]),
        _ => error.key(&[key]),
    }
}

/// Rounded down.
fn three_digits(value: f64) -> f64 {
    let scale = libm::exp10(2.0 - libm::log10(value).floor()).round().max(1.0);
    (value * scale * (1.0 + 1e-12)).floor() / scale
}

impl Amount {
    /// How far from a point of `remove` its plant may stand.
    pub fn remove_reach(&self) -> f64 {
        match self {
            Self::Count(_) => f64::INFINITY,
            Self::Density(densities) => {
                (4.0 / densities.iter().fold(1e-6, |a, &b| b.max(a)).sqrt()).max(32.0)
            }
        }
    }

    fn new(settings: &LayerSettings, tiers: &[String]) -> Result<Self> {
        match (&settings.count, &settings.density) {
            // Its path has yet to say how many.
            _ if settings.along.is_some() => Ok(Self::Count(vec![0; tiers.len()])),
            (Some(count), None) => {
                let counts = count.resolve(tiers).map_err(|error| error.key(&["count"]))?;
                Ok(Self::Count(counts.iter().map(|count| count.0 as usize).collect()))
            }
            (None, Some(density)) => {
                let densities = density.resolve(tiers).map_err(|error| error.key(&["density"]))?;
                Ok(Self::Density(densities.iter().map(|density| density.0).collect()))
            }
            _ => Err(Error::new("a layer has a `count` or a `density`, not both")
                .hint("with `density`, an edit changes only the plants near it")
                .key(&["density"])),
        }
    }
}

impl Edits {
    /// All of a layer's. `mask` is the file that its settings name.
    pub fn new(settings: &LayerSettings, mask: Option<Blob>) -> Result<Self> {
        let picture =
            mask.zip(settings.mask.as_ref()).map(|(file, mask)| Pixels::Encoded(file).channel(mask.channel));
        Ok(Self {
            exclusions: exclusion::shapes(&settings.exclude)?,
            near: None,
            remove: settings.remove.iter().copied().map(point).collect(),
            mask: picture.map(MaskSource::Whole),
            on_ground: None,
        })
    }

    /// The mask's picture, if it is whole.
    pub fn picture(&self) -> Option<&Pixels> {
        match &self.mask {
            Some(MaskSource::Whole(picture)) => Some(picture),
            _ => None,
        }
    }

    /// [`Self::near`] in `rect`, as points that each reach some distance, which is how layers are kept near too. There
    /// is at least one list if there is anything to keep near.
    pub fn near_points(&self, rect: Rect) -> Vec<(Vec<DVec2>, f64)> {
        let Some(near) = &self.near else { return Vec::new() };
        let mut by_reach = BTreeMap::<u64, Vec<DVec2>>::new();
        for (line, reach) in near.within(rect).capsules {
            // Between two points the edge falls short by under a hundredth.
            let points = divide(line, (0.25 * reach).max(0.05)).filter(|&at| rect.grown(reach).contains(at));
            by_reach.entry(reach.to_bits()).or_default().extend(points);
        }
        let mut lists =
            Vec::from_iter(by_reach.into_iter().map(|(reach, points)| (points, f64::from_bits(reach))));
        lists.resize(lists.len().max(1), (Vec::new(), 0.0));
        lists
    }

    /// The points of `remove` that may take a plant of `rect`.
    pub fn removing_from(&self, rect: Rect, reach: f64) -> Vec<DVec2> {
        self.remove.iter().copied().filter(|&at| rect.grown(reach).contains(at)).collect()
    }
}
