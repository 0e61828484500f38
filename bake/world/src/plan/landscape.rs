//! Carries out a plan, whole or in tiles.

use super::{Plan, shown};
use crate::catalog::{Entry, EntryKind};
use crate::cover::{BakedCover, Covers};
use crate::layer::{self, BakedLayer, LayerPlan};
use crate::paint::{self, PaintPlan, StoredWeights};
use crate::planting::Planting;
use crate::terrain::{CutTiers, Heights};
use crate::tiling::{TiledTier, Tiler};
use crate::{TierBatches, water};
use bake_build::staging::Staging;
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::VariantId;
use bake_plant::library::Library;
use bake_plant::swatch::Swatch;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The baked ground and layers. With tiles, their batches are models.
#[derive(Default)]
pub struct Landscape {
    /// Absent without a terrain.
    pub cells: Option<Stored<TierBatches>>,
    /// By tier. Empty without a terrain, and with tiles.
    pub heights: Vec<Stored<Heights>>,
    pub layers: BTreeMap<String, BakedLayer>,
    pub covers: BTreeMap<String, BakedCover>,
    /// By tier: a batch for each water.
    pub water: Option<Stored<TierBatches>>,
    /// By tier. Empty without tiles.
    pub tiles: Vec<TiledTier>,
    /// By tier. Empty unless the terrain is painted.
    pub weights: Vec<StoredWeights>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

impl Plan<'_> {
    /// `library` has every variant of [`Self::used`], and `swatches` of [`Self::tinting`]. Tiles go straight to `staging`.
    pub fn bake(
        &self,
        executor: &Executor,
        staging: &Staging,
        library: &Library,
        swatches: &BTreeMap<VariantId, Swatch>,
    ) -> Result<Landscape> {
        let (rows, inputs) = (self.atlas_rows(executor, library)?, self.inputs);
        let plans: BTreeMap<_, _> = self.layers.iter().chain(&rows).collect();
        let terrain = self.terrain.as_ref();
        let whole =
            terrain.filter(|_| inputs.tile_size.is_none() || plans.values().any(|plan| plan.is_counted()));
        let heights = whole.map(|terrain| terrain.bake_heights(executor, inputs.encoding));
        let (heights, mut notes) = heights.transpose()?.unwrap_or_default();
        let covers = Covers { executor, inputs, library, plans: &self.covers };
        let stains = covers.stains(terrain, swatches, &mut notes)?;
        let water = water::bake(executor, inputs, &self.landmarks.waters)?;
        let (stains, painted_stains) = match self.paint {
            Some(_) => (vec![Vec::new(); inputs.tiers.len()], stains),
            None => (stains, Vec::new()),
        };
        let shading = |paint: &PaintPlan, tier, step| {
            paint.shading((tier, step), &plans, library, (&covers, &painted_stains))
        };
        let Some(tile_size) = inputs.tile_size else {
            let canvases = self.paint.iter().flat_map(|paint| {
                let canvases = inputs.texture_limits.iter().map(|&limit| paint.canvas(limit)).enumerate();
                canvases.map(move |(tier, canvas)| {
                    (paint, shading(paint, tier, canvas.step().max_element()), canvas)
                })
            });
            let canvases = Vec::from_iter(canvases);
            let asked =
                canvases.iter().flat_map(|(paint, shading, _)| paint.rules.layers().chain(shading.layers()));
            let of_grounds = Vec::from_iter(asked.map(|(name, _)| name));
            let cells = || {
                let stains = covers.with_regions(stains)?;
                terrain
                    .map(|terrain| terrain.bake_cells(executor, &heights, stains, inputs.encoding))
                    .transpose()
            };
            let (cells, layers) = rayon::join(cells, || {
                layer::bake_all(executor, inputs, &plans, &heights, library, &of_grounds)
            });
            let (cells, (layers, occupancies)) = (cells?, layers?);
            notes.extend(layers.values().filter_map(|layer| layer.note.clone()));
            let weights = canvases.into_par_iter().map(|(paint, shading, canvas)| {
                paint.bake_whole(&covers, (shading, canvas), &heights, &occupancies)
            });
            let weights = Error::gather(weights.collect::<Vec<_>>())?;
            let covers = covers.with_models(Some((staging, &occupancies, &weights)))?;
            return Ok(Landscape {
                cells,
                heights,
                layers,
                covers,
                water,
                tiles: Vec::new(),
                weights,
                notes,
            });
        };

        let ground = terrain.map(|terrain| terrain.cut(executor, tile_size, inputs.encoding)).transpose()?;
        let waves = layer::waves(&plans).into_iter().map(|wave| {
            wave.into_iter().map(|(name, plan)| (name, plan.action(inputs, &heights, library))).collect()
        });
        let planting = Planting::new(executor, waves.collect(), covers.actions(), tile_size)?;
        let cuts = ground.iter().flat_map(CutTiers::by_tier).collect();
        let cover_reach = covers.reach();
        let paint = self.paint.as_ref().map(|plan| {
            (
                plan,
                (0..inputs.tiers.len())
                    .map(|tier| shading(plan, tier, paint::tiles::step(tile_size)))
                    .collect(),
            )
        });
        let tiler = Tiler {
            paint,
            executor,
            staging,
            inputs,
            library,
            plans,
            planting: &planting,
            cuts,
            tile_size,
            stains,
            cover_reach,
        };
        let (layers, tiles) = tiler.bake()?;
        let of_tiles = tiles.iter().flat_map(|tier| &tier.notes);
        notes.extend(
            ground.iter().flat_map(|ground| &ground.notes).chain(&planting.notes).chain(of_tiles).cloned(),
        );
        Ok(Landscape {
            cells: ground.map(|ground| ground.sketches),
            heights: Vec::new(),
            layers,
            covers: covers.with_models(None)?,
            water,
            weights: tiles.iter().filter_map(|tier| tier.weights.clone()).collect(),
            tiles,
            notes,
        })
    }

    /// With no layer in the manifest, each atlas's trees stand in a row, behind the packs.
    fn atlas_rows(&self, executor: &Executor, library: &Library) -> Result<BTreeMap<String, LayerPlan>> {
        let width = |entry: &&Entry| {
            let views =
                library.variants[&entry.id].geometry.billboard.iter().flat_map(|billboard| &billboard.views);
            views.map(|view| 2.0 * f64::from(view.extent()[1].x)).fold(0.0, f64::max)
        };
        let (mut rows, mut back) = (BTreeMap::new(), 0.0);
        for (name, entries) in shown(self.inputs, |kind| kind == EntryKind::Picture) {
            let step = entries.iter().map(width).fold(0.0, f64::max);
            back += if rows.is_empty() && self.layers.is_empty() { 0.0 } else { 2.0 * step };
            rows.insert(
                name.into(),
                LayerPlan::of_atlas(executor, self.inputs, name, &entries, [step, back])?,
            );
        }
        Ok(rows)
    }
}
