//! Images, decoded only if an action that needs them is not in the cache.

use bake_build::sources::paths;
use bake_build::{Blob, Context, Error, Memo, Result, Sources};
use bake_texture::RgbaImage;
use image::imageops::{FilterType, resize};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub name: String,
    pub pixels: Pixels,
    /// For an atlas: each frame's x, y, width and height.
    pub frames: Vec<[u32; 4]>,
}

/// Where an image's pixels come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pixels {
    /// A file that was found but not yet opened, so that painting it does not import its model again.
    File(String),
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
    pub fn of_file(path: String) -> Self {
        Self::new(paths::stem(&path).into(), Pixels::File(path))
    }

    /// Names this image as the one at fault.
    pub fn blame(&self, error: Error) -> Error {
        error.item(format!("image `{}`", self.name))
    }
}

impl Pixels {
    /// Puts its content in place of each file's path.
    pub fn open(&mut self, sources: &Sources) -> Result<()> {
        match self {
            Self::File(path) => *self = Self::Encoded(sources.open_found(path.clone())?.blob),
            Self::Encoded(_) => {}
            Self::Masked { color, opacity } => {
                color.iter_mut().chain([opacity]).try_for_each(|part| part.open(sources))?
            }
            Self::Roughness { source, .. } => source.open(sources)?,
        }
        Ok(())
    }

    /// The bytes of its file, once that is open.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::File(_) => 0,
            Self::Encoded(blob) => blob.size,
            Self::Masked { opacity: source, .. } | Self::Roughness { source, .. } => source.stored_size(),
        }
    }

    pub fn decode(&self, context: &Context) -> Result<RgbaImage> {
        match self {
            Self::File(path) => Self::Encoded(context.open(path)?).decode(context),
            Self::Encoded(blob) => read_picture(context, *blob, bake_texture::decode),
            Self::Masked { color, opacity } => {
                let color = color.as_ref().map(|color| color.decode(context)).transpose()?;
                Ok(masked(color, opacity.decode(context)?))
            }
            Self::Roughness { source, glossiness } => {
                let mut image = source.decode(context)?;
                for texel in image.pixels_mut() {
                    texel.0 = [255, (255.5 - f32::from(texel[3]) * glossiness) as u8, 0, 255];
                }
                Ok(image)
            }
        }
    }
}

/// A picture whose alpha was looked at is left behind for its texture, so that it is decoded once.
impl Memo for Pixels {
    const MEMORY: usize = 128 << 20;
    type Value = RgbaImage;

    fn compute(&self, context: &Context) -> Result<RgbaImage> {
        self.decode(context)
    }

    fn bytes(image: &RgbaImage) -> usize {
        image.len()
    }
}

/// What `read` makes of a picture's file, which is named if that fails.
pub fn read_picture<T>(
    context: &Context,
    file: Blob,
    read: impl FnOnce(&[u8]) -> Result<T, bake_texture::Error>,
) -> Result<T> {
    read(&context.read(file)?).map_err(|cause| context.blame(file, picture_error(cause)))
}

pub fn picture_error(cause: bake_texture::Error) -> Error {
    cause.hint().into_iter().fold(Error::new(&cause), Error::hint)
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
