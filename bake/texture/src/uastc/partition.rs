//! Predicts how a block is best divided between two lines, without fitting them.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, Plane, principal_axis, splat};
use super::line::Points;

/// A pattern's number, and its bits.
#[derive(Clone, Copy)]
pub struct Pattern<S: Simd> {
    pub number: Lanes<S>,
    pub bits: S::u32s,
}

/// The patterns whose subsets lie closest to two short lines, best first.
///
/// The texels are flattened onto their two main axes, where a subset's spread along and across its line
/// follows from five sums.
#[inline(always)]
pub fn best_patterns<S: Simd, const N: usize, const ALPHA: bool>(
    points: &Points<S, N, ALPHA>,
    weights: &Plane<S>,
    patterns: &[u16],
) -> [Pattern<S>; 2] {
    let simd = weights[0].token();
    let zero = splat(simd, 0.0);
    let along = points.project(&points.mean, &points.axis);
    let across = points.project(&points.mean, &second_axis(points));
    let (mut terms, mut whole) = ([[zero; 5]; 16], [zero; 5]);
    for texel in 0..16 {
        let (weight, u, v) = (weights[texel], along[texel], across[texel]);
        terms[texel] = [weight, weight * u, weight * v, weight * (u * u - v * v), weight * u * v];
        for term in 0..5 {
            whole[term] += terms[texel][term];
        }
    }

    let mut best = [Pattern::<S> { number: zero, bits: S::u32s::splat(simd, patterns[0].into()) }; 2];
    let mut gains = [zero - 1.0; 2];
    for (number, &bits) in patterns.iter().enumerate() {
        let (mut part, mut rest) = ([zero; 5], whole);
        let mut members = if bits.count_ones() > 8 { !bits } else { bits };
        while members != 0 {
            for term in 0..5 {
                part[term] += terms[members.trailing_zeros() as usize][term];
            }
            members &= members - 1;
        }
        for term in 0..5 {
            rest[term] -= part[term];
        }
        let mut gain = explained::<S>(part) + explained::<S>(rest);
        let mut pattern =
            Pattern::<S> { number: zero + number as f32, bits: S::u32s::splat(simd, bits.into()) };
        for rank in 0..2 {
            let better = gain.simd_gt(gains[rank]);
            (gains[rank], gain) = (gains[rank].max(gain), gains[rank].min(gain));
            let held = best[rank];
            best[rank] = Pattern {
                number: better.select(pattern.number, held.number),
                bits: better.select(pattern.bits, held.bits),
            };
            pattern = Pattern {
                number: better.select(held.number, pattern.number),
                bits: better.select(held.bits, pattern.bits),
            };
        }
    }
    best
}

/// How much of the block's spread a subset's mean and line account for, up to a constant and a factor.
#[inline(always)]
fn explained<S: Simd>([count, u, v, squares, product]: [Lanes<S>; 5]) -> Lanes<S> {
    // The share of the spread along a line that its few weights leave as error.
    const LEFT: f32 = 0.06;
    let inverse = splat(count.token(), 1.0) / count;
    let (uu, vv) = (u * u * inverse, v * v * inverse);
    let (a, b) = (squares - uu + vv, (product - u * v * inverse) * 2.0);
    (uu + vv) * ((1.0 + LEFT) / (1.0 - LEFT)) + (a * a + b * b).sqrt()
}

#[inline(always)]
fn second_axis<S: Simd, const N: usize, const ALPHA: bool>(points: &Points<S, N, ALPHA>) -> [Lanes<S>; N] {
    let (mut rest, spread) = (points.scatter, points.spreads().0);
    for row in 0..N {
        for c in 0..N {
            rest[row][c] -= spread * points.axis[row] * points.axis[c];
        }
    }
    principal_axis::<S, N>(&rest)
}

/// The colour channel without which the other two lie closest to a line, and the error that this leaves.
#[inline(always)]
pub fn odd_channel<S: Simd>(scatter: &[[Lanes<S>; 3]; 3]) -> (Lanes<S>, Lanes<S>) {
    let simd = scatter[0][0].token();
    let (mut channel, mut least) = (splat(simd, 0.0), splat(simd, f32::MAX));
    for (apart, (a, b)) in [(1, 2), (0, 2), (0, 1)].into_iter().enumerate() {
        let (gap, cross) = (scatter[a][a] - scatter[b][b], scatter[a][b] * 2.0);
        let across = (scatter[a][a] + scatter[b][b] - (gap * gap + cross * cross).sqrt()) * 0.5;
        channel = across.simd_lt(least).select(splat(simd, apart as f32), channel);
        least = least.min(across);
    }
    (channel, least)
}
