//! Content that lies in files.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::Blob;
use bake_bundle::Hash;
use bytes::Bytes;
use rayon::prelude::*;

/// Where in a file some content lies.
#[derive(Clone)]
pub struct OnDisk {
    pub path: Arc<Path>,
    pub offset: u64,
    /// The file's state when it was hashed. While that holds, it need not be hashed again.
    pub stamp: Option<Stamp>,
}

/// What the system changes with every write to a file, and no program can set back.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    file: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// `None` if a further write might not show, because it could fall in the same tick of the disk's clock.
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        use std::time::{Duration, SystemTime};
        let changed = (metadata.ctime(), metadata.ctime_nsec());
        let tick = Duration::from_millis(if changed.1 % 10_000_000 == 0 { 3000 } else { 50 });
        let at = SystemTime::UNIX_EPOCH + Duration::new(changed.0.try_into().ok()?, changed.1 as u32);
        (at.elapsed().ok()? > tick).then_some(Self { file: metadata.ino(), changed })
    }

    /// Windows notes a write only some time later.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

impl OnDisk {
    /// `None` unless exactly `blob` is there.
    pub fn read(&self, blob: Blob) -> Option<Bytes> {
        let bytes = read_range(&self.path, self.offset, blob.size).ok()?;
        let is_untouched = self.stamp.is_some() && self.stamp == Stamp::of(&self.path.metadata().ok()?);
        (is_untouched || Hash::of(&bytes) == blob.hash).then(|| bytes.into())
    }
}

/// Reading a cached file is mostly page faults and copying, which every core can share.
pub fn read_range(path: &Path, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    const PIECE: usize = 4 << 20;
    let mut bytes = vec![0; size as usize];
    bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset + (index * PIECE) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}
