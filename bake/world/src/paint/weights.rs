//! Makes the weight map of a tile, or of a whole terrain.

use super::canvas::Canvas;
use super::limit::GroundSet;
use super::painter::Painter;
use super::rules::Rules;
use crate::scatter::Occupancies;
use crate::terrain::{Bottom, Stain};
use bake_build::{Context, Result};
use bake_bundle::cover::Region;
use bake_bundle::ground::Ground;
use bake_bundle::paint::{Shares, WeightMap};
use glam::{Vec3, uvec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The share of light that the thickest forest leaves the ground.
const DARKEST: f32 = 0.45;
/// Less of a ground is not drawn.
const LEAST_SHARE: f32 = 0.02;

/// What darkens and tints the ground of one tier, and is the same all over it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shading {
    pub tier: usize,
    /// By ground, up to the bottom. Black for those that nothing tints, so that recolouring one paints nothing again.
    pub colors: Vec<Vec3>,
    pub tinted: GroundSet,
    /// If the terrain's own `texture` and `colors` are the bottom.
    pub bottom: Option<Bottom>,
    /// By layer and prototype.
    pub crowns: BTreeMap<String, Vec<Crown>>,
    /// By cover, in the order in which they are painted: its colour, and the grounds that it grows on.
    pub stains: Vec<(String, Stain, Vec3, Option<GroundSet>)>,
}

/// How a plant hides the sky from the ground around it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Crown {
    /// In metres.
    pub reach: f64,
    /// How many times over, at its pivot.
    depth: f32,
}

impl Crown {
    /// For a plant of `size`. What is low, or narrower than a `step` between samples, has none.
    pub fn new(size: Vec3, step: f64) -> Self {
        // In steps, so that retouching a branch paints nothing again.
        let rounded = |value: f32| libm::exp2f(0.25 * (4.0 * libm::log2f(value)).round());
        // A picture has no depth.
        let width = if size.z > 0.0 { size.x.min(size.z) } else { size.x };
        let crown =
            Self { reach: rounded(0.8 * width).into(), depth: rounded((0.6 * size.y / width).min(1.0)) };
        if size.y >= 1.0 && crown.reach >= 1.25 * step { crown } else { Self::default() }
    }
}

impl Shading {
    /// The layers whose plants it asks about, each with how far away.
    pub fn layers(&self) -> impl Iterator<Item = (&String, f64)> {
        self.crowns
            .iter()
            .map(|(name, crowns)| (name, crowns.iter().map(|crown| crown.reach).fold(0.0, f64::max)))
    }

    /// `outline` gives a cover's, unless it grows nowhere near.
    pub fn paint<'a>(
        &self,
        context: &Context,
        (rules, canvas): (&Rules, Canvas),
        grounds: &[Arc<Ground>],
        others: &Occupancies,
        outline: impl Fn(&str) -> Option<&'a Region> + Sync,
    ) -> Result<WeightMap> {
        let painter = Painter::new(context, rules, canvas.rect(), grounds, (others, Some(self.tier)))?;
        let bottom = self.bottom.as_ref().map(|bottom| bottom.load(context)).transpose()?;
        let (samples, weighted) = (canvas.samples(), rules.grounds.len());
        let row = |z: u32| {
            let corners = canvas.corners.map(|corner| corner.with_y(canvas.corners[0].y + z));
            let weigh = |(name, stain, color, on): &(String, Stain, Vec3, Option<GroundSet>)| {
                let weights = stain.weights(
                    outline(name)?,
                    &grounds[self.tier],
                    (canvas.size, canvas.squares),
                    corners,
                );
                Some((weights, *color, *on))
            };
            let stains: Vec<_> = self.stains.iter().filter_map(weigh).collect();
            let mut channels = vec![vec![128; samples.x as usize]; WeightMap::FIRST_WEIGHT + weighted];
            for x in 0..samples.x as usize {
                let at = canvas.place(uvec2(x as u32, z));
                let shares = painter.shares(at);
                for (channel, share) in channels[WeightMap::FIRST_WEIGHT..].iter_mut().zip(shares) {
                    channel[x] = (255.0 * share + 0.5) as u8;
                }
                let mut tinted = Shares::default();
                (0..self.colors.len())
                    .filter(|&ground| self.tinted.has(ground))
                    .for_each(|ground| tinted[ground] = shares[ground]);
                let share: f32 = tinted.iter().sum();
                if share < LEAST_SHARE {
                    continue;
                }
                let plain = self.blend(&tinted) / share;
                let mut color = plain;
                if let Some(bottom) = bottom.as_ref().filter(|_| shares[weighted] > 0.0) {
                    let own = bottom.color(at, painter.height(at), painter.gradient(at));
                    color += shares[weighted] / share * (own - self.colors[weighted]);
                }
                for (weights, stain, on) in &stains {
                    color = color.lerp(*stain, weights[x] * on.map_or(1.0, |on| on.growth(shares)));
                }
                let tint = (color + 1e-3) / (plain + 1e-3);
                (0..3).for_each(|channel| channels[channel][x] = WeightMap::tint_byte(tint[channel]));
            }
            channels
        };
        let rows: Vec<_> = (0..samples.y).into_par_iter().map(row).collect();
        let channel = |channel: usize| match channel {
            WeightMap::LIGHT => self.light(canvas, others),
            _ => Vec::from_iter(rows.iter().map(|row| &row[channel][..])).concat(),
        };
        Ok(WeightMap {
            samples,
            channels: (0..WeightMap::FIRST_WEIGHT + weighted).into_par_iter().map(channel).collect(),
        })
    }

    fn blend(&self, shares: &Shares) -> Vec3 {
        self.colors.iter().zip(shares).map(|(color, share)| color * share).sum()
    }

    fn light(&self, canvas: Canvas, others: &Occupancies) -> Vec<u8> {
        // Whole numbers, whose sum does not depend on the order of the plants.
        const STEPS: f32 = 256.0;
        let mut depths = vec![0u16; canvas.samples().element_product() as usize];
        for ((name, reach), crowns) in self.layers().zip(self.crowns.values()) {
            let plants = others
                .get(name)
                .into_iter()
                .flat_map(|layer| layer.standing(canvas.rect().grown(reach), Some(self.tier)));
            for (pivot, prototype) in plants {
                let Crown { reach, depth } = crowns[prototype as usize];
                let around = crate::scatter::Rect::centered(
                    pivot,
                    glam::DVec2::splat(reach + canvas.step().max_element()),
                );
                for (sample, at) in canvas.under(around).filter(|_| reach > 0.0) {
                    let inside = (1.0 - at.distance_squared(pivot) / (reach * reach)).max(0.0) as f32;
                    depths[sample] = depths[sample].saturating_add((STEPS * depth * inside * inside) as u16);
                }
            }
        }
        let bytes: [u8; 2048] = std::array::from_fn(|depth| {
            (255.0 * (DARKEST + (1.0 - DARKEST) * libm::expf(-(depth as f32) / STEPS)) + 0.5) as u8
        });
        depths.into_iter().map(|depth| bytes[usize::from(depth).min(bytes.len() - 1)]).collect()
    }
}
