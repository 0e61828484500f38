//! Gives hidden texels the colour of what shows nearby, so that filtering pulls no fringe into an outline.

use image::RgbaImage;
use rayon::prelude::*;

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
            nearby.clear();
            nearby.resize(width, mean);
            for donor in smaller.iter().take(2).rev() {
                take_shown(nearby, donor, (2 * y + 1) * donor.height() as usize / (2 * height));
            }
            for (texel, nearby) in row.iter_mut().zip(nearby) {
                let own = u32::from_le_bytes(*texel);
                *texel = if own >> 24 < shown_from { *nearby & 0xFF_FFFF | own & 0xFF00_0000 } else { own }
                    .to_le_bytes();
            }
        });
    }
}

/// Stretches a row of `donor` over `out`, leaving out its clear texels.
fn take_shown(out: &mut [u32], donor: &RgbaImage, y: usize) {
    let width = donor.width() as usize;
    let row = &donor.as_chunks::<4>().0[y * width..][..width];
    let take =
        |out: &mut u32, texel: &[u8; 4]| *out = if texel[3] > 0 { u32::from_le_bytes(*texel) } else { *out };
    // Whole ratios are the usual case, and the compiler can vectorise them.
    if out.len() == 2 * width {
        out.as_chunks_mut::<2>()
            .0
            .iter_mut()
            .zip(row)
            .for_each(|(out, texel)| out.iter_mut().for_each(|out| take(out, texel)));
    } else if out.len() == 4 * width {
        out.as_chunks_mut::<4>()
            .0
            .iter_mut()
            .zip(row)
            .for_each(|(out, texel)| out.iter_mut().for_each(|out| take(out, texel)));
    } else {
        let step = (width << 16) / out.len();
        out.iter_mut().enumerate().for_each(|(x, out)| take(out, &row[(x * step + step / 2) >> 16]));
    }
}
