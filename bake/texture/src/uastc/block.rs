//! One encoded block, and its 128 bits.

use super::hints::solid_hint;
use super::modes::{Layout, Mode, Range, SOLID, SOLID_CODE};

/// A block before its bits are packed.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub mode: u8,
    /// The number of the pattern, or the channel that has its own plane.
    pub selector: u8,
    /// Low and high step for each channel of each subset. A solid block has its colour as the low steps.
    pub ends: [[u8; 2]; 8],
    /// Weights in texel order, the first in the lowest bits; with two planes, they alternate.
    pub weights: u128,
    /// ETC1 flip (1 bit), differential (1), two intensity tables (3 each) and bias (5), then the EAC
    /// table (4) and multiplier (4).
    pub hints: u32,
}

#[derive(Default)]
struct Bits {
    value: u128,
    length: u32,
}

impl Bits {
    fn push(&mut self, value: impl Into<u128>, length: u32) {
        self.value |= value.into() << self.length;
        self.length += length;
    }
}

impl Block {
    /// Turns each line so that its first weight is in the lower half, as the format requires.
    pub fn orient(&mut self) {
        let mode = Mode::numbered(self.mode);
        let bits = mode.weight_bits;
        let field = (1u128 << bits) - 1;
        match mode.layout {
            Layout::Single => self.orient_line(bits, (1 << (16 * bits)) - 1, 0xFF),
            Layout::DualPlane => {
                let first_plane = (u64::MAX >> (64 - 32 * bits)) / ((1 << (2 * bits)) - 1) * field as u64;
                let apart = 1 << usize::from(self.selector).min(mode.channels - 1);
                self.orient_line(bits, first_plane.into(), !apart);
                self.orient_line(bits, (first_plane << bits).into(), apart);
            }
            Layout::Split(patterns) => {
                let pattern = u64::from(patterns[usize::from(self.selector)]);
                let second = (0..16).map(|texel| (pattern >> texel & 1) << (texel * bits)).sum::<u64>();
                let (second, first_ends) = (u128::from(second) * field, (1 << mode.channels) - 1);
                self.orient_line(bits, second ^ ((1 << (16 * bits)) - 1), first_ends);
                self.orient_line(bits, second, !first_ends);
            }
        }
    }

    /// `weights` and `ends` are masks of what belongs to the line.
    fn orient_line(&mut self, bits: u32, weights: u128, ends: u8) {
        let turn = self.weights >> (weights.trailing_zeros() + bits - 1) & 1;
        // Whether a line turns is a coin toss, so no branch decides it.
        self.weights ^= weights & turn.wrapping_neg();
        let ends = ends * turn as u8;
        for (channel, pair) in self.ends.iter_mut().enumerate() {
            *pair = u16::from_le_bytes(*pair).rotate_left(u32::from(ends >> channel & 1) * 8).to_le_bytes();
        }
    }

    /// The bytes of an oriented block.
    pub fn pack(&self) -> [u8; 16] {
        if self.mode == SOLID {
            return pack_solid(std::array::from_fn(|channel| self.ends[channel][0]));
        }
        let mode = Mode::numbered(self.mode);
        let mut out = Bits::default();
        out.push(mode.code.0, mode.code.1);
        self.push_hints(mode, &mut out);
        let anchors = match mode.layout {
            Layout::Single => None,
            Layout::DualPlane => {
                // Grey with alpha can only have alpha apart, so does not say so.
                if mode.channels > 2 {
                    out.push(self.selector, 2);
                }
                Some(1)
            }
            Layout::Split(patterns) => {
                out.push(self.selector, 5);
                let pattern = patterns[usize::from(self.selector)];
                Some(pattern.trailing_zeros().max(pattern.trailing_ones()))
            }
        };
        push_ends(self.ends[..mode.channels * mode.subsets()].as_flattened(), mode.range, &mut out);
        let weights = anchors.into_iter().chain([0]).fold(self.weights, |weights, anchor| {
            let kept = (anchor + 1) * mode.weight_bits - 1;
            weights & ((1 << kept) - 1) | weights >> (kept + 1) << kept
        });
        out.push(weights, mode.weights_length());
        assert_eq!(out.length, mode.length());
        out.value.to_le_bytes()
    }

    fn push_hints(&self, mode: &Mode, out: &mut Bits) {
        // BC1 never takes our endpoints as they are, but may take the weights of a single colour line.
        out.push(0u8, 1);
        if mode.has_all_hints() {
            out.push(mode.layout == Layout::Single && mode.channels == 3, 1);
            out.push(self.hints & 0x1FFF, 13);
        } else {
            out.push(self.hints & 0xFF, 8);
        }
        if mode.channels != 3 {
            out.push(self.hints >> 13, 8);
        }
    }
}

fn push_ends(steps: &[u8], range: Range, out: &mut Bits) {
    match range.base {
        3 => push_with_digits::<3>(steps, range, &[2, 4, 5, 7, 8], out),
        5 => push_with_digits::<5>(steps, range, &[3, 5, 7], out),
        _ => steps.iter().for_each(|&step| out.push(step, range.bits)),
    }
}

/// First the trits or quints, in groups whose length in bits `group_lengths` gives, then the plain bits.
fn push_with_digits<const BASE: u32>(steps: &[u8], range: Range, group_lengths: &[u32], out: &mut Bits) {
    let (mut plain, mut plain_length) = (0u64, 0);
    for group in steps.chunks(group_lengths.len()) {
        let (mut digits, mut place) = (0, 1);
        for &step in group {
            // The lowest plain bit says that the step counts down from the top.
            let mirrored = range.steps() - 1 - u32::from(step);
            let folded = mirrored.min(step.into());
            digits += folded % BASE * place;
            place *= BASE;
            plain |= u64::from(folded / BASE * 2 + u32::from(folded == mirrored)) << plain_length;
            plain_length += range.bits;
        }
        out.push(digits, group_lengths[group.len() - 1]);
    }
    out.push(plain, plain_length);
}

/// A block of one colour.
pub fn pack_solid(color: [u8; 4]) -> [u8; 16] {
    let mut out = Bits::default();
    out.push(SOLID_CODE.0, SOLID_CODE.1);
    out.push(u32::from_le_bytes(color), 32);
    out.push(solid_hint(color), 21);
    out.value.to_le_bytes()
}

/// False for a packed block that is sure to be all opaque, or all clear.
pub fn may_have_edge(block: &[u8; 16]) -> bool {
    let bits = u128::from_le_bytes(*block);
    match Mode::of_code(block[0]) {
        Some(mode) => mode.channels != 3,
        None => !matches!((bits >> (SOLID_CODE.1 + 24)) as u8, 0 | 255),
    }
}
