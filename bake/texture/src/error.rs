//! Why an image cannot be baked. The caller adds the file's name.

use crate::MAX_SIDE;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("not an image in a known format")]
    UnknownFormat,
    #[error("damaged {format} image: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("unsupported {format} image: {cause}")]
    Unsupported { format: &'static str, cause: String },
    #[error("the image is {width}x{height} texels, and a side may be at most {MAX_SIDE}")]
    TooLarge { width: u32, height: u32 },
    #[error("the image has no texels")]
    Empty,
    #[error("atlas frame {index} is empty or lies outside the {width}x{height} image")]
    Frame { index: usize, width: u32, height: u32 },
    #[error("the heightmap is in colour, and its red is not the height")]
    HeightsInColor { is_dark: bool },
    #[error("the image has no alpha channel")]
    NoAlpha,
    #[error("encoding failed: {0}")]
    Encode(String),
}

impl Error {
    /// What the artist can do about it.
    pub fn hint(&self) -> Option<&'static str> {
        match self {
            Self::UnknownFormat => Some("save it as PNG, JPEG, WebP, KTX2, TGA, TIFF, BMP or EXR"),
            Self::Damaged { .. } | Self::Empty => Some("export or download the image again"),
            Self::Unsupported { .. } => Some("save it as a plain two-dimensional PNG"),
            Self::TooLarge { .. } => Some("scale the image down"),
            Self::Frame { .. } => Some("check the atlas's grid against the size of its image"),
            Self::HeightsInColor { is_dark: true } => {
                Some("if it is from Mapbox or MapTiler, add `encoding = \"terrain-rgb\"`; or save it in grey")
            }
            Self::HeightsInColor { is_dark: false } => {
                Some("if it is from Mapzen or AWS, add `encoding = \"terrarium\"`; or save it in grey")
            }
            Self::NoAlpha => Some("name another channel"),
            Self::Encode(_) => None,
        }
    }
}
