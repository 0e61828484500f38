//! The camera, and what it can see.

use bake_bundle::Bounds;
use bake_bundle::billboard::Eye;
use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::{Mat3, Mat4, Vec3};
use std::fmt;
use std::str::FromStr;

/// A perspective camera with +Y up and no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    /// Vertical, in degrees.
    pub field_of_view: f32,
}

impl Camera {
    pub const FIELD_OF_VIEW: f32 = bake_bundle::views::FIELD_OF_VIEW;

    pub fn new(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, field_of_view: Self::FIELD_OF_VIEW }
    }

    /// Looks at the middle of `bounds` from along the unit vector `side`, as near as shows all of the box.
    pub fn framing(bounds: &Bounds, side: Vec3, aspect: f32) -> Self {
        let target = bounds.min.midpoint(bounds.max);
        let axes = Self::new(side, Vec3::ZERO).axes().transpose();
        let slope = 0.92 * (0.5 * Self::FIELD_OF_VIEW).to_radians().tan();
        let needs = |v: Vec3| v.z + (v.x.abs() / aspect).max(v.y.abs()) / slope;
        let distance = corners(bounds).map(|corner| needs(axes * (corner - target))).fold(0.01, f32::max);
        Self::new(target + side * distance, target)
    }

    pub fn distance(&self) -> f32 {
        self.eye.distance(self.target)
    }

    /// Right, up and backward.
    pub fn axes(&self) -> Mat3 {
        let back = (self.eye - self.target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        Mat3::from_cols(right, back.cross(right), back)
    }

    /// Projects positions measured from the eye. Depth runs from 1 at the near plane to 0 at infinity.
    pub(crate) fn clip_from_relative(&self, aspect: f32) -> Mat4 {
        // A GPU rejects hidden tiles by coarse depths, which a nearer plane would crowd together.
        let near = (0.01 * self.distance()).clamp(1e-5, 0.3);
        perspective_infinite_reverse(self.field_of_view.to_radians(), aspect, near)
            * Mat4::from_mat3(self.axes().transpose())
    }

    pub(crate) fn billboard_eye(&self) -> Eye {
        Eye { position: self.eye.extend(1.0), right: self.axes().x_axis }
    }
}

impl FromStr for Camera {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = numbers(text).filter(|numbers| numbers.len() == 6);
        let numbers = numbers.ok_or("write the eye and then the target, as in `0,2,30,0,8,0`")?;
        let camera = Self::new(Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..]));
        if camera.eye == camera.target {
            Err("the eye and the target are the same point")
        } else {
            Ok(camera)
        }
    }
}

impl fmt::Display for Camera {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers = [self.eye, self.target].map(|v| format!("{:.3},{:.3},{:.3}", v.x, v.y, v.z));
        f.write_str(&numbers.join(","))
    }
}

/// Finite numbers between commas.
pub(crate) fn numbers(text: &str) -> Option<Vec<f32>> {
    text.split(',').map(|word| word.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect()
}

/// The unit vector `yaw` degrees from +Z toward +X, and `pitch` degrees above the horizon.
pub fn direction(yaw: f32, pitch: f32) -> Vec3 {
    let ((x, z), (y, level)) = (yaw.to_radians().sin_cos(), pitch.to_radians().sin_cos());
    Vec3::new(x * level, y, z * level)
}

pub(crate) fn corners(bounds: &Bounds) -> impl Iterator<Item = Vec3> {
    (0..8).map(|i| Vec3::select([i & 1 > 0, i & 2 > 0, i & 4 > 0].into(), bounds.max, bounds.min))
}

#[cfg(test)]
mod tests {
    use super::*;
    use bake_bundle::select::Frustum;
    use glam::vec3;

    #[test]
    fn a_framed_box_is_whole_and_fills_the_picture() {
        let bounds = Bounds::of_box(vec3(100.0, 0.0, -3.0), vec3(104.0, 20.0, 3.0));
        for (yaw, pitch, aspect) in [(0.0, 0.0, 1.8), (130.0, 25.0, 0.2), (0.0, 90.0, 1.0)] {
            let camera = Camera::framing(&bounds, direction(yaw, pitch), aspect);
            let clip = |corner| camera.clip_from_relative(aspect).project_point3(corner - camera.eye);
            let widest = corners(&bounds).map(|c| clip(c).truncate().abs().max_element()).fold(0.0, f32::max);
            assert!((0.9..1.0).contains(&widest), "{widest}");
        }
    }

    #[test]
    fn what_is_beside_or_behind_the_camera_is_culled() {
        let camera = Camera::new(vec3(500.0, 0.0, 0.0), vec3(500.0, 0.0, -1.0));
        let frustum = Frustum::new(camera.clip_from_relative(1.0), camera.eye);
        let seen = |at: Vec3| frustum.meets(&Bounds::of_box(camera.eye + at - 1.0, camera.eye + at + 1.0));
        let places = [vec3(0., 0., -1e5), vec3(5., 0., -10.), vec3(6., 0., -10.), vec3(0., 0., 5.)];
        assert_eq!(places.map(seen), [true, true, false, false]);
    }
}
