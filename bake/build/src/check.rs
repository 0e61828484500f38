//! Compares a lock with the manifest, the sources and the bundle as they are now.

use super::lock::{Lock, changes};
use crate::files;
use crate::sources::{hash_file, paths};
use bake_bundle::Hash;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    ChangedSource,
    MissingSource,
    NewSource,
    ChangedSetting,
    ChangedStage,
    DamagedOutput,
    MissingOutput,
    StrayOutput,
    /// A bake from nothing does not give what the lock has.
    RebuildDiffers,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Difference {
    pub kind: Kind,
    /// A file, a setting's key or a stage.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let kind = serde_json::json!(self.kind);
        write!(f, "{}: {}", kind.as_str().unwrap_or_default().replace('-', " "), self.name)?;
        self.detail.iter().try_for_each(|detail| write!(f, " ({detail})"))
    }
}

impl Kind {
    fn of(self, name: &str, detail: Option<String>) -> Difference {
        Difference { kind: self, name: name.into(), detail }
    }
}

/// Differences in settings and versions. `current` is [`Lock::new`] of today's manifest.
pub fn recipe(lock: &Lock, current: &Lock) -> Vec<Difference> {
    let version = |lock: &Lock| BTreeMap::from([("bake".to_owned(), lock.bake.clone())]);
    let (old, new) = (version(lock), version(current));
    let stages = changes(&old, &new).chain(changes(&lock.stages, &current.stages));
    let stages =
        stages.map(|(stage, change)| Kind::ChangedStage.of(stage, Some(format!("its version {change}"))));
    let settings = changes(&lock.settings, &current.settings)
        .map(|(key, change)| Kind::ChangedSetting.of(key, Some(change)));
    settings.chain(stages).collect()
}

/// Differences in the sources under `root`, lazily, so that a caller can stop at the first.
pub fn sources(lock: &Lock, root: &Path) -> impl ParallelIterator<Item = Difference> {
    let found = lock.searches.par_iter().flat_map_iter(|(pattern, before)| {
        let before: BTreeSet<_> = before.iter().collect();
        let now = paths::expand(root, pattern).unwrap_or_default();
        now.into_iter().filter(move |file| !before.contains(file)).map(|file| Kind::NewSource.of(&file, None))
    });
    found.chain(compare(&lock.inputs, root, Kind::ChangedSource, Kind::MissingSource))
}

/// Outputs in `bundle` that are damaged or missing.
pub fn outputs(lock: &Lock, bundle: &Path) -> impl ParallelIterator<Item = Difference> {
    compare(&lock.outputs, bundle, Kind::DamagedOutput, Kind::MissingOutput)
}

/// Files in `bundle` that the lock does not have.
pub fn strays(lock: &Lock, bundle: &Path) -> Vec<Difference> {
    let present = files::list(bundle).unwrap_or_default().into_iter().map(|path| files::portable(&path));
    present
        .filter(|path| !lock.outputs.contains_key(path))
        .map(|path| Kind::StrayOutput.of(&path, None))
        .collect()
}

/// Where the lock of a fresh bake differs from the stored one.
pub fn rebuilt(lock: &Lock, fresh: &Lock) -> Vec<Difference> {
    let describe = |path: &str| match (lock.outputs.contains_key(path), fresh.outputs.contains_key(path)) {
        (true, true) => "its content differs",
        (true, false) => "it is no longer made",
        _ => "it is not in the lock",
    };
    let outputs = changes(&lock.outputs, &fresh.outputs).map(|(path, _)| (path, describe(path)));
    let unlisted = fresh.inputs.keys().filter(|path| !lock.inputs.contains_key(*path));
    let unlisted = unlisted.map(|path| Kind::NewSource.of(path, None));
    outputs.map(|(path, how)| Kind::RebuildDiffers.of(path, Some(how.into()))).chain(unlisted).collect()
}

fn compare(
    hashes: &BTreeMap<String, Hash>,
    folder: &Path,
    changed: Kind,
    missing: Kind,
) -> impl ParallelIterator<Item = Difference> {
    hashes.par_iter().filter_map(move |(path, hash)| match hash_file(&folder.join(path)) {
        Ok(now) => (now != *hash).then(|| changed.of(path, None)),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Some(missing.of(path, None)),
        Err(cause) => Some(missing.of(path, Some(cause.to_string()))),
    })
}
