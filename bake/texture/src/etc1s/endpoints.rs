//! Searches the endpoint codebook for a block whose selector is settled, sixteen entries at a time.

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::codes::{Endpoint, Palette};
use super::effort::Effort;
use super::prices::Prices;
use super::symbols::Around;
use super::texels::{Sums, least_lane};

pub const GROUP: usize = 16;

/// The palettes of consecutive entries, one in each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Group([[[f32; GROUP]; 3]; 4]);

pub struct Endpoints {
    palettes: Vec<Palette>,
    /// What makes plain distances in each channel as emphasised, and the palettes that it has scaled.
    scales: [f32; 3],
    scaled: Vec<Palette>,
    groups: Vec<Group>,
    /// For each entry, the `reach` groups that hold the entries most like it.
    nearby: Vec<u16>,
    reach: usize,
}

impl Endpoints {
    pub fn new(endpoints: &[Endpoint], effort: Effort) -> Self {
        let palettes: Vec<_> = endpoints.iter().map(|endpoint| endpoint.colors()).collect();
        let scales = effort.emphasis.map(f32::sqrt);
        let scale = |color: [f32; 3]| [0, 1, 2].map(|c| color[c] * scales[c]);
        let scaled: Vec<_> = palettes.iter().map(|palette| palette.map(scale)).collect();
        // Spare lanes are too far from any colour to be chosen.
        let mut groups = vec![Group([[[1e6; GROUP]; 3]; 4]); palettes.len().div_ceil(GROUP)];
        for (index, palette) in scaled.iter().enumerate() {
            for value in 0..12 {
                groups[index / GROUP].0[value / 3][value % 3][index % GROUP] = palette[value / 3][value % 3];
            }
        }
        let reach = effort.reach.min(groups.len());
        let mut nearby = vec![0; palettes.len() * reach];
        nearby.par_chunks_mut(reach).zip(&scaled).with_min_len(64).for_each(|(nearby, palette)| {
            dispatch!(effort.vectors, simd => nearest_groups(simd, &groups, palette, nearby));
        });
        Self { palettes, scales, scaled, groups, nearby, reach }
    }

    #[inline(always)]
    pub fn palette(&self, index: u16) -> &Palette {
        &self.palettes[usize::from(index)]
    }

    /// The best of the neighbours' endpoints and of those like `start`.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        sums: &Sums,
        start: u16,
        around: &Around,
        prices: &Prices,
        bit_cost: f32,
    ) -> u16 {
        let (mut means, mut weights) = ([[0.0; 3]; 4], [0.0; 4]);
        for index in 0..4 {
            weights[index] = sums[index][3];
            let scale = 1.0 / (weights[index] + 1e-9);
            for c in 0..3 {
                means[index][c] = sums[index][c] * scale * self.scales[c];
            }
        }
        let mut best = (f32::MAX, start);
        for (neighbour, bits) in around.neighbours.into_iter().zip(prices.neighbours) {
            let Some(neighbour) = neighbour else { continue };
            let (palette, mut cost) = (&self.scaled[usize::from(neighbour)], bit_cost * bits);
            for index in 0..4 {
                let ([r, g, b], mean) = (palette[index], means[index]);
                let [r, g, b] = [r - mean[0], g - mean[1], b - mean[2]];
                cost += (r * r + g * g + b * b) * weights[index];
            }
            best = if cost < best.0 { (cost, neighbour) } else { best };
        }
        if best.0 <= bit_cost * prices.least_step {
            return best.1;
        }
        let (mut least, mut firsts) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, 0.0));
        for &group in &self.nearby[usize::from(start) * self.reach..][..self.reach] {
            let first = usize::from(group) * GROUP;
            let errors = distances(simd, &self.groups[usize::from(group)], &means, weights);
            let costs = errors + prices.steps(simd, around.previous, first) * bit_cost;
            firsts = costs.simd_lt(least).select(f32x16::splat(simd, first as f32), firsts);
            least = least.min(costs);
        }
        let (cost, lane) = least_lane(least);
        if cost < best.0 { firsts[lane] as u16 + lane as u16 } else { best.1 }
    }
}

#[inline(always)]
fn distances<S: Simd>(simd: S, group: &Group, colors: &Palette, weights: [f32; 4]) -> f32x16<S> {
    let mut total = f32x16::splat(simd, 0.0);
    for index in 0..4 {
        let r = f32x16::from_slice(simd, &group.0[index][0]) - colors[index][0];
        let g = f32x16::from_slice(simd, &group.0[index][1]) - colors[index][1];
        let b = f32x16::from_slice(simd, &group.0[index][2]) - colors[index][2];
        total += (r * r + g * g + b * b) * weights[index];
    }
    total
}

#[inline(always)]
fn nearest_groups<S: Simd>(simd: S, groups: &[Group], palette: &Palette, nearest: &mut [u16]) {
    let mut ranks = Vec::with_capacity(groups.len());
    for (group, index) in groups.iter().zip(0u16..) {
        let distance = distances(simd, group, palette, [1.0, 3.0, 3.0, 1.0]).reduce_min();
        ranks.push((distance as u64) << 16 | u64::from(index));
    }
    ranks.select_nth_unstable(nearest.len() - 1);
    ranks[..nearest.len()].sort_unstable();
    nearest.iter_mut().zip(ranks).for_each(|(nearest, rank)| *nearest = rank as u16);
}
