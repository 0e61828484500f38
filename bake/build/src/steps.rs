//! Cached work. One description of a step gives its cache key, its sources and the answer of `bake why`.

use crate::Result;
use crate::cache::{Cache, Reach};
use bake_bundle::Hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A kind of work. Raise its version with every change to what it makes.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub name: &'static str,
    pub version: u32,
}

/// Something that a step reads: its content's hash, and the source files that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub hash: Hash,
    pub files: BTreeSet<String>,
}

impl Input {
    /// A value that came from no file.
    pub fn value(value: &impl Serialize) -> Self {
        Self { hash: Hash::of(json!(value).to_string().as_bytes()), files: BTreeSet::new() }
    }

    pub fn join(inputs: impl IntoIterator<Item = Self>) -> Self {
        let (hashes, files): (Vec<_>, Vec<_>) =
            inputs.into_iter().map(|input| (input.hash, input.files)).unzip();
        Self { hash: Hash::of_parts(hashes), files: files.into_iter().flatten().collect() }
    }
}

/// All that the result of one piece of work depends on.
///
/// The item, the labels and the file names are for people and stay out of the key, so that renaming
/// redoes nothing. A name that the result does depend on belongs in the settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub stage: String,
    pub version: u32,
    pub item: String,
    pub settings: Value,
    pub inputs: Vec<(String, Input)>,
    #[serde(skip)]
    pub reach: Reach,
}

impl Step {
    pub fn new(stage: Stage, item: impl Into<String>, settings: &impl Serialize) -> Self {
        let (version, settings) = (stage.version, json!(settings));
        Self {
            stage: stage.name.into(),
            version,
            item: item.into(),
            settings,
            inputs: Vec::new(),
            reach: Reach::Local,
        }
    }

    /// Adds an input; `label` is a noun such as "geometry".
    pub fn reading(mut self, label: impl Into<String>, input: Input) -> Self {
        self.inputs.push((label.into(), input));
        self
    }

    /// Marks work that is dearer than a download of its result, and so goes in the team's cache.
    pub fn shared(self) -> Self {
        Self { reach: Reach::Team, ..self }
    }

    /// This step's result as the input of another: its cache key, and all of its sources.
    pub fn result(&self) -> Input {
        let recipe = Input::value(&(env!("CARGO_PKG_VERSION"), &self.stage, self.version, &self.settings));
        Input::join(self.inputs.iter().map(|(_, input)| input.clone()).chain([recipe]))
    }
}

/// A step that a bake took.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Taken {
    pub step: Step,
    /// Whether the result came from a cache.
    pub cached: bool,
    pub time: Duration,
}

/// Runs steps, from any thread, and keeps the record of them.
pub struct Steps<'a> {
    cache: &'a Cache<'a>,
    on_start: &'a (dyn Fn(&Step) + Sync),
    taken: Mutex<Vec<Taken>>,
}

impl<'a> Steps<'a> {
    pub fn new(cache: &'a Cache<'a>, on_start: &'a (dyn Fn(&Step) + Sync)) -> Self {
        Self { cache, on_start, taken: Mutex::default() }
    }

    /// The cached result of `step`, or else that of `work`, which must read only what `step` describes.
    ///
    /// Results are stored with `postcard`, so `T` cannot hold JSON values or skip or flatten fields.
    pub fn run<T: Serialize + DeserializeOwned>(
        &self,
        step: &Step,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        (self.on_start)(step);
        let (start, key) = (Instant::now(), step.result().hash);
        let stored = self.cache.get(key, step.reach);
        let cached = stored.is_some();
        let value =
            stored.map_or_else(|| work().inspect(|value| self.cache.put(key, step.reach, value)), Ok)?;
        self.record(step, cached, start);
        Ok(value)
    }

    /// Like [`Self::run`] for a large result that `keep` saves and sums up. While the summary is `enough`,
    /// the result itself is not even read.
    pub fn run_and_keep<T: Serialize + DeserializeOwned, S: Serialize + DeserializeOwned>(
        &self,
        step: &Step,
        work: impl FnOnce() -> Result<T>,
        keep: impl FnOnce(T) -> Result<S>,
        enough: impl FnOnce(&S) -> bool,
    ) -> Result<S> {
        let (start, key) = (Instant::now(), Hash::of_parts([step.result().hash]));
        if let Some(summary) = self.cache.get(key, Reach::Local).filter(enough) {
            self.record(step, true, start);
            return Ok(summary);
        }
        keep(self.run(step, work)?).inspect(|summary| self.cache.put(key, Reach::Local, summary))
    }

    fn record(&self, step: &Step, cached: bool, start: Instant) {
        self.taken.lock().unwrap().push(Taken { step: step.clone(), cached, time: start.elapsed() });
    }

    /// Every step taken, in an order that does not depend on threads.
    pub fn finish(self) -> Vec<Taken> {
        let mut taken = self.taken.into_inner().unwrap();
        taken.sort_by_cached_key(|Taken { step, .. }| {
            (step.stage.clone(), step.item.clone(), step.result().hash)
        });
        taken
    }
}
