//! The only way that files enter a bake. Each is hashed once, and all that was looked for is noted for the lock.

mod finder;
pub mod paths;

use crate::store::{Allowance, Blob, OnDisk, Origin, Stamp, Store, read_range};
use crate::text::composed;
use crate::{Error, Result, files};
use bake_bundle::Hash;
use bytes::Bytes;
use finder::Finder;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The folder of a project whose files may refer to each other freely.
pub const ART_FOLDER: &str = "ArtSource";
/// The largest source file: GLB cannot hold more.
const MAX_FILE_BYTES: u64 = 1 << 32;
/// Files stay in memory up to this total; the rest are read again when needed.
const MEMORY: u64 = 192 << 20;
/// No Git LFS pointer is longer.
const POINTER_BYTES: u64 = 1024;

/// A file whose name means something to whoever reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    /// Relative to the project root, with forward slashes.
    pub path: String,
    pub blob: Blob,
}

/// What a bake read and looked for, by path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reads {
    /// What each glob, and each path that is spelt differently on disk, led to.
    pub searches: BTreeMap<String, Vec<String>>,
    /// By model, the references that led to no file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub absent: BTreeMap<String, BTreeSet<String>>,
    pub inputs: BTreeMap<String, Hash>,
}

/// Something that an action asks about the project's files.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Query {
    Beside { from: String, reference: String },
    Content(String),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Answer {
    Path(String),
    Content(Blob),
}

/// `None` answers one that failed.
pub(crate) type Lookups = BTreeMap<Query, Option<Answer>>;

pub struct Sources {
    finder: Finder,
    art: Option<PathBuf>,
    pub(crate) store: Store,
    memory: Allowance,
    /// Every file that was hashed, whether or not the bake went on to use it.
    hashed: Mutex<HashMap<String, Blob>>,
    reads: Mutex<Reads>,
}

impl Sources {
    /// Paths are relative to `root`, which is absolute. `project` holds the art folder.
    pub fn new(root: &Path, project: &Path) -> Self {
        let (hashed, reads) = Default::default();
        let (finder, art) = (Finder::new(root, |_| false), project.join(ART_FOLDER).canonicalize().ok());
        Self {
            finder,
            art,
            store: Store::new(std::env::temp_dir()),
            memory: Allowance::new(MEMORY),
            hashed,
            reads,
        }
    }

    /// Keeps wildcards out of the folders that `is_output` picks.
    pub fn passing_over(self, is_output: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        Self { finder: Finder::new(&self.finder.root, is_output), ..self }
    }

    /// Uses `folder`, and not the system's temporary one, for what does not fit in memory.
    pub fn overflowing_to(self, folder: PathBuf) -> Self {
        Self { store: Store::new(folder), ..self }
    }

    /// The files that a path or glob from the manifest names, sorted. There is at least one.
    pub fn find(&self, pattern: &str) -> Result<Vec<String>> {
        let files = self.search(pattern)?;
        self.record_search(pattern, &files);
        Ok(files)
    }

    /// Opens a file that the manifest names.
    pub fn open(&self, path: &str) -> Result<SourceFile> {
        let found = self.locate(path)?;
        self.record_search(path, std::slice::from_ref(&found));
        self.open_found(found)
    }

    /// Opens a file by the path under which it was found.
    pub fn open_found(&self, path: String) -> Result<SourceFile> {
        let blob = self.content(&path)?;
        self.record_input(&path, blob);
        Ok(SourceFile { path, blob })
    }

    /// The path under which a file that the manifest names is found. Nothing is noted.
    pub fn locate(&self, path: &str) -> Result<String> {
        self.finder.locate(&self.tidy(path))
    }

    /// Like [`Self::find`], but nothing is noted.
    pub fn search(&self, pattern: &str) -> Result<Vec<String>> {
        self.finder.expand(&self.tidy(pattern))
    }

    /// Where on disk a file that was found lies.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.finder.on_disk(path)
    }

    pub fn reads(&self) -> Reads {
        self.reads.lock().unwrap().clone()
    }

    /// Every file read so far.
    pub fn files(&self) -> Vec<SourceFile> {
        let (reads, hashed) = (self.reads.lock().unwrap(), self.hashed.lock().unwrap());
        reads.inputs.keys().map(|path| SourceFile { path: path.clone(), blob: hashed[path] }).collect()
    }

    /// The file that the model `from` refers to by `reference`, which is already percent-decoded.
    ///
    /// Models come from strangers, and what they refer to ends up in the bundle. So it must lie in the art
    /// folder, or in the model's own folder when the model lies elsewhere.
    pub(crate) fn beside(&self, from: &str, reference: &str) -> Result<String> {
        let outside = || {
            Error::new(format!("it refers to `{reference}`, which is outside the folder that it may read"))
                .hint(format!(
                    "keep a model's files inside {ART_FOLDER}/ or beside the model, under relative paths"
                ))
        };
        if paths::is_absolute(reference) {
            return Err(outside());
        }
        let real = |path: &str| {
            let path = self.on_disk(path);
            path.canonicalize().map_err(|cause| Error::io("read", &path, cause))
        };
        let home = real(paths::folder(from).trim_end_matches('/'))?;
        let allowed = self.art.as_ref().filter(|art| home.starts_with(art)).unwrap_or(&home);
        // Checked before the search too, so that nothing is learnt of what exists outside.
        if paths::tidy(allowed, &home.join(reference).to_string_lossy()).split('/').next() == Some("..") {
            return Err(outside());
        }
        let asked = self.tidy(&format!("{}{reference}", paths::folder(from)));
        let found = self.finder.locate(&asked);
        // Where the search fails, the last folder that it reached decides whether its hint may be shown.
        let mut folders = asked.rmatch_indices('/').map(|(slash, _)| &asked[..slash]);
        let reached =
            found.clone().ok().or_else(|| folders.find_map(|folder| self.finder.locate(folder).ok()));
        let reached = real(&reached.unwrap_or_default())?;
        match found {
            _ if !reached.starts_with(allowed) => Err(outside()),
            Ok(path) if !reached.is_file() => Err(Error::new(format!("`{path}` is not a file"))),
            found => found,
        }
    }

    /// A file's content, which is likely to be read soon.
    pub(crate) fn content(&self, path: &str) -> Result<Blob> {
        self.hash(path, true)
    }

    /// A file's content, kept in memory only if it is `wanted`, or could not be trusted when read again.
    pub(crate) fn hash(&self, path: &str, wanted: bool) -> Result<Blob> {
        if let Some(&blob) = self.hashed.lock().unwrap().get(path) {
            return Ok(blob);
        }
        let blob = self.read_file(path, wanted).map_err(|error| error.file(path))?;
        // If two threads read it at once, both go on with the first one's bytes.
        Ok(*self.hashed.lock().unwrap().entry(path.into()).or_insert(blob))
    }

    pub(crate) fn answer(&self, query: &Query) -> Option<Answer> {
        match query {
            Query::Beside { from, reference } => self.beside(from, reference).ok().map(Answer::Path),
            Query::Content(path) => self.content(path).ok().map(Answer::Content),
        }
    }

    /// Notes a look-up that decided the bundle.
    pub(crate) fn record(&self, query: &Query, answer: &Option<Answer>) {
        match (query, answer) {
            (Query::Beside { from, reference }, Some(Answer::Path(found))) => {
                self.record_search(
                    &format!("{}{reference}", paths::folder(from)),
                    std::slice::from_ref(found),
                );
            }
            // An absolute one fails whatever is on disk, and names a stranger's folders.
            (Query::Beside { from, reference }, _) if !paths::is_absolute(reference) => {
                self.reads.lock().unwrap().absent.entry(from.clone()).or_default().insert(reference.clone());
            }
            (Query::Content(path), Some(Answer::Content(blob))) => self.record_input(path, *blob),
            _ => {}
        }
    }

    fn record_input(&self, path: &str, blob: Blob) {
        if self.reads.lock().unwrap().inputs.insert(path.into(), blob.hash).is_none() {
            self.store.origins.lock().unwrap().add(blob.hash, Origin::File(path.into()));
        }
    }

    /// An absolute path stays so: in a copy of the project, it leads somewhere else than its relative form does.
    fn record_search(&self, asked: &str, found: &[String]) {
        let asked = if Path::new(asked).is_absolute() { asked.into() } else { self.tidy(asked) };
        let asked = composed(&asked).into_owned();
        if found != std::slice::from_ref(&asked) {
            self.reads.lock().unwrap().searches.insert(asked, found.to_vec());
        }
    }

    fn tidy(&self, path: &str) -> String {
        paths::tidy(&self.finder.root, path)
    }

    fn read_file(&self, path: &str, wanted: bool) -> Result<Blob> {
        let full = self.on_disk(path);
        let unreadable = |cause| Error::new(format!("cannot read it: {cause}"));
        let metadata = full.metadata().map_err(unreadable)?;
        let (size, stamp) = (metadata.len(), Stamp::of(&metadata));
        if !metadata.is_file() {
            return Err(Error::new("it is not a file")
                .hint(format!("for the models in a folder, write `{path}/*.glb`")));
        }
        if size > MAX_FILE_BYTES {
            return Err(Error::new(format!("its {size} bytes are over the limit of 4 GiB")).hint("split it"));
        }
        let is_kept = size <= POINTER_BYTES || (wanted || stamp.is_none()) && self.memory.take(size);
        let bytes =
            is_kept.then(|| read_range(&full, 0, size).map(Bytes::from)).transpose().map_err(unreadable)?;
        let blob = match &bytes {
            Some(bytes) if bytes.starts_with(b"version https://git-lfs") => {
                return Err(
                    Error::new("it is a Git LFS pointer, not the file itself").hint("run `git lfs pull`")
                );
            }
            Some(bytes) => Blob::of(bytes),
            None => Blob { hash: files::hash(&full).map_err(unreadable)?, size },
        };
        self.store.add_file(blob, OnDisk { path: full.into(), offset: 0, stamp }, bytes);
        Ok(blob)
    }
}
