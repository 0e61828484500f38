//! The files of a bundle while it is being made.

use crate::{Error, Result, files, sources};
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
    pub bytes: u64,
    pub blake3: Hash,
    pub sha256: String,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let (blake3, sha256) = rayon::join(|| Hash::of(bytes), || sha256(bytes));
        Self { bytes: bytes.len() as u64, blake3, sha256 }
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Clone, Debug)]
pub struct File {
    pub digest: Digest,
    pub sources: BTreeSet<String>,
}

/// Takes files as they are finished, from any thread, so that none stays in memory. The default only
/// hashes them.
#[derive(Default)]
pub struct Staging {
    /// The folder being filled, and that of the last bundle.
    folders: Option<(PathBuf, PathBuf)>,
    files: Mutex<BTreeMap<String, File>>,
}

impl Staging {
    /// Creates `folder`. Files may be reused from `previous`.
    pub fn new(folder: &Path, previous: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("data")).map_err(|cause| Error::io("create", folder, cause))?;
        Ok(Self { folders: Some((folder.into(), previous.into())), files: Mutex::default() })
    }

    /// Adds a file under `data/`, named by its content.
    pub fn add_data(
        &self,
        extension: &str,
        bytes: &[u8],
        sources: &BTreeSet<String>,
    ) -> Result<(String, Digest)> {
        let digest = Digest::of(bytes);
        let path = digest.blake3.data_path(extension);
        self.write(&path, bytes, &digest, sources).map(|()| (path, digest))
    }

    pub fn add(&self, path: &str, bytes: &[u8], sources: &BTreeSet<String>) -> Result<()> {
        self.write(path, bytes, &Digest::of(bytes), sources)
    }

    /// Takes a file over from the last bundle, if it is there and unharmed.
    pub fn reuse(&self, path: &str, digest: &Digest, sources: &BTreeSet<String>) -> bool {
        let Some((folder, previous)) = &self.folders else { return false };
        let old = previous.join(path);
        let is_file = old.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if !is_file || sources::hash_file(&old).ok() != Some(digest.blake3) {
            return false;
        }
        let linked = !self.claim(path, digest, sources) || files::link(&old, &folder.join(path)).is_ok();
        if !linked {
            self.files.lock().unwrap().remove(path);
        }
        linked
    }

    /// Every file so far, by its path in the bundle.
    pub fn files(&self) -> BTreeMap<String, File> {
        self.files.lock().unwrap().clone()
    }

    pub fn file(&self, path: &str) -> File {
        self.files.lock().unwrap()[path].clone()
    }

    fn write(&self, path: &str, bytes: &[u8], digest: &Digest, sources: &BTreeSet<String>) -> Result<()> {
        match (self.claim(path, digest, sources), &self.folders) {
            (true, Some((folder, _))) => {
                let full = folder.join(path);
                fs::write(&full, bytes).map_err(|cause| Error::io("write", &full, cause))
            }
            _ => Ok(()),
        }
    }

    /// Records a file, and says whether it is new and so the caller's to write.
    fn claim(&self, path: &str, digest: &Digest, sources: &BTreeSet<String>) -> bool {
        let mut files = self.files.lock().unwrap();
        let is_new = !files.contains_key(path);
        let file = files
            .entry(path.into())
            .or_insert_with(|| File { digest: digest.clone(), sources: BTreeSet::new() });
        file.sources.extend(sources.iter().cloned());
        is_new
    }
}
