//! What a file's variants are called.

use super::{Copies, Plant};
use crate::names::{self, Merit};
use crate::scene::SourceScene;
use std::collections::BTreeSet;

/// The names of this many of a variant's copies address it.
const NAMED_COPIES: usize = 64;

/// Names `groups`, which are in the order of their levels.
pub fn name(scene: &SourceScene, groups: Vec<Vec<Plant>>) -> Vec<Copies> {
    let mut counts = [0usize; 256];
    groups.iter().for_each(|plants| counts[usize::from(plants[0].level)] += 1);
    let named = |plants: Vec<Plant>| {
        let (first, is_alone) = (&plants[0], counts[usize::from(plants[0].level)] == 1);
        let is_whole_file = is_alone || first.cut.is_some() && first.was_alone;
        let whole =
            first.listed.as_deref().map_or_else(|| own_name(scene, first, is_whole_file), str::to_owned);
        let cut = first.cut.filter(|_| first.listed.is_none());
        let name = cut.map_or(whole.clone(), |number| format!("{whole}_{number}"));

        let labels = plants.iter().take(NAMED_COPIES).map(|plant| scene.label(plant.anchor).to_owned());
        let spellings = spellings(scene, first.anchor).into_iter().chain(labels).chain([whole]);
        let files = [scene.stem(), scene.file_stem()].map(names::without_lod);
        let (mut aliases, mut groups) = (BTreeSet::new(), BTreeSet::new());
        if cut.is_some() { &mut groups } else { &mut aliases }.extend(spellings);
        if is_alone { &mut aliases } else { &mut groups }
            .extend(files.into_iter().chain([scene.stem().into()]));
        if first.parts.len() > 1 && cut.is_none() {
            // A plant in a group was named after its lowest part while that was a variant by itself.
            let lowest =
                first.parts.iter().min_by(|&&a, &&b| scene.bounds(a).min.y.total_cmp(&scene.bounds(b).min.y));
            groups.extend(lowest.map(|&part| scene.label(part).to_owned()));
        }
        // What a variant is called where another file has one of its name.
        aliases.extend((!is_alone).then(|| format!("{}_{name}", names::without_lod(scene.file_stem()))));
        [&mut aliases, &mut groups].into_iter().for_each(|names| _ = names.remove(""));
        Copies { plants, name, aliases, groups, is_alone }
    };
    let mut all: Vec<Copies> = groups.into_iter().map(named).collect();
    for level in all.chunk_by_mut(|a, b| a.plants[0].level == b.plants[0].level) {
        names::number_repeats(level.iter_mut().map(|copies| &mut copies.name).collect());
    }
    // As `bake inspect FILE` prints it, whatever the pack is called.
    all.iter_mut().for_each(|copies| _ = copies.aliases.insert(format!("{}/{}", scene.stem(), copies.name)));
    all
}

fn own_name(scene: &SourceScene, plant: &Plant, is_whole_file: bool) -> String {
    let object = names::without_lod(scene.object_name(plant.anchor));
    let own = if scene.nodes[plant.anchor].name.is_empty() { "" } else { object.as_str() };
    let family = if plant.is_joined { names::without_organ(own) } else { own.into() };
    let is_legible = !object.is_empty() && !object.contains(char::REPLACEMENT_CHARACTER);
    match names::merit(&family) {
        Merit::Proper => family,
        Merit::Part if !is_whole_file || plant.parts.len() == 1 => family,
        _ if !is_whole_file && is_legible => object,
        _ => Some(names::without_lod(scene.stem())).filter(|stem| !stem.is_empty()).unwrap_or("model".into()),
    }
}

/// A node's name without its level, and without the word for its part.
fn spellings(scene: &SourceScene, node: usize) -> Vec<String> {
    let plain = names::without_lod(scene.label(node));
    let family = Some(names::without_organ(&plain)).filter(|family| names::merit(family) >= Merit::Part);
    family.into_iter().chain([plain]).collect()
}
