//! Pictures of a scene.

use super::nearest::Nearest;
use super::scan::Plane;
use super::{Camera, Grid, RasterMesh};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, uvec2};

/// Depths rise toward the eye from this to twice this, which leaves room for rounding on both sides.
const DEPTHS: f32 = (1 << 30) as f32;

/// The nearest triangle in each pixel. Shading waits until it is asked for, so hidden leaves cost little.
pub struct Render<'a> {
    scene: &'a RasterMesh,
    /// Pixels in X and Y, and depths in Z.
    projected: Vec<Vec3>,
    /// The Z of [`Camera::project`] at the least depth, and its range.
    depth_range: [f32; 2],
    size: UVec2,
    nearest: Nearest,
}

/// What a pixel shows.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Linear base colour.
    pub color: Vec3,
    pub position: Vec3,
    /// As it is lit: negated on a back face, unless the normals are bent.
    pub normal: Vec3,
    /// The normal of its triangle, on either side.
    pub face: Vec3,
    pub is_cutout: bool,
    /// Whether `normal` was negated.
    pub is_flipped: bool,
    pub triangle: usize,
    /// Of the triangle's second and third corner.
    pub weights: Vec2,
}

impl RasterMesh {
    /// With `cull`, the back faces of single-sided materials are left out, as a GPU would.
    pub fn render(&self, camera: &Camera, cull: bool) -> Render<'_> {
        let mut render = self.blank(camera);
        render.nearest.draw_all(self, &render.projected, camera.size, cull);
        render
    }

    /// Also calls `watch` with each triangle in order, each pixel that it spans, hidden or not, and whether it
    /// passes the alpha test there.
    pub fn render_watched(
        &self,
        camera: &Camera,
        cull: bool,
        mut watch: impl FnMut(usize, usize, bool),
    ) -> Render<'_> {
        let mut render = self.blank(camera);
        self.spans(&render.projected, camera.size, cull, |span| {
            render.nearest.draw(span, |pixel, passes| watch(span.triangle as usize, pixel, passes));
        });
        render
    }

    fn blank(&self, camera: &Camera) -> Render<'_> {
        let mut projected: Vec<Vec3> =
            self.positions.iter().map(|&position| camera.project(position)).collect();
        let (mut far, mut near) = (f32::MAX, f32::MIN);
        for &Vec3 { z, .. } in &projected {
            (far, near) = (if z < far { z } else { far }, if z > near { z } else { near });
        }
        let range = (near - far).max(1.0);
        projected.iter_mut().for_each(|point| point.z = DEPTHS + (point.z - far) * (DEPTHS / range));
        Render {
            scene: self,
            projected,
            depth_range: [far, range],
            size: camera.size,
            nearest: Nearest::new(camera.size),
        }
    }
}

impl Render<'_> {
    /// The index of the triangle that a pixel shows.
    #[inline]
    pub fn triangle(&self, pixel: UVec2) -> Option<usize> {
        let index = pixel.cmplt(self.size).all().then_some((pixel.y * self.size.x + pixel.x) as usize)?;
        (self.nearest.triangles[index] as usize).checked_sub(1)
    }

    /// Each pixel that shows a triangle, and its index.
    pub fn triangles(&self) -> impl Iterator<Item = (UVec2, usize)> {
        // Whether a pixel is empty is a toss of a coin, so the others are listed without a branch.
        let (mut shown, mut count) = (vec![(UVec2::ZERO, 0); self.area() + 1], 0);
        for (y, row) in (0..self.size.y).zip(self.nearest.triangles.chunks(self.size.x as usize)) {
            for (x, &triangle) in (0..).zip(row) {
                shown[count] = (uvec2(x, y), triangle);
                count += usize::from(triangle != 0);
            }
        }
        shown.into_iter().take(count).map(|(pixel, triangle)| (pixel, triangle as usize - 1))
    }

    /// How many pixels show something.
    pub fn area(&self) -> usize {
        self.nearest.triangles.iter().map(|&triangle| u32::from(triangle != 0)).sum::<u32>() as usize
    }

    /// The Z of [`Camera::project`] in each pixel. Where there is nothing, it is behind the whole scene.
    pub fn nearness(&self) -> Grid<f32> {
        let ([far, range], depths) =
            (self.depth_range, &self.nearest.depths[..self.size.element_product() as usize]);
        Grid {
            size: self.size,
            values: depths.iter().map(|&depth| far + (depth as f32 / DEPTHS - 1.0) * range).collect(),
        }
    }

    #[inline(always)]
    pub fn sample(&self, pixel: UVec2) -> Option<Sample> {
        let triangle = self.triangle(pixel)?;
        let indices = self.scene.triangles[triangle];
        let projected = indices.map(|index| self.projected[index as usize]);
        let (plane, from) = (Plane::new(projected), pixel.as_vec2() + 0.5 - projected[0].xy());
        let (second, third) =
            (from.perp_dot(plane.sides[1]) * plane.scale, plane.sides[0].perp_dot(from) * plane.scale);
        let mix = |[a, b, c]: [Vec3; 3]| a + (b - a) * second + (c - a) * third;

        let vertices = indices.map(|index| &self.scene.vertices[index as usize]);
        let (surface, [a, b, c]) = (self.scene.surface(indices), self.scene.corners(indices));
        let normal = mix(vertices.map(|vertex| vertex.normal)).try_normalize();
        let face = (b - a).cross(c - a).normalize_or(Vec3::Y);
        let flips = plane.is_back() && (surface.flips_backs || normal.is_none());
        let normal = normal.unwrap_or(face);
        let uv = mix(vertices.map(|vertex| vertex.uv.extend(0.0))).xy();
        Some(Sample {
            color: surface.color(uv) * mix(vertices.map(|vertex| vertex.color.truncate())).max(Vec3::ZERO),
            position: mix([a, b, c]),
            normal: if flips { -normal } else { normal },
            face,
            is_cutout: surface.cutoff.is_some(),
            is_flipped: flips,
            triangle,
            weights: Vec2::new(second, third),
        })
    }
}
