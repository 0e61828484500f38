//! Bounding volumes.

use crate::Aabb;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A box and a sphere in world space. Each alone holds everything that its node can draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
    pub center: Vec3,
    pub radius: f32,
}

impl Bounds {
    /// A box, and the sphere through its corners.
    pub fn of_box(min: Vec3, max: Vec3) -> Self {
        Self { min, max, center: min.midpoint(max), radius: 0.5 * min.distance(max) }
    }

    /// The box around `points`, or with none, nothing at the origin.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let Aabb { min, max } = Aabb::<Vec3>::from_iter(points).or_origin();
        Self::of_box(min, max)
    }

    pub fn is_finite(&self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.center.is_finite() && self.radius.is_finite()
    }

    /// Whether both the box and the sphere hold `point`, to within `tolerance` metres.
    pub fn contains(&self, point: Vec3, tolerance: f32) -> bool {
        point.cmpge(self.min - tolerance).all()
            && point.cmple(self.max + tolerance).all()
            && point.distance(self.center) <= self.radius + tolerance
    }
}
