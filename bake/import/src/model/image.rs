//! Images, decoded only if a step that needs them is not in the cache.

use bake_build::sources::Blob;
use bake_build::steps::Input;
use bake_build::{Error, Result};
use bake_texture::{Baked, RgbaImage, Settings};
use image::imageops::{FilterType, resize};

#[derive(Clone, Debug)]
pub struct Image {
    pub name: String,
    pub pixels: Pixels,
    /// For an atlas: each frame's x, y, width and height.
    pub frames: Vec<[u32; 4]>,
}

/// Where an image's pixels come from.
#[derive(Clone, Debug)]
pub enum Pixels {
    /// An image file, or the part of a model file that holds one.
    Encoded(Blob),
    /// `color`, or white, with the alpha of `opacity` if that has any, and otherwise with its brightness.
    Masked { color: Option<Box<Pixels>>, opacity: Box<Pixels> },
    /// A metallic-roughness map, from the glossiness in the alpha of `source` times `glossiness`.
    Roughness { source: Box<Pixels>, glossiness: f32 },
}

impl Image {
    pub fn new(name: String, pixels: Pixels) -> Self {
        Self { name, pixels, frames: Vec::new() }
    }

    /// A whole file, under its own name.
    pub fn of_file(blob: Blob) -> Self {
        Self::new(bake_build::sources::paths::stem(&blob.path).into(), Pixels::Encoded(blob))
    }

    /// Describes the pixels, for the key of a step that reads them.
    pub fn input(&self) -> Input {
        self.pixels.input()
    }

    /// The bytes of its file.
    pub fn stored_size(&self) -> u64 {
        self.pixels.file().size
    }

    pub fn decode(&self) -> Result<RgbaImage> {
        self.decode_part(&self.pixels)
    }

    /// The finished texture.
    pub fn bake(&self, settings: &Settings) -> Result<Baked> {
        let baked = match &self.pixels {
            Pixels::Encoded(blob) => bake_texture::bake(&blob.bytes()?, settings),
            derived => bake_texture::bake_pixels(self.decode_part(derived)?, settings),
        };
        baked.map_err(|cause| self.explain(self.pixels.file(), cause))
    }

    fn decode_part(&self, pixels: &Pixels) -> Result<RgbaImage> {
        match pixels {
            Pixels::Encoded(blob) => {
                bake_texture::decode(&blob.bytes()?).map_err(|cause| self.explain(blob, cause))
            }
            Pixels::Masked { color, opacity } => {
                let color = color.as_ref().map(|color| self.decode_part(color)).transpose()?;
                Ok(masked(color, self.decode_part(opacity)?))
            }
            Pixels::Roughness { source, glossiness } => {
                let mut image = self.decode_part(source)?;
                for texel in image.pixels_mut() {
                    texel.0 = [255, (255.5 - f32::from(texel[3]) * glossiness) as u8, 0, 255];
                }
                Ok(image)
            }
        }
    }

    fn explain(&self, blob: &Blob, cause: bake_texture::Error) -> Error {
        let error = Error::new(&cause).item(format!("image `{}`", self.name)).file(&blob.path);
        cause.hint().into_iter().fold(error, Error::hint)
    }
}

impl Pixels {
    fn input(&self) -> Input {
        match self {
            Self::Encoded(blob) => blob.input(),
            Self::Masked { color, opacity } => {
                let images = color.iter().chain([opacity]).map(|pixels| pixels.input());
                Input::join(images.chain([Input::value(&"masked")]))
            }
            Self::Roughness { source, glossiness } => {
                Input::join([source.input(), Input::value(&("roughness", glossiness))])
            }
        }
    }

    /// The file to name in messages.
    fn file(&self) -> &Blob {
        match self {
            Self::Encoded(blob) => blob,
            Self::Masked { opacity: source, .. } | Self::Roughness { source, .. } => source.file(),
        }
    }
}

fn masked(color: Option<RgbaImage>, opacity: RgbaImage) -> RgbaImage {
    let color =
        color.unwrap_or_else(|| RgbaImage::from_pixel(opacity.width(), opacity.height(), [255; 4].into()));
    // The larger picture sets the size, so that neither loses detail.
    let (width, height) = std::cmp::max_by_key(opacity.dimensions(), color.dimensions(), |(w, h)| w * h);
    let channel = if opacity.pixels().any(|texel| texel[3] < 255) { 3 } else { 1 };
    let [mut color, opacity] = [color, opacity].map(|image| match image.dimensions() == (width, height) {
        true => image,
        false => resize(&image, width, height, FilterType::Triangle),
    });
    color.pixels_mut().zip(opacity.pixels()).for_each(|(texel, opacity)| texel[3] = opacity[channel]);
    color
}
