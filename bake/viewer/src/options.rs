//! What the user asks to see.

use crate::camera::Camera;
use crate::gpu::Size;
use crate::render::Setup;
use crate::stand::Stand;
use crate::view::{Look, Show, View};
use bake_bundle::wind::Weather;

/// What to show of a bundle, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// The richest, if none is named.
    pub tier: Option<String>,
    /// One of each variant and LOD, instead of the scene.
    pub lineup: bool,
    /// A good view, if none is given.
    pub camera: Option<Camera>,
    /// In place of `camera`.
    pub stand: Option<Stand>,
    /// Seconds.
    pub time: f32,
    /// The factor on the clock, in place of the bundle's own.
    pub motion_scale: Option<f32>,
    pub weather: Weather,
    pub look: Look,
    pub show: Show,
    /// Whose density is shown. Without one, that of all stored plants.
    pub layer: Option<String>,
    pub shadows: bool,
    pub bounds: bool,
    /// For slow adapters; see [`Setup::new`].
    pub fast: bool,
    pub size: Size,
}

impl Default for Options {
    fn default() -> Self {
        let (tier, lineup, camera, stand, time, look, show, bounds, fast) = Default::default();
        let (motion_scale, weather, size) = (None, Weather::CLEAR, [1280, 720]);
        Self {
            layer: None,
            tier,
            lineup,
            camera,
            stand,
            time,
            motion_scale,
            weather,
            look,
            show,
            shadows: true,
            bounds,
            fast,
            size,
        }
    }
}

impl Options {
    /// How far the clock of all that moves runs in `seconds`.
    pub(crate) fn clock(&self, view: &View, seconds: f32) -> f32 {
        seconds * self.motion_scale.unwrap_or(view.post.unwrap_or_default().motion_scale)
    }

    pub fn setup(&self) -> Setup {
        let (motion, overdraw) = (self.show == Show::Motion, self.show == Show::Overdraw);
        Setup {
            motion,
            overdraw,
            density: self.show == Show::Density,
            ..Setup::new(self.fast || self.look == Look::Neutral)
        }
    }
}
