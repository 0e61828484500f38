//! Triangles to rows of pixels.

use super::{Grid, RasterMesh, Surface, Vertex};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use std::ops::{Add, Mul, Range, Sub};

/// Texels are stepped through in fixed point, with this many bits of fraction.
const FRACTION: u32 = 16;

/// One row of one triangle.
pub(super) struct Span<'a> {
    pub triangle: u32,
    /// Indices into the picture.
    pub pixels: Range<usize>,
    /// At the first pixel, and the change from one to the next.
    depth: [f32; 2],
    /// What the test reads, likewise.
    place: [Vec3; 2],
    test: Test<'a>,
}

/// A triangle's alpha test.
#[derive(Clone, Copy)]
enum Test<'a> {
    Always,
    /// The usual leaf: within one copy of its texture, and of one vertex alpha. It reads a place in texels.
    Plain {
        alpha: &'a Grid<u8>,
        least: u32,
    },
    /// It reads a UV and the vertices' alpha.
    General {
        surface: &'a Surface,
        cutoff: f32,
    },
}

impl<'a> Test<'a> {
    /// With what it reads at each corner.
    #[inline]
    fn new(surface: &'a Surface, corners: impl FnOnce() -> [&'a Vertex; 3]) -> (Self, [Vec3; 3]) {
        let Some(cutoff) = surface.cutoff else { return (Self::Always, [Vec3::ZERO; 3]) };
        let places @ [a, b, c] = corners().map(|vertex| vertex.uv.extend(vertex.color.w));
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        match &surface.map {
            Some(map)
                if low.z == high.z && low.xy().min_element() > -1e-3 && high.xy().max_element() < 1.001 =>
            {
                let scale = (map.alpha().size << FRACTION).as_vec2().extend(0.0);
                let least = (cutoff / low.z * 255.0 + 0.999) as u32;
                (Self::Plain { alpha: map.alpha(), least }, places.map(|place| place * scale))
            }
            _ => (Self::General { surface, cutoff }, places),
        }
    }
}

impl Span<'_> {
    /// Calls `visit` with an item for each pixel, its depth, and whether it passes the alpha test.
    /// Among leaves that is a toss of a coin, so `visit` does well not to branch on it.
    #[inline]
    pub fn each<T>(&self, items: impl Iterator<Item = T>, mut visit: impl FnMut(T, u32, bool)) {
        let (mut depth, slope) = (self.depth[0] as u32, self.depth[1] as i32);
        let mut visit = |item, passes| {
            visit(item, depth, passes);
            depth = depth.wrapping_add_signed(slope);
        };
        match self.test {
            Test::Always => items.for_each(|item| visit(item, true)),
            Test::Plain { alpha, least } => {
                let [mut place, step] = self.place.map(|place| place.xy().as_ivec2());
                for item in items {
                    let IVec2 { x, y } = place >> FRACTION;
                    let texel = alpha.values.get((y * alpha.size.x as i32 + x) as usize);
                    visit(item, texel.is_some_and(|&texel| u32::from(texel) >= least));
                    place = place.wrapping_add(step);
                }
            }
            Test::General { surface, cutoff } => {
                for (step, item) in items.enumerate() {
                    let place = self.place[0] + self.place[1] * step as f32;
                    visit(item, surface.alpha(place.xy()) * place.z >= cutoff);
                }
            }
        }
    }
}

impl RasterMesh {
    /// Calls `visit` with each row of each triangle in order. `projected` has pixels in X and Y, and depths in Z.
    #[inline]
    pub(super) fn spans(&self, projected: &[Vec3], size: UVec2, cull: bool, mut visit: impl FnMut(&Span)) {
        for (triangle, &indices) in (0..).zip(&self.triangles) {
            let [a, b, c] = indices.map(|index| projected[index as usize]);
            let rows = centres(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), size.y);
            if rows.is_empty() || centres(a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x), size.x).is_empty() {
                continue;
            }
            let (plane, surface) = (Plane::new([a, b, c]), self.surface(indices));
            if !plane.scale.is_finite() || (cull && plane.is_back() && !surface.double_sided) {
                continue;
            }
            let (test, places) = Test::new(surface, || indices.map(|index| &self.vertices[index as usize]));
            let (depth, place) = (plane.slopes([a.z, b.z, c.z]), plane.slopes(places));
            let edges = Edges::new([a.xy(), b.xy(), c.xy()]);
            for row in rows {
                let [left, right] = edges.at(row as f32 + 0.5);
                let columns = centres(left, right, size.x);
                if columns.is_empty() {
                    continue;
                }
                let from = Vec2::new(columns.start as f32, row as f32) + 0.5 - a.xy();
                let first = (row * size.x + columns.start) as usize;
                visit(&Span {
                    triangle,
                    pixels: first..first + columns.len(),
                    depth: [depth[0] + depth[1] * from.x + depth[2] * from.y, depth[1]],
                    place: [place[0] + place[1] * from.x + place[2] * from.y, place[1]],
                    test,
                });
            }
        }
    }
}

/// The pixels, of `count`, whose centres are above `low` and not above `high`.
#[inline]
fn centres(low: f32, high: f32, count: u32) -> Range<u32> {
    (low + 0.5) as u32..((high + 0.5) as u32).min(count)
}

/// A triangle's edges, each from its upper end, so that two triangles agree on the edge that they share.
struct Edges {
    top: Vec2,
    middle: Vec2,
    /// Top to bottom, top to middle, middle to bottom.
    slopes: [f32; 3],
}

impl Edges {
    #[inline]
    fn new([a, b, c]: [Vec2; 3]) -> Self {
        let ordered = |a: Vec2, b: Vec2| if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b) = ordered(a, b);
        let (b, bottom) = ordered(b, c);
        let (top, middle) = ordered(a, b);
        let slopes = [bottom - top, middle - top, bottom - middle].map(|edge| edge.x / edge.y.max(1e-12));
        Self { top, middle, slopes }
    }

    /// The left and right end of the row at height `y`.
    #[inline]
    fn at(&self, y: f32) -> [f32; 2] {
        let along = |from: Vec2, slope: f32| from.x + (y - from.y) * slope;
        let long = along(self.top, self.slopes[0]);
        let short = if y <= self.middle.y {
            along(self.top, self.slopes[1])
        } else {
            along(self.middle, self.slopes[2])
        };
        if long < short { [long, short] } else { [short, long] }
    }
}

/// Interpolates over a projected triangle.
pub(super) struct Plane {
    pub sides: [Vec2; 2],
    /// One over twice the signed area.
    pub scale: f32,
}

impl Plane {
    #[inline]
    pub fn new([a, b, c]: [Vec3; 3]) -> Self {
        let sides = [(b - a).xy(), (c - a).xy()];
        Self { sides, scale: 1.0 / sides[0].perp_dot(sides[1]) }
    }

    /// Y points down, so a front face has a negative area.
    pub fn is_back(&self) -> bool {
        self.scale > 0.0
    }

    /// The value at the first corner, and its change per pixel to the right and down.
    #[inline]
    fn slopes<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>>(
        &self,
        [a, b, c]: [T; 3],
    ) -> [T; 3] {
        let [first, second] = self.sides.map(|side| side * self.scale);
        [a, (b - a) * second.y - (c - a) * first.y, (c - a) * first.x - (b - a) * second.x]
    }
}
