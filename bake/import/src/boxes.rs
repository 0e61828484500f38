//! Axis-aligned boxes, in `f64` so that a small plant far from the origin keeps its shape.

use glam::{DAffine3, DVec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn around(points: impl Iterator<Item = DVec3>) -> Self {
        points.fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box around this one once it is transformed.
    pub fn transformed(self, transform: &DAffine3) -> Self {
        let center = transform.transform_point3(self.center());
        let half = transform.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: center - half, max: center + half }
    }

    pub fn center(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn height(self) -> f64 {
        self.max.y - self.min.y
    }

    /// The longer of the level sides.
    pub fn width(self) -> f64 {
        (self.max - self.min).xz().max_element()
    }

    /// The longest side.
    pub fn size(self) -> f64 {
        self.width().max(self.height())
    }

    /// Whether the gap between the boxes is at most `slack` along each axis.
    pub fn touches(self, other: Self, slack: f64) -> bool {
        (self.min - other.max).max(other.min - self.max).max_element() <= slack
    }

    pub fn holds(self, point: DVec3, slack: f64) -> bool {
        self.touches(Self { min: point, max: point }, slack)
    }
}
