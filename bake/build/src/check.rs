//! Compares a lock with the manifest, the sources and the bundle as they are now.

use crate::lock::{Lock, changes};
use crate::text::composed;
use crate::{Sources, files};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DifferenceKind {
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
    pub kind: DifferenceKind,
    /// A file, a setting's key, or `bake` itself.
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

impl DifferenceKind {
    fn of(self, name: &str, detail: Option<String>) -> Difference {
        Difference { kind: self, name: name.into(), detail }
    }
}

/// Differences in settings and versions. `current` is [`Lock::new`] of today's manifest.
pub fn recipe(lock: &Lock, current: &Lock) -> Vec<Difference> {
    let version = (lock.bake != current.bake).then(|| {
        DifferenceKind::ChangedStage
            .of("bake", Some(format!("its version was {}, is {}", lock.bake, current.bake)))
    });
    let settings = changes(&lock.settings, &current.settings)
        .map(|(key, change)| DifferenceKind::ChangedSetting.of(key, Some(change)));
    let extends = (lock.extends != current.extends).then(|| {
        let change = format!("was {:?}, is {:?}", lock.extends, current.extends);
        DifferenceKind::ChangedSetting.of("extends", Some(change))
    });
    settings.chain(extends).chain(version).collect()
}

/// Differences in the sources, lazily, so that a caller can stop at the first.
pub fn sources<'a>(lock: &'a Lock, sources: &'a Sources) -> impl ParallelIterator<Item = Difference> + 'a {
    use DifferenceKind::{ChangedSource, MissingSource, NewSource};
    let searches = lock.reads.searches.par_iter().flat_map_iter(|(pattern, before)| {
        let before: BTreeSet<String> = before.iter().map(|path| composed(path).into()).collect();
        let found = sources.search(pattern);
        let cause = found.as_ref().err().map(|error| error.0[0].message.clone());
        let now: BTreeSet<String> = found.into_iter().flatten().collect();
        let new = now.difference(&before).map(|path| NewSource.of(path, None));
        new.chain(before.difference(&now).map(|path| MissingSource.of(path, cause.clone())))
            .collect::<Vec<_>>()
    });
    let appeared = lock.reads.absent.par_iter().flat_map_iter(move |(from, references)| {
        references
            .iter()
            .filter_map(move |reference| Some(NewSource.of(&sources.beside(from, reference).ok()?, None)))
    });
    let inputs = lock.reads.inputs.par_iter().filter_map(|(path, hash)| match sources.hash(path, false) {
        Ok(now) => (now.hash != *hash).then(|| ChangedSource.of(path, None)),
        Err(_) if !sources.on_disk(path).exists() => Some(MissingSource.of(path, None)),
        Err(error) => Some(MissingSource.of(path, error.0.first().map(|fault| fault.message.clone()))),
    });
    searches.chain(appeared).chain(inputs)
}

/// Outputs in `bundle` that are damaged or missing.
pub fn outputs(lock: &Lock, bundle: &Path) -> impl ParallelIterator<Item = Difference> {
    use DifferenceKind::{DamagedOutput, MissingOutput};
    lock.outputs.par_iter().filter_map(move |(path, hash)| match files::hash(&bundle.join(path)) {
        Ok(now) => (now != *hash).then(|| DamagedOutput.of(path, None)),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Some(MissingOutput.of(path, None)),
        Err(cause) => Some(MissingOutput.of(path, Some(cause.to_string()))),
    })
}

/// Files in `bundle` that the lock does not have.
pub fn strays(lock: &Lock, bundle: &Path) -> Vec<Difference> {
    let present = files::list(bundle).unwrap_or_default().into_iter();
    present
        .filter(|path| !files::is_desktop_litter(path))
        .map(|path| files::portable(&path))
        .filter(|path| !lock.outputs.contains_key(path))
        .map(|path| DifferenceKind::StrayOutput.of(&path, None))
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
    let unlisted = fresh.reads.inputs.keys().filter(|path| !lock.reads.inputs.contains_key(*path));
    let unlisted = unlisted.map(|path| DifferenceKind::NewSource.of(path, None));
    outputs
        .map(|(path, how)| DifferenceKind::RebuildDiffers.of(path, Some(how.into())))
        .chain(unlisted)
        .collect()
}
