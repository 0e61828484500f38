//! A density: the pattern is laid over the endless plane first, and limits only take plants out of it.
//!
//! So nothing that limits one place can move a plant at another, and the density holds up to every edge.

use super::area::Rect;
use super::darts::Dart;
use super::grove_field::GroveField;
use super::limits::Limits;
use super::pattern::{Live, Pattern};
use super::shares::Shares;
use crate::random::{Pass, Random};
use crate::tiers::Spot;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Sower<'a> {
    pub pattern: &'a Pattern,
    /// By level.
    pub densities: &'a [f64],
    pub groves: Option<&'a GroveField>,
    pub shares: &'a Shares,
    pub random: Random,
}

impl Sower<'_> {
    /// When the densest place of the richest tier has all of its plants.
    pub fn time(&self) -> f64 {
        let richest = self.densities[self.densities.len() - 1];
        self.pattern.time_of(richest * self.groves.map_or(1.0, |groves| groves.inside)) * 1.000001
    }

    /// The plants in `rect`, less its greatest edges. None if there are more than `most`.
    pub fn sow(&self, limits: &Limits, rect: Rect, most: usize) -> Option<Vec<Vec<Spot>>> {
        let (time, found, mut limits) = (self.time(), AtomicUsize::new(0), limits.clone());
        let rect = limits.live(rect).rect;
        if time == 0.0 || rect.is_empty() {
            return Some(Vec::new());
        }
        let groves = self.groves.map(|groves| (groves, groves.middles(self.random, rect)));
        limits
            .within
            .extend(groves.iter().filter(|(field, _)| field.outside == 0.0).map(|(_, middles)| middles));
        let variants = Pass::Variants.of(self.random);
        let spot = |dart: Dart| {
            let painted = limits.mask.map_or(1.0, |mask| mask.share(dart.at));
            // The least density at which it stands.
            let mut needs = self.pattern.density_at(dart.time.into()) / painted;
            let mut grove = None;
            if let Some((field, middles)) = groves.as_ref().filter(|_| painted > 0.0) {
                grove = middles.nearest(dart.at);
                needs /= if grove.is_some() { field.inside } else { field.outside };
            }
            let level = self.densities.iter().position(|&density| needs < density)? as u16;
            let floor = limits.floor(dart.at)?;
            Some(Spot {
                at: dart.at,
                prototype: self.shares.at(variants, grove.map_or(dart.at, |(middle, _)| middle)),
                rank: (needs as f32).to_bits(),
                floor,
                level: level.max(floor),
                heading: 0.0,
            })
        };
        let block = |block| {
            let spots: Vec<Spot> = self.pattern.unlimited(block, time).into_iter().filter_map(spot).collect();
            found.fetch_add(spots.len(), Relaxed);
            spots
        };
        let live =
            |rect| if found.load(Relaxed) > most { Live::whole(Rect::EMPTY) } else { limits.live(rect) };
        let spots = self.pattern.in_blocks(rect, time, &live, &block);
        (found.into_inner() <= most).then_some(spots)
    }
}
