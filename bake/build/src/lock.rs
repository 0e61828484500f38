//! The lock: everything that decided a bundle, and the hash of everything in it.

use crate::sources::Reads;
use crate::{Error, Result, text};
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
pub type Leaves = BTreeMap<String, Value>;

/// It does not name the code, only its version: it stays true under any build that makes the same bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    pub format: u32,
    /// The version of bake.
    pub bake: String,
    /// The files that the manifest extends, nearest first. Their values are among `settings`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extends: Vec<String>,
    /// The manifest's values and defaults, free of its comments, order and line endings.
    pub settings: Leaves,
    #[serde(flatten)]
    pub reads: Reads,
    pub outputs: BTreeMap<String, Hash>,
}

impl Lock {
    /// The lock of `manifest` under this version of bake, before any file is read or written.
    pub fn new(manifest: &impl Serialize) -> Self {
        let (bake, settings) = (env!("CARGO_PKG_VERSION").into(), flatten(&json!(manifest)));
        let (extends, reads, outputs) = Default::default();
        Self { format: FORMAT, bake, extends, settings, reads, outputs }
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        Self::open(path)?.transpose()
    }

    /// Like [`Self::read`] for a lock that is about to be written anew, when a damaged one is as good as none.
    pub fn read_to_replace(path: &Path) -> Result<Option<Self>> {
        Ok(Self::open(path)?.and_then(Result::ok))
    }

    /// The inner error is damage. The outer is a lock that cannot be read, or that a newer bake wrote.
    fn open(path: &Path) -> Result<Option<Result<Self>>> {
        let bytes = match std::fs::read(path) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            bytes => bytes.map_err(|cause| Error::io("read", path, cause))?,
        };
        let text = text::with_plain_line_ends(&text::decode_legacy(&bytes));
        // A newer format may differ in anything else, so its line is read alone.
        let stated = text.lines().find_map(|line| line.strip_prefix("format = ")?.trim().parse::<u32>().ok());
        if let Some(format) = stated.filter(|&format| format > FORMAT) {
            return Err(Error::new(format!(
                "the lock has format {format}, and this version of bake knows only {FORMAT}"
            ))
            .hint("upgrade bake"));
        }
        let damaged = |cause: toml::de::Error| {
            Error::new(format!("the lock is damaged: {}", cause.message()))
                .hint("bake again to write it anew")
        };
        Ok(Some(toml::from_str(&text).map_err(damaged)))
    }

    pub fn text(&self) -> String {
        HEADER.to_owned() + &toml::to_string(self).expect("a lock has only plain values")
    }
}

/// The leaves of a JSON value. Lists of plain values count as leaves, and what is null is left out.
pub fn flatten(value: &Value) -> Leaves {
    fn walk(key: &str, value: &Value, leaves: &mut Leaves) {
        let inner = |name: &dyn std::fmt::Display| {
            if key.is_empty() { name.to_string() } else { format!("{key}.{name}") }
        };
        match value {
            Value::Object(table) => {
                let before = leaves.len();
                table.iter().for_each(|(name, value)| walk(&inner(name), value, leaves));
                // A table with no key set, such as a bare `[tier.low]`, still makes a difference.
                if leaves.len() == before && !key.is_empty() {
                    walk(key, &true.into(), leaves);
                }
            }
            Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_null()) => {
                items.iter().enumerate().for_each(|(i, item)| walk(&inner(&i), item, leaves));
            }
            Value::Null => {}
            // Names may hold dots, so two values can have one key.
            _ if leaves.contains_key(key) => walk(&format!("{key}'"), value, leaves),
            _ => _ = leaves.insert(key.into(), value.clone()),
        }
    }
    let mut leaves = Leaves::new();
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
