//! Reads images, telling their format from their content. Colour profiles and gamma are ignored, as glTF asks.

pub(crate) mod bands;
pub(crate) mod ktx;
#[cfg(test)]
mod tests;

use std::io::Cursor;

use image::buffer::ConvertBuffer;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbImage, RgbaImage};

use crate::{Error, Kind, srgb};

/// The longest side of a source image, in texels: the most that GPUs sample.
pub const MAX_SIDE: u32 = 16384;

/// Of a decoded image: the largest one at 16 bits a channel.
const MAX_BYTES: u64 = 2 << 30;

/// What one byte of a one-bit PNG can hold. Of the other formats, only WebP and TIFF can pack more.
const MAX_TEXELS_PER_BYTE: u64 = 8 * 1032;

/// Decodes to 8 bits a channel. Floating-point images are taken as linear light, and come out as sRGB.
pub fn decode(bytes: &[u8]) -> Result<RgbaImage, Error> {
    decode_as(bytes, Kind::Color)
}

/// Like [`decode`], but floating-point normals and data stay linear.
pub fn decode_as(bytes: &[u8], kind: Kind) -> Result<RgbaImage, Error> {
    let image = decode_any(bytes)?;
    if kind != Kind::Color || !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Ok(image.into_rgba8());
    }
    let light = image.into_rgba32f();
    Ok(RgbaImage::from_fn(light.width(), light.height(), |x, y| {
        let [r, g, b, a] = light[(x, y)].0;
        [srgb::from_linear(r), srgb::from_linear(g), srgb::from_linear(b), (a * 255.0 + 0.5) as u8].into()
    }))
}

/// Width, height and the first channel at full precision: integers scaled to 0..1, floats as they are.
pub fn decode_heights(bytes: &[u8]) -> Result<(u32, u32, Vec<f32>), Error> {
    fn first<T: Copy + Into<f32>>(samples: &[T], channels: usize, full: f32) -> Vec<f32> {
        samples.iter().step_by(channels).map(|&sample| sample.into() / full).collect()
    }
    let image = decode_any(bytes)?;
    let channels = usize::from(image.color().channel_count());
    let heights = match (image.as_flat_samples_u16(), image.as_flat_samples_f32()) {
        (Some(flat), _) => first(flat.samples, channels, 65535.0),
        (_, Some(flat)) => first(flat.samples, channels, 1.0),
        _ => first(image.as_bytes(), channels, 255.0),
    };
    Ok((image.width(), image.height(), heights))
}

/// Width and height, from the header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), Error> {
    if ktx::is_ktx2(bytes) { Ok(ktx::Source::open(bytes)?.size()) } else { Ok(open(bytes)?.0.dimensions()) }
}

/// A PNG file of the image, compressed for speed.
///
/// # Panics
/// If the image has no texels.
pub fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    let written = match crate::mips::has_alpha(image) {
        true => image.write_with_encoder(encoder),
        false => ConvertBuffer::<RgbImage>::convert(image).write_with_encoder(encoder),
    };
    written.expect("an image with texels can be written to memory");
    bytes
}

pub(crate) fn check_size(width: u32, height: u32) -> Result<(), Error> {
    if width == 0 || height == 0 {
        Err(Error::Empty)
    } else if width.max(height) > MAX_SIDE {
        Err(Error::TooLarge { width, height })
    } else {
        Ok(())
    }
}

fn decode_any(bytes: &[u8]) -> Result<DynamicImage, Error> {
    if ktx::is_ktx2(bytes) {
        return ktx::Source::open(bytes)?.decode().map(DynamicImage::ImageRgba8);
    }
    let (decoder, name) = open(bytes)?;
    if bands::takes(bytes) {
        let (width, height) = decoder.dimensions();
        let mut image = RgbaImage::new(width, height);
        return bands::decode(bytes, &mut image, 64, drop).map(|()| image.into());
    }
    DynamicImage::from_decoder(decoder).map_err(|error| explain(name, error))
}

/// Reads the header and checks the size, before anything of that size is allocated.
fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, &'static str), Error> {
    let (format, name) = sniff(bytes).ok_or(Error::UnknownFormat)?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| explain(name, error))?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    if decoder.total_bytes() > MAX_BYTES {
        return Err(Error::Unsupported { format: name, cause: "it would take over 2 GB of memory".into() });
    }
    let is_too_short = u64::from(width * height) > bytes.len() as u64 * MAX_TEXELS_PER_BYTE;
    if is_too_short && !matches!(format, ImageFormat::WebP | ImageFormat::Tiff) {
        return Err(Error::Damaged {
            format: name,
            cause: format!("the file is too short for {width}x{height} texels"),
        });
    }
    Ok((decoder, name))
}

fn sniff(bytes: &[u8]) -> Option<(ImageFormat, &'static str)> {
    // TGA has no signature: its colour-map flag, image type and depth have to do.
    if let [_, 0 | 1, 1..=3 | 9..=11, _, _, _, _, _, _, _, _, _, _, _, _, _, 8 | 15 | 16 | 24 | 32, _, ..] =
        bytes
    {
        return Some((ImageFormat::Tga, "TGA"));
    }
    let format = image::guess_format(bytes).ok()?;
    let name = match format {
        ImageFormat::Png => "PNG",
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::WebP => "WebP",
        ImageFormat::Tiff => "TIFF",
        ImageFormat::Bmp => "BMP",
        ImageFormat::OpenExr => "EXR",
        _ => return None,
    };
    Some((format, name))
}

fn explain(format: &'static str, error: ImageError) -> Error {
    // The outer message of a decoding error only repeats the format's name.
    let cause = std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
    match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => Error::Unsupported { format, cause },
        _ => Error::Damaged { format, cause },
    }
}
