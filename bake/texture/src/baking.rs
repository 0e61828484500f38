//! The steps from a source image to a finished file, in order.

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::decode::{check_size, decode_as};
use crate::{Alpha, Error, Format, Kind, Settings, container, encode_png, etc1s, is_cutout, mips};

/// A finished KTX2 or PNG file.
#[derive(Clone, Debug)]
pub struct Baked {
    pub bytes: Vec<u8>,
    pub info: Info,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Info {
    pub width: u32,
    pub height: u32,
    /// Levels stored in the file.
    pub levels: u32,
    /// Memory on a desktop GPU, with every mip.
    pub gpu_bytes: u64,
    /// Whether the texture was baked to be drawn with an alpha test.
    pub cutout: bool,
    /// The source's size, where it differs.
    pub resampled_from: Option<(u32, u32)>,
}

/// Bakes an image file.
pub fn bake(source: &[u8], settings: &Settings) -> Result<Baked, Error> {
    bake_pixels(decode_as(source, settings.kind)?, settings)
}

/// Bakes decoded pixels.
pub fn bake_pixels(image: RgbaImage, settings: &Settings) -> Result<Baked, Error> {
    let source_size = image.dimensions();
    check_size(source_size.0, source_size.1)?;
    let cutout = match settings.alpha {
        Alpha::BlendOrCutout { .. } => is_cutout(&image),
        alpha => matches!(alpha, Alpha::Cutout { .. }),
    };
    let chain = mips(image, settings);
    let size = chain[0].dimensions();
    let blocks: u64 = (0..chain.len() as u32).map(|level| container::blocks(size, level)).sum();
    let (bytes, levels, gpu_bytes) = match settings.format {
        Format::Png => (encode_png(&chain[0]), 1, blocks * 64),
        _ => {
            let payload = etc1s::encode(&chain, settings)?;
            (container::write(size, settings.kind == Kind::Color, &payload), chain.len() as u32, blocks * 16)
        }
    };
    let resampled_from = (size != source_size).then_some(source_size);
    Ok(Baked {
        bytes,
        info: Info { width: size.0, height: size.1, levels, gpu_bytes, cutout, resampled_from },
    })
}
