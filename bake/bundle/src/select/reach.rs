//! How far grown plants reach from their pivots, as a table: it is asked for thousands of runs in each frame.

use super::Rule;
use super::shape::Shape;

/// Four to each doubling of the distance, from a metre.
const STEPS: usize = 4 * 24;
/// A float's exponent and its two highest bits count those steps.
const SHIFT: u32 = f32::MANTISSA_DIGITS - 3;

/// By distance, the most metres that a plant of scale 1 reaches: still, and bent by the wind.
#[derive(Clone)]
pub struct Reach([[f32; 2]; STEPS]);

impl Reach {
    pub const NONE: Self = Self([[0.0; 2]; STEPS]);

    /// `shapes` are those of its LODs.
    pub fn new(rule: &Rule, shapes: impl Iterator<Item = Shape>) -> Self {
        let [still, bent] = shapes.fold([0f32; 2], |[still, bent], shape| {
            [still.max(shape.radius), bent.max(shape.reach(1.0, 0.0))]
        });
        Self(std::array::from_fn(|step| {
            let end = f32::from_bits(1f32.to_bits() + ((step as u32 + 1) << SHIFT));
            let growth = rule.growth(end.min(rule.max_distances[rule.max_distances.len() - 1]), 0.0).x;
            [still * growth, bent * growth]
        }))
    }

    pub fn union(self, other: &Self) -> Self {
        Self(std::array::from_fn(|step| [0, 1].map(|i| self.0[step][i].max(other.0[step][i]))))
    }

    /// For plants up to `distance` away and up to `scale`: without wind, and in any. `sway` is as for [`Shape::reach`].
    #[inline]
    pub fn within(&self, distance: f32, scale: f32, sway: f32) -> [f32; 2] {
        let step = distance.to_bits().saturating_sub(1f32.to_bits()) >> SHIFT;
        let [still, bent] = self.0[(step as usize).min(STEPS - 1)].map(|reach| reach * scale);
        [still, bent.max(still + sway)]
    }
}
