//! Keeps the plants of one layer apart.

use super::area::Rect;
use glam::{DVec2, UVec2};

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
        Self { distance, corner: rect.min, cells_per_metre: 1.0 / cell, cells, newest, points }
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
