//! Finds the boxes that lie near a box, seen from above, whatever their sizes.

use bake_bundle::Aabb;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A search looks at no more boxes in a cell than this, so that a pile in one spot takes linear time.
const CROWD: usize = 64;
/// Nor at more cells to each side of its centre.
const SPAN: i64 = 8;

/// A grid for each power of two. A box is in the one whose cells are just larger.
#[derive(Default)]
pub struct Nearby {
    grids: BTreeMap<i32, Grid>,
}

#[derive(Default)]
struct Grid {
    all: Vec<usize>,
    cells: FxHashMap<[i64; 2], Vec<usize>>,
}

impl Nearby {
    pub fn insert(&mut self, id: usize, bounds: Aabb<DVec3>) {
        let exponent = libm::frexp(bounds.width().max(1e-30)).1;
        let grid = self.grids.entry(exponent).or_default();
        grid.all.push(id);
        cells(bounds, exponent).for_each(|cell| grid.cells.entry(cell).or_default().push(id));
    }

    /// Fills `found` with the ids, in order, of boxes that may overlap `bounds`.
    pub fn search(&self, bounds: Aabb<DVec3>, found: &mut Vec<usize>) {
        found.clear();
        for (&exponent, grid) in &self.grids {
            if grid.all.len() <= CROWD {
                found.extend(&grid.all);
            } else {
                let near = cells(bounds, exponent).filter_map(|cell| grid.cells.get(&cell));
                found.extend(near.flat_map(|ids| ids.iter().rev().take(CROWD)));
            }
        }
        found.sort_unstable();
        found.dedup();
    }
}

fn cells(bounds: Aabb<DVec3>, exponent: i32) -> impl Iterator<Item = [i64; 2]> {
    let cell = |point: DVec3| {
        let limit = DVec2::splat(1e18);
        (point.xz() * libm::ldexp(1.0, -exponent)).floor().clamp(-limit, limit).as_i64vec2()
    };
    let center = cell(bounds.center());
    let (min, max) = (cell(bounds.min).max(center - SPAN), cell(bounds.max).min(center + SPAN));
    (min.x..=max.x).flat_map(move |x| (min.y..=max.y).map(move |z| [x, z]))
}
