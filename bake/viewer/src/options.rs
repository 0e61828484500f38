//! What the user asks to see.

use crate::camera::Camera;
use crate::gpu::Size;
use crate::render::Setup;
use crate::stand::Stand;
use crate::view::{Look, Show};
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
    pub weather: Weather,
    pub look: Look,
    pub show: Show,
    pub shadows: bool,
    pub bounds: bool,
    /// For slow adapters; see [`Setup::new`].
    pub fast: bool,
    pub size: Size,
}

impl Default for Options {
    fn default() -> Self {
        let (tier, lineup, camera, stand, time, look, show, bounds, fast) = Default::default();
        let (weather, size) = (Weather::CLEAR, [1280, 720]);
        Self { tier, lineup, camera, stand, time, weather, look, show, shadows: true, bounds, fast, size }
    }
}

impl Options {
    pub fn setup(&self) -> Setup {
        let (motion, overdraw) = (self.show == Show::Motion, self.show == Show::Overdraw);
        Setup { motion, overdraw, ..Setup::new(self.fast || self.look == Look::Neutral) }
    }
}
