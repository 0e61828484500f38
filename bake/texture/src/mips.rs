//! Builds a texture's levels.

use image::RgbaImage;
use image::imageops::thumbnail;

use crate::{Alpha, Settings};

/// Every level from full size down to 1x1, as it would be before compression.
pub fn mips(mut image: RgbaImage, settings: &Settings) -> Vec<RgbaImage> {
    if settings.alpha == Alpha::Ignored {
        image.pixels_mut().for_each(|texel| texel[3] = 255);
    }
    let longest = image.width().max(image.height());
    let fit = |side: u32| (side * settings.max_size.min(longest) / longest).max(1).next_multiple_of(4);
    let (width, height) = (fit(image.width()), fit(image.height()));
    if (width, height) != image.dimensions() {
        image = thumbnail(&image, width, height);
    }
    let halve = |level: &RgbaImage| {
        let (width, height) = level.dimensions();
        (width.max(height) > 1).then(|| thumbnail(level, (width / 2).max(1), (height / 2).max(1)))
    };
    std::iter::successors(Some(image), halve).collect()
}

/// Whether the alpha channel is an outline rather than translucency.
pub fn is_cutout(image: &RgbaImage) -> bool {
    let count =
        |range: std::ops::RangeInclusive<u8>| image.pixels().filter(|t| range.contains(&t[3])).count();
    count(16..=239) <= count(240..=255)
}
