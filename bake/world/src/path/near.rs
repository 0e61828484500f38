//! Finds what is near a place, at a cost that does not grow with the length of a path or a shore.

use super::curve::{self, Curve};
use super::profile::mix;
use crate::scatter::Rect;
use crate::scatter::exclusion::ExclusionTree;
use bake_bundle::cover::Shapes;
use glam::{DVec2, UVec2, uvec2};

/// The most cells along a side of a [`Grid`].
const MAX_CELLS: f64 = 256.0;

/// For each cell, the items that may reach into it.
struct Grid<T> {
    bounds: Rect,
    side: f64,
    count: UVec2,
    cells: Vec<Vec<T>>,
}

impl<T: Copy> Grid<T> {
    /// Each item has a line, and how far from that it reaches.
    fn new(items: &[(T, [DVec2; 2], f64)]) -> Self {
        let around = |&(_, line, reach): &(T, [DVec2; 2], f64)| Rect::from_iter(line).grown(reach);
        let bounds = items.iter().map(around).collect::<Rect>().or_origin();
        let least_reach = items.iter().map(|item| item.2).reduce(f64::min).unwrap_or(1.0);
        let side = (bounds.longest_side() / MAX_CELLS).max(0.5 * least_reach).max(1e-3);
        let count = (bounds.size() / side).as_uvec2() + 1;
        let mut grid =
            Self { bounds, side, count, cells: vec![Vec::new(); count.element_product() as usize] };
        for item @ &(value, line, reach) in items {
            let [first, last] = around(item).corners().map(|at| grid.cell(at));
            for cell in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| uvec2(x, z))) {
                if curve::distance(line, bounds.min + (cell.as_dvec2() + 0.5) * side) <= reach + 0.71 * side {
                    grid.cells[(cell.y * count.x + cell.x) as usize].push(value);
                }
            }
        }
        grid
    }

    #[inline]
    fn cell(&self, at: DVec2) -> UVec2 {
        ((at - self.bounds.min) / self.side).as_uvec2().min(self.count - 1)
    }

    /// In the order in which they were given.
    #[inline]
    fn near(&self, at: DVec2) -> &[T] {
        if !self.bounds.holds(at) {
            return &[];
        }
        let cell = self.cell(at);
        &self.cells[(cell.y * self.count.x + cell.x) as usize]
    }
}

/// The distance to the edge of a path or a water.
pub struct Edge {
    reach: f64,
    /// Each with its radius, which for the side of a polygon is 0.
    lines: Vec<([DVec2; 2], f64)>,
    grid: Grid<u32>,
    polygons: ExclusionTree,
}

impl Edge {
    /// For a rectangle, `shapes` may be those [`Shapes::within`] `reach` of it.
    pub fn new(shapes: &Shapes, reach: f64) -> Self {
        let lines: Vec<_> = shapes.lines().collect();
        let items = (0..).zip(&lines).map(|(index, &(line, radius))| (index, line, radius + reach));
        let polygons = Shapes { capsules: Vec::new(), polygons: shapes.polygons.clone() };
        let polygons = ExclusionTree::new(&polygons, Rect::EVERYWHERE);
        Self { reach, grid: Grid::new(&Vec::from_iter(items)), lines, polygons }
    }

    /// In metres, negative inside, and no further from zero than its reach.
    pub fn distance(&self, at: DVec2) -> f64 {
        let (mut to_capsules, mut to_sides) = (self.reach, self.reach);
        for &index in self.grid.near(at) {
            let (line, radius) = self.lines[index as usize];
            let least = if radius > 0.0 { &mut to_capsules } else { &mut to_sides };
            *least = least.min(curve::distance(line, at) - radius);
        }
        to_capsules.min(if self.polygons.contain(at) { -to_sides } else { to_sides }).max(-self.reach)
    }
}

/// A place on a curve that is nearer to some point than those before and after it. Between the legs of a hairpin, a
/// point has one on each.
#[derive(Clone, Copy)]
pub struct Foot {
    pub curve: usize,
    /// It is `share` of the way from this point of the curve to the next.
    pub point: usize,
    pub share: f64,
    pub distance: f64,
}

impl Foot {
    /// Of something that has a value at each point of the curve.
    pub fn mix(self, value: impl Fn(usize) -> f64) -> f64 {
        mix(value(self.point), value(self.point + 1), self.share)
    }
}

/// Curves, for asking where a point is beside them.
pub struct Lines<'a> {
    curves: Vec<&'a Curve>,
    /// A curve and one of its points.
    grid: Grid<[u32; 2]>,
}

impl<'a> Lines<'a> {
    /// `reach` says how far to look from the line that begins at a point of a curve.
    pub fn new(curves: impl IntoIterator<Item = &'a Curve>, reach: impl Fn(usize, usize) -> f64) -> Self {
        let (curves, mut items) = (Vec::from_iter(curves), Vec::new());
        for (index, curve) in curves.iter().enumerate() {
            let item = |(point, line)| ([index as u32, point as u32], line, reach(index, point));
            items.extend(curve.lines().enumerate().map(item));
        }
        Self { curves, grid: Grid::new(&items) }
    }

    /// If not, `at` has no [`Self::feet`].
    #[inline]
    pub fn may_reach(&self, at: DVec2) -> bool {
        !self.grid.near(at).is_empty()
    }

    /// All that are within reach, and perhaps some more.
    #[inline]
    pub fn feet(&self, at: DVec2) -> impl Iterator<Item = Foot> {
        self.grid.near(at).iter().filter_map(move |&[curve, point]| {
            let (points, point) = (&self.curves[curve as usize].points, point as usize);
            let line = |from: usize| [points[from], points[from + 1]];
            let share = curve::share(line(point), at);
            let is_nearest = match share {
                ..0.0 => point == 0 || curve::share(line(point - 1), at) >= 1.0,
                1.0.. => point + 2 == points.len(),
                _ => true,
            };
            is_nearest.then(|| Foot {
                curve: curve as usize,
                point,
                share: share.clamp(0.0, 1.0),
                distance: curve::distance(line(point), at),
            })
        })
    }
}
