//! A painted density.

use super::area::Rect;
use bake_build::{Context, Result};
use bake_import::model::Pixels;
use bake_texture::Kind;
use glam::{DVec2, UVec2, uvec2};

pub struct Mask {
    /// The rectangle around all that is not black.
    pub painted: Rect,
    corner: DVec2,
    texels_per_metre: DVec2,
    size: UVec2,
    values: Vec<u8>,
    brightest: f64,
}

impl Mask {
    /// The picture's top left goes on the least corner of `canvas`. Transparent counts as black.
    pub fn decode(context: &Context, picture: &Pixels, canvas: Rect) -> Result<Self> {
        let image = picture.decode_as(context, Kind::Data)?;
        let size = UVec2::from(image.dimensions());
        let value = |&[r, g, b, a]: &[u8; 4]| (u16::from(r.max(g).max(b)) * u16::from(a) / 255) as u8;
        let values: Vec<u8> = image.as_chunks().0.iter().map(value).collect();
        let texels_per_metre = size.as_dvec2() / canvas.size();

        let ends = values.chunks(size.x as usize).zip(0..).filter_map(|(row, y)| {
            let (first, last) = (row.iter().position(|&v| v > 0)?, row.iter().rposition(|&v| v > 0)?);
            Some([uvec2(first as u32, y), uvec2(last as u32, y) + 1])
        });
        let painted =
            Rect::from_iter(ends.flatten().map(|texel| canvas.min + texel.as_dvec2() / texels_per_metre));
        let brightest = values.iter().copied().max().unwrap_or(0).into();
        Ok(Self { painted, corner: canvas.min, texels_per_metre, size, values, brightest })
    }

    /// Whether a dart stays, given a `chance` from 0 up to 1. Texels are not blended: black is always empty.
    pub fn keeps(&self, at: DVec2, chance: f64) -> bool {
        let texel = ((at - self.corner) * self.texels_per_metre).as_uvec2().min(self.size - 1);
        chance * self.brightest < f64::from(self.values[(texel.y * self.size.x + texel.x) as usize])
    }
}
