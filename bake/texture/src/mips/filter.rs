//! Resamples an image in linear light, a tile at a time.

use std::ops::Range;

use image::RgbaImage;
use rayon::prelude::*;

use super::taps::{Kernel, Taps, Texel};
use crate::vectors::widest;
use crate::{Kind, Wrap, srgb};

/// The side of a tile of output. Small tiles stay in the cache, and many of them are flat.
const TILE: usize = 32;

/// How texels are averaged.
#[derive(Clone, Copy)]
pub struct Filter {
    pub kind: Kind,
    /// Whether a texel's colour counts in proportion to its alpha.
    pub by_alpha: bool,
    pub wrap: [Wrap; 2],
}

/// One resampling of an image.
struct Pass<'a> {
    filter: &'a Filter,
    source: Vec<&'a [[u8; 4]]>,
    across: Taps,
    down: Taps,
}

/// Space that one tile after another uses.
#[derive(Default)]
struct Scratch {
    linear: Vec<Texel>,
    /// The source rows of a tile, filtered across.
    rows: Vec<[Texel; TILE]>,
}

impl Pass<'_> {
    /// Fills some columns of the rows in `band`.
    #[inline(always)]
    fn tile(
        &self,
        columns: Range<usize>,
        rows: Range<usize>,
        band: &mut [&mut [[u8; 4]]],
        scratch: &mut Scratch,
    ) {
        let (xs, ys) = (self.across.reach(&columns), self.down.reach(&rows));
        if let Some(texel) = self.flat(&xs, &ys) {
            let mut out = [texel];
            self.filter.linearize(&out, &mut scratch.linear);
            self.filter.store(&scratch.linear, &mut out);
            return band.iter_mut().for_each(|row| row[columns.clone()].fill(out[0]));
        }
        scratch.rows.resize(ys.len(), [[0.0; 4]; TILE]);
        for (y, row) in ys.clone().zip(&mut scratch.rows) {
            self.filter.linearize(
                &self.across.read(self.source[self.down.source(y)], xs.clone()),
                &mut scratch.linear,
            );
            self.across.apply(&scratch.linear, columns.start, &mut row[..columns.len()]);
        }
        for (y, out) in rows.zip(band) {
            let mut sum = [[0.0; 4]; TILE];
            for (row, weight) in
                scratch.rows[self.down.starts[y] - ys.start..].iter().zip(self.down.weights(y))
            {
                for (sum, value) in sum.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                    *sum += value * weight;
                }
            }
            self.filter.store(&sum, &mut out[columns.clone()]);
        }
    }

    /// The one texel that part of the source holds, not counting colour that has no weight.
    #[inline(always)]
    fn flat(&self, xs: &Range<usize>, ys: &Range<usize>) -> Option<[u8; 4]> {
        let first = u32::from_le_bytes(self.source[self.down.source(ys.start)][self.across.source(xs.start)]);
        let counted = if self.filter.by_alpha && first >> 24 == 0 { 0xFF00_0000 } else { !0 };
        for y in ys.clone() {
            let texels = self.across.read(self.source[self.down.source(y)], xs.clone());
            if texels.iter().fold(0, |differences, &texel| differences | u32::from_le_bytes(texel) ^ first)
                & counted
                != 0
            {
                return None;
            }
        }
        Some(first.to_le_bytes())
    }
}

impl Filter {
    pub fn resample(&self, source: &RgbaImage, (width, height): (u32, u32), kernel: Kernel) -> RgbaImage {
        let pass = Pass {
            filter: self,
            source: source.as_chunks::<4>().0.chunks(source.width() as usize).collect(),
            across: Taps::new(source.width(), width, kernel, self.wrap[0]),
            down: Taps::new(source.height(), height, kernel, self.wrap[1]),
        };
        let (mut out, width) = (RgbaImage::new(width, height), width as usize);
        let mut rows: Vec<_> = out.as_chunks_mut::<4>().0.chunks_mut(width).collect();
        rows.par_chunks_mut(TILE).enumerate().for_each_init(Scratch::default, |scratch, (index, band)| {
            for left in (0..width).step_by(TILE) {
                let (columns, rows) = (left..width.min(left + TILE), index * TILE..index * TILE + band.len());
                widest(
                    #[inline(always)]
                    || pass.tile(columns, rows, band, scratch),
                );
            }
        });
        out
    }

    #[inline(always)]
    pub fn linearize(&self, texels: &[[u8; 4]], out: &mut Vec<Texel>) {
        out.resize(texels.len(), [0.0; 4]);
        if self.kind == Kind::Color {
            let light = &*srgb::LINEAR;
            for (out, &texel) in out.iter_mut().zip(texels) {
                let [r, g, b, a] = texel.map(usize::from);
                *out = [light[r], light[g], light[b], UNIT[a]];
            }
        } else {
            for (out, &value) in out.as_flattened_mut().iter_mut().zip(texels.as_flattened()) {
                *out = f32::from(value) * (1.0 / 255.0);
            }
        }
        if self.by_alpha {
            for texel in out {
                let alpha = texel[3];
                *texel = [texel[0] * alpha, texel[1] * alpha, texel[2] * alpha, alpha];
            }
        }
    }

    #[inline(always)]
    pub fn store(&self, row: &[Texel], out: &mut [[u8; 4]]) {
        let encoded = &**srgb::ENCODED;
        let plain = |texel: &Texel| {
            let scale = if self.by_alpha { 1.0 / texel[3].max(1e-6) } else { 1.0 };
            [texel[0] * scale, texel[1] * scale, texel[2] * scale, texel[3]]
        };
        let texels = out.iter_mut().zip(row);
        match self.kind {
            Kind::Color => {
                for (out, texel) in texels {
                    let [r, g, b, a] = quantize(plain(texel), srgb::STEPS as u32 - 1)
                        .map(|step| step as usize % srgb::STEPS);
                    *out = [encoded[r], encoded[g], encoded[b], a as u8];
                }
            }
            Kind::Normal => {
                for (out, texel) in texels {
                    *out = quantize(unit_length(plain(texel)), 255).map(|step| step as u8);
                }
            }
            Kind::Data => {
                for (out, texel) in texels {
                    *out = quantize(plain(texel), 255).map(|step| step as u8);
                }
            }
        }
    }
}

static UNIT: [f32; 256] = {
    let (mut table, mut value) = ([0.0; 256], 0);
    while value < 256 {
        table[value] = value as f32 / 255.0;
        value += 1;
    }
    table
};

/// The nearest steps from 0 to `top` (255 for alpha) for values from 0 to 1, in the low 23 bits.
#[inline]
fn quantize(texel: Texel, top: u32) -> [u32; 4] {
    let tops = [top, top, top, 255];
    // Adding 2^23 rounds the number into the low bits, and is far quicker than a checked cast.
    std::array::from_fn(|c| (texel[c].clamp(0.0, 1.0) * tops[c] as f32 + 8_388_608.0).to_bits())
}

/// Directions that cancel out become the surface's own normal.
#[inline]
fn unit_length([r, g, b, alpha]: Texel) -> Texel {
    let [x, y, z] = [r - 0.5, g - 0.5, b - 0.5];
    let length = (x * x + y * y + z * z).sqrt();
    let scale = 0.5 / length;
    if length < 0.005 {
        [0.5, 0.5, 1.0, alpha]
    } else {
        [x * scale + 0.5, y * scale + 0.5, z * scale + 0.5, alpha]
    }
}
