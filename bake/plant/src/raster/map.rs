//! Textures as the rasteriser samples them.

use super::Grid;
use bake_build::{Context, Memo, Result};
use bake_import::model::{Pixels, Texture};
use bake_texture::{RgbaImage, Wrap};
use glam::{UVec2, Vec2};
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
        let image = self.pixels.decode(context)?;
        let source = image.dimensions().into();
        Ok(match self.side == Detail::Outline as u32 {
            true => Texels { source, ..Texels::new(Some(peaks(&image)), filtered(image, self.side)) },
            false => Texels::new(None, thinned(image, self.side)),
        })
    }

    fn bytes(texels: &Texels) -> usize {
        texels.image.len()
            + texels.alpha.values.len()
            + texels.peaks.as_ref().map_or(0, |peaks| peaks.values.len())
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

/// Samples of the picture as a GPU tests it, which is after bilinear filtering: thin leaves are wider than their
/// texels under a low cutoff, and narrower under a high one. Each island's mips keep that coverage.
fn filtered(image: RgbaImage, side: u32) -> RgbaImage {
    let (width, height) = image.dimensions();
    // The nearest texel, and the one beside it toward which the sample leans by a quarter.
    let taps = |length: u32| -> Vec<[usize; 2]> {
        let count = side.min(2 * length);
        let tap = |at: u32| {
            let near = (2 * at + 1) * length / (2 * count);
            [near, (near + at % 2 * 2).saturating_sub(1).min(length - 1)].map(|at| at as usize)
        };
        (0..count).map(tap).collect()
    };
    let (across, down) = (taps(width), taps(height));
    let row = |y: usize| &image.as_chunks::<4>().0[y * width as usize..][..width as usize];
    let mut samples = Vec::with_capacity(across.len() * down.len());
    for [near, far] in down.iter().map(|rows| rows.map(row)) {
        samples.extend(across.iter().map(|&[own, beside]| {
            let texels = [near[own], near[beside], far[own], far[beside]];
            let [a, b, c, d] = texels.map(|texel| u16::from(texel[3]));
            let alpha = (9 * a + 3 * (b + c) + d + 8) / 16;
            // In the bundle, what is hidden has the colour of what shows beside it.
            let densest = || texels.into_iter().max_by_key(|texel| texel[3]).unwrap_or_default();
            let [red, green, blue, _] = if alpha > a { densest() } else { texels[0] };
            [red, green, blue, alpha as u8]
        }));
    }
    RgbaImage::from_raw(across.len() as u32, down.len() as u32, samples.into_flattened())
        .expect("it is whole")
}

/// The greatest alpha in each cell of a grid, which misses no hair.
fn peaks(image: &RgbaImage) -> Grid<u8> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (across, down) = (width.min(512), height.min(512));
    let under = |cell: usize, count: usize, length: usize| {
        cell * length / count..((cell + 1) * length).div_ceil(count)
    };
    let (texels, mut values) = (image.as_chunks::<4>().0, Vec::new());
    for y in 0..down {
        let mut most = vec![0; width];
        for row in under(y, down, height).map(|y| &texels[y * width..][..width]) {
            most.iter_mut().zip(row).for_each(|(most, &texel)| *most = u32::from_le_bytes(texel).max(*most));
        }
        values.extend(
            (0..across).map(|x| (most[under(x, across, width)].iter().fold(0, |a, &b| b.max(a)) >> 24) as u8),
        );
    }
    Grid { size: (across as u32, down as u32).into(), values }
}

struct Texels {
    image: RgbaImage,
    /// On its own it fits in the processor's cache.
    alpha: Grid<u8>,
    peaks: Option<Grid<u8>>,
    /// The source's size.
    source: UVec2,
}

impl Texels {
    fn new(peaks: Option<Grid<u8>>, image: RgbaImage) -> Self {
        Self {
            alpha: Grid {
                size: image.dimensions().into(),
                values: image.pixels().map(|texel| texel[3]).collect(),
            },
            image,
            peaks,
            source: UVec2::ZERO,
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
        Ok(Self { texels, wrap: crate::textures::wrap(sampler) })
    }

    #[inline]
    pub(super) fn alpha(&self) -> &Grid<u8> {
        &self.texels.alpha
    }

    /// The greatest alpha in each cell of a grid over a [`Detail::Outline`].
    pub fn peaks(&self) -> &Grid<u8> {
        self.texels.peaks.as_ref().unwrap_or(&self.texels.alpha)
    }

    /// In texels, of a [`Detail::Outline`].
    pub fn source_size(&self) -> UVec2 {
        self.texels.source
    }

    pub fn wrap(&self) -> [Wrap; 2] {
        self.wrap
    }

    /// The nearest texel.
    #[inline(always)]
    pub fn texel(&self, uv: Vec2) -> [u8; 4] {
        let (width, height) = self.texels.image.dimensions();
        let index = wrapped(uv.y, height, self.wrap[1]) * width + wrapped(uv.x, width, self.wrap[0]);
        self.texels.image.as_chunks().0[index as usize]
    }
}

/// The texel at `coordinate` along a side of `count`.
#[inline(always)]
fn wrapped(coordinate: f32, count: u32, wrap: Wrap) -> u32 {
    let at = coordinate * count as f32;
    wrap.texel((at as i32).saturating_sub(i32::from(at < 0.0)) as isize, count as usize) as u32
}
