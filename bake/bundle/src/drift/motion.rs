//! Where a piece is: the reference for `drift.wgsl`.

use super::{Anchor, Drift, Motion, Pose};
use crate::wind::{Moment, Wind};
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use libm::{cosf, sinf};
use std::f32::consts::TAU;

/// One quad at one time.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Piece {
    /// Less its anchor's `to`.
    pub center: Vec3,
    /// From the middle to a side, and to an end.
    pub right: Vec3,
    pub up: Vec3,
    /// How far along its way it is, from 0 up to 1. It starts each way elsewhere.
    pub life: f32,
    /// The share of the second colour.
    pub shade: f32,
}

/// The wind as it carries pieces: along X and Z, and shorter than 1 however strong it is.
pub fn breeze(wind: Option<Wind>, Moment { strength, weather, .. }: Moment) -> Vec2 {
    let Some(wind) = wind else { return Vec2::ZERO };
    let force = strength.min(wind.max_strength).max(0.0) * (weather.mean + 0.5 * weather.gust);
    wind.heading() * force / (force + 0.6)
}

/// Wellons's `lowbias32`.
fn hash(key: u32) -> u32 {
    let key = (key ^ key >> 16).wrapping_mul(0x7feb_352d);
    let key = (key ^ key >> 15).wrapping_mul(0x846c_a68b);
    key ^ key >> 16
}

/// From 0 up to 1.
fn chance(key: u32, which: u32) -> f32 {
    (hash(key.wrapping_add(which)) >> 8) as f32 / 16_777_216.0
}

impl Motion {
    /// The mean seconds that a piece takes on its way.
    pub fn period(&self, anchor: &Anchor) -> f32 {
        anchor.from.distance(anchor.to).max(0.01) / self.speed
    }
}

impl Drift {
    /// `eye` is the camera's position.
    pub fn piece(&self, anchor: &Anchor, number: u32, time: f32, breeze: Vec2, eye: Vec3) -> Piece {
        let (Motion { pose, size, speed, carry, flutter }, way) = (self.motion, anchor.to - anchor.from);
        let place = (anchor.to.xz() * 4.0).floor().as_ivec2().as_uvec2();
        let own = hash(hash(hash(self.seed ^ place.x) ^ place.y) ^ number);
        let floats = pose == Pose::Floating;
        let period = self.motion.period(anchor) * if floats { 1.0 } else { 0.75 + 0.5 * chance(own, 0) };
        let lives = time / period + chance(own, 1);
        let (life, key) = (lives - lives.floor(), hash(own ^ lives.floor() as i32 as u32));
        let (chance, age) = (|which| chance(key, which), life * period);

        let level = |turns: f32| vec3(cosf(TAU * turns), 0.0, sinf(TAU * turns));
        let start = match floats {
            true => {
                vec3(-way.z, 0.0, way.x) / way.xz().length().max(1e-6)
                    * anchor.radius
                    * (2.0 * chance(0) - 1.0)
            }
            false => {
                level(chance(1)) * anchor.radius * chance(0).sqrt()
                    + Vec3::Y * anchor.depth * (2.0 * chance(2) - 1.0) * (1.0 - life)
            }
        };
        let beat = age * (0.3 + speed);
        let swing = vec2(sinf(1.7 * beat + TAU * chance(3)), sinf(1.1 * beat + TAU * chance(4)));
        let blown = breeze * carry * life + swing * flutter;
        let center = start - way * (1.0 - life) + vec3(blown.x, 0.0, blown.y);

        let (right, up) = match pose {
            Pose::Facing => {
                let toward = (eye - anchor.to - center + Vec3::X * 1e-4).normalize();
                let right = Vec3::Y.cross(toward).normalize();
                (right, toward.cross(right))
            }
            _ => {
                let right = level(chance(5) + beat * if floats { 0.02 } else { 0.15 });
                let pitch = if floats { 0.0 } else { TAU * chance(6) + 2.6 * beat };
                (right, vec3(-right.z, 0.0, right.x) * cosf(pitch) + Vec3::Y * sinf(pitch))
            }
        };
        let half = size * (0.3 + 0.2 * chance(7));
        Piece { center, right: right * half, up: up * half, life, shade: chance(8) }
    }
}
