//! Colours as a manifest writes them.

use bake_build::values::SourcePath;
use bake_texture::srgb;
use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An sRGB colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub struct Color([u8; 3]);

impl Color {
    pub fn linear(self) -> Vec3 {
        self.0.map(srgb::to_linear).into()
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').unwrap_or(&text);
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, r, g, b]) if digits.len() == 6 && !digits.starts_with('+') => Ok(Self([r, g, b])),
            _ => Err(format!("`{text}` is not a colour: expected one such as \"#5a7d3a\"")),
        }
    }
}

impl From<Color> for String {
    fn from(Color([r, g, b]): Color) -> Self {
        format!("#{r:02x}{g:02x}{b:02x}")
    }
}

/// A colour if it begins with `#`, and otherwise the path of a picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub enum Paint {
    Color(Color),
    Picture(SourcePath),
}

impl TryFrom<String> for Paint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.starts_with('#') && !text.contains('.') {
            true => text.try_into().map(Self::Color),
            false => Ok(Self::Picture(text.try_into()?)),
        }
    }
}

impl From<Paint> for String {
    fn from(paint: Paint) -> Self {
        match paint {
            Paint::Color(color) => color.into(),
            Paint::Picture(path) => path.0,
        }
    }
}
