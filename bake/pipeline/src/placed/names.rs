//! The variant that a row or a node names.

use crate::landscape::Entry;
use crate::{Error, Result, did_you_mean};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

pub struct Names<'a> {
    entries: &'a [&'a Entry<'a>],
    /// Indices by `pack/Name` and by `Name`: as they are, and whatever their letter case.
    exact: FxHashMap<String, Vec<usize>>,
    folded: FxHashMap<String, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(entries: &'a [&'a Entry<'a>]) -> Self {
        let mut names = Self { entries, exact: FxHashMap::default(), folded: FxHashMap::default() };
        for (index, entry) in entries.iter().enumerate() {
            for name in [&entry.name, entry.parts().1] {
                names.exact.entry(name.into()).or_default().push(index);
                names.folded.entry(fold(name)).or_default().push(index);
            }
        }
        names
    }

    /// The index of the variant. The pack, the letter case and Blender's `.001` may differ or be left out
    /// as long as only one variant fits.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let spellings = std::iter::successors(Some(name), |name| without_number(name));
        let exact = spellings.clone().find_map(|name| self.exact.get(name));
        match exact
            .or_else(|| spellings.clone().find_map(|name| self.folded.get(&fold(name))))
            .map(Vec::as_slice)
        {
            Some(&[first, second, ..]) => {
                let [first, second] = [first, second].map(|index| &self.entries[index].name);
                Err(Error::new(format!("`{name}` could mean `{first}` or `{second}`"))
                    .hint("write the full name, or list the one that is meant in the layer's `variants`"))
            }
            found => Ok(found.and_then(|found| found.first().copied())),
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
