//! Orthographic views.

use super::extent;
use glam::{Mat3, UVec2, Vec2, Vec3, vec2, vec3};
use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// From the scene to view space: X right, Y up, Z toward the eye.
    pub rotation: Mat3,
    /// The top left corner of the picture, in view space.
    pub corner: Vec2,
    /// The side of a pixel in metres.
    pub pixel: f32,
    pub size: UVec2,
}

impl Camera {
    /// The rotation for an eye `yaw` turns from +Z toward +X, and `pitch` turns above the horizon.
    pub fn orbit(yaw: f32, pitch: f32) -> Mat3 {
        Mat3::from_rotation_x(pitch * TAU) * Mat3::from_rotation_y(-yaw * TAU)
    }

    /// Shows all of `points`, with `margin` pixels around them.
    pub fn framing(points: &[Vec3], rotation: Mat3, pixel: f32, margin: u32) -> Self {
        let [least, most] = extent(points.iter().map(|&point| rotation * point)).map(Vec3::truncate);
        let size = ((most - least) / pixel).as_uvec2() + 1 + 2 * margin;
        let corner = (least + most + size.as_vec2() * vec2(-pixel, pixel)) / 2.0;
        Self { rotation, corner, pixel, size }
    }

    /// The same view with `factor` times the pixels each way.
    pub fn finer(&self, factor: u32) -> Self {
        Self { pixel: self.pixel / factor as f32, size: self.size * factor, ..*self }
    }

    /// Pixels right and down from the picture's corner, and toward the eye.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec3 {
        let scale = 1.0 / self.pixel;
        (self.rotation * point - self.corner.extend(0.0)) * vec3(scale, -scale, scale)
    }

    /// The unit vector toward the eye.
    pub fn toward(&self) -> Vec3 {
        self.rotation.row(2)
    }
}
