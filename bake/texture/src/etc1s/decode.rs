//! What a level will look like, before it is written.

use image::RgbaImage;
use rayon::prelude::*;

use super::codes::{Codebooks, Endpoint, Slice};

/// The codebooks and the slices are of colour, then alpha.
pub fn decode((width, height): (u32, u32), books: [&Codebooks; 2], slices: &[Slice]) -> RgbaImage {
    let palettes = |books: &Codebooks, word: fn([u8; 3]) -> [u8; 4]| -> Vec<[u32; 4]> {
        let palette = |endpoint: &Endpoint| endpoint.palette().map(word).map(u32::from_le_bytes);
        books.endpoints.iter().map(palette).collect()
    };
    let palettes =
        [palettes(books[0], |[r, g, b]| [r, g, b, 0]), palettes(books[1], |[_, g, _]| [0, 0, 0, g])];
    let (mut image, width) = (RgbaImage::new(width, height), width as usize);
    let rows = image.as_chunks_mut::<4>().0.par_chunks_mut(4 * width).enumerate().with_min_len(16);
    rows.for_each(|(y, rows)| {
        let mut last = None;
        for x in 0..slices[0].columns {
            let codes = [0, 1].map(|plane| slices[plane].codes[y * slices[plane].columns + x]);
            let block = || {
                let mut texels = [0; 16];
                for (plane, code) in codes.into_iter().enumerate() {
                    let palette = palettes[plane][usize::from(code.endpoint)];
                    let selector = books[plane].selectors.get(usize::from(code.selector)).unwrap_or(&0);
                    for texel in 0..16 {
                        texels[texel] |= palette[(selector >> (2 * texel) & 3) as usize];
                    }
                }
                (codes, texels.map(u32::to_le_bytes))
            };
            let (_, texels) = last.insert(last.filter(|&(last, _)| last == codes).unwrap_or_else(block));
            for (row, texels) in rows.chunks_mut(width).zip(texels.chunks(4)) {
                row[4 * x..].iter_mut().zip(texels).for_each(|(out, texel)| *out = *texel);
            }
        }
    });
    image
}
