//! Builds a texture's levels: filter, spread colour under what is hidden, then restore coverage.

mod coverage;
mod filter;
mod frame;
mod island;
mod islands;
mod look;
mod owners;
mod spread;
mod taps;
#[cfg(test)]
mod tests;
mod whole;

use image::{RgbaImage, imageops};
use rayon::prelude::*;

use self::coverage::least_passing;
pub(crate) use self::coverage::mismatch;
use self::filter::Filter;
pub(crate) use self::frame::Frame;
use self::frame::Rect;
pub(crate) use self::islands::Islands;
pub(crate) use self::look::{Area, Look};
use self::owners::Owners;
use self::taps::Kernel;
use self::whole::Whole;
use crate::{Alpha, Format, Kind, Settings, Wrap};

type Size = (u32, u32);

/// Every level from full size down to 1x1, as it would be before compression.
///
/// Atlas frames that are empty or reach outside the image are ignored.
pub fn mips(image: RgbaImage, settings: &Settings) -> Vec<RgbaImage> {
    if image.is_empty() { Vec::new() } else { Chain::new(image, settings).levels }
}

/// A texture's levels, and what compression must leave intact.
pub(crate) struct Chain {
    pub levels: Vec<RgbaImage>,
    pub alpha: Alpha,
    /// For a cut-out, the source's look in each frame or island, and as a whole if it has no frames.
    pub looks: Vec<Look>,
}

impl Chain {
    pub fn new(mut image: RgbaImage, settings: &Settings) -> Self {
        let alpha = settings.alpha;
        if alpha == Alpha::Ignored {
            image.as_chunks_mut::<4>().0.par_chunks_mut(1 << 16).for_each(make_opaque);
        }
        let size = image.dimensions();
        let sizes = level_sizes(size, settings);
        let frames: Vec<_> = settings.frames.iter().filter_map(|&frame| Frame::new(frame, size)).collect();
        let shown_from = shown_from(alpha);
        let filter = Filter { kind: settings.kind, by_alpha: shown_from > 0, wrap: settings.wrap };
        if let Some(footprint) = settings.footprint.as_ref().filter(|_| frames.is_empty()) {
            let mut islands = Islands::new(&image, footprint, settings);
            let (mut owners, is_cutout) = (Owners::new(footprint, size), cutoff(alpha).is_some());
            if size == sizes[0] {
                islands.add_level(&owners);
            }
            let mut levels = filter_levels(image, &sizes, filter, shown_from, |source, level, kernel| {
                owners = owners.mend(source, level, (filter, kernel), is_cutout);
                islands.add_level(&owners);
            });
            let looks = islands.impose(&mut levels, size);
            return Self { levels, alpha, looks: if is_cutout { looks } else { Vec::new() } };
        }
        let whole = [Frame::whole(size)];
        let parts = if frames.is_empty() { &whole[..] } else { &frames };

        let look = |&frame| {
            Some(Look::new(&image, Area::Frame(frame), cutoff(alpha)?, settings.kind == Kind::Color))
        };
        let looks: Vec<_> = parts.par_iter().filter_map(look).collect();

        let whole = cutoff(alpha)
            .filter(|_| frames.is_empty())
            .map(|cutoff| Whole::new(&image, settings.wrap, cutoff));

        let mut levels = match frames.is_empty() {
            true => filter_levels(image, &sizes, filter, shown_from, |_, _, _| {}),
            false => filter_frames(image, &frames, &sizes, filter, shown_from),
        };
        let filtered = levels.par_iter_mut().with_max_len(1).filter(|level| level.dimensions() != size);
        filtered.for_each(|level| match &whole {
            Some(whole) => whole.impose(&looks[0], level),
            None => looks.iter().for_each(|look| _ = look.impose(level)),
        });
        if alpha == Alpha::Fading {
            levels[1..].iter_mut().for_each(fade);
        }
        Self { levels, alpha, looks }
    }
}

/// A quarter of the alpha goes with each halving from a side of 128 texels.
fn fade(level: &mut RgbaImage) {
    let quarters = level.width().max(level.height()).ilog2().clamp(3, 7) - 3;
    level.pixels_mut().for_each(|texel| texel[3] = (u32::from(texel[3]) * quarters / 4) as u8);
}

pub(crate) fn has_alpha(level: &RgbaImage) -> bool {
    let is_opaque = |texels: &[[u8; 4]]| {
        texels.iter().fold(!0, |all, &texel| all & u32::from_le_bytes(texel)) >> 24 == 255
    };
    !level.as_chunks::<4>().0.chunks(1024).all(is_opaque)
}

pub(crate) fn make_opaque(texels: &mut [[u8; 4]]) {
    texels.iter_mut().for_each(|texel| *texel = (u32::from_le_bytes(*texel) | 0xFF00_0000).to_le_bytes());
}

/// The cutoff of an alpha test that can both pass and fail.
pub(crate) fn cutoff(alpha: Alpha) -> Option<f32> {
    match alpha {
        Alpha::Cutout { cutoff } if cutoff > 0.0 && cutoff <= 1.0 => Some(cutoff),
        _ => None,
    }
}

/// The least alpha at which a texel's colour shows.
pub(crate) fn shown_from(alpha: Alpha) -> u8 {
    cutoff(alpha).map_or(u8::from(matches!(alpha, Alpha::Blend | Alpha::Fading)), least_passing)
}

/// Block formats need the first level's sides to be multiples of 4.
pub(crate) fn level_sizes((width, height): Size, settings: &Settings) -> Vec<Size> {
    let unit = if settings.format == Format::Png { 1 } else { 4 };
    let (longest, limit) = (width.max(height), (settings.max_size / unit).max(1) * unit);
    let fit = |side: u32| {
        let shrunk = (u64::from(side) * u64::from(limit.min(longest))).div_ceil(longest.into());
        (shrunk as u32).next_multiple_of(unit)
    };
    let halve =
        |&(width, height): &Size| (width.max(height) > 1).then(|| ((width / 2).max(1), (height / 2).max(1)));
    std::iter::successors(Some((fit(width), fit(height))), halve).collect()
}

/// Coverage is restored only afterwards: a level filtered from a corrected one would inherit its clamping.
/// `mend` sees each filtered level, after the image that it came from.
fn filter_levels(
    image: RgbaImage,
    sizes: &[Size],
    filter: Filter,
    shown_from: u8,
    mut mend: impl FnMut(&RgbaImage, &mut RgbaImage, Kernel),
) -> Vec<RgbaImage> {
    let mut resample = |source: &RgbaImage, size, kernel| {
        let mut level = filter.resample(source, size, kernel);
        mend(source, &mut level, kernel);
        level
    };
    let is_resampled = image.dimensions() != sizes[0];
    let mut levels = vec![if is_resampled { resample(&{ image }, sizes[0], Kernel::Cubic) } else { image }];
    for &size in &sizes[1..] {
        levels.push(resample(&levels[levels.len() - 1], size, Kernel::Mip));
    }
    if filter.by_alpha {
        spread::spread(&mut levels, shown_from);
    }
    levels
}

/// Filters each frame as an image of its own, and puts the atlas together again at each level.
fn filter_frames(
    image: RgbaImage,
    frames: &[Frame],
    sizes: &[Size],
    filter: Filter,
    shown_from: u8,
) -> Vec<RgbaImage> {
    let crop = |frame: &Frame| {
        let rect = frame.at(image.dimensions());
        let mut part = RgbaImage::new(rect.width as u32, rect.height as u32);
        let rows = part.as_chunks_mut::<4>().0.par_chunks_mut(rect.width);
        rows.zip(rect.rows(&image)).with_min_len(64).for_each(|(part, row)| part.copy_from_slice(row));
        part
    };
    let parts: Vec<_> = frames.iter().map(crop).collect();
    let mut levels = match frame::tiles(frames, image.dimensions()) {
        true => sizes.iter().map(|&(width, height)| RgbaImage::new(width, height)).collect(),
        false => filter_levels(image, sizes, filter, shown_from, |_, _, _| {}),
    };
    for (frame, part) in frames.iter().zip(parts) {
        let rects: Vec<_> = sizes.iter().map(|&size| frame.at(size)).collect();
        let sizes: Vec<_> = rects.iter().map(|rect| (rect.width as u32, rect.height as u32)).collect();
        let filtered = filter_levels(
            part,
            &sizes,
            Filter { wrap: [Wrap::Clamp; 2], ..filter },
            shown_from,
            |_, _, _| {},
        );
        for ((level, part), rect) in levels.iter_mut().zip(filtered).zip(rects) {
            imageops::replace(level, &part, rect.x as i64, rect.y as i64);
        }
    }
    levels
}
