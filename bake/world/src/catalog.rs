//! The variants that layers can place, and what a layer's names and patterns stand for.

use crate::LayerSettings;
use bake_build::hints::meant;
use bake_build::values::NamePattern;
use bake_build::{Error, Result, Stored, did_you_mean};
use bake_bundle::VariantId;
use bake_bundle::foot::Foot;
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
    /// Names that may mean other variants too, such as its file's.
    pub groups: BTreeSet<String>,
    /// `None` for a tree of an atlas.
    pub in_source: Option<Stored<InSource>>,
    /// No part of an action's key: where a plant stands does not depend on it.
    #[serde(skip)]
    pub foot: Foot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    Mesh,
    MeshWithBillboard,
    /// A tree of an atlas.
    Picture,
    /// All of its materials are hidden.
    Hidden,
}

/// What a layer's plant is a copy of. A variant has one for each mirror or shear of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prototype {
    pub variant: VariantId,
    /// See [`crate::BatchContent::Copies`].
    pub residual: Option<Mat3>,
    /// Whether it is drawn as a far billboard only.
    pub merged: bool,
    /// Its plants are not drawn. They keep their places, so that no other plant moves.
    pub is_hidden: bool,
}

impl Entry {
    /// `billboards` is the layer's key.
    pub(crate) fn prototype(&self, billboards: bool) -> Prototype {
        let is_hidden = self.kind == EntryKind::Hidden;
        Prototype {
            is_hidden,
            variant: self.id.clone(),
            residual: None,
            merged: billboards && !is_hidden || self.kind == EntryKind::Picture,
        }
    }
}

/// What `patterns` match, sorted by name. No pattern means all.
pub fn select<'a>(patterns: &[String], catalog: &'a [Entry]) -> Result<Vec<&'a Entry>> {
    let chosen =
        if patterns.is_empty() { (0..catalog.len()).collect() } else { each(patterns, catalog)?.concat() };
    let sorted: BTreeMap<_, _> = chosen.into_iter().map(|i| (&catalog[i].id, &catalog[i])).collect();
    Ok(sorted.into_values().collect())
}

/// For each pattern, the indices in `selected` of what it matches and no earlier one does.
pub fn listed(patterns: &[String], catalog: &[Entry], selected: &[&Entry]) -> Result<Vec<Vec<usize>>> {
    let mut left = by_name(selected);
    let own = |found: Vec<usize>| found.iter().filter_map(|&i| left.remove(catalog[i].id.as_str())).collect();
    Ok(each(patterns, catalog)?.into_iter().map(own).collect())
}

/// For each pattern, the indices of what it matches.
fn each(patterns: &[String], catalog: &[Entry]) -> Result<Vec<Vec<usize>>> {
    let all: Vec<_> = catalog.iter().collect();
    let by_name = by_name(&all);
    Error::gather(patterns.iter().enumerate().map(|(index, pattern)| {
        matching(pattern, &all, &by_name).map_err(|error| error.key(&["variants", &index.to_string()]))
    }))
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
    let glob = NamePattern::new(pattern);
    let found = |is_meant: &dyn Fn(&Entry) -> bool| {
        Some(Vec::from_iter((0..entries.len()).filter(|&i| is_meant(entries[i]))))
            .filter(|found| !found.is_empty())
    };
    if let Some(found) = found(&|entry| glob.matches(entry.id.as_str())) {
        return Ok(found);
    }
    if let Some(found) = Naming::ALL.iter().find_map(|naming| found(&|entry| naming.fits(pattern, entry))) {
        let first = &entries[found[0]].id;
        return match found.iter().map(|&index| &entries[index].id).find(|id| id.pack() != first.pack()) {
            Some(second) => Err(Error::new(format!("`{pattern}` could mean `{first}` or `{second}`"))
                .hint("write the full name")),
            None => Ok(found),
        };
    }
    let packs: BTreeSet<_> = entries.iter().map(|entry| format!("{}/*", entry.id.pack())).collect();
    let in_full = |name: &str| entries.iter().find(|entry| entry.id.name() == name).map(|entry| &entry.id);
    let bare = meant(pattern, entries.iter().map(|entry| entry.id.name())).and_then(in_full);
    let hint = match bare {
        Some(id) => Some(format!("did you mean `{id}`?")),
        None if VariantId::parse(pattern).is_none_or(|id| id.name() == "*") => {
            did_you_mean(pattern, packs.iter().map(String::as_str))
        }
        None => did_you_mean(pattern, entries.iter().map(|entry| entry.id.as_str())),
    };
    Err(Error::new(format!("no variant matches `{pattern}`")).hint(hint))
}

/// The variants that `name` means, though it is not the full name of any.
pub fn also_called<'a>(name: &'a str, entries: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
    let naming = Naming::ALL.into_iter().find(|naming| entries.iter().any(|entry| naming.fits(name, entry)));
    entries.iter().filter(move |entry| naming.is_some_and(|naming| naming.fits(name, entry)))
}

/// The ways to name a variant, each with or without its pack.
#[derive(Clone, Copy)]
enum Naming {
    Own,
    Alias,
    Group,
}

impl Naming {
    /// Surest first.
    const ALL: [Self; 3] = [Self::Own, Self::Alias, Self::Group];

    fn fits(self, name: &str, entry: &Entry) -> bool {
        let within = name.strip_prefix(entry.id.pack()).and_then(|rest| rest.strip_prefix('/'));
        within.into_iter().chain([name]).any(|name| match self {
            Self::Own => entry.id.name() == name,
            Self::Alias => entry.aliases.contains(name),
            Self::Group => entry.groups.contains(name),
        })
    }
}
