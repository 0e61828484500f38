//! How far a mesh reaches from its pivot.

use crate::reader::{Mesh, Scene};
use crate::wind::Wind;

/// For an instance of scale 1.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Without wind.
    pub radius: f32,
    pub height: f32,
    /// The furthest that wind weights let it move.
    bend: f32,
}

impl Shape {
    pub fn of(scene: &Scene, mesh: &Mesh, wind: Option<Wind>) -> Self {
        let extent = scene.extent(mesh);
        let weighted = mesh
            .primitives
            .iter()
            .filter_map(|own| Some((0..own.positions().len()).map(scene.wind_weights(own)?)));
        let reaches =
            weighted.flatten().filter_map(|(weights, height)| Some(wind?.bend_reach(weights, height)));
        Self {
            radius: extent.max.max(-extent.min).length(),
            height: extent.max.y,
            bend: reaches.map(|reach| reach.sideways + reach.down).fold(0.0, f32::max),
        }
    }

    /// In any wind. `sway` is the furthest that it takes a vertex without weights.
    #[inline]
    pub fn reach(self, scale: f32, sway: f32) -> f32 {
        self.radius * scale + sway.max(self.bend * scale)
    }
}
