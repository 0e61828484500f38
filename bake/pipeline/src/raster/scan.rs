//! Triangles to pixels.

use super::{Camera, Grid, Scene, Surface};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use std::ops::{Add, Mul, Range, Sub};

const NOTHING: u32 = u32::MAX;

/// The nearest triangle in each pixel. Shading waits until it is asked for, so hidden leaves cost little.
pub struct Render<'a> {
    scene: &'a Scene,
    projected: Vec<Vec3>,
    triangles: Grid<u32>,
    /// How near the eye each pixel's triangle is, in pixels.
    pub nearness: Grid<f32>,
}

/// What a pixel shows.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Linear base colour.
    pub color: Vec3,
    pub position: Vec3,
    /// As it is lit: negated on a back face.
    pub normal: Vec3,
    pub is_cutout: bool,
}

/// One row of one triangle.
struct Span<'a> {
    triangle: u32,
    /// Indices into the picture.
    pixels: Range<usize>,
    surface: &'a Surface,
    /// At the first pixel, and the change from one to the next.
    nearness: [f32; 2],
    /// U, V and the vertices' alpha, likewise.
    cutout: [Vec3; 2],
}

impl Span<'_> {
    /// Whether the span's `step`th pixel passes the alpha test.
    #[inline]
    fn passes(&self, step: f32) -> bool {
        self.surface.cutoff.is_none_or(|cutoff| {
            let at = self.cutout[0] + self.cutout[1] * step;
            self.surface.alpha(at.xy()) * at.z >= cutoff
        })
    }
}

impl Scene {
    /// With `cull`, the back faces of single-sided materials are left out, as a GPU would.
    pub fn render(&self, camera: &Camera, cull: bool) -> Render<'_> {
        let projected = self.project(camera);
        let mut triangles = Grid::from_fn(camera.size, |_| NOTHING);
        let mut nearness = Grid::from_fn(camera.size, |_| f32::NEG_INFINITY);
        self.spans(&projected, camera.size, cull, |span| {
            let pixels = nearness.values[span.pixels.clone()]
                .iter_mut()
                .zip(&mut triangles.values[span.pixels.clone()]);
            let mut step = 0.0;
            for (nearest, triangle) in pixels {
                let near = span.nearness[0] + span.nearness[1] * step;
                if near > *nearest && span.passes(step) {
                    (*nearest, *triangle) = (near, span.triangle);
                }
                step += 1.0;
            }
        });
        Render { scene: self, projected, triangles, nearness }
    }

    /// Calls `visit` with each triangle in order and each pixel that it covers, hidden or not.
    pub fn fragments(&self, camera: &Camera, cull: bool, mut visit: impl FnMut(usize, usize)) {
        self.spans(&self.project(camera), camera.size, cull, |span| {
            for (_, pixel) in span.pixels.clone().enumerate().filter(|&(step, _)| span.passes(step as f32)) {
                visit(span.triangle as usize, pixel);
            }
        });
    }

    fn project(&self, camera: &Camera) -> Vec<Vec3> {
        self.positions.iter().map(|&position| camera.project(position)).collect()
    }

    fn spans(&self, projected: &[Vec3], size: UVec2, cull: bool, mut visit: impl FnMut(&Span)) {
        for (triangle, &indices) in (0..).zip(&self.triangles) {
            let [a, b, c] = indices.map(|index| projected[index as usize]);
            let (least, most) = (a.min(b).min(c), a.max(b).max(c));
            let rows = centres(least.y, most.y, size.y);
            if rows.is_empty() || centres(least.x, most.x, size.x).is_empty() {
                continue;
            }
            let (plane, surface) = (Plane::new([a, b, c]), self.surface(indices));
            if !plane.scale.is_finite() || (cull && plane.is_back() && !surface.double_sided) {
                continue;
            }
            let nearness = plane.slopes([a.z, b.z, c.z]);
            let cutout = surface.cutoff.map_or([Vec3::ZERO; 3], |_| {
                plane.slopes(
                    indices.map(|index| &self.vertices[index as usize]).map(|v| v.uv.extend(v.color.w)),
                )
            });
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
                    surface,
                    nearness: [nearness[0] + nearness[1] * from.x + nearness[2] * from.y, nearness[1]],
                    cutout: [cutout[0] + cutout[1] * from.x + cutout[2] * from.y, cutout[1]],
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
struct Plane {
    sides: [Vec2; 2],
    /// One over twice the signed area.
    scale: f32,
}

impl Plane {
    #[inline]
    fn new([a, b, c]: [Vec3; 3]) -> Self {
        let sides = [(b - a).xy(), (c - a).xy()];
        Self { sides, scale: 1.0 / sides[0].perp_dot(sides[1]) }
    }

    /// Y points down, so a front face has a negative area.
    fn is_back(&self) -> bool {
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

impl Render<'_> {
    /// The index of the triangle that each pixel shows.
    pub fn triangles(&self) -> impl Iterator<Item = (UVec2, usize)> {
        self.triangles
            .cells()
            .filter(|&(_, &seen)| seen != NOTHING)
            .map(|(pixel, &seen)| (pixel, seen as usize))
    }

    /// How many pixels show something.
    pub fn area(&self) -> usize {
        self.triangles.values.iter().filter(|&&seen| seen != NOTHING).count()
    }

    #[inline]
    pub fn sample(&self, pixel: UVec2) -> Option<Sample> {
        let indices = *self.scene.triangles.get(*self.triangles.get(pixel)? as usize)?;
        let projected = indices.map(|index| self.projected[index as usize]);
        let (plane, from) = (Plane::new(projected), pixel.as_vec2() + 0.5 - projected[0].xy());
        let (second, third) =
            (from.perp_dot(plane.sides[1]) * plane.scale, plane.sides[0].perp_dot(from) * plane.scale);
        let mix = |[a, b, c]: [Vec3; 3]| a + (b - a) * second + (c - a) * third;

        let vertices = indices.map(|index| &self.scene.vertices[index as usize]);
        let (surface, [a, b, c]) = (self.scene.surface(indices), self.scene.corners(indices));
        let normal = mix(vertices.map(|vertex| vertex.normal)).try_normalize();
        let normal = normal.unwrap_or_else(|| (b - a).cross(c - a).normalize_or(Vec3::Y));
        let uv = mix(vertices.map(|vertex| vertex.uv.extend(0.0))).xy();
        Some(Sample {
            color: surface.color(uv) * mix(vertices.map(|vertex| vertex.color.truncate())).max(Vec3::ZERO),
            position: mix([a, b, c]),
            normal: if plane.is_back() { -normal } else { normal },
            is_cutout: surface.cutoff.is_some(),
        })
    }
}
