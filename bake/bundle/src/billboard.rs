//! Billboards: the reference for `billboard.wgsl`.
//!
//! `POSITION` is the ground pivot on all four vertices, `TEXCOORD_0` the atlas coordinate and `TEXCOORD_1`
//! the offset in metres (right, up). A merged batch adds [`TREE_ATTRIBUTE`]. An instanced quad takes tint
//! and yaw from its instance, and scales its offsets by [`instance_scale`].

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
