//! What became of each layer's plants, in words.

use bake_build::{Error, Result};
use bake_bundle::index::{TERRAIN, Tier};
use bake_bundle::{Bundle, World};
use bake_pipeline::changes::{Changes, Place, Tally};
use bake_pipeline::overview::Overview;
use indicatif::HumanCount;
use serde::Serialize;
use std::collections::BTreeMap;

/// So many places are named in words. JSON has all.
const NAMED_PLACES: usize = 3;

/// A cover and the terrain have no plants to count.
#[derive(Default, Serialize)]
pub struct InTier {
    #[serde(flatten)]
    plants: Option<Tally>,
    places: Vec<Place>,
}

/// By layer and tier, of those that both bundles have and that differ.
pub fn changes(
    bundles: [&Bundle; 2],
    overviews: [&Overview; 2],
) -> Result<BTreeMap<String, BTreeMap<String, InTier>>> {
    let mut layers = BTreeMap::<String, BTreeMap<_, _>>::new();
    for new in &bundles[1].index.tiers {
        let Ok(old) = bundles[0].tier(Some(&new.name)) else { continue };
        let mut add = |layer: &str, found: InTier| {
            if bundles.iter().all(|bundle| layer == TERRAIN || bundle.index.layers.contains_key(layer)) {
                layers.entry(layer.into()).or_default().insert(new.name.clone(), found);
            }
        };
        let is_rearranged =
            |layer: &str| overviews[0].arrangements.get(layer) != overviews[1].arrangements.get(layer);
        if old.ground.is_some() && new.ground.is_some() && is_rearranged(TERRAIN) {
            add(TERRAIN, InTier::default());
        }
        for (name, cover) in new.covers.iter().filter(|_| old.tiles.is_none() && new.tiles.is_none()) {
            if old.covers.get(name).is_some_and(|old| old.file != cover.file) {
                add(name, InTier::default());
            }
        }
        if old.tiles == new.tiles
            && !new.layers.keys().any(|layer| is_rearranged(layer))
            && is_named_alike(bundles, [old, new])
        {
            continue;
        }
        let open = |side: usize| World::open(bundles[side], [old, new][side]).map_err(Error::new);
        let (old, new) = rayon::join(|| open(0), || open(1));
        let Changes { plants, regions } = Changes::between([&old?, &new?])?;
        regions
            .into_iter()
            .for_each(|(name, rect)| add(&name, InTier { plants: None, places: vec![Place::around(rect)] }));
        plants
            .into_iter()
            .for_each(|(name, tally)| add(&name, InTier { places: tally.places(), plants: Some(tally) }));
    }
    Ok(layers)
}

/// Whether the same data would mean the same variants.
fn is_named_alike([old, new]: [&Bundle; 2], tiers: [&Tier; 2]) -> bool {
    let variants =
        |bundle: &Bundle, layer| bundle.index.layers.get(layer).map(|layer| layer.variants.clone());
    tiers.iter().flat_map(|tier| tier.layers.keys()).all(|layer| variants(old, layer) == variants(new, layer))
}

/// Tiers that fared alike share their words.
pub fn describe(tiers: &BTreeMap<String, InTier>, names_tiers: bool) -> String {
    let mut sentences = Vec::<(Vec<&str>, String)>::new();
    for (tier, words) in
        tiers.iter().map(|(tier, found)| (tier, found.words())).filter(|found| !found.1.is_empty())
    {
        match sentences.iter_mut().find(|sentence| sentence.1 == words) {
            Some((tiers, _)) => tiers.push(tier),
            None => sentences.push((vec![tier], words)),
        }
    }
    let sentence = |(tiers, words): (Vec<&str>, String)| match names_tiers {
        true => format!("in {}, {words}", tiers.join(" and ")),
        false => words,
    };
    Vec::from_iter(sentences.into_iter().map(sentence)).join("; ")
}

impl InTier {
    fn words(&self) -> String {
        let counts = self.plants.iter().flat_map(|tally| {
            [(tally.came, "came"), (tally.went, "went"), (tally.moved, "moved"), (tally.changed, "changed")]
        });
        let counts = counts
            .filter(|(count, _)| *count > 0)
            .map(|(count, verb)| format!("{} {verb}", HumanCount(count as u64)));
        let others = self.places.len().saturating_sub(NAMED_PLACES);
        let places = self.places.iter().take(NAMED_PLACES).map(Place::to_string);
        let places = places.chain((others > 0).then(|| format!("in {others} more places")));
        format!("{} {}", Vec::from_iter(counts).join(", "), Vec::from_iter(places).join(" and "))
            .trim()
            .into()
    }
}
