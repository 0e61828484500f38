//! Moves the camera. It orbits its target or flies, and either can take over from the other at any time.

use crate::camera::{Camera, direction};
use glam::{Vec2, Vec3};
use std::collections::HashSet;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

const DEGREES_PER_PIXEL: f32 = 0.25;
/// The pixels that a hand may slip by in a click.
const CLICK: f32 = 4.0;

/// The keys that fly, and where to along the camera's right, up and backward.
const FLIGHT: [(KeyCode, Vec3); 6] = [
    (KeyCode::KeyW, Vec3::NEG_Z),
    (KeyCode::KeyS, Vec3::Z),
    (KeyCode::KeyA, Vec3::NEG_X),
    (KeyCode::KeyD, Vec3::X),
    (KeyCode::KeyQ, Vec3::NEG_Y),
    (KeyCode::KeyE, Vec3::Y),
];

#[derive(Default)]
pub struct Controls {
    pub keys: HashSet<KeyCode>,
    pub button: Option<MouseButton>,
    cursor: Vec2,
    /// How far the cursor has gone since a button was pressed.
    dragged: f32,
}

impl Controls {
    /// Returns where the cursor is, if this ends a click: a press of the left button without a drag.
    pub fn set_button(&mut self, button: Option<MouseButton>) -> Option<Vec2> {
        let (was, dragged) = (std::mem::replace(&mut self.button, button), std::mem::take(&mut self.dragged));
        (was == Some(MouseButton::Left) && button.is_none() && dragged <= CLICK).then_some(self.cursor)
    }

    pub fn move_cursor(&mut self, camera: &mut Camera, cursor: Vec2) {
        let moved = cursor - std::mem::replace(&mut self.cursor, cursor);
        self.dragged += moved.length();
        match self.button {
            Some(MouseButton::Left) => camera.eye = camera.target + turned(camera.eye - camera.target, moved),
            Some(MouseButton::Right) => {
                camera.target = camera.eye - turned(camera.eye - camera.target, moved)
            }
            Some(MouseButton::Middle) => shift(camera, Vec3::new(-moved.x, moved.y, 0.0) * 0.001),
            _ => {}
        }
    }

    /// Flies for `seconds`, faster the further away the target is. Returns whether the camera moved.
    pub fn fly(&self, camera: &mut Camera, seconds: f32) -> bool {
        let held = FLIGHT.into_iter().filter(|(key, _)| self.keys.contains(key));
        let heading: Vec3 = held.map(|(_, heading)| heading).sum();
        let hurries = self.keys.contains(&KeyCode::ShiftLeft) || self.keys.contains(&KeyCode::ShiftRight);
        shift(camera, heading * seconds * if hurries { 3.0 } else { 0.3 });
        heading != Vec3::ZERO
    }
}

/// Moves toward the target by `steps` of the wheel.
pub fn zoom(camera: &mut Camera, steps: f32) {
    // Any nearer, and rounding would lose the direction of the view.
    let nearest = 1e-4 * camera.target.length().max(10.0);
    let distance = (camera.distance() * 0.88f32.powf(steps)).clamp(nearest, 1e6f32.max(nearest));
    camera.eye = camera.target + camera.axes().z_axis * distance;
}

/// Moves eye and target along the camera's axes, in units of the distance between them.
fn shift(camera: &mut Camera, by: Vec3) {
    let by = camera.axes() * by * camera.distance();
    (camera.eye, camera.target) = (camera.eye + by, camera.target + by);
}

fn turned(back: Vec3, pixels: Vec2) -> Vec3 {
    let yaw = back.x.atan2(back.z).to_degrees() - pixels.x * DEGREES_PER_PIXEL;
    let pitch = back.y.atan2(back.x.hypot(back.z)).to_degrees() + pixels.y * DEGREES_PER_PIXEL;
    direction(yaw, pitch.clamp(-89.0, 89.0)) * back.length()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{vec2, vec3};

    fn dragged(button: MouseButton, by: Vec2) -> Camera {
        let mut camera = Camera::new(vec3(0.0, 1.0, 10.0), Vec3::Y);
        Controls { button: Some(button), ..Default::default() }.move_cursor(&mut camera, by);
        camera
    }

    #[test]
    fn orbiting_keeps_the_target_and_looking_keeps_the_eye() {
        let [orbit, look] =
            [MouseButton::Left, MouseButton::Right].map(|button| dragged(button, vec2(360.0, 0.0)));
        assert!(orbit.target == Vec3::Y && orbit.eye.abs_diff_eq(vec3(-10.0, 1.0, 0.0), 1e-4), "{orbit}");
        assert!(
            look.eye == vec3(0.0, 1.0, 10.0) && look.target.abs_diff_eq(vec3(10.0, 1.0, 10.0), 1e-4),
            "{look}"
        );
    }

    #[test]
    fn the_camera_never_turns_over_or_reaches_its_target() {
        let mut camera = dragged(MouseButton::Left, vec2(0.0, 5000.0));
        zoom(&mut camera, 1000.0);
        assert!(camera.distance() > 0.0 && camera.axes().x_axis.x > 0.99, "{camera}");
    }
}
