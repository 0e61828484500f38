//! The colour that ground cover gives the terrain, so that no edge shows where its plants end.

use bake_build::Blob;
use bake_bundle::cover::{Cover, Region};
use bake_bundle::ground::{Ground, Surface};
use bake_bundle::tiles::Rect;
use glam::{DVec2, UVec2, Vec2, uvec2};
use serde::{Deserialize, Serialize};

/// A vertex has a sample for each so many metres of its square's side, up to four.
const SAMPLE_METRES: f64 = 3.0;

/// An encoded [`Region`], of which the rectangle, the mask and the exclusions count.
pub type StainedRegion = Blob;

/// One cover in one tier.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stain {
    /// Only its limits are set.
    limits: Cover,
    /// How many times over its plants hide the ground, at its full density.
    pub depth: f32,
    /// The most that it changes the ground, from 0 to 1.
    strength: f32,
}

impl Stain {
    pub fn new(&Cover { center, radii, altitude, steepness, .. }: &Cover, depth: f32, strength: f32) -> Self {
        Self { limits: Cover { center, radii, altitude, steepness, ..Cover::default() }, depth, strength }
    }

    /// How much of its colour each corner of a terrain's `squares` has, from `first` to `last` in rows. `region` and
    /// `ground` must be right for half a square beyond those. Groves and the plants of layers are too small for
    /// vertices, and are left out.
    pub fn weights(
        &self,
        region: &Region,
        ground: &Ground,
        (size, squares): (Vec2, UVec2),
        [first, last]: [UVec2; 2],
    ) -> Vec<f32> {
        let (terrain, square) =
            (Rect::centered(DVec2::ZERO, 0.5 * size.as_dvec2()), size.as_dvec2() / squares.as_dvec2());
        let place = |x, z| terrain.min + uvec2(x, z).min(squares).as_dvec2() * square;
        let side = ((square.max_element() / SAMPLE_METRES) as u32 + 1).min(4);
        let offset = |i: u32| ((uvec2(i % side, i / side).as_dvec2() + 0.5) / f64::from(side) - 0.5) * square;
        let (offsets, inside) =
            (Vec::from_iter((0..side * side).map(offset)), terrain.grown(-1e-3 * square.min_element()));
        let hidden: [f32; 256] = std::array::from_fn(|value| {
            self.strength * (1.0 - libm::expf(-self.depth * value as f32 / 255.0))
        });
        let asks_ground =
            self.limits.altitude[1] < Cover::NO_LIMIT || self.limits.steepness != [0.0, Cover::NO_LIMIT];
        let row = |z: u32| {
            let reach = Rect { min: place(first.x, z), max: place(last.x, z) }.grown(square.max_element());
            let excluded = region.excluded.within(reach);
            let sample = |at: DVec2| {
                let surface = if asks_ground { ground.surface(at) } else { Surface::default() };
                let grows =
                    region.rect.contains(at) && self.limits.allows(at, surface) && !excluded.contain(at);
                hidden[usize::from(if grows {
                    region.mask.as_ref().map_or(255, |mask| mask.value(at))
                } else {
                    0
                })]
            };
            let samples =
                |x| offsets.iter().map(move |&offset| (place(x, z) + offset).clamp(inside.min, inside.max));
            Vec::from_iter(
                (first.x..=last.x).map(|x| samples(x).map(sample).sum::<f32>() / offsets.len() as f32),
            )
        };
        (first.y..=last.y).flat_map(row).collect()
    }
}
