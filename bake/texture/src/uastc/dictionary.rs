//! Recent weights that later blocks may repeat, so that Zstandard stores them as a short reference.

use fearless_simd::prelude::*;

use super::block::Block;
use super::endpoints::Ranges;
use super::lanes::{Lanes, Plane, bytes_of, splat, sum};
use super::modes::{Mode, weight_stride};

/// The weights of a block that is a single line.
#[derive(Clone, Copy)]
struct Entry {
    /// The shares less their mean, scaled to a fixed length, in pairs.
    shape: [u32; 8],
    /// In 64ths, four to a word.
    shares: [u32; 4],
    weights: u128,
    mode: &'static Mode,
    /// Whether a block has repeated it since the last chance to replace it.
    used: bool,
}

pub struct Dictionary {
    entries: Vec<Entry>,
    capacity: usize,
    /// The next entry to replace, unless it has been used.
    hand: usize,
}

/// For each lane, the entry most like its block.
pub struct Likest<S: Simd> {
    pub entry: Lanes<S>,
    pub shares: Plane<S>,
    pub ranges: Ranges<S>,
    /// Bits of the block that come before the weights.
    pub header_length: Lanes<S>,
}

impl Dictionary {
    /// `capacity` is at most 256.
    pub fn new(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), capacity, hand: 0 }
    }

    /// Finds the entries that correlate best with texels' `positions` along their lines. The sign does not
    /// matter, as endpoints can change places.
    #[inline(always)]
    pub fn likest<S: Simd>(&self, simd: S, positions: &Plane<S>) -> Option<Likest<S>> {
        if self.entries.is_empty() {
            return None;
        }
        let centre = sum::<S>(positions) * (1.0 / 16.0);
        let mut pairs = [S::i32s::splat(simd, 0); 8];
        for texel in 0..16 {
            let fixed: S::i32s = ((positions[texel] - centre).max(-1.0).min(1.0) * 1000.0).to_int();
            pairs[texel / 2] |= (fixed & 0xFFFF) << (texel as u32 % 2 * 16);
        }
        let mut best = S::i32s::splat(simd, 0);
        for (number, entry) in (0..).zip(&self.entries) {
            let mut dot = S::i32s::splat(simd, 0);
            for pair in 0..8 {
                let shape: S::i16s = S::u32s::splat(simd, entry.shape[pair]).bitcast();
                dot += shape.pairwise_dot_product(pairs[pair].bitcast::<S::i16s>());
            }
            best = best.max(dot.abs() & !255 | number);
        }
        Some(self.gather(simd, best & 255))
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, numbers: S::i32s) -> Likest<S> {
        let zero = splat(simd, 0.0);
        let (mut words, mut figures, mut header_length) = ([S::u32s::splat(simd, 0); 4], [zero; 4], zero);
        for lane in 0..S::u32s::LEN {
            let Entry { shares, mode, .. } = &self.entries[numbers[lane] as usize];
            for (index, figure) in Ranges::<S>::figures(mode.range).into_iter().enumerate() {
                words[index][lane] = shares[index];
                figures[index][lane] = figure;
            }
            header_length[lane] = (mode.length() - mode.weights_length()) as f32;
        }
        let mut shares = [zero; 16];
        for texel in 0..16 {
            shares[texel] = bytes_of::<S>(words[texel / 4])[texel % 4] * (1.0 / 64.0);
        }
        Likest { entry: numbers.to_float(), shares, ranges: Ranges::new(figures), header_length }
    }

    /// The mode and weights of an entry that a block repeats.
    pub fn repeat(&mut self, entry: usize) -> (u8, u128) {
        let entry = &mut self.entries[entry];
        entry.used = true;
        (entry.mode.number, entry.weights)
    }

    /// Adds the weights of an oriented block that is a single line.
    #[inline(always)]
    pub fn add(&mut self, block: &Block) {
        let mode = Mode::numbered(block.mode);
        let (bits, stride) = (mode.weight_bits, (weight_stride(mode.weight_bits) * 16.0) as i32);
        let halves = [block.weights as u64, (block.weights >> (8 * bits)) as u64];
        let mut shares = [0; 16];
        for texel in 0..16 {
            let index = (halves[texel / 8] >> (texel as u32 % 8 * bits)) as i32 & ((1 << bits) - 1);
            let share = (index * stride) >> 4;
            shares[texel] = share + i32::from(share > 32);
        }
        let total: i32 = shares.iter().sum();
        let offsets = shares.map(|share| share * 16 - total);
        let scale =
            30_000.0 / (offsets.iter().map(|offset| offset * offset).sum::<i32>() as f32 + 1.0).sqrt();
        let scale = (scale * 256.0) as i32;
        let shape = std::array::from_fn(|pair| {
            let [low, high] = [0, 1].map(|half| ((offsets[pair * 2 + half] * scale) >> 8) as u32);
            low & 0xFFFF | high << 16
        });
        let shares =
            std::array::from_fn(|row| u32::from_le_bytes(std::array::from_fn(|x| shares[row * 4 + x] as u8)));
        self.insert(Entry { shape, shares, weights: block.weights, mode, used: false });
    }

    fn insert(&mut self, entry: Entry) {
        if self.entries.len() < self.capacity {
            return self.entries.push(entry);
        }
        loop {
            self.hand = if self.hand + 1 == self.capacity { 0 } else { self.hand + 1 };
            if !std::mem::take(&mut self.entries[self.hand].used) {
                return self.entries[self.hand] = entry;
            }
        }
    }
}
