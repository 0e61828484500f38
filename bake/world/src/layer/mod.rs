//! Layers, from their checked settings to their batches in every tier.

mod action;
pub mod check;
mod reach;

use crate::batching::Bedding;
use crate::catalog::{self, Entry, Prototype};
use crate::landmarks::{LandmarkLimits, Landmarks};
use crate::limits::LayerSize;
use crate::paint::GroundLimit;
use crate::path::PathSettings;
use crate::placed::{self, Placed, Usage};
use crate::random::{Purpose, Random};
use crate::scatter::mask::MaskBlocks;
use crate::scatter::remove::missed_note;
use crate::scatter::{Amount, Edits, Occupancy, ScatterInputs, Shares};
use crate::terrain::{self, Extent, Heights};
use crate::tiers::TierLevels;
use crate::water::WaterSettings;
use crate::{CoverSettings, GroundSettings, LayerSettings, TierBatches};
pub use action::{BakeLayer, PlantSource};
use bake_build::staging::MadeFrom;
use bake_build::{Blob, Error, Executor, Result, Stored};
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_bundle::{VariantId, index};
use bake_plant::library::Library;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// By layer.
pub type Occupancies = BTreeMap<String, Stored<Occupancy>>;

/// What a landscape is planned from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub seed: u64,
    pub encoding: Encoding,
    /// For a streamed world.
    pub tile_size: Option<f64>,
    pub wind: Option<Wind>,
    /// At least one.
    pub tiers: &'a [String],
    /// By tier: the factor on how far plants are drawn.
    pub draw_distance_biases: &'a [f32],
    pub terrain: Option<&'a terrain::Settings>,
    pub paths: &'a BTreeMap<String, PathSettings>,
    pub waters: &'a BTreeMap<String, WaterSettings>,
    pub layers: &'a BTreeMap<String, LayerSettings>,
    pub covers: &'a BTreeMap<String, CoverSettings>,
    pub grounds: &'a BTreeMap<String, GroundSettings>,
    /// By tier: the longest side of a texture.
    pub texture_limits: &'a [u32],
    pub catalog: &'a [Entry],
}

/// A layer whose settings have been checked.
#[derive(Clone)]
pub struct LayerPlan {
    pub settings: LayerSettings,
    pub seed: u64,
    pub prototypes: Vec<Prototype>,
    pub source: PlantSource,
    landmarks: LandmarkLimits,
    /// See [`Landmarks::area_near`].
    area_near: Option<f64>,
    pub on_ground: Option<GroundLimit<MaskBlocks>>,
    pub bedding: Bedding,
    /// By tier. Zero where only scattering will tell.
    counts: Vec<usize>,
    levels: TierLevels,
    stands_on_ground: bool,
    /// If they are placed by hand.
    given_heights: Option<u32>,
    /// By prototype, if they are placed by hand.
    usages: Vec<Usage>,
    pub note: Option<String>,
}

pub struct BakedLayer {
    pub batches: Arc<TierBatches>,
    /// What `bundle.json` says of it.
    pub summary: index::Layer,
    pub made_from: MadeFrom,
    /// What the artist should know.
    pub note: Option<String>,
}

impl LayerPlan {
    /// A layer of the manifest.
    pub fn new(
        executor: &Executor,
        inputs: Inputs,
        terrain: Option<Extent>,
        landmarks: &Landmarks,
        name: &str,
        settings: &LayerSettings,
    ) -> Result<Self> {
        let seed = Random::named(&serde_json::json!((inputs.seed, settings.seed, name)).to_string()).0;
        let terrain_size = terrain.map(|terrain| terrain.size);
        let entries = catalog::select(&settings.variants, inputs.catalog);
        let checked = check::layer(name, settings, inputs);
        let layer = if settings.table.is_some() || settings.scene.is_some() {
            let placed =
                entries.and_then(|entries| placed::from_file(executor, name, settings, &entries, terrain));
            Self::placed(Error::both(placed, checked)?.0, settings.clone(), seed, inputs.tiers)
        } else {
            let shares = entries.clone().and_then(|entries| {
                let weights = catalog::weights(settings, &entries)?;
                Ok(Shares::new(
                    &catalog::listed(&settings.variants, inputs.catalog, &entries)?,
                    &entries,
                    &weights,
                ))
            });
            let scatter = ScatterInputs::new(executor, settings, shares, terrain_size, inputs.tiers);
            let area_near = landmarks.area_near(settings);
            let limits = Error::both(landmarks.limits(executor, name, settings), checked);
            let ((mut scatter, mask), ((landmarks, stations, own), ())) = Error::both(scatter, limits)?;
            if settings.along.is_some() {
                scatter.amount = Amount::Count(vec![stations; inputs.tiers.len()]);
            }
            let is_stored = inputs.layers.contains_key(name);
            scatter.fit(executor, name, settings, Purpose::Scatter.of(seed), is_stored, inputs.tiers)?;
            let packed = Edits::new(settings, mask)?
                .picture()
                .and_then(|mask| bake_import::packed_note(executor, name, mask, "mask"));
            let counts = match &scatter.amount {
                Amount::Count(counts) => counts.clone(),
                Amount::Density(_) => vec![0; inputs.tiers.len()],
            };
            Self {
                settings: own,
                landmarks,
                area_near,
                seed,
                prototypes: entries?.iter().map(|entry| entry.prototype(settings.billboards)).collect(),
                levels: TierLevels::new(&counts),
                counts,
                source: PlantSource::Scattered { inputs: scatter, mask },
                on_ground: None,
                bedding: Bedding::default(),
                stands_on_ground: true,
                given_heights: None,
                usages: Vec::new(),
                note: packed.map(|note| format!("layer `{name}` {note}")),
            }
        };
        check::billboards(&layer.prototypes, inputs.catalog)?;
        let bedded = if terrain.is_some() && layer.stands_on_ground { inputs.catalog } else { &[] };
        Ok(Self { bedding: Bedding::new(settings, &layer.prototypes, &layer.usages(0), bedded), ..layer })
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
        let key = self.settings.those_set("count density along table scene").next();
        LayerSize {
            name,
            key,
            counts: &self.counts,
            is_merged: self.prototypes.iter().all(|prototype| prototype.merged),
        }
    }

    /// Those that are drawn.
    pub fn variants(&self) -> BTreeSet<&VariantId> {
        self.prototypes
            .iter()
            .filter(|prototype| !prototype.is_hidden)
            .map(|prototype| &prototype.variant)
            .collect()
    }

    fn placed(placed: Placed, settings: LayerSettings, seed: u64, tiers: &[String]) -> Self {
        let Placed { placements, prototypes, count, given_heights, stands_on_ground, usages, note } = placed;
        let (source, counts) = (PlantSource::Placed(placements), vec![count; tiers.len()]);
        let levels = TierLevels::new(&counts);
        let (bedding, given_heights) = (Bedding::default(), Some(given_heights));
        Self {
            settings,
            seed,
            prototypes,
            source,
            landmarks: LandmarkLimits::default(),
            area_near: None,
            on_ground: None,
            counts,
            levels,
            stands_on_ground,
            bedding,
            given_heights,
            usages,
            note,
        }
    }

    /// The layers that this one waits for.
    fn neighbours(&self) -> impl Iterator<Item = &String> {
        action::neighbours(&self.settings, &self.on_ground).map(|(name, _)| name)
    }

    /// Without its neighbours. `ground` is by tier, and empty without a terrain.
    pub fn action(&self, inputs: Inputs, ground: &[Stored<Heights>], library: &Library) -> BakeLayer {
        let geometry = |id: &VariantId| (id.clone(), library.variants[id].geometry.clone());
        BakeLayer {
            settings: self.settings.clone(),
            seed: self.seed,
            tiers: inputs.tiers.to_vec(),
            levels: self.levels.clone(),
            encoding: inputs.encoding,
            wind: inputs.wind,
            variants: self.prototypes.clone(),
            geometry: self.variants().into_iter().map(geometry).collect(),
            placement: self.source.clone(),
            landmarks: self.landmarks.clone(),
            bedding: self.bedding.clone(),
            ground: if self.stands_on_ground { ground.to_vec() } else { Vec::new() },
            on_ground: self.on_ground.clone(),
            neighbours: BTreeMap::new(),
            is_neighbour: false,
        }
    }

    /// `stored` is where `batches` came from.
    pub fn baked(&self, library: &Library, batches: Arc<TierBatches>, stored: Blob) -> BakedLayer {
        let of_variants = self.variants().into_iter().flat_map(|id| &library.variants[id].made_from);
        let made_from = of_variants.copied().chain([stored.hash]).collect();
        BakedLayer { batches, summary: self.summary(), made_from, note: None }
    }

    pub fn summary(&self) -> index::Layer {
        index::Layer {
            variants: self.variants().into_iter().map(VariantId::to_string).collect(),
            given_heights: self.given_heights,
            ..self.settings.thinned()
        }
    }
}

/// The layers, each in a later wave than those that it keeps clear of or near to.
pub fn waves<'a>(plans: &BTreeMap<&'a String, &'a LayerPlan>) -> Vec<Vec<(&'a String, &'a LayerPlan)>> {
    let (mut left, mut waves) = (plans.clone(), Vec::new());
    while !left.is_empty() {
        let ready = left.iter().filter(|(_, plan)| plan.neighbours().all(|other| !left.contains_key(other)));
        let wave: Vec<_> = ready.map(|(&name, &plan)| (name, plan)).collect();
        wave.iter().for_each(|(name, _)| _ = left.remove(name));
        waves.push(wave);
    }
    waves
}

/// Ranks the tiers of each layer with a density: by that, then by what they have to keep near, and then by their
/// ground. `resolutions` is by tier.
pub fn rank_tiers(plans: &mut BTreeMap<String, LayerPlan>, resolutions: &[Option<u32>]) {
    let order = waves(&plans.iter().collect()).concat();
    for name in order.into_iter().map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        let LayerPlan { settings, source: PlantSource::Scattered { inputs, .. }, .. } = &plans[&name] else {
            continue;
        };
        let Amount::Density(densities) = &inputs.amount else { continue };
        let key = |(tier, &density): (usize, &f64)| {
            let hosts: Vec<_> =
                settings.keep_near.keys().map(|host| plans[host].levels.levels[tier]).collect();
            (density, hosts, resolutions.get(tier).filter(|_| settings.limits_ground()))
        };
        let levels = TierLevels::ordered(&Vec::from_iter(densities.iter().enumerate().map(key)));
        plans.entry(name).and_modify(|plan| plan.levels = levels);
    }
}

/// Also gives where the plants stand of each layer that another layer or a cover asks about, or that is `of_grounds`. `ground` is by tier, and
/// empty without a terrain.
pub fn bake_all(
    executor: &Executor,
    inputs: Inputs,
    plans: &BTreeMap<&String, &LayerPlan>,
    ground: &[Stored<Heights>],
    library: &Library,
    of_grounds: &[&String],
) -> Result<(BTreeMap<String, BakedLayer>, Occupancies)> {
    let of_covers =
        inputs.covers.values().flat_map(|cover| cover.keep_clear.keys().chain(cover.keep_near.keys()));
    let neighbours: BTreeSet<_> = plans
        .values()
        .flat_map(|plan| plan.neighbours())
        .chain(of_covers)
        .chain(of_grounds.iter().copied())
        .collect();
    let bake = |name: &String, plan: &LayerPlan, occupancies: &Occupancies| {
        let action = BakeLayer {
            neighbours: plan.neighbours().map(|other| (other.clone(), occupancies[other])).collect(),
            is_neighbour: neighbours.contains(name),
            ..plan.action(inputs, ground, library)
        };
        let (batches, occupancy, missed) =
            executor.run(name, action).map_err(|error| error.key(&["layer", name]))?;
        let layer = plan.baked(library, executor.load(batches)?, batches.blob);
        let layer = BakedLayer { note: missed_note(name, &missed), ..layer };
        Ok((name.clone(), layer, occupancy))
    };
    let (mut baked, mut occupancies) = (BTreeMap::new(), BTreeMap::new());
    for wave in waves(plans) {
        let wave: Vec<_> = wave.par_iter().map(|(name, plan)| bake(name, plan, &occupancies)).collect();
        for (name, layer, occupancy) in Error::gather(wave)? {
            occupancies.extend(occupancy.map(|occupancy| (name.clone(), occupancy)));
            baked.insert(name, layer);
        }
    }
    Ok((baked, occupancies))
}
