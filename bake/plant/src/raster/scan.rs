//! Triangles to rows of pixels.

use super::{Grid, RasterMesh, Surface, Vertex};
use glam::{IVec3, UVec2, Vec2, Vec3, Vec3Swizzles, ivec2, vec3};
use std::ops::{Add, Mul, Range, Sub};

/// Texels are stepped through in fixed point, with this many bits of fraction.
pub(super) const FRACTION: u32 = 16;

/// One row of one triangle.
pub(super) struct Span<'a> {
    pub triangle: u32,
    /// Indices into the picture.
    pub pixels: Range<usize>,
    /// The depth, and the column and row of a plain test's texel, at the first pixel.
    pub first: IVec3,
    /// Their change from one pixel to the next.
    pub step: IVec3,
    pub test: Test<'a>,
    /// The first pixel, from the triangle's first corner, and the slopes of what a general test reads.
    from: Vec2,
    place: &'a [Vec3; 3],
}

/// A triangle's alpha test.
#[derive(Clone, Copy)]
pub(super) enum Test<'a> {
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
    #[inline(always)]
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
    #[inline(always)]
    pub fn each<T>(&self, items: impl Iterator<Item = T>, mut visit: impl FnMut(T, u32, bool)) {
        let mut at = self.first;
        let items = items.map(|item| {
            let next = at.wrapping_add(self.step);
            (item, std::mem::replace(&mut at, next))
        });
        match self.test {
            Test::Always => items.for_each(|(item, at)| visit(item, at.x as u32, true)),
            Test::Plain { alpha, least } => {
                for (item, at) in items {
                    let index = (at.z >> FRACTION) * alpha.size.x as i32 + (at.y >> FRACTION);
                    let texel = alpha.values.get(index as usize);
                    visit(item, at.x as u32, texel.is_some_and(|&texel| u32::from(texel) >= least));
                }
            }
            Test::General { surface, cutoff } => {
                let first = at_offset(self.place, self.from);
                for (step, (item, at)) in items.enumerate() {
                    let place = first + self.place[1] * step as f32;
                    visit(item, at.x as u32, surface.alpha(place.xy()) * place.z >= cutoff);
                }
            }
        }
    }
}

#[inline(always)]
fn at_offset([value, across, down]: &[Vec3; 3], offset: Vec2) -> Vec3 {
    value + across * offset.x + down * offset.y
}

impl RasterMesh {
    /// Calls `visit` with each row of each triangle in order. `projected` has pixels in X and Y, and depths in Z.
    #[inline(always)]
    pub(super) fn spans(&self, projected: &[Vec3], size: UVec2, cull: bool, mut visit: impl FnMut(&Span)) {
        for (triangle, &indices) in (0..).zip(&self.triangles) {
            let [a, b, c] = [0, 1, 2].map(|corner| projected[indices[corner] as usize]);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let (rows, all) = (rows(low.y, high.y, size.y), centres(low.x, high.x, size.x));
            if rows.is_empty() | all.is_empty() {
                continue;
            }
            let (plane, surface) = (Plane::new([a, b, c]), self.surface(indices));
            if !plane.scale.is_finite() || (cull && !surface.double_sided && plane.is_back()) {
                continue;
            }
            let (test, [p, q, r]) =
                Test::new(surface, || indices.map(|index| &self.vertices[index as usize]));
            let (place, corner) =
                (plane.slopes([p, q, r]), ivec2(all.start, rows.start).as_vec2() + 0.5 - a.xy());
            let [depth, across, down] = plane.slopes([a.z, b.z, c.z]);
            // A sliver's values overflow beside it, and wrap back to the right ones inside it.
            let whole = |depth: f32, place: Vec3| vec3(depth, place.x, place.y).as_i64vec3().as_ivec3();
            let mut left = whole(depth + across * corner.x + down * corner.y, at_offset(&place, corner));
            let (step, down) = (whole(across, place[1]), whole(down, place[2]));
            let edges = Edges::new([a.xy(), b.xy(), c.xy()]);
            for row in rows.clone() {
                let [start, end] = edges.at(row as f32 + 0.5);
                let columns = centres(start, end, size.x);
                let (offset, skipped) = ((row * size.x as i32) as usize, columns.start - all.start);
                visit(&Span {
                    triangle,
                    pixels: offset + columns.start as usize..offset + columns.end.max(columns.start) as usize,
                    first: left.wrapping_add(step.wrapping_mul(IVec3::splat(skipped))),
                    step,
                    test,
                    from: corner + ivec2(skipped, row - rows.start).as_vec2(),
                    place: &place,
                });
                left = left.wrapping_add(down);
            }
        }
    }
}

/// The rows, of `count`, whose centres are beyond `low` and not beyond `high`, as [`Edges`] needs them.
#[inline(always)]
fn rows(low: f32, high: f32, count: u32) -> Range<i32> {
    ((low + 0.5) as i32).max(0)..((high + 0.5) as i32).min(count as i32)
}

/// The columns, of `count`, whose centres lie between `low` and `high`. One that is on an edge belongs to one side.
#[inline(always)]
fn centres(low: f32, high: f32, count: u32) -> Range<i32> {
    // Floats from this one on are whole, and count up as their bits do.
    const WHOLE: f32 = (1 << 23) as f32;
    let after = |edge: f32| {
        let edge = if edge > 0.0 { edge } else { 0.0 };
        let edge = if edge < count as f32 { edge } else { count as f32 };
        ((edge + WHOLE).to_bits() - WHOLE.to_bits()) as i32
    };
    after(low)..after(high)
}

/// A triangle's edges, each from its upper end, so that two triangles agree on the edge that they share.
struct Edges {
    top: Vec2,
    middle: Vec2,
    /// Top to bottom, top to middle, middle to bottom.
    slopes: [f32; 3],
}

impl Edges {
    #[inline(always)]
    fn new([a, b, c]: [Vec2; 3]) -> Self {
        let ordered = |a: Vec2, b: Vec2| if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b) = ordered(a, b);
        let (b, bottom) = ordered(b, c);
        let (top, middle) = ordered(a, b);
        let slopes = [bottom - top, middle - top, bottom - middle].map(|edge| edge.x / edge.y.max(1e-12));
        Self { top, middle, slopes }
    }

    /// The left and right end of the row at height `y`.
    #[inline(always)]
    fn at(&self, y: f32) -> [f32; 2] {
        let along = |from: Vec2, slope: f32| from.x + (y - from.y) * slope;
        let long = along(self.top, self.slopes[0]);
        let halves = [along(self.top, self.slopes[1]), along(self.middle, self.slopes[2])];
        let short = halves[usize::from(y > self.middle.y)];
        [if long < short { long } else { short }, if long > short { long } else { short }]
    }
}

/// Interpolates over a projected triangle.
pub(super) struct Plane {
    pub sides: [Vec2; 2],
    /// One over twice the signed area.
    pub scale: f32,
}

impl Plane {
    #[inline(always)]
    pub fn new([a, b, c]: [Vec3; 3]) -> Self {
        let sides = [(b - a).xy(), (c - a).xy()];
        Self { sides, scale: 1.0 / sides[0].perp_dot(sides[1]) }
    }

    /// Y points down, so a front face has a negative area.
    pub fn is_back(&self) -> bool {
        self.scale > 0.0
    }

    /// The value at the first corner, and its change per pixel to the right and down.
    #[inline(always)]
    fn slopes<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>>(
        &self,
        [a, b, c]: [T; 3],
    ) -> [T; 3] {
        let [first, second] = self.sides.map(|side| side * self.scale);
        [a, (b - a) * second.y - (c - a) * first.y, (c - a) * first.x - (b - a) * second.x]
    }
}
