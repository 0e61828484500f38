//! A camera that is placed by the ground under it.

use crate::camera::{Camera, direction};
use bake_bundle::views::EYE_HEIGHT;
use glam::{Vec2, Vec3, vec2};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stand {
    /// X and Z.
    pub at: Vec2,
    /// Degrees from +Z toward +X.
    pub heading: f32,
    /// Of the eye above the ground.
    pub height: f32,
}

impl Stand {
    pub fn new(at: Vec2, heading: f32) -> Self {
        Self { at, heading, height: EYE_HEIGHT }
    }

    /// The higher it is, the more it looks down, but the horizon stays in the picture.
    pub fn camera(&self, ground: f32) -> Camera {
        let eye = Vec3::new(self.at.x, ground + self.height, self.at.y);
        let pitch = ((self.height - EYE_HEIGHT).max(0.0) / 750.0).atan().to_degrees().min(18.0);
        Camera::new(eye, eye + direction(self.heading, -pitch) * (20.0 + self.height))
    }
}

impl FromStr for Stand {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match crate::camera::numbers(text).as_deref() {
            Some(&[x, z, heading]) => Ok(Self::new(vec2(x, z), heading)),
            Some(&[x, z, heading, height]) if height >= 0.0 => Ok(Self { at: vec2(x, z), heading, height }),
            _ => Err(
                "write X, Z, the heading and perhaps a height above the ground, as in `40,-300,90` or `0,0,90,200`",
            ),
        }
    }
}
