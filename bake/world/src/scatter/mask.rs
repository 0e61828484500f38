//! A painted density.

use super::area::Rect;
use bake_build::{Action, Context, Result, Stored};
use bake_bundle::cover::{self, Texels};
use bake_import::model::Pixels;
use bake_texture::Kind;
use glam::{DVec2, UVec2, uvec2};
use serde::{Deserialize, Serialize};

/// What a mask is read from.
#[derive(Clone, Serialize, Deserialize)]
pub enum MaskSource {
    Whole(Pixels),
    /// The size of the whole, and those of its blocks that are wanted and not black.
    Blocks(UVec2, Vec<Stored<Texels>>),
}

/// Where a mask's texels lie. Its top left is on the least corner of the canvas.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Layout {
    pub canvas: Rect,
    pub size: UVec2,
}

pub struct Mask {
    layout: Layout,
    part: cover::Mask,
    brightest: u8,
}

/// Cuts a mask into blocks of about `side` metres, so that a stroke changes only those that it touches.
#[derive(Serialize, Deserialize)]
pub struct CutMask {
    pub picture: Pixels,
    pub canvas: Rect,
    pub side: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MaskBlocks {
    layout: Layout,
    block: UVec2,
    /// In rows.
    blocks: Vec<Option<Stored<Texels>>>,
}

impl Layout {
    /// By a texel.
    fn widened(&self, rect: Rect) -> Rect {
        rect.grown((self.canvas.size() / self.size.as_dvec2()).max_element())
    }

    /// The first and the last texel under `rect`, with one to spare.
    fn under(&self, rect: Rect) -> [UVec2; 2] {
        let texel = |at: DVec2| (at - self.canvas.min) / self.canvas.size() * self.size.as_dvec2();
        [texel(rect.min) - 1e-6, texel(rect.max) + 1e-6].map(|at| at.as_uvec2().min(self.size - 1))
    }
}

/// Transparent counts as black.
fn decode(context: &Context, picture: &Pixels) -> Result<Texels> {
    let image = picture.decode_as(context, Kind::Data)?;
    let value = |&[r, g, b, a]: &[u8; 4]| (u16::from(r.max(g).max(b)) * u16::from(a) / 255) as u8;
    let values = image.as_chunks().0.iter().map(value).collect();
    Ok(Texels { first: UVec2::ZERO, size: image.dimensions().into(), values })
}

/// From `first` to `last`, as far as `parts` have it, and else black.
fn joined<'a>([first, last]: [UVec2; 2], parts: impl IntoIterator<Item = &'a Texels>) -> Texels {
    let all = Texels { first, size: last + 1 - first, values: Default::default() };
    let mut values = vec![0; all.size.as_usizevec2().element_product()];
    for part in parts {
        let (from, to) = (first.max(part.first), (last + 1).min(part.first + part.size));
        for start in (from.y..to.y).filter(|_| from.x < to.x).map(|y| uvec2(from.x, y)) {
            let width = (to.x - from.x) as usize;
            values[all.index(start)..][..width].copy_from_slice(&part.values[part.index(start)..][..width]);
        }
    }
    Texels { values: values.into(), ..all }
}

impl Action for CutMask {
    const STAGE: &'static str = "mask";
    type Output = MaskBlocks;

    fn run(&self, context: &Context) -> Result<MaskBlocks> {
        let whole = decode(context, &self.picture)?;
        let block = (whole.size.as_dvec2() * self.side / self.canvas.size()).as_uvec2().max(UVec2::splat(4));
        let count = (whole.size - 1) / block + 1;
        let cut = |index: u32| {
            let first = uvec2(index % count.x, index / count.x) * block;
            let part = joined([first, first.saturating_add(block).min(whole.size) - 1], [&whole]);
            part.values.iter().any(|&value| value > 0).then(|| context.put(part)).transpose()
        };
        let blocks = (0..count.element_product()).map(cut).collect::<Result<_>>()?;
        Ok(MaskBlocks { layout: Layout { canvas: self.canvas, size: whole.size }, block, blocks })
    }
}

impl MaskBlocks {
    /// Enough for [`Mask::load_around`].
    pub fn around(&self, rect: Rect) -> MaskSource {
        self.under(self.layout.widened(rect))
    }

    pub fn under(&self, rect: Rect) -> MaskSource {
        let [first, last] = self.layout.under(rect).map(|texel| texel / self.block);
        let columns = self.layout.size.x.div_ceil(self.block.x);
        let row = |y| &self.blocks[(y * columns + first.x) as usize..=(y * columns + last.x) as usize];
        MaskSource::Blocks(self.layout.size, (first.y..=last.y).flat_map(row).flatten().copied().collect())
    }
}

impl Mask {
    /// It answers for `rect` at least.
    pub fn load(context: &Context, source: &MaskSource, canvas: Rect, rect: Rect) -> Result<Self> {
        let (size, texels) = match source {
            MaskSource::Whole(picture) => decode(context, picture).map(|whole| (whole.size, whole))?,
            MaskSource::Blocks(size, blocks) => {
                let blocks = blocks.iter().map(|&block| context.load(block)).collect::<Result<Vec<_>>>()?;
                let ends = Layout { canvas, size: *size }.under(rect);
                (*size, joined(ends, blocks.iter().map(|block| &**block)))
            }
        };
        let brightest = texels.values.iter().copied().max().unwrap_or(0);
        let part =
            cover::Mask { corner: canvas.min, texels_per_metre: size.as_dvec2() / canvas.size(), texels };
        Ok(Self { layout: Layout { canvas, size }, part, brightest })
    }

    /// [`Self::blended`] answers for `rect`.
    pub fn load_around(context: &Context, source: &MaskSource, canvas: Rect, rect: Rect) -> Result<Self> {
        let &MaskSource::Blocks(size, _) = source else { return Self::load(context, source, canvas, rect) };
        Self::load(context, source, canvas, Layout { canvas, size }.widened(rect))
    }

    /// From 0 for black to 1 for white, between the four nearest texels.
    pub fn blended(&self, at: DVec2) -> f32 {
        let cover::Mask { corner, texels_per_metre, texels } = &self.part;
        let at = ((at - corner) * texels_per_metre - 0.5).max(DVec2::ZERO);
        let (first, share) = (at.as_uvec2(), at.fract().as_vec2());
        let value = |x, y| {
            let texel = (first + uvec2(x, y)).clamp(texels.first, texels.first + texels.size - 1);
            f32::from(texels.values[texels.index(texel)])
        };
        let [near, far] = [0, 1].map(|y| value(0, y) + (value(1, y) - value(0, y)) * share.x);
        (near + (far - near) * share.y) / 255.0
    }

    /// What a loader needs of it in `rect`.
    pub fn cropped(&self, rect: Rect) -> cover::Mask {
        cover::Mask { texels: joined(self.layout.under(rect), [&self.part.texels]), ..self.part }
    }

    /// From 0 for black to 1 for white.
    pub fn share(&self, at: DVec2) -> f64 {
        f64::from(self.part.value(at)) / 255.0
    }

    /// Whether a dart stays, if all do where the mask is brightest.
    pub fn keeps(&self, at: DVec2, luck: u32) -> bool {
        u64::from(luck) * u64::from(self.brightest) < u64::from(self.part.value(at)) << 32
    }

    /// A rectangle around all of `rect` that is not black.
    pub fn painted(&self, rect: Rect) -> Rect {
        let cover::Mask { corner, texels_per_metre, texels } = &self.part;
        let [first, last] = rect.corners().map(|at| self.part.texel(at));
        let ends = (first.y..=last.y).filter_map(|y| {
            let row = &texels.values[texels.index(first.with_y(y))..=texels.index(last.with_y(y))];
            let (from, to) = (row.iter().position(|&v| v > 0)?, row.iter().rposition(|&v| v > 0)?);
            Some([uvec2(first.x + from as u32, y), uvec2(first.x + to as u32, y) + 1])
        });
        Rect::from_iter(ends.flatten().map(|texel| corner + texel.as_dvec2() / texels_per_metre)).grown(1e-6)
    }
}
