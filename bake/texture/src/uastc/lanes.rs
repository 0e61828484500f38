//! Blocks side by side, one in each lane of the CPU's vectors.
//!
//! No lane's result depends on another lane, and only exactly rounded arithmetic is used, so every vector
//! width gives the same bytes.

use fearless_simd::prelude::*;

use super::Importance;
pub use crate::blocks::Source;

/// Keeps divisions finite for flat blocks.
pub const TINY: f32 = 1e-5;

/// A number for each block.
pub type Lanes<S> = <S as Simd>::f32s;
pub type Mask<S> = <S as Simd>::mask32s;
/// A number for each texel of each block.
pub type Plane<S> = [Lanes<S>; 16];

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes::<S>::splat(simd, value)
}

#[inline(always)]
pub fn sum<S: Simd>(plane: &Plane<S>) -> Lanes<S> {
    let mut total = plane[0];
    for &value in &plane[1..] {
        total += value;
    }
    total
}

/// The eigenvector of the largest eigenvalue, by power iteration from the column of the widest channel.
#[inline(always)]
pub fn principal_axis<S: Simd, const N: usize>(scatter: &[[Lanes<S>; N]; N]) -> [Lanes<S>; N] {
    let simd = scatter[0][0].token();
    if N == 1 {
        return [splat(simd, 1.0); N];
    }
    let (mut axis, mut widest) = (scatter[0], scatter[0][0]);
    for column in 1..N {
        let wider = scatter[column][column].simd_gt(widest);
        widest = widest.max(scatter[column][column]);
        for c in 0..N {
            axis[c] = wider.select(scatter[column][c], axis[c]);
        }
    }
    // Scaling keeps the powers clear of overflow, and the offset keeps flat blocks clear of denormals.
    let scale = splat(simd, 1.0) / (widest + 0.01);
    for _ in 0..3 {
        let last = axis;
        for c in 0..N {
            axis[c] = dot::<S, N>(&scatter[c], &last) * scale + TINY;
        }
    }
    let length = dot::<S, N>(&axis, &axis).sqrt() + TINY * TINY;
    for value in &mut axis {
        *value /= length;
    }
    axis
}

#[inline(always)]
pub fn dot<S: Simd, const N: usize>(a: &[Lanes<S>; N], b: &[Lanes<S>; N]) -> Lanes<S> {
    let mut total = a[0] * b[0];
    for c in 1..N {
        total += a[c] * b[c];
    }
    total
}

/// The four bytes of each word, lowest first.
#[inline(always)]
pub fn bytes_of<S: Simd>(words: S::u32s) -> [Lanes<S>; 4] {
    let mut bytes = [splat(words.token(), 0.0); 4];
    for index in 0..4 {
        bytes[index] = (words >> (8 * index as u32) & 255).cast_signed().to_float();
    }
    bytes
}

/// The texels of a vector's worth of blocks, and how much an error in each matters.
pub struct Group<S: Simd> {
    pub simd: S,
    /// Red, green, blue and alpha, from 0 to 255.
    pub channels: [Plane<S>; 4],
    pub color_weight: Plane<S>,
    pub alpha_weight: Plane<S>,
}

impl<S: Simd> Group<S> {
    /// Spare lanes repeat the last block.
    #[inline(always)]
    pub fn load(simd: S, blocks: &[Source], importance: Importance) -> Self {
        let mut words = [S::u32s::splat(simd, 0); 16];
        for lane in 0..S::u32s::LEN {
            for (words, &texel) in words.iter_mut().zip(&blocks[lane.min(blocks.len() - 1)]) {
                words[lane] = texel;
            }
        }
        let one = splat(simd, 1.0);
        let alpha_weight = [splat(simd, importance.alpha); 16];
        let mut group = Self { simd, channels: [[one; 16]; 4], color_weight: [one; 16], alpha_weight };
        for texel in 0..16 {
            let rgba = bytes_of::<S>(words[texel]);
            for channel in 0..4 {
                group.channels[channel][texel] = rgba[channel];
            }
            let shown = rgba[3].simd_ge(f32::from(importance.shown_from));
            group.color_weight[texel] = shown.select(one, splat(simd, importance.hidden));
        }
        group
    }

    /// Keeps a flat colour exact, rather than trading it for a little precision in alpha.
    #[inline(always)]
    pub fn favour_flat_color(&mut self) {
        let mut variation = splat(self.simd, 0.0);
        for plane in &self.channels[..3] {
            for &value in &plane[1..] {
                variation += (value - plane[0]).abs();
            }
        }
        let boost = splat(self.simd, 80.0) / (variation + 8.0) + 1.0;
        for weight in &mut self.color_weight {
            *weight *= boost;
        }
    }
}
