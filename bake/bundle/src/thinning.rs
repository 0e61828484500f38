//! Thinning: which instances a layer still draws at a distance. It is the reference for `thinning.wgsl`.

use crate::detail::passed;
use crate::index::Layer;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The same for a vertex shader, which thins the trees of a merged batch: `Thinning` and `thinning_slot`.
pub const WGSL: &str = include_str!("thinning.wgsl");

/// Plants grow at this many of a layer's thinning distances, and so to four times their width.
const GROWING: usize = 4;
/// Taller plants would change the skyline.
const TALLEST: f32 = 2.0;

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

    /// The share of that instance which is drawn. It has faded out where [`Self::keeps`] drops it.
    pub fn presence(&self, index: u32, distance: f32) -> f32 {
        1.0 - passed(distance, self.max_distance(index))
    }

    /// The factor on the scale of an instance at `distance`. As half of the plants fade out, the others double
    /// their area.
    pub fn growth(&self, distance: f32) -> Vec3 {
        let left: f32 = self.growing().map(|band| 1.0 - 0.5 * passed(distance, band)).product();
        let across = 1.0 / left.sqrt();
        Vec3::new(across, across.min(TALLEST), across)
    }

    /// With all of its distances multiplied.
    pub fn biased(&self, factor: f32) -> Self {
        Self {
            thinning: self.thinning.iter().map(|distance| distance * factor).collect(),
            draw_distance: self.draw_distance.map(|distance| distance * factor),
            ..self.clone()
        }
    }

    /// The growths that bounds must hold, 1 first. Every other lies between two of them.
    pub fn extreme_growths(&self) -> Vec<Vec3> {
        let most = self.growth(f32::INFINITY);
        let mut growths = vec![Vec3::ONE, Vec3::splat(most.y), most];
        growths.dedup();
        growths
    }

    fn growing(&self) -> impl Iterator<Item = f32> {
        let limit = if self.keeps_cover { self.draw_distance.unwrap_or(f32::INFINITY) } else { 0.0 };
        self.thinning.iter().copied().take(GROWING).take_while(move |&band| band < limit)
    }
}

/// `Thinning` in the shader: [`Layer::max_distance`] for every index, to put in a uniform.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Thinning {
    /// By the index's trailing zeros. The last is for index 0: no batch has 2^31 trees.
    pub max_distances: [f32; 32],
    /// The distances at which those that are left grow.
    pub growing: [f32; GROWING],
}

/// Shaders need not support infinity.
const NEVER: f32 = 1e30;

impl Thinning {
    pub fn of(layer: &Layer) -> Self {
        let index = |zeros: usize| if zeros < 31 { 1u32 << zeros } else { 0 };
        Self {
            max_distances: std::array::from_fn(|zeros| layer.max_distance(index(zeros)).min(NEVER)),
            growing: std::array::from_fn(|band| layer.growing().nth(band).unwrap_or(NEVER)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_that_are_left_cover_as_much_ground_as_all_did() {
        let thinning = vec![20.0, 50.0, 80.0, 200.0];
        let layer = Layer { thinning, draw_distance: Some(160.0), keeps_cover: true, ..Layer::default() };
        for distance in (0..140).map(|metres| metres as f32) {
            let (drawn, growth) =
                ((0..64).map(|i| layer.presence(i, distance)).sum::<f32>(), layer.growth(distance));
            assert!((drawn * growth.x * growth.z - 64.0).abs() < 1e-3 && growth.y <= 2.0, "{distance}");
        }
        assert_eq!([140.0, 150.0, 160.0].map(|distance| layer.presence(0, distance)), [1.0, 0.5, 0.0]);
        assert_eq!(Layer { keeps_cover: false, ..layer }.extreme_growths(), [Vec3::ONE]);
    }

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
