//! What a camera or a light can see.

use crate::{Aabb, Bounds};
use glam::{Mat4, Vec3, Vec4};

/// The four sides of a projection. It has no ends: a camera sees for ever, and shadows fall from any distance.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    origin: Vec3,
    /// Unit normals that point inward, and offsets.
    planes: [Vec4; 4],
}

impl Frustum {
    /// `clip_from_relative` projects positions that are measured from `origin`.
    pub fn new(clip_from_relative: Mat4, origin: Vec3) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_relative.row(row));
        Self { origin, planes: [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length()) }
    }

    #[inline]
    pub fn meets_sphere(&self, center: Vec3, radius: f32) -> bool {
        let center = (center - self.origin).extend(1.0);
        self.planes.iter().all(|plane| plane.dot(center) >= -radius)
    }

    #[inline]
    pub fn meets_box(&self, Aabb { min, max }: Aabb<Vec3>) -> bool {
        let innermost = |plane: &Vec4| Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), max, min);
        self.planes.iter().all(|plane| plane.dot((innermost(plane) - self.origin).extend(1.0)) >= 0.0)
    }

    pub fn meets(&self, &Bounds { min, max, center, radius }: &Bounds) -> bool {
        self.meets_sphere(center, radius) && self.meets_box(Aabb { min, max })
    }
}
