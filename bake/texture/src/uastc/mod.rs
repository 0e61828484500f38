//! A UASTC encoder.
//!
//! [`band`] sets aside flat and repeated blocks. [`search`] takes the rest side by side in vector lanes, and
//! tries only the modes that their statistics allow to win. Bits have a price in error, so a block repeats
//! earlier weights from the [`dictionary`] where that costs little, and Zstandard finds the repeat.

// Vector code must be inlined into the function compiled for the CPU, which plain loops ensure and closures
// passed to iterators do not.
#![allow(clippy::needless_range_loop)]

mod band;
mod block;
mod choice;
mod dictionary;
mod effort;
mod endpoints;
mod hints;
mod lanes;
mod line;
mod modes;
mod partition;
mod search;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};
use image::RgbaImage;
use rayon::prelude::*;

pub use self::block::may_have_edge;
use self::effort::Effort;
use crate::blocks::band_size;
use crate::{Quality, container};

/// How much errors matter, beside an error in a colour channel that shows.
#[derive(Clone, Copy, Debug)]
pub struct Importance {
    /// The least alpha at which a texel's colour shows.
    pub shown_from: u8,
    /// Of colour that does not show. Filtering still mixes it into its neighbours.
    pub hidden: f32,
    pub alpha: f32,
}

/// Encodes images, or the bands of an image in any order.
pub struct Encoder {
    vectors: Level,
    effort: Effort,
    importance: Importance,
}

impl Encoder {
    pub fn new(quality: Quality, importance: Importance) -> Self {
        Self { vectors: Level::new(), effort: Effort::new(quality), importance }
    }

    /// The image's blocks in reading order.
    pub fn encode(&self, image: &RgbaImage) -> Vec<[u8; 16]> {
        let width = image.width() as usize;
        let mut blocks = vec![[0; 16]; container::blocks(image.dimensions(), 0) as usize];
        let (rows, count) = band_size(width);
        let bands = image.as_chunks::<4>().0.par_chunks(rows * width).zip(blocks.par_chunks_mut(count));
        bands.with_max_len(1).for_each(|(texels, out)| self.encode_band(texels, width, out));
        blocks
    }

    pub fn encode_band(&self, texels: &[[u8; 4]], width: usize, out: &mut [[u8; 16]]) {
        dispatch!(self.vectors, simd => band::encode(simd, texels, width, self, out));
    }
}
