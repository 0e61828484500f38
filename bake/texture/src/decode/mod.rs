//! Reads images, telling their format from their content. Colour profiles and gamma are ignored, as glTF asks.

pub(crate) mod bands;
mod exr;
mod geotiff;
mod heights;
pub(crate) mod ktx;
#[cfg(test)]
mod tests;
mod tga;
mod tiff;

pub use geotiff::{MapGrid, map_grid};
pub use heights::{HeightPicture, HeightSource, HeightUnit, decode_heights};
pub use tiff::has_unmarked_channel;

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
    let image = decode_any(bytes, kind)?;
    if kind != Kind::Color || !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Ok(image.into_rgba8());
    }
    let light = image.into_rgba32f();
    Ok(RgbaImage::from_fn(light.width(), light.height(), |x, y| {
        let [r, g, b, a] = light[(x, y)].0;
        [srgb::from_linear(r), srgb::from_linear(g), srgb::from_linear(b), (a * 255.0 + 0.5) as u8].into()
    }))
}

/// The colour of a floating-point picture, unclipped. `None` for any other, and for one that cannot be read.
pub(crate) fn decode_light(bytes: &[u8]) -> Option<image::Rgb32FImage> {
    let is_float =
        exr::is_exr(bytes) || tiff::is_tiff(bytes) && tiff::Header::read(bytes).ok()?.white.is_none();
    Some(is_float.then(|| decode_any(bytes, Kind::Color))?.ok()?.into_rgb32f())
}

/// Width and height, from the header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), Error> {
    if ktx::is_ktx2(bytes) {
        Ok(ktx::Source::open(bytes)?.size())
    } else if tiff::is_tiff(bytes) {
        tiff::Header::read(bytes).map(|header| header.upright_size())
    } else if exr::is_exr(bytes) {
        exr::dimensions(bytes)
    } else {
        Ok(open(bytes)?.0.dimensions())
    }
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

fn check_memory(format: &'static str, bytes: u64) -> Result<(), Error> {
    match bytes {
        ..=MAX_BYTES => Ok(()),
        _ => Err(Error::Unsupported { format, cause: "it would take over 2 GB of memory".into() }),
    }
}

fn check_length(format: &'static str, file: &[u8], (width, height): (u32, u32)) -> Result<(), Error> {
    match u64::from(width * height) > file.len() as u64 * MAX_TEXELS_PER_BYTE {
        true => Err(Error::Damaged {
            format,
            cause: format!("the file is too short for {width}x{height} texels"),
        }),
        false => Ok(()),
    }
}

/// A colour that was multiplied by `alpha`, as it was before.
fn straight(color: f32, alpha: f32) -> f32 {
    if alpha > 0.0 && alpha < 1.0 { color / alpha } else { color }
}

/// Makes premultiplied alpha straight. `in_light` says that the multiplying was done before sRGB's curve.
fn unmultiply(image: &mut RgbaImage, in_light: bool) {
    for image::Rgba([color @ .., alpha]) in image.pixels_mut().filter(|texel| texel[3] < 255) {
        let alpha = f32::from(*alpha) / 255.0;
        *color = color.map(|value| match in_light {
            true => srgb::from_linear(straight(srgb::to_linear(value), alpha)),
            false => (straight(value.into(), alpha) + 0.5) as u8,
        });
    }
}

/// Upright, and with straight alpha.
fn decode_any(bytes: &[u8], kind: Kind) -> Result<DynamicImage, Error> {
    if ktx::is_ktx2(bytes) {
        return ktx::Source::open(bytes)?.decode().map(DynamicImage::ImageRgba8);
    } else if tiff::is_tiff(bytes) {
        return Ok(tiff::Raster::read(bytes)?.picture(kind));
    } else if exr::is_exr(bytes) {
        return Ok(exr::Channels::read(bytes)?.picture(kind));
    }
    let (decoder, name) = open(bytes)?;
    if bands::takes(bytes) {
        let (width, height) = decoder.dimensions();
        let mut image = RgbaImage::new(width, height);
        return bands::decode(bytes, &mut image, 64, drop).map(|()| image.into());
    }
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| explain(name, error))?;
    if let ("TGA", Some(texels)) = (name, image.as_mut_rgba8()) {
        tga::correct_alpha(bytes, texels);
    }
    Ok(image)
}

/// Reads the header and checks the size, before anything of that size is allocated.
pub(crate) fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, &'static str), Error> {
    let (format, name) = sniff(bytes).ok_or(Error::UnknownFormat)?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| explain(name, error))?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    check_memory(name, decoder.total_bytes())?;
    if format != ImageFormat::WebP {
        check_length(name, bytes, (width, height))?;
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
        ImageFormat::Bmp => "BMP",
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
