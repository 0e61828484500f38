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
        let level_with = |[a, b]: &[DVec2; 2]| a.y.max(b.y) >= rect.min.y && a.y.min(b.y) <= rect.max.y;
        Self {
            capsules: capsules.copied().collect(),
            polygons: polygons.map(|edges| edges.iter().copied().filter(level_with).collect()).collect(),
        }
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
