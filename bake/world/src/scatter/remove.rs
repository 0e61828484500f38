//! `remove`: takes away the plant nearest to each point.

use super::neighbours::Neighbours;
use crate::tiers::{REMOVED, Spot};
use glam::DVec2;

/// A point of `remove`, and how far from it its plant may stand.
#[derive(Clone, Copy)]
pub struct Removal {
    pub at: DVec2,
    pub reach: f64,
}

/// Marks the plants as [`REMOVED`], and returns the points that have none in reach.
pub fn remove<'a>(spots: impl Iterator<Item = &'a mut Spot>, removals: &[Removal]) -> Vec<DVec2> {
    let Some(reach) = removals.iter().map(|removal| removal.reach).reduce(f64::max) else {
        return Vec::new();
    };
    let points = Neighbours::of(removals.iter().map(|removal| removal.at), reach);
    let mut spots: Vec<_> = spots.filter(|spot| points.lowest_near(spot.at).is_some()).collect();
    let plants = Neighbours::new(spots.iter().map(|spot| spot.at).zip(0..).collect(), reach);
    let missed = removals.iter().filter(|removal| {
        let nearest = plants.nearest(removal.at).filter(|(at, _)| at.distance(removal.at) < removal.reach);
        nearest.inspect(|&(_, index)| spots[index as usize].level = REMOVED).is_none()
    });
    missed.map(|removal| removal.at).collect()
}

/// What the artist should know of the points that had no plant.
pub fn missed_note(layer: &str, missed: &[DVec2]) -> Option<String> {
    let (first, others) = missed.split_first()?;
    let others =
        if others.is_empty() { String::new() } else { format!(" or at {} more of its points", others.len()) };
    Some(format!("layer `{layer}` has no plant to `remove` at [{}, {}]{others}", first.x, first.y))
}
