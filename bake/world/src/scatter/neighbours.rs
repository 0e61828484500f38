//! Finding the plants near a place.

use super::area::Rect;
use glam::{DVec2, UVec2};

/// Plants that are already there, for asking which are within one distance.
///
/// They are sorted into strips, and by X within each. Unlike a grid's, this memory does not depend on how
/// they are spread.
pub struct Neighbours {
    pub distance: f64,
    /// Each with the poorest level of the asking layer whose tiers all have it.
    pub plants: Vec<(DVec2, u16)>,
    first_z: f64,
    strips_per_metre: f64,
    /// Where each strip starts in `plants`, and where the last ends.
    starts: Vec<usize>,
}

impl Neighbours {
    pub fn new(mut plants: Vec<(DVec2, u16)>, distance: f64) -> Self {
        let rect = Rect::holding(plants.iter().map(|plant| plant.0));
        let strips_per_metre = 1.0 / (2.0 * distance).max(rect.size().y / (plants.len() + 1) as f64);
        let strip = |at: DVec2| ((at.y - rect.least.y) * strips_per_metre) as usize;
        let order = |at: DVec2| (strip(at), at.x, at.y);
        plants.sort_by(|a, b| order(a.0).partial_cmp(&order(b.0)).expect("places are finite"));
        let strips = plants.last().map_or(0, |last| strip(last.0) + 1);
        let starts = (0..=strips).map(|i| plants.partition_point(|plant| strip(plant.0) < i)).collect();
        Self { distance, plants, first_z: rect.least.y, strips_per_metre, starts }
    }

    /// The levels of those nearer than the distance.
    pub fn near(&self, at: DVec2) -> impl Iterator<Item = u16> {
        let strip = |z: f64| ((z - self.first_z) * self.strips_per_metre) as usize;
        let (first, last) = (strip(at.y - self.distance), strip(at.y + self.distance));
        let strips = self.starts.array_windows().take(last.saturating_add(1)).skip(first);
        let candidates = strips.flat_map(move |&[start, end]| {
            let strip = &self.plants[start..end];
            let from = strip.partition_point(|plant| plant.0.x < at.x - self.distance);
            strip[from..].iter().take_while(move |plant| plant.0.x <= at.x + self.distance)
        });
        candidates
            .filter(move |plant| plant.0.distance_squared(at) < self.distance * self.distance)
            .map(|p| p.1)
    }
}

/// A grid over one tile that takes points for as long as they keep their distance.
pub struct Spacing {
    distance: f64,
    corner: DVec2,
    cells_per_metre: f64,
    cells: UVec2,
    /// For each cell its newest point, and for each point the one before it in its cell.
    newest: Vec<u32>,
    points: Vec<(DVec2, u32)>,
}

impl Spacing {
    const NONE: u32 = u32::MAX;

    /// For about `expected` points in `rect`.
    pub fn new(rect: Rect, distance: f64, expected: usize) -> Self {
        let (size, cells) = (rect.size(), 2.0 * expected.max(1) as f64);
        let cell =
            (size.element_product() / cells).sqrt().max(size.max_element() / cells).max(1.5 * distance);
        let cells = (size / cell).as_uvec2() + 1;
        let (newest, points) =
            (vec![Self::NONE; cells.element_product() as usize], Vec::with_capacity(expected));
        Self { distance, corner: rect.least, cells_per_metre: 1.0 / cell, cells, newest, points }
    }

    pub fn insert(&mut self, at: DVec2) {
        let cell = self.cell(at);
        let newest = &mut self.newest[(cell.y * self.cells.x + cell.x) as usize];
        self.points.push((at, *newest));
        *newest = self.points.len() as u32 - 1;
    }

    pub fn has_room(&self, at: DVec2) -> bool {
        let (first, last) = (self.cell(at - self.distance), self.cell(at + self.distance));
        for row in (first.y..last.y + 1).map(|y| y * self.cells.x) {
            for mut next in self.newest[(row + first.x) as usize..=(row + last.x) as usize].iter().copied() {
                while let Some(&(point, before)) = self.points.get(next as usize) {
                    if point.distance_squared(at) < self.distance * self.distance {
                        return false;
                    }
                    next = before;
                }
            }
        }
        true
    }

    fn cell(&self, at: DVec2) -> UVec2 {
        ((at - self.corner) * self.cells_per_metre).as_uvec2().min(self.cells - 1)
    }
}
