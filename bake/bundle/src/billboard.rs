//! Billboards: the reference for `billboard.wgsl`.
//!
//! `POSITION` is the ground pivot on all four vertices, `TEXCOORD_0` the atlas coordinate and `TEXCOORD_1`
//! the offset in metres (right, up). A merged batch adds [`TREE_ATTRIBUTE`]. An instanced quad takes tint
//! and yaw from its instance, and scales its offsets by [`instance_scale`].

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// The same maths for a vertex shader: `billboard_facing`, `billboard_expand` and the rest.
pub const WGSL: &str = include_str!("billboard.wgsl");

/// In a merged batch, four normalized bytes a vertex: the tree's linear tint, and its yaw in turns.
pub const TREE_ATTRIBUTE: &str = "_TREE";

/// A quad's two triangles, counter-clockwise from the camera.
pub const QUAD_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// One picture of a tree. Corners run bottom left, bottom right, top right, top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quad {
    /// Metres right of and above the foot of the trunk.
    pub offsets: [Vec2; 4],
    pub uvs: [Vec2; 4],
}

impl Quad {
    /// Corners of the box around the pivot that holds the quad at every yaw.
    pub fn extent(&self) -> [Vec3; 2] {
        let [least, most] =
            [Vec2::min, Vec2::max].map(|pick| self.offsets.into_iter().fold(self.offsets[0], pick));
        let radius = most.x.max(-least.x);
        [vec3(-radius, least.y, -radius), vec3(radius, most.y, radius)]
    }
}

/// What billboards turn toward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// A camera's position with `w` 1, or the direction toward a light with `w` 0.
    pub position: Vec4,
    /// The camera's own right, which decides when it is straight overhead.
    pub right: Vec3,
}

impl Eye {
    /// The horizontal unit vector from `pivot` toward the eye: the quad's front.
    pub fn facing(&self, pivot: Vec3) -> Vec3 {
        let toward = (self.position.truncate() - pivot * self.position.w).xz();
        let toward = [toward, self.right.xz().perp()].into_iter().find(|v| v.length_squared() > 1e-8);
        let toward = toward.map_or(Vec2::Y, Vec2::normalize);
        vec3(toward.x, 0.0, toward.y)
    }
}

/// A corner's position less its pivot, in world space.
pub fn expand(eye: &Eye, pivot: Vec3, offset: Vec2) -> Vec3 {
    Vec3::Y.cross(eye.facing(pivot)) * offset.x + Vec3::Y * offset.y
}

/// What an instance's scale does to its quad's offsets. The quad stays upright however the instance tilts.
pub fn instance_scale(scale: Vec3) -> Vec2 {
    vec2(0.5 * (scale.x + scale.z), scale.y)
}

/// An instance's yaw in turns: where its +Z points, from +Z toward +X.
pub fn instance_yaw(rotation: Quat) -> f32 {
    turns(rotation * Vec3::Z)
}

fn turns(direction: Vec3) -> f32 {
    libm::atan2f(direction.x, direction.z) / TAU
}

/// The layout of an atlas with several views around each tree.
///
/// The atlas is a grid of equal pages in reading order, and a quad's UVs are those of page 0. Page `k` shows
/// the trees from `k / count` of a turn from +Z toward +X. Its normal map has X right, Y up, Z toward the eye.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Views {
    pub count: u32,
    /// Columns and rows of pages.
    pub grid: [u32; 2],
}

impl Views {
    /// The page nearest to what an eye along `facing` sees of a tree turned by `yaw` turns.
    pub fn page(&self, facing: Vec3, yaw: f32) -> u32 {
        let count = self.count.max(1);
        let nearest = ((turns(facing) - yaw) * count as f32 + 0.5).floor() as i64;
        nearest.rem_euclid(count.into()) as u32
    }

    /// What to add to a quad's UVs to show `page`.
    pub fn uv_shift(&self, page: u32) -> Vec2 {
        let [columns, rows] = self.grid.map(|n| n.max(1));
        vec2((page % columns) as f32 / columns as f32, (page / columns) as f32 / rows as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::EulerRot;

    /// A fir's trapezoid, whose trunk is off its centre.
    const QUAD: Quad = Quad {
        offsets: [vec2(-3.0, 0.0), vec2(4.0, 0.0), vec2(1.0, 19.7), vec2(-0.5, 19.7)],
        uvs: [Vec2::ZERO; 4],
    };

    /// A camera that looks at `target`.
    fn camera(target: Vec3, yaw: f32, pitch: f32, distance: f32) -> Eye {
        let turn = Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), -pitch.to_radians(), 0.0);
        let back = if pitch == 90.0 { Vec3::Y } else { turn * Vec3::Z };
        Eye { position: (target + back * distance).extend(1.0), right: turn * Vec3::X }
    }

    /// Checks a quad against what an eye `yaw` degrees from +Z must see, worked out without `facing`.
    fn assert_faces(eye: &Eye, yaw: f32, pivot: Vec3, scale: Vec3) {
        let quad = Quad { offsets: QUAD.offsets.map(|offset| offset * instance_scale(scale)), ..QUAD };
        let corners = quad.offsets.map(|offset| expand(eye, pivot, offset));
        let case = format!("{eye:?} {pivot} {scale}");
        assert_eq!((corners[0].y, corners[1].y), (0.0, 0.0), "base contact: {case}");
        assert!(corners[0].lerp(corners[1], 3.0 / 7.0).length() < 1e-5, "trunk on its pivot: {case}");

        let size = vec2(corners[0].distance(corners[1]), corners[2].y);
        assert!(size.abs_diff_eq(vec2(3.5 * (scale.x + scale.z), 19.7 * scale.y), 1e-4), "size: {case}");

        let [least, most] = quad.extent();
        assert!(corners.iter().all(|c| c.clamp(least, most).distance(*c) < 1e-5), "bounds: {case}");

        let front = Quat::from_rotation_y(yaw.to_radians()) * Vec3::Z;
        for [a, b, c] in QUAD_INDICES.map(|index| corners[index as usize]).as_chunks().0 {
            assert!((b - a).cross(c - a).normalize().dot(front) > 0.9999, "winding: {case}");
        }
    }

    #[test]
    fn a_quad_stands_on_its_pivot_and_faces_any_camera() {
        let pivots = [Vec3::ZERO, vec3(7.5, -3., 2.), vec3(-900., 640., 1200.), vec3(20_000., 90., -20_000.)];
        let scales = [Vec3::ONE, Vec3::splat(0.05), vec3(0.8, 1.6, 1.2)];
        let mut cases = 0;
        for (pivot, scale) in pivots.into_iter().flat_map(|pivot| scales.map(|scale| (pivot, scale))) {
            for yaw in (0..360).step_by(8).map(|degrees| degrees as f32) {
                for pitch in [-30.0, 0.0, 20.0, 50.0, 80.0, 90.0] {
                    for distance in [4.0, 150.0, 5000.0] {
                        assert_faces(&camera(pivot, yaw, pitch, distance), yaw, pivot, scale);
                        // The same vertices give last frame's quad, which motion vectors need.
                        assert_faces(&camera(pivot, yaw - 3.0, pitch, distance), yaw - 3.0, pivot, scale);
                        cases += 1;
                    }
                }
            }
        }
        assert_eq!(cases, 9720);
    }

    #[test]
    fn every_quad_faces_a_light_alike() {
        let light = Eye { position: vec3(0.6, 0.8, 0.0).extend(0.0), right: Vec3::X };
        for pivot in [Vec3::ZERO, vec3(500.0, 0.0, -70.0)] {
            assert_faces(&light, 90.0, pivot, Vec3::ONE);
        }
    }

    #[test]
    fn the_page_follows_the_eye_less_the_yaw_of_the_tree() {
        let views = Views { count: 8, grid: [4, 2] };
        let quarter = instance_yaw(Quat::from_rotation_y(TAU / 4.0));
        let pages = [(Vec3::Z, 0.0), (Vec3::X, 0.0), (Vec3::X, quarter), (Vec3::Z, quarter)];
        assert_eq!(pages.map(|(facing, yaw)| views.page(facing, yaw)), [0, 2, 0, 6]);
        assert_eq!(views.uv_shift(6), vec2(0.5, 0.5));
    }
}
