//! Rounds endpoints to the steps that a mode can store.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, splat};
use super::modes::Range;

/// The low and high endpoint of each channel.
pub type Ends<S, const N: usize> = [[Lanes<S>; 2]; N];

/// A [`Range`] for each lane.
#[derive(Clone, Copy)]
pub struct Ranges<S: Simd> {
    top: Lanes<S>,
    base: Lanes<S>,
    inverse_base: Lanes<S>,
    stride: Lanes<S>,
    digit_stride: Lanes<S>,
}

impl<S: Simd> Ranges<S> {
    /// From each lane's top step, base, stride and digit stride.
    #[inline(always)]
    pub fn new([top, base, stride, digit_stride]: [Lanes<S>; 4]) -> Self {
        Self { top, base, inverse_base: splat(top.token(), 1.0) / base, stride, digit_stride }
    }

    pub fn figures(range: Range) -> [f32; 4] {
        [(range.steps() - 1) as f32, range.base.into(), range.stride, range.digit_stride]
    }

    #[inline(always)]
    pub fn splat(simd: S, range: Range) -> Self {
        let [top, base, stride, digit_stride] = Self::figures(range);
        Self::new([splat(simd, top), splat(simd, base), splat(simd, stride), splat(simd, digit_stride)])
    }

    /// The 8-bit value of a step.
    #[inline(always)]
    fn value(&self, step: Lanes<S>) -> Lanes<S> {
        let folded = step.min(self.top - step);
        let whole = ((folded + 0.5) * self.inverse_base).floor();
        let digit = folded - whole * self.base;
        let value = (((whole * self.stride).floor() + digit * self.digit_stride) * 0.25).floor();
        folded.simd_eq(step).select(value, -value + 255.0)
    }

    /// The fractional step of a value, within the range.
    #[inline(always)]
    fn place(&self, value: Lanes<S>) -> Lanes<S> {
        (value * (1.0 / 255.0) * self.top).max(0.0).min(self.top)
    }

    /// Rounds a pair of endpoints to steps, and gives their values too.
    /// Moving them by `l` and `h` adds `form · (l², 2lh, h²)` to the error, so the
    /// high one can make up for the rounding of the low one.
    #[inline(always)]
    pub fn round(&self, [low, high]: [Lanes<S>; 2], form: [Lanes<S>; 3]) -> ([Lanes<S>; 2], [Lanes<S>; 2]) {
        let below = self.place(low).floor();
        let coupling = form[1] / form[2];
        // A flat channel stays flat: a slope would gain little here, and BC1 would lose much by it.
        let is_flat = (high - low).abs().simd_lt(0.01);
        let (mut least, mut steps, mut values) = (splat(low.token(), f32::MAX), [low; 2], [low; 2]);
        for low_step in [below, (below + 1.0).min(self.top)] {
            let low_value = self.value(low_step);
            let l = low_value - low;
            let high_step = is_flat.select(low_step, self.place(high - l * coupling).round_ties_even());
            let high_value = self.value(high_step);
            let h = high_value - high;
            let added = l * (l * form[0] + h * form[1] * 2.0) + h * h * form[2];
            let better = added.simd_lt(least);
            least = added;
            steps = [better.select(low_step, steps[0]), better.select(high_step, steps[1])];
            values = [better.select(low_value, values[0]), better.select(high_value, values[1])];
        }
        (steps, values)
    }
}
