//! The steps from a source image to a finished file, in order.

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::decode::{check_size, decode_as};
use crate::mips::{Chain, Frame};
use crate::{Alpha, Error, Format, Kind, Settings, compress, container, encode_png, etc1s, passthrough};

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

impl Info {
    fn new(size: (u32, u32), alpha: Alpha, format: Format) -> Self {
        let levels = size.0.max(size.1).ilog2() + 1;
        let texels = |level: u32| u64::from((size.0 >> level).max(1)) * u64::from((size.1 >> level).max(1));
        let (stored, gpu_bytes) = match format {
            Format::Png => (1, (0..levels).map(texels).sum::<u64>() * 4),
            _ => (levels, (0..levels).map(|level| container::blocks(size, level)).sum::<u64>() * 16),
        };
        let cutout = matches!(alpha, Alpha::Cutout { .. });
        Self { width: size.0, height: size.1, levels: stored, gpu_bytes, cutout, resampled_from: None }
    }
}

/// Bakes an image file. A KTX2 file that is already fit for the settings is kept as it is.
pub fn bake(source: &[u8], settings: &Settings) -> Result<Baked, Error> {
    let image = decode_as(source, settings.kind)?;
    match passthrough::fit(source, &image, settings) {
        Some((bytes, alpha)) => {
            Ok(Baked { bytes, info: Info::new(image.dimensions(), alpha, settings.format) })
        }
        None => bake_pixels(image, settings),
    }
}

/// Bakes decoded pixels.
pub fn bake_pixels(image: RgbaImage, settings: &Settings) -> Result<Baked, Error> {
    let (width, height) = image.dimensions();
    check_size(width, height)?;
    if let Some(index) =
        settings.frames.iter().position(|&frame| Frame::new(frame, (width, height)).is_none())
    {
        return Err(Error::Frame { index, width, height });
    }
    let chain = Chain::new(image, settings);
    let size = chain.levels[0].dimensions();
    let resampled_from = Some((width, height)).filter(|&source| source != size);
    let info = Info { resampled_from, ..Info::new(size, chain.alpha, settings.format) };
    let ktx2 = |payload| container::write(size, settings.kind == Kind::Color, &payload);
    let bytes = match settings.format {
        Format::Uastc => ktx2(compress::compress(chain, settings.quality)?),
        Format::Etc1s => ktx2(etc1s::encode(&chain.levels, settings)?),
        Format::Png => encode_png(&chain.levels[0]),
    };
    Ok(Baked { bytes, info })
}
