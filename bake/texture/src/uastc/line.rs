//! Fits a line in colour space to some of a block's texels. Every mode is one or two such lines.

use fearless_simd::prelude::*;

use super::endpoints::{Ends, Ranges};
use super::lanes::{Lanes, Plane, TINY, dot, principal_axis, splat, sum};
use super::modes::{Mode, weight_stride};

/// Texels with `N` channels, each texel weighted by how much its error matters; at zero it is left out.
/// With `ALPHA`, the last channel has weights of its own.
pub struct Points<'a, S: Simd, const N: usize, const ALPHA: bool> {
    simd: S,
    values: [&'a Plane<S>; N],
    /// Those of the first channel and of the last.
    weights: [&'a Plane<S>; 2],
    totals: [Lanes<S>; 2],
    pub mean: [Lanes<S>; N],
    /// Each value's weight times its distance from the mean.
    pulls: [Plane<S>; N],
    /// Weighted sums of products of distances from the mean.
    pub scatter: [[Lanes<S>; N]; N],
    /// The direction of greatest spread, of unit length.
    pub axis: [Lanes<S>; N],
    /// Where each texel lies along the axis, from 0 to 1 for those that matter.
    pub positions: Plane<S>,
}

/// A fitted line, in the steps that a mode stores.
pub struct Line<S: Simd, const N: usize> {
    pub error: Lanes<S>,
    pub ends: Ends<S, N>,
    /// Each row's four weights as one number, the first in the lowest bits. Zero for texels left out.
    pub rows: [Lanes<S>; 4],
}

impl<'a, S: Simd, const N: usize, const ALPHA: bool> Points<'a, S, N, ALPHA> {
    /// Which of the two sets of weights a channel has.
    #[inline(always)]
    const fn set(channel: usize) -> usize {
        (ALPHA && channel == N - 1) as usize
    }

    #[inline(always)]
    pub fn new(simd: S, values: [&'a Plane<S>; N], weights: [&'a Plane<S>; 2]) -> Self {
        simd.vectorize(
            #[inline(always)]
            || {
                let zero = splat(simd, 0.0);
                let mut points = Self {
                    simd,
                    values,
                    weights,
                    totals: [sum::<S>(weights[0]), sum::<S>(weights[Self::set(N - 1)])],
                    mean: [zero; N],
                    pulls: [[zero; 16]; N],
                    scatter: [[zero; N]; N],
                    axis: [zero; N],
                    positions: [zero; 16],
                };
                points.measure();
                points.axis = principal_axis::<S, N>(&points.scatter);
                points.place_along_axis();
                points
            },
        )
    }

    #[inline(always)]
    fn measure(&mut self) {
        let zero = splat(self.simd, 0.0);
        let (mut mean, mut scatter) = ([zero; N], [[zero; N]; N]);
        for texel in 0..16 {
            for c in 0..N {
                mean[c] += self.weights[Self::set(c)][texel] * self.values[c][texel];
            }
        }
        for c in 0..N {
            mean[c] /= self.totals[Self::set(c)];
        }
        for texel in 0..16 {
            for c in 0..N {
                let offset = self.values[c][texel] - mean[c];
                self.pulls[c][texel] = offset * self.weights[Self::set(c)][texel];
                for other in 0..c + 1 {
                    scatter[c][other] += offset * self.pulls[other][texel];
                }
            }
        }
        for c in 0..N {
            for other in 0..c {
                scatter[other][c] = scatter[c][other];
            }
        }
        (self.mean, self.scatter) = (mean, scatter);
    }

    #[inline(always)]
    fn place_along_axis(&mut self) {
        let mut positions = self.project(&self.mean, &self.axis);
        let zero = splat(self.simd, 0.0);
        let (mut low, mut high) = (zero, zero);
        for texel in 0..16 {
            let matters = (self.weights[Self::set(N - 1)][texel] * 32.0).simd_ge(self.totals[1]);
            let position = matters.select(positions[texel], zero);
            (low, high) = (low.min(position), high.max(position));
        }
        let scale = splat(self.simd, 1.0) / (high - low + TINY);
        for position in &mut positions {
            *position = (*position - low) * scale;
        }
        self.positions = positions;
    }

    /// The sum of a channel's weights.
    #[inline(always)]
    pub fn total(&self, channel: usize) -> Lanes<S> {
        self.totals[Self::set(channel)]
    }

    /// The squared spread along the axis, and across it: the error that no single line can remove.
    #[inline(always)]
    pub fn spreads(&self) -> (Lanes<S>, Lanes<S>) {
        let (mut along, mut whole) = (splat(self.simd, 0.0), splat(self.simd, 0.0));
        for c in 0..N {
            along += dot::<S, N>(&self.scatter[c], &self.axis) * self.axis[c];
            whole += self.scatter[c][c];
        }
        (along, whole - along)
    }

    /// For each texel, the multiple of `direction` from `start` that has the least error.
    #[inline(always)]
    pub fn project(&self, start: &[Lanes<S>; N], direction: &[Lanes<S>; N]) -> Plane<S> {
        let zero = splat(self.simd, 0.0);
        let (mut lengths, mut origins) = ([zero + TINY; 2], [zero; 2]);
        for c in 0..N {
            lengths[Self::set(c)] += direction[c] * direction[c];
            origins[Self::set(c)] -= direction[c] * start[c];
        }
        let scale = splat(self.simd, 1.0) / lengths[0];
        let mut positions = [zero; 16];
        for texel in 0..16 {
            let mut dots = origins;
            for c in 0..N {
                dots[Self::set(c)] += direction[c] * self.values[c][texel];
            }
            let (color, alpha) = (self.weights[0][texel], self.weights[1][texel]);
            positions[texel] = if ALPHA {
                (dots[0] * color + dots[1] * alpha) / (lengths[0] * color + lengths[1] * alpha + TINY)
            } else {
                dots[0] * scale
            };
        }
        positions
    }

    /// The best line in `mode`, after `rounds` turns of choosing endpoints for the weights, then weights for
    /// the endpoints. In [`Line::rows`], weights lie `spacing` bits apart.
    #[inline(always)]
    pub fn fit(&self, mode: &Mode, rounds: u32, spacing: u32) -> Line<S, N> {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let zero = splat(simd, 0.0);
                let ranges = Ranges::splat(simd, mode.range);
                let (mut indices, mut shares) = snap::<S>(&self.positions, mode.weight_bits);
                let (mut ends, mut values) = ([[zero; 2]; N], [[zero; 2]; N]);
                for _ in 0..rounds {
                    (ends, values) = self.solve(&shares, &ranges);
                    let (mut start, mut direction) = ([zero; N], [zero; N]);
                    for c in 0..N {
                        start[c] = values[c][0] + drift::<S>(self.mean[c]);
                        direction[c] = values[c][1] - values[c][0];
                    }
                    (indices, shares) = snap::<S>(&self.project(&start, &direction), mode.weight_bits);
                }
                let mut rows = [zero; 4];
                for texel in (0..16).rev() {
                    let index = self.weights[0][texel].simd_gt(0.0).select(indices[texel], zero);
                    rows[texel / 4] = rows[texel / 4] * (1 << spacing) as f32 + index;
                }
                Line { error: self.error(&values, &shares), ends, rows }
            },
        )
    }

    /// The best endpoints for given shares of the way between them, and the error that they leave.
    #[inline(always)]
    pub fn fit_ends(&self, shares: &Plane<S>, ranges: &Ranges<S>) -> (Ends<S, N>, Lanes<S>) {
        let (ends, values) = self.solve(shares, ranges);
        (ends, self.error(&values, shares))
    }

    /// Least squares, rounded to the range. Returns the steps and their values.
    #[inline(always)]
    fn solve(&self, shares: &Plane<S>, ranges: &Ranges<S>) -> (Ends<S, N>, Ends<S, N>) {
        let zero = splat(self.simd, 0.0);
        let (mut sums, mut squares, mut products) = ([zero; 2], [zero; 2], [zero; N]);
        for texel in 0..16 {
            let share = shares[texel];
            for set in 0..1 + ALPHA as usize {
                let weighted = share * self.weights[set][texel];
                sums[set] += weighted;
                squares[set] += weighted * share;
            }
            for c in 0..N {
                products[c] += share * self.pulls[c][texel];
            }
        }
        let (mut ends, mut values) = ([[zero; 2]; N], [[zero; 2]; N]);
        for c in 0..N {
            let (total, sum, square) = (self.totals[Self::set(c)], sums[Self::set(c)], squares[Self::set(c)]);
            let centre = sum / total;
            let slope = products[c] * (splat(self.simd, 1.0) / ((square - sum * centre).max(0.0) + 1e-3));
            let low = self.mean[c] - drift::<S>(self.mean[c]) - slope * centre;
            let form = [total - sum * 2.0 + square, sum - square, square + TINY];
            (ends[c], values[c]) = ranges.round([low, low + slope], form);
        }
        (ends, values)
    }

    /// The weighted squared error, with texels decoded exactly as the format does.
    #[inline(always)]
    fn error(&self, values: &Ends<S, N>, shares: &Plane<S>) -> Lanes<S> {
        let zero = splat(self.simd, 0.0);
        let (mut start, mut span) = ([zero; N], [zero; N]);
        for c in 0..N {
            start[c] = values[c][0] * (257.0 / 256.0) + 1.0 / 512.0;
            span[c] = (values[c][1] - values[c][0]) * (257.0 / 256.0);
        }
        let mut total = zero;
        for texel in 0..16 {
            let mut squares = [zero; 2];
            for c in 0..N {
                let miss = (start[c] + span[c] * shares[texel]).floor() - self.values[c][texel];
                squares[Self::set(c)] =
                    if c == 0 || Self::set(c) == 1 { miss * miss } else { squares[0] + miss * miss };
            }
            let color = squares[0] * self.weights[0][texel];
            total += if ALPHA { color + squares[1] * self.weights[1][texel] } else { color };
        }
        total
    }
}

/// How far decoded texels lie above the line on average: the decoder rounds dark values down and bright ones
/// up. BC7 rounds to nearest, so only part of the drift is allowed for.
#[inline(always)]
fn drift<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    (value - 127.5) * (0.6 / 256.0)
}

/// The nearest weights of `bits` bits to positions along a line, and the shares that they stand for.
#[inline(always)]
fn snap<S: Simd>(positions: &Plane<S>, bits: u32) -> (Plane<S>, Plane<S>) {
    let (top, stride) = (((1 << bits) - 1) as f32, weight_stride(bits));
    let (mut indices, mut shares) = (*positions, *positions);
    for texel in 0..16 {
        indices[texel] = (positions[texel] * top).max(0.0).min(top).round_ties_even();
        let share = (indices[texel] * stride).floor() * (1.0 / 64.0);
        shares[texel] = share.simd_gt(0.5).select(share + 1.0 / 64.0, share);
    }
    (indices, shares)
}
