//! Finds the endpoint that suits a block, or many blocks, whatever the codebook holds.

use fearless_simd::{f32x16, prelude::*};

use super::codes::{Emphasis, Endpoint};
use super::texels::{Sums, Texels, least_lane};
use crate::blocks::INTENSITIES;

/// A table for each lane, as its small and its large steps.
const fn steps(tables: [u8; 16]) -> [[f32; 16]; 2] {
    let (mut steps, mut lane) = ([[0.0; 16]; 2], 0);
    while lane < 16 {
        let [small, large] = INTENSITIES[tables[lane] as usize];
        (steps[0][lane], steps[1][lane], lane) = (small as f32, large as f32, lane + 1);
    }
    steps
}

/// Every table, centred on the mean and on the middle of the range.
const WIDE: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7];
const LATER: [f32; 16] = [0., 0., 0., 0., 0., 0., 0., 0., 1., 1., 1., 1., 1., 1., 1., 1.];
/// A channel this near to black or white counts as being there.
const END: f32 = 12.0;
/// In a smooth block the rounding of the base counts for more than its centring, so many are tried.
const FINE: [u8; 16] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1];
const FINE_SHIFTS: [f32; 16] = [-8., -6., -4., -2., 2., 4., 6., 8., -12., -8., -5., -2., 2., 5., 8., 12.];

#[inline(always)]
pub fn fit_block<S: Simd>(simd: S, texels: &Texels<S>) -> Endpoint {
    let (greys, weight) = (texels.greys(), texels.weights.reduce_sum());
    let mut mean = [0.0; 3];
    for c in 0..3 {
        mean[c] = (texels.channels[c] * texels.weights).reduce_sum() / weight;
    }
    let (later, wide) = (f32x16::from_slice(simd, &LATER), const { &steps(WIDE) });
    let shifts = later
        * (((greys.reduce_min() + greys.reduce_max()) * 0.5
            - (greys * texels.weights).reduce_sum() / weight)
            / 3.0);
    let mut best = best_of(texels, mean, (WIDE, wide), [shifts; 3]);
    if best.1.table <= 1 {
        let shifts = f32x16::from_slice(simd, &FINE_SHIFTS);
        let fine = best_of(texels, mean, (FINE, const { &steps(FINE) }), [shifts; 3]);
        best = if fine.0 < best.0 { fine } else { best };
    }
    // A channel at the end of its scale stays there if all steps go that way, which leaves the others free.
    if mean[0].min(mean[1]).min(mean[2]) < END || mean[0].max(mean[1]).max(mean[2]) > 255.0 - END {
        let middles =
            (f32x16::from_slice(simd, &wide[0]) + f32x16::from_slice(simd, &wide[1])) * (later - 0.5);
        let mut shifts = [middles; 3];
        for c in 0..3 {
            if mean[c] < END {
                shifts[c] = middles.min(0.0);
            } else if mean[c] > 255.0 - END {
                shifts[c] = middles.max(0.0);
            }
        }
        let one_sided = best_of(texels, mean, (WIDE, wide), shifts);
        best = if one_sided.0 < best.0 { one_sided } else { best };
    }
    best.1
}

/// Tries an endpoint in each lane, whose base is the mean plus `shifts`. Errors are good only for comparing.
#[inline(always)]
fn best_of<S: Simd>(
    texels: &Texels<S>,
    mean: [f32; 3],
    (tables, steps): ([u8; 16], &[[f32; 16]; 2]),
    shifts: [f32x16<S>; 3],
) -> (f32, Endpoint) {
    let simd = shifts[0].token();
    let (small, large) = (f32x16::from_slice(simd, &steps[0]), f32x16::from_slice(simd, &steps[1]));
    let zero = f32x16::splat(simd, 0.0);
    // A squared distance is the texel's square, which no choice changes, plus a sum of products.
    let (mut bases, mut factors, mut squares) = ([zero; 3], [[zero; 3]; 4], [zero; 4]);
    let mut offsets = [[0.0; 16]; 3];
    for c in 0..3 {
        bases[c] = floor(((shifts[c] + mean[c]) * (31.0 / 255.0) + 0.5).max(0.0).min(31.0));
        let base = floor(bases[c] * 8.25);
        let colors = [
            (base - large).max(0.0),
            (base - small).max(0.0),
            (base + small).min(255.0),
            (base + large).min(255.0),
        ];
        for index in 0..4 {
            factors[index][c] = colors[index] - mean[c];
            squares[index] += factors[index][c] * factors[index][c] * texels.emphasis[c];
        }
        offsets[c] = ((texels.channels[c] - mean[c]) * (-2.0 * texels.emphasis[c])).to_array();
    }
    let (weights, mut errors) = (texels.weights.to_array(), zero);
    for texel in 0..16 {
        let mut each = squares;
        for index in 0..4 {
            let [r, g, b] = factors[index];
            each[index] += r * offsets[0][texel] + g * offsets[1][texel] + b * offsets[2][texel];
        }
        errors += each[0].min(each[1]).min(each[2].min(each[3])) * weights[texel];
    }
    let (error, lane) = least_lane(errors);
    let base = [bases[0][lane] as u8, bases[1][lane] as u8, bases[2][lane] as u8];
    (error, Endpoint { base, table: tables[lane] })
}

/// Of numbers that are not negative.
#[inline(always)]
fn floor<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    values.to_int::<fearless_simd::i32x16<S>>().to_float()
}

/// The best of all endpoints for texels whose selectors are settled. Given the table, channels are independent.
#[inline(always)]
pub fn fit_sums<S: Simd>(simd: S, sums: &Sums, emphasis: Emphasis) -> Endpoint {
    let counting = f32x16::from_fn(simd, |lane| lane as f32);
    let bases = [floor(counting * 8.25), floor((counting + 16.0) * 8.25)];
    let mut best = (f32::INFINITY, Endpoint::FULL_RANGE);
    for (table, [small, large]) in (0..).zip(INTENSITIES) {
        let steps = [-f32::from(large), -f32::from(small), small.into(), large.into()];
        let (mut total, mut base) = (0.0, [0; 3]);
        for c in 0..3 {
            let mut errors = [f32x16::splat(simd, 0.0); 2];
            for (sums, step) in sums.iter().zip(steps) {
                for half in 0..2 {
                    let miss = (bases[half] + step).max(0.0).min(255.0) - sums[c] / sums[3].max(1e-6);
                    errors[half] += miss * miss * sums[3];
                }
            }
            let (low, high) = (least_lane(errors[0]), least_lane(errors[1]));
            let (error, value) = if low.0 <= high.0 { low } else { (high.0, high.1 + 16) };
            (total, base[c]) = (total + error * emphasis[c], value as u8);
        }
        if total < best.0 {
            best = (total, Endpoint { base, table });
        }
    }
    best.1
}
