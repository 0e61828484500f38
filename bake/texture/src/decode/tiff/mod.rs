//! TIFF and BigTIFF. The `tiff` crate unpacks the samples, and what they mean is decided here.

mod raster;

pub use raster::Raster;

use std::io::Cursor;

use image::metadata::Orientation;
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::Tag;

use super::{MAX_SIDE, check_memory, check_size};
use crate::Error;

pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

/// Whether a file has a channel beyond its colours that it does not call alpha, as Photoshop saves a mask. Colour
/// is decoded without it, and data has it as alpha.
pub fn has_unmarked_channel(bytes: &[u8]) -> bool {
    is_tiff(bytes) && Header::read(bytes).is_ok_and(|header| header.extra == Some(Extra::Unmarked))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colors {
    WhiteIsZero,
    Grey,
    Rgb,
    Palette,
    Cmyk,
}

/// What the first band after the colours is.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Unmarked,
    Premultiplied,
    Alpha,
}

pub struct Header {
    /// As stored.
    pub size: (u32, u32),
    pub colors: Colors,
    pub extra: Option<Extra>,
    pub orientation: Orientation,
    /// The value of white, or `None` for floating point.
    pub white: Option<f32>,
    pub is_signed: bool,
    chunk_size: [usize; 2],
    bands: usize,
    bits: usize,
    is_planar: bool,
    /// All reds, then all greens, then all blues.
    palette: Vec<u16>,
}

pub fn open(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>, Error> {
    Decoder::new(Cursor::new(bytes)).map_err(explain)
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut file = open(bytes)?;
        let size = file.dimensions().map_err(explain)?;
        check_size(size.0, size.1)?;
        let mut list = |tag| file.find_tag_unsigned_vec::<u16>(tag).ok().flatten().unwrap_or_default();
        let (palette, mut first) = (list(Tag::ColorMap), |tag| list(tag).first().copied().map(usize::from));
        let (colors, needed) = match first(Tag::PhotometricInterpretation) {
            Some(0) => (Colors::WhiteIsZero, 1),
            Some(1) => (Colors::Grey, 1),
            Some(2) => (Colors::Rgb, 3),
            Some(3) => (Colors::Palette, 1),
            Some(5) => (Colors::Cmyk, 4),
            _ => return Err(unsupported("it is neither grey, RGB, CMYK nor a palette")),
        };
        let [bands, bits] = [Tag::SamplesPerPixel, Tag::BitsPerSample].map(|tag| first(tag).unwrap_or(1));
        let extra = match first(Tag::ExtraSamples) {
            _ if bands <= needed => None,
            Some(1) => Some(Extra::Premultiplied),
            // Careless writers of RGBA leave the tag out.
            Some(2) | None => Some(Extra::Alpha),
            Some(_) => Some(Extra::Unmarked),
        };
        let [is_signed, is_float] = [2, 3].map(|format| first(Tag::SampleFormat) == Some(format));
        if !bits.is_power_of_two() || bits > 64 || is_float && bits < 16 || is_signed && bits < 8 {
            return Err(unsupported(format!("its samples have {bits} bits")));
        } else if bands < needed || colors == Colors::Palette && (bits > 16 || palette.len() != 3 << bits) {
            return Err(damaged("it lacks some of its colours"));
        }
        check_memory("TIFF", u64::from(size.0 * size.1) * (bands * bits).div_ceil(8) as u64)?;
        let orientation = first(Tag::Orientation).and_then(|code| Orientation::from_exif(code as u8));
        let (orientation, is_planar) =
            (orientation.unwrap_or(Orientation::NoTransforms), first(Tag::PlanarConfiguration) == Some(2));
        let (chunk_width, chunk_height) = file.chunk_dimensions();
        let is_tiled = file.get_chunk_type() == ChunkType::Tile;
        if is_tiled && chunk_width.max(chunk_height) > MAX_SIDE {
            return Err(damaged("its tiles are larger than any picture"));
        }
        let chunk_size = [chunk_width, chunk_height.min(size.1)].map(|side| side as usize);
        let white = (!is_float).then(|| ((1u128 << (bits - usize::from(is_signed))) - 1) as f32);
        Ok(Self {
            size,
            colors,
            extra,
            orientation,
            white,
            is_signed,
            chunk_size,
            bands,
            bits,
            is_planar,
            palette,
        })
    }

    pub fn upright_size(&self) -> (u32, u32) {
        // EXIF's codes from 5 on exchange rows and columns.
        if self.orientation.to_exif() >= 5 { (self.size.1, self.size.0) } else { self.size }
    }
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged { format: "TIFF", cause: cause.to_string() }
}

fn unsupported(cause: impl ToString) -> Error {
    Error::Unsupported { format: "TIFF", cause: cause.to_string() }
}

fn explain(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => unsupported(cause),
        TiffError::FormatError(cause) => damaged(cause),
        error => damaged(error),
    }
}
