//! The actions of the last two bakes, from which `bake why` explains the later one.

use crate::Record;
use crate::lock::{changes, flatten};
use bake_bundle::Hash;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// The identity of the code.
    pub code: Option<Hash>,
    pub inputs: BTreeMap<String, Hash>,
    pub actions: Vec<Record>,
}

/// An action that was done and not taken from a cache.
#[derive(Debug, Serialize)]
pub struct Redone {
    pub stage: String,
    pub item: String,
    pub reasons: Vec<String>,
}

/// The names of the files in a job's work folder: the last bake's, and that of the one before.
pub const FILES: [&str; 2] = ["steps.json", "earlier-steps.json"];

/// A thousand files can each have an `image_0`; comparing every one with every other would tell no more.
const NAMESAKES: usize = 16;

impl History {
    /// History only explains, so a failure to keep it is not a failure of the bake.
    pub fn save(&self, folder: &Path) {
        let [last, earlier] = paths(folder);
        _ = fs::rename(&last, earlier);
        _ = fs::write(last, serde_json::to_vec(self).expect("records serialise"));
    }

    /// The last bake's history and that of the one before; `None` if nothing was baked here.
    pub fn load(folder: &Path) -> Option<(Self, Self)> {
        let [last, earlier] = paths(folder).map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        Some((last?, earlier.unwrap_or_default()))
    }

    /// Why each action that was redone had to be.
    pub fn explain(&self, earlier: &Self) -> Vec<Redone> {
        let mut before = HashMap::<_, Vec<_>>::new();
        for record in &earlier.actions {
            before.entry((&record.stage, &record.item)).or_default().push(record);
        }
        let explain = |record: &Record| {
            // One image can be baked in several ways; the closest is the one that this action replaces.
            let candidates = before.get(&(&record.stage, &record.item)).into_iter().flatten();
            let closest = candidates
                .take(NAMESAKES)
                .map(|old| self.differences(earlier, old, record))
                .min_by_key(Vec::len);
            let reasons = match closest {
                _ if record.remade => vec!["a later step needed more of it than the cache had".into()],
                None => vec!["it is new".into()],
                Some(reasons) if reasons.is_empty() => vec!["it was not in the cache".into()],
                Some(reasons) => reasons,
            };
            Redone { stage: record.stage.clone(), item: record.item.clone(), reasons }
        };
        self.actions.iter().filter(|record| !record.cached).map(explain).collect()
    }

    fn differences(&self, earlier: &Self, old: &Record, new: &Record) -> Vec<String> {
        let mut reasons = Vec::from_iter((self.code != earlier.code).then(|| "bake is another build".into()));
        let settings = [old, new].map(|record| flatten(&record.settings));
        reasons.extend(
            changes(&settings[0], &settings[1])
                .map(|(key, change)| format!("setting `{}` {change}", key.trim_start_matches("settings."))),
        );
        let inputs: HashMap<_, _> = old.inputs.iter().map(|input| (&input.label, input.hash)).collect();
        for input in new.inputs.iter().filter(|input| inputs.get(&input.label) != Some(&input.hash)) {
            let edited = input.files.iter().filter(|&file| self.inputs.get(file) != earlier.inputs.get(file));
            reasons.push(match edited.map(String::as_str).collect::<Vec<_>>().join(", ") {
                files if files.is_empty() => format!("its {} changed", input.label),
                files => format!("its {} changed, in {files}", input.label),
            });
        }
        let dropped = old.inputs.iter().filter(|old| new.inputs.iter().all(|new| new.label != old.label));
        reasons.extend(dropped.map(|input| format!("it no longer reads its {}", input.label)));
        reasons
    }
}

fn paths(folder: &Path) -> [PathBuf; 2] {
    FILES.map(|name| folder.join(name))
}
