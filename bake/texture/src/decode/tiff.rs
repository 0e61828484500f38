//! TIFF and BigTIFF. The `tiff` crate unpacks the samples, and what they mean is decided here.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use tiff::TiffError;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{MAX_BYTES, bands, check_memory, check_size, straight};
use crate::{Error, Kind};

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
        let is_float = first(Tag::SampleFormat) == Some(3);
        if !bits.is_power_of_two() || bits > 64 || is_float && bits < 16 {
            return Err(unsupported(format!("its samples have {bits} bits")));
        } else if bands < needed || colors == Colors::Palette && (bits > 16 || palette.len() != 3 << bits) {
            return Err(damaged("it lacks some of its colours"));
        }
        check_memory("TIFF", u64::from(size.0 * size.1) * (bands * bits).div_ceil(8) as u64)?;
        let orientation = first(Tag::Orientation).and_then(|code| Orientation::from_exif(code as u8));
        let (orientation, is_planar) =
            (orientation.unwrap_or(Orientation::NoTransforms), first(Tag::PlanarConfiguration) == Some(2));
        if file.chunk_dimensions().0 > 4 * super::MAX_SIDE {
            return Err(damaged("its tiles are far wider than any picture"));
        }
        Ok(Self { size, colors, extra, orientation, bands, bits, is_planar, palette })
    }

    pub fn upright_size(&self) -> (u32, u32) {
        // EXIF's codes from 5 on exchange rows and columns.
        if self.orientation.to_exif() >= 5 { (self.size.1, self.size.0) } else { self.size }
    }
}

/// Every band of a file's first picture.
pub struct Raster {
    pub header: Header,
    samples: DecodingResult,
}

impl Raster {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let (header, mut limits) = (Header::read(bytes)?, Limits::default());
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
            (MAX_BYTES as usize, MAX_BYTES as usize);
        let is_plain = header.colors == Colors::Grey || header.colors == Colors::Rgb && header.bands == 3;
        let bytes = if is_plain { Cow::from(bytes) } else { relabelled_as_grey(bytes)?.into() };
        let mut samples = DecodingResult::U8(Vec::new());
        let layout = open(&bytes)?.with_limits(limits).read_image_to_buffer(&mut samples).map_err(explain)?;
        let planes = if header.is_planar { header.bands } else { 1 };
        let row = (header.size.0 as usize * header.bands / planes * header.bits).div_ceil(8);
        let length = samples.as_buffer(0).byte_len();
        match length == layout.complete_len && length == row * header.size.1 as usize * planes {
            true => Ok(Self { header, samples }),
            false => Err(damaged("its samples do not fit its size")),
        }
    }

    /// The value of white, or `None` for floating point.
    pub fn white(&self) -> Option<f32> {
        use DecodingResult::{F16, F32, F64};
        let bits = self.header.bits - usize::from(self.is_signed());
        (!matches!(self.samples, F16(_) | F32(_) | F64(_))).then(|| ((1u128 << bits) - 1) as f32)
    }

    pub fn is_signed(&self) -> bool {
        use DecodingResult::{I8, I16, I32, I64};
        matches!(self.samples, I8(_) | I16(_) | I32(_) | I64(_))
    }

    /// One row of one band, as stored.
    pub fn row(&self, band: usize, y: usize, out: &mut [f32]) {
        let Header { size: (_, height), bands, bits, is_planar, .. } = self.header;
        let (row, first, step) =
            if is_planar { (band * height as usize + y, 0, 1) } else { (y, band, bands) };
        let length = out.len() * step;
        macro_rules! copy {
            ($samples:expr, $sample:ident => $float:expr) => {
                out.iter_mut()
                    .zip($samples[row * length + first..].iter().step_by(step))
                    .for_each(|(out, &$sample)| *out = $float)
            };
        }
        match &self.samples {
            DecodingResult::U8(bytes) if bits < 8 => {
                let bytes = &bytes[row * (length * bits).div_ceil(8)..];
                for (out, bit) in out.iter_mut().zip((first * bits..).step_by(step * bits)) {
                    *out = f32::from(bytes[bit / 8] << (bit % 8) >> (8 - bits));
                }
            }
            DecodingResult::U8(samples) => copy!(samples, sample => sample.into()),
            DecodingResult::U16(samples) => copy!(samples, sample => sample.into()),
            DecodingResult::U32(samples) => copy!(samples, sample => sample as f32),
            DecodingResult::U64(samples) => copy!(samples, sample => sample as f32),
            DecodingResult::I8(samples) => copy!(samples, sample => sample.into()),
            DecodingResult::I16(samples) => copy!(samples, sample => sample.into()),
            DecodingResult::I32(samples) => copy!(samples, sample => sample as f32),
            DecodingResult::I64(samples) => copy!(samples, sample => sample as f32),
            DecodingResult::F16(samples) => copy!(samples, sample => sample.to_f32()),
            DecodingResult::F32(samples) => copy!(samples, sample => sample),
            DecodingResult::F64(samples) => copy!(samples, sample => sample as f32),
        }
    }

    pub fn picture(&self, kind: Kind) -> DynamicImage {
        let Header { size: (width, height), colors, bands, bits, is_planar, .. } = self.header;
        let extra = self.header.extra.filter(|&extra| extra != Extra::Unmarked || kind == Kind::Data);
        let is_as_wanted = matches!(
            (colors, bands, extra),
            (Colors::Grey, 1, None) | (Colors::Rgb, 3, None) | (Colors::Rgb, 4, Some(Extra::Alpha))
        );
        let mut image: DynamicImage = match (&self.samples, self.white()) {
            (DecodingResult::U8(samples), _) if is_as_wanted && bits == 8 && !is_planar => {
                let mut image = RgbaImage::new(width, height);
                bands::expand(samples, image.as_chunks_mut::<4>().0);
                image.into()
            }
            (_, Some(white)) => {
                let texels = self.texels(white, extra, |share| (share * 255.0 + 0.5) as u8);
                RgbaImage::from_raw(width, height, texels).expect("every texel is there").into()
            }
            (_, None) => {
                let texels = self.texels(1.0, extra, |light| light);
                Rgba32FImage::from_raw(width, height, texels).expect("every texel is there").into()
            }
        };
        image.apply_orientation(self.header.orientation);
        image
    }

    fn texels<T>(&self, white: f32, extra: Option<Extra>, store: impl Fn(f32) -> T) -> Vec<T> {
        let Header { size: (width, height), colors, bands, ref palette, .. } = self.header;
        let mut rows = vec![vec![0.0; width as usize]; bands.min(5)];
        let mut texels = Vec::with_capacity(4 * (width * height) as usize);
        for y in 0..height as usize {
            rows.iter_mut().enumerate().for_each(|(band, row)| self.row(band, y, row));
            texels.extend((0..width as usize).flat_map(|x| {
                let share = |band: usize| rows[band][x] / white;
                let listed =
                    |third: usize| palette.get(third * palette.len() / 3 + rows[0][x] as usize).copied();
                let (color, next) = match colors {
                    Colors::WhiteIsZero => ([1.0 - share(0); 3], 1),
                    Colors::Grey => ([share(0); 3], 1),
                    Colors::Rgb => ([0, 1, 2].map(share), 3),
                    Colors::Palette => {
                        ([0, 1, 2].map(|third| f32::from(listed(third).unwrap_or(0)) / 65535.0), 1)
                    }
                    Colors::Cmyk => ([0, 1, 2].map(|ink| (1.0 - share(ink)) * (1.0 - share(3))), 4),
                };
                let alpha = extra.map_or(1.0, |_| share(next));
                let coverage = if extra == Some(Extra::Premultiplied) { alpha } else { 1.0 };
                let [r, g, b] = color.map(|value| straight(value, coverage));
                [r, g, b, alpha].map(&store)
            }));
        }
        texels
    }
}

/// The crate refuses palettes and drops unmarked bands, but hands over every band of a grey picture.
fn relabelled_as_grey(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let directory = open(bytes)?.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    let word = |value: u16| if bytes[0] == b'I' { value.to_le_bytes() } else { value.to_be_bytes() };
    let (count, entry, value) = if bytes[2..4] == word(43) { (8, 20, 12) } else { (2, 12, 8) };
    let mut bytes = bytes.to_vec();
    let wanted = [word(Tag::PhotometricInterpretation.to_u16()), word(tiff::tags::Type::SHORT.to_u16())];
    let mut entries = bytes.get_mut(directory + count..).unwrap_or_default().chunks_exact_mut(entry);
    let found = entries.find(|entry| entry.starts_with(wanted.as_flattened()));
    found.ok_or_else(|| damaged("it does not say what its samples mean"))?[value..][..2]
        .copy_from_slice(&word(1));
    Ok(bytes)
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
