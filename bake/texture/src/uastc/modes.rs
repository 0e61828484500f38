//! The block modes of UASTC that the encoder uses, with the figures of the format's specification.

use std::sync::LazyLock;

use Layout::{DualPlane, Single, Split};

/// How finely a mode stores endpoints: each is a trit or a quint (or neither), and some plain bits.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// 3 with a trit, 5 with a quint, else 1.
    pub base: u8,
    pub bits: u32,
    /// In the lower half of the range, step `n * base + digit` has the value
    /// `(floor(n * stride) + digit * digit_stride) / 4`. The upper half mirrors the lower.
    pub stride: f32,
    pub digit_stride: f32,
}

impl Range {
    pub const fn steps(self) -> u32 {
        (self.base as u32) << self.bits
    }
}

const STEPS_16: Range = Range { base: 1, bits: 4, stride: 68.0, digit_stride: 0.0 };
const STEPS_32: Range = Range { base: 1, bits: 5, stride: 33.0, digit_stride: 0.0 };
const STEPS_40: Range = Range { base: 5, bits: 3, stride: 130.5, digit_stride: 26.0 };
const STEPS_48: Range = Range { base: 3, bits: 4, stride: 65.0, digit_stride: 22.0 };
const STEPS_160: Range = Range { base: 5, bits: 5, stride: 32.125, digit_stride: 6.0 };
const STEPS_192: Range = Range { base: 3, bits: 6, stride: 16.0625, digit_stride: 5.0 };
const STEPS_256: Range = Range { base: 1, bits: 8, stride: 4.0, digit_stride: 0.0 };

/// How a block's texels are shared out among lines in colour space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// One line for all.
    Single,
    /// One channel has a line and weights of its own.
    DualPlane,
    /// Two sets of texels have a line each, after one of these patterns.
    Split(&'static [u16]),
}

#[derive(Debug)]
pub struct Mode {
    pub number: u8,
    /// The prefix code that opens the block, and its length.
    pub code: (u8, u32),
    /// 2 is grey and alpha.
    pub channels: usize,
    pub layout: Layout,
    pub range: Range,
    pub weight_bits: u32,
}

/// One colour for the whole block. It has no entry in [`MODES`].
pub const SOLID: u8 = 8;
pub const SOLID_CODE: (u8, u32) = (0x17, 5);

/// Bit `4y + x` is set where the texel is in the second subset.
const PATTERNS: &[u16] = &[
    0xCCCC, 0x8888, 0x1111, 0xECC8, 0x377F, 0xFEEC, 0x0137, 0x137F, 0xC800, 0x0013, 0xFE80, 0x17FF, 0x0017,
    0x00FF, 0xFFF0, 0x0FFF, 0xFF71, 0x8EFF, 0x08CE, 0x008C, 0x7310, 0xCEFF, 0x7331, 0x088C, 0xCEEF, 0x6666,
    0xF00F, 0x5555, 0x0F0F, 0x36C9,
];
/// Those of mode 7.
const MORE_PATTERNS: &[u16] = &[
    0x00F0, 0x4444, 0x0133, 0xCC80, 0xF0FF, 0x2222, 0xFFC8, 0xCCCE, 0x3C03, 0x00EE, 0x7700, 0x3003, 0x00CE,
    0xFF80, 0x6FFF, 0x1333, 0x11FF, 0x136C, 0x00EF,
];

const fn mode(
    number: u8,
    code: (u8, u32),
    channels: usize,
    layout: Layout,
    range: Range,
    bits: u32,
) -> Option<Mode> {
    Some(Mode { number, code, channels, layout, range, weight_bits: bits })
}

static MODES: [Option<Mode>; 19] = [
    mode(0, (0x01, 4), 3, Single, STEPS_192, 4),
    mode(1, (0x35, 6), 3, Single, STEPS_256, 2),
    mode(2, (0x1D, 5), 3, Split(PATTERNS), STEPS_16, 3),
    // Three subsets with 12 steps a channel: too coarse to repay its search.
    None,
    mode(4, (0x13, 5), 3, Split(PATTERNS), STEPS_40, 2),
    mode(5, (0x0B, 5), 3, Single, STEPS_256, 3),
    mode(6, (0x1B, 5), 3, DualPlane, STEPS_160, 2),
    mode(7, (0x07, 5), 3, Split(MORE_PATTERNS), STEPS_40, 2),
    None,
    mode(9, (0x0F, 5), 4, Split(PATTERNS), STEPS_16, 2),
    mode(10, (0x02, 3), 4, Single, STEPS_48, 4),
    mode(11, (0x00, 2), 4, DualPlane, STEPS_48, 2),
    mode(12, (0x06, 3), 4, Single, STEPS_192, 3),
    mode(13, (0x1F, 5), 4, DualPlane, STEPS_256, 1),
    mode(14, (0x0D, 5), 4, Single, STEPS_256, 2),
    mode(15, (0x05, 7), 2, Single, STEPS_256, 4),
    mode(16, (0x15, 6), 2, Split(PATTERNS), STEPS_256, 2),
    mode(17, (0x25, 6), 2, DualPlane, STEPS_256, 2),
    mode(18, (0x09, 4), 3, Single, STEPS_32, 5),
];

impl Mode {
    #[inline]
    pub fn numbered(number: u8) -> &'static Self {
        MODES[usize::from(number)].as_ref().expect("the encoder names only modes that it has")
    }

    /// The mode of the block that starts with this byte. None for a solid block.
    pub fn of_code(byte: u8) -> Option<&'static Self> {
        static BY_BYTE: LazyLock<[Option<&Mode>; 128]> = LazyLock::new(|| {
            let opens = |mode: &Mode, byte: usize| byte as u8 & ((1 << mode.code.1) - 1) == mode.code.0;
            std::array::from_fn(|byte| MODES.iter().flatten().find(|mode| opens(mode, byte)))
        });
        BY_BYTE[usize::from(byte) % 128]
    }

    /// Modes 10 to 12 have no room for the second BC1 hint and the ETC1 bias.
    pub fn has_all_hints(&self) -> bool {
        !(10..=12).contains(&self.number)
    }

    pub fn subsets(&self) -> usize {
        if matches!(self.layout, Split(_)) { 2 } else { 1 }
    }

    /// Bits of all the weights. The first weight of each line is stored without its top bit.
    pub fn weights_length(&self) -> u32 {
        match self.layout {
            Single => 16 * self.weight_bits - 1,
            DualPlane => 32 * self.weight_bits - 2,
            Split(_) => 16 * self.weight_bits - 2,
        }
    }

    /// Bits of the block that carry anything; the rest are zero, and compress to little.
    pub fn length(&self) -> u32 {
        const LENGTHS: [u8; 19] =
            [128, 100, 119, 0, 119, 115, 128, 119, 0, 127, 128, 128, 128, 124, 123, 125, 128, 123, 128];
        u32::from(LENGTHS[usize::from(self.number)])
    }
}

/// A weight's share of the way from one endpoint to the other, in 64ths, is its bits repeated to a length of
/// six (which is this multiple of it, rounded down), plus one in the upper half.
#[inline]
pub fn weight_stride(bits: u32) -> f32 {
    [63.0, 21.0, 9.0, 4.25, 2.0625][bits as usize - 1]
}
