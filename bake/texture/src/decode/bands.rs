//! Decodes PNG and JPEG a band of rows at a time, so that other cores can start on the first rows.

use std::io::Cursor;

use image::{ImageFormat, RgbaImage};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use crate::Error;

pub type Band<'a> = &'a mut [[u8; 4]];

/// Whether [`decode`] takes the file: any JPEG, or a PNG that is neither interlaced nor 16 bits deep.
pub fn takes(bytes: &[u8]) -> bool {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => matches!(bytes.get(24..29), Some([..=8, _, _, _, 0])),
        format => matches!(format, Ok(ImageFormat::Jpeg)),
    }
}

/// Fills `image`, which has the file's size, and hands each `height` rows to `arrived` as they are done.
pub fn decode<'a>(
    bytes: &[u8],
    image: &'a mut RgbaImage,
    height: usize,
    arrived: impl FnMut(Band<'a>),
) -> Result<(), Error> {
    let width = image.width() as usize;
    let bands = image.as_chunks_mut::<4>().0.chunks_mut(width * height);
    if matches!(image::guess_format(bytes), Ok(ImageFormat::Png)) {
        png(bytes, width, bands, arrived).map_err(|cause| Error::Damaged { format: "PNG", cause })
    } else {
        jpeg(bytes, DecoderOptions::default(), width, bands, arrived)
            .map_err(|cause| Error::Damaged { format: "JPEG", cause })
    }
}

const CUT_SHORT: &str = "the file is cut short";

fn png<'a>(
    bytes: &[u8],
    width: usize,
    bands: impl Iterator<Item = Band<'a>>,
    mut arrived: impl FnMut(Band<'a>),
) -> Result<(), String> {
    let explain = |error| match error {
        png::DecodingError::IoError(_) => CUT_SHORT.to_string(),
        error => error.to_string(),
    };
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(explain)?;
    for band in bands {
        for row in band.chunks_mut(width) {
            expand(reader.next_row().map_err(explain)?.ok_or(CUT_SHORT)?.data(), row);
        }
        arrived(band);
    }
    // The checksum of the last rows comes after them.
    reader.next_row().map(drop).map_err(explain)
}

pub(super) fn jpeg<'a>(
    bytes: &[u8],
    options: DecoderOptions,
    width: usize,
    bands: impl Iterator<Item = Band<'a>>,
    mut arrived: impl FnMut(Band<'a>),
) -> Result<(), String> {
    let explain = |error: zune_jpeg::errors::DecodeErrors| error.to_string();
    let options = options.set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    // Stray bytes among the headers are common and harmless. Damage after them would be painted grey.
    decoder.decode_headers().map_err(explain)?;
    decoder.set_options(decoder.options().set_strict_mode(true));
    let mut session = decoder.scanline_output();
    let mut rgb = Vec::new();
    for band in bands {
        rgb.resize(band.len() * 3, 0);
        let mut filled = 0;
        while filled < rgb.len() {
            match session.read_scanlines(&mut rgb[filled..], width * 3).map_err(explain)? {
                ScanlineReadStatus::RowsProcessed { rows } if rows > 0 => filled += rows * width * 3,
                _ => return Err(CUT_SHORT.into()),
            }
        }
        expand(&rgb, band);
        arrived(band);
    }
    Ok(())
}

/// Fills `out` from as many texels of grey, grey and alpha, RGB or RGBA.
pub fn expand(samples: &[u8], out: Band) {
    fn convert<const N: usize>(samples: &[u8], out: Band, to_rgba: impl Fn([u8; N]) -> [u8; 4]) {
        out.iter_mut().zip(samples.as_chunks::<N>().0).for_each(|(out, &texel)| *out = to_rgba(texel));
    }
    match samples.len() / out.len() {
        1 => convert(samples, out, |[grey]| [grey, grey, grey, 255]),
        2 => convert(samples, out, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => convert(samples, out, |[red, green, blue]| [red, green, blue, 255]),
        _ => convert(samples, out, |texel| texel),
    }
}
