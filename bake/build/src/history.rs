//! The steps of the last two bakes, from which `bake why` explains the later one.

use super::lock::{changes, flatten};
use crate::steps::{Step, Taken};
use bake_bundle::Hash;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub inputs: BTreeMap<String, Hash>,
    pub steps: Vec<Taken>,
}

/// A step that was done and not taken from a cache.
#[derive(Debug, Serialize)]
pub struct Redone {
    pub stage: String,
    pub item: String,
    pub reasons: Vec<String>,
}

/// The names of the files in a job's work folder: the last bake's, and that of the one before.
pub const FILES: [&str; 2] = ["steps.json", "earlier-steps.json"];

impl History {
    /// History only explains, so a failure to keep it is not a failure of the bake.
    pub fn save(&self, folder: &Path) {
        let [last, earlier] = paths(folder);
        _ = fs::rename(&last, earlier);
        _ = fs::write(last, serde_json::to_vec(self).expect("steps serialise"));
    }

    /// The last bake's history and that of the one before; `None` if nothing was baked here.
    pub fn load(folder: &Path) -> Option<(Self, Self)> {
        let [last, earlier] = paths(folder).map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        Some((last?, earlier.unwrap_or_default()))
    }

    /// Why each step that was redone had to be.
    pub fn explain(&self, earlier: &Self) -> Vec<Redone> {
        let mut before = HashMap::<_, Vec<_>>::new();
        for Taken { step, .. } in &earlier.steps {
            before.entry((&step.stage, &step.item)).or_default().push(step);
        }
        let explain = |Taken { step, .. }: &Taken| {
            // One image can be baked in several ways; the closest is the one that this step replaces.
            let candidates = before.get(&(&step.stage, &step.item)).into_iter().flatten();
            let reasons =
                match candidates.map(|old| self.differences(earlier, old, step)).min_by_key(Vec::len) {
                    None => vec!["it is new".into()],
                    Some(reasons) if reasons.is_empty() => vec!["it was not in the cache".into()],
                    Some(reasons) => reasons,
                };
            Redone { stage: step.stage.clone(), item: step.item.clone(), reasons }
        };
        self.steps.iter().filter(|taken| !taken.cached).map(explain).collect()
    }

    fn differences(&self, earlier: &Self, old: &Step, new: &Step) -> Vec<String> {
        let mut reasons = Vec::new();
        if old.version != new.version {
            reasons.push(format!("the stage's version was {}, is {}", old.version, new.version));
        }
        let settings = [old, new].map(|step| flatten(&step.settings));
        reasons.extend(
            changes(&settings[0], &settings[1]).map(|(key, change)| format!("setting `{key}` {change}")),
        );
        let inputs: HashMap<_, _> = old.inputs.iter().map(|(label, input)| (label, input.hash)).collect();
        for (label, input) in
            new.inputs.iter().filter(|(label, input)| inputs.get(label) != Some(&input.hash))
        {
            let edited = input.files.iter().filter(|&file| self.inputs.get(file) != earlier.inputs.get(file));
            reasons.push(match edited.map(String::as_str).collect::<Vec<_>>().join(", ") {
                files if files.is_empty() => format!("its {label} changed"),
                files => format!("its {label} changed, in {files}"),
            });
        }
        let dropped =
            old.inputs.iter().filter(|(label, _)| new.inputs.iter().all(|(other, _)| other != label));
        reasons.extend(dropped.map(|(label, _)| format!("it no longer reads its {label}")));
        reasons
    }
}

fn paths(folder: &Path) -> [PathBuf; 2] {
    FILES.map(|name| folder.join(name))
}
