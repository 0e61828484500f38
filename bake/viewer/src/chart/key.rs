//! Colours that stand for things, and the cards that say for what.

use crate::text;
use bake_bundle::reader::Scene;
use image::{RgbaImage, imageops};

/// The sRGB colour of one of several grounds or layers. Those near each other in number are far apart in hue.
pub fn marker(index: usize) -> [u8; 4] {
    let (hue, light) = (index as f32 * 0.381_966, [235.0, 150.0, 195.0][index / 5 % 3]);
    let channel =
        |shift: f32| (20.0 + light * (0.5 + 0.5 * ((hue + shift) * std::f32::consts::TAU).cos())) as u8;
    [channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0), 255]
}

/// A title, and under it a line for each colour.
pub fn card(title: &str, entries: &[([u8; 4], String)]) -> RgbaImage {
    let lines = entries.iter().map(|(_, name)| format!("\n  {}", name.replace(char::is_control, "?")));
    let mut card = text::card(&(title.replace(char::is_control, "?") + &String::from_iter(lines)));
    for ((color, _), line) in entries.iter().zip(1..) {
        let swatch = RgbaImage::from_pixel(10, 9, (*color).into());
        imageops::replace(
            &mut card,
            &swatch,
            text::MARGIN.into(),
            (text::MARGIN + line * text::CELL[1] + 1).into(),
        );
    }
    card
}

pub fn grounds_key(scene: &Scene) -> RgbaImage {
    let grounds = scene.paint().into_iter().flat_map(|(_, paint)| &paint.grounds);
    let entries =
        Vec::from_iter(grounds.enumerate().map(|(index, ground)| (marker(index), ground.name.clone())));
    card(if entries.is_empty() { "the manifest has no [ground]" } else { "grounds" }, &entries)
}
