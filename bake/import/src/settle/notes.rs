//! Notes that say one thing of many materials or variants in one line.

use std::collections::{BTreeMap, BTreeSet};

const MOST_NAMES: usize = 4;

/// The names of which each thing is said, by their kind and that text.
#[derive(Default)]
pub struct Notes(BTreeMap<(&'static str, String), BTreeSet<String>>);

impl Notes {
    /// `text` follows the name, as in "material `a/b` is ...".
    pub fn add(&mut self, kind: &'static str, name: String, text: String) {
        self.0.entry((kind, text)).or_default().insert(name);
    }

    pub fn lines(self) -> BTreeSet<String> {
        let line = |((kind, text), names): ((&str, String), BTreeSet<String>)| {
            let listed: Vec<_> = names.iter().take(MOST_NAMES).map(|name| format!("`{name}`")).collect();
            match (listed.join(", "), names.len()) {
                (name, 1) => format!("{kind} {name} {text}"),
                (names, ..=MOST_NAMES) => format!("each {kind} of {names} {text}"),
                (names, count) => format!("each {kind} of {names} and {} more {text}", count - MOST_NAMES),
            }
        };
        self.0.into_iter().map(line).collect()
    }
}
