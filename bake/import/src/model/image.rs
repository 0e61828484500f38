//! Images, decoded only if an action that needs them is not in the cache.

use crate::dress;
use bake_build::sources::paths;
use bake_build::values::Channel;
use bake_build::{Blob, Context, Error, Memo, Result, Sources};
use bake_texture::{Kind, RgbaImage};
use glam::Vec3;
use image::imageops::{FilterType, resize};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub name: String,
    pub pixels: Pixels,
    /// For an atlas: each frame's x, y, width and height.
    pub frames: Vec<[u32; 4]>,
    /// The path of its own file, or of the model that holds it.
    pub home: Option<Home>,
}

/// Where an image lies, and so where its sister maps may.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Home {
    File(String),
    Model(String),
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
    /// One channel of `source`, as an opaque grey picture.
    Channel { source: Box<Pixels>, channel: Channel },
    /// A normal map whose green pointed down.
    GreenFlipped { source: Box<Pixels> },
    /// A floating-point picture whose light is divided by `peak`.
    Dimmed { source: Box<Pixels>, peak: f32 },
    /// A metallic-roughness map, from the glossiness in the alpha of `source` times `glossiness`.
    Roughness { source: Box<Pixels>, glossiness: f32 },
    /// The brightness of `source` times a gain for each channel, with its own alpha.
    Recolored { source: Box<Pixels>, gains: Vec3 },
    /// `source` times a linear `factor`, with snow on a `share` of what shows, in about so many `patches` across.
    Snowed { source: Box<Pixels>, factor: Vec3, share: f32, patches: u32 },
}

impl Image {
    pub fn new(name: String, pixels: Pixels) -> Self {
        Self { name, pixels, frames: Vec::new(), home: None }
    }

    /// A whole file, under its own name.
    pub fn of_file(path: String) -> Self {
        Self {
            home: Some(Home::File(path.clone())),
            ..Self::new(paths::stem(&path).into(), Pixels::File(path))
        }
    }

    /// The name of its file without the extension, or for an embedded one, what that is likely to have been.
    pub fn stem(&self) -> &str {
        match &self.home {
            Some(Home::File(path)) => paths::stem(path),
            _ => paths::stem(&self.name),
        }
    }

    /// Derives other pixels from its own.
    pub fn derive(&mut self, derive: impl FnOnce(Box<Pixels>) -> Pixels) {
        self.pixels = derive(Box::new(self.pixels.clone()));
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
            Self::Channel { source, .. }
            | Self::GreenFlipped { source }
            | Self::Dimmed { source, .. }
            | Self::Recolored { source, .. }
            | Self::Snowed { source, .. }
            | Self::Roughness { source, .. } => source.open(sources)?,
        }
        Ok(())
    }

    /// The bytes of its file, once that is open.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::File(_) => 0,
            Self::Encoded(blob) => blob.size,
            Self::Masked { opacity: source, .. }
            | Self::Channel { source, .. }
            | Self::GreenFlipped { source }
            | Self::Dimmed { source, .. }
            | Self::Recolored { source, .. }
            | Self::Snowed { source, .. }
            | Self::Roughness { source, .. } => source.stored_size(),
        }
    }

    /// One channel, or without one, all of them.
    pub fn channel(self, channel: Option<Channel>) -> Self {
        match channel {
            Some(channel) => Self::Channel { source: Box::new(self), channel },
            None => self,
        }
    }

    /// The file, unless these pixels are derived from others.
    pub fn file(&self, context: &Context) -> Result<Option<Blob>> {
        match self {
            Self::File(path) => context.open(path).map(Some),
            Self::Encoded(blob) => Ok(Some(*blob)),
            _ => Ok(None),
        }
    }

    /// As colour.
    pub fn decode(&self, context: &Context) -> Result<RgbaImage> {
        self.decode_as(context, Kind::Color)
    }

    /// Floating-point pixels come out as sRGB only if they are colour.
    pub fn decode_as(&self, context: &Context, kind: Kind) -> Result<RgbaImage> {
        let changed = |source: &Self, change: &dyn Fn([u8; 4]) -> [u8; 4]| {
            let mut image = source.decode_as(context, Kind::Data)?;
            image.pixels_mut().for_each(|texel| texel.0 = change(texel.0));
            Ok(image)
        };
        match self {
            Self::File(path) => Self::Encoded(context.open(path)?).decode_as(context, kind),
            Self::Encoded(blob) => read_picture(context, *blob, |bytes| bake_texture::decode_as(bytes, kind)),
            Self::Masked { color, opacity } => {
                let color = color.as_ref().map(|color| color.decode(context)).transpose()?;
                Ok(masked(color, opacity.decode_as(context, Kind::Data)?))
            }
            Self::Channel { source, channel } => changed(source, &|texel| {
                let value = texel[*channel as usize];
                [value, value, value, 255]
            }),
            Self::GreenFlipped { source } => changed(source, &|[r, g, b, a]| [r, 255 - g, b, a]),
            Self::Dimmed { source, peak } => match source.file(context)? {
                Some(file) => read_picture(context, file, |bytes| bake_texture::decode_dimmed(bytes, *peak)),
                None => source.decode(context),
            },
            Self::Recolored { source, gains } => Ok(dress::recolored(source.decode(context)?, *gains)),
            Self::Snowed { source, factor, share, patches } => {
                Ok(dress::snowed(source.decode(context)?, *factor, *share, *patches))
            }
            Self::Roughness { source, glossiness } => {
                changed(source, &|[.., gloss]| [255, (255.5 - f32::from(gloss) * glossiness) as u8, 0, 255])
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
    let has_alpha = opacity.pixels().any(|texel| texel[3] < 255);
    let value = |[r, g, b, a]: [u8; 4]| if has_alpha { a } else { r.max(g).max(b) };
    let [mut color, opacity] = [color, opacity].map(|image| match image.dimensions() == (width, height) {
        true => image,
        false => resize(&image, width, height, FilterType::Triangle),
    });
    color.pixels_mut().zip(opacity.pixels()).for_each(|(texel, opacity)| texel[3] = value(opacity.0));
    color
}
