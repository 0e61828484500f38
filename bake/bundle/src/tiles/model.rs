//! How a world's plants thin out toward the horizon. It is the reference for `tiles.wgsl`.

use super::plants::MAX_RANK;
use crate::detail::{FADE, passed};
use crate::index::Layer;
use glam::{Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The same for a vertex shader: `tiles_morph` and `tiles_growth`. It needs [`crate::detail::WGSL`].
pub const WGSL: &str = include_str!("tiles.wgsl");

/// What a world adds to its layer's way of drawing the plants of one node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Model {
    /// From here, and after the layer's own `thinning`, half of the plants go each time that the distance grows by
    /// the root of two, and the others grow to cover for them.
    pub horizon: Option<f32>,
    /// Beyond this distance draw none. It is no further than the layer's.
    pub draw_distance: Option<f32>,
    /// No plant has a greater scale.
    pub max_scale: f32,
}

impl Model {
    /// How far from the camera a plant of each rank is drawn. A rank is half as common as the one below it.
    pub fn max_distances(&self, layer: &Layer) -> [f32; MAX_RANK as usize + 1] {
        std::array::from_fn(|rank| {
            let beyond = || Some(self.horizon? * libm::exp2f(0.5 * (rank - layer.thinning.len()) as f32));
            let own = layer.thinning.get(rank).copied().or_else(beyond);
            [own, self.draw_distance].into_iter().flatten().fold(f32::INFINITY, f32::min)
        })
    }

    /// The factor on the scale of a plant at `distance`, beside [`Layer::growth`]. `steepness` is the sine of the angle
    /// that it is seen from above or below. From the side it grows more in width than height, to spare the skyline.
    #[inline]
    pub fn growth(&self, distance: f32, steepness: f32) -> Vec3 {
        let Some(from) = self.horizon.filter(|from| distance > from * (1.0 - FADE)) else { return Vec3::ONE };
        let halvings = (2.0 * libm::log2f(distance / from)).floor() + 1.0;
        let fading = 1.0 - 0.5 * passed(distance, from * libm::exp2f(0.5 * halvings));
        let (doublings, lean) = (0.5 * (halvings - libm::log2f(fading)), 0.5 * (1.0 - steepness * steepness));
        let [across, up] = [1.0 + lean, 1.0 - lean].map(|power| libm::exp2f(power * doublings));
        vec3(across, up, across)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_that_are_left_cover_as_much_as_all_did_from_the_side_and_from_above() {
        let model = Model { horizon: Some(1000.0), draw_distance: Some(16_000.0), max_scale: 1.0 };
        let limits = model.max_distances(&Layer::default());
        for distance in (0..140).map(|step| step as f32 * 100.0) {
            let rank = |plant: u32| plant.trailing_zeros().min(MAX_RANK) as usize;
            let drawn: f32 = (0..1024).map(|plant| 1.0 - passed(distance, limits[rank(plant)])).sum();
            let [side, above] = [0.0, 1.0].map(|steepness| model.growth(distance, steepness));
            for area in [side.x * side.y, above.x * above.z] {
                assert!((drawn * area / 1024.0 - 1.0).abs() < 1e-3, "{drawn} x {area} at {distance}");
            }
            assert!(side.y <= above.y);
        }
    }
}
