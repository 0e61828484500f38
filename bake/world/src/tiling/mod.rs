//! A streamed world: the models for each tier's glTF, and its tiles. See [`bake_bundle::tiles`].

mod horizon;
mod stains;
mod tile;
mod tree;

use crate::layer::{BakeLayer, BakedLayer, Inputs, LayerPlan};
use crate::paint::{PaintPlan, Shading, StoredWeights, tiles as painted};
use crate::placed::Usage;
use crate::planting::Planting;
use crate::terrain::{Cut, Stain};
use crate::{Batch, LayerSettings};
use bake_build::staging::{MadeFrom, Staging};
use bake_build::{Action, Context, Error, Executor, Result, Stored};
use bake_bundle::collider::Collider;
use bake_bundle::tiles::{Directory, Grid, Model, Terrain};
use bake_bundle::{Aabb, streaming};
use bake_plant::library::Library;
use glam::{DVec2, Quat, Vec3};
use horizon::Stand;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
pub use tile::Rising;
use tile::{Layout, Tally};
use tree::Tree;

/// One tier's tiles, which are in the bundle already.
pub struct TiledTier {
    /// The directory's.
    pub file: String,
    pub tile_files: Vec<String>,
    /// Around all that the tiles hold.
    pub bounds: Aabb<Vec3>,
    /// Of that and every tile.
    pub download_bytes: u64,
    /// The most that is loaded at once.
    pub gpu_bytes: u64,
    /// For each node of the tier's glTF.
    pub totals: Vec<Totals>,
    /// Of the whole terrain, coarsely, if it is painted.
    pub weights: Option<StoredWeights>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

/// What a whole world has of one model.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub plants: u64,
    pub colliders: u64,
    /// For the ground: its triangles at the finest level.
    pub triangles: Option<u64>,
    /// In tiles.
    pub bytes: u64,
}

#[derive(Serialize, Deserialize)]
struct BakeModels {
    layer: BakeLayer,
}

impl Action for BakeModels {
    const STAGE: &'static str = "models";
    /// By prototype.
    type Output = Stored<Vec<Vec<Batch>>>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        context.put(self.layer.batcher(context)?.models())
    }
}

/// A layer's models, by prototype.
type Models = Arc<Vec<Vec<Batch>>>;

/// A layer whose batches are its models, and those.
pub fn models(
    executor: &Executor,
    inputs: Inputs,
    library: &Library,
    name: &str,
    plan: &LayerPlan,
) -> Result<(BakedLayer, Models)> {
    // Where its plants stand is nothing to its models.
    let layer = plan.action(inputs, &[], library);
    let settings = LayerSettings { exclude: Vec::new(), remove: Vec::new(), ..layer.settings.clone() };
    let stored = executor.run(
        name,
        BakeModels { layer: BakeLayer { settings, landmarks: Default::default(), on_ground: None, ..layer } },
    )?;
    let models = executor.load(stored)?;
    let batches = Arc::new(vec![models.concat(); inputs.tiers.len()]);
    Ok((plan.baked(library, batches, stored.blob), models))
}

pub struct Tiler<'a> {
    pub executor: &'a Executor<'a>,
    pub staging: &'a Staging,
    pub inputs: Inputs<'a>,
    pub library: &'a Library,
    pub plans: BTreeMap<&'a String, &'a LayerPlan>,
    pub planting: &'a Planting,
    /// By tier, and empty without a terrain.
    pub cuts: Vec<&'a Cut>,
    pub tile_size: f64,
    /// By tier: the covers that colour the ground, in the order in which they are painted.
    pub stains: Vec<Vec<(&'a String, Stain, Vec3)>>,
    /// With each tier's shading. That has the stains, and `stains` then has none.
    pub paint: Option<(&'a PaintPlan, Vec<Shading>)>,
    /// How far cover is drawn.
    pub cover_reach: f32,
}

impl Tiler<'_> {
    /// The layers, whose batches are their models, and each tier's tiles.
    pub fn bake(&self) -> Result<(BTreeMap<String, BakedLayer>, Vec<TiledTier>)> {
        let models = self.plans.par_iter().map(|(&name, plan)| {
            let baked = models(self.executor, self.inputs, self.library, name, plan);
            let (layer, models) = baked.map_err(|error| error.key(&["layer", name]))?;
            Ok(((name.clone(), layer), models))
        });
        let (layers, models): (_, Vec<_>) = Error::gather(models.collect::<Vec<_>>())?.into_iter().unzip();
        let tiers = (0..self.inputs.tiers.len()).into_par_iter().map(|tier| self.bake_tier(tier, &models));
        let tiers = tiers.collect::<Vec<_>>().into_iter().collect::<Result<_>>();
        Ok((layers, tiers?))
    }

    fn bake_tier(&self, tier: usize, models: &[Models]) -> Result<TiledTier> {
        let (executor, cut, grid) = (self.executor, self.cuts.get(tier), self.grid(tier));
        let (candidates, top_level) = tree::candidates(&grid, &self.planting.regions())?;
        let (layout, mut far) = self.layout(tier, &grid, top_level, models);
        let roots = candidates.iter().copied().filter(|tile| tile.level == top_level).collect();
        let tree = Tree {
            executor,
            staging: self.staging,
            planting: self.planting,
            paint: self.paint.as_ref().map(|(plan, shadings)| (*plan, &shadings[tier])),
            cuts: &self.cuts,
            tier_name: &self.inputs.tiers[tier],
            layout: executor.context().put(layout)?,
            grid: &grid,
            candidates,
            grounds: cut.iter().flat_map(|cut| cut.sections.iter().copied()).collect(),
        };
        let mut baked = tree.bake(roots)?;
        let mut tallies = vec![Tally::default(); far.len()];
        for &root in &baked.rising {
            executor.load(root)?.tallies.iter().for_each(|(&model, tally)| tallies[model].merge(tally));
        }

        let (mut totals, mut bounds) = (Vec::new(), Aabb::<Vec3>::EMPTY);
        if let Some(Cut { terrain, heights: [low, high], .. }) = cut {
            let triangles = Some(2 * terrain.squares.as_u64vec2().element_product());
            totals.push(Totals { triangles, bytes: tallies[0].bytes, ..Totals::default() });
            let half = 0.5 * terrain.size;
            bounds = Aabb { min: Vec3::new(-half.x, *low, -half.y), max: Vec3::new(half.x, *high, half.y) };
        }
        for batch in models.iter().flat_map(|layer| layer.iter().flatten()) {
            let (tally, model) = (&tallies[totals.len()], &mut far[totals.len()]);
            model.max_scale = tally.max_scale;
            let reach = batch.bounds.max.max(-batch.bounds.min).length() * tally.max_scale;
            bounds = tally.pivots.map_or(bounds, |pivots| bounds.union(pivots.grown(reach)));
            totals.push(Totals::of(batch, tally));
        }

        baked.entries.sort_by_key(|(entry, _)| entry.id());
        let (tiles, blobs): (_, Vec<_>) = baked.entries.into_iter().unzip();
        let files: BTreeMap<_, _> = blobs.into_iter().map(|blob| (blob.hash, blob.size)).collect();
        let bounds = bounds.or_origin().corners().map(Into::into);
        let join = |(terrain, layout)| {
            let action = painted::JoinRoots { terrain, layout, roots: baked.rising.clone() };
            executor.run(&format!("terrain in {}", self.inputs.tiers[tier]), action)
        };
        let weights = grid
            .terrain
            .clone()
            .and_then(|terrain| Some((terrain.clone(), terrain.weights?)))
            .map(join)
            .transpose()?;
        let mut directory = Directory { grid: grid.clone(), bounds, models: far, tiles };
        if let Some(terrain) = &mut directory.grid.terrain {
            terrain.palette.extend(self.stains[tier].iter().map(|(_, _, color)| color.to_array()));
        }
        let json = serde_json::to_vec(&directory).expect("the directory serialises");
        Ok(TiledTier {
            file: self.staging.add_data("json", &json, &MadeFrom::from_iter(files.keys().copied()))?,
            // In the store like the tiles, so that an action can read the world back.
            download_bytes: executor.context().put_bytes(json.into())?.size + files.values().sum::<u64>(),
            gpu_bytes: streaming::most_gpu_bytes(&directory),
            bounds: directory.bounds.map(Vec3::from).into_iter().collect(),
            tile_files: directory.tiles.into_iter().map(|entry| entry.file).collect(),
            totals,
            weights,
            notes: baked.notes,
        })
    }

    fn grid(&self, tier: usize) -> Grid {
        let terrain = self.cuts.get(tier).map(|cut| Terrain {
            weights: self.paint.as_ref().map(|(plan, _)| painted::layout(&cut.terrain, plan.channels())),
            ..cut.terrain.clone()
        });
        let (origin, tile_size) =
            terrain.as_ref().map_or((DVec2::ZERO, DVec2::splat(self.tile_size)), |terrain| {
                let square = terrain.size.as_dvec2() / terrain.squares.as_dvec2();
                (terrain.rect().min, square * f64::from(terrain.tile_squares))
            });
        let cover_reach = self.cover_reach * self.inputs.draw_distance_biases[tier];
        Grid { origin, tile_size, range: Grid::least_range(tile_size, 0.0).max(cover_reach), terrain }
    }

    /// Also gives how far each model is drawn.
    fn layout(&self, tier: usize, grid: &Grid, top_level: u32, models: &[Models]) -> (Layout, Vec<Model>) {
        let (first, bias) = (usize::from(grid.terrain.is_some()), self.inputs.draw_distance_biases[tier]);
        let (mut far, mut levels, mut ranges) =
            (vec![Model::default(); first], vec![Vec::new(); first], BTreeMap::new());
        for ((&name, plan), models) in self.plans.iter().zip(models) {
            let (layer, density) =
                (plan.summary().biased(bias), plan.density(tier, self.planting.listed_area(name)));
            let prototypes = plan.prototypes.iter().zip(plan.usages(tier)).zip(models.iter());
            let own = prototypes.map(|((prototype, Usage { count, max_scale }), models)| {
                if prototype.is_hidden {
                    return far.len()..far.len();
                }
                let variant = &self.library.variants[&prototype.variant].summary;
                let triangles = variant.triangles.last().copied().filter(|_| !prototype.merged).unwrap_or(2);
                let size = f64::from(variant.size.max_element() * max_scale);
                let count = count * plan.prototypes.len() as f64;
                let model = Stand { layer: &layer, density, count, size, triangles, bias: bias.into() }
                    .model(grid.range);
                let level = |limit: f32| {
                    (0..top_level).take_while(|&level| limit > grid.range_of(level)).count() as u32
                };
                levels.extend(models.iter().map(|_| model.max_distances(&layer).map(level).to_vec()));
                far.extend(models.iter().map(|_| model));
                far.len() - models.len()..far.len()
            });
            ranges.insert(name.clone(), own.collect());
        }
        let stains =
            self.stains[tier].iter().map(|(name, stain, _)| ((*name).clone(), stain.clone())).collect();
        let shading = self.paint.as_ref().map(|(_, shadings)| shadings[tier].clone());
        (Layout { tier, grid: grid.clone(), models: ranges, levels, stains, shading }, far)
    }
}

impl Totals {
    fn of(model: &Batch, tally: &Tally) -> Self {
        let colliders = |(&height, count): (&u32, &u64)| {
            let stands =
                |disc| Collider::of(disc, Vec3::ZERO, Quat::IDENTITY, Vec3::splat(f32::from_bits(height)));
            count * model.discs.iter().filter_map(stands).count() as u64
        };
        Self {
            plants: tally.heights.values().sum(),
            colliders: tally.heights.iter().map(colliders).sum(),
            triangles: None,
            bytes: tally.bytes,
        }
    }
}
