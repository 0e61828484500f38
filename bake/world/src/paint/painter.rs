//! Works out how much of each ground lies at a place.

use super::rules::{Band, Keep, Limits, Rules};
use crate::path::Edge;
use crate::random::Random;
use crate::scatter::exclusion::ExclusionTree;
use crate::scatter::mask::Mask;
use crate::scatter::{Neighbours, Occupancies, Rect};
use crate::terrain::ramp;
use bake_build::{Context, Result};
use bake_bundle::ground::Ground;
use bake_bundle::paint::{MAX_GROUNDS, Shares};
use glam::{DVec2, dvec2};
use std::cell::LazyCell;
use std::sync::Arc;

pub struct Painter<'a> {
    ground: &'a Ground,
    square: DVec2,
    brushes: Vec<Brush<'a>>,
}

struct Brush<'a> {
    limits: &'a Limits,
    mask: Option<Mask>,
    exclusions: ExclusionTree,
    edges: Vec<(Edge, Keep)>,
    plants: Vec<(Neighbours, Keep)>,
}

impl<'a> Painter<'a> {
    /// It answers for `rect`, and `grounds` must for a square beyond. All tiers are painted by the finest of those.
    /// The plants of `tier` count, or without one those of any.
    pub fn new(
        context: &Context,
        rules: &'a Rules,
        rect: Rect,
        grounds: &'a [Arc<Ground>],
        (others, tier): (&Occupancies, Option<usize>),
    ) -> Result<Self> {
        let ground =
            grounds.iter().max_by_key(|ground| ground.squares().max_element()).expect("there is a terrain");
        let plants = |(name, keep): &(String, Keep)| {
            let places =
                others.get(name).into_iter().flat_map(|layer| layer.standing(rect.grown(keep.reach()), tier));
            (Neighbours::of(places.map(|(at, _)| at), keep.reach()), *keep)
        };
        let brushes = rules.grounds.iter().map(|rule| {
            Ok(Brush {
                limits: &rule.limits,
                mask: rule
                    .mask
                    .as_ref()
                    .map(|mask| Mask::load_around(context, mask, rules.terrain, rect))
                    .transpose()?,
                exclusions: ExclusionTree::new(&rule.exclusions, rect),
                edges: rule
                    .edges
                    .iter()
                    .map(|(shapes, keep)| (Edge::new(shapes, keep.reach()), *keep))
                    .collect(),
                plants: rule.limits.layers.iter().map(plants).collect(),
            })
        });
        let square = ground.rect().size() / ground.squares().as_dvec2();
        Ok(Self { ground, square, brushes: brushes.collect::<Result<_>>()? })
    }

    pub fn height(&self, at: DVec2) -> f64 {
        self.ground.surface(at).height
    }

    /// Over a square's width, since that of the triangle would paint facets.
    pub fn gradient(&self, at: DVec2) -> DVec2 {
        let rect = self.ground.rect();
        DVec2::from([0, 1].map(|axis| {
            let step = 0.5 * DVec2::AXES[axis] * self.square;
            let (before, after) = ((at - step).max(rect.min), (at + step).min(rect.max));
            (self.height(after) - self.height(before)) / (after - before)[axis].max(1e-9)
        }))
    }

    /// The bottom's follows those of the rules.
    pub fn shares(&self, at: DVec2) -> Shares {
        let height = LazyCell::new(|| self.height(at));
        let slope = LazyCell::new(|| f64::from(libm::atanf(self.gradient(at).length() as f32).to_degrees()));
        let (mut shares, mut left, mut first) = ([0.0; MAX_GROUNDS], 1.0, 0);
        for equals in self.brushes.chunk_by(|a, b| a.limits.rank == b.limits.rank) {
            let own = &mut shares[first..first + equals.len()];
            first += equals.len();
            if left > 0.0 {
                own.iter_mut()
                    .zip(equals)
                    .for_each(|(share, brush)| *share = brush.cover(at, || *height, || *slope));
                let sum: f32 = own.iter().sum();
                own.iter_mut().for_each(|share| *share *= left / sum.max(1.0));
                left *= 1.0 - sum.min(1.0);
            }
        }
        shares[first] = left;
        shares
    }
}

impl Brush<'_> {
    /// How far it hides what is under it. The cheapest limits come first.
    fn cover(&self, at: DVec2, height: impl Fn() -> f64, slope: impl Fn() -> f64) -> f32 {
        let Limits { seed, altitude, slope: slopes, ring, .. } = *self.limits;
        let within = |band: Band, value: f64, wavelength: f64| {
            let depth = (value - band.ends[0]).min(band.ends[1] - value);
            // Nature draws no contour lines.
            let waver = if depth.abs() < band.fade { band.fade * waver(seed, at / wavelength) } else { 0.0 };
            ramp(depth + waver, band.fade)
        };
        let limits: [&dyn Fn() -> f32; 6] = [
            &|| ring.map_or(1.0, |(center, band)| within(band, at.distance(center), 4.0 * band.fade)),
            &|| self.mask.as_ref().map_or(1.0, |mask| mask.blended(at)),
            &|| altitude.map_or(1.0, |band| within(band, height(), 6.0 * band.fade)),
            &|| slopes.map_or(1.0, |band| within(band, slope(), 24.0)),
            &|| f32::from(!self.exclusions.contain(at)),
            &|| self.kept(at),
        ];
        limits.iter().fold(1.0, |cover, limit| if cover > 0.0 { cover * limit() } else { 0.0 })
    }

    /// By `keep_near` and `keep_clear`.
    fn kept(&self, at: DVec2) -> f32 {
        let edges = self.edges.iter().map(|(edge, keep)| (edge.distance(at), keep));
        let plants = self.plants.iter().map(|(plants, keep)| {
            (plants.nearest(at).map_or(keep.reach(), |(place, _)| place.distance(at)), keep)
        });
        let (mut near, mut clear) = (None::<f32>, 1.0);
        for (distance, keep) in edges.chain(plants) {
            let inside = ramp(keep.distance - distance, keep.fade());
            match keep.is_near {
                true => near = Some(near.unwrap_or(0.0).max(inside)),
                false => clear *= 1.0 - inside,
            }
        }
        near.unwrap_or(1.0) * clear
    }
}

/// Smooth noise from -0.5 to 0.5, with features of about one unit and of a third.
fn waver(seed: u64, at: DVec2) -> f64 {
    let octave = |at: DVec2| {
        let (cell, corner) = (at.floor(), |cell: DVec2| Random(seed).at(cell).unit() - 0.5);
        let share = (at - cell).map(|t| t * t * (3.0 - 2.0 * t));
        let row =
            |z: f64| corner(cell + dvec2(0.0, z)) * (1.0 - share.x) + corner(cell + dvec2(1.0, z)) * share.x;
        row(0.0) * (1.0 - share.y) + row(1.0) * share.y
    };
    0.65 * octave(at) + 0.35 * octave(3.1 * dvec2(at.y, -at.x))
}
