//! What is noted of each action, for `bake why` and `--timings`. It is read off the action itself, as its key is.

use super::Action;
use crate::sources::{Answer, Query};
use crate::store::hash_value;
use bake_bundle::Hash;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::time::Duration;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub stage: String,
    /// What it worked on, in the manifest's terms.
    pub item: String,
    /// The action's fields that name no content.
    pub settings: Value,
    /// The others, and its look-ups.
    pub inputs: Vec<Input>,
    /// Whether the result came from a cache.
    pub cached: bool,
    /// Whether a cache had the output, but not the content that a later action needed.
    pub remade: bool,
    pub time: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// A noun, such as `geometry`.
    pub label: String,
    pub hash: Hash,
    /// The source files behind it, once the bake is over.
    pub files: BTreeSet<String>,
    #[serde(skip)]
    pub(super) contents: Vec<Hash>,
}

impl Record {
    pub(super) fn of<A: Action>(action: &A, item: &str, lookups: &[(Query, Option<Answer>)]) -> Self {
        let Value::Object(fields) = json!(action) else { panic!("an action is a struct") };
        let (mut settings, mut inputs) = (Map::new(), Vec::new());
        let mut input = |label: String, hash, contents| {
            inputs.push(Input { label, hash, files: BTreeSet::new(), contents })
        };
        for (name, value) in fields {
            let mut contents = Vec::new();
            find_blobs(&value, &mut contents);
            match contents.is_empty() {
                true => _ = settings.insert(name, value),
                false => input(name.replace('_', " "), hash_value(&value), contents),
            }
        }
        if !lookups.is_empty() {
            let opened = lookups.iter().filter_map(|(_, answer)| match answer {
                Some(Answer::Content(blob)) => Some(blob.hash),
                _ => None,
            });
            input("references".into(), hash_value(&lookups), opened.collect());
        }
        let (stage, item, settings) = (A::STAGE.into(), item.into(), settings.into());
        Self { stage, item, settings, inputs, cached: false, remade: false, time: Duration::ZERO }
    }

    /// Everything in the store that the action reads.
    pub(super) fn contents(&self) -> impl Iterator<Item = Hash> {
        self.inputs.iter().flat_map(|input| input.contents.iter().copied())
    }
}

fn find_blobs(value: &Value, found: &mut Vec<Hash>) {
    match value {
        Value::Object(fields) => match fields.get("blake3").and_then(|hash| Hash::deserialize(hash).ok()) {
            Some(hash) => found.push(hash),
            None => fields.values().for_each(|value| find_blobs(value, found)),
        },
        Value::Array(values) => values.iter().for_each(|value| find_blobs(value, found)),
        _ => {}
    }
}
