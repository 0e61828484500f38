//! The plants of other layers, and finding those near a place.

use super::area::Rect;
use super::pattern::Live;
use crate::tiers::{Spot, TierLevels};
use bake_build::pod;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most plants that are compared one by one.
const LEAF: usize = 16;

/// Where a layer's plants stand, which is all that other layers know of it.
#[derive(Serialize, Deserialize)]
pub struct Occupancy {
    pub levels: TierLevels,
    #[serde(with = "pod")]
    pub places: Vec<DVec2>,
    /// For each place, the poorest level that has it.
    #[serde(with = "pod")]
    pub poorest: Vec<u16>,
    #[serde(with = "pod")]
    prototypes: Vec<u32>,
}

impl Occupancy {
    pub fn new<'a>(levels: TierLevels, spots: impl Iterator<Item = &'a Spot>) -> Self {
        let (places, poorest, prototypes) = spots.map(|spot| (spot.at, spot.level, spot.prototype)).collect();
        Self { levels, places, poorest, prototypes }
    }

    /// The place and prototype of each plant in `rect` that a tier has or, without one, that any has.
    pub fn standing(&self, rect: Rect, tier: Option<usize>) -> impl Iterator<Item = (DVec2, u32)> {
        let level = tier.map_or(self.levels.richest(), |tier| self.levels.levels[tier]);
        let plants = self.places.iter().zip(&self.prototypes).zip(&self.poorest);
        plants
            .filter(move |&((&at, _), &poorest)| poorest <= level && rect.contains(at))
            .map(|((&at, &own), _)| (at, own))
    }
}

/// Points that are already there, for asking which are within one distance.
///
/// They are in a k-d tree, so a question costs about the same however wide the distance and however they are spread.
pub struct Neighbours {
    pub distance: f64,
    /// Each with a mark, such as the poorest level of the asking layer whose tiers all have it.
    plants: Vec<(DVec2, u32)>,
    root: Node,
}

struct Node {
    bounds: Rect,
    lowest: u32,
    /// That along which it is halved.
    axis: usize,
    plants: Range<usize>,
    halves: Option<Box<[Node; 2]>>,
}

impl Neighbours {
    pub fn new(mut plants: Vec<(DVec2, u32)>, distance: f64) -> Self {
        Self { distance, root: Node::new(&mut plants, 0), plants }
    }

    /// All marked 0.
    pub fn of(places: impl Iterator<Item = DVec2>, distance: f64) -> Self {
        Self::new(places.map(|at| (at, 0)).collect(), distance)
    }

    pub fn all(&self) -> &[(DVec2, u32)] {
        &self.plants
    }

    /// Those whose mark is at most `mark`.
    pub fn up_to(&self, mark: u32) -> Self {
        Self::new(self.plants.iter().copied().filter(|plant| plant.1 <= mark).collect(), self.distance)
    }

    /// The lowest mark of those nearer than the distance.
    pub fn lowest_near(&self, at: DVec2) -> Option<u32> {
        let (mut lowest, reach) = (u32::MAX, self.distance * self.distance);
        let is_worth = |lowest: &u32, node: &Node| node.lowest < *lowest && node.gap(at) < reach;
        self.root.search(at, &mut lowest, &is_worth, &|lowest, range| {
            for &(place, mark) in &self.plants[range] {
                *lowest = (*lowest).min(if place.distance_squared(at) < reach { mark } else { u32::MAX });
            }
        });
        (lowest < u32::MAX).then_some(lowest)
    }

    /// The nearest of those nearer than the distance. Of two as near, that of less X, and then of less Z.
    pub fn nearest(&self, at: DVec2) -> Option<(DVec2, u32)> {
        let mut best = ((self.distance * self.distance, f64::MIN, f64::MIN), None);
        self.root.search(at, &mut best, &|best, node| node.gap(at) <= best.0.0, &|best, range| {
            for &plant in &self.plants[range] {
                let key = (plant.0.distance_squared(at), plant.0.x, plant.0.y);
                if key < best.0 {
                    *best = (key, Some(plant));
                }
            }
        });
        best.1
    }

    /// What any of `layers` reaches of `rect`.
    pub fn live(layers: &[Self], rect: Rect) -> Live {
        let mut live = Live::whole(Rect::EMPTY);
        for layer in layers {
            layer.reach_into(&layer.root, rect.grown(layer.distance), &mut live);
        }
        live
    }

    fn reach_into(&self, node: &Node, rect: Rect, live: &mut Live) {
        let mut add = |bounds: Rect, count: usize| {
            let reach = bounds.grown(self.distance);
            live.rect = live.rect.union(reach);
            live.area += reach.area().min(4.0 * self.distance * self.distance * count as f64);
        };
        match node.halves.as_deref() {
            _ if node.bounds.min.cmpgt(rect.max).any() || node.bounds.max.cmplt(rect.min).any() => {}
            _ if node.plants.is_empty() => {}
            _ if node.bounds.intersection(rect) == node.bounds => add(node.bounds, node.plants.len()),
            Some(halves) => halves.iter().for_each(|half| self.reach_into(half, rect, live)),
            None => {
                let inside = self.plants[node.plants.clone()].iter().filter(|plant| rect.contains(plant.0));
                inside.for_each(|&(at, _)| add(Rect { min: at, max: at }, 1));
            }
        }
    }
}

impl Node {
    /// `first` is the index of `plants` among all.
    fn new(plants: &mut [(DVec2, u32)], first: usize) -> Self {
        let bounds: Rect = plants.iter().map(|plant| plant.0).collect();
        let (lowest, count) = (plants.iter().map(|plant| plant.1).min().unwrap_or(u32::MAX), plants.len());
        let axis = bounds.size().max_position();
        let halves = (count > LEAF).then(|| {
            plants.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            let (before, after) = plants.split_at_mut(count / 2);
            Box::new(rayon::join(|| Self::new(before, first), || Self::new(after, first + count / 2)).into())
        });
        Self { bounds, lowest, axis, plants: first..first + count, halves }
    }

    /// Visits the leaves that are worth it, the nearest to `at` first.
    fn search<T>(
        &self,
        at: DVec2,
        best: &mut T,
        is_worth: &impl Fn(&T, &Self) -> bool,
        visit: &impl Fn(&mut T, Range<usize>),
    ) {
        if !is_worth(best, self) {
            return;
        }
        let Some(halves) = &self.halves else { return visit(best, self.plants.clone()) };
        let nearer = usize::from(at[self.axis] >= halves[1].bounds.min[self.axis]);
        halves[nearer].search(at, best, is_worth, visit);
        halves[1 - nearer].search(at, best, is_worth, visit);
    }

    /// The square of the distance to its bounds.
    fn gap(&self, at: DVec2) -> f64 {
        (self.bounds.min - at).max(at - self.bounds.max).max(DVec2::ZERO).length_squared()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_tree_finds_what_comparing_every_plant_finds() {
        let mut random = Random(1);
        for (count, distance) in [(0, 1.0), (1, 30.0), (2000, 0.5), (2000, 3.0), (2000, 60.0)] {
            let plants: Vec<_> =
                (0..count).map(|_| (random.in_disc() * 50.0, random.below(3) as u32)).collect();
            let neighbours = Neighbours::new(plants.clone(), distance);
            for at in (0..300).map(|_| random.in_disc() * 120.0) {
                let near = plants.iter().filter(|plant| plant.0.distance(at) < distance);
                assert_eq!(neighbours.lowest_near(at), near.clone().map(|plant| plant.1).min());
                let nearest = near.min_by(|a, b| a.0.distance(at).total_cmp(&b.0.distance(at)));
                assert_eq!(neighbours.nearest(at), nearest.copied());
            }
        }
    }
}
