//! The variant that a row or a node names.

use crate::landscape::Entry;
use bake_build::{Error, Result, did_you_mean};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;

pub struct Names<'a> {
    pub entries: &'a [&'a Entry<'a>],
    /// Indices by `pack/Name` and by `Name`: variants' own, their aliases, and both in any letter case.
    own: Index,
    aliases: Index,
    folded: Index,
}

type Index = FxHashMap<String, BTreeSet<usize>>;

impl<'a> Names<'a> {
    pub fn new(entries: &'a [&'a Entry<'a>]) -> Self {
        let (mut own, mut aliases, mut folded): (Index, Index, Index) = Default::default();
        for (index, entry) in entries.iter().enumerate() {
            let (pack, name) = entry.parts();
            let mut add = |to: &mut Index, name: &str| {
                for name in [format!("{pack}/{name}"), name.into()] {
                    folded.entry(fold(&name)).or_default().insert(index);
                    to.entry(name).or_default().insert(index);
                }
            };
            add(&mut own, name);
            entry.aliases().for_each(|alias| add(&mut aliases, alias));
        }
        Self { entries, own, aliases, folded }
    }

    /// The index of the variant. The pack, the letter case and Blender's `.001` may differ or be left out
    /// as long as only one variant fits.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let spellings = || std::iter::successors(Some(name), |name| without_number(name));
        let exact = spellings().find_map(|name| self.own.get(name).or_else(|| self.aliases.get(name)));
        let found = exact.or_else(|| spellings().find_map(|name| self.folded.get(&fold(name))));
        let mut found = found.into_iter().flatten().copied();
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let [first, second] = [first, second].map(|index| &self.entries[index].name);
                Err(Error::new(format!("`{name}` could mean `{first}` or `{second}`"))
                    .hint("write the full name, or list the one that is meant in the layer's `variants`"))
            }
            (only, _) => Ok(only),
        }
    }

    pub fn unknown(&self, name: &str) -> Error {
        let names =
            self.entries.iter().map(|entry| if name.contains('/') { &entry.name } else { entry.parts().1 });
        Error::new(format!("this layer has no variant `{name}`")).hint(did_you_mean(name, names))
    }

    /// Whether `name` looks like a slip for a variant's.
    pub fn is_near(&self, name: &str) -> bool {
        let name = fold(without_number(name).unwrap_or(name));
        self.folded.keys().any(|known| strsim::normalized_damerau_levenshtein(known, &name) >= 0.75)
    }
}

fn fold(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).map(|c| if c == '\\' { '/' } else { c }).collect()
}

fn without_number(name: &str) -> Option<&str> {
    let (stem, number) = name.rsplit_once('.')?;
    (number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
}
