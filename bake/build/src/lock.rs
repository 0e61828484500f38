//! The lock: everything that decided a bundle, and the hash of everything in it.

use crate::steps::Stage;
use crate::{Error, Result, sources};
use bake_bundle::Hash;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

const FORMAT: u32 = 1;
const HEADER: &str =
    "# Written by bake. Commit it: `bake check` compares sources, manifest and bundle with it.\n";

/// Values by their dotted key, so that each has a line of its own in a diff.
pub type Settings = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    pub format: u32,
    /// The version of bake.
    pub bake: String,
    /// Each stage's version.
    pub stages: BTreeMap<String, u32>,
    /// The manifest's values and defaults, free of its comments, order and line endings.
    pub settings: Settings,
    /// The files that each glob matched.
    pub searches: BTreeMap<String, Vec<String>>,
    pub inputs: BTreeMap<String, Hash>,
    pub outputs: BTreeMap<String, Hash>,
}

impl Lock {
    /// The lock of `manifest` under this version of bake, before any file is read or written.
    pub fn new(manifest: &impl Serialize, stages: &[Stage]) -> Self {
        Self {
            format: FORMAT,
            bake: env!("CARGO_PKG_VERSION").into(),
            stages: stages.iter().map(|stage| (stage.name.into(), stage.version)).collect(),
            settings: flatten(&json!(manifest)),
            searches: BTreeMap::new(),
            inputs: BTreeMap::new(),
            outputs: BTreeMap::new(),
        }
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let text = match std::fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => sources::decode_text(&bytes.map_err(|cause| Error::io("read", path, cause))?)?,
        };
        let damaged = |cause: toml::de::Error| {
            Error::new(format!("the lock is damaged: {}", cause.message()))
                .hint("bake again to write it anew")
        };
        match toml::from_str::<Self>(&text).map_err(damaged)? {
            lock if lock.format == FORMAT => Ok(Some(lock)),
            lock => Err(Error::new(format!("the lock has format {}", lock.format)).hint("upgrade bake")),
        }
    }

    pub fn text(&self) -> String {
        HEADER.to_owned() + &toml::to_string(self).expect("a lock has only plain values")
    }
}

/// The leaves of a JSON value. Lists of plain values count as leaves; what is absent or empty is left out.
pub fn flatten(value: &Value) -> Settings {
    fn walk(key: &str, value: &Value, leaves: &mut Settings) {
        let inner = |name: &dyn std::fmt::Display| {
            if key.is_empty() { name.to_string() } else { format!("{key}.{name}") }
        };
        match value {
            Value::Object(table) => {
                let before = leaves.len();
                table.iter().for_each(|(name, value)| walk(&inner(name), value, leaves));
                // A table with no key set, such as a bare `[tier.low]`, still makes a difference.
                if leaves.len() == before && !table.is_empty() {
                    leaves.insert(key.into(), true.into());
                }
            }
            Value::Array(items) if items.iter().all(|item| !item.is_object() && !item.is_null()) => {
                leaves.extend((!items.is_empty()).then(|| (key.into(), value.clone())));
            }
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(i, item)| walk(&inner(&i), item, leaves))
            }
            Value::Null => {}
            _ => _ = leaves.insert(key.into(), value.clone()),
        }
    }
    let mut leaves = Settings::new();
    walk("", value, &mut leaves);
    leaves
}

/// Each key whose value differs, with the change in words.
pub fn changes<'a, T: PartialEq + std::fmt::Display>(
    old: &'a BTreeMap<String, T>,
    new: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = (&'a str, String)> {
    let keys: std::collections::BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().filter_map(|key| {
        let change = match (old.get(key), new.get(key)) {
            (Some(old), Some(new)) if old != new => format!("was {old}, is {new}"),
            (Some(old), None) => format!("was {old}, is not set"),
            (None, Some(new)) => format!("was not set, is {new}"),
            _ => return None,
        };
        Some((key.as_str(), change))
    })
}
