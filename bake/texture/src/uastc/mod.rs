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

use self::effort::Effort;
use crate::Quality;

/// How much errors matter, beside an error in a colour channel that shows.
#[derive(Clone, Copy, Debug)]
pub struct Importance {
    /// The least alpha at which a texel's colour shows.
    pub shown_from: u8,
    /// Of colour that does not show. Filtering still mixes it into its neighbours.
    pub hidden: f32,
    pub alpha: f32,
}

/// The image's blocks in reading order.
pub fn encode(image: &RgbaImage, quality: Quality, importance: Importance) -> Vec<u8> {
    encode_with(Level::new(), image, &Effort::new(quality), importance)
}

fn encode_with(level: Level, image: &RgbaImage, effort: &Effort, importance: Importance) -> Vec<u8> {
    let (columns, rows) = (image.width().div_ceil(4) as usize, image.height().div_ceil(4) as usize);
    // Each band starts with an empty dictionary, so it must be long enough to gain from one.
    let band_rows = 4096usize.div_ceil(columns).max(8);
    let mut blocks = vec![[0; 16]; columns * rows];
    blocks.par_chunks_mut(columns * band_rows).enumerate().for_each(|(band, out)| {
        let rows = band * band_rows..band * band_rows + out.len() / columns;
        dispatch!(level, simd => band::encode(simd, image, rows, (effort, importance), out));
    });
    blocks.into_flattened()
}
