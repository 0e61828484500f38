//! A layer's limits as a loader is given them, to grow it as ground cover.

use super::mask::Mask;
use super::{Occupancies, Rect, Scatter};
use crate::paint::Canvas;
use bake_build::values::Positive;
use bake_build::{Context, Result};
use bake_bundle::cover::{Points, Region};
use bake_bundle::paint::WeightMap;
use std::collections::BTreeMap;

impl Scatter<'_> {
    /// What limits it in `rect` in any tier, apart from points.
    pub fn outline(&self, context: &Context, rect: Rect) -> Result<Region> {
        let (area, mask) = (&self.inputs.area, self.edits.mask.as_ref());
        let rect = rect.intersection(area.rect);
        let mask = mask.filter(|_| !rect.is_empty()).map(|mask| Mask::load(context, mask, area.canvas, rect));
        Ok(Region {
            rect,
            mask: mask.transpose()?.map(|mask| mask.cropped(rect)),
            excluded: self.edits.exclusions.within(rect),
            clear_of: Vec::new(),
            near_to: Vec::new(),
            groves: Points::default(),
        })
    }

    /// The part of `outline` that lies in `rect`, with the groves and the plants of `others` that reach into it.
    pub fn region(
        &self,
        outline: &Region,
        rect: Rect,
        (others, tier): (&Occupancies, usize),
        weights: Option<&(Canvas, WeightMap)>,
    ) -> Option<Region> {
        let on_ground = self.edits.on_ground.as_ref().zip(weights);
        let masked = on_ground.map(|(limit, (canvas, weights))| limit.masked(outline, *canvas, weights));
        let outline = masked.as_ref().unwrap_or(outline);
        let mut rect = rect.intersection(outline.rect);
        if rect.is_empty() {
            return None;
        }
        let plants = |name: &String, distance: f64, of_any_tier: bool| {
            let (other, reach) = (&others[name], rect.grown(distance));
            let counts = |level: u16| of_any_tier || level <= other.levels.levels[tier];
            let plants = other.places.iter().zip(&other.poorest);
            Points::new(
                plants.filter(|&(&at, &level)| reach.contains(at) && counts(level)).map(|(&at, _)| at),
                distance,
            )
        };
        let lists = |distances: &BTreeMap<String, Positive>, of_any_tier| -> Vec<_> {
            distances.iter().map(|(name, distance)| plants(name, distance.0, of_any_tier)).collect()
        };
        let (clear_of, mut near_to) =
            (lists(&self.settings.keep_clear, true), lists(&self.settings.keep_near, false));
        let landmarks = self.edits.near_points(rect).into_iter();
        near_to.extend(landmarks.map(|(points, reach)| Points::new(points.into_iter(), reach)));
        if !near_to.is_empty() {
            rect = rect.intersection(near_to.iter().map(Points::extent).collect());
        }
        let groves = self.inputs.groves.filter(|_| !rect.is_empty()).map(|groves| {
            Points::new(groves.middles(self.random, rect).all().iter().map(|middle| middle.0), groves.radius)
        });
        let region =
            Region { rect, clear_of, near_to, groves: groves.unwrap_or_default(), ..outline.clone() };
        (!region.is_bare()).then_some(region)
    }
}
