//! Bakes all covers of a landscape.

use super::action::{BakeOutline, BakeRegions};
use super::plan::CoverPlan;
use crate::layer::{BakeLayer, BakedLayer, Inputs, Occupancies};
use crate::paint::StoredWeights;
use crate::terrain::{Stain, StainedRegion, TerrainPlan};
use crate::tiling;
use bake_build::staging::Staging;
use bake_build::{Executor, Result};
use bake_bundle::VariantId;
use bake_bundle::cover::Cover;
use bake_plant::library::Library;
use bake_plant::swatch::Swatch;
use glam::Vec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// A vertex can only darken a texture. Up to this factor, the plants' own shade makes up for that.
const MOST_LIGHTER: f32 = 1.5;

pub struct BakedCover {
    /// Its batches are models.
    pub layer: BakedLayer,
    /// By tier.
    pub tiers: Vec<Cover>,
}

pub struct Covers<'a> {
    pub executor: &'a Executor<'a>,
    pub inputs: Inputs<'a>,
    pub library: &'a Library,
    pub plans: &'a BTreeMap<String, CoverPlan>,
}

/// By tier: each cover that colours the ground, with the colour of its vertices.
pub type Stains<'a> = Vec<Vec<(&'a String, Stain, Vec3)>>;

impl<'a> Covers<'a> {
    /// How far any is drawn, before a tier's bias.
    pub fn reach(&self) -> f32 {
        self.plans.values().filter_map(|plan| plan.layer.summary().draw_distance).fold(0.0, f32::max)
    }

    pub fn actions(&self) -> Vec<(&'a String, BakeLayer)> {
        self.plans.keys().map(|name| (name, self.action(name))).collect()
    }

    /// The thickest is painted first, since the others show through it. Adds to `notes` what the artist should know.
    pub fn stains(
        &self,
        terrain: Option<&TerrainPlan>,
        swatches: &BTreeMap<VariantId, Swatch>,
        notes: &mut Vec<String>,
    ) -> Result<Stains<'a>> {
        let of_tier = |tier: usize| {
            let stain = |(name, plan): (&'a String, &CoverPlan)| {
                let (stain, color) = plan.stain(tier, swatches)?;
                // Without its exclusions, so that a new path leaves the colour as it is.
                let region = || {
                    let mut layer = self.action(name);
                    (layer.settings.exclude, layer.landmarks) = Default::default();
                    self.executor
                        .run(name, BakeOutline { layer })
                        .map_err(|error| error.key(&["cover", name]))
                };
                let color = terrain?.vertex_color(self.executor, color, &stain, region);
                Some(color.map(|color| (name, stain, color)))
            };
            let mut stains: Vec<_> = self.plans.iter().filter_map(stain).collect::<Result<_>>()?;
            stains.sort_by(|a, b| b.1.depth.total_cmp(&a.1.depth));
            for (name, stain, color) in &mut stains {
                let lighter = color.dot(LUMINANCE);
                notes.extend((stain.depth > 1.0 && lighter > MOST_LIGHTER).then(|| {
                    format!("cover `{name}` is {lighter:.1} times as light as the terrain's texture, so its end will show: darken it with `tint.colors`")
                }));
                *color = color.min(Vec3::ONE);
            }
            Ok(stains)
        };
        (0..self.inputs.tiers.len()).map(of_tier).collect()
    }

    /// For a terrain without tiles.
    pub fn with_regions(&self, stains: Stains) -> Result<Vec<Vec<(Stain, Vec3, StainedRegion)>>> {
        let with_region = |(name, stain, color): (&String, _, _)| Ok((stain, color, self.outline(name)?));
        stains.iter().map(|tier| tier.iter().cloned().map(with_region).collect()).collect()
    }

    pub fn outline(&self, name: &str) -> Result<StainedRegion> {
        let layer = BakeLayer { on_ground: None, ..self.action(name) };
        self.executor.run(name, BakeOutline { layer }).map_err(|error| error.key(&["cover", name]))
    }

    /// `whole` is for a bundle without tiles, where each cover has a file in each tier.
    pub fn with_models(
        &self,
        whole: Option<(&Staging, &Occupancies, &[StoredWeights])>,
    ) -> Result<BTreeMap<String, BakedCover>> {
        let bake = |name: &String, plan: &CoverPlan| {
            let layer = tiling::models(self.executor, self.inputs, self.library, name, &plan.layer)?.0;
            let mut tiers = plan.tiers.clone();
            if let Some((staging, occupancies, weights)) = whole {
                let neighbours =
                    plan.layer.settings.neighbours().map(|(other, _)| (other.clone(), occupancies[other]));
                let layer = BakeLayer { neighbours: neighbours.collect(), ..self.action(name) };
                let weights = if layer.on_ground.is_some() { weights.to_vec() } else { Vec::new() };
                for (cover, region) in
                    tiers.iter_mut().zip(self.executor.run(name, BakeRegions { layer, weights })?)
                {
                    cover.file = region
                        .map(|region| staging.add_stored(self.executor, "cover", &region))
                        .transpose()?;
                }
            }
            Ok((name.clone(), BakedCover { layer, tiers }))
        };
        let keyed =
            |(name, plan)| bake(name, plan).map_err(|error: bake_build::Error| error.key(&["cover", name]));
        self.plans.par_iter().map(keyed).collect::<Vec<_>>().into_iter().collect()
    }

    /// Meshes are nothing to where it grows.
    fn action(&self, name: &str) -> BakeLayer {
        BakeLayer {
            geometry: BTreeMap::new(),
            bedding: Default::default(),
            ..self.plans[name].layer.action(self.inputs, &[], self.library)
        }
    }
}
