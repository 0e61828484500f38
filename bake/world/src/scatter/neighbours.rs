//! The plants of other layers, and finding those near a place.

use super::area::Rect;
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
}

impl Occupancy {
    pub fn new<'a>(levels: TierLevels, spots: impl Iterator<Item = &'a Spot>) -> Self {
        let (places, poorest) = spots.map(|spot| (spot.at, spot.level)).unzip();
        Self { levels, places, poorest }
    }
}

/// Plants that are already there, for asking which are within one distance.
///
/// They are in a k-d tree, so a question costs about the same however wide the distance and however they are spread.
pub struct Neighbours {
    pub distance: f64,
    /// Each with the poorest level of the asking layer whose tiers all have it.
    plants: Vec<(DVec2, u16)>,
    root: Node,
}

struct Node {
    bounds: Rect,
    lowest: u16,
    plants: Range<usize>,
    halves: Option<Box<[Node; 2]>>,
}

impl Neighbours {
    pub fn new(mut plants: Vec<(DVec2, u16)>, distance: f64) -> Self {
        Self { distance, root: Node::new(&mut plants, 0), plants }
    }

    /// The lowest level of those nearer than the distance.
    pub fn lowest_near(&self, at: DVec2) -> Option<u16> {
        let mut lowest = u16::MAX;
        self.search(&self.root, at, &mut lowest);
        (lowest < u16::MAX).then_some(lowest)
    }

    /// The plants in an order that follows from their places alone, however their layer is batched.
    pub fn in_rows(&self) -> Vec<(DVec2, u16)> {
        let (mut plants, rect) = (self.plants.clone(), self.root.bounds);
        let rows_per_metre = 1.0 / (2.0 * self.distance).max(rect.size().y / (plants.len() + 1) as f64);
        let order = |&(at, level): &(DVec2, u16)| {
            (((at.y - rect.min.y) * rows_per_metre) as usize, at.x, at.y, level)
        };
        plants.sort_unstable_by(|a, b| order(a).partial_cmp(&order(b)).expect("places are finite"));
        plants
    }

    fn search(&self, node: &Node, at: DVec2, lowest: &mut u16) {
        let is_near = |other: DVec2| other.distance_squared(at) < self.distance * self.distance;
        if node.lowest >= *lowest || !is_near(node.nearest_to(at)) {
            return;
        }
        match node.halves.as_deref() {
            Some([a, b]) => {
                let is_a_nearer =
                    a.nearest_to(at).distance_squared(at) <= b.nearest_to(at).distance_squared(at);
                if is_a_nearer { [a, b] } else { [b, a] }
                    .into_iter()
                    .for_each(|half| self.search(half, at, lowest));
            }
            None => {
                let near = self.plants[node.plants.clone()].iter().filter(|plant| is_near(plant.0));
                *lowest = near.fold(*lowest, |lowest, plant| lowest.min(plant.1));
            }
        }
    }
}

impl Node {
    /// `first` is the index of `plants` among all.
    fn new(plants: &mut [(DVec2, u16)], first: usize) -> Self {
        let bounds: Rect = plants.iter().map(|plant| plant.0).collect();
        let (lowest, count) = (plants.iter().map(|plant| plant.1).min().unwrap_or(u16::MAX), plants.len());
        let halves = (count > LEAF).then(|| {
            let axis = bounds.size().max_position();
            plants.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            let (before, after) = plants.split_at_mut(count / 2);
            Box::new(rayon::join(|| Self::new(before, first), || Self::new(after, first + count / 2)).into())
        });
        Self { bounds, lowest, plants: first..first + count, halves }
    }

    fn nearest_to(&self, at: DVec2) -> DVec2 {
        at.max(self.bounds.min).min(self.bounds.max)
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
                (0..count).map(|_| (random.in_disc() * 50.0, random.below(3) as u16)).collect();
            let neighbours = Neighbours::new(plants.clone(), distance);
            for at in (0..300).map(|_| random.in_disc() * 120.0) {
                let near = plants.iter().filter(|plant| plant.0.distance(at) < distance);
                assert_eq!(neighbours.lowest_near(at), near.map(|plant| plant.1).min());
            }
        }
    }
}
