//! Captions in an 8 x 8 pixel font.

use font8x8::legacy::{BASIC_LEGACY, LATIN_LEGACY};
use image::{Rgba, RgbaImage};

/// Pixels that a character takes, across and down.
pub const CELL: [u32; 2] = [8, 11];
pub const MARGIN: u32 = 4;

/// White lines of text on a dark, translucent card.
pub fn card(text: &str) -> RgbaImage {
    let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0) as u32;
    let size = [columns * CELL[0], text.lines().count() as u32 * CELL[1]].map(|side| side + 2 * MARGIN);
    let mut image = RgbaImage::from_pixel(size[0], size[1], Rgba([0, 0, 0, 140]));
    for (line, row) in text.lines().zip(0..) {
        for (character, column) in line.chars().zip(0..) {
            let glyph = glyph(character);
            for (x, y) in (0..64).map(|i| (i % 8, i / 8)).filter(|&(x, y)| glyph[y as usize] >> x & 1 == 1) {
                image.put_pixel(
                    MARGIN + column * CELL[0] + x,
                    MARGIN + row * CELL[1] + y + 2,
                    Rgba([255; 4]),
                );
            }
        }
    }
    image
}

/// Rows from the top, with the leftmost pixel in the lowest bit.
fn glyph(character: char) -> [u8; 8] {
    let latin = || LATIN_LEGACY.get((character as usize).checked_sub(0xa0)?);
    *BASIC_LEGACY.get(character as usize).or_else(latin).unwrap_or(&BASIC_LEGACY[usize::from(b'?')])
}

/// Two cards as one.
pub fn above(upper: RgbaImage, lower: Option<&RgbaImage>) -> RgbaImage {
    let Some(lower) = lower else { return upper };
    let mut both = RgbaImage::new(upper.width().max(lower.width()), upper.height() + lower.height());
    image::imageops::replace(&mut both, &upper, 0, 0);
    image::imageops::replace(&mut both, lower, 0, upper.height().into());
    both
}
