//! Discs, paths and polygons on the ground.

use crate::tiles::Rect;
use glam::DVec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shapes {
    /// A line and a radius. A disc is a line of no length, and a path is one for each of its stretches.
    pub capsules: Vec<([DVec2; 2], f64)>,
    /// The edges of each.
    pub polygons: Vec<Vec<[DVec2; 2]>>,
}

impl Shapes {
    /// Only what matters inside `rect`.
    pub fn within(&self, rect: Rect) -> Self {
        let touches = |other: Rect| other.min.cmple(rect.max).all() && other.max.cmpge(rect.min).all();
        let capsules =
            self.capsules.iter().filter(|(ends, radius)| touches(Rect::from_iter(*ends).grown(*radius)));
        let polygons =
            self.polygons.iter().filter(|edges| touches(edges.as_flattened().iter().copied().collect()));
        let polygons = polygons.map(|edges| cut(edges, rect)).filter(|edges| !edges.is_empty());
        Self { capsules: capsules.copied().collect(), polygons: polygons.collect() }
    }

    /// Every capsule and edge, with its radius.
    pub fn lines(&self) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        self.capsules.iter().copied().chain(self.polygons.iter().flatten().map(|&edge| (edge, 0.0)))
    }

    #[inline]
    pub fn contain(&self, at: DVec2) -> bool {
        let in_capsule = |&([from, to], radius): &([DVec2; 2], f64)| {
            let (line, offset) = (to - from, at - from);
            let along = if line == DVec2::ZERO { 0.0 } else { offset.dot(line) / line.dot(line) };
            (offset - line * along.clamp(0.0, 1.0)).length_squared() <= radius * radius
        };
        // A point is inside a polygon if a ray from it crosses an odd number of edges.
        let crosses = |[a, b]: &&[DVec2; 2]| {
            (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        self.capsules.iter().any(in_capsule)
            || self.polygons.iter().any(|edges| edges.iter().filter(crosses).count() % 2 == 1)
    }
}

/// A polygon that holds the same points of `rect`. Of edges beside it, all that counts is where along Z they leave an odd
/// number of ends. So a lake's far shore becomes one edge, and reshaping that changes nothing here.
fn cut(edges: &[[DVec2; 2]], rect: Rect) -> Vec<[DVec2; 2]> {
    let (outer, mut kept, mut ends) = (rect.grown(1.0), Vec::new(), [Vec::new(), Vec::new()]);
    for &[a, b] in edges.iter().filter(|[a, b]| a.y.max(b.y) >= outer.min.y && a.y.min(b.y) <= outer.max.y) {
        match [a.x.max(b.x) < outer.min.x, a.x.min(b.x) > outer.max.x].iter().position(|&is_beside| is_beside)
        {
            Some(side) => ends[side].extend([a.y, b.y].map(|z| z.max(outer.min.y).min(outer.max.y))),
            None => kept.push([a, b]),
        }
    }
    for (mut ends, x) in ends.into_iter().zip([outer.min.x, outer.max.x]) {
        ends.sort_by(f64::total_cmp);
        let odd: Vec<_> =
            ends.chunk_by(|a, b| a == b).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect();
        kept.extend(odd.as_chunks().0.iter().map(|pair: &[f64; 2]| pair.map(|z| DVec2::new(x, z))));
    }
    kept
}
