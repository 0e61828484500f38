//! Where a plant may stand, whatever else its own layer has there.

use super::area::{Area, Rect};
use super::exclusion::ExclusionTree;
use super::mask::Mask;
use super::neighbours::Neighbours;
use super::pattern::Live;
use crate::LayerSettings;
use crate::paint::OnGround;
use crate::quantizer::Quantizer;
use crate::values::{Incline, Range};
use bake_bundle::ground::{Ground, Surface};
use glam::DVec2;
use std::ops::RangeInclusive;

#[derive(Clone)]
pub struct Limits<'a> {
    pub area: &'a Area,
    pub exclusions: &'a ExclusionTree,
    pub mask: Option<&'a Mask>,
    pub terrain: Option<&'a GroundLimits<'a>>,
    pub on_ground: Option<&'a OnGround<'a>>,
    pub clear_of: Vec<&'a Neighbours>,
    /// If there are any, one must have a plant in reach. Each plant is marked with the floor that it gives.
    pub near_to: &'a [Neighbours],
    /// Each must have a point in reach.
    pub within: Vec<&'a Neighbours>,
}

impl Limits<'_> {
    /// The poorest level that a plant here may join, if there may be one. The mask is left to the caller.
    /// The cheapest tests come first.
    pub fn floor(&self, at: DVec2) -> Option<u16> {
        if !self.area.contains(at) || self.exclusions.contain(at) {
            return None;
        }
        let of_ground = self.terrain.map_or(Some(0), |terrain| terrain.floor(at))?;
        let allowed = self.within.iter().all(|points| points.lowest_near(at).is_some())
            && self.clear_of.iter().all(|layer| layer.lowest_near(at).is_none())
            && self.on_ground.is_none_or(|ground| ground.allows(at));
        match self.near_to {
            _ if !allowed => None,
            [] => Some(of_ground),
            layers => {
                Some(of_ground.max(layers.iter().filter_map(|layer| layer.lowest_near(at)).min()? as u16))
            }
        }
    }

    /// The part of `rect` outside of which no plant may stand.
    pub fn live(&self, rect: Rect) -> Live {
        let mut live = Live::whole(self.area.narrow(rect));
        let mut narrow = |by: &dyn Fn(Rect) -> Live| {
            if !live.rect.is_empty() {
                let part = by(live.rect);
                let rect = live.rect.intersection(part.rect);
                live = Live { rect, area: live.area.min(part.area).min(rect.area()) };
            }
        };
        if !self.near_to.is_empty() {
            narrow(&|rect| Neighbours::live(self.near_to, rect));
        }
        for &points in &self.within {
            narrow(&|rect| Neighbours::live(std::slice::from_ref(points), rect));
        }
        if let Some(mask) = self.mask {
            narrow(&|rect| Live::whole(mask.painted(rect)));
        }
        live
    }

    /// The finest grid that a batch of the whole layer can hold.
    pub fn finest_step(&self) -> Quantizer {
        let rect = self.area.rect;
        Area::finest_step(if rect.size().is_finite() { rect } else { self.live(rect).rect.or_origin() })
    }
}

/// The squares of the rises for each metre.
pub fn squared_gradients(Range(least, most): Range<Incline>) -> [f64; 2] {
    [least, most].map(|angle| libm::tan(angle.0.to_radians())).map(|rise| rise * rise)
}

/// Limits on altitude and slope.
pub struct GroundLimits<'a> {
    /// Each with the floor of a plant that it does not allow, or None if there can be no such plant. Richest first.
    grounds: Vec<(&'a Ground, Option<u16>)>,
    altitude: RangeInclusive<f64>,
    squared_gradient: RangeInclusive<f64>,
}

impl<'a> GroundLimits<'a> {
    /// None if the layer sets no such limit.
    pub fn new(settings: &LayerSettings, mut grounds: Vec<(&'a Ground, Option<u16>)>) -> Option<Self> {
        grounds.sort_by_key(|(_, floor)| std::cmp::Reverse(floor.unwrap_or(u16::MAX)));
        grounds.dedup_by(|a, b| std::ptr::eq(a.0, b.0));
        let anything = f64::NEG_INFINITY..=f64::INFINITY;
        settings.limits_ground().then(|| Self {
            grounds,
            altitude: settings.altitude.map_or(anything.clone(), |Range(least, most)| least.0..=most.0),
            squared_gradient: settings
                .slope
                .map(squared_gradients)
                .map_or(anything, |[least, most]| least..=most),
        })
    }

    fn floor(&self, at: DVec2) -> Option<u16> {
        let allows = |Surface { height, gradient }| {
            self.altitude.contains(&height) && self.squared_gradient.contains(&gradient.length_squared())
        };
        match self.grounds[..] {
            [] => allows(Surface::default()).then_some(0),
            _ => self
                .grounds
                .iter()
                .find(|(ground, _)| !allows(ground.surface(at)))
                .map_or(Some(0), |found| found.1),
        }
    }
}
