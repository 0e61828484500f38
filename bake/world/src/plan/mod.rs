//! Turns the manifest's terrain and layers into a plan, or into all of their mistakes.

mod landscape;

use crate::catalog::{Entry, EntryKind};
use crate::cover::CoverPlan;
use crate::drift::{Anchorage, DriftSettings, Drifts};
use crate::landmarks::Landmarks;
use crate::layer::{self, Inputs, LayerPlan, check};
use crate::limits;
use crate::paint::PaintPlan;
use crate::terrain::{Extent, TerrainPlan};
use bake_build::{Error, Executor, Result};
use bake_bundle::VariantId;
use bake_plant::library::Library;
pub use landscape::Landscape;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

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
            terrain.iter_mut().for_each(TerrainPlan::color_vertices);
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
