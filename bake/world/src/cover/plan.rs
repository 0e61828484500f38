//! A cover's checked settings, and what a loader is told of them.

use crate::catalog::EntryKind;
use crate::layer::{Inputs, LayerPlan, PlantSource};
use crate::scatter::{Amount, ScatterInputs, blame, squared_gradients};
use crate::terrain::{Extent, Stain};
use crate::values::Range;
use crate::{CoverSettings, Landmarks};
use bake_build::values::Positive;
use bake_build::{Error, Executor, Result};
use bake_bundle::VariantId;
use bake_bundle::cover::{Cover, CoverVariant, MAX_CELLS};
use bake_plant::swatch::Swatch;
use glam::Vec3;
use std::collections::BTreeMap;

/// A cover that hides less of the ground than this share leaves its colour alone.
const FAINTEST: f32 = 0.04;

/// A cover whose settings have been checked.
pub struct CoverPlan {
    pub layer: LayerPlan,
    /// By tier, without files.
    pub tiers: Vec<Cover>,
    /// For each of a cover's variants, its share of the plants.
    shares: Vec<f32>,
    ground_tint: f32,
}

impl CoverPlan {
    pub fn new(
        executor: &Executor,
        inputs: Inputs,
        terrain: Option<Extent>,
        landmarks: &Landmarks,
        name: &str,
        settings: &CoverSettings,
    ) -> Result<Self> {
        let layer = LayerPlan::new(executor, inputs, terrain, landmarks, name, &settings.as_layer())?;
        let variants = layer.variants();
        if let Some(flat) =
            inputs.catalog.iter().find(|one| one.kind == EntryKind::Picture && variants.contains(&one.id))
        {
            return Err(Error::new(format!(
                "`{}` is a picture, and cover is grown from 3D variants",
                flat.id
            ))
            .hint("scatter it in a `[layer]`")
            .key(&["variants"]));
        }
        let PlantSource::Scattered { inputs: scatter, .. } = &layer.source else {
            unreachable!("a cover is scattered")
        };
        let tiers: Vec<_> = (0..inputs.tiers.len()).map(|tier| describe(&layer, scatter, tier)).collect();
        let bias = inputs.draw_distance_biases.iter().copied().fold(0.0, f32::max);
        let draw_distance = layer.summary().biased(bias).draw_distance;
        if tiers[0].check(draw_distance).is_err() {
            let richest = (0..tiers.len()).max_by(|&a, &b| tiers[a].density.total_cmp(&tiers[b].density));
            let most = (tiers[0].cell * (MAX_CELLS / std::f64::consts::PI).sqrt() / f64::from(bias)).floor();
            let error =
                Error::new(format!("it is too dense to be grown to {} m", draw_distance.unwrap_or_default()))
                    .hint(format!(
                        "lower the `density`, or the `draw_distance` to {most}; `groves` crowd their plants"
                    ));
            return Err(blame(
                error,
                "density",
                Some(&settings.density),
                &inputs.tiers[richest.unwrap_or(0)],
            ));
        }
        let (mut left, mut shares) = (1.0, vec![0.0; tiers[0].variants.len()]);
        for (share, variant) in shares.iter_mut().zip(&tiers[0].variants).rev() {
            (*share, left) = ((left * variant.chance) as f32, left * (1.0 - variant.chance));
        }
        // Plants that keep near others grow in patches that no vertex would show.
        let ground_tint = settings.ground_tint.map_or(1.0, |share| share.0 as f32);
        let is_even = settings.keep_near.is_empty() && terrain.is_some();
        Ok(Self { layer, tiers, shares, ground_tint: if is_even { ground_tint } else { 0.0 } })
    }

    pub fn tints_ground(&self) -> bool {
        self.ground_tint > 0.0
    }

    /// What it does to the ground in a tier, and its linear colour. `swatches` has its variants if it tints.
    pub fn stain(&self, tier: usize, swatches: &BTreeMap<VariantId, Swatch>) -> Option<(Stain, Vec3)> {
        let cover = Some(&self.tiers[tier]).filter(|_| self.tints_ground())?;
        let (mut area, mut color) = (0.0, Vec3::ZERO);
        for (variant, share) in cover.variants.iter().zip(&self.shares).filter(|(variant, _)| !variant.hidden)
        {
            let swatch = swatches.get(&VariantId::parse(&variant.name)?)?;
            (area, color) = (area + share * swatch.area, color + share * swatch.area * swatch.color);
        }
        let [scale, stretch] = [cover.scale, cover.stretch].map(|[least, most]| 0.5 * (least + most) as f32);
        // In steps, so that retouching a leaf does not bake every tile again.
        let depth = libm::exp2f(
            0.25 * (4.0 * libm::log2f(cover.density as f32 * area * scale * scale * stretch)).round(),
        );
        let tint = cover.tint.as_ref().map_or(Vec3::ONE, |tint| tint.mean().as_vec3());
        let stain = Stain::new(cover, depth, self.ground_tint);
        (depth * self.ground_tint >= FAINTEST).then(|| (stain, (color / area * tint).min(Vec3::ONE)))
    }
}

fn describe(layer: &LayerPlan, inputs: &ScatterInputs, tier: usize) -> Cover {
    let settings = &layer.settings;
    let Amount::Density(densities) = &inputs.amount else { unreachable!("a cover has a density") };
    let groves = inputs.groves.map_or([1.0; 2], |groves| [groves.inside, groves.outside]);
    let mut sum = 0.0;
    let variant = |(prototype, weight): (u32, f32)| {
        sum += f64::from(weight);
        CoverVariant {
            name: layer.prototypes[prototype as usize].variant.to_string(),
            chance: f64::from(weight) / sum,
            // Rounded, so that it is short in JSON.
            foot: (f64::from(layer.bedding.reach(prototype as usize)) * 1e3).ceil() / 1e3,
            hidden: layer.prototypes[prototype as usize].is_hidden,
        }
    };
    let factors =
        |range: Option<Range<Positive>>| range.map_or([1.0; 2], |Range(least, most)| [least.0, most.0]);
    let cell = 1.0 / (densities.iter().fold(1e-8, |most, &density| density.max(most)) * groves[0]).sqrt();
    Cover {
        seed: layer.seed as u32,
        variants: inputs.shares.listed().map(variant).collect(),
        density: densities[tier],
        cell,
        spacing: settings.spacing().min(cell),
        center: inputs.area.center.into(),
        radii: inputs.area.radii.map(|radius| radius.min(Cover::NO_LIMIT)),
        altitude: settings
            .altitude
            .map_or([-Cover::NO_LIMIT, Cover::NO_LIMIT], |Range(least, most)| [least.0, most.0]),
        steepness: settings
            .slope
            .map_or([0.0, Cover::NO_LIMIT], squared_gradients)
            .map(|limit| limit.min(Cover::NO_LIMIT)),
        groves,
        scale: factors(settings.scale),
        stretch: factors(settings.stretch),
        yaw: settings.yaw.map_or([0.0, 360.0], |Range(least, most)| [least.0, most.0]),
        tilt: settings.tilt.map_or(0.0, |tilt| tilt.0),
        lean: settings.lean.map_or(0.0, |lean| lean.0),
        sink: settings.sink.map_or(0.0, |sink| sink.0),
        tint: settings.tint.as_ref().map(|tint| tint.resolved()),
        file: None,
    }
}
