//! KTX2 files as sources.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{RgbaImage, imageops};
use ktx2::{Format as VkFormat, Header, Reader, SupercompressionScheme, TransferFunction};

use super::bands::expand;
use super::{check_size, unmultiply};
use crate::Error;

pub fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(&ktx2::MAGIC)
}

/// A plain two-dimensional KTX2 image whose sizes are within the limits.
pub struct Source<'a> {
    bytes: &'a [u8],
    pub reader: Reader<&'a [u8]>,
}

impl<'a> Source<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        check_descriptor(bytes)?;
        let reader = Reader::new(bytes).map_err(damaged)?;
        let header = reader.header();
        check_size(header.pixel_width, header.pixel_height)?;
        if header.pixel_depth > 0 || header.layer_count > 1 || header.face_count != 1 {
            return Err(unsupported("it is a cube map, an array or a volume"));
        }
        if header.level_count > header.pixel_width.max(header.pixel_height).ilog2() + 1 {
            return Err(damaged("it has more levels than its size allows"));
        }
        let most = u64::from(header.pixel_width + 3) * u64::from(header.pixel_height + 3) * 16;
        if reader.levels().any(|level| level.uncompressed_byte_length > most) {
            return Err(damaged("a level claims more bytes than its texels need"));
        }
        Ok(Self { bytes, reader })
    }

    pub fn size(&self) -> (u32, u32) {
        let Header { pixel_width, pixel_height, .. } = self.reader.header();
        (pixel_width, pixel_height)
    }

    /// The largest level, as its metadata says to show it.
    pub fn decode(&self) -> Result<RgbaImage, Error> {
        let format = self.reader.header().format;
        let mut image = format.map_or_else(|| self.transcode(0), |format| self.unpack(format))?;
        for (key, value) in self.reader.key_value_data() {
            match (key, value) {
                ("KTXorientation", [across, down, ..]) => {
                    if *across == b'l' {
                        imageops::flip_horizontal_in_place(&mut image);
                    }
                    if *down == b'u' {
                        imageops::flip_vertical_in_place(&mut image);
                    }
                }
                ("KTXswizzle", &[r, g, b, a, ..]) => swizzle(&mut image, [r, g, b, a]),
                _ => {}
            }
        }
        if self.reader.is_alpha_premultiplied() == Some(true) {
            unmultiply(&mut image, self.reader.transfer_function() == Some(TransferFunction::SRGB));
        }
        Ok(image)
    }

    /// A level of an ETC1S or UASTC file.
    pub fn transcode(&self, level: u32) -> Result<RgbaImage, Error> {
        let texels = Transcoder::new(self.bytes)
            .and_then(|file| file.transcode(level, TargetFormat::Rgba32, DecodeFlags::NONE))
            .map_err(|error| match error {
                basisu::Error::InvalidData | basisu::Error::Truncated => {
                    damaged("its Basis data cannot be decoded")
                }
                _ => unsupported("it is neither ETC1S, UASTC nor 8 bits a channel"),
            })?;
        let (width, height) = self.size();
        RgbaImage::from_raw((width >> level).max(1), (height >> level).max(1), texels)
            .ok_or_else(|| damaged("a level is cut short"))
    }

    fn unpack(&self, format: VkFormat) -> Result<RgbaImage, Error> {
        let channels = match format {
            VkFormat::R8_UNORM | VkFormat::R8_SRGB => 1,
            VkFormat::R8G8B8_UNORM | VkFormat::R8G8B8_SRGB => 3,
            VkFormat::R8G8B8A8_UNORM | VkFormat::R8G8B8A8_SRGB => 4,
            _ => return Err(unsupported(format!("its texels are {format:?}"))),
        };
        let (width, height) = self.size();
        let length = width as usize * height as usize * channels;
        let level = self.reader.levels().next().ok_or_else(|| damaged("it has no levels"))?;
        let packed = match self.reader.header().supercompression_scheme {
            None => level.data.to_vec(),
            Some(SupercompressionScheme::Zstandard) => {
                zstd::bulk::decompress(level.data, length).map_err(damaged)?
            }
            Some(scheme) => return Err(unsupported(format!("it is compressed with {scheme:?}"))),
        };
        let samples = packed.get(..length).ok_or_else(|| damaged("the first level is cut short"))?;
        let mut image = RgbaImage::new(width, height);
        expand(samples, image.as_chunks_mut::<4>().0);
        Ok(image)
    }
}

/// Each of `letters` is a channel, or a constant.
fn swizzle(image: &mut RgbaImage, letters: [u8; 4]) {
    let sources = letters.map(|letter| b"rgba0".iter().position(|&known| known == letter).unwrap_or(5));
    for texel in image.pixels_mut() {
        let [r, g, b, a] = texel.0;
        texel.0 = sources.map(|source| [r, g, b, a, 0, 255][source]);
    }
}

/// The `ktx2` crate panics on a descriptor whose texel blocks are 256 wide, so it sees only checked ones.
fn check_descriptor(bytes: &[u8]) -> Result<(), Error> {
    let header = bytes.first_chunk().ok_or_else(|| damaged("the file is cut short"))?;
    let index = Header::from_bytes(header).map_err(damaged)?.index;
    let start = bytes.get(index.dfd_byte_offset as usize..).and_then(<[u8]>::first_chunk::<20>);
    let is_sound = |start: &[u8; 20]| {
        let block_length = u32::from(u16::from_le_bytes([start[10], start[11]]));
        block_length + 4 == index.dfd_byte_length && !start[16..].contains(&255)
    };
    if start.is_some_and(is_sound) { Ok(()) } else { Err(damaged("its format descriptor cannot be read")) }
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged { format: "KTX2", cause: cause.to_string() }
}

fn unsupported(cause: impl ToString) -> Error {
    Error::Unsupported { format: "KTX2", cause: cause.to_string() }
}
