//! Cache entries as files in one folder.

use crate::files;
use bake_bundle::Hash;
use bytes::Bytes;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

pub struct Folder {
    path: PathBuf,
    grew: AtomicBool,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, grew: AtomicBool::new(false) }
    }

    pub(crate) fn path(&self, key: Hash) -> PathBuf {
        self.path.join(key.to_string())
    }

    /// Reads as much of an entry as `wanted` asks for on seeing its start, and marks it as recently used.
    pub(crate) fn get(&self, key: Hash, wanted: impl Fn(&[u8]) -> Option<usize>) -> Option<Bytes> {
        const START: usize = 4096;
        let file = File::options().read(true).write(true).open(self.path(key)).ok()?;
        let mut entry = Vec::with_capacity(START);
        (&file).take(START as u64).read_to_end(&mut entry).ok()?;
        (&file).take(wanted(&entry)?.saturating_sub(START) as u64).read_to_end(&mut entry).ok()?;
        // Times order eviction and nothing else.
        _ = file.set_modified(SystemTime::now());
        Some(entry.into())
    }

    /// Reads an entry and changes nothing.
    pub(crate) fn peek(&self, key: Hash) -> io::Result<Option<Bytes>> {
        match fs::read(self.path(key)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            entry => Ok(Some(entry?.into())),
        }
    }

    /// Stores the entry that `parts` make up.
    pub(crate) fn put(&self, key: Hash, parts: &[impl AsRef<[u8]>]) -> io::Result<()> {
        if !self.grew.load(Ordering::Relaxed) {
            fs::create_dir_all(&self.path)?;
            self.grew.store(true, Ordering::Relaxed);
        }
        files::replace(&self.path(key), parts)
    }

    /// Whether anything was stored through this handle.
    pub fn grew(&self) -> bool {
        self.grew.load(Ordering::Relaxed)
    }

    /// Deletes the entries that were used longest ago until the rest take at most `limit` bytes.
    pub fn shrink_to(&self, limit: u64) {
        let ours = |name: &str| blake3::Hash::from_hex(name).is_ok() || name.starts_with(files::TEMPORARY);
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok().filter(|_| entry.file_name().to_str().is_some_and(ours))?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.path).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept += size.max(1);
            if kept > limit {
                _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn eviction_takes_the_least_recently_used_and_no_foreign_file() {
        let dir = tempfile::tempdir().unwrap();
        let folder = Folder::new(dir.path().into());
        let keys = [0u8, 1, 2].map(|i| Hash::of(&[i]));
        for (age, key) in keys.into_iter().enumerate() {
            folder.put(key, &[[0; 100]]).unwrap();
            let file = File::options().write(true).open(dir.path().join(key.to_string())).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 + age as u64)).unwrap();
        }
        fs::write(dir.path().join("notes.txt"), [0; 500]).unwrap();
        folder.get(keys[0], |_| Some(0)).unwrap();
        folder.shrink_to(250);
        assert_eq!(keys.map(|key| folder.get(key, |_| Some(0)).is_some()), [true, false, true]);
        assert!(dir.path().join("notes.txt").exists());
    }
}
