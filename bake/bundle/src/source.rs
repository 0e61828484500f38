//! Where a bundle's bytes come from.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A folder, an archive, a server: anything that has files.
pub trait Source: Send + Sync {
    /// The file at `path`, or why it cannot be had. One of more than `limit` bytes need not be read. It may
    /// block, since tiles are read on other threads; a slow one should give up once `cancel` is set.
    fn read(&self, path: &str, limit: usize, cancel: &Cancel) -> Result<Vec<u8>, String>;
}

/// Set when what is being read is no longer wanted.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Files on disk. No link leads outside it.
pub struct Folder(pub PathBuf);

impl Source for Folder {
    fn read(&self, path: &str, limit: usize, _: &Cancel) -> Result<Vec<u8>, String> {
        let unreadable = |cause| format!("it cannot be read: {cause}");
        let real = self.0.join(path).canonicalize().map_err(unreadable)?;
        if !real.starts_with(self.0.canonicalize().map_err(unreadable)?) {
            return Err("it is a link to a file outside the bundle".into());
        }
        // Opening a pipe would wait for ever.
        let metadata = real.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err("it is not a regular file".into());
        }
        if metadata.len() > limit as u64 {
            return Err(over_limit(limit));
        }
        fs::read(real).map_err(unreadable)
    }
}

pub(crate) fn over_limit(limit: usize) -> String {
    format!("it is over the limit of {limit} bytes")
}
