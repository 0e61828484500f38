//! Gives hidden texels the colour of what shows nearby, so that filtering pulls no fringe into an outline.

use image::RgbaImage;
use rayon::prelude::*;

use crate::vectors::widest;

/// Recolours the texels of the first level whose alpha is under `shown_from`, and the clear ones of the rest.
///
/// Each takes its colour from one of the next two levels, which hold the mean of what shows within a few
/// texels. No sampler reaches farther, so beyond that all get one colour, which compresses to nothing.
pub fn spread(levels: &mut [RgbaImage], shown_from: u8) {
    let densest =
        |level: &RgbaImage| level.pixels().max_by_key(|texel| texel[3]).filter(|texel| texel[3] > 0).copied();
    let Some(mean) = levels.iter().rev().find_map(densest) else { return };
    let mean = u32::from_le_bytes(mean.0);
    for index in 0..levels.len() {
        let (level, smaller) = levels[index..].split_first_mut().expect("the index is in range");
        let shown_from = if index == 0 { shown_from.into() } else { 1 };
        let (width, height) = (level.width() as usize, level.height() as usize);
        let rows = level.as_chunks_mut::<4>().0.par_chunks_mut(width).enumerate().with_min_len(32);
        rows.for_each_init(Vec::new, |nearby, (y, row)| {
            widest(
                #[inline(always)]
                || {
                    nearby.clear();
                    nearby.resize(width, mean);
                    for donor in smaller.iter().take(2).rev() {
                        take_shown(nearby, donor, (2 * y + 1) * donor.height() as usize / (2 * height));
                    }
                    recolor_hidden(row, nearby, shown_from);
                },
            )
        });
    }
}

#[inline(always)]
fn recolor_hidden(row: &mut [[u8; 4]], colors: &[u32], shown_from: u32) {
    for (texel, color) in row.iter_mut().zip(colors) {
        let own = u32::from_le_bytes(*texel);
        *texel =
            if own >> 24 < shown_from { color & 0xFF_FFFF | own & 0xFF00_0000 } else { own }.to_le_bytes();
    }
}

/// Stretches a row of `donor` over `out`, leaving out its clear texels.
#[inline(always)]
fn take_shown(out: &mut [u32], donor: &RgbaImage, y: usize) {
    let width = donor.width() as usize;
    let row = &donor.as_chunks::<4>().0[y * width..][..width];
    // Whole ratios are the usual case, and the compiler can vectorise them.
    if out.len() == 2 * width {
        take_each::<2>(out, row.iter());
    } else if out.len() == 4 * width {
        take_each::<4>(out, row.iter());
    } else {
        let step = (width << 16) / out.len();
        take_each::<1>(out, (0..).map(|x| &row[(x * step + step / 2) >> 16]));
    }
}

#[inline(always)]
fn take_each<'a, const TIMES: usize>(out: &mut [u32], texels: impl Iterator<Item = &'a [u8; 4]>) {
    for (out, &texel) in out.as_chunks_mut::<TIMES>().0.iter_mut().zip(texels) {
        let texel = u32::from_le_bytes(texel);
        *out = out.map(|held| if texel >> 24 > 0 { texel } else { held });
    }
}
