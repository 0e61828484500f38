//! Sorts the blocks of a level into those that need a search and those that do not.

use image::RgbaImage;
use rayon::prelude::*;

use super::codes::{Code, Slice};
use crate::blocks::{Source, band_size, read_blocks};
use crate::vectors::widest;

/// The weight of a texel that shows. One that does not has 1, as filtering still mixes it into its neighbours.
pub const SHOWN: u32 = 16;

/// Levels of so few blocks cost next to nothing, and each block covers much of a distant plant.
const FEW_BLOCKS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    /// Which shows from this alpha on.
    Color { shown_from: u8 },
    /// As grey.
    Alpha,
}

/// Rows of blocks that one core works on.
pub struct Band {
    pub level: usize,
    pub slice: Slice,
    pub runs: Vec<Run>,
    /// One for each run of [`Fill::Texels`].
    pub blocks: Vec<Block>,
}

/// Like blocks, side by side in one row.
pub struct Run {
    pub fill: Fill,
    pub length: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    /// Colour that no sampler reaches.
    Hidden,
    Clear,
    Opaque,
    Texels,
}

pub struct Block {
    /// With the texel's weight in place of alpha.
    pub texels: Source,
    /// How many blocks it counts for.
    pub weight: f32,
    pub code: Code,
    /// Where its run starts in the band.
    pub place: u32,
}

/// `gain` scales the weight of every block.
pub fn bands(image: &RgbaImage, level: usize, channels: Channels, gain: f32) -> Vec<Band> {
    let (width, texels) = (image.width() as usize, image.as_chunks::<4>().0);
    let (columns, (rows, count)) = (width.div_ceil(4), band_size(width));
    // Compressed alpha may pass a test that it narrowly failed, and trilinear filtering shows texels of a mip
    // that fail on their own.
    let (channels, reached) = match channels {
        Channels::Color { shown_from: least @ 1.. } => {
            let shown_from = if level > 0 { least.div_ceil(2) } else { least };
            (Channels::Color { shown_from }, reached(texels, width, least.div_ceil(2)))
        }
        _ => (channels, vec![true; columns * image.height().div_ceil(4) as usize]),
    };
    let gain = if reached.len() <= FEW_BLOCKS { 4.0 * gain } else { gain };
    let band = |(texels, reached): (&[[u8; 4]], &[bool])| {
        let slice = Slice { columns, codes: vec![Code::default(); reached.len()] };
        let mut band = Band { level, slice, runs: Vec::new(), blocks: Vec::new() };
        for (y, (texels, reached)) in texels.chunks(4 * width).zip(reached.chunks(columns)).enumerate() {
            widest(
                #[inline(always)]
                || band.add_row(y, &read_blocks(texels, width), reached, channels, gain),
            );
        }
        band.blocks.shrink_to_fit();
        band
    };
    texels.par_chunks(rows * width).zip(reached.par_chunks(count)).map(band).collect()
}

impl Band {
    #[inline(always)]
    fn add_row(&mut self, y: usize, sources: &[Source], reached: &[bool], channels: Channels, gain: f32) {
        for (x, source) in sources.iter().enumerate() {
            let (fill, texels) = if reached[x] { weigh(source, channels) } else { (Fill::Hidden, *source) };
            let last = self.blocks.last_mut().filter(|last| fill == Fill::Texels && last.texels == texels);
            let run = self.runs.last_mut().filter(|run| x > 0 && run.fill == fill);
            match (run, last) {
                (Some(run), Some(last)) => (run.length, last.weight) = (run.length + 1, last.weight + gain),
                (Some(run), None) if fill != Fill::Texels => run.length += 1,
                _ => {
                    self.runs.push(Run { fill, length: 1 });
                    if fill == Fill::Texels {
                        let place = (y * sources.len() + x) as u32;
                        self.blocks.push(Block { texels, weight: gain, code: Code::default(), place });
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn weigh(source: &Source, channels: Channels) -> (Fill, Source) {
    let (mut texels, mut any, mut all) = (*source, 0, 255);
    if let Channels::Color { shown_from } = channels {
        for texel in &mut texels {
            let weight = if *texel >> 24 >= shown_from.into() { SHOWN } else { 1 };
            *texel = *texel & 0xFF_FFFF | weight << 24;
        }
        return (Fill::Texels, texels);
    }
    for texel in &mut texels {
        let alpha = *texel >> 24;
        (*texel, any, all) = ((alpha * 0x01_0101) | SHOWN << 24, any | alpha, all & alpha);
    }
    match (any, all) {
        (0, _) => (Fill::Clear, texels),
        (_, 255) => (Fill::Opaque, texels),
        _ => (Fill::Texels, texels),
    }
}

/// For each block, whether a texel shows in it or in one of the eight around it. A sampler may wrap.
fn reached(texels: &[[u8; 4]], width: usize, shown_from: u8) -> Vec<bool> {
    let columns = width.div_ceil(4);
    let across = |rows: &[[u8; 4]]| -> Vec<bool> {
        let mut most = vec![0; 4 * columns];
        for row in rows.chunks(width) {
            most.iter_mut()
                .zip(row)
                .for_each(|(most, &texel)| *most = (u32::from_le_bytes(texel) >> 24).max(*most));
        }
        let shows = |most: &[u32]| most.iter().fold(false, |any, &alpha| any | (alpha >= shown_from.into()));
        let mut own: Vec<bool> = most.chunks_exact(4).map(shows).collect();
        own.push(own[0]);
        own.insert(0, own[columns - 1]);
        own.windows(3).map(|three| three[0] | three[1] | three[2]).collect()
    };
    let rows: Vec<_> = texels.par_chunks(4 * width).with_min_len(16).map(across).collect();
    let down = |y: usize| {
        let [above, own, below] = [rows.len() - 1, 0, 1].map(|step| &rows[(y + step) % rows.len()]);
        above.iter().zip(own).zip(below).map(|((above, own), below)| above | own | below)
    };
    (0..rows.len()).flat_map(down).collect()
}
