//! Axis-aligned boxes, in two or three dimensions and either precision.

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb<V> {
    pub min: V,
    pub max: V,
}

macro_rules! boxes {
    ($($vector:ident of $scalar:ident),*) => {$(
        /// The box around the points. Without any it is [`Self::EMPTY`].
        impl FromIterator<$vector> for Aabb<$vector> {
            #[inline]
            fn from_iter<I: IntoIterator<Item = $vector>>(points: I) -> Self {
                points.into_iter().map(|point| Self { min: point, max: point }).collect()
            }
        }

        /// The box around the boxes.
        impl FromIterator<Self> for Aabb<$vector> {
            #[inline]
            fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
                boxes.into_iter().fold(Self::EMPTY, Self::union)
            }
        }

        impl Aabb<$vector> {
            /// Holds nothing, and adds nothing to a union.
            pub const EMPTY: Self = Self { min: $vector::INFINITY, max: $vector::NEG_INFINITY };

            #[inline]
            pub fn union(self, other: Self) -> Self {
                Self { min: self.min.min(other.min), max: self.max.max(other.max) }
            }

            #[inline]
            pub fn intersection(self, other: Self) -> Self {
                Self { min: self.min.max(other.min), max: self.max.min(other.max) }
            }

            #[inline]
            pub fn grown(self, margin: $scalar) -> Self {
                Self { min: self.min - margin, max: self.max + margin }
            }

            /// This box, or the origin if it holds no point.
            pub fn or_origin(self) -> Self {
                if self == Self::EMPTY { Self { min: $vector::ZERO, max: $vector::ZERO } } else { self }
            }

            #[inline]
            pub fn corners(self) -> [$vector; 2] {
                [self.min, self.max]
            }

            #[inline]
            pub fn center(self) -> $vector {
                (self.min + self.max) * 0.5
            }

            #[inline]
            pub fn size(self) -> $vector {
                self.max - self.min
            }

            #[inline]
            pub fn longest_side(self) -> $scalar {
                self.size().max_element()
            }

            /// Whether it has no inside.
            #[inline]
            pub fn is_empty(self) -> bool {
                self.min.cmpge(self.max).any()
            }

            #[inline]
            pub fn contains(self, point: $vector) -> bool {
                point.cmpge(self.min).all() && point.cmple(self.max).all()
            }
        }
    )*};
}

boxes!(Vec2 of f32, Vec3 of f32, DVec2 of f64, DVec3 of f64);

impl Aabb<DVec2> {
    /// Wider than any world.
    pub const EVERYWHERE: Self = Self { min: DVec2::splat(-1e9), max: DVec2::splat(1e9) };

    #[inline]
    pub fn centered(center: DVec2, half: DVec2) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// 0 for a point inside it.
    #[inline]
    pub fn distance(self, point: DVec2) -> f64 {
        (self.min - point).max(point - self.max).max(DVec2::ZERO).length()
    }

    pub fn area(self) -> f64 {
        self.size().max(DVec2::ZERO).element_product()
    }

    /// Like `contains`, but without the greatest edges: of rectangles side by side, one holds each point.
    #[inline]
    pub fn holds(self, point: DVec2) -> bool {
        (point.x >= self.min.x) & (point.x < self.max.x) & (point.y >= self.min.y) & (point.y < self.max.y)
    }

    /// Cut across the longer side.
    pub fn halves(self) -> [Self; 2] {
        let (axis, mut halves) = (self.size().max_position(), [self; 2]);
        (halves[0].max[axis], halves[1].min[axis]) = (self.center()[axis], self.center()[axis]);
        halves
    }
}

impl Aabb<DVec3> {
    /// The box around this one once it is transformed.
    pub fn transformed(self, transform: &DAffine3) -> Self {
        let center = transform.transform_point3(self.center());
        let half = transform.matrix3.abs() * (self.size() / 2.0);
        Self { min: center - half, max: center + half }
    }

    pub fn height(self) -> f64 {
        self.size().y
    }

    /// The longer of the level sides.
    pub fn width(self) -> f64 {
        self.size().xz().max_element()
    }

    /// Whether the gap between the boxes is at most `slack` along each axis.
    pub fn touches(self, other: Self, slack: f64) -> bool {
        (self.min - other.max).max(other.min - self.max).max_element() <= slack
    }

    /// Whether `point` is at most `slack` outside along each axis.
    pub fn holds(self, point: DVec3, slack: f64) -> bool {
        self.touches(Self { min: point, max: point }, slack)
    }
}
