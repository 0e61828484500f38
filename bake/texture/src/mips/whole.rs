//! Keeps the coverage of a cut-out that is shown whole, wherever between its texels the samples fall.
//!
//! Measured on a regular grid alone, each leaf of a small level shrinks until it just holds the grid's samples.

use image::RgbaImage;

use super::island::Shape;
use super::look::{Area, Look};
use super::owners::Texels;
use crate::{Footprint, Wrap};

/// In a level of this many texels or more, the grid's samples are as good as any.
const LARGE: usize = 256 * 256;
/// The ratio by which the coverage on the grid gives way, where the two measures disagree.
const LEEWAY: f32 = 1.015;

/// The picture as one island.
pub struct Whole(Look);

impl Whole {
    pub fn new(source: &RgbaImage, wrap: [Wrap; 2], cutoff: f32) -> Self {
        let shape = Shape::new(&Footprint::whole().into(), 0, wrap, source, cutoff);
        Self(Look::new(source, Area::Island(shape.into()), cutoff, false))
    }

    /// `on_grid` is the look of the picture as one frame, which has the last word.
    pub fn impose(&self, on_grid: &Look, level: &mut RgbaImage) {
        let (mut aim, all) = (on_grid.clone(), 0..level.len() / 4);
        if all.len() < LARGE && on_grid.area.is_measurable(level.dimensions()) {
            self.0.impose_coverage(level, Some(&Texels { size: level.dimensions(), runs: vec![all] }));
            aim.coverage = on_grid.of(level).coverage.clamp(aim.coverage / LEEWAY, aim.coverage * LEEWAY);
        }
        aim.impose(level);
    }
}
