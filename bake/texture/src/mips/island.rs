//! Measures one UV island in any level, as a GPU samples it.

use std::ops::Range;
use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;

use super::coverage::BAND;
use super::{Rect, Size};
use crate::vectors::widest;
use crate::{Footprint, Island, Wrap, srgb};

/// An island of fewer texels is small: its neighbours show in its brightness, and it needs more samples for each.
pub const SMALL: f32 = 2048.0;

const COLUMNS: usize = Footprint::COLUMNS as usize;

/// A sample lies at one of so many places along each side of its square.
const PHASES: usize = 32;
const CENTRE: u32 = PHASES as u32 / 2;

/// Of `count` equal parts of a length, those whose centres lie from `start` to `end` of its `steps`.
pub fn centres(start: usize, end: usize, steps: usize, count: usize) -> Range<usize> {
    let part = |edge: usize| (2 * edge * count + steps - 1) / (2 * steps);
    part(start)..part(end)
}

/// An island of a picture.
pub struct Shape {
    footprint: Arc<Footprint>,
    index: usize,
    wrap: [Wrap; 2],
    source: Size,
    share: f32,
    /// How much more a regular grid of samples finds in the source.
    grid_bias: f32,
}

/// Samples side by side that share one alpha test.
struct Stretch {
    samples: Range<usize>,
    /// The alpha that passes, out of 255.
    least: f32,
}

impl Shape {
    pub fn new(
        footprint: &Arc<Footprint>,
        index: usize,
        wrap: [Wrap; 2],
        source: &RgbaImage,
        cutoff: f32,
    ) -> Self {
        let share = footprint.share(&footprint.islands[index].spans);
        let (footprint, size) = (footprint.clone(), source.dimensions());
        let mut shape = Self { footprint, index, wrap, source: size, share, grid_bias: 1.0 };
        if cutoff > 0.0 {
            let found = [shape.sampled(source, cutoff, 2, |_| [CENTRE; 2]), shape.coverage(source, cutoff)];
            shape.grid_bias = found[0].max(1e-6) / found[1].max(1e-6);
        }
        shape
    }

    fn island(&self) -> &Island {
        &self.footprint.islands[self.index]
    }

    /// Its area in a level.
    pub fn texels(&self, (width, height): Size) -> f32 {
        self.share * width as f32 * height as f32
    }

    /// The texels of a level that hold it.
    pub fn bounds(&self, (width, height): Size) -> Rect {
        let (spans, rows) = (&self.island().spans, usize::from(self.footprint.rows));
        let side = |start: u16, end: u16, steps: usize, count: u32| {
            let first = usize::from(start) * count as usize / steps;
            (first, (usize::from(end) * count as usize).div_ceil(steps) - first)
        };
        let (left, right) = spans.iter().fold((u16::MAX, 0), |(l, r), span| (l.min(span[1]), r.max(span[2])));
        let (x, width) = side(left, right, COLUMNS, width);
        let (y, height) = side(spans[0][0], spans[spans.len() - 1][0] + 1, rows, height);
        Rect { x, y, width, height }
    }

    /// The picture's own alpha at which most of it is cut, given its vertex alpha.
    pub fn usual_cutoff(&self, cutoff: f32) -> f32 {
        let passing = self.island().opacity.iter().map(|&opacity| f32::from(opacity) / 65535.0);
        let (sum, count) = passing.filter(|&o| o >= cutoff).fold((0.0, 0.0), |(s, n), o| (s + o, n + 1.0));
        if count > 0.0 { (cutoff * count / sum).min(1.0) } else { cutoff }
    }

    /// Samples along each side of a texel.
    fn density(&self, size: Size) -> usize {
        [2, 4, 8].into_iter().find(|&k| self.texels(size) * (k * k) as f32 >= 4.0 * SMALL).unwrap_or(16)
    }

    /// Of `count` rows of samples over the picture, those that it lies in; at least one.
    fn rows(&self, count: usize) -> Range<usize> {
        let (spans, rows) = (&self.island().spans, usize::from(self.footprint.rows));
        at_least_one(spans[0][0].into(), usize::from(spans[spans.len() - 1][0]) + 1, rows, count)
    }

    /// Calls `visit` with its samples in row `y` of a grid over the picture.
    #[inline(always)]
    fn stretches(&self, y: usize, [across, down]: [usize; 2], cutoff: f32, mut visit: impl FnMut(Stretch)) {
        const SIDE: usize = Island::OPACITY_SIDE;
        let island @ Island { spans, opacity } = self.island();
        let row = (2 * y + 1) * usize::from(self.footprint.rows) / (2 * down);
        let row = row.clamp(spans[0][0].into(), spans[spans.len() - 1][0].into());
        for &[_, start, end] in island.row(row) {
            let samples = at_least_one(start.into(), end.into(), COLUMNS, across);
            if opacity.is_empty() {
                visit(Stretch { samples, least: cutoff * 255.0 });
                continue;
            }
            for (x, &opacity) in opacity[(2 * y + 1) * SIDE / (2 * down) * SIDE..][..SIDE].iter().enumerate()
            {
                let square = centres(x, x + 1, SIDE, across);
                let samples = samples.start.max(square.start)..samples.end.min(square.end);
                if !samples.is_empty() {
                    visit(Stretch { samples, least: cutoff * 255.0 * 65535.0 / f32::from(opacity).max(0.5) });
                }
            }
        }
    }

    /// The rows above and below a row of samples, with their weights.
    #[inline(always)]
    fn between<'a>(&self, level: &'a RgbaImage, taps: [(isize, u32); 2]) -> [(&'a [[u8; 4]], u32); 2] {
        let (width, height) = (level.width() as usize, level.height() as usize);
        let row = |y| &level.as_chunks::<4>().0[self.wrap[1].texel(y, height) * width..][..width];
        taps.map(|(y, weight)| (row(y), weight))
    }

    /// The share of its bilinear samples that pass the alpha test, wherever between the texels they fall.
    pub fn coverage(&self, level: &RgbaImage, cutoff: f32) -> f32 {
        // The R2 sequence, which scatters evenly.
        let phases =
            |y: usize| [0xC13F_A9A9, 0x91E1_0DA5].map(|step| (y as u32).wrapping_mul(step) >> 27 | 1);
        self.sampled(level, cutoff, self.density(level.dimensions()), phases)
    }

    /// Its coverage by a regular grid of samples, where it has enough texels for that to agree with the other, and
    /// few enough to be quick.
    pub fn grid_coverage(&self, level: &RgbaImage, cutoff: f32) -> Option<f32> {
        let is_worth_it = (64.0..32.0 * SMALL).contains(&self.texels(level.dimensions()));
        is_worth_it.then(|| self.sampled(level, cutoff, 2, |_| [CENTRE; 2]) / self.grid_bias)
    }

    /// `phases` gives the place of a row's samples within their squares.
    fn sampled(
        &self,
        level: &RgbaImage,
        cutoff: f32,
        density: usize,
        phases: impl Fn(usize) -> [u32; 2] + Sync,
    ) -> f32 {
        let grid = [level.width(), level.height()].map(|side| side as usize * density);
        let count_row = |mixed: &mut Vec<u32>, y: usize| {
            let [across, down] = phases(y);
            let (rows, mut counts) = (self.between(level, taps(y, density, down)), [0; 2]);
            widest(
                #[inline(always)]
                || {
                    self.stretches(
                        y,
                        grid,
                        cutoff,
                        #[inline(always)]
                        |stretch| {
                            counts[1] += stretch.samples.len();
                            counts[0] += passing(rows, stretch, (density, across), self.wrap[0], mixed);
                        },
                    )
                },
            );
            counts
        };
        let rows = self.rows(grid[1]).into_par_iter().with_min_len(4 * BAND);
        let [passed, all] =
            rows.map_init(Vec::new, count_row).reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        passed as f32 / all.max(1) as f32
    }

    /// The mean luminance of what passes the alpha test, if anything does.
    pub fn brightness(&self, level: &RgbaImage, cutoff: f32) -> Option<f32> {
        let (size, width) = (level.dimensions(), level.width() as usize);
        // The source is taken as it was painted, without what lies beside the island.
        let is_filtered = size != self.source && self.texels(size) < SMALL;
        let density = if is_filtered { (self.density(size) / 2).clamp(2, 4) } else { 1 };
        let grid = [size.0, size.1].map(|side| side as usize * density);
        let light = &*srgb::LINEAR;
        let luminance = |[r, g, b, _]: [u8; 4]| {
            0.2126 * light[usize::from(r)] + 0.7152 * light[usize::from(g)] + 0.0722 * light[usize::from(b)]
        };
        let (rows, mut sum, mut count) = (self.rows(grid[1]), 0.0, 0u32);
        // A sample of the rows does for a large island. An odd step keeps clear of regular patterns.
        for y in rows.clone().step_by((rows.len() / 128) | 1) {
            self.stretches(y, grid, cutoff, |Stretch { samples, least }| {
                let mut add = |alpha: f32, luminance: f32| {
                    (sum, count) =
                        if alpha >= least { (sum + f64::from(luminance), count + 1) } else { (sum, count) }
                };
                if !is_filtered {
                    let texels = &level.as_chunks::<4>().0[y * width..][samples];
                    return texels.iter().for_each(|&texel| add(texel[3].into(), luminance(texel)));
                }
                let rows = self.between(level, taps(y, density, CENTRE));
                for x in samples {
                    let mut mean = [0.0; 2];
                    for (x, across) in taps(x, density, CENTRE) {
                        for (row, down) in rows {
                            let texel = row[self.wrap[0].texel(x, width)];
                            let weight = (across * down) as f32 / (PHASES * density).pow(2) as f32;
                            mean =
                                [mean[0] + f32::from(texel[3]) * weight, mean[1] + luminance(texel) * weight];
                        }
                    }
                    add(mean[0], mean[1]);
                }
            });
        }
        (sum > 0.0).then(|| (sum / f64::from(count)) as f32)
    }
}

/// Like [`centres`], with the nearest for a sliver that holds none.
#[inline(always)]
fn at_least_one(start: usize, end: usize, steps: usize, count: usize) -> Range<usize> {
    let (held, middle) = (centres(start, end, steps, count), (start + end) * count / (2 * steps));
    if held.is_empty() { middle..middle + 1 } else { held }
}

/// The texels on either side of a sample, each with its weight out of `PHASES * density`.
#[inline(always)]
fn taps(sample: usize, density: usize, phase: u32) -> [(isize, u32); 2] {
    let steps = PHASES * density;
    let shifted = sample * PHASES + phase as usize + steps / 2;
    // The density is a power of two.
    let (after, weight) = ((shifted >> steps.ilog2()) as isize, (shifted & (steps - 1)) as u32);
    [(after - 1, steps as u32 - weight), (after, weight)]
}

/// How many of the samples between two rows pass.
#[inline(always)]
fn passing(
    [(upper, up), (lower, down)]: [(&[[u8; 4]], u32); 2],
    Stretch { samples, least }: Stretch,
    (density, phase): (usize, u32),
    wrap: Wrap,
    mixed: &mut Vec<u32>,
) -> usize {
    let taps = |sample| taps(sample, density, phase);
    let mix =
        |a: [u8; 4], b: [u8; 4]| (u32::from_le_bytes(a) >> 24) * up + (u32::from_le_bytes(b) >> 24) * down;
    let beyond = |x| mix(upper[wrap.texel(x, upper.len())], lower[wrap.texel(x, upper.len())]);
    let (first, last) = (taps(samples.start)[0].0, taps(samples.end - 1)[1].0);
    let inside = first.max(0) as usize..(last as usize + 1).min(upper.len());
    mixed.clear();
    mixed.extend((first < 0).then(|| beyond(first)));
    let start = mixed.len();
    mixed.resize(start + inside.len(), 0);
    for ((mixed, &a), &b) in mixed[start..].iter_mut().zip(&upper[inside.clone()]).zip(&lower[inside]) {
        *mixed = mix(a, b);
    }
    mixed.extend((last as usize == upper.len()).then(|| beyond(last)));

    let least = (least * (PHASES * density).pow(2) as f32).ceil() as u32;
    let mut count = 0;
    // Samples a texel apart have the same weights.
    for sample in samples.clone().take(density) {
        let [(before, left), (_, right)] = taps(sample);
        let (from, length) = ((before - first) as usize, (samples.end - sample).div_ceil(density));
        for (a, b) in mixed[from..][..length].iter().zip(&mixed[from + 1..][..length]) {
            count += u32::from(a * left + b * right >= least);
        }
    }
    count as usize
}
