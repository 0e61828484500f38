//! Discs, paths and polygons that a layer leaves empty.

use super::area::{Rect, point};
use crate::settings::Exclusion;
use bake_build::{Error, Result};
use glam::DVec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exclusions {
    /// A line and a radius. A disc is a line of no length, and a path is one for each of its stretches.
    pub capsules: Vec<([DVec2; 2], f64)>,
    /// The edges of each.
    pub polygons: Vec<Vec<[DVec2; 2]>>,
}

impl Exclusions {
    pub fn new(settings: &[Exclusion]) -> Result<Self> {
        let mut all = Self::default();
        Error::gather(settings.iter().enumerate().map(|(index, exclusion)| {
            all.add(exclusion).map_err(|error| error.key(&["exclude", &index.to_string()]))
        }))?;
        Ok(all)
    }

    fn add(&mut self, exclusion: &Exclusion) -> Result<()> {
        let too_few = |key, least| Error::new(format!("a {key} needs at least {least} points")).key(&[key]);
        match exclusion {
            Exclusion { center, radius: Some(radius), polygon: None, path: None, width: None } => {
                self.capsules.push(([center.map_or(DVec2::ZERO, point); 2], radius.0));
            }
            Exclusion { center: None, radius: None, polygon: None, path: Some(path), width: Some(width) } => {
                if path.len() < 2 {
                    return Err(too_few("path", 2));
                }
                self.capsules.extend(path.array_windows().map(|ends| (ends.map(point), 0.5 * width.0)));
            }
            Exclusion { center: None, radius: None, polygon: Some(corners), path: None, width: None } => {
                if corners.len() < 3 {
                    return Err(too_few("polygon", 3));
                }
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                self.polygons.push(edges.map(|(&from, &to)| [from, to].map(point)).collect());
            }
            _ => {
                return Err(Error::new("these keys do not make one shape")
                    .hint("write `{ center, radius }`, `{ polygon }` or `{ path, width }`"));
            }
        }
        Ok(())
    }

    /// Only what matters inside `rect`.
    pub fn within(&self, rect: Rect) -> Self {
        let touches = |other: Rect| !other.intersection(rect).is_empty();
        let capsules =
            self.capsules.iter().filter(|(ends, radius)| touches(Rect::from_iter(*ends).grown(*radius)));
        let polygons = self
            .polygons
            .iter()
            .filter(|edges| touches(Rect::from_iter(edges.as_flattened().iter().copied())));
        let level_with = |[a, b]: &[DVec2; 2]| a.y.max(b.y) >= rect.min.y && a.y.min(b.y) <= rect.max.y;
        Self {
            capsules: capsules.copied().collect(),
            polygons: polygons.map(|edges| edges.iter().copied().filter(level_with).collect()).collect(),
        }
    }

    fn lines(&self) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        self.capsules.iter().copied().chain(self.polygons.iter().flatten().map(|&edge| (edge, 0.0)))
    }

    fn contain(&self, at: DVec2) -> bool {
        let in_capsule = |&([from, to], radius): &([DVec2; 2], f64)| {
            let along = (at - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            at.distance_squared(from.lerp(to, along.clamp(0.0, 1.0))) <= radius * radius
        };
        // A point is inside a polygon if a ray from it crosses an odd number of edges.
        let crosses = |[a, b]: &&[DVec2; 2]| {
            (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        self.capsules.iter().any(in_capsule)
            || self.polygons.iter().any(|edges| edges.iter().filter(crosses).count() % 2 == 1)
    }
}

/// Exclusions by place, so that a long river costs a dart no more than a short one.
pub enum ExclusionTree {
    Leaf(Exclusions),
    /// An axis, and the value on it where the second half begins.
    Halves(usize, f64, Box<[Self; 2]>),
}

impl ExclusionTree {
    /// It answers for `rect`.
    pub fn new(all: &Exclusions, rect: Rect) -> Self {
        let own = all.within(rect);
        let bounds: Rect = own.lines().map(|(ends, radius)| Rect::from_iter(ends).grown(radius)).collect();
        Self::divide(own, rect.intersection(bounds.grown(1.0)), 12)
    }

    fn divide(own: Exclusions, rect: Rect, depth: u32) -> Self {
        if depth == 0 || own.lines().nth(4).is_none() {
            return Self::Leaf(own);
        }
        let (axis, halves) = (rect.size().max_position(), rect.halves());
        let trees = halves.map(|half| Self::divide(own.within(half), half, depth - 1));
        Self::Halves(axis, halves[1].min[axis], Box::new(trees))
    }

    pub fn contain(&self, at: DVec2) -> bool {
        match self {
            Self::Leaf(exclusions) => exclusions.contain(at),
            Self::Halves(axis, middle, halves) => halves[usize::from(at[*axis] >= *middle)].contain(at),
        }
    }
}
