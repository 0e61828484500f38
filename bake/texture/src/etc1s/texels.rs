//! A block's texels, one in each vector lane, and the errors that palettes and selectors leave in them.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

use super::band::SHOWN;
use super::codes::{Emphasis, Palette, Selector};
use crate::blocks::Source;

pub struct Texels<S: Simd> {
    words: u32x16<S>,
    pub channels: [f32x16<S>; 3],
    /// 1 for a texel that shows.
    pub weights: f32x16<S>,
    pub emphasis: Emphasis,
}

/// For each colour of a palette, the weighted sums of red, green and blue of the texels that take it, and their
/// weight.
pub type Sums = [[f32; 4]; 4];

impl<S: Simd> Texels<S> {
    #[inline(always)]
    pub fn new(simd: S, source: &Source, emphasis: Emphasis) -> Self {
        let words = u32x16::from_slice(simd, source);
        let mut bytes = [f32x16::splat(simd, 0.0); 4];
        for c in 0..4 {
            bytes[c] = (words >> (8 * c as u32) & 255).cast_signed().to_float();
        }
        Self {
            words,
            emphasis,
            channels: [bytes[0], bytes[1], bytes[2]],
            weights: bytes[3] * (1.0 / SHOWN as f32),
        }
    }

    /// The sum of the three channels, as they are emphasised.
    #[inline(always)]
    pub fn greys(&self) -> f32x16<S> {
        self.channels[0] * self.emphasis[0]
            + self.channels[1] * self.emphasis[1]
            + self.channels[2] * self.emphasis[2]
    }

    /// The squared distances from the line of greys through the mean.
    #[inline(always)]
    pub fn hue_error(&self) -> f32 {
        let (grey, weight, mut error) = (self.greys() * (1.0 / 3.0), self.weights.reduce_sum(), 0.0);
        for (channel, emphasis) in self.channels.into_iter().zip(self.emphasis) {
            let offset = channel - grey - ((channel - grey) * self.weights).reduce_sum() / weight;
            error += (offset * offset * self.weights).reduce_sum() * emphasis;
        }
        error
    }

    #[inline(always)]
    pub fn errors(&self, palette: &Palette) -> Errors<S> {
        let ([red, green, blue], mut errors) = (self.channels, [self.weights; 4]);
        for index in 0..4 {
            let [r, g, b] = [red - palette[index][0], green - palette[index][1], blue - palette[index][2]];
            errors[index] *= r * r * self.emphasis[0] + g * g * self.emphasis[1] + b * b * self.emphasis[2];
        }
        Errors(errors)
    }

    #[inline(always)]
    pub fn sums(&self, selector: Selector) -> Sums {
        // Each sum fits 16 bits, so two share a word.
        let weights = self.words >> 24;
        let pairs = [(self.words & 0xFF_00FF) * weights, (self.words >> 8 & 0xFF | 0x1_0000) * weights];
        let ([low, high], none) = (bits(weights.token(), selector), u32x16::splat(weights.token(), 0));
        let mut totals = [[0; 4]; 2];
        for pair in 0..2 {
            let (all, odd) = (pairs[pair].reduce_sum(), low.select(pairs[pair], none));
            let (upper, last) =
                (high.select(pairs[pair], none).reduce_sum(), high.select(odd, none).reduce_sum());
            let second = odd.reduce_sum() - last;
            totals[pair] = [all - upper - second, second, upper - last, last];
        }
        let mut sums = [[0.0; 4]; 4];
        for index in 0..4 {
            let [even, odd] = [totals[0][index], totals[1][index]];
            for (sum, total) in
                sums[index].iter_mut().zip([even & 0xFFFF, odd & 0xFFFF, even >> 16, odd >> 16])
            {
                *sum = total as f32 * (1.0 / SHOWN as f32);
            }
        }
        sums
    }
}

/// The weighted squared error of each texel with each colour of a palette.
#[derive(Clone, Copy)]
pub struct Errors<S: Simd>(pub [f32x16<S>; 4]);

impl<S: Simd> Errors<S> {
    #[inline(always)]
    pub fn least(&self) -> f32x16<S> {
        self.0[0].min(self.0[1]).min(self.0[2].min(self.0[3]))
    }

    #[inline(always)]
    pub fn with(&self, selector: Selector) -> f32 {
        let [low, high] = bits(self.0[0].token(), selector);
        high.select(low.select(self.0[3], self.0[2]), low.select(self.0[1], self.0[0])).reduce_sum()
    }

    /// The selector that leaves the least.
    #[inline(always)]
    pub fn best_selector(&self) -> Selector {
        let (least, simd) = (self.least(), self.0[0].token());
        let (ones, mut chosen) = (u32x16::from_slice(simd, &LOW_BITS), u32x16::splat(simd, 0));
        for index in 1..4 {
            chosen = self.0[index].simd_eq(least).select(ones * index as u32, chosen);
        }
        chosen.reduce_sum()
    }
}

const LOW_BITS: [u32; 16] = {
    let (mut bits, mut texel) = ([0; 16], 0);
    while texel < 16 {
        bits[texel] = 1 << (2 * texel);
        texel += 1;
    }
    bits
};

/// The low and the high bit of each texel's choice.
#[inline(always)]
fn bits<S: Simd>(simd: S, selector: Selector) -> [mask32x16<S>; 2] {
    let low = u32x16::from_slice(simd, &LOW_BITS);
    [(low & selector).simd_eq(low), (low & (selector >> 1)).simd_eq(low)]
}

/// The least of some numbers, and the first lane that holds it.
#[inline(always)]
pub fn least_lane<S: Simd>(values: f32x16<S>) -> (f32, usize) {
    let least = values.reduce_min();
    (least, values.simd_eq(least).to_bitmask().trailing_zeros() as usize)
}
