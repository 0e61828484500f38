//! The steps from a source image to a finished file, in order.

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::decode::{check_size, decode_as, dimensions};
use crate::mips::{Chain, Frame};
use crate::{Error, Format, Kind, Settings, compress, container, encode_png, etc1s, passthrough};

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
    /// The source's size, where it differs.
    pub resampled_from: Option<(u32, u32)>,
    /// Whether a channel of the source was left out, because the file does not say that it is alpha.
    pub lost_channel: bool,
}

impl Info {
    fn new(size: (u32, u32), format: Format) -> Self {
        let levels = size.0.max(size.1).ilog2() + 1;
        let texels = |level: u32| u64::from((size.0 >> level).max(1)) * u64::from((size.1 >> level).max(1));
        let (stored, gpu_bytes) = match format {
            Format::Png => (1, (0..levels).map(texels).sum::<u64>() * 4),
            _ => (levels, (0..levels).map(|level| container::blocks(size, level)).sum::<u64>() * 16),
        };
        Self {
            width: size.0,
            height: size.1,
            levels: stored,
            gpu_bytes,
            resampled_from: None,
            lost_channel: false,
        }
    }
}

/// Bakes an image file. A KTX2 file that is already fit for the settings is kept as it is.
pub fn bake(source: &[u8], settings: &Settings) -> Result<Baked, Error> {
    let size = dimensions(source)?;
    if compress::can_overlap(source, size, settings) {
        let (image, first) = compress::decode_and_encode(source, size, settings)?;
        return finish(image, Some(first), settings);
    }
    bake_decoded(source, decode_as(source, settings.kind)?, settings)
}

/// Like [`bake`], for a file that has been decoded to `image` already.
pub fn bake_decoded(source: &[u8], image: RgbaImage, settings: &Settings) -> Result<Baked, Error> {
    match passthrough::fit(source, &image, settings) {
        Some(bytes) => Ok(Baked { bytes, info: Info::new(image.dimensions(), settings.format) }),
        None => {
            let Baked { bytes, info } = bake_pixels(image, settings)?;
            let lost_channel = settings.kind == Kind::Color && crate::has_unmarked_channel(source);
            Ok(Baked { bytes, info: Info { lost_channel, ..info } })
        }
    }
}

/// Bakes decoded pixels.
pub fn bake_pixels(image: RgbaImage, settings: &Settings) -> Result<Baked, Error> {
    check_size(image.width(), image.height())?;
    finish(image, None, settings)
}

fn finish(image: RgbaImage, first: Option<compress::Blocks>, settings: &Settings) -> Result<Baked, Error> {
    let (width, height) = image.dimensions();
    if let Some(index) =
        settings.frames.iter().position(|&frame| Frame::new(frame, (width, height)).is_none())
    {
        return Err(Error::Frame { index, width, height });
    }
    let chain = Chain::new(image, settings);
    let size = chain.levels[0].dimensions();
    let resampled_from = Some((width, height)).filter(|&source| source != size);
    let info = Info { resampled_from, ..Info::new(size, settings.format) };
    let ktx2 = |payload| container::write(size, settings.kind == Kind::Color, &payload);
    let bytes = match settings.format {
        Format::Uastc => ktx2(compress::compress(chain, first, settings.quality)?),
        Format::Etc1s => ktx2(etc1s::compress(chain, settings)),
        Format::Png => encode_png(&chain.levels[0]),
    };
    Ok(Baked { bytes, info })
}

#[cfg(test)]
mod tests {
    use ktx2::{ColorModel, ColorPrimaries, Reader, SupercompressionScheme as Scheme, TransferFunction};

    use super::*;
    use crate::{Alpha, decode};

    fn leaf(width: u32, height: u32) -> RgbaImage {
        let alpha = |x: u32, y: u32| if (x / 3 + y / 5).is_multiple_of(4) && x < y { 255 } else { 0 };
        RgbaImage::from_fn(width, height, |x, y| [x as u8, (x * y / 7) as u8, y as u8, alpha(x, y)].into())
    }

    #[test]
    fn files_follow_the_rules_of_khr_texture_basisu() {
        let codecs = [
            (Format::Uastc, ColorModel::UASTC, Scheme::Zstandard),
            (Format::Etc1s, ColorModel::ETC1S, Scheme::BasisLZ),
        ];
        for (format, model, scheme) in codecs {
            for (kind, alpha) in [(Kind::Color, Alpha::Blend), (Kind::Normal, Alpha::Ignored)] {
                let Baked { bytes, info } =
                    bake_pixels(leaf(29, 39), &Settings { format, kind, alpha, ..Settings::default() })
                        .unwrap();
                let expected = Info {
                    width: 32,
                    height: 40,
                    levels: 6,
                    gpu_bytes: 110 * 16,
                    resampled_from: Some((29, 39)),
                    lost_channel: false,
                };
                assert_eq!(info, expected);
                let reader = Reader::new(&bytes).unwrap();
                assert_eq!(
                    (reader.color_model(), reader.header().supercompression_scheme),
                    (Some(model), Some(scheme))
                );
                let is_color = kind == Kind::Color;
                assert_eq!(reader.color_primaries(), is_color.then_some(ColorPrimaries::BT709));
                assert_eq!(reader.transfer_function() == Some(TransferFunction::SRGB), is_color);
                let transcoder = basisu::Transcoder::new(&bytes).unwrap();
                assert_eq!(transcoder.has_alpha(), is_color);
                assert!((0..6).all(|level| {
                    transcoder
                        .transcode(level, basisu::TargetFormat::Bc7Rgba, basisu::DecodeFlags::NONE)
                        .is_ok()
                }));
            }
        }
    }

    #[test]
    fn the_bytes_depend_on_neither_threads_nor_the_way_in() {
        let cutout = Settings { alpha: Alpha::Cutout { cutoff: 0.5 }, ..Settings::default() };
        let etc1s = Settings { format: Format::Etc1s, ..cutout.clone() };
        let image = leaf(600, 520);
        let png = encode_png(&image);
        for settings in [Settings::default(), cutout, etc1s] {
            let expected = bake_pixels(image.clone(), &settings).unwrap().bytes;
            for threads in [1, 5] {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                assert!(pool.install(|| bake(&png, &settings)).unwrap().bytes == expected, "{settings:?}");
            }
        }
    }

    #[test]
    fn a_ktx2_source_is_kept_only_if_it_is_fit() {
        let cutout = Settings { alpha: Alpha::Cutout { cutoff: 0.5 }, ..Settings::default() };
        let fit = bake_pixels(leaf(64, 64), &cutout).unwrap();
        let again = bake(&fit.bytes, &cutout).unwrap();
        assert!(again.info == fit.info && again.bytes == fit.bytes);

        let unfit = [
            Settings { max_size: 32, ..cutout.clone() },
            Settings { kind: Kind::Data, ..cutout.clone() },
            Settings { format: Format::Etc1s, ..cutout.clone() },
            Settings { alpha: Alpha::Cutout { cutoff: 0.9 }, ..cutout },
        ];
        for settings in unfit {
            let expected = bake_pixels(decode(&fit.bytes).unwrap(), &settings).unwrap();
            assert!(bake(&fit.bytes, &settings).unwrap().bytes == expected.bytes, "{settings:?}");
        }
    }

    #[test]
    fn png_keeps_every_texel_that_shows() {
        let settings = Settings { format: Format::Png, alpha: Alpha::Blend, ..Settings::default() };
        let (source, baked) = (leaf(29, 39), bake_pixels(leaf(29, 39), &settings).unwrap());
        let same = |(a, b): (&image::Rgba<u8>, &image::Rgba<u8>)| a == b || (a[3], b[3]) == (0, 0);
        assert!(source.pixels().zip(decode(&baked.bytes).unwrap().pixels()).all(same));
        assert_eq!((baked.info.levels, baked.info.resampled_from), (1, None));
    }

    #[test]
    fn any_shape_and_cutoff_bakes() {
        for (width, height) in [(1, 1), (1, 70), (70, 2), (5, 5), (12, 20), (1030, 3)] {
            for cutoff in [-1.0, 0.0, 0.001, 0.5, 1.0, 2.0, f32::NAN] {
                let corner = vec![[width - 1, 0, 1, 1]];
                for (format, frames) in
                    [(Format::Uastc, vec![]), (Format::Etc1s, vec![]), (Format::Png, corner)]
                {
                    let settings = Settings {
                        alpha: Alpha::Cutout { cutoff },
                        max_size: 64,
                        format,
                        frames,
                        ..Settings::default()
                    };
                    let Baked { bytes, info } = bake_pixels(leaf(width, height), &settings).unwrap();
                    assert_eq!(decode(&bytes).unwrap().dimensions(), (info.width, info.height));
                }
            }
        }
    }

    #[test]
    fn a_frame_outside_the_image_is_named() {
        let settings = Settings { frames: vec![[0, 0, 4, 4], [4, 0, 5, 4]], ..Settings::default() };
        let message = bake_pixels(leaf(8, 8), &settings).unwrap_err().to_string();
        assert_eq!(message, "atlas frame 1 is empty or lies outside the 8x8 image");
    }
}
