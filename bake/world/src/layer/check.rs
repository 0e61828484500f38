//! Mistakes in layers that no single key shows.

use super::Inputs;
use crate::LayerSettings;
use crate::catalog::{Entry, EntryKind, Prototype};
use crate::values::Range;
use bake_build::{Error, Result, did_you_mean};
use std::collections::{BTreeMap, BTreeSet};

/// The keys that only scattering reads.
const SCATTER_KEYS: &str = "weights count density along in_water remove center radius inner_radius size spacing altitude slope ground mask exclude \
    keep_clear keep_near groves scale stretch yaw lean";

pub fn layer(name: &str, settings: &LayerSettings, inputs: Inputs) -> Result<()> {
    let mut faults = Vec::new();
    if settings.table.is_some() && settings.scene.is_some() {
        let both = Error::new("a layer has a `table` or a `scene`, not both");
        faults.push(both.hint("make two layers").key(&["scene"]));
    }
    if settings.table.is_some() || settings.scene.is_some() {
        faults.extend(settings.those_set(SCATTER_KEYS).map(|key| {
            Error::new(format!("`{key}` is for scattering, and this layer is placed by hand"))
                .hint("remove it, or scatter in a layer of its own")
                .key(&[key])
        }));
    }
    if settings.along.is_some() {
        faults.extend(settings.those_set("count density spacing groves").map(|key| {
            Error::new(format!("`{key}` is for scattering, and this layer stands in rows"))
                .hint("remove it: `every` says how far apart they are")
                .key(&[key])
        }));
    }
    if settings.table.is_none() {
        faults.extend(settings.those_set("origin up").map(|key| {
            Error::new(format!("`{key}` is for a `table`, and this layer has none"))
                .hint("remove it")
                .key(&[key])
        }));
    }
    faults.extend(slope(settings).err());
    if !settings.thinning.is_sorted() {
        faults.push(
            Error::new("the distances are out of order").hint("put the nearest first").key(&["thinning"]),
        );
    }
    for (key, others) in [("keep_clear", &settings.keep_clear), ("keep_near", &settings.keep_near)] {
        faults.extend(
            others.keys().filter_map(|other| Some(neighbour(name, other, inputs).err()?.key(&[key, other]))),
        );
    }
    Error::any(faults)
}

/// Whether `other` means one thing to the layer called `name`.
pub fn neighbour(name: &str, other: &str, Inputs { layers, paths, waters, .. }: Inputs) -> Result<()> {
    let is_landmark = paths.contains_key(other) || waters.contains_key(other);
    match (layers.contains_key(other), is_landmark) {
        (true, true) => {
            Err(Error::new(format!("`{other}` is the name of a layer, and of a path or water too"))
                .hint("rename one of them"))
        }
        (false, false) => {
            let known = layers.keys().filter(|layer| *layer != name).chain(paths.keys()).chain(waters.keys());
            let kinds = if paths.is_empty() && waters.is_empty() { "layer" } else { "layer, path or water" };
            Err(Error::new(format!("there is no {kinds} `{other}`"))
                .hint(did_you_mean(other, known.map(String::as_str))))
        }
        _ => Ok(()),
    }
}

pub fn slope(settings: &LayerSettings) -> Result<()> {
    let Some(Range(least, most)) = settings.slope.filter(|slope| slope.0 == slope.1 && slope.0.0 > 0.0)
    else {
        return Ok(());
    };
    let hint = format!("write `[0, {}]` for gentler ground, or `[{}, 90]` for steeper", most.0, least.0);
    Err(Error::new("no ground has exactly one slope").hint(hint).key(&["slope"]))
}

/// A layer is scattered after those that it keeps clear of or near to, so none may wait for itself.
pub fn no_cycles(layers: &BTreeMap<String, LayerSettings>) -> Result<()> {
    let waits_for = |name: &str, waiting: &BTreeSet<&str>| {
        let LayerSettings { keep_clear, keep_near, .. } = &layers[name];
        let others = keep_clear.keys().map(|other| ("keep_clear", other.as_str()));
        let mut others = others.chain(keep_near.keys().map(|other| ("keep_near", other.as_str())));
        others.find(|(_, other)| waiting.contains(other))
    };
    let mut waiting: BTreeSet<&str> = layers.keys().map(String::as_str).collect();
    while let Some(&free) = waiting.iter().find(|name| waits_for(name, &waiting).is_none()) {
        waiting.remove(free);
    }
    // Each layer that is left waits for another, so following them for long enough ends inside a cycle.
    let next = |name: &&str| waits_for(name, &waiting).map(|(_, other)| other);
    let inside = std::iter::successors(waiting.first().copied(), next).nth(waiting.len());
    let Some((name, (key, other))) = inside.and_then(|name| Some((name, waits_for(name, &waiting)?))) else {
        return Ok(());
    };
    let error = match name == other {
        true => Error::new(format!("layer `{name}` refers to itself")).hint("within a layer, use `spacing`"),
        false => Error::new(format!("layers `{name}` and `{other}` each have to be scattered first"))
            .hint("keep the rule on one of them only: a distance holds both ways"),
    };
    Err(error.key(&["layer", name, key, other]))
}

pub fn billboards(prototypes: &[Prototype], catalog: &[Entry]) -> Result<()> {
    let merged: BTreeSet<_> =
        prototypes.iter().filter(|prototype| prototype.merged).map(|prototype| &prototype.variant).collect();
    let lacking = catalog.iter().find(|entry| entry.kind == EntryKind::Mesh && merged.contains(&entry.id));
    lacking.map_or(Ok(()), |entry| {
        Err(Error::new(format!("`{}` has no billboard", entry.id))
            .hint(format!("add `billboard = true` to `[pack.{}]`", entry.id.pack()))
            .key(&["billboards"]))
    })
}
