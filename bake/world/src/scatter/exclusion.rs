//! Discs, paths and polygons that a layer leaves empty.

use super::area::{Rect, point};
use crate::settings::{Exclusion, PathOrPoints};
use bake_build::{Error, Result};
use bake_bundle::cover::Shapes;
use glam::DVec2;

pub fn shapes(settings: &[Exclusion]) -> Result<Shapes> {
    let mut all = Shapes::default();
    Error::gather(settings.iter().enumerate().map(|(index, exclusion)| {
        add(&mut all, exclusion).map_err(|error| error.key(&["exclude", &index.to_string()]))
    }))?;
    Ok(all)
}

fn add(all: &mut Shapes, exclusion: &Exclusion) -> Result<()> {
    let too_few = |key, least| Error::new(format!("a {key} needs at least {least} points")).key(&[key]);
    let Exclusion { center, radius, polygon, path, width, water, margin } = exclusion;
    match (center, radius, polygon, path, width, water, margin) {
        (_, Some(radius), None, None, None, None, None) => {
            all.capsules.push(([center.map_or(DVec2::ZERO, point); 2], radius.0));
        }
        // These are found by their names: see `LandmarkLimits`.
        (None, None, None, Some(PathOrPoints::Name(_)), None, None, _)
        | (None, None, None, None, None, Some(_), _) => {}
        (None, None, None, Some(PathOrPoints::Points(path)), Some(width), None, None) => {
            if path.len() < 2 {
                return Err(too_few("path", 2));
            }
            all.capsules.extend(path.array_windows().map(|ends| (ends.map(point), 0.5 * width.0)));
        }
        (None, None, Some(corners), None, None, None, None) => {
            if corners.len() < 3 {
                return Err(too_few("polygon", 3));
            }
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            all.polygons.push(edges.map(|(&from, &to)| [from, to].map(point)).collect());
        }
        _ => {
            return Err(Error::new("these keys do not make one shape")
                .hint("write `{ center, radius }`, `{ polygon }`, `{ path = NAME, margin }`, `{ water = NAME, margin }` or `{ path = POINTS, width }`"));
        }
    }
    Ok(())
}

/// Exclusions by place, so that a long river costs a dart no more than a short one.
pub enum ExclusionTree {
    Leaf(Shapes),
    /// An axis, and the value on it where the second half begins.
    Halves(usize, f64, Box<[Self; 2]>),
}

impl ExclusionTree {
    /// It answers for `rect`.
    pub fn new(all: &Shapes, rect: Rect) -> Self {
        let own = all.within(rect);
        let bounds: Rect = own.lines().map(|(ends, radius)| Rect::from_iter(ends).grown(radius)).collect();
        Self::divide(own, rect.intersection(bounds.grown(1.0)), 12)
    }

    fn divide(own: Shapes, rect: Rect, depth: u32) -> Self {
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
