//! How a cut-out looks from afar: how much of it shows, and how bright that is.

use image::RgbaImage;
use rayon::prelude::*;

use super::coverage::{BAND, Outline, keep_coverage, least_passing};
use super::{Frame, Rect};
use crate::srgb;

/// How far brightness may stray, as a ratio, before a level is changed.
const BRIGHTNESS_SLACK: f32 = 1.03;

/// The look of one frame at one cutoff.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub frame: Frame,
    pub cutoff: f32,
    pub coverage: f32,
    /// None if the texture is not colour, or nothing of it shows.
    pub brightness: Option<f32>,
}

impl Look {
    pub fn new(level: &RgbaImage, frame: Frame, cutoff: f32, is_color: bool) -> Self {
        let rect = frame.at(level.dimensions());
        let brightness = is_color.then(|| brightness(level, rect, cutoff)).flatten();
        Self { frame, cutoff, coverage: Outline::new(level, rect).coverage(cutoff), brightness }
    }

    /// The same frame's look in another level.
    pub fn of(&self, level: &RgbaImage) -> Self {
        Self::new(level, self.frame, self.cutoff, self.brightness.is_some())
    }

    /// Gives the frame this look in `level`.
    pub fn impose(&self, level: &mut RgbaImage) {
        let rect = self.frame.at(level.dimensions());
        keep_coverage(level, rect, self.coverage, self.cutoff);
        if let Some(brightness) = self.brightness {
            keep_brightness(level, rect, brightness, self.cutoff);
        }
    }
}

/// The mean luminance of the texels that pass the alpha test, if any do.
fn brightness(image: &RgbaImage, rect: Rect, cutoff: f32) -> Option<f32> {
    let least = least_passing(cutoff);
    // Whole numbers add up the same in any order.
    let light = srgb::LINEAR.map(|light| (light * 65536.0) as u64);
    // A sample of the rows does for a large image. An odd step keeps clear of regular patterns.
    let rows = rect.rows(image).step_by((rect.height / 128) | 1).with_min_len(BAND);
    let sum_row = |row: &[[u8; 4]]| {
        row.iter().filter(|texel| texel[3] >= least).fold([0; 2], |[sum, count], texel| {
            let [r, g, b, _] = texel.map(|value| light[usize::from(value)]);
            [sum + 54 * r + 183 * g + 19 * b, count + 1]
        })
    };
    let [sum, count] = rows.map(sum_row).reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    (sum > 0).then(|| sum as f32 / (count << 24) as f32)
}

/// Scales the colour within `rect` until what passes is about as bright as `target`. In small levels only the
/// densest foliage passes, and that is often the darkest.
fn keep_brightness(image: &mut RgbaImage, rect: Rect, target: f32, cutoff: f32) {
    let Some(ratio) = brightness(image, rect, cutoff).map(|brightness| target / brightness) else { return };
    let gain = ratio / ratio.clamp(1.0 / BRIGHTNESS_SLACK, BRIGHTNESS_SLACK);
    if gain != 1.0 {
        let table = srgb::LINEAR.map(|light| srgb::from_linear(light * gain));
        rect.rows_mut(image).with_min_len(BAND).for_each(|row| {
            row.iter_mut()
                .flat_map(|texel| &mut texel[..3])
                .for_each(|value| *value = table[usize::from(*value)]);
        });
    }
}
