//! Wind in proportion to the plant: each vertex leans, by an angle that its weights set, on a stem of its own height.

use super::{Moment, Reach, Wind};
use glam::{Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The vertex attribute that holds [`Weights`], as four normalized bytes.
pub const WEIGHTS_ATTRIBUTE: &str = "_WIND_WEIGHTS";

/// The gain of a full byte. Bytes are squared, so that stiff trunks have fine steps too.
const MOST_GAIN: f32 = 8.0;

/// How freely a vertex leans, swings and flutters, and how quickly it swings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Weights(pub [u8; 4]);

impl Weights {
    /// `gains` multiply lean, branch and flutter, and are 1 at the top of a tree. `pace` is from 1 to 4.
    pub fn new(gains: Vec3, pace: f32) -> Self {
        Self::from_normalized(
            (gains / MOST_GAIN).max(Vec3::ZERO).map(f32::sqrt).extend((pace - 1.0) / 3.0).into(),
        )
    }

    pub fn from_normalized(values: [f32; 4]) -> Self {
        Self(values.map(|value| (value * 255.0 + 0.5) as u8))
    }

    /// As a shader reads them.
    pub fn normalized(self) -> [f32; 4] {
        self.0.map(|byte| f32::from(byte) / 255.0)
    }

    pub fn gains(self) -> Vec3 {
        let roots = Vec3::from_slice(&self.normalized());
        MOST_GAIN * roots * roots
    }

    pub fn pace(self) -> f32 {
        1.0 + 3.0 * self.normalized()[3]
    }
}

impl Wind {
    /// How far a vertex with weights moves. `pivot` is its instance's and `offset` the vertex less that, in world
    /// space. `height` is the vertex's above the pivot, scaled but not turned.
    pub fn bend(&self, weights: Weights, moment: Moment, pivot: Vec3, offset: Vec3, height: f32) -> Vec3 {
        // By direction, so that boughs swing out of step on a plant of any size.
        let ripple = offset.dot(vec3(1.3, 2.0, 0.9)) / offset.length().max(1e-3);
        let swing = 1.1 * weights.pace() * moment.time + ripple;
        let slope = self.push(self.slopes(weights), moment, pivot, offset, swing);
        // The stem keeps its length, so no wind takes it under the ground.
        let stem = vec3(slope.x, 1.0, slope.y).normalize();
        (stem - Vec3::Y) * height.max(0.0)
    }

    /// The most that [`Self::bend`] moves a vertex, in any weather.
    pub fn bend_reach(&self, weights: Weights, height: f32) -> Reach {
        let stem = vec3(self.strongest_push(self.slopes(weights)), 1.0, 0.0).normalize();
        Reach { sideways: stem.x, down: 1.0 - stem.y }.scaled(height.max(0.0))
    }

    /// Lean, branch and flutter, in metres for each metre of height.
    fn slopes(&self, weights: Weights) -> Vec3 {
        vec3(self.lean, self.branch, self.flutter) * weights.gains() / self.canopy_height.max(0.5)
    }
}

#[cfg(test)]
mod tests {
    use super::super::WindClass;
    use super::super::tests::{any_wind, strongest};
    use super::*;
    use glam::Vec3Swizzles;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(24))]

        #[test]
        fn no_vertex_leaves_the_reach_and_a_search_comes_near_it(wind in any_wind(), bytes: [u8; 4], height in 0.1f32..30.) {
            let (reach, mut found) = (wind.bend_reach(Weights(bytes), height), 0f32);
            for step in 0..20_000 {
                let spread = |stride: f64| (f64::from(step) * stride).fract() as f32;
                let pivot = vec3(spread(0.754_877_666) * 460.0, 5.0, 0.0);
                let (moment, offset) = (strongest(&wind, spread(0.569_840_291) * 700.0), vec3(spread(0.618_033_989), height, 0.0));
                let moved = wind.bend(Weights(bytes), moment, pivot, offset, height);
                prop_assert!((-reach.down - 1e-5 * height..=0.0).contains(&moved.y) && reach.down <= height);
                found = found.max(moved.xz().length());
            }
            prop_assert!(found <= reach.sideways * 1.000_01 && reach.sideways <= 1.25 * found, "{found} of {reach:?}");
        }
    }

    #[test]
    fn a_tree_of_canopy_height_leans_as_far_as_one_without_weights_and_others_in_proportion() {
        let (wind, weights) = (Wind::default(), Weights::new(Vec3::X, 1.0));
        let moment = strongest(&wind, 3.0);
        let plain = wind.sway(WindClass::Trunk, moment, Vec3::ONE, Vec3::Y * 8.0);
        for share in [0.05, 1.0, 2.25] {
            let bent = wind.bend(weights, moment, Vec3::ONE, Vec3::Y * 8.0 * share, 8.0 * share);
            assert!(bent.distance(plain * share) < 0.02 * share * plain.length(), "{bent} and {plain}");
        }
    }
}
