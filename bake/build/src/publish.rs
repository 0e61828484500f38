//! Replaces and removes bundles without harming the last good one, or any file that bake did not make.

use crate::lock::Lock;
use crate::{Error, Result, files, provenance};
use bake_bundle::index::{INDEX_FILE, Index};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// In a work folder: the file that is locked while its bundle is worked on.
pub const MUTEX: &str = "busy";

pub const CREDITS_FILE: &str = "CREDITS.md";

/// The sole right to change one bundle. The system takes it back when the process ends, however it ends.
pub struct Publisher {
    bundle: PathBuf,
    work: PathBuf,
    _held: File,
}

impl Publisher {
    /// Waits for any other bake of this bundle, then tidies up after one that was killed.
    pub fn acquire(bundle: &Path, work: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        let hold = || {
            fs::create_dir_all(work)?;
            let file = File::options().create(true).append(true).open(work.join(MUTEX))?;
            if file.try_lock().is_err() {
                on_wait();
                file.lock()?;
            }
            Ok(file)
        };
        let held = hold().map_err(|cause| Error::io("work in", work, cause))?;
        let publisher = Self { bundle: bundle.into(), work: work.into(), _held: held };
        if !bundle.exists() {
            _ = fs::rename(publisher.spare(), bundle);
        }
        publisher.discard();
        Ok(publisher)
    }

    /// Where the new bundle is put together.
    pub fn staging(&self) -> PathBuf {
        self.work.join("new")
    }

    /// The files in the bundle's folder that someone else put there. Fails if the folder is not a bundle.
    pub fn foreign_files(&self, lock: Option<&Lock>) -> Result<Vec<PathBuf>> {
        let in_the_way = || {
            Error::new(format!("{} exists, and is not a bundle that bake made", self.bundle.display()))
                .hint("move it away, or choose another folder with `--out`")
        };
        match self.bundle.symlink_metadata() {
            Err(_) => return Ok(Vec::new()),
            Ok(metadata) if !metadata.is_dir() => return Err(in_the_way()),
            Ok(_) => {}
        }
        let (ours, foreign) = self.sort_files(lock)?;
        if ours.is_empty() && !foreign.is_empty() { Err(in_the_way()) } else { Ok(foreign) }
    }

    /// Swaps the staged bundle in, and writes its lock. `old` is the lock of the one that it replaces.
    pub fn publish(&self, old: Option<&Lock>, new: &Lock, lock_path: &Path) -> Result<()> {
        // Foreign files join the new bundle first, so that there is no moment at which they could be lost.
        for path in self.foreign_files(old)? {
            let (from, to) = (self.bundle.join(&path), self.staging().join(&path));
            if to.exists() {
                return Err(
                    Error::new(format!("{} is not bake's to replace", from.display())).hint("move it away")
                );
            }
            let keep =
                || fs::create_dir_all(to.parent().unwrap_or(&to)).and_then(|()| files::link(&from, &to));
            keep().map_err(|cause| Error::io("keep", &from, cause))?;
        }
        // Written before the swap, so that a full disk leaves bundle and lock in agreement.
        let unwritable = |cause| Error::io("write", lock_path, cause);
        let lock = (old != Some(new)).then(|| files::write_aside(lock_path, new.text().as_bytes()));
        let lock = lock.transpose().map_err(unwritable)?;
        files::swap_in(&self.staging(), &self.bundle, &self.spare())
            .map_err(|cause| Error::io("replace", &self.bundle, cause))?;
        lock.into_iter()
            .try_for_each(|lock| lock.persist(lock_path).map(drop).map_err(|cause| unwritable(cause.error)))
    }

    /// Deletes the bundle's own files, and returns how many there were.
    pub fn remove_bundle(&self, lock: Option<&Lock>) -> Result<usize> {
        if !self.bundle.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return Ok(0);
        }
        let (ours, _) = self.sort_files(lock)?;
        for path in ours.iter().map(|path| self.bundle.join(path)) {
            fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
        }
        if !ours.is_empty() {
            // These fail, rightly, where anything is left.
            _ = fs::remove_dir(self.bundle.join("data"));
            _ = fs::remove_dir(&self.bundle);
        }
        Ok(ours.len())
    }

    /// The folder's files: bake's, then others'. The bundle's index vouches for its files, and so does the
    /// lock if this is the bundle that it describes, so either one may be damaged.
    fn sort_files(&self, lock: Option<&Lock>) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let present = files::list(&self.bundle).map_err(|cause| Error::io("read", &self.bundle, cause))?;
        let mut ours = BTreeSet::new();
        let index = fs::read(self.bundle.join(INDEX_FILE)).unwrap_or_default();
        if let Ok(index) = serde_json::from_slice::<Index>(&index) {
            ours.extend(
                index.files.into_keys().chain([INDEX_FILE, provenance::FILE, CREDITS_FILE].map(String::from)),
            );
        }
        let is_here = |path: &String| path.starts_with("data/") && self.bundle.join(path).exists();
        ours.extend(
            lock.filter(|lock| lock.outputs.keys().any(is_here))
                .into_iter()
                .flat_map(|l| l.outputs.keys().cloned()),
        );
        Ok(present.into_iter().partition(|path| ours.contains(&files::portable(path))))
    }

    fn spare(&self) -> PathBuf {
        self.work.join("old")
    }

    fn discard(&self) {
        for folder in [self.staging(), self.spare()] {
            _ = fs::remove_dir_all(folder);
        }
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        self.discard();
    }
}
