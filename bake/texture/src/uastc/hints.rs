//! The hints that let a transcoder turn a block into ETC2 without searching.

use std::sync::LazyLock;

use fearless_simd::prelude::*;

use super::lanes::{Group, Lanes, Mask, splat};
use crate::blocks::INTENSITIES;

/// The texels of each 2x2 quarter of a block: top left, top right, bottom left, bottom right.
const QUARTERS: [[usize; 4]; 4] = [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]];

type Color<S> = [Lanes<S>; 3];

/// The hints of each block, laid out as in [`Block::hints`](super::block::Block::hints). `biased` says which
/// blocks have a mode with an ETC1 bias.
#[inline(always)]
pub fn hints<S: Simd>(group: &Group<S>, biased: Mask<S>, has_alpha: bool) -> Lanes<S> {
    let quarters = quarters(group);
    let flip = likelier_flip::<S>(&quarters);
    let (mut hints, error) = etc1(group, &quarters, flip, biased);
    // Amid sharp contrast, such as lettering, the means do not tell which way is better.
    let doubtful = error.simd_gt(2000.0);
    if doubtful.any_true() {
        let (other, other_error) = etc1(group, &quarters, !flip, biased);
        hints = (doubtful & other_error.simd_lt(error)).select(other, hints);
    }
    if has_alpha { hints + alpha_hint(group) * 8192.0 } else { hints }
}

/// The ETC1 hints for a block that is cut into top and bottom (`flip`) or left and right, and their error.
#[inline(always)]
fn etc1<S: Simd>(
    group: &Group<S>,
    quarters: &[Color<S>; 4],
    flip: Mask<S>,
    biased: Mask<S>,
) -> (Lanes<S>, Lanes<S>) {
    let (zero, one) = (splat(group.simd, 0.0), splat(group.simd, 1.0));
    let [top_left, top_right, bottom_left, bottom_right] = quarters;
    let mut means = [[zero; 3]; 2];
    for c in 0..3 {
        means[0][c] = (top_left[c] + flip.select(top_right[c], bottom_left[c])) * 0.125;
        means[1][c] = (bottom_right[c] + flip.select(bottom_left[c], top_right[c])) * 0.125;
    }

    // Differential blocks have five bits a channel, but their halves must be close.
    let mut differential = zero.simd_eq(zero);
    for c in 0..3 {
        let gap = (means[1][c] * (31.0 / 255.0)).round_ties_even()
            - (means[0][c] * (31.0 / 255.0)).round_ties_even();
        differential &= gap.simd_ge(-4.0) & gap.simd_le(3.0);
    }
    let (bias, bases) = bias::<S>(&means, differential.select(zero + 31.0, zero + 15.0), biased);

    let mut hints = flip.select(one, zero) + differential.select(one + one, zero) + bias * 256.0;
    let mut error = zero;
    for half in 0..2 {
        let (table, left) = intensity(group, flip, half, &bases[half]);
        hints += table * [4.0, 32.0][half];
        error += left;
    }
    (hints, error)
}

/// The sum of each quarter's colours.
#[inline(always)]
fn quarters<S: Simd>(group: &Group<S>) -> [Color<S>; 4] {
    let zero = splat(group.simd, 0.0);
    let mut quarters = [[zero; 3]; 4];
    for quarter in 0..4 {
        for c in 0..3 {
            for texel in QUARTERS[quarter] {
                quarters[quarter][c] += group.channels[c][texel];
            }
        }
    }
    quarters
}

#[inline(always)]
fn likelier_flip<S: Simd>([top_left, top_right, bottom_left, bottom_right]: &[Color<S>; 4]) -> Mask<S> {
    let zero = splat(top_left[0].token(), 0.0);
    let mut gains = [zero; 2];
    for (gain, sign) in gains.iter_mut().zip([-1.0, 1.0]) {
        let (mut squares, mut grey) = (zero, zero);
        for c in 0..3 {
            let gap = top_left[c] - bottom_right[c] + (top_right[c] - bottom_left[c]) * sign;
            squares += gap * gap;
            grey += gap;
        }
        // Within a half ETC1 can vary the brightness but not the hue, so a change of hue counts for more.
        *gain = squares - grey * grey * (0.85 / 3.0);
    }
    // Ties go one way, so that the hints of smooth blocks repeat.
    gains[1].simd_gt(gains[0] + 30.0)
}

/// The bias, and the base colours that the transcoder arrives at with it.
///
/// A bias is three digits in base 3 that move each channel a step down, nowhere or up. The transcoder moves a
/// channel at either end of its scale inward, unless its digit points outward.
#[inline(always)]
fn bias<S: Simd>(means: &[Color<S>; 2], top: Lanes<S>, biased: Mask<S>) -> (Lanes<S>, [Color<S>; 2]) {
    let zero = splat(top.token(), 0.0);
    let step = splat(top.token(), 255.0) / top;
    // For each move and half, the base colour and its distance from the mean.
    let (mut bases, mut misses) = ([*means; 3], [*means; 3]);
    for half in 0..2 {
        for c in 0..3 {
            let plain = (means[half][c] * top * (1.0 / 255.0)).round_ties_even();
            let inward = plain.max(1.0).min(top - 1.0);
            for digit in 0..3 {
                bases[digit][half][c] = biased.select(inward + (digit as f32 - 1.0), plain) * step;
                misses[digit][half][c] = bases[digit][half][c] - means[half][c];
            }
        }
    }
    // The numbers left out here mean other things. Bias 13 moves nothing, and is favoured as it compresses best.
    let (mut best, mut least, mut chosen) = (zero, splat(top.token(), f32::MAX), *means);
    for bias in [13, 0, 1, 3, 4, 9, 12, 14, 16, 17, 22, 23, 25, 26] {
        let digits = [bias % 3, bias / 3 % 3, bias / 9];
        let mut error = zero + if bias == 13 { 0.0 } else { 10.0 };
        for half in 0..2 {
            let [r, g, b] =
                [misses[digits[0]][half][0], misses[digits[1]][half][1], misses[digits[2]][half][2]];
            // The intensity steps can make up for much of a miss in brightness.
            error += r * r + g * g + b * b - (r + g + b) * (r + g + b) * (0.7 / 3.0);
        }
        let better = error.simd_lt(least);
        (best, least) = (better.select(zero + bias as f32, best), least.min(error));
        for half in 0..2 {
            for c in 0..3 {
                chosen[half][c] = better.select(bases[digits[c]][half][c], chosen[half][c]);
            }
        }
    }
    (best, chosen)
}

/// The intensity table whose steps come nearest to a half's texels, and the error that it leaves.
#[inline(always)]
fn intensity<S: Simd>(group: &Group<S>, flip: Mask<S>, half: usize, base: &Color<S>) -> (Lanes<S>, Lanes<S>) {
    let zero = splat(group.simd, 0.0);
    let (corner, flipped, upright) = if half == 0 { (0, 1, 2) } else { (3, 2, 1) };
    let grey = (base[0] + base[1] + base[2]) * (1.0 / 3.0);
    let (mut offsets, mut weights, mut hue_error) = ([zero; 8], [zero; 8], zero);
    for index in 0..8 {
        let [a, b] = if index < 4 { [corner; 2] } else { [flipped, upright] };
        let (a, b) = (QUARTERS[a][index % 4], QUARTERS[b][index % 4]);
        let (mut sum, mut squares) = (zero, zero);
        for c in 0..3 {
            let offset = flip.select(group.channels[c][a], group.channels[c][b]) - base[c];
            (sum, squares) = (sum + offset, squares + offset * offset);
        }
        offsets[index] = sum * (1.0 / 3.0);
        weights[index] = flip.select(group.color_weight[a], group.color_weight[b]);
        hue_error += (squares - sum * offsets[index]) * weights[index];
    }
    let (mut best, mut least) = (zero, splat(group.simd, f32::MAX));
    for (table, [small, large]) in INTENSITIES.into_iter().enumerate() {
        let (small, large) = (f32::from(small), f32::from(large));
        // Steps stop at black and white, which lets a large table serve for texels near them.
        let (up, down) = (-grey + 255.0, grey);
        let mut error = zero;
        for index in 0..8 {
            let room = offsets[index].simd_gt(0.0).select(up, down);
            let offset = offsets[index].abs();
            let miss = (offset - room.min(small)).abs().min((offset - room.min(large)).abs());
            error += miss * miss * weights[index];
        }
        best = error.simd_lt(least).select(zero + table as f32, best);
        least = least.min(error);
    }
    (best, least * 3.0 + hue_error)
}

/// The EAC table with the most even steps, and the least multiplier that makes them span the block's alpha.
#[inline(always)]
fn alpha_hint<S: Simd>(group: &Group<S>) -> Lanes<S> {
    let (mut low, mut high) = (group.channels[3][0], group.channels[3][0]);
    for &alpha in &group.channels[3][1..] {
        (low, high) = (low.min(alpha), high.max(alpha));
    }
    let span = high - low;
    // Table 11 spans 19; table 13 has steps of one in its middle.
    let multiplier = (span * (1.0 / 19.0) + 0.7).floor().max(1.0);
    multiplier * 16.0 + span.simd_lt(7.0).select(splat(group.simd, 13.0), splat(group.simd, 11.0))
}

/// The ETC1 block nearest to one colour: differential (1 bit), table (3), step (2) and base colour (5 each).
pub fn solid_hint([red, green, blue, _]: [u8; 4]) -> u32 {
    let [red, green, blue] = [red, green, blue].map(|value| &SOLID_FITS[usize::from(value)]);
    let key = |way: usize| (red.errors[way] + green.errors[way] + blue.errors[way]) << 6 | way as i16;
    let way = (0..64).map(key).fold(i16::MAX, i16::min) as usize % 64;
    let base = |fits: &SolidFits| u32::from(fits.bases[way]);
    way as u32 | base(red) << 6 | base(green) << 11 | base(blue) << 16
}

/// How near each of the 64 choices of precision, table and step comes to one channel's value.
struct SolidFits {
    errors: [i16; 64],
    bases: [u8; 64],
}

static SOLID_FITS: LazyLock<Vec<SolidFits>> = LazyLock::new(|| (0..=255).map(SolidFits::new).collect());

impl SolidFits {
    fn new(value: i32) -> Self {
        let fits: [(i32, i32); 64] = std::array::from_fn(|way| {
            let [small, large] = INTENSITIES[way >> 1 & 7].map(i32::from);
            let step = [-large, -small, small, large][way >> 4];
            let (top, stride) = if way & 1 == 1 { (31, 33) } else { (15, 68) };
            let fit = |base: i32| (((base * stride / 4 + step).clamp(0, 255) - value).pow(2), base);
            let below = (value - step).clamp(0, 255) * top / 255;
            fit(below).min(fit(top.min(below + 1)))
        });
        // The cap leaves room for three errors and the choice's number in 15 bits.
        Self { errors: fits.map(|(error, _)| error.min(170) as i16), bases: fits.map(|(_, base)| base as u8) }
    }
}
