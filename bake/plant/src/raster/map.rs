//! Textures as the rasteriser samples them.

use super::Grid;
use bake_build::{Context, Memo, Result};
use bake_bundle::gltf::Wrap;
use bake_import::model::{Pixels, Texture};
use bake_texture::RgbaImage;
use glam::Vec2;
use serde::Serialize;
use std::sync::Arc;

/// How much of a texture is kept: its longest side. Picking texels, unlike filtering them, keeps their coverage.
#[derive(Clone, Copy)]
pub enum Detail {
    /// Enough for what is only ever averaged.
    Color = 256,
    Outline = 1024,
}

/// Decodes an image once, for all the variants that share it.
#[derive(Serialize)]
struct Thinned {
    pixels: Pixels,
    side: u32,
}

impl Memo for Thinned {
    const MEMORY: usize = 256 << 20;
    type Value = Texels;

    fn compute(&self, context: &Context) -> Result<Texels> {
        Ok(Texels::new(thinned(self.pixels.decode(context)?, self.side)))
    }

    fn bytes(texels: &Texels) -> usize {
        texels.image.len() + texels.alpha.values.len()
    }
}

fn thinned(image: RgbaImage, side: u32) -> RgbaImage {
    let (width, height) = image.dimensions();
    if width.max(height) <= side {
        return image;
    }
    let (across, down) = (width.min(side), height.min(side));
    RgbaImage::from_fn(across, down, |x, y| {
        image[((2 * x + 1) * width / (2 * across), (2 * y + 1) * height / (2 * down))]
    })
}

struct Texels {
    image: RgbaImage,
    /// On its own it fits in the processor's cache.
    alpha: Grid<u8>,
}

impl Texels {
    fn new(image: RgbaImage) -> Self {
        Self {
            alpha: Grid {
                size: image.dimensions().into(),
                values: image.pixels().map(|texel| texel[3]).collect(),
            },
            image,
        }
    }
}

#[derive(Clone)]
pub struct Map {
    texels: Arc<Texels>,
    wrap: [Wrap; 2],
}

impl Map {
    pub fn new(context: &Context, Texture { image, sampler }: &Texture, detail: Detail) -> Result<Self> {
        let texels = context.memo(&Thinned { pixels: image.pixels.clone(), side: detail as u32 })?;
        Ok(Self { texels, wrap: [sampler.wrap_s, sampler.wrap_t] })
    }

    #[inline]
    pub(super) fn alpha(&self) -> &Grid<u8> {
        &self.texels.alpha
    }

    /// The nearest texel.
    #[inline]
    pub fn texel(&self, uv: Vec2) -> [u8; 4] {
        let (width, height) = self.texels.image.dimensions();
        let index = wrapped(uv.y, height, self.wrap[1]) * width + wrapped(uv.x, width, self.wrap[0]);
        self.texels.image.as_chunks().0[index as usize]
    }
}

/// The texel at `coordinate` along a side of `count`.
#[inline]
fn wrapped(coordinate: f32, count: u32, wrap: Wrap) -> u32 {
    let (at, count) = (coordinate * count as f32, count as i32);
    let texel = (at as i32).saturating_sub(i32::from(at < 0.0));
    (match wrap {
        _ if (0..count).contains(&texel) => texel,
        Wrap::Repeat => texel.rem_euclid(count),
        Wrap::Clamp => texel.clamp(0, count - 1),
        Wrap::Mirror => {
            let texel = texel.rem_euclid(2 * count);
            texel.min(2 * count - 1 - texel)
        }
    }) as u32
}
