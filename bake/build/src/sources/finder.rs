//! Finds files from paths and globs as people and exporters write them.

use super::paths::{folder, stem};
use crate::hints::slip_hint;
use crate::text::{composed, folded};
use crate::{Error, Result};
use glob::{MatchOptions, Pattern};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// The names in a folder, by their folded form.
type Listing = BTreeMap<String, Vec<String>>;

/// Hidden files are the `._Tree.glb` that macOS leaves in archives, and editors' half-saved copies.
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// Takes and gives tidy paths. Those that it gives have their accents composed, however the disk has them.
pub struct Finder {
    pub root: PathBuf,
    /// Whether a folder holds bake's own output, which no wildcard enters.
    is_output: Box<dyn Fn(&Path) -> bool + Send + Sync>,
    listings: Mutex<HashMap<String, Arc<Listing>>>,
}

impl Finder {
    pub fn new(root: &Path, is_output: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        Self { root: root.into(), is_output: Box::new(is_output), listings: Mutex::default() }
    }

    /// `path` in the letter case that the disk has. Windows and macOS ignore it, so art made there refers to files
    /// in any.
    pub fn locate(&self, path: &str) -> Result<String> {
        Ok(composed(&self.respell(path)?).into())
    }

    /// Where to open a path that was found.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        let spelt = (!path.is_ascii()).then(|| self.respell(path).ok()).flatten();
        self.root.join(spelt.as_deref().unwrap_or(path))
    }

    /// The files that a path or glob names, sorted.
    pub fn expand(&self, pattern: &str) -> Result<Vec<String>> {
        // `Tree [old].glb` is a name before it is a pattern.
        let first_wild = match (self.locate(pattern), pattern.find(['*', '?', '['])) {
            (Err(_), Some(first_wild)) => first_wild,
            (found, _) => return found.map(|path| vec![path]),
        };
        let (fixed, wild) = pattern.split_at(folder(&pattern[..first_wild]).len());
        let start =
            if fixed.is_empty() { String::new() } else { self.respell(fixed.trim_end_matches('/'))? + "/" };
        let segments = wild.split('/').map(|segment| Pattern::new(&composed(segment)));
        let segments: Result<Vec<_>, _> = segments.collect();
        let segments = segments
            .map_err(|cause| Error::new(format!("`{pattern}` is not a valid pattern: {}", cause.msg)))?;

        let mut files: Vec<String> =
            self.walk(start, &segments)?.iter().map(|path| composed(path).into()).collect();
        files.sort();
        match files.array_windows().find(|[a, b]| a == b) {
            Some([twin, _]) => {
                Err(Error::new(format!("two files are named `{twin}`, with accents composed differently"))
                    .hint("rename one of them"))
            }
            None if files.is_empty() => Err(Error::new(format!("no file matches `{pattern}`"))),
            None => Ok(files),
        }
    }

    /// Each real folder is entered once for each segment, and by a link only if no plain path leads to it.
    fn walk(&self, start: String, segments: &[Pattern]) -> Result<HashSet<String>> {
        let (mut files, mut entered) = (HashSet::new(), HashSet::new());
        let mut pending = VecDeque::from([(start, 0)]);
        while let Some((path, depth)) = pending.pop_front() {
            let full = self.root.join(&path);
            let unreadable = |cause| Error::io("search", &full, cause);
            if !full.is_dir() || !entered.insert((full.canonicalize().map_err(unreadable)?, depth)) {
                continue;
            }
            let (segment, is_last) = (&segments[depth], depth + 1 == segments.len());
            let is_deep = segment.as_str() == "**";
            let mut entries: Vec<_> = fs::read_dir(&full).and_then(Iterator::collect).map_err(unreadable)?;
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                let name = entry.file_name();
                let shown = name.to_string_lossy();
                if !segment.matches_with(&composed(&shown), OPTIONS) {
                    continue;
                }
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let kind =
                    if is_link { entry.path().metadata().map(|m| m.file_type()) } else { entry.file_type() };
                let is_wanted_file = is_last && kind.as_ref().is_ok_and(fs::FileType::is_file);
                let is_wanted_folder = (is_deep || !is_last)
                    && kind.is_ok_and(|kind| kind.is_dir())
                    && !(self.is_output)(&entry.path());
                let inner = format!("{path}{shown}");
                if name.to_str().is_none() {
                    let holds_a_match = || holds_a_match(&entry.path(), &segments[segments.len() - 1]);
                    if is_wanted_file || is_wanted_folder && holds_a_match() {
                        return Err(Error::new(format!(
                            "the name of `{inner}` is not Unicode, so no lock can hold it"
                        ))
                        .hint("rename it"));
                    }
                } else if is_wanted_file {
                    files.insert(inner);
                } else if is_wanted_folder {
                    let next = (inner + "/", depth + usize::from(!is_deep));
                    if is_link { pending.push_back(next) } else { pending.push_front(next) }
                }
            }
            if is_deep && !is_last {
                pending.push_front((path, depth + 1));
            }
        }
        Ok(files)
    }

    /// `path` exactly as the disk spells it.
    fn respell(&self, path: &str) -> Result<String> {
        // Where the disk ignores case, a wrong spelling exists too, and must not reach the lock.
        if cfg!(target_os = "linux") && self.root.join(path).exists() {
            return Ok(path.into());
        }
        let mut spelt: Vec<String> = Vec::new();
        for wanted in path.split('/') {
            if wanted == ".." || wanted.ends_with(':') {
                spelt.push(wanted.into());
                continue;
            }
            let listing = self.listing(spelt.join("/"));
            let alike = listing.get(&folded(wanted)).map_or(&[][..], Vec::as_slice);
            let same = alike.iter().find(|name| *name == wanted);
            spelt.push(
                match (same.or_else(|| alike.iter().find(|name| composed(name) == composed(wanted))), alike) {
                    (Some(only), _) | (None, [only]) => only.clone(),
                    (None, []) => {
                        let names = || listing.values().flatten().map(String::as_str);
                        // A picture that was saved in another format keeps its name.
                        let is_converted = |name: &&str| folded(stem(name)) == folded(stem(wanted));
                        let converted = || Some(format!("there is `{}`", names().find(is_converted)?));
                        let hint = slip_hint(wanted, names()).or_else(converted);
                        return Err(Error::new(format!("`{path}` does not exist")).hint(hint));
                    }
                    (None, [first, second, ..]) => {
                        return Err(Error::new(format!("`{path}` could mean `{first}` or `{second}`"))
                            .hint("rename one of them, or refer to it with its exact letter case"));
                    }
                },
            );
        }
        Ok(spelt.join("/"))
    }

    fn listing(&self, folder: String) -> Arc<Listing> {
        let list = |folder: &String| {
            let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            let mut names: Vec<_> =
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            names.sort();
            let mut listing = Listing::new();
            names.into_iter().for_each(|name| listing.entry(folded(&name)).or_default().push(name));
            Arc::new(listing)
        };
        self.listings.lock().unwrap().entry(folder).or_insert_with_key(list).clone()
    }
}

fn holds_a_match(folder: &Path, name: &Pattern) -> bool {
    let files = crate::files::list(folder).unwrap_or_default();
    files
        .iter()
        .filter_map(|file| file.file_name())
        .any(|file| name.matches_with(&file.to_string_lossy(), OPTIONS))
}
