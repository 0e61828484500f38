//! Layers, from their checked settings to their batches in every tier.

mod action;
pub mod check;

use crate::catalog::{self, Entry, Prototype};
use crate::limits::LayerSize;
use crate::placed::{self, Placed};
use crate::scatter::{Occupancy, ScatterInputs};
use crate::terrain::{self, Extent, Heights};
use crate::{LayerSettings, TierBatches};
use action::{BakeLayer, PlantSource};
use bake_build::staging::MadeFrom;
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_bundle::{Hash, VariantId, index};
use bake_plant::library::Library;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What a landscape is planned from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub seed: u64,
    pub encoding: Encoding,
    pub wind: Option<Wind>,
    /// At least one.
    pub tiers: &'a [String],
    pub terrain: Option<&'a terrain::Settings>,
    pub layers: &'a BTreeMap<String, LayerSettings>,
    pub catalog: &'a [Entry],
}

/// A layer whose settings have been checked.
#[derive(Clone)]
pub struct LayerPlan {
    settings: LayerSettings,
    seed: u64,
    pub prototypes: Vec<Prototype>,
    source: PlantSource,
    /// By tier.
    counts: Vec<usize>,
    stands_on_ground: bool,
    pub note: Option<String>,
}

pub struct BakedLayer {
    pub batches: Arc<TierBatches>,
    /// What `bundle.json` says of it.
    pub summary: index::Layer,
    pub made_from: MadeFrom,
}

impl LayerPlan {
    /// A layer of the manifest.
    pub fn new(
        executor: &Executor,
        inputs: Inputs,
        terrain: Option<Extent>,
        name: &str,
        settings: &LayerSettings,
    ) -> Result<Self> {
        let seed = Hash::of(serde_json::json!((inputs.seed, settings.seed, name)).to_string().as_bytes());
        let seed = u64::from_le_bytes(*seed.0.first_chunk().expect("a hash is longer"));
        let terrain_size = terrain.map(|terrain| terrain.size);
        let entries = catalog::select(&settings.variants, inputs.catalog);
        let checked = check::layer(name, settings, inputs.layers);
        let layer = if settings.table.is_some() || settings.scene.is_some() {
            let placed =
                entries.and_then(|entries| placed::from_file(executor, name, settings, &entries, terrain));
            Self::placed(Error::both(placed, checked)?.0, settings.clone(), seed, inputs.tiers)
        } else {
            let weights = entries.clone().and_then(|entries| catalog::weights(settings, &entries));
            let scatter = ScatterInputs::new(executor.sources, settings, weights, terrain_size, inputs.tiers);
            let scatter = Error::both(scatter, checked)?.0;
            let packed = scatter
                .mask_picture(settings)
                .and_then(|mask| bake_import::packed_note(executor, name, &mask, "mask"));
            Self {
                settings: settings.clone(),
                seed,
                prototypes: entries?.iter().map(|entry| entry.prototype(settings.billboards)).collect(),
                counts: scatter.counts.clone(),
                source: PlantSource::Scattered(scatter),
                stands_on_ground: true,
                note: packed.map(|note| format!("layer `{name}` {note}")),
            }
        };
        check::billboards(&layer.prototypes, inputs.catalog)?;
        Ok(layer)
    }

    /// A pack as its source scene shows it.
    pub fn of_pack(executor: &Executor, inputs: Inputs, name: &str, entries: &[&Entry]) -> Result<Self> {
        let placed = placed::as_in_source(executor, name, entries)?;
        Ok(Self::placed(placed, LayerSettings::default(), inputs.seed, inputs.tiers))
    }

    /// An atlas's trees, `step` metres apart in a row that is `back` metres behind the origin.
    pub fn of_atlas(
        executor: &Executor,
        inputs: Inputs,
        name: &str,
        entries: &[&Entry],
        [step, back]: [f64; 2],
    ) -> Result<Self> {
        let placed = placed::in_a_row(executor, name, entries, step, back)?;
        Ok(Self::placed(placed, LayerSettings::default(), inputs.seed, inputs.tiers))
    }

    pub fn size<'a>(&'a self, name: &'a str) -> LayerSize<'a> {
        let key = self.settings.those_set("count table scene").next();
        LayerSize {
            name,
            key,
            counts: &self.counts,
            is_merged: self.prototypes.iter().all(|prototype| prototype.merged),
        }
    }

    pub fn variants(&self) -> BTreeSet<&VariantId> {
        self.prototypes.iter().map(|prototype| &prototype.variant).collect()
    }

    fn placed(placed: Placed, settings: LayerSettings, seed: u64, tiers: &[String]) -> Self {
        let Placed { placements, prototypes, count, stands_on_ground, note } = placed;
        let (source, counts) = (PlantSource::Placed(placements), vec![count; tiers.len()]);
        Self { settings, seed, prototypes, source, counts, stands_on_ground, note }
    }

    /// The layers that this one keeps clear of or near to.
    fn neighbours(&self) -> impl Iterator<Item = &String> {
        self.settings.keep_clear.keys().chain(self.settings.keep_near.keys())
    }

    fn summary(&self) -> index::Layer {
        index::Layer {
            variants: self.variants().into_iter().map(VariantId::to_string).collect(),
            ..self.settings.thinned()
        }
    }
}

/// Bakes in waves, each of the layers whose neighbours are done. `ground` is by tier, and empty without a terrain.
pub fn bake_all(
    executor: &Executor,
    inputs: Inputs,
    plans: &BTreeMap<&String, &LayerPlan>,
    ground: &[Stored<Heights>],
    library: &Library,
) -> Result<BTreeMap<String, BakedLayer>> {
    let neighbours: BTreeSet<_> = plans.values().flat_map(|plan| plan.neighbours()).collect();
    let bake = |name: &String, plan: &LayerPlan, occupancies: &BTreeMap<String, Stored<Occupancy>>| {
        let ids = plan.variants();
        let variants = ids.iter().map(|&id| (id, &library.variants[id]));
        let action = BakeLayer {
            settings: plan.settings.clone(),
            seed: plan.seed,
            tiers: inputs.tiers.to_vec(),
            encoding: inputs.encoding,
            wind: inputs.wind,
            variants: plan.prototypes.clone(),
            geometry: variants.clone().map(|(id, variant)| (id.clone(), variant.geometry.clone())).collect(),
            placement: plan.source.clone(),
            ground: if plan.stands_on_ground { ground.to_vec() } else { Vec::new() },
            neighbours: plan.neighbours().map(|other| (other.clone(), occupancies[other])).collect(),
            is_neighbour: neighbours.contains(name),
        };
        let (batches, occupancy) = executor.run(name, action).map_err(|error| error.key(&["layer", name]))?;
        let made_from = variants
            .flat_map(|(_, variant)| &variant.made_from)
            .copied()
            .chain([batches.blob.hash])
            .collect();
        Ok((
            name.clone(),
            BakedLayer { batches: executor.load(batches)?, summary: plan.summary(), made_from },
            occupancy,
        ))
    };
    let (mut baked, mut occupancies) = (BTreeMap::new(), BTreeMap::new());
    while baked.len() < plans.len() {
        let ready = plans.par_iter().filter(|&(&name, plan)| {
            !baked.contains_key(name) && plan.neighbours().all(|other| baked.contains_key(other))
        });
        let wave: Vec<_> = ready.map(|(name, plan)| bake(name, plan, &occupancies)).collect();
        for (name, layer, occupancy) in Error::gather(wave)? {
            occupancies.extend(occupancy.map(|occupancy| (name.clone(), occupancy)));
            baked.insert(name, layer);
        }
    }
    Ok(baked)
}
