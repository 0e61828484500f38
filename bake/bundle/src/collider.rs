//! Colliders in world space. They cost no bytes per instance: a node lists its variant's discs, and
//! [`Collider::of`] places them.

use crate::extras::Disc;
use glam::{Quat, Vec3, vec3};

/// What is lower than this many metres is stepped over.
pub const KNEE_HEIGHT: f32 = 0.5;

/// An upright cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// The middle of its foot.
    pub center: Vec3,
    pub radius: f32,
    pub height: f32,
}

impl Collider {
    /// An instance's copy of a disc, or none where that is under knee height.
    #[inline]
    pub fn of(disc: &Disc, pivot: Vec3, rotation: Quat, scale: Vec3) -> Option<Self> {
        let height = disc.height * scale.y;
        (height >= KNEE_HEIGHT).then(|| Self {
            center: pivot + rotation * (scale * vec3(disc.center.x, 0.0, disc.center.y)),
            radius: disc.radius * scale.x.max(scale.z),
            height,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::vec2;

    #[test]
    fn a_disc_follows_its_instance_until_it_is_under_the_knee() {
        let disc = Disc { center: vec2(1.0, 0.0), radius: 0.25, height: 1.0 };
        let quarter_turn = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
        let placed = Collider::of(&disc, vec3(10.0, 5.0, 0.0), quarter_turn, vec3(2.0, 3.0, 2.0)).unwrap();
        assert!(placed.center.abs_diff_eq(vec3(10.0, 5.0, -2.0), 1e-5));
        assert_eq!((placed.radius, placed.height), (0.5, 3.0));
        assert_eq!(Collider::of(&disc, Vec3::ZERO, quarter_turn, Vec3::splat(0.49)), None);
    }
}
