//! Thinning: which instances a layer still draws at a distance. It is the reference for `thinning.wgsl`.

use crate::index::Layer;
use bytemuck::{Pod, Zeroable};

/// The same for a vertex shader, which thins the trees of a merged batch: `Thinning` and `thinning_slot`.
pub const WGSL: &str = include_str!("thinning.wgsl");

impl Layer {
    /// How far from the camera the pivot of a batch's instance `index` may be for it to be drawn.
    pub fn max_distance(&self, index: u32) -> f32 {
        // Each distance halves what is left, so an index outlasts one for each time that it divides by two.
        let band = self.thinning.get(index.trailing_zeros() as usize).filter(|_| index > 0);
        band.copied().unwrap_or(f32::INFINITY).min(self.draw_distance.unwrap_or(f32::INFINITY))
    }

    /// Whether instance `index` of a batch is drawn when its pivot is `distance` from the camera.
    pub fn keeps(&self, index: u32, distance: f32) -> bool {
        distance <= self.max_distance(index)
    }
}

/// `Thinning` in the shader: [`Layer::max_distance`] for every index, to put in a uniform.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Thinning {
    /// By the index's trailing zeros. The last is for index 0: no batch has 2^31 trees.
    pub max_distances: [f32; 32],
}

impl Thinning {
    pub fn of(layer: &Layer) -> Self {
        let index = |zeros: usize| if zeros < 31 { 1u32 << zeros } else { 0 };
        // Shaders need not support infinity.
        Self { max_distances: std::array::from_fn(|zeros| layer.max_distance(index(zeros)).min(f32::MAX)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_distance_halves_what_is_drawn_on_the_cpu_and_in_the_table() {
        let layer = Layer { thinning: vec![20.0, 50.0], draw_distance: Some(90.0), ..Layer::default() };
        let table = Thinning::of(&layer).max_distances;
        for (distance, step) in [(20.0, 1), (21.0, 2), (50.0, 2), (51.0, 4), (90.0, 4), (91.0, 0)] {
            for index in 0..20 {
                let is_kept = step > 0 && index % step == 0;
                assert_eq!(layer.keeps(index, distance), is_kept, "{index} at {distance}");
                assert_eq!(distance <= table[index.trailing_zeros().min(31) as usize], is_kept);
            }
        }
    }
}
