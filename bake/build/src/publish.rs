//! Replaces and removes bundles without harming the last good one, or any file that bake did not make.

use crate::lock::Lock;
use crate::{Error, Result, Sources, files, provenance};
use bake_bundle::index::{INDEX_FILE, Index};
use same_file::Handle;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub const CREDITS_FILE: &str = "CREDITS.md";

/// In a work folder: the file that is locked while its bundle is worked on.
const MUTEX: &str = "busy";
/// In a work folder: says that the bundle's folder was bake's, though only others' files may be left in it.
const CLAIM: &str = "cleaned";

/// The sole right to change one bundle. The system takes it back when the process ends, however it ends.
pub struct Publisher {
    bundle: PathBuf,
    work: PathBuf,
    _held: Handle,
}

/// What is in a bundle's folder, relative to it.
#[derive(Default)]
struct Inventory {
    ours: Vec<PathBuf>,
    foreign: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Publisher {
    /// Waits for any other bake of this bundle, then tidies up after one that was killed.
    pub fn acquire(bundle: &Path, work: &Path, on_wait: impl Fn()) -> Result<Self> {
        let held = hold(work, on_wait).map_err(|cause| Error::io("work in", work, cause))?;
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

    /// Fails if something that is not a bundle is where the bundle is to go.
    pub fn check_place(&self, lock: Option<&Lock>) -> Result<()> {
        self.replaceable(lock, None).map(drop)
    }

    /// Swaps the staged bundle in, and writes its lock. `old` is the lock of the one that it replaces.
    pub fn publish(&self, sources: &Sources, old: Option<&Lock>, new: &Lock, lock_path: &Path) -> Result<()> {
        let inventory = self.replaceable(old, Some(new))?;
        self.check_sources(sources, &inventory)?;
        self.carry_over(&inventory)?;
        // Written before the swap, so that a full disk leaves bundle and lock in agreement.
        let unwritable = |cause| Error::io("write", lock_path, cause);
        let lock = (old != Some(new)).then(|| files::write_aside(lock_path, &[new.text()]));
        let lock = lock.transpose().map_err(unwritable)?;
        files::swap_in(&self.staging(), &self.bundle, &self.spare())
            .map_err(|cause| Error::io("replace", &self.bundle, cause))?;
        _ = fs::remove_dir(self.work.join(CLAIM));
        lock.into_iter()
            .try_for_each(|lock| lock.persist(lock_path).map(drop).map_err(|cause| unwritable(cause.error)))
    }

    /// Deletes the bundle's own files, then `notes` and the rest of the work folder. Returns how many the bundle had.
    pub fn remove(self, lock: Option<&Lock>, notes: &[&str]) -> Result<usize> {
        let is_folder = self.bundle.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        let mut ours = if is_folder { self.inventory(lock, None)?.ours } else { Vec::new() };
        let claim = self.work.join(CLAIM);
        if !ours.is_empty() {
            fs::create_dir_all(&claim).map_err(|cause| Error::io("create", &claim, cause))?;
            // The index vouches for whatever a kill leaves, so it goes last.
            ours.sort_by_key(|path| path == Path::new(INDEX_FILE));
            for path in ours.iter().map(|path| self.bundle.join(path)) {
                fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
            }
        }
        // These fail, rightly, where anything is left.
        if claim.exists() {
            _ = fs::remove_dir(self.bundle.join("data"));
            _ = fs::remove_dir(&self.bundle);
        }
        if !self.bundle.exists() {
            _ = fs::remove_dir(claim);
        }
        // The mutex goes last: once it has, the folder may be another bake's.
        notes.iter().chain([&MUTEX]).for_each(|file| _ = fs::remove_file(self.work.join(file)));
        _ = fs::remove_dir(&self.work);
        Ok(ours.len())
    }

    /// Deletes a half-made bundle, or the one that was replaced.
    pub fn discard(&self) {
        for folder in [self.staging(), self.spare()] {
            _ = fs::remove_dir_all(folder);
        }
    }

    fn replaceable(&self, old: Option<&Lock>, new: Option<&Lock>) -> Result<Inventory> {
        let in_the_way = || {
            Error::new(format!("{} exists, and is not a bundle that bake made", self.bundle.display()))
                .hint("move it away, or choose another folder with `--out`")
        };
        match self.bundle.symlink_metadata() {
            Err(_) => return Ok(Inventory::default()),
            Ok(metadata) if !metadata.is_dir() => return Err(in_the_way()),
            Ok(_) => {}
        }
        let inventory = self.inventory(old, new)?;
        let is_free = !inventory.ours.is_empty()
            || inventory.foreign.iter().all(|path| files::is_desktop_litter(path))
            || self.work.join(CLAIM).exists();
        if is_free { Ok(inventory) } else { Err(in_the_way()) }
    }

    /// Refuses to delete a file that the bake has read.
    fn check_sources(&self, sources: &Sources, inventory: &Inventory) -> Result<()> {
        let Ok(bundle) = self.bundle.canonicalize() else { return Ok(()) };
        // Following each source's links would be slow, and few have the size of one of the old bundle's files.
        let sizes: BTreeSet<_> =
            inventory.ours.iter().filter_map(|path| Some(bundle.join(path).metadata().ok()?.len())).collect();
        let is_ours = |path: &str| {
            let real = sources.on_disk(path).canonicalize().unwrap_or_default();
            real.strip_prefix(&bundle).is_ok_and(|inner| inventory.ours.binary_search(&inner.into()).is_ok())
        };
        sources
            .files()
            .into_iter()
            .find(|file| sizes.contains(&file.blob.size) && is_ours(&file.path))
            .map_or(Ok(()), |file| {
                Err(Error::new(
                    "it is a source of this bake, and a part of the bundle that the bake would replace",
                )
                .file(&file.path)
                .hint(
                    "move the model and its files out of the bundle, or choose another folder with `--out`",
                ))
            })
    }

    /// Others' files and folders join the new bundle first, so that there is no moment at which they could be lost.
    fn carry_over(&self, Inventory { foreign, folders, .. }: &Inventory) -> Result<()> {
        let folders = folders.iter().filter(|folder| *folder != Path::new("data"));
        for (path, is_folder) in
            folders.map(|path| (path, true)).chain(foreign.iter().map(|path| (path, false)))
        {
            let (from, to) = (self.bundle.join(path), self.staging().join(path));
            if to.exists() {
                return Err(
                    Error::new(format!("{} is not bake's to replace", from.display())).hint("move it away")
                );
            }
            let kept = if is_folder { fs::create_dir(&to) } else { files::link(&from, &to) };
            kept.map_err(|cause| Error::io("keep", &from, cause))?;
        }
        Ok(())
    }

    fn inventory(&self, old: Option<&Lock>, new: Option<&Lock>) -> Result<Inventory> {
        let (present, folders) =
            files::walk(&self.bundle).map_err(|cause| Error::io("read", &self.bundle, cause))?;
        let names: BTreeSet<_> = present.iter().map(|path| files::portable(path)).collect();
        let index = fs::read(self.bundle.join(INDEX_FILE)).unwrap_or_default();
        let mut ours: BTreeSet<String> = match serde_json::from_slice::<Index>(&index) {
            Ok(index) => index.files.into_keys().chain(FIXED_NAMES.map(String::from)).collect(),
            Err(_) => self.recognise(&names, new),
        };
        // The lock vouches too, if this is the bundle that it describes.
        let is_here = |path: &String| path.starts_with("data/") && names.contains(path);
        ours.extend(
            old.filter(|old| old.outputs.keys().any(is_here))
                .into_iter()
                .flat_map(|old| old.outputs.keys().cloned()),
        );
        let (ours, foreign) = present.into_iter().partition(|path| ours.contains(&files::portable(path)));
        Ok(Inventory { ours, foreign, folders })
    }

    /// bake's files among `names`, in a bundle that has lost its index. A power cut can empty any file, the lock
    /// included, but leaves their names.
    fn recognise(&self, names: &BTreeSet<String>, new: Option<&Lock>) -> BTreeSet<String> {
        let mut ours: BTreeSet<String> =
            names.iter().filter(|name| is_named_by_content(name)).cloned().collect();
        if !ours.is_empty() {
            ours.extend(FIXED_NAMES.map(String::from));
        } else if !self.work.join(CLAIM).exists() {
            return ours;
        }
        let has_data = !ours.is_empty();
        let is_ours = |name: &&String| {
            let bytes = fs::read(self.bundle.join(name)).unwrap_or_default();
            match serde_json::from_slice::<Value>(&bytes) {
                Ok(gltf) => {
                    gltf["asset"]["generator"].as_str().is_some_and(|maker| maker.starts_with("bake "))
                        && new.is_some_and(|new| new.outputs.contains_key(*name))
                }
                Err(cause) => has_data && (cause.is_eof() || bytes.contains(&0)),
            }
        };
        ours.extend(
            names
                .iter()
                .filter(|name| name.ends_with(".gltf") && !name.contains('/'))
                .filter(is_ours)
                .cloned(),
        );
        ours
    }

    fn spare(&self) -> PathBuf {
        self.work.join("old")
    }
}

/// The files of a bundle that its index does not list.
const FIXED_NAMES: [&str; 3] = [INDEX_FILE, provenance::FILE, CREDITS_FILE];

/// Whether a path has the form that [`bake_bundle::Hash::data_path`] gives.
fn is_named_by_content(path: &str) -> bool {
    let parts = path.strip_prefix("data/").and_then(|name| name.split_once('.'));
    parts.is_some_and(|(stem, extension)| {
        stem.len() == 24
            && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
            && ["bin", "json", "ktx2", "png", "tile"].contains(&extension)
    })
}

/// Locks the mutex. `clean` deletes it, and a lock on a file that is gone keeps nobody out, so that one is tried again.
fn hold(work: &Path, on_wait: impl Fn()) -> io::Result<Handle> {
    let path = work.join(MUTEX);
    let attempt = || {
        fs::create_dir_all(work)?;
        let file = File::options().create(true).truncate(false).write(true).open(&path)?;
        if file.try_lock().is_err() {
            on_wait();
            file.lock()?;
        }
        let held = Handle::from_file(file)?;
        if held == Handle::from_path(&path)? { Ok(held) } else { Err(io::Error::from(ErrorKind::NotFound)) }
    };
    let is_gone = |outcome: &io::Result<Handle>| {
        outcome.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
    };
    std::iter::repeat_with(&attempt).take(100).find(|outcome| !is_gone(outcome)).unwrap_or_else(attempt)
}
