//! How large and how bright a tree looks.

use crate::srgb;
use image::RgbaImage;
use serde::Serialize;

/// Shares by which one picture exceeds another.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Mismatch {
    pub area: f32,
    pub brightness: f32,
}

/// Pixels covered, and the linear luminance of them all.
#[derive(Clone, Copy, Default)]
pub struct Appearance {
    area: f32,
    light: f32,
}

impl Appearance {
    pub fn of(picture: &RgbaImage) -> Self {
        let pixel = |pixel: &image::Rgba<u8>| {
            let ([r, g, b, _], area) = (pixel.0.map(srgb::to_linear), f32::from(pixel[3]) / 255.0);
            Self { area, light: area * (0.2126 * r + 0.7152 * g + 0.0722 * b) }
        };
        Self::sum(&picture.pixels().filter(|pixel| pixel[3] > 0).map(pixel).collect::<Vec<_>>())
    }

    pub fn area(self) -> f32 {
        self.area
    }

    pub fn sum(all: &[Self]) -> Self {
        Self { area: all.iter().map(|one| one.area).sum(), light: all.iter().map(|one| one.light).sum() }
    }

    /// With `area` more pixels, as bright as those of `like`.
    pub fn padded(self, area: f32, like: Self) -> Self {
        Self { area: self.area + area, light: self.light + like.light * area / like.area.max(1.0) }
    }

    pub fn against(self, other: Self) -> Mismatch {
        // The least amounts keep what is blank or black from dividing by zero.
        let area = |one: Self| one.area.max(1.0);
        let brightness = |one: Self| (one.light / area(one)).max(1e-3);
        Mismatch {
            area: area(self) / area(other) - 1.0,
            brightness: brightness(self) / brightness(other) - 1.0,
        }
    }
}

/// Degrees, evenly around.
pub fn yaws(sides: u32) -> impl Iterator<Item = f32> {
    (0..sides).map(move |side| 360.0 * side as f32 / sides as f32)
}

/// Whichever is further from zero.
pub fn further(a: f32, b: f32) -> f32 {
    if a.abs() > b.abs() { a } else { b }
}

pub fn worst(mismatches: impl Iterator<Item = Mismatch>) -> Mismatch {
    mismatches.fold(Mismatch::default(), |a, b| Mismatch {
        area: further(a.area, b.area),
        brightness: further(a.brightness, b.brightness),
    })
}

impl Mismatch {
    pub(super) fn exceeds(self, tolerance: f32) -> bool {
        self.area.abs().max(self.brightness.abs()) > tolerance
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:+.1}% in area and {:+.1}% in brightness", 100.0 * self.area, 100.0 * self.brightness)
    }
}
