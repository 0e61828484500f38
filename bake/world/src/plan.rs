//! Turns the manifest's terrain and layers into a plan, or into all of their mistakes.

use crate::TierBatches;
use crate::catalog::{Entry, EntryKind};
use crate::cover::{BakedCover, CoverPlan, Covers};
use crate::drift::{Anchorage, DriftSettings, Drifts};
use crate::landmarks::Landmarks;
use crate::layer::{self, BakedLayer, Inputs, LayerPlan, check};
use crate::limits;
use crate::paint::{self, PaintPlan, StoredWeights};
use crate::planting::Planting;
use crate::terrain::{CutTiers, Extent, Heights, TerrainPlan};
use crate::tiling::{TiledTier, Tiler};
use crate::water;
use bake_build::staging::Staging;
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::VariantId;
use bake_plant::library::Library;
use bake_plant::swatch::Swatch;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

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

pub struct Plan<'a> {
    inputs: Inputs<'a>,
    pub terrain: Option<TerrainPlan>,
    pub landmarks: Landmarks,
    pub paint: Option<PaintPlan>,
    layers: BTreeMap<String, LayerPlan>,
    covers: BTreeMap<String, CoverPlan>,
}

impl<'a> Plan<'a> {
    /// Reads tables and scenes, resolves names and checks the settings. Of pictures, it decodes only masks.
    pub fn new(executor: &Executor, inputs: Inputs<'a>) -> Result<Self> {
        let extent = inputs.terrain.map(|settings| Extent::of(executor, settings));
        let extent = extent.transpose().map_err(|error| error.key(&["terrain"]))?;
        let plan = |(settings, extent)| {
            TerrainPlan::new(
                executor.sources,
                settings,
                extent,
                inputs.tiers,
                inputs.tile_size,
                !inputs.grounds.is_empty(),
            )
        };
        let terrain = inputs.terrain.zip(extent).map(plan);
        let mut terrain = terrain.transpose().map_err(|error| error.key(&["terrain"]));
        let landmarks = match &mut terrain {
            Err(error) if !(inputs.paths.is_empty() && inputs.waters.is_empty()) => return Err(error.clone()),
            terrain => Landmarks::new(executor, inputs, extent, terrain.iter_mut().flatten().next())?,
        };
        let of_manifest = inputs.layers.par_iter().map(|(name, settings)| {
            let layer = LayerPlan::new(executor, inputs, extent, &landmarks, name, settings)
                .map_err(|error| error.key(&["layer", name]))?;
            Ok((name.clone(), layer))
        });
        let of_packs = shown(inputs, |kind| kind != EntryKind::Picture)
            .into_par_iter()
            .map(|(name, entries)| Ok((name.into(), LayerPlan::of_pack(executor, inputs, name, &entries)?)));
        let layers = Error::gather(of_manifest.chain(of_packs).collect::<Vec<_>>());
        let covers = inputs.covers.iter().map(|(name, settings)| {
            let cover = CoverPlan::new(executor, inputs, extent, &landmarks, name, settings);
            Ok((name.clone(), cover.map_err(|error| error.key(&["cover", name]))?))
        });
        let covers = Error::both(Error::gather(covers), check::no_cycles(inputs.layers));
        let ((mut terrain, mut layers), (mut covers, ())) =
            Error::both(Error::both(terrain, layers), covers)?;
        covers.retain(|(_, cover)| !cover.layer.variants().is_empty());
        let mut paint = PaintPlan::new(executor, inputs, terrain.as_ref(), &landmarks)?;
        if let Some(paint) = &mut paint {
            let tinting = covers.iter().filter(|(_, cover)| cover.tints_ground());
            tinting.for_each(|(_, cover)| paint.tint(&cover.layer.settings.ground.0));
            for (name, layer) in layers.iter_mut().filter(|(_, layer)| !layer.settings.ground.is_empty()) {
                let limit = paint.layer_limit(inputs, name, &layer.settings.ground.0);
                layer.on_ground = Some(limit.map_err(|error| error.key(&["layer", name]))?);
            }
            for (_, CoverPlan { layer, .. }) in
                covers.iter_mut().filter(|(_, cover)| !cover.layer.settings.ground.is_empty())
            {
                layer.on_ground = Some(paint.cover_limit(&layer.settings.ground.0));
            }
        }
        if covers.iter().any(|(_, cover)| cover.tints_ground()) {
            terrain.iter_mut().for_each(TerrainPlan::paint);
        }

        let sizes: Vec<_> = layers.iter().map(|(name, layer)| layer.size(name)).collect();
        if inputs.tile_size.is_none() {
            limits::check_plants(&sizes, inputs.encoding, inputs.tiers)?;
        }
        let mut layers = layers.into_iter().collect();
        layer::rank_tiers(&mut layers, terrain.as_ref().map_or(&[], |terrain| &terrain.resolutions));
        Ok(Self { inputs, terrain, landmarks, paint, layers, covers: covers.into_iter().collect() })
    }

    /// The variants to bake.
    pub fn used(&self) -> BTreeSet<VariantId> {
        let in_rows = shown(self.inputs, |kind| kind == EntryKind::Picture).into_values().flatten();
        self.all_layers()
            .flat_map(LayerPlan::variants)
            .chain(in_rows.map(|entry| &entry.id))
            .cloned()
            .collect()
    }

    /// The variants that a layer thins out or stops drawing with distance.
    pub fn fading(&self) -> BTreeSet<&VariantId> {
        let fades = |name: &String| {
            let layer = self.inputs.layers.get(name);
            layer.is_some_and(|layer| layer.draw_distance.is_some() || !layer.thinning.is_empty())
        };
        self.layers.iter().filter(|(name, _)| fades(name)).flat_map(|(_, layer)| layer.variants()).collect()
    }

    /// What the artist should know.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let of_paint = self.paint.iter().flat_map(|paint| paint.notes.clone());
        self.all_layers()
            .filter_map(|layer| layer.note.clone())
            .chain(self.landmarks.notes.iter().cloned())
            .chain(of_paint)
    }

    /// The variants whose colour the ground takes on.
    pub fn tinting(&self) -> BTreeSet<&VariantId> {
        self.covers
            .values()
            .filter(|cover| cover.tints_ground())
            .flat_map(|cover| cover.layer.variants())
            .collect()
    }

    /// The variants that take some layer's tint on their leaves alone, if they have any.
    pub fn leaf_tinted(&self) -> BTreeSet<&VariantId> {
        let tinted =
            self.all_layers().filter(|own| own.settings.tint.as_ref().is_some_and(|tint| !tint.is_whole()));
        tinted.flat_map(LayerPlan::variants).collect()
    }

    /// With those of the covers.
    fn all_layers(&self) -> impl Iterator<Item = &LayerPlan> {
        self.layers.values().chain(self.covers.values().map(|cover| &cover.layer))
    }

    /// The packs that a world draws to the horizon in numbers.
    pub fn far_packs(&self) -> BTreeSet<&str> {
        let far =
            self.layers.values().filter(|layer| self.inputs.tile_size.is_some() && layer.reaches_horizon());
        far.flat_map(LayerPlan::variants).map(VariantId::pack).collect()
    }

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

    /// `landscape` is what [`Self::bake`] gave.
    pub fn bake_drifts(
        &self,
        executor: &'a Executor<'a>,
        settings: &BTreeMap<String, DriftSettings>,
        library: &Library,
        landscape: &Landscape,
    ) -> Result<Drifts> {
        Anchorage { executor, inputs: self.inputs, library, landscape, waters: &self.landmarks.waters }
            .bake(settings)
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

/// What is shown for want of any layer, by the name of the layer that it gets.
fn shown(inputs: Inputs<'_>, wanted: fn(EntryKind) -> bool) -> BTreeMap<&str, Vec<&Entry>> {
    let mut layers = BTreeMap::<_, Vec<_>>::new();
    for entry in inputs
        .catalog
        .iter()
        .filter(|entry| inputs.layers.is_empty() && inputs.covers.is_empty() && wanted(entry.kind))
    {
        layers.entry(entry.id.pack()).or_default().push(entry);
    }
    layers
}
