//! Keeps a layer or a cover to some grounds.

use super::canvas::Canvas;
use super::painter::Painter;
use super::rules::Rules;
use crate::scatter::exclusion::ExclusionTree;
use crate::scatter::mask::{MaskBlocks, MaskSource};
use crate::scatter::{Rect, Surroundings};
use crate::terrain::ramp;
use bake_build::{Context, Result};
use bake_bundle::cover::{Mask, Region, Shapes, Texels};
use bake_bundle::paint::{Shares, WeightMap};
use glam::{DVec2, UVec2, uvec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A bit for each ground.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct GroundSet(pub u32);

#[derive(Clone, Serialize, Deserialize)]
pub struct GroundLimit<Mask = MaskSource> {
    pub grounds: GroundSet,
    /// The paths that are of those grounds, and those that are of others.
    pub paths: Shapes,
    pub other_paths: Shapes,
    /// A cover has none, and reads the weight map.
    pub rules: Rules<Mask>,
}

/// A layer's limit, ready to be asked.
pub struct OnGround<'a> {
    grounds: GroundSet,
    paths: ExclusionTree,
    other_paths: ExclusionTree,
    painter: Painter<'a>,
}

impl GroundSet {
    /// `members` says of each ground whether it is one.
    pub(super) fn of(members: impl Iterator<Item = bool>) -> Self {
        Self(members.zip(0..).map(|(is_member, ground)| u32::from(is_member) << ground).sum())
    }

    pub(super) fn has(self, ground: usize) -> bool {
        self.0 >> ground & 1 == 1
    }

    fn share(self, shares: Shares) -> f32 {
        (0..).zip(shares).filter(|&(ground, _)| self.has(ground)).map(|(_, share)| share).sum()
    }

    /// The share of a cover's plants that grow. They thin out where its grounds give way to others.
    pub(super) fn growth(self, shares: Shares) -> f32 {
        ramp(f64::from(self.share(shares)) - 0.55, 0.5)
    }
}

impl GroundLimit<MaskBlocks> {
    /// With nothing that cannot reach `rect`.
    pub fn within(&self, rect: Rect) -> GroundLimit {
        let [paths, other_paths] = [&self.paths, &self.other_paths].map(|shapes| shapes.within(rect));
        GroundLimit { grounds: self.grounds, paths, other_paths, rules: self.rules.within(rect) }
    }
}

impl GroundLimit {
    /// It answers for `rect`.
    pub fn load<'a>(
        &'a self,
        context: &Context,
        around: Surroundings<'a>,
        rect: Rect,
    ) -> Result<OnGround<'a>> {
        let painter = Painter::new(context, &self.rules, rect, around.grounds, (around.others, None))?;
        let [paths, other_paths] =
            [&self.paths, &self.other_paths].map(|shapes| ExclusionTree::new(shapes, rect));
        Ok(OnGround { grounds: self.grounds, paths, other_paths, painter })
    }

    /// A cover's `outline`, with a mask that is also black off its grounds. That is as fine as the finer of the two.
    pub fn masked(&self, outline: &Region, canvas: Canvas, weights: &WeightMap) -> Region {
        let rect = outline.rect.intersection(canvas.rect());
        if rect.is_empty() {
            return Region { rect, ..outline.clone() };
        }
        let own = outline.mask.as_ref();
        let of_canvas = (canvas.rect().min - 0.5 * canvas.step(), 1.0 / canvas.step());
        let finer = own.filter(|mask| mask.texels_per_metre.x > of_canvas.1.x);
        let (corner, texels_per_metre) = finer.map_or(of_canvas, |mask| (mask.corner, mask.texels_per_metre));
        let [first, last] = rect.corners().map(|at| ((at - corner) * texels_per_metre).as_uvec2());
        let (size, paths): (UVec2, _) = (last - first + 1, ExclusionTree::new(&self.paths, rect));
        let value = |index: u32| {
            let at = corner
                + ((first + uvec2(index % size.x, index / size.x)).as_dvec2() + 0.5) / texels_per_metre;
            let growth =
                if paths.contain(at) { 1.0 } else { self.grounds.growth(weights.shares(canvas.nearest(at))) };
            (growth * f32::from(own.map_or(255, |mask| mask.value(at))) + 0.5) as u8
        };
        let values: Vec<u8> = (0..size.element_product()).into_par_iter().map(value).collect();
        let texels = Texels { first, size, values: values.into() };
        let mut masked = Region { mask: Some(Mask { corner, texels_per_metre, texels }), ..outline.clone() };
        masked.excluded.capsules.extend(self.other_paths.within(rect).capsules);
        masked
    }
}

impl OnGround<'_> {
    pub fn allows(&self, at: DVec2) -> bool {
        self.paths.contain(at)
            || !self.other_paths.contain(at) && self.grounds.share(self.painter.shares(at)) >= 0.5
    }
}
