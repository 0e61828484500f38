//! What a texture is for, and how it should be stored.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Footprint;

/// Everything besides the pixels that decides a baked texture's bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub kind: Kind,
    pub alpha: Alpha,
    /// The sampler's wrap mode across and down.
    pub wrap: [Wrap; 2],
    pub format: Format,
    pub quality: Quality,
    /// The longest side allowed, in texels. Larger images shrink and keep their shape.
    pub max_size: u32,
    /// An atlas's frames as x, y, width and height in source texels. They do not bleed into each other, and
    /// each keeps its own coverage. Empty for any other texture.
    pub frames: Vec<[u32; 4]>,
    /// What meshes show of a picture without frames. With none, they show all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub footprint: Option<Arc<Footprint>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kind: Kind::default(),
            alpha: Alpha::default(),
            wrap: Default::default(),
            format: Format::default(),
            quality: Quality::default(),
            max_size: 4096,
            frames: Vec::new(),
            footprint: None,
        }
    }
}

/// What the red, green and blue channels mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// sRGB colour, filtered in linear light.
    #[default]
    Color,
    /// Directions, kept at unit length.
    Normal,
    /// Linear values such as roughness or occlusion.
    Data,
}

/// What the alpha channel means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    /// Nothing reads it; it is stored as opaque.
    #[default]
    Ignored,
    /// Texels whose alpha (0 to 1) is under `cutoff` are discarded when drawn.
    Cutout { cutoff: f32 },
    /// Translucency.
    Blend,
    /// Translucency that falls to nothing in the small mips, so that the picture fades with distance.
    Fading,
    /// A value of its own, unrelated to the other channels.
    Channel,
}

/// What a sampler reads beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

impl Wrap {
    /// The texel that a sampler reads at `index` along a side of `length`.
    #[inline(always)]
    pub fn texel(self, index: isize, length: usize) -> usize {
        let length = length as isize;
        (match self {
            _ if (0..length).contains(&index) => index,
            Self::Repeat => index.rem_euclid(length),
            Self::Clamp => index.clamp(0, length - 1),
            Self::Mirror => index.rem_euclid(2 * length).min((-1 - index).rem_euclid(2 * length)),
        }) as usize
    }
}

/// How textures are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// KTX2 with UASTC: high quality, and one byte a texel on the GPU.
    #[default]
    Uastc,
    /// KTX2 with ETC1S: a much smaller download at a lower quality.
    Etc1s,
    /// PNG without mips, for engines that cannot read KTX2.
    Png,
}

impl Format {
    /// That of its files.
    pub fn extension(self) -> &'static str {
        if self == Self::Png { "png" } else { "ktx2" }
    }
}

/// How hard the texture encoder searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    /// The quickest bake, for previews.
    Fast,
    /// Good enough to ship.
    #[default]
    Default,
    /// The least error, in a slower bake.
    Best,
}
