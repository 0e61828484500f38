//! The samples of a TIFF, as bands of numbers or as a picture.

use std::borrow::Cow;

use image::{DynamicImage, Rgba32FImage, RgbaImage};
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;

use super::{Colors, Extra, Header, damaged, explain, open};
use crate::decode::{MAX_BYTES, bands, straight};
use crate::{Error, Kind};

/// Every band of a file's first picture.
pub struct Raster {
    pub header: Header,
    /// Strips or tiles, in rows, and then by band if those lie apart. A sparse file leaves some out.
    chunks: Vec<Option<DecodingResult>>,
}

impl Raster {
    /// Chunk by chunk: asked for the whole picture, the crate misreads sparse files and panics on tiled planes.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let (header, mut limits) = (Header::read(bytes)?, Limits::default());
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
            (MAX_BYTES as usize, MAX_BYTES as usize);
        let is_plain = header.colors == Colors::Grey || header.colors == Colors::Rgb && header.bands == 3;
        let bytes = if is_plain { Cow::from(bytes) } else { relabelled_as_grey(bytes)?.into() };
        let mut file = open(&bytes)?;
        let lengths =
            file.get_tag_u64_vec(Tag::TileByteCounts).or_else(|_| file.get_tag_u64_vec(Tag::StripByteCounts));
        let (mut file, lengths) = (file.with_limits(limits), lengths.map_err(explain)?);
        let bits = header.bits * if header.is_planar { 1 } else { header.bands };
        let read = |(index, length): (u32, u64)| {
            let Some(mut chunk) =
                (length > 0).then(|| file.read_chunk(index)).transpose().map_err(explain)?
            else {
                return Ok(None);
            };
            let (width, height) = file.chunk_data_dimensions(index);
            match chunk.as_buffer(0).byte_len() == (width as usize * bits).div_ceil(8) * height as usize {
                true => Ok(Some(chunk)),
                false => Err(damaged("its tags contradict each other")),
            }
        };
        let chunks = (0..).zip(lengths).map(read).collect::<Result<_, _>>()?;
        Ok(Self { header, chunks })
    }

    /// One row of one band, as stored, and `absent` where a sparse file has none.
    pub fn row(&self, band: usize, y: usize, absent: f32, out: &mut [f32]) {
        let Header { size: (_, height), chunk_size: [chunk_width, chunk_height], bands, is_planar, .. } =
            self.header;
        let (plane, first, step) = if is_planar { (band, 0, 1) } else { (0, band, bands) };
        let chunk_row = plane * (height as usize).div_ceil(chunk_height) + y / chunk_height;
        for (index, out) in (chunk_row * out.len().div_ceil(chunk_width)..).zip(out.chunks_mut(chunk_width)) {
            match self.chunks.get(index) {
                Some(Some(chunk)) => self.copy_row(chunk, [y % chunk_height, first, step], out),
                _ => out.fill(absent),
            }
        }
    }

    /// Every `step`th sample of a chunk's `row`, from the `first`.
    fn copy_row(&self, chunk: &DecodingResult, [row, first, step]: [usize; 3], out: &mut [f32]) {
        let (length, bits) = (out.len() * step, self.header.bits);
        macro_rules! copy {
            ($samples:expr, $sample:ident => $float:expr) => {
                out.iter_mut()
                    .zip($samples[row * length + first..].iter().step_by(step))
                    .for_each(|(out, &$sample)| *out = $float)
            };
        }
        match chunk {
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
        let Header { size: (width, height), chunk_size, colors, bands, is_planar, .. } = self.header;
        let extra = self.header.extra.filter(|&extra| extra != Extra::Unmarked || kind == Kind::Data);
        let is_as_wanted = matches!(
            (colors, bands, extra),
            (Colors::Grey, 1, None) | (Colors::Rgb, 3, None) | (Colors::Rgb, 4, Some(Extra::Alpha))
        );
        let is_as_wanted = is_as_wanted && !is_planar && chunk_size[0] == width as usize;
        let mut image: DynamicImage = match self.header.white {
            Some(255.0 | 65535.0) if is_as_wanted => {
                let mut image = RgbaImage::new(width, height);
                let strips = image.as_chunks_mut::<4>().0.chunks_mut(chunk_size[0] * chunk_size[1]);
                for (strip, chunk) in strips.zip(&self.chunks) {
                    match chunk {
                        Some(DecodingResult::U8(samples)) => bands::expand(samples, strip),
                        Some(DecodingResult::U16(deep)) => {
                            let rounded = deep.iter().map(|&sample| ((u32::from(sample) + 128) / 257) as u8);
                            bands::expand(&Vec::from_iter(rounded), strip)
                        }
                        _ => {}
                    }
                }
                image.into()
            }
            Some(white) => {
                let texels = self.texels(white, extra, |share| (share * 255.0 + 0.5) as u8);
                RgbaImage::from_raw(width, height, texels).expect("every texel is there").into()
            }
            None => {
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
            rows.iter_mut().enumerate().for_each(|(band, row)| self.row(band, y, 0.0, row));
            texels.extend((0..width as usize).flat_map(|x| {
                let share = |band: usize| rows[band][x] / white;
                let listed =
                    |third: usize| palette.get(third * palette.len() / 3 + rows[0][x] as usize).copied();
                let (color, next) = match colors {
                    Colors::WhiteIsZero => ([1.0 - share(0); 3], 1),
                    Colors::Grey => ([share(0); 3], 1),
                    Colors::Rgb => ([0, 1, 2].map(share), 3),
                    Colors::Palette => {
                        ([0, 1, 2].map(|third| f32::from(listed(third).unwrap_or(0) >> 8) / 255.0), 1)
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
