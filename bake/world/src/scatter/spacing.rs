//! Keeps darts apart: one stays unless an earlier one that stayed is too near.
//!
//! That earlier one may hang on one before it, and so on, but such chains are short. So a rectangle is settled
//! with a margin around it. Darts at the margin's edge are in doubt, and so is whatever hangs on them; if doubt
//! reaches the rectangle, the margin grows. The result is that of the whole plane, however it is cut up.

use super::area::Rect;
use super::darts::{Dart, in_order};
use glam::{DVec2, UVec2};

/// Less than a step of any grid. It only keeps two plants off one place, where they would be exact twins.
pub const NO_SPACING: f64 = 1e-4;

/// The darts of `rect` that stay, earliest first. `gather` gives those that fall in a rectangle before `time`.
pub fn settle(rect: Rect, spacing: f64, time: f64, mut gather: impl FnMut(Rect) -> Vec<Dart>) -> Vec<Dart> {
    // Measured: under one rectangle in a hundred needs more.
    let mut margin = spacing * (2.5 + 2.0 * spacing * time.sqrt()).min(5.0);
    'wider: loop {
        let outer = rect.grown(margin);
        let (darts, sure) = (in_order(&gather(outer), time), outer.grown(-spacing));
        let (mut grid, mut stayed) = (Grid::new(outer, spacing, darts.len()), Vec::new());
        for dart in darts {
            let is_doubtful = match grid.room(dart.at) {
                Room::Taken => continue,
                Room::Doubtful => true,
                Room::Free => !sure.holds(dart.at),
            };
            grid.insert(dart.at, is_doubtful);
            if rect.holds(dart.at) {
                if is_doubtful {
                    margin *= 1.5;
                    continue 'wider;
                }
                stayed.push(dart);
            }
        }
        return stayed;
    }
}

enum Room {
    Free,
    Doubtful,
    Taken,
}

/// The darts so far, by cell.
struct Grid {
    distance: f64,
    cells_per_metre: f64,
    cells: UVec2,
    /// For each cell its newest point that is sure, and its newest in doubt.
    newest: Vec<[u32; 2]>,
    /// Each with the one before it in its list.
    points: Vec<(DVec2, u32)>,
    rect: Rect,
    /// No point in doubt is near it.
    calm: Rect,
}

impl Grid {
    const NONE: u32 = u32::MAX;

    /// For at most `expected` points in `rect`.
    fn new(rect: Rect, distance: f64, expected: usize) -> Self {
        let (size, cells) = (rect.size(), 4.0 * expected.max(1) as f64);
        let cell =
            (size.element_product() / cells).sqrt().max(size.max_element() / cells).max(2.0 * distance);
        let cells = (size / cell).as_uvec2() + 1;
        let newest = vec![[Self::NONE; 2]; cells.element_product() as usize];
        let points = Vec::with_capacity(expected);
        Self { distance, cells_per_metre: 1.0 / cell, cells, newest, points, rect, calm: rect }
    }

    fn insert(&mut self, at: DVec2, is_doubtful: bool) {
        let cell = self.cell(at);
        let newest = &mut self.newest[(cell.y * self.cells.x + cell.x) as usize][usize::from(is_doubtful)];
        self.points.push((at, *newest));
        *newest = self.points.len() as u32 - 1;
        if is_doubtful {
            let depth = (at - self.rect.min).min(self.rect.max - at).min_element();
            self.calm = self.calm.intersection(self.rect.grown(-depth - self.distance));
        }
    }

    fn room(&self, at: DVec2) -> Room {
        let (first, last) = (self.cell(at - self.distance), self.cell(at + self.distance));
        let has_near = |list: usize| {
            for row in (first.y..last.y + 1).map(|y| y * self.cells.x) {
                for newest in &self.newest[(row + first.x) as usize..(row + last.x) as usize + 1] {
                    let mut next = newest[list];
                    while let Some(&(point, before)) = self.points.get(next as usize) {
                        if point.distance_squared(at) < self.distance * self.distance {
                            return true;
                        }
                        next = before;
                    }
                }
            }
            false
        };
        match has_near(0) {
            true => Room::Taken,
            false if !self.calm.holds(at) && has_near(1) => Room::Doubtful,
            false => Room::Free,
        }
    }

    fn cell(&self, at: DVec2) -> UVec2 {
        ((at - self.rect.min) * self.cells_per_metre).as_uvec2().min(self.cells - 1)
    }
}
