//! Bounding volumes.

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
