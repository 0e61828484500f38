//! Turns the manifest's terrain and layers into a plan, or into all of their mistakes.

use super::layer::{LayerPlan, Model, Source};
use super::random::Random;
use super::{LayerSettings, check, variants};
use crate::placed::{self, Placement, Placements};
use crate::scatter::Scatter;
use crate::terrain::{self, Terrain};
use bake_build::sources::Sources;
use bake_build::steps::Input;
use bake_build::{Error, Result};
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_import::model::Variant;
use bake_plant::shape::Shape;
use glam::{DAffine3, dvec3};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub seed: u64,
    pub encoding: Encoding,
    pub wind: Option<Wind>,
    /// At least one.
    pub tiers: &'a [String],
    pub terrain: Option<&'a terrain::Settings>,
    pub layers: &'a BTreeMap<String, LayerSettings>,
    pub catalog: &'a [Entry<'a>],
}

/// Something that a layer can place.
pub struct Entry<'a> {
    /// `pack/Name` or `atlas/Name`.
    pub name: String,
    pub kind: Kind,
    /// None for a tree of an atlas.
    pub variant: Option<&'a Variant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mesh,
    MeshWithBillboard,
    /// A tree of an atlas.
    Picture,
}

impl Entry<'_> {
    /// Its pack or atlas, and its own name.
    pub(crate) fn parts(&self) -> (&str, &str) {
        self.name.split_once('/').unwrap_or(("", &self.name))
    }

    /// The other names that mean it, without the pack's.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = &String> {
        self.variant.into_iter().flat_map(|variant| &variant.aliases)
    }

    pub(crate) fn model(&self, settings: &LayerSettings) -> Model {
        let merged = settings.billboards || self.kind == Kind::Picture;
        Model { variant: self.name.clone(), residual: None, merged }
    }
}

pub struct Plan<'a> {
    pub(super) inputs: Inputs<'a>,
    pub(super) terrain: Option<Terrain<'a>>,
    pub(super) layers: BTreeMap<String, LayerPlan>,
    pub(super) notes: Vec<String>,
}

impl<'a> Plan<'a> {
    /// Reads tables and scenes, resolves names and checks the settings. It decodes no picture.
    pub fn new(sources: &Sources, inputs: Inputs<'a>) -> Result<Self> {
        let terrain = inputs.terrain.map(|settings| Terrain::new(sources, settings, inputs.tiers));
        let terrain = terrain.transpose().map_err(|error| error.key(&["terrain"]));
        let layer = |(name, settings): (&String, _)| {
            let layer =
                plan_layer(sources, inputs, name, settings).map_err(|error| error.key(&["layer", name]))?;
            Ok((name.clone(), layer))
        };
        let layers = Error::gather(inputs.layers.par_iter().map(layer).collect::<Vec<_>>());
        let ((terrain, layers), ()) =
            Error::both(Error::both(terrain, layers), check::no_cycles(inputs.layers))?;

        let mut plan = Self { inputs, terrain, layers: BTreeMap::new(), notes: Vec::new() };
        for (name, (layer, note)) in layers {
            plan.layers.insert(name, layer);
            plan.notes.extend(note);
        }
        for (name, entries) in plan.shown(|kind| kind != Kind::Picture) {
            plan.layers.insert(name, pack_layer(&entries, inputs.seed));
        }
        Ok(plan)
    }

    /// The variants to bake.
    pub fn used(&self) -> BTreeSet<String> {
        let placed = self.layers.values().flat_map(|layer| &layer.models).map(|model| &model.variant);
        let in_rows = self.shown(|kind| kind == Kind::Picture).into_values().flatten();
        placed.chain(in_rows.map(|entry| &entry.name)).cloned().collect()
    }

    /// With no layer in the manifest, each atlas's trees stand in a row, behind the packs.
    pub(super) fn atlas_rows(&self, shapes: &BTreeMap<String, Shape>) -> BTreeMap<String, LayerPlan> {
        let width = |entry: &&Entry| {
            let views = shapes[&entry.name].billboard.iter().flat_map(|billboard| &billboard.views);
            views.map(|view| 2.0 * f64::from(view.extent()[1].x)).fold(0.0, f64::max)
        };
        let (mut rows, mut back) = (BTreeMap::new(), 0.0);
        for (name, entries) in self.shown(|kind| kind == Kind::Picture) {
            let step = entries.iter().map(width).fold(0.0, f64::max);
            back += if rows.is_empty() && self.layers.is_empty() { 0.0 } else { 2.0 * step };
            let place = |entry: usize| {
                let at = dvec3((entry as f64 - 0.5 * (entries.len() - 1) as f64) * step, 0.0, -back);
                Placement::new(entry, DAffine3::from_translation(at), true)
            };
            let (settings, placements) = (LayerSettings::default(), (0..entries.len()).map(place));
            let placed = Placements::new(placements, &entries, &settings, BTreeSet::new());
            rows.insert(name, placed_layer(placed, settings, Random(self.inputs.seed)));
        }
        rows
    }

    /// What is shown for want of any layer, by the name of the layer that it gets.
    fn shown(&self, wanted: fn(Kind) -> bool) -> BTreeMap<String, Vec<&'a Entry<'a>>> {
        let mut layers = BTreeMap::<String, Vec<_>>::new();
        let entries = self.inputs.catalog.iter().filter(|_| self.inputs.layers.is_empty());
        for entry in entries.filter(|entry| wanted(entry.kind)) {
            layers.entry(entry.parts().0.into()).or_default().push(entry);
        }
        layers
    }
}

/// A pack as its source scene shows it.
fn pack_layer(entries: &[&Entry], seed: u64) -> LayerPlan {
    let variants = entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.variant?)));
    let placements = variants.clone().flat_map(|(entry, variant)| {
        let shown = variant.placements.iter().zip(&variant.tints);
        shown.map(move |(&transform, &tint)| Placement { entry, transform, on_ground: false, tint })
    });
    let files = variants.flat_map(|(_, variant)| variant.files.iter().cloned()).collect();
    let settings = LayerSettings::default();
    placed_layer(Placements::new(placements, entries, &settings, files), settings, Random(seed))
}

fn placed_layer(placed: placed::Placed, settings: LayerSettings, random: Random) -> LayerPlan {
    LayerPlan { settings, random, models: placed.1, source: Source::Placed(placed.0) }
}

/// The layer, and what the artist should know about it.
fn plan_layer(
    sources: &Sources,
    inputs: Inputs,
    name: &str,
    settings: &LayerSettings,
) -> Result<(LayerPlan, Option<String>)> {
    let seed = Input::value(&(inputs.seed, settings.seed, name)).hash.0;
    let random = Random(bytemuck::pod_read_unaligned::<u64>(&seed[..8]).to_le());
    let entries = variants::select(&settings.variants, inputs.catalog);
    let checked = check::layer(name, settings, inputs.layers);
    let (layer, note) = if settings.table.is_some() || settings.scene.is_some() {
        let read = entries.and_then(|entries| placed::read(sources, settings, &entries, inputs.terrain));
        let ((placed, note), ()) = Error::both(read, checked)?;
        (placed_layer(placed, settings.clone(), random), note)
    } else {
        let weights = entries.clone().and_then(|entries| variants::weights(settings, &entries));
        let scatter = Scatter::new(sources, settings, weights, inputs.terrain, inputs.tiers);
        let scatter = Box::new(Error::both(scatter, checked)?.0);
        let models: Vec<_> = entries?.iter().map(|entry| entry.model(settings)).collect();
        check::plain_nodes(inputs.encoding, &models, &scatter.ladder.counts)?;
        (LayerPlan { settings: settings.clone(), random, models, source: Source::Scattered(scatter) }, None)
    };
    check::billboards(&layer.models, inputs.catalog)?;
    Ok((layer, note))
}
