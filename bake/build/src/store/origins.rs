//! Which source files each piece of content came from.

use bake_bundle::Hash;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// Asked only once all work is done: equal content can come from several places, in any order.
#[derive(Default)]
pub struct Origins(HashMap<Hash, Vec<Origin>>);

pub enum Origin {
    File(String),
    MadeFrom(Arc<[Hash]>),
}

impl Origins {
    pub fn add(&mut self, content: Hash, origin: Origin) {
        self.0.entry(content).or_default().push(origin);
    }

    pub fn files(&self, contents: impl IntoIterator<Item = Hash>) -> BTreeSet<String> {
        let (mut files, mut seen) = (BTreeSet::new(), HashSet::new());
        let mut pending: Vec<Hash> = contents.into_iter().collect();
        while let Some(content) = pending.pop() {
            for origin in self.0.get(&content).filter(|_| seen.insert(content)).into_iter().flatten() {
                match origin {
                    Origin::File(path) => _ = files.insert(path.clone()),
                    Origin::MadeFrom(parents) => pending.extend(parents.iter()),
                }
            }
        }
        files
    }
}
