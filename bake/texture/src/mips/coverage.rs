//! Keeps a cut-out's coverage the same in every level.
//!
//! Averaging drags thin leaves under a high cutoff and swells them past a low one, so distant trees would go
//! bald or turn to blobs.

use image::RgbaImage;
use rayon::prelude::*;

use super::Rect;
use super::owners::Texels;
use crate::vectors::widest;

/// Rows for each task.
pub const BAND: usize = 64;

/// How far coverage may stray, as a ratio, before a level is changed or a search goes on.
const COVERAGE_SLACK: f32 = 1.01;

/// The share by which coverage may stray before noise is tried.
const PATTERN_SLACK: f32 = 0.02;

/// The ratio of the larger to the smaller. By this measure nothing is worse than vanishing.
pub fn mismatch(a: f32, b: f32) -> f32 {
    if a == b { 1.0 } else { a.max(b) / a.min(b) }
}

/// The least alpha that passes the test.
pub fn least_passing(cutoff: f32) -> u8 {
    (cutoff * 255.0).ceil() as u8
}

/// The alpha of part of an image.
pub struct Outline {
    width: usize,
    alpha: Vec<u8>,
}

impl Outline {
    pub fn new(image: &RgbaImage, rect: Rect) -> Self {
        let mut alpha = vec![0; rect.width * rect.height];
        alpha.par_chunks_mut(rect.width).zip(rect.rows(image)).with_min_len(BAND).for_each(|(alpha, row)| {
            widest(
                #[inline(always)]
                || {
                    for (alpha, &texel) in alpha.iter_mut().zip(row) {
                        *alpha = (u32::from_le_bytes(texel) >> 24) as u8;
                    }
                },
            )
        });
        Self { width: rect.width, alpha }
    }

    /// The share of bilinear samples, four between each four texels, that pass the alpha test.
    pub fn coverage(&self, cutoff: f32) -> f32 {
        let least = (cutoff * 255.0 * 16.0).ceil().min(4096.0) as i16;
        let height = self.alpha.len() / self.width;
        let row = |y: usize| &self.alpha[y.min(height - 1) * self.width..][..self.width];
        let count = |y| {
            widest(
                #[inline(always)]
                || passing_samples(row(y), row(y + 1), least),
            )
        };
        let total: u64 = (0..height).into_par_iter().with_min_len(BAND).map(count).sum();
        total as f32 / (4 * self.alpha.len()) as f32
    }

    /// The outline in which alpha `pivot` has moved to the cutoff, while clear stays clear and opaque opaque.
    fn shifted(&self, pivot: f32, cutoff: f32) -> Self {
        let level = cutoff * 255.0;
        let slope = (level / pivot).max((255.0 - level) / (255.0 - pivot));
        // In fixed point, which vectorises.
        let (offset, slope) = (((level + 0.5 - pivot * slope) * 4096.0) as i32, (slope * 4096.0) as i32);
        let mut alpha = self.alpha.clone();
        alpha.par_chunks_mut(BAND * 1024).for_each(|alpha| {
            widest(
                #[inline(always)]
                || {
                    for alpha in alpha {
                        *alpha = ((i32::from(*alpha) * slope + offset) >> 12).clamp(0, 255) as u8;
                    }
                },
            )
        });
        Self { width: self.width, alpha }
    }

    /// The shifted outline whose coverage comes nearest to `target`, and its mismatch.
    fn nearest(&self, target: f32, cutoff: f32, mut measure: impl FnMut(&Self) -> f32) -> (f32, Self) {
        let mut best: Option<(f32, Self)> = None;
        // Pivots, and their coverage, on either side of the target.
        let (mut low, mut high) = ((0.5, 1.0), (254.5, 0.0));
        let mut pivot = (cutoff * 255.0).clamp(low.0, high.0);
        for _ in 0..14 {
            let shifted = self.shifted(pivot, cutoff);
            let coverage = measure(&shifted);
            let miss = mismatch(coverage, target);
            if best.as_ref().is_none_or(|best| miss < best.0) {
                best = Some((miss, shifted));
            }
            if miss <= COVERAGE_SLACK {
                break;
            }
            *(if coverage > target { &mut low } else { &mut high }) = (pivot, coverage);
            pivot = low.0 + (high.0 - low.0) * ((low.1 - target) / (low.1 - high.1)).clamp(0.3, 0.7);
        }
        best.expect("one pivot was tried")
    }

    /// With noise, of a `strength` up to 6, on what is neither clear nor opaque. `places` gives each texel's index.
    fn dithered(&self, places: impl Iterator<Item = usize>, strength: u32) -> Self {
        let noisy = |(&alpha, index): (&u8, usize)| {
            let (x, y) = ((index % self.width) as u32, (index / self.width) as u32 + 17 * (strength ^ 4));
            // The R2 sequence, which scatters evenly.
            let noise =
                (x.wrapping_mul(0xC13F_A9A9).wrapping_add(y.wrapping_mul(0x91E1_0DA5)) >> 24) as i32 - 128;
            (i32::from(alpha) + noise * i32::from(alpha.min(255 - alpha)) * strength as i32 / 768) as u8
        };
        Self { width: self.width, alpha: self.alpha.iter().zip(places).map(noisy).collect() }
    }
}

/// Of the samples between two rows, how many reach `least`, which is in sixteenths of a step of alpha.
#[inline(always)]
fn passing_samples(upper: &[u8], lower: &[u8], least: i16) -> u64 {
    let cell = |corners: [u8; 4]| {
        let [a, b, c, d] = corners.map(i16::from);
        let pair = |left: i16, right: i16| {
            u16::from(3 * left + right >= least) + u16::from(left + 3 * right >= least)
        };
        pair(3 * a + c, 3 * b + d) + pair(a + 3 * c, b + 3 * d)
    };
    // A row has fewer than 2^14 cells before its last, so their count fits.
    let (mut count, last, lower) = (0, upper.len() - 1, &lower[..upper.len()]);
    for x in 0..last {
        count += cell([upper[x], upper[x + 1], lower[x], lower[x + 1]]);
    }
    u64::from(count) + u64::from(cell([upper[last], upper[last], lower[last], lower[last]]))
}

/// Changes the alpha within `rect` so that its coverage is `target`. False if it is so already.
pub(super) fn keep_coverage(image: &mut RgbaImage, rect: Rect, target: f32, cutoff: f32) -> bool {
    let outline = Outline::new(image, rect);
    if mismatch(outline.coverage(cutoff), target) <= COVERAGE_SLACK {
        return false;
    }
    let nearest = |outline: &Outline| outline.nearest(target, cutoff, |shifted| shifted.coverage(cutoff));
    let plain = nearest(&outline);
    // A regular pattern averages to one alpha, of which all or nothing passes.
    let dithered = (plain.0 > 1.03).then(|| nearest(&outline.dithered(0.., 4)));
    let (_, best) = dithered.filter(|dithered| dithered.0 < plain.0).unwrap_or(plain);
    let rows = rect.rows_mut(image).zip(best.alpha.par_chunks(rect.width));
    rows.with_min_len(BAND).for_each(|(row, alpha)| set_alpha(row, alpha));
    true
}

/// Like [`keep_coverage`], changing only `texels`, for the coverage that `measure` finds in the image.
///
/// The coverage of a regular pattern depends on where the samples fall, so it shimmers. A `second` measure shows that.
pub(super) fn keep_coverage_with(
    image: &mut RgbaImage,
    texels: &Texels,
    target: f32,
    cutoff: f32,
    measure: impl Fn(&RgbaImage) -> f32,
    second: impl Fn(&RgbaImage) -> Option<f32>,
) -> bool {
    let second_miss =
        |image: &RgbaImage| second(image).map_or(0.0, |found| mismatch(found, target) - 1.0) / 2.0;
    if mismatch(measure(image), target) <= COVERAGE_SLACK && second_miss(image) <= PATTERN_SLACK {
        return false;
    }
    let mut outline = Outline { width: image.width() as usize, alpha: Vec::new() };
    for run in &texels.runs {
        outline.alpha.extend(image.as_chunks::<4>().0[run.clone()].iter().map(|texel| texel[3]));
    }
    if outline.alpha.iter().all(|&alpha| alpha == 0 || alpha == 255) {
        return false;
    }
    let write = |image: &mut RgbaImage, Outline { alpha, .. }: &Outline| {
        texels.runs.iter().fold(&alpha[..], |alpha, run| {
            set_alpha(&mut image.as_chunks_mut().0[run.clone()], alpha);
            &alpha[run.len()..]
        });
    };
    let mut nearest = |outline: &Outline| {
        let (miss, nearest) = outline.nearest(target, cutoff, |shifted| {
            write(image, shifted);
            measure(image)
        });
        write(image, &nearest);
        ((miss - 1.0).max(second_miss(image)), nearest)
    };
    let (mut miss, mut best) = nearest(&outline);
    // Noise frays an outline, so it has to gain much.
    miss *= 0.7;
    for strength in [2, 4, 6, 3, 5, 1] {
        if miss > 0.7 * PATTERN_SLACK {
            let dithered = nearest(&outline.dithered(texels.runs.iter().cloned().flatten(), strength));
            (miss, best) = if dithered.0 < miss { dithered } else { (miss, best) };
        }
    }
    write(image, &best);
    best.alpha != outline.alpha
}

fn set_alpha(texels: &mut [[u8; 4]], alpha: &[u8]) {
    for (texel, &alpha) in texels.iter_mut().zip(alpha) {
        *texel = (u32::from_le_bytes(*texel) & 0xFF_FFFF | u32::from(alpha) << 24).to_le_bytes();
    }
}
