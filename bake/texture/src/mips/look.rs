//! How part of a picture looks from afar: how much of it shows, and how bright that is.

use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;

use super::coverage::{BAND, Outline, keep_coverage, keep_coverage_with, least_passing};
use super::island::{SMALL, Shape};
use super::owners::Texels;
use super::{Frame, Rect, Size};
use crate::srgb;

/// How far brightness may stray, as a ratio, before a level is changed.
const BRIGHTNESS_SLACK: f32 = 1.03;

/// What a look is measured over.
#[derive(Clone)]
pub enum Area {
    Frame(Frame),
    Island(Arc<Shape>),
}

/// The look of one area at one cutoff, which is 0 for what is opaque.
#[derive(Clone)]
pub struct Look {
    pub area: Area,
    /// For each level, the texels that may change for its sake. A frame without any changes all of its own.
    pub texels: Arc<[Texels]>,
    pub cutoff: f32,
    pub coverage: f32,
    /// None if the texture is not colour, or nothing of it shows.
    pub brightness: Option<f32>,
}

impl Area {
    pub fn bounds(&self, level: Size) -> Rect {
        match self {
            Self::Frame(frame) => frame.at(level),
            Self::Island(shape) => shape.bounds(level),
        }
    }

    /// Whether it has enough samples in a level to be held to a few percent.
    pub fn is_measurable(&self, level: Size) -> bool {
        match self {
            Self::Frame(frame) => frame.at(level).shorter_side() >= 8,
            Self::Island(shape) => shape.texels(level) >= 4.0 && level.0.min(level.1) >= 8,
        }
    }

    fn coverage(&self, level: &RgbaImage, cutoff: f32) -> f32 {
        match self {
            _ if cutoff == 0.0 => 1.0,
            Self::Frame(frame) => Outline::new(level, frame.at(level.dimensions())).coverage(cutoff),
            Self::Island(shape) => shape.coverage(level, cutoff),
        }
    }

    fn brightness(&self, level: &RgbaImage, cutoff: f32) -> Option<f32> {
        match self {
            Self::Frame(frame) => brightness(level, frame.at(level.dimensions()), cutoff),
            Self::Island(shape) => shape.brightness(level, cutoff),
        }
    }
}

impl Look {
    pub fn new(level: &RgbaImage, area: Area, cutoff: f32, is_color: bool) -> Self {
        let brightness = is_color.then(|| area.brightness(level, cutoff)).flatten();
        Self { coverage: area.coverage(level, cutoff), area, texels: Arc::default(), cutoff, brightness }
    }

    /// The same area's look in another level.
    pub fn of(&self, level: &RgbaImage) -> Self {
        let found = Self::new(level, self.area.clone(), self.cutoff, self.brightness.is_some());
        Self { texels: self.texels.clone(), ..found }
    }

    /// Gives the area this look in `level`. False if it had it already.
    pub fn impose(&self, level: &mut RgbaImage) -> bool {
        let texels = self.texels.iter().find(|texels| texels.size == level.dimensions());
        if texels.is_some_and(|texels| texels.runs.is_empty()) {
            return false;
        }
        self.impose_coverage(level, texels) | self.impose_brightness(level, texels)
    }

    /// Changes the alpha of `texels`, or of the whole frame.
    pub fn impose_coverage(&self, level: &mut RgbaImage, texels: Option<&Texels>) -> bool {
        let Self { ref area, cutoff, coverage, .. } = *self;
        let Some(texels) = texels else {
            return keep_coverage(level, area.bounds(level.dimensions()), coverage, cutoff);
        };
        let shape = if let Area::Island(shape) = area { Some(shape) } else { None };
        let usual = shape.map_or(cutoff, |shape| shape.usual_cutoff(cutoff));
        let second = |level: &RgbaImage| shape?.grid_coverage(level, cutoff);
        cutoff > 0.0
            && keep_coverage_with(level, texels, coverage, usual, |at| area.coverage(at, cutoff), second)
    }

    /// Scales the colour until what passes is about as bright as it should be. In small levels only the densest
    /// foliage passes, and that is often the darkest; and an island's samples reach into its neighbours.
    fn impose_brightness(&self, level: &mut RgbaImage, texels: Option<&Texels>) -> bool {
        let (size, Some(target)) = (level.dimensions(), self.brightness) else { return false };
        let (slack, most) = match &self.area {
            Area::Island(shape) if self.cutoff == 0.0 && shape.texels(size) >= SMALL => return false,
            // It shares its texels with others, which would pay for it.
            Area::Island(shape) if shape.texels(size) < 1.0 => return false,
            Area::Island(_) => (1.02, 1.5),
            Area::Frame(_) => (BRIGHTNESS_SLACK, if texels.is_some() { 2.0 } else { f32::MAX }),
        };
        let Some(ratio) = self.area.brightness(level, self.cutoff).map(|found| target / found) else {
            return false;
        };
        if (1.0 / slack..=slack).contains(&ratio) {
            return false;
        }
        // Not all the way, so that what is right in the mean is changed no more than it must be.
        let rest = if texels.is_some() { 1.01 } else { slack };
        let gain = (ratio / ratio.clamp(1.0 / rest, rest)).clamp(1.0 / most, most);
        let table = srgb::LINEAR.map(|light| srgb::from_linear(light * gain));
        let scale = |texels: &mut [[u8; 4]]| {
            let values = texels.iter_mut().flat_map(|texel| &mut texel[..3]);
            values.for_each(|value| *value = table[usize::from(*value)]);
        };
        match texels {
            Some(texels) => {
                texels.runs.iter().for_each(|run| scale(&mut level.as_chunks_mut().0[run.clone()]))
            }
            None => self.area.bounds(size).rows_mut(level).with_min_len(BAND).for_each(scale),
        }
        true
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
