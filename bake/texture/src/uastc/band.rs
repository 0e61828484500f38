//! Encodes a band of block rows: sorts out the blocks that need no search, and searches the rest in batches.

use fearless_simd::{prelude::*, u32x16};

use super::block::{Block, pack_solid};
use super::choice::REPEAT;
use super::dictionary::Dictionary;
use super::lanes::Source;
use super::modes::{Layout, Mode, SOLID};
use super::search::{Class, search};
use super::{Effort, Encoder, Importance};
use crate::blocks::read_blocks;

/// Blocks searched between changes to the dictionary. Fixed, so that the vector width cannot matter.
const BATCH: usize = 16;

/// About what a whole repeated block saves over one that repeats only weights.
const BITS_SAVED: f32 = 40.0;

#[inline(always)]
pub fn encode<S: Simd>(simd: S, texels: &[[u8; 4]], width: usize, encoder: &Encoder, out: &mut [[u8; 16]]) {
    let (sources, columns) = (read_blocks(texels, width), width.div_ceil(4));
    let mut origins: Vec<usize> = Vec::with_capacity(sources.len());
    let mut seen = vec![0; 1 << 12];
    let mut queues = [Class::Opaque, Class::Translucent, Class::Grey].map(|class| (class, Vec::new()));
    for (index, source) in sources.iter().enumerate() {
        let left = origins.last().copied();
        if let Some(left) = left.filter(|&left| sources[left] == *source) {
            origins.push(left);
            continue;
        }
        let above = index.checked_sub(columns).map(|above| origins[above]);
        let slot = &mut seen[hash(source) >> 4];
        let twin = Some(*slot).filter(|&twin| twin < index);
        let block = Survey::new(simd, source, encoder.importance);
        let origin = block.stand_in([left, above, twin], &sources, &encoder.effort).unwrap_or(index);
        origins.push(origin);
        if origin == index {
            *slot = index;
            match block.class() {
                Some(class) => queues[class as usize].1.push(index),
                None => out[index] = pack_solid(source[0].to_le_bytes()),
            }
        }
    }
    for (class, queue) in &queues {
        search_all(simd, &sources, (*class, queue), encoder, out);
    }
    for (index, origin) in origins.into_iter().enumerate() {
        out[index] = out[origin];
    }
}

#[inline(always)]
fn search_all<S: Simd>(
    simd: S,
    sources: &[Source],
    (class, queue): (Class, &[usize]),
    encoder: &Encoder,
    out: &mut [[u8; 16]],
) {
    let mut dictionary = Dictionary::new(encoder.effort.dictionary);
    let (mut batch, mut blocks) = (Vec::with_capacity(BATCH), Vec::<Block>::with_capacity(BATCH));
    let mut fresh = Vec::with_capacity(BATCH);
    for indices in queue.chunks(BATCH) {
        batch.clear();
        batch.extend(indices.iter().map(|&index| sources[index]));
        search(simd, &batch, class, encoder, &dictionary, &mut blocks);
        for (&index, mut block) in indices.iter().zip(blocks.drain(..)) {
            if block.mode == REPEAT {
                (block.mode, block.weights) = dictionary.repeat(block.selector.into());
            } else if block.mode != SOLID {
                block.orient();
                if Mode::numbered(block.mode).layout == Layout::Single {
                    fresh.push(block);
                }
            }
            out[index] = block.pack();
        }
        for block in fresh.drain(..) {
            dictionary.add(&block);
        }
    }
}

/// Sixteen bits that are likely to differ between different blocks.
#[inline(always)]
fn hash(source: &Source) -> usize {
    let mix = |sum: u32, (&texel, place): (&u32, u32)| sum.wrapping_add(texel.rotate_left(place * 2));
    (source.iter().zip(0..).fold(0, mix).wrapping_mul(0x9E37_79B1) >> 16) as usize
}

/// A first look at a block.
struct Survey<S: Simd> {
    texels: u32x16<S>,
    is_solid: bool,
    shown: <u32x16<S> as SimdBase<S>>::Mask,
    importance: Importance,
}

impl<S: Simd> Survey<S> {
    #[inline(always)]
    fn new(simd: S, source: &Source, importance: Importance) -> Self {
        let texels = u32x16::from_slice(simd, source);
        let shown = (texels >> 24).simd_ge(u32::from(importance.shown_from));
        Self { texels, is_solid: texels.simd_eq(source[0]).all_true(), shown, importance }
    }

    /// None for a block of one colour.
    #[inline(always)]
    fn class(&self) -> Option<Class> {
        if self.is_solid {
            None
        } else if (self.texels >> 24).simd_eq(255).all_true() {
            Some(Class::Opaque)
        } else if ((self.texels ^ self.texels >> 8) & 0xFFFF).simd_eq(0).all_true() {
            Some(Class::Grey)
        } else {
            Some(Class::Translucent)
        }
    }

    /// The earlier block whose bytes will do for this one, if the bits saved are worth the difference.
    #[inline(always)]
    fn stand_in(&self, candidates: [Option<usize>; 3], sources: &[Source], effort: &Effort) -> Option<usize> {
        // Flat colours that show are often chosen exactly, so they are kept exactly.
        let worth = if self.is_solid && self.shown.any_true() { 0.0 } else { effort.bit_cost * BITS_SAVED };
        let (mut best, mut least) = (None, worth + 1e-3);
        for candidate in candidates {
            let Some(candidate) = candidate else { continue };
            let distance = self.distance(&sources[candidate]);
            if distance < least {
                // A later candidate breaks a run, so must be clearly better.
                (best, least) = (Some(candidate), distance * 0.7);
            }
        }
        best
    }

    #[inline(always)]
    fn distance(&self, other: &Source) -> f32 {
        let other = u32x16::from_slice(self.texels.token(), other);
        let mut squares = [other; 4];
        for channel in 0..4 {
            let shift = 8 * channel as u32;
            let gap = (self.texels >> shift & 255) - (other >> shift & 255);
            squares[channel] = gap * gap;
        }
        // What is fully opaque or fully clear must stay so.
        let alpha = self.texels >> 24;
        let alpha_error = squares[3].reduce_sum();
        if alpha_error > 0 && (alpha.simd_eq(255).all_true() || alpha.simd_eq(0).all_true()) {
            return f32::MAX;
        }
        let color = squares[0] + squares[1] + squares[2];
        let weight = if self.shown.any_true() { 1.0 } else { self.importance.hidden };
        color.reduce_sum() as f32 * weight + alpha_error as f32 * self.importance.alpha
    }
}
