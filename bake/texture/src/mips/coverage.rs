//! Keeps a cut-out's coverage the same in every level.
//!
//! Averaging drags thin leaves under a high cutoff and swells them past a low one, so distant trees would go
//! bald or turn to blobs.

use image::RgbaImage;
use rayon::prelude::*;

use super::Rect;
use crate::vectors::widest;

/// Rows for each task.
pub const BAND: usize = 64;

/// How far coverage may stray, as a ratio, before a level is changed or a search goes on.
const COVERAGE_SLACK: f32 = 1.01;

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
    fn nearest(&self, target: f32, cutoff: f32) -> (f32, Self) {
        let mut best: Option<(f32, Self)> = None;
        // Pivots, and their coverage, on either side of the target.
        let (mut low, mut high) = ((0.5, 1.0), (254.5, 0.0));
        let mut pivot = (cutoff * 255.0).clamp(low.0, high.0);
        for _ in 0..14 {
            let shifted = self.shifted(pivot, cutoff);
            let coverage = shifted.coverage(cutoff);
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

    /// With noise on what is neither clear nor opaque.
    fn dithered(&self) -> Self {
        let noisy = |(&alpha, index): (&u8, u32)| {
            let (x, y) = (index % self.width as u32, index / self.width as u32);
            // The R2 sequence, which scatters evenly.
            let noise =
                (x.wrapping_mul(0xC13F_A9A9).wrapping_add(y.wrapping_mul(0x91E1_0DA5)) >> 24) as i32 - 128;
            (i32::from(alpha) + noise * i32::from(alpha.min(255 - alpha)) / 192) as u8
        };
        Self { width: self.width, alpha: self.alpha.iter().zip(0..).map(noisy).collect() }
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

/// Changes the alpha within `rect` so that its coverage is `target`.
pub(super) fn keep_coverage(image: &mut RgbaImage, rect: Rect, target: f32, cutoff: f32) {
    let outline = Outline::new(image, rect);
    if mismatch(outline.coverage(cutoff), target) <= COVERAGE_SLACK {
        return;
    }
    let mut best = outline.nearest(target, cutoff);
    // A regular pattern averages to one alpha, of which all or nothing passes.
    if best.0 > 1.03 {
        let dithered = outline.dithered().nearest(target, cutoff);
        best = if dithered.0 < best.0 { dithered } else { best };
    }
    rect.rows_mut(image).zip(best.1.alpha.par_chunks(rect.width)).with_min_len(BAND).for_each(
        |(row, alpha)| {
            row.iter_mut().zip(alpha).for_each(|(texel, &alpha)| texel[3] = alpha);
        },
    );
}
