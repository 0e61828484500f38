//! What an ETC1S texture is made of.

use crate::blocks::INTENSITIES;

/// A base colour of five bits a channel, and the intensity table that makes four colours of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    pub base: [u8; 3],
    pub table: u8,
}

/// Red, green and blue, from the darkest colour to the lightest.
pub type Palette = [[f32; 3]; 4];

/// How much an error matters in red, in green and in blue. They sum to 3.
pub type Emphasis = [f32; 3];

impl Endpoint {
    /// Reaches from black to white, so that alpha can be exactly clear or opaque.
    pub const FULL_RANGE: Self = Self { base: [16; 3], table: 7 };
    /// How many there are.
    pub const KEYS: usize = 1 << 18;

    #[inline(always)]
    pub fn key(self) -> usize {
        self.base.iter().fold(usize::from(self.table), |key, &value| key << 5 | usize::from(value))
    }

    #[inline(always)]
    pub fn palette(self) -> [[u8; 3]; 4] {
        let [small, large] = INTENSITIES[usize::from(self.table)].map(i16::from);
        let base = self.base.map(|value| i16::from(value << 3 | value >> 2));
        let mut palette = [[0; 3]; 4];
        for (color, step) in palette.iter_mut().zip([-large, -small, small, large]) {
            for c in 0..3 {
                color[c] = (base[c] + step).clamp(0, 255) as u8;
            }
        }
        palette
    }

    #[inline(always)]
    pub fn colors(self) -> Palette {
        let (palette, mut colors) = (self.palette(), [[0.0; 3]; 4]);
        for index in 0..12 {
            colors[index / 3][index % 3] = palette[index / 3][index % 3].into();
        }
        colors
    }
}

/// Which colour of the palette each texel takes: two bits each, in reading order from the lowest.
pub type Selector = u32;

/// The selectors of one colour, which start every codebook so that a flat patch never has to take on grain. The
/// first two serve clear and opaque blocks.
pub const FLAT: [Selector; 4] = [0, !0, 0x5555_5555, 0xAAAA_AAAA];

pub struct Codebooks {
    pub endpoints: Vec<Endpoint>,
    pub selectors: Vec<Selector>,
}

/// A block, as its places in the codebooks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub endpoint: u16,
    pub selector: u16,
}

impl Code {
    /// In place of a selector: whichever is cheapest.
    pub const ANY: u16 = u16::MAX;

    /// The same block in other codebooks, given the new place of each endpoint and selector.
    pub fn moved(self, [endpoints, selectors]: &[Vec<u16>; 2]) -> Self {
        let selector = selectors.get(usize::from(self.selector)).copied().unwrap_or(Self::ANY);
        Self { endpoint: endpoints[usize::from(self.endpoint)], selector }
    }
}

/// The colour or the alpha of some rows of blocks.
#[derive(Clone)]
pub struct Slice {
    pub columns: usize,
    pub codes: Vec<Code>,
}
