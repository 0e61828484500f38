//! An encoding of each lane's block, while the search for the best goes on.

use fearless_simd::prelude::*;

use super::block::Block;
use super::lanes::{Lanes, Mask, splat};
use super::line::Line;
use super::modes::{Mode, SOLID};

/// Stands for the mode of the dictionary entry that the selector names.
pub const REPEAT: u8 = 255;

/// A [`Block`] for each lane, and its cost.
pub struct Choice<S: Simd> {
    pub cost: Lanes<S>,
    pub mode: Lanes<S>,
    pub selector: Lanes<S>,
    /// Each is the low step plus 256 times the high.
    pub ends: [Lanes<S>; 8],
    rows: [Lanes<S>; 4],
}

impl<S: Simd> Choice<S> {
    /// A choice that holds no line yet.
    #[inline(always)]
    pub fn new(mode: u8, selector: Lanes<S>, cost: Lanes<S>) -> Self {
        let zero = splat(cost.token(), 0.0);
        Self { cost, mode: zero + f32::from(mode), selector, ends: [zero; 8], rows: [zero; 4] }
    }

    /// Adds a line, with its endpoints from place `first` on and its weights moved up by `shift` bits.
    #[inline(always)]
    pub fn with<const N: usize>(mut self, line: &Line<S, N>, first: usize, shift: u32) -> Self {
        self.cost += line.error;
        for c in 0..N {
            self.ends[first + c] = line.ends[c][0] + line.ends[c][1] * 256.0;
        }
        for row in 0..4 {
            self.rows[row] += line.rows[row] * (1 << shift) as f32;
        }
        self
    }

    /// Takes `choice` in the lanes that wanted to try it, if it is better.
    #[inline(always)]
    pub fn offer(&mut self, wanted: Mask<S>, choice: &Self) {
        let better = wanted & choice.cost.simd_lt(self.cost);
        self.cost = better.select(choice.cost, self.cost);
        self.mode = better.select(choice.mode, self.mode);
        self.selector = better.select(choice.selector, self.selector);
        for c in 0..8 {
            self.ends[c] = better.select(choice.ends[c], self.ends[c]);
        }
        for row in 0..4 {
            self.rows[row] = better.select(choice.rows[row], self.rows[row]);
        }
    }

    /// Appends the blocks of the first `count` lanes.
    #[inline(always)]
    pub fn extract(&self, hints: Lanes<S>, count: usize, out: &mut Vec<Block>) {
        let [mode, selector, hints] = whole::<S, 3>(&[self.mode, self.selector, hints]);
        let (ends, rows) = (whole::<S, 8>(&self.ends), whole::<S, 4>(&self.rows));
        for lane in 0..count {
            let (mode, selector, hints) = (mode[lane] as u8, selector[lane] as u8, hints[lane] as u32);
            let mut block = Block { mode, selector, ends: [[0; 2]; 8], weights: 0, hints };
            for c in 0..8 {
                block.ends[c] = (ends[c][lane] as u16).to_le_bytes();
            }
            if mode != SOLID && mode != REPEAT {
                let row_length = Mode::numbered(mode).weights_length().div_ceil(4);
                let half = |row: usize| {
                    u128::from(rows[row][lane] as u64 | (rows[row + 1][lane] as u64) << row_length)
                };
                block.weights = half(0) | half(2) << (2 * row_length);
            }
            out.push(block);
        }
    }
}

#[inline(always)]
fn whole<S: Simd, const N: usize>(numbers: &[Lanes<S>; N]) -> [S::i32s; N] {
    let mut whole = [numbers[0].to_int(); N];
    for index in 1..N {
        whole[index] = numbers[index].to_int();
    }
    whole
}
