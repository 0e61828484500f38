//! Binary grids: values that lie on one are stored exactly, and the coarser it is, the fewer bytes they take.

use bake_bundle::Aabb;
use bake_bundle::stream::{Encoding, Stream};
use bytemuck::{cast_slice, cast_vec};
use glam::{DVec3, Vec3};

/// Pivots and the ground are kept to 2^-10 m, just under a millimetre.
pub const MILLIMETRE: i32 = -10;
/// A stream on a grid holds 2^23 steps either side of zero.
const STEP_BITS: i32 = 23;

/// Rounds to a grid: the multiples of a power of two.
#[derive(Clone, Copy, Debug)]
pub struct Quantizer {
    pub exponent: i32,
    pub step: f64,
    per_step: f64,
}

impl Quantizer {
    pub const MILLIMETRE: Self = {
        let per_step = (1 << -MILLIMETRE) as f64;
        Self { exponent: MILLIMETRE, step: 1.0 / per_step, per_step }
    };

    pub fn new(exponent: i32) -> Self {
        let exponent = exponent.clamp(-100, 100);
        Self { exponent, step: libm::ldexp(1.0, exponent), per_step: libm::ldexp(1.0, -exponent) }
    }

    /// The coarsest grid whose step is at most `step`.
    pub fn within(step: f64) -> Self {
        Self::new(libm::ilogb(step))
    }

    /// The finest grid on which a stream can hold values up to `most`.
    pub fn holding(most: f64) -> Self {
        Self::new(Self::within(most).exponent + 1 - STEP_BITS)
    }

    #[inline]
    pub fn snap(self, value: f64) -> f64 {
        self.steps(value) as f64 * self.step
    }

    #[inline]
    pub fn steps(self, value: f64) -> i64 {
        // `round` is a function call on the oldest x86-64.
        (value * self.per_step + 0.5f64.copysign(value)) as i64
    }

    /// For each axis, the exponent of the coarsest grid that holds all of `values` once they are on this one.
    fn coarsest(self, values: impl Iterator<Item = DVec3>) -> [i32; 3] {
        let bits = values.fold([0; 3], |bits, value| [0, 1, 2].map(|i| bits[i] | self.steps(value[i])));
        bits.map(|bits: i64| self.exponent + bits.trailing_zeros().min(STEP_BITS as u32) as i32)
    }

    /// Stores `values` rounded to this grid, on a coarser one where that loses nothing more.
    pub fn store(self, encoding: Encoding, values: &[Vec3]) -> Stream {
        let exponents = self.coarsest(values.iter().map(|value| value.as_dvec3()));
        Stream::on_grid(encoding, cast_slice(values), &exponents)
    }

    /// Rounds `points` to this grid, and splits them into a node's translation and what a stream can hold.
    /// The translation is zero wherever it can be, so that an instance's own is its pivot in the world.
    pub fn split(self, points: impl Iterator<Item = DVec3> + Clone) -> (DVec3, Vec<Vec3>) {
        let exponents = self.coarsest(points.clone());
        let [least, most] = points.clone().collect::<Aabb<DVec3>>().corners();
        let origin = DVec3::from([0, 1, 2].map(|i| {
            let fits = Self::holding(most[i].max(-least[i])).exponent <= exponents[i];
            if fits { 0.0 } else { Self::new(6).snap(0.5 * (least[i] + most[i])) }
        }));
        (origin, points.map(|point| (point - origin).map(|value| self.snap(value)).as_vec3()).collect())
    }
}

/// The values of a stream of three floats, as a loader will see them.
pub fn written(stream: &Stream) -> Vec<Vec3> {
    cast_vec(stream.decode())
}
