//! The variants that layers can place, and what a layer's names and patterns stand for.

use crate::LayerSettings;
use bake_build::values::NamePattern;
use bake_build::{Error, Result, Stored, did_you_mean};
use bake_bundle::VariantId;
use bake_import::model::InSource;
use glam::Mat3;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Something that a layer can place.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: VariantId,
    pub kind: EntryKind,
    /// The other names that mean it, without the pack's.
    pub aliases: BTreeSet<String>,
    /// `None` for a tree of an atlas.
    pub in_source: Option<Stored<InSource>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    Mesh,
    MeshWithBillboard,
    /// A tree of an atlas.
    Picture,
}

/// What a layer's plant is a copy of. A variant has one for each mirror or shear of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prototype {
    pub variant: VariantId,
    /// See [`crate::BatchContent::Copies`].
    pub residual: Option<Mat3>,
    /// Whether it is drawn as a far billboard only.
    pub merged: bool,
}

impl Entry {
    /// `billboards` is the layer's key.
    pub(crate) fn prototype(&self, billboards: bool) -> Prototype {
        Prototype {
            variant: self.id.clone(),
            residual: None,
            merged: billboards || self.kind == EntryKind::Picture,
        }
    }
}

/// What `patterns` match, sorted by name so that their order changes nothing. No pattern means all.
pub fn select<'a>(patterns: &[String], catalog: &'a [Entry]) -> Result<Vec<&'a Entry>> {
    let all: Vec<_> = catalog.iter().collect();
    let by_name = by_name(&all);
    let matches = Error::gather(patterns.iter().enumerate().map(|(index, pattern)| {
        matching(pattern, &all, &by_name).map_err(|error| error.key(&["variants", &index.to_string()]))
    }))?;
    let chosen = if patterns.is_empty() { (0..all.len()).collect() } else { matches.concat() };
    let sorted: BTreeMap<_, _> = chosen.into_iter().map(|i| (&all[i].id, all[i])).collect();
    Ok(sorted.into_values().collect())
}

/// The weight of each entry. Where several keys match one, that which matches the fewest counts.
pub fn weights(settings: &LayerSettings, entries: &[&Entry]) -> Result<Vec<f64>> {
    if settings.variants.is_empty() {
        return Err(Error::new("the layer names no variants").hint("add `variants = [\"PACK/*\"]`"));
    }
    let by_name = by_name(entries);
    let mut keys = Error::gather(settings.weights.iter().map(|(pattern, weight)| {
        let among = |error: Error| error.item("among this layer's variants").key(&["weights", pattern]);
        Ok((matching(pattern, entries, &by_name).map_err(among)?, weight.0))
    }))?;
    keys.sort_by_key(|(matches, _)| std::cmp::Reverse(matches.len()));
    let mut weights = vec![1.0; entries.len()];
    for (matches, weight) in keys {
        matches.into_iter().for_each(|index| weights[index] = weight);
    }
    Ok(weights)
}

fn by_name<'a>(entries: &[&'a Entry]) -> HashMap<&'a str, usize> {
    entries.iter().map(|entry| entry.id.as_str()).zip(0..).collect()
}

/// The indices of the entries that a full name or a pattern matches. There is at least one.
fn matching(pattern: &str, entries: &[&Entry], by_name: &HashMap<&str, usize>) -> Result<Vec<usize>> {
    // `Tree [old]` is a name before it is a pattern.
    if let Some(&index) = by_name.get(pattern) {
        return Ok(vec![index]);
    }
    let (glob, id) = (NamePattern::new(pattern), VariantId::parse(pattern));
    let is_alias = |entry: &Entry| {
        id.as_ref().is_some_and(|id| id.pack() == entry.id.pack() && entry.aliases.contains(id.name()))
    };
    let found: Vec<_> = (0..entries.len())
        .filter(|&i| is_alias(entries[i]) || glob.matches(entries[i].id.as_str()))
        .collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let names = || entries.iter().map(|entry| entry.id.as_str());
    let hint = match entries.iter().find(|entry| entry.id.name() == pattern) {
        Some(entry) => did_you_mean(pattern, [entry.id.as_str()]),
        None if id.is_none_or(|id| id.name() == "*") => {
            let packs: BTreeSet<_> = entries.iter().map(|entry| format!("{}/*", entry.id.pack())).collect();
            did_you_mean(pattern, packs.iter().map(String::as_str).chain(names()))
        }
        None => did_you_mean(pattern, names()),
    };
    Err(Error::new(format!("no variant matches `{pattern}`")).hint(hint))
}
