//! Where a plant may stand, whatever else its own layer has there.

use super::area::Area;
use super::exclusion::Exclusions;
use super::mask::Mask;
use super::neighbours::Neighbours;
use crate::LayerSettings;
use crate::values::Range;
use bake_bundle::ground::{Ground, Surface};
use glam::DVec2;
use std::ops::RangeInclusive;

#[derive(Clone)]
pub struct Limits<'a> {
    pub area: &'a Area,
    pub exclusions: &'a Exclusions,
    pub mask: Option<&'a Mask>,
    pub terrain: Option<&'a GroundLimits<'a>>,
    pub clear_of: Vec<&'a Neighbours>,
    /// If there are any, one must have a plant in reach.
    pub near_to: &'a [Neighbours],
}

impl Limits<'_> {
    /// The poorest level that a plant here may join, if there may be one. `exclusions` are those of its
    /// tile, and `chance` is from 0 up to 1. The cheapest tests come first.
    pub fn floor(&self, at: DVec2, exclusions: &Exclusions, chance: f64) -> Option<u16> {
        let allowed = self.area.contains(at)
            && self.mask.is_none_or(|mask| mask.keeps(at, chance))
            && !exclusions.contain(at)
            && self.terrain.is_none_or(|terrain| terrain.allow(at))
            && self.clear_of.iter().all(|layer| layer.lowest_near(at).is_none());
        match self.near_to {
            _ if !allowed => None,
            [] => Some(0),
            layers => layers.iter().filter_map(|layer| layer.lowest_near(at)).min(),
        }
    }
}

/// Limits on altitude and slope. They hold on the ground of every tier.
pub struct GroundLimits<'a> {
    grounds: Vec<&'a Ground>,
    altitude: RangeInclusive<f64>,
    squared_gradient: RangeInclusive<f64>,
}

impl<'a> GroundLimits<'a> {
    /// None if the layer sets no such limit.
    pub fn new(settings: &LayerSettings, grounds: Vec<&'a Ground>) -> Option<Self> {
        let anything = f64::NEG_INFINITY..=f64::INFINITY;
        let squared = |degrees: f64| libm::tan(degrees.to_radians()) * libm::tan(degrees.to_radians());
        (settings.altitude.is_some() || settings.slope.is_some()).then(|| Self {
            grounds,
            altitude: settings.altitude.map_or(anything.clone(), |Range(least, most)| least.0..=most.0),
            squared_gradient: settings.slope.map_or(anything, |Range(a, b)| squared(a.0)..=squared(b.0)),
        })
    }

    fn allow(&self, at: DVec2) -> bool {
        let allows = |Surface { height, gradient }| {
            self.altitude.contains(&height) && self.squared_gradient.contains(&gradient.length_squared())
        };
        match self.grounds[..] {
            [] => allows(Surface::default()),
            _ => self.grounds.iter().all(|ground| allows(ground.surface(at))),
        }
    }
}
