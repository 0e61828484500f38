//! The colour or the alpha of a texture, and the passes that train its codebooks.

use fearless_simd::dispatch;
use image::RgbaImage;
use rayon::prelude::*;

use super::band::{Band, Channels, bands};
use super::choose::{Chooser, keep};
use super::codes::{Codebooks, Slice};
use super::effort::Effort;
use super::prices::Prices;
use super::refit::refit;
use super::seed::seed;
use super::selectors::Scope;

pub struct Plane {
    pub books: Codebooks,
    channels: Channels,
    effort: Effort,
    /// The error that a bit is worth.
    bit_cost: f32,
    /// For the codebooks as they are.
    chooser: Chooser,
}

impl Plane {
    /// Also returns the slice of each level.
    pub fn train(levels: &[RgbaImage], channels: Channels, effort: Effort) -> (Self, Vec<Slice>) {
        let of_level = |(index, level)| bands(level, index, channels, 1.0);
        let mut bands: Vec<Band> = levels.par_iter().enumerate().flat_map_iter(of_level).collect();
        let (mut books, bit_cost) = seed(&mut bands, channels, effort);
        let settle = |books: &mut Codebooks, bands: &mut [Band], scope| {
            refit(effort, books, bands, channels, scope == Scope::Whole);
            bands.par_iter_mut().for_each(|band| keep(band, books.selectors.len()));
            Chooser::new(books, Prices::new(effort.vectors, books, bands), scope, effort)
        };
        for &scope in effort.passes {
            let chooser = settle(&mut books, &mut bands, scope);
            choose(&chooser, &mut bands, bit_cost, effort);
        }
        let chooser = settle(&mut books, &mut bands, Scope::Whole);
        let slices = bands.chunk_by(|a, b| a.level == b.level).map(join).collect();
        (Self { books, channels, effort, bit_cost, chooser }, slices)
    }

    /// Encodes a level that has changed a little since it gave `start`. `gain` makes its errors matter more.
    pub fn encode(&self, level: &RgbaImage, index: usize, start: &Slice, gain: f32) -> Slice {
        let (mut bands, mut codes) = (bands(level, index, self.channels, gain), &start.codes[..]);
        for band in &mut bands {
            band.blocks.iter_mut().for_each(|block| block.code = codes[block.place as usize]);
            codes = &codes[band.slice.codes.len()..];
        }
        choose(&self.chooser, &mut bands, self.bit_cost, self.effort);
        join(&bands)
    }
}

fn choose(chooser: &Chooser, bands: &mut [Band], bit_cost: f32, effort: Effort) {
    let choose = |band| dispatch!(effort.vectors, simd => chooser.choose(simd, band, bit_cost));
    bands.par_iter_mut().with_max_len(1).for_each(choose);
}

fn join(bands: &[Band]) -> Slice {
    let parts: Vec<_> = bands.iter().map(|band| &band.slice.codes[..]).collect();
    Slice { columns: bands[0].slice.columns, codes: parts.concat() }
}
