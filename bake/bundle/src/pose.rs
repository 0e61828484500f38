//! How chance turns and tints a plant, whether it is stored or grown.

use crate::ground::Surface;
use glam::{DQuat, DVec2, DVec3, Quat, dvec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Plants within about this many metres share a hue, as those on the same soil do.
pub const HUE_CELL: f64 = 16.0;

/// A turn by `yaw` radians about the vertical, then one whose quaternion has `lean` as X and Z, and then `tilt` of
/// the way to the ground's normal.
#[inline]
pub fn rotation(yaw: f64, lean: DVec2, tilt: f64, ground: Surface) -> Quat {
    let (sin, cos) = libm::sincosf(0.5 * yaw as f32);
    let mut rotation = DQuat::from_xyzw(0.0, sin.into(), 0.0, cos.into());
    if lean != DVec2::ZERO {
        rotation =
            DQuat::from_xyzw(lean.x, 0.0, lean.y, (1.0 - lean.length_squared()).max(0.0).sqrt()) * rotation;
    }
    if tilt > 0.0 {
        let up = DVec3::Y.lerp(ground.normal(), tilt).normalize();
        rotation = DQuat::from_xyzw(up.z, 0.0, -up.x, 1.0 + up.y).normalize() * rotation;
    }
    rotation.as_quat()
}

/// The colours that may multiply a plant's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tint {
    /// A gradient of at least two linear colours.
    pub colors: Vec<[f64; 3]>,
    /// How far a place may shift toward warm or cool.
    pub hue: f64,
    /// How much darker than the lightest a plant may be.
    pub brightness: f64,
}

impl Tint {
    /// The colour of a place, from two chances from 0 up to 1.
    pub fn of_place(&self, along: f64, warmth: f64) -> DVec3 {
        let along = along * (self.colors.len() - 1) as f64;
        let [from, to] = [0, 1].map(|next| DVec3::from(self.colors[along as usize + next]));
        // A tint cannot add light, so warm takes blue away and cool takes red.
        let warmth = (2.0 * warmth - 1.0) * self.hue;
        from.lerp(to, along.fract())
            * (1.0 - dvec3((-warmth).max(0.0), 0.3 * warmth.max(0.0), warmth.max(0.0)))
    }

    /// The mean over all places and plants.
    pub fn mean(&self) -> DVec3 {
        let chance = |step: u32| (f64::from(step) + 0.5) / 8.0;
        let all: DVec3 = (0..64).map(|i| self.of_place(chance(i / 8), chance(i % 8))).sum();
        all / 64.0 * (1.0 - 0.5 * self.brightness)
    }
}
