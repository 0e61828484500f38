//! The variant that a row or a node names.

use crate::catalog::Entry;
use bake_build::{Error, Result, did_you_mean, text};
use bake_import::without_copy_number;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub struct Names<'a> {
    entries: &'a [Entry],
    /// Indices by `pack/Name` and by `Name`: variants' own, their aliases, and both in any letter case.
    own: Index,
    aliases: Index,
    folded: Index,
    /// By the names that several may share.
    groups: Index,
    /// The folded names, sorted, and sorted by their ends.
    by_start: Vec<String>,
    by_end: Vec<String>,
}

type Index = FxHashMap<String, BTreeSet<usize>>;

impl<'a> Names<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        let (mut own, mut aliases, mut folded): (Index, Index, Index) = Default::default();
        for (index, entry) in entries.iter().enumerate() {
            let (pack, name) = (entry.id.pack(), entry.id.name());
            let mut add = |to: &mut Index, name: &str| {
                for name in [format!("{pack}/{name}"), name.into()] {
                    folded.entry(fold(&name)).or_default().insert(index);
                    to.entry(name).or_default().insert(index);
                }
            };
            add(&mut own, name);
            entry.aliases.iter().for_each(|alias| add(&mut aliases, alias));
        }
        let mut groups = Index::default();
        for (index, entry) in entries.iter().enumerate() {
            let names =
                entry.groups.iter().flat_map(|name| [format!("{}/{name}", entry.id.pack()), name.clone()]);
            names.for_each(|name| _ = groups.entry(name).or_default().insert(index));
        }
        let mut by_start: Vec<_> = folded.keys().cloned().collect();
        let mut by_end: Vec<_> = by_start.iter().map(|name| reversed(name)).collect();
        by_start.sort();
        by_end.sort();
        Self { entries, own, aliases, folded, groups, by_start, by_end }
    }

    /// The index of the variant. The pack, the letter case and Blender's `.001` may differ or be left out
    /// as long as only one variant fits.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let spellings = || std::iter::successors(Some(name), |name| without_copy_number(name));
        let exact = spellings().find_map(|name| self.own.get(name).or_else(|| self.aliases.get(name)));
        let found = exact.or_else(|| spellings().find_map(|name| self.folded.get(&fold(name))));
        let found = found.or_else(|| self.groups.get(name).filter(|group| group.len() == 1));
        let mut found = found.into_iter().flatten().copied();
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let [first, second] = [first, second].map(|index| &self.entries[index].id);
                Err(Error::new(format!("`{name}` could mean `{first}` or `{second}`"))
                    .hint("write the full name, or list the one that is meant in the layer's `variants`"))
            }
            (only, _) => Ok(only),
        }
    }

    pub fn unknown(&self, name: &str) -> Error {
        if let Some(group) = self.groups.get(name) {
            let first = &self.entries[*group.first().expect("a group has members")].id;
            return Error::new(format!("`{name}` holds {} variants, such as `{first}`", group.len()))
                .hint("name one of them, or list it in its pack's `variants` to keep it whole");
        }
        let names = self
            .entries
            .iter()
            .map(|entry| if name.contains('/') { entry.id.as_str() } else { entry.id.name() });
        Error::new(format!("this layer has no variant `{name}`"))
            .hint(did_you_mean(without_copy_number(name).unwrap_or(name), names))
    }

    /// Whether `name` looks like a slip for a variant's.
    pub fn is_near(&self, name: &str) -> bool {
        let name = fold(without_copy_number(name).unwrap_or(name));
        // A slip leaves the start or the end of a name as it was, so only those that sort beside it are compared.
        const AROUND: usize = 8;
        let has_near = |sorted: &[String], name: &str| {
            let (at, length) = (sorted.partition_point(|known| known.as_str() < name), name.chars().count());
            sorted[at.saturating_sub(AROUND)..sorted.len().min(at + AROUND)].iter().any(|known| {
                let most = length.max(known.chars().count()) / 4;
                least_edits(known, name) <= most && strsim::damerau_levenshtein(known, name) <= most
            })
        };
        has_near(&self.by_start, &name) || has_near(&self.by_end, &reversed(&name))
    }
}

fn fold(name: &str) -> String {
    text::folded(name).replace('\\', "/")
}

fn reversed(name: &str) -> String {
    name.chars().rev().collect()
}

/// A quick lower bound on the edits between two names: the letters that one has more of than the other.
fn least_edits(a: &str, b: &str) -> usize {
    let mut surplus = [0isize; 64];
    a.chars().for_each(|letter| surplus[letter as usize % 64] += 1);
    b.chars().for_each(|letter| surplus[letter as usize % 64] -= 1);
    [1, -1]
        .map(|sign| surplus.iter().map(|count| (sign * count).max(0) as usize).sum())
        .into_iter()
        .max()
        .unwrap_or(0)
}
