//! The files of a bundle while it is being made.

use crate::{Blob, Error, Executor, Result, files};
use bake_bundle::Hash;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A file's size and hashes: BLAKE3 for bake, and SHA-256 for the tools that read provenance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub blob: Blob,
    pub sha256: String,
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The content in the store that a file was made from.
pub type MadeFrom = BTreeSet<Hash>;

#[derive(Clone, Debug)]
pub struct StagedFile {
    pub digest: Digest,
    pub made_from: MadeFrom,
}

/// Takes files as they are finished, from any thread, so that none stays in memory. The default only
/// hashes them.
#[derive(Default)]
pub struct Staging {
    /// The folder being filled, and that of the last bundle.
    folders: Option<(PathBuf, PathBuf)>,
    files: Mutex<BTreeMap<String, StagedFile>>,
}

impl Staging {
    /// Creates `folder`. Files may be reused from `previous`.
    pub fn new(folder: &Path, previous: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("data")).map_err(|cause| Error::io("create", folder, cause))?;
        Ok(Self { folders: Some((folder.into(), previous.into())), files: Mutex::default() })
    }

    /// Adds a file under `data/`, named by its content, and returns its path.
    pub fn add_data(&self, extension: &str, bytes: &[u8], made_from: &MadeFrom) -> Result<String> {
        let digest = digest(bytes);
        let path = digest.blob.hash.data_path(extension);
        self.place(&path, digest, made_from, |to| write(to, bytes)).map(|()| path)
    }

    /// Like [`Self::add_data`] for content in the store, which is not even read if the last bundle has it unharmed.
    pub fn add_stored(&self, executor: &Executor, extension: &str, digest: &Digest) -> Result<String> {
        let (blob, path) = (digest.blob, digest.blob.hash.data_path(extension));
        let reuse = |to: &Path| {
            let old = self.folders.as_ref()?.1.join(&path);
            let is_whole = old.symlink_metadata().ok()?.is_file() && files::hash(&old).ok()? == blob.hash;
            is_whole.then(|| files::link(&old, to).ok())?
        };
        let fill = |to: &Path| reuse(to).map_or_else(|| write(to, &executor.read(blob)?), Ok);
        self.place(&path, digest.clone(), &[blob.hash].into(), fill)?;
        executor.release(blob);
        Ok(path)
    }

    pub fn add(&self, path: &str, bytes: &[u8], made_from: &MadeFrom) -> Result<()> {
        self.place(path, digest(bytes), made_from, |to| write(to, bytes))
    }

    /// Every file so far, by its path in the bundle.
    pub fn files(&self) -> BTreeMap<String, StagedFile> {
        self.files.lock().unwrap().clone()
    }

    pub fn file(&self, path: &str) -> StagedFile {
        self.files.lock().unwrap()[path].clone()
    }

    /// Records a file, and has `fill` write it if it is new.
    fn place(
        &self,
        path: &str,
        digest: Digest,
        made_from: &MadeFrom,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        if digest.blob.size > MAX_FILE_BYTES {
            let cause = format!(
                "`{path}` would have {} bytes, and loaders read at most {MAX_FILE_BYTES}",
                digest.blob.size
            );
            return Err(Error::new(cause).hint("split the landscape into several bundles"));
        }
        let mut files = self.files.lock().unwrap();
        let is_new = !files.contains_key(path);
        let file =
            files.entry(path.into()).or_insert_with(|| StagedFile { digest, made_from: MadeFrom::new() });
        file.made_from.extend(made_from);
        drop(files);
        self.folders.as_ref().filter(|_| is_new).map_or(Ok(()), |(folder, _)| fill(&folder.join(path)))
    }
}

const MAX_FILE_BYTES: u64 = bake_bundle::limits::MAX_FILE_BYTES as u64;

fn digest(bytes: &[u8]) -> Digest {
    let (blob, sha256) = rayon::join(|| Blob::of(bytes), || sha256(bytes));
    Digest { blob, sha256 }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|cause| Error::io("write", path, cause))
}
