//! Images on the GPU, in the best format that the adapter has.

use crate::gpu::{Gpu, Size, texture_descriptor};
use bake_bundle::reader::Error;
use bake_bundle::{Bundle, Hash};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, ImageReader, RgbaImage, imageops};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use wgpu::util::DeviceExt;
use wgpu::{AstcBlock, AstcChannel, Features, TextureFormat, TextureUsages};

type Target = (TargetFormat, TextureFormat);

const UNCOMPRESSED: Target = (TargetFormat::Rgba32, TextureFormat::Rgba8Unorm);

/// Best first: UASTC is a subset of ASTC, and loses little as BC7.
const COMPRESSED: [Target; 3] = [
    (TargetFormat::Astc4x4Rgba, TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm }),
    (TargetFormat::Bc7Rgba, TextureFormat::Bc7RgbaUnorm),
    (TargetFormat::Etc2Rgba, TextureFormat::Etc2Rgba8Unorm),
];

/// An image file or several that make an array, and how they are read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImageKey {
    files: Vec<(String, Option<Hash>)>,
    is_array: bool,
    srgb: bool,
}

impl ImageKey {
    pub fn new(bundle: &Bundle, uri: &str, srgb: bool) -> Self {
        Self { files: vec![Self::file(bundle, uri)], is_array: false, srgb }
    }

    /// None if there is no layer.
    pub fn array<'a>(bundle: &Bundle, uris: impl Iterator<Item = &'a str>, srgb: bool) -> Option<Self> {
        let files: Vec<_> = uris.map(|uri| Self::file(bundle, uri)).collect();
        (!files.is_empty()).then_some(Self { files, is_array: true, srgb })
    }

    fn file(bundle: &Bundle, uri: &str) -> (String, Option<Hash>) {
        (uri.into(), bundle.index.files.get(uri).map(|file| file.blake3))
    }
}

pub struct Textures {
    white: wgpu::TextureView,
    grey_array: wgpu::TextureView,
    loaded: BTreeMap<ImageKey, wgpu::TextureView>,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            white: upload_image(gpu, &RgbaImage::from_pixel(1, 1, [255; 4].into())),
            grey_array: upload_layers(gpu, UNCOMPRESSED.1, [1; 3], &[[128u8; 4]], true),
            loaded: BTreeMap::new(),
        }
    }

    /// Holds exactly `wanted` from now on. Images already here are kept, so a reload costs only what changed.
    /// Returns what could not be loaded.
    pub fn load(&mut self, gpu: &Gpu, bundle: &Bundle, mut wanted: BTreeSet<ImageKey>) -> Vec<Error> {
        self.loaded.retain(|key, _| wanted.remove(key));
        // A software adapter decodes blocks again for every sample, which is many times slower.
        let target = best_target(if gpu.is_software() { Features::empty() } else { gpu.device.features() });
        let most = gpu.device.limits().max_texture_dimension_2d;
        let load = |key: ImageKey| {
            let layer = |(uri, _): &(String, _)| {
                decode(&bundle.read(uri)?, target, most).map_err(|cause| bundle.error(uri, cause))
            };
            let layers: Vec<_> = key.files.par_iter().map(layer).collect::<Result<_, _>>()?;
            let shape = |layer: &Levels| (layer.format, layer.size, layer.levels.len());
            if let Some(odd) = layers.iter().position(|layer| shape(layer) != shape(&layers[0])) {
                return Err(bundle.error(&key.files[odd].0, "it has another size than the rest of its array"));
            }
            let view = Levels::upload(&layers, gpu, key.srgb, key.is_array);
            Ok((key, view))
        };
        let results: Vec<Result<_, Error>> = wanted.into_par_iter().map(load).collect();
        results
            .into_iter()
            .filter_map(|result| result.map(|loaded| self.loaded.extend([loaded])).err())
            .collect()
    }

    /// White where there is no image, or it is damaged.
    pub fn view(&self, key: Option<&ImageKey>) -> &wgpu::TextureView {
        key.and_then(|key| self.loaded.get(key)).unwrap_or(&self.white)
    }

    /// Grey where there is none, or it is damaged.
    pub fn array(&self, key: Option<&ImageKey>) -> &wgpu::TextureView {
        key.and_then(|key| self.loaded.get(key)).unwrap_or(&self.grey_array)
    }
}

/// An image whose bytes reach the shader unconverted.
pub fn upload_image(gpu: &Gpu, image: &RgbaImage) -> wgpu::TextureView {
    upload_layers(gpu, UNCOMPRESSED.1, [image.width(), image.height(), 1], image, false)
}

/// A texture without mips, of a width, a height and a number of layers.
pub fn upload_layers<T: bytemuck::Pod>(
    gpu: &Gpu,
    format: TextureFormat,
    size: [u32; 3],
    texels: &[T],
    is_array: bool,
) -> wgpu::TextureView {
    upload(gpu, format, size, 1, bytemuck::cast_slice(texels), is_array)
}

fn upload(
    gpu: &Gpu,
    format: TextureFormat,
    [width, height, layers]: [u32; 3],
    mips: u32,
    texels: &[u8],
    is_array: bool,
) -> wgpu::TextureView {
    let dimension = is_array.then_some(wgpu::TextureViewDimension::D2Array);
    let descriptor = wgpu::TextureDescriptor {
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: mips,
        texture_binding_view_dimension: dimension,
        ..texture_descriptor(format, [width, height], TextureUsages::TEXTURE_BINDING)
    };
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), texels);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

fn best_target(features: Features) -> Target {
    let supported = |(_, format): &Target| features.contains(format.required_features());
    COMPRESSED.into_iter().find(supported).unwrap_or(UNCOMPRESSED)
}

struct Levels {
    format: TextureFormat,
    size: Size,
    /// Largest first.
    levels: Vec<Vec<u8>>,
}

impl Levels {
    /// `layers` are alike in shape.
    fn upload(layers: &[Self], gpu: &Gpu, srgb: bool, is_array: bool) -> wgpu::TextureView {
        let Self { format, size: [width, height], ref levels } = layers[0];
        let format = if srgb { format.add_srgb_suffix() } else { format };
        let texels =
            Vec::from_iter(layers.iter().flat_map(|layer| &layer.levels).map(Vec::as_slice)).concat();
        upload(gpu, format, [width, height, layers.len() as u32], levels.len() as u32, &texels, is_array)
    }
}

/// `most` is the longest side that the adapter takes.
fn decode(file: &[u8], target: Target, most: u32) -> Result<Levels, String> {
    if file.starts_with(&ktx2::MAGIC) { transcode(file, target, most) } else { decode_png(file, most) }
}

/// The largest level of one of a bundle's images.
pub fn decode_image(bundle: &Bundle, uri: &str) -> Result<RgbaImage, Error> {
    let decoded = decode(&bundle.read(uri)?, UNCOMPRESSED, wgpu::Limits::default().max_texture_dimension_2d);
    let Levels { size: [width, height], mut levels, .. } =
        decoded.map_err(|cause| bundle.error(uri, cause))?;
    RgbaImage::from_raw(width, height, levels.swap_remove(0))
        .ok_or_else(|| bundle.error(uri, "it is cut off"))
}

/// The size of a KTX2 or PNG file's largest level, from its header.
pub fn image_size(file: &[u8]) -> Result<Size, String> {
    if file.starts_with(&ktx2::MAGIC) {
        return ktx2_header(file).map(|(header, _)| [header.pixel_width, header.pixel_height]);
    }
    png_reader(file).into_dimensions().map(Into::into).map_err(damaged_png)
}

/// With what follows it. This is not `ktx2::Reader`, which panics on some damaged format descriptors.
fn ktx2_header(file: &[u8]) -> Result<(ktx2::Header, &[u8]), String> {
    let (header, rest) = file.split_first_chunk().ok_or("it is cut off")?;
    Ok((ktx2::Header::from_bytes(header).map_err(|cause| format!("it is damaged KTX2: {cause}"))?, rest))
}

fn png_reader(file: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    ImageReader::with_format(Cursor::new(file), ImageFormat::Png)
}

fn damaged_png(cause: image::ImageError) -> String {
    format!("it is neither KTX2 nor a whole PNG: {cause}")
}

fn check_size(size @ [width, height]: Size, most: u32) -> Result<Size, String> {
    if size.iter().all(|side| (1..=most).contains(side)) {
        return Ok(size);
    }
    Err(format!("it is {width}x{height} texels, and this adapter takes sides of 1 to {most}"))
}

fn transcode(file: &[u8], target: Target, most: u32) -> Result<Levels, String> {
    let (header, index) = ktx2_header(file)?;
    let count = header.level_count.max(1);
    let mut levels = index.as_chunks().0.iter().take(count as usize).map(ktx2::LevelIndex::from_bytes);
    let size @ [width, height] = check_size([header.pixel_width, header.pixel_height], most)?;
    // The transcoder allocates whatever a level claims.
    let claims_too_much = |level: ktx2::LevelIndex| {
        level.uncompressed_byte_length > u64::from(width + 3) * u64::from(height + 3)
    };
    if count > width.max(height).ilog2() + 1 || levels.any(claims_too_much) {
        return Err("it is damaged KTX2: its levels do not fit its size".into());
    }
    let undecodable = |cause| format!("its Basis data cannot be decoded: {cause:?}");
    let transcoder = Transcoder::new(file).map_err(undecodable)?;
    let (target, format) = if width % 4 == 0 && height % 4 == 0 { target } else { UNCOMPRESSED };
    let level = |level| transcoder.transcode(level, target, DecodeFlags::NONE).map_err(undecodable);
    Ok(Levels { format, size, levels: (0..count).into_par_iter().map(level).collect::<Result<_, _>>()? })
}

/// A PNG has no mips, so it gets the plain averages that an engine would give it.
fn decode_png(file: &[u8], most: u32) -> Result<Levels, String> {
    let size = check_size(image_size(file)?, most)?;
    let halved = |image: &RgbaImage| {
        let (width, height) = image.dimensions();
        (width.max(height) > 1).then(|| imageops::thumbnail(image, (width / 2).max(1), (height / 2).max(1)))
    };
    let images =
        std::iter::successors(Some(png_reader(file).decode().map_err(damaged_png)?.into_rgba8()), halved);
    Ok(Levels { format: UNCOMPRESSED.1, size, levels: images.map(RgbaImage::into_raw).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_is_the_best_that_the_adapter_has() {
        let [astc, bc, etc] = COMPRESSED.map(|(_, format)| format.required_features());
        let chosen = [astc | bc | etc, bc | etc, etc, Features::empty()].map(best_target);
        assert_eq!(chosen, [COMPRESSED[0], COMPRESSED[1], COMPRESSED[2], UNCOMPRESSED]);
    }

    fn ktx2(format: bake_texture::Format) -> Vec<u8> {
        let image = RgbaImage::from_fn(16, 8, |x, y| [x * 16, y * 32, x * y, 255].map(|c| c as u8).into());
        bake_texture::bake_pixels(image, &bake_texture::Settings { format, ..Default::default() })
            .unwrap()
            .bytes
    }

    #[test]
    fn ktx2_fills_every_level_of_every_format_and_damage_is_an_error() {
        for file in [bake_texture::Format::Uastc, bake_texture::Format::Etc1s].map(ktx2) {
            for target in COMPRESSED {
                let levels = decode(&file, target, 16).unwrap().levels;
                assert_eq!(levels.iter().map(Vec::len).collect::<Vec<_>>(), [128, 32, 16, 16, 16]);
            }
            for at in 0..file.len() {
                assert!(decode(&file[..at], UNCOMPRESSED, 16).is_err(), "cut to {at} bytes");
                for flip in [0x01, 0x10, 0xff] {
                    let mut damaged = file.clone();
                    damaged[at] ^= flip;
                    // Whatever still decodes must fill its texture, or the upload would panic.
                    let Ok(Levels { size: [width, height], levels, .. }) = decode(&damaged, UNCOMPRESSED, 64)
                    else {
                        continue;
                    };
                    let bytes =
                        |level: u32| 4 * (width >> level).max(1) as usize * (height >> level).max(1) as usize;
                    assert!(levels.iter().zip(0..).all(|(texels, level)| texels.len() == bytes(level)));
                }
            }
        }
    }

    #[test]
    fn a_png_gets_every_mip_unless_it_is_cut_off_or_too_large() {
        let mut file = Vec::new();
        RgbaImage::new(5, 2).write_to(&mut Cursor::new(&mut file), ImageFormat::Png).unwrap();
        let levels = decode(&file, COMPRESSED[0], 8).unwrap().levels;
        assert_eq!(levels.iter().map(Vec::len).collect::<Vec<_>>(), [40, 8, 4]);
        assert!(decode(&file, UNCOMPRESSED, 4).is_err() && decode(&file[..45], UNCOMPRESSED, 8).is_err());
    }
}
