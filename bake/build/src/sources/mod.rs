//! The only way that stages read files. It records what was read, for the lock.

mod blob;
pub mod paths;

pub use blob::{Blob, decode_legacy_text, decode_text};

use crate::{Error, Result};
use bake_bundle::Hash;
use blob::Content;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// The folder of a project whose files may refer to each other freely.
pub const ART_FOLDER: &str = "ArtSource";
/// The largest source file: GLB cannot hold more.
const MAX_FILE_BYTES: u64 = 1 << 32;
/// Files stay in memory up to this total; the rest are read again when needed.
const KEPT_BYTES: u64 = 192 << 20;

pub struct Sources {
    root: PathBuf,
    art: Option<PathBuf>,
    read: Mutex<BTreeMap<String, Blob>>,
    searches: Mutex<BTreeMap<String, Vec<String>>>,
    bytes_seen: AtomicU64,
}

impl Sources {
    /// Paths are relative to `root`, which is absolute. `project` holds the art folder.
    pub fn new(root: &Path, project: &Path) -> Self {
        let (read, searches, bytes_seen) = Default::default();
        Self {
            root: root.into(),
            art: project.join(ART_FOLDER).canonicalize().ok(),
            read,
            searches,
            bytes_seen,
        }
    }

    /// The files that a path or glob from the manifest names, sorted. There is at least one.
    pub fn find(&self, pattern: &str) -> Result<Vec<String>> {
        let pattern = paths::tidy(&self.root, pattern);
        let files = paths::expand(&self.root, &pattern)?;
        self.remember_search(pattern, &files);
        Ok(files)
    }

    /// Opens a file that the manifest names.
    pub fn open(&self, path: &str) -> Result<Blob> {
        self.load(self.locate(path)?)
    }

    /// Opens a file that the model `from` refers to by `relative`, which is already percent-decoded.
    ///
    /// Models come from strangers, and what they refer to ends up in the bundle. So it must lie in the art
    /// folder, or in the model's own folder when the model lies elsewhere.
    pub fn open_beside(&self, from: &str, relative: &str) -> Result<Blob> {
        let outside = || {
            Error::new(format!("it refers to `{relative}`, which is outside the folder that it may read"))
                .hint(format!(
                    "keep a model's files inside {ART_FOLDER}/ or beside the model, under relative paths"
                ))
        };
        if relative.starts_with(['/', '\\'])
            || relative.split(['/', '\\']).next().is_some_and(|s| s.contains(':'))
        {
            return Err(outside());
        }
        let real = |path: &str| {
            let path = self.root.join(path);
            path.canonicalize().map_err(|cause| Error::io("read", &path, cause))
        };
        let home = real(paths::folder(from))?;
        let allowed = self.art.as_ref().filter(|art| home.starts_with(art)).unwrap_or(&home);
        // Checked before the search too, so that nothing is learnt of what exists outside.
        if paths::tidy(allowed, &home.join(relative).to_string_lossy()).split('/').next() == Some("..") {
            return Err(outside());
        }
        let asked = paths::tidy(&self.root, &format!("{}{relative}", paths::folder(from)));
        let found = self.locate(&asked);
        // Where the search fails, the last folder that it reached decides whether its hint may be shown.
        let mut folders = asked.rmatch_indices('/').map(|(slash, _)| &asked[..slash]);
        let reached = found.clone().ok().or_else(|| folders.find_map(|f| paths::respell(&self.root, f).ok()));
        if real(&reached.unwrap_or_default())?.starts_with(allowed) {
            self.load(found?)
        } else {
            Err(outside())
        }
    }

    /// Every file read so far, by path.
    pub fn files(&self) -> BTreeMap<String, Blob> {
        self.read.lock().unwrap().clone()
    }

    /// What each glob, and each path that is spelt differently on disk, led to.
    pub fn searches(&self) -> BTreeMap<String, Vec<String>> {
        self.searches.lock().unwrap().clone()
    }

    fn locate(&self, path: &str) -> Result<String> {
        let asked = paths::tidy(&self.root, path);
        let found = paths::respell(&self.root, &asked)?;
        self.remember_search(asked, std::slice::from_ref(&found));
        Ok(found)
    }

    fn remember_search(&self, asked: String, found: &[String]) {
        if found != std::slice::from_ref(&asked) {
            self.searches.lock().unwrap().insert(asked, found.to_vec());
        }
    }

    fn load(&self, path: String) -> Result<Blob> {
        if let Some(blob) = self.read.lock().unwrap().get(&path) {
            return Ok(blob.clone());
        }
        let blob = self.read_file(&path).map_err(|error| error.file(&path))?;
        // If two threads read it at once, both go on with the first one's bytes.
        Ok(self.read.lock().unwrap().entry(path).or_insert(blob).clone())
    }

    fn read_file(&self, path: &str) -> Result<Blob> {
        let full = self.root.join(path);
        let unreadable = |cause| Error::new(format!("cannot read it: {cause}"));
        let metadata = full.metadata().map_err(unreadable)?;
        let size = metadata.len();
        if !metadata.is_file() {
            return Err(Error::new("it is not a file")
                .hint(format!("for the models in a folder, write `{path}/*.glb`")));
        }
        if size > MAX_FILE_BYTES {
            return Err(Error::new(format!("its {size} bytes are over the limit of 4 GiB")).hint("split it"));
        }
        if size > 1024 && self.bytes_seen.fetch_add(size, Ordering::Relaxed) + size > KEPT_BYTES {
            let hash = hash_file(&full).map_err(unreadable)?;
            return Ok(Blob { path: path.into(), hash, size, content: Content::Disk(full), made_from: None });
        }
        let bytes = read_in_pieces(&full, size as usize).map_err(unreadable)?;
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Error::new("it is a Git LFS pointer, not the file itself").hint("run `git lfs pull`"));
        }
        Ok(Blob::inside(path, bytes.into()))
    }
}

/// Reading a cached file is mostly page faults and copying, which every core can share.
fn read_in_pieces(path: &Path, size: usize) -> std::io::Result<Vec<u8>> {
    const PIECE: usize = 4 << 20;
    let mut bytes = vec![0; size];
    bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}

/// Hashes a file without holding it in memory.
pub fn hash_file(path: &Path) -> std::io::Result<Hash> {
    // A pipe or a device would never end.
    if !path.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into())
}
