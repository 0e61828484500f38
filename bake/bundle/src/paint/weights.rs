//! How much of each ground lies where, and what darkens or tints it.

use super::Shares;
use crate::Malformed;
use crate::tiles::Rect;
use crate::tiles::packing::{Packer, Unpacker};
use glam::{DVec2, UVec2, Vec3, Vec4, uvec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Steps of a tint's byte that double it.
const TINT_OCTAVE: f32 = 40.0;
/// See [`WeightMap::step`].
const STEPS: [i32; WeightMap::FIRST_WEIGHT + 1] = [2, 2, 2, 5, 17];

/// Samples at the corners of a grid of squares, the outermost on the edges of what it covers.
#[derive(Clone, Debug, PartialEq)]
pub struct WeightMap {
    pub samples: UVec2,
    /// Each in rows: a tint's red, green and blue, the share of light that plants leave, and each ground's weight.
    pub channels: Vec<Vec<u8>>,
}

/// That of every tile's weight map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WeightLayout {
    /// Along a side. It is even.
    pub squares: u32,
    pub channels: u32,
}

impl WeightLayout {
    /// The width, height and layers of [`WeightMap::tile_texels`].
    pub fn texture_size(self) -> [u32; 3] {
        [self.squares + 1, self.squares + self.squares / 2 + 2, self.channels.div_ceil(3)]
    }

    pub fn gpu_bytes(self) -> u64 {
        4 * self.texture_size().map(u64::from).iter().product::<u64>()
    }

    /// For the tile of `rect`, its own level's [`WeightMap::placement`] and the next's.
    pub fn placements(self, rect: Rect) -> [Vec4; 2] {
        let ([width, height, _], own) = (self.texture_size(), self.squares + 1);
        [(0, own), (own, self.squares / 2 + 1)].map(|(row, samples)| {
            WeightMap::placement(rect, UVec2::splat(samples), row, uvec2(width, height))
        })
    }

    pub(crate) fn is_possible(self) -> bool {
        (2..=512).contains(&self.squares)
            && self.squares.is_multiple_of(2)
            && (WeightMap::FIRST_WEIGHT..WeightMap::FIRST_WEIGHT + super::MAX_GROUNDS)
                .contains(&(self.channels as usize))
    }
}

impl WeightMap {
    pub const LIGHT: usize = 3;
    pub const FIRST_WEIGHT: usize = 4;

    /// The byte for a factor on a colour.
    #[inline]
    pub fn tint_byte(factor: f32) -> u8 {
        (128.5 + TINT_OCTAVE * libm::log2f(factor)) as u8
    }

    /// The factor on the colour of one sample.
    #[inline]
    pub(super) fn tint(&self, sample: usize) -> Vec3 {
        static FACTORS: std::sync::LazyLock<[f32; 256]> = std::sync::LazyLock::new(|| {
            std::array::from_fn(|byte| libm::exp2f((byte as f32 - 128.0) / TINT_OCTAVE))
        });
        [0, 1, 2].map(|channel| FACTORS[usize::from(self.channels[channel][sample])]).into()
    }

    pub fn shares(&self, sample: usize) -> Shares {
        let (mut shares, weights) = (Shares::default(), &self.channels[Self::FIRST_WEIGHT..]);
        shares
            .iter_mut()
            .zip(weights)
            .for_each(|(share, channel)| *share = f32::from(channel[sample]) / 255.0);
        shares[weights.len()] = (1.0 - shares.iter().sum::<f32>()).max(0.0);
        shares
    }

    /// The scale and offset from X and Z to UVs, for `samples` that cover `rect` and begin at `row` of a texture.
    pub fn placement(rect: Rect, samples: UVec2, row: u32, texture: UVec2) -> Vec4 {
        let scale = (samples - 1).as_dvec2() / rect.size();
        let offset = DVec2::new(0.5, 0.5 + f64::from(row)) - rect.min * scale;
        let [scale, offset] = [scale, offset].map(|texels| (texels / texture.as_dvec2()).as_vec2());
        scale.extend(offset.x).extend(offset.y)
    }

    /// A tile's section.
    pub fn encode(&self) -> Vec<u8> {
        let mut packer = Packer::default();
        for (index, channel) in self.channels.iter().enumerate() {
            let step = Self::step(index);
            packer.grid(
                &Vec::from_iter(channel.iter().map(|&value| (i32::from(value) + step / 2) / step)),
                self.samples.x as usize,
            );
        }
        packer.finish()
    }

    /// Between the values that a tile keeps of a channel. Grounds' borders are sharpened anyway.
    fn step(channel: usize) -> i32 {
        STEPS[channel.min(Self::FIRST_WEIGHT)]
    }

    pub fn decode(section: &[u8], layout: WeightLayout) -> Result<Self, Malformed> {
        let (mut unpacker, side) = (Unpacker(section), layout.squares as usize + 1);
        let channel = |index: u32| {
            let byte = |steps: i32| steps.saturating_mul(Self::step(index as usize)).clamp(0, 255) as u8;
            Ok(unpacker.grid(side * side, side)?.into_iter().map(byte).collect())
        };
        Ok(Self {
            samples: UVec2::splat(side as u32),
            channels: (0..layout.channels).map(channel).collect::<Result<_, _>>()?,
        })
    }

    /// What a tile's parent has of it. An edge is filtered only along itself, so that neighbours still agree on it.
    pub fn halved(&self) -> Self {
        let (samples, width) = (self.samples / 2 + 1, self.samples.x as usize);
        let taps = |at: u32, count: u32| {
            let step = u32::from(at > 0 && at + 1 < count);
            [2 * at - step, 2 * at, 2 * at, 2 * at + step].map(|tap| tap as usize)
        };
        let halve = |channel: &Vec<u8>| {
            let sample = |i: u32| {
                let (columns, rows) = (taps(i % samples.x, samples.x), taps(i / samples.x, samples.y));
                let sum: u32 =
                    rows.iter().flat_map(|z| columns.map(|x| u32::from(channel[z * width + x]))).sum();
                ((sum + 8) / 16) as u8
            };
            (0..samples.element_product()).map(sample).collect()
        };
        Self { samples, channels: self.channels.iter().map(halve).collect() }
    }

    /// Three channels as opaque RGBA.
    pub fn page(&self, page: usize) -> Vec<[u8; 4]> {
        let mut texels = vec![[0, 0, 0, 255]; self.samples.element_product() as usize];
        for (slot, channel) in self.channels.iter().skip(3 * page).take(3).enumerate() {
            texels.iter_mut().zip(channel).for_each(|(texel, &value)| texel[slot] = value);
        }
        texels
    }

    /// A tile's array texture: in each layer a page, and under it the same page of [`Self::halved`].
    pub fn tile_texels(&self) -> Vec<[u8; 4]> {
        let (next, mut texels) = (self.halved(), Vec::new());
        for page in 0..self.channels.len().div_ceil(3) {
            texels.extend(self.page(page));
            for row in next.page(page).chunks(next.samples.x as usize) {
                texels.extend(row);
                texels.extend(std::iter::repeat_n(
                    row[row.len() - 1],
                    (self.samples.x - next.samples.x) as usize,
                ));
            }
        }
        texels
    }
}
