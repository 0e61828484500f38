//! What a picture's channels hold: alpha, several maps, or light above 1.

use crate::decode::{decode_light, open};
use crate::{Error, decode, srgb};
use image::{ImageDecoder, Rgb32FImage, RgbaImage};

/// False where the header alone shows that every texel is opaque.
pub fn may_have_alpha(bytes: &[u8]) -> bool {
    open(bytes).ok().is_none_or(|(decoder, _)| decoder.color_type().has_alpha())
}

/// Whether red, green and blue hold different maps. One map may be painted in any one colour.
pub fn is_packed(image: &RgbaImage) -> bool {
    /// More than JPEG's colour fringes.
    const CLEARLY: u8 = 48;
    let mut leads = [0usize; 3];
    for &[r, g, b, _] in image.as_chunks().0.iter().filter(|texel| texel[3] > 0) {
        let (least, most) = (r.min(g).min(b), r.max(g).max(b));
        if most - least > CLEARLY {
            leads[usize::from(r < most) + usize::from(r.max(g) < most)] += 1;
        }
    }
    leads.into_iter().filter(|&count| 200 * count > image.len() / 4).count() > 1
}

/// The greatest red, green or blue of a floating-point picture, and at least 1.
pub fn peak(bytes: &[u8]) -> f32 {
    let values = decode_light(bytes).map(Rgb32FImage::into_raw).unwrap_or_default();
    values.into_iter().filter(|value| value.is_finite()).fold(1.0, f32::max)
}

/// Like [`decode`], with a floating-point picture's light divided by `peak`, and without its alpha.
pub fn decode_dimmed(bytes: &[u8], peak: f32) -> Result<RgbaImage, Error> {
    let Some(light) = decode_light(bytes) else { return decode(bytes) };
    Ok(RgbaImage::from_fn(light.width(), light.height(), |x, y| {
        let [r, g, b] = light[(x, y)].0.map(|value| srgb::from_linear(value / peak));
        [r, g, b, 255].into()
    }))
}
