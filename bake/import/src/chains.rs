//! Joins the artist's own levels of detail, across files too, and gives each variant a name of its own.

use super::names;
use super::shapes::SourcePlant;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A variant's levels of detail.
pub struct Chain<T> {
    /// It has the variant's name and aliases.
    pub finest: SourcePlant,
    /// What came with the finest.
    pub begun: T,
    pub coarser: Vec<SourcePlant>,
}

/// Keeps the order of the finest shapes.
pub fn link<T>(mut shapes: Vec<(SourcePlant, T)>) -> Vec<Chain<T>> {
    shapes.sort_by_key(|(shape, _)| shape.level);
    let mut chains: Vec<Chain<T>> = Vec::new();
    // For each way of telling that two shapes are one plant, the chains in order.
    let mut known: HashMap<[String; 2], Vec<usize>> = HashMap::new();
    let has_levels = shapes.first().map(|shape| shape.0.level) != shapes.last().map(|shape| shape.0.level);
    for (shape, begun) in shapes {
        let keys = if has_levels { keys(&shape) } else { Vec::new() };
        let mut candidates =
            keys.iter().filter(|_| shape.level > 0).filter_map(|key| known.get(key)).flatten();
        let is_finer = |chain: &Chain<T>| chain.coarser.last().unwrap_or(&chain.finest).level < shape.level;
        match candidates.find(|&&chain| is_finer(&chains[chain])) {
            Some(&chain) => chains[chain].coarser.push(shape),
            None => {
                keys.into_iter().for_each(|key| known.entry(key).or_default().push(chains.len()));
                chains.push(Chain { finest: shape, begun, coarser: Vec::new() });
            }
        }
    }
    name_uniquely(&mut chains);
    chains
}

/// Surest first: file and name, the file alone, the name alone.
fn keys(shape: &SourcePlant) -> Vec<[String; 2]> {
    let plain = |name: &String| names::billboard_of(name).filter(|_| shape.level > 0).unwrap_or(name.clone());
    let [stem, name] = [&shape.stem, &shape.name].map(|name| plain(name).to_lowercase());
    let by_file = shape.is_alone.then(|| [stem.clone(), String::new()]);
    [Some([stem, name.clone()]), by_file, Some([String::new(), name])].into_iter().flatten().collect()
}

/// A name that is taken twice gives way to its file's, and then gets a number.
fn name_uniquely<T>(chains: &mut [Chain<T>]) {
    let mut stems: HashMap<String, BTreeSet<String>> = HashMap::new();
    for shape in chains.iter().map(|chain| &chain.finest) {
        stems.entry(shape.name.clone()).or_default().insert(shape.stem.clone());
    }
    for shape in chains.iter_mut().map(|chain| &mut chain.finest).filter(|shape| stems[&shape.name].len() > 1)
    {
        shape.name =
            if shape.is_alone { shape.stem.clone() } else { format!("{}_{}", shape.stem, shape.name) };
    }

    names::number_repeats(chains.iter_mut().map(|chain| &mut chain.finest.name).collect());
    let mut taken: HashSet<String> = chains.iter().map(|chain| chain.finest.name.clone()).collect();
    for shape in chains.iter_mut().map(|chain| &mut chain.finest) {
        shape.aliases.retain(|alias| taken.insert(alias.clone()));
    }
}
