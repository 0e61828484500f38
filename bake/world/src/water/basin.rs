//! A lake's basin: the corners of the terrain that are under its level and joined to its centre, and their shore.

use crate::terrain::Sampled;
use bake_bundle::ground::{Ground, SQUARE};
use bake_bundle::tiles::Rect;
use glam::{DVec2, IVec2, UVec2, ivec2};
use rayon::prelude::*;
use std::collections::VecDeque;

/// Where a lake reaches the end of the terrain, its outline is closed this many metres beyond.
const BEYOND: f64 = 1000.0;
/// From a corner to those that it shares a triangle with.
const NEIGHBOURS: [IVec2; 6] =
    [ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 0), ivec2(-1, -1), ivec2(0, -1)];

pub struct Basin {
    pub level: f64,
    /// In metres.
    pub deepest: f64,
    squares: IVec2,
    /// A bit for each corner, X fastest.
    flooded: Vec<u64>,
    /// The least and greatest corner that is flooded. The first is the greater if none is.
    pub extent: [IVec2; 2],
}

/// A piece of a lake's outline.
pub struct Side {
    pub ends: [DVec2; 2],
    /// Whether land begins there, and not a river or the end of the terrain.
    pub is_shore: bool,
}

impl Basin {
    /// Water spreads from the square under `center`, to the places that `may_flood`.
    pub fn flood(ground: &Sampled, level: f64, center: DVec2, may_flood: impl Fn(DVec2) -> bool) -> Self {
        let words = (ground.squares + 1).as_usizevec2().element_product().div_ceil(64);
        let squares = ground.squares.as_ivec2();
        let mut basin = Self {
            level,
            deepest: 0.0,
            squares,
            flooded: vec![0; words],
            extent: [squares + 1, IVec2::NEG_ONE],
        };
        let mut pending: VecDeque<_> = corners_under(ground, center).collect();
        while let Some(corner) = pending.pop_front() {
            let Some(index) = basin.index(corner).filter(|_| !basin.has(corner)) else { continue };
            let depth = level - ground.height(corner.as_uvec2());
            if depth > 0.0 && may_flood(ground.place(corner.as_dvec2())) {
                basin.deepest = basin.deepest.max(depth);
                basin.flooded[index / 64] |= 1 << (index % 64);
                basin.extent = [basin.extent[0].min(corner), basin.extent[1].max(corner)];
                pending.extend(NEIGHBOURS.iter().map(|&step| corner + step).filter(|&next| !basin.has(next)));
            }
        }
        basin
    }

    #[inline]
    pub fn has(&self, corner: IVec2) -> bool {
        self.index(corner).is_some_and(|index| self.flooded[index / 64] >> (index % 64) & 1 == 1)
    }

    /// `ground` is what it was flooded on.
    pub fn covers(&self, ground: &Sampled, at: DVec2) -> bool {
        corners_under(ground, at).any(|corner| self.has(corner)) && ground.height_at(at) < self.level
    }

    pub fn reaches_the_edge(&self) -> bool {
        self.extent[0].min_element() == 0 || self.extent[1].cmpeq(self.squares).any()
    }

    /// A side for each triangle that is partly flooded. Those that meet do so to the bit. `ground` has the rivers' beds.
    pub fn outline(&self, ground: &Sampled) -> Vec<Side> {
        let crossing = |wet: IVec2, dry: IVec2| {
            let [from, to] = [wet, dry].map(|corner| ground.place(corner.as_dvec2()));
            let outward = dry - dry.clamp(IVec2::ZERO, self.squares);
            if outward != IVec2::ZERO {
                return (from + BEYOND * outward.as_dvec2(), false);
            }
            match [wet, dry].map(|corner| self.level - ground.height(corner.as_uvec2())) {
                [_, beyond] if beyond > 0.0 => (to, false),
                [depth, _] if depth <= 0.0 => (from, true),
                [depth, beyond] => (from.lerp(to, depth / (depth - beyond)), true),
            }
        };
        let side = |corners: [IVec2; 3]| {
            let edges = (0..3).map(|i| [corners[i], corners[(i + 1) % 3]]);
            let mut crossings = edges
                .filter(|&[a, b]| self.has(a) != self.has(b))
                .map(|[a, b]| if self.has(a) { crossing(a, b) } else { crossing(b, a) });
            let (first, second) = (crossings.next()?, crossings.next()?);
            Some(Side { ends: [first.0, second.0], is_shore: first.1 && second.1 })
        };
        let [first, last] = [self.extent[0] - 1, self.extent[1]];
        let row = |z| (first.x..=last.x).flat_map(move |x| triangles(ivec2(x, z))).filter_map(side);
        (first.y..=last.y).into_par_iter().flat_map_iter(row).collect()
    }

    #[inline]
    fn index(&self, corner: IVec2) -> Option<usize> {
        let is_inside = corner.cmpge(IVec2::ZERO).all() && corner.cmple(self.squares).all();
        is_inside.then(|| corner.y as usize * (self.squares.x as usize + 1) + corner.x as usize)
    }
}

/// The terrain's own two, of the square whose least corner this is.
pub fn triangles(square: IVec2) -> [[IVec2; 3]; 2] {
    [0, 3].map(|first| [0, 1, 2].map(|i| square + UVec2::from(SQUARE[first + i]).as_ivec2()))
}

fn corners_under(ground: &Sampled, at: DVec2) -> impl Iterator<Item = IVec2> + use<> {
    let [first, last] = Ground::corners_around(ground.size, ground.squares, Rect { min: at, max: at })
        .map(|corner| corner.as_ivec2());
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| ivec2(x, z)))
}
