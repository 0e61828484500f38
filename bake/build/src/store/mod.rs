//! Content by hash: sources, and what actions make. It is in memory up to a limit, and on disk beyond that.

mod disk;
mod handle;
mod origins;

pub(crate) use disk::{OnDisk, Stamp, read_range};
pub use handle::{Blob, Stored, hash_value, pod};
pub(crate) use handle::{decode, encode};
pub(crate) use origins::{Origin, Origins};

use crate::{Error, Result};
use bake_bundle::Hash;
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// The most bytes of what actions made that stay in memory.
const MEMORY: u64 = 256 << 20;

pub(crate) struct Store {
    slots: Mutex<HashMap<Hash, Slot>>,
    pub origins: Mutex<Origins>,
    memory: Allowance,
    /// Takes what does not fit in memory. It has no name, so nothing is left of it however the process ends.
    overflow: Mutex<Option<File>>,
    overflow_folder: PathBuf,
}

/// Bytes of memory that may still be taken.
pub(crate) struct Allowance(AtomicU64);

/// Everywhere that one piece of content can be had.
#[derive(Clone, Default)]
struct Slot {
    bytes: Option<Bytes>,
    value: Option<Arc<dyn Any + Send + Sync>>,
    /// What it has taken of the store's memory.
    charged: u64,
    in_file: Option<OnDisk>,
    /// Other content that it is a part of, and its offset there.
    inside: Option<(Blob, u64)>,
    in_overflow: Option<u64>,
}

impl Allowance {
    pub fn new(bytes: u64) -> Self {
        Self(bytes.into())
    }

    /// False, and nothing is taken, if there is not that much.
    pub fn take(&self, bytes: u64) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).is_ok()
    }

    pub fn give_back(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }
}

impl Store {
    pub fn new(overflow_folder: PathBuf) -> Self {
        let (slots, origins, overflow) = Default::default();
        Self { slots, origins, memory: Allowance::new(MEMORY), overflow, overflow_folder }
    }

    #[cfg(test)]
    pub fn without_memory(self) -> Self {
        Self { memory: Allowance::new(0), ..self }
    }

    /// `bytes` are its content, if the caller has found room for them in memory.
    pub fn add_file(&self, blob: Blob, place: OnDisk, bytes: Option<Bytes>) {
        self.change(blob, |slot| {
            slot.in_file.get_or_insert(place);
            slot.bytes = slot.bytes.take().or(bytes);
        });
    }

    pub fn add_part(&self, blob: Blob, whole: Blob, offset: u64) {
        if blob != whole {
            self.change(blob, |slot| slot.inside = Some((whole, offset)));
        }
    }

    pub fn add_bytes(&self, blob: Blob, bytes: &Bytes) -> Result<()> {
        self.hold(blob, |slot| slot.bytes = Some(bytes.clone()), |file| file.write_all(bytes))
    }

    pub fn add_value<T: Serialize + Send + Sync + 'static>(&self, blob: Blob, value: T) -> Result<()> {
        let value = Arc::new(value);
        self.hold(
            blob,
            |slot| slot.value = Some(value.clone()),
            |file| handle::write(BufWriter::new(file), &*value),
        )
    }

    /// Frees the memory of something made.
    pub fn release(&self, blob: Blob) {
        self.change(blob, |slot| {
            if slot.charged > 0 {
                self.memory.give_back(std::mem::take(&mut slot.charged));
                (slot.bytes, slot.value) = (None, None);
            }
        });
    }

    /// The same, but only if it can be read from a file again.
    pub fn shelve(&self, blob: Blob) {
        if self.change(blob, |slot| slot.in_file.is_some()) {
            self.release(blob);
        }
    }

    /// `None` if it is nowhere, or damaged wherever it was.
    pub fn bytes(&self, blob: Blob) -> Option<Bytes> {
        let slot = self.slot(blob);
        let in_file = || slot.in_file.as_ref()?.read(blob);
        let in_overflow = || self.read_overflow(slot.in_overflow?, blob.size).ok();
        slot.bytes.clone().or_else(in_file).or_else(|| self.part(blob, slot.inside?)).or_else(in_overflow)
    }

    pub fn value<T: DeserializeOwned + Send + Sync + 'static>(&self, blob: Blob) -> Option<Arc<T>> {
        let held = self.slot(blob).value.and_then(|value| value.downcast().ok());
        held.or_else(|| decode(&self.bytes(blob)?).map(Arc::new))
    }

    /// Reads no more of the whole than the part, so that a picture does not keep its model in memory.
    fn part(&self, blob: Blob, (whole, offset): (Blob, u64)) -> Option<Bytes> {
        match self.slot(whole) {
            Slot { bytes: Some(bytes), .. } => {
                bytes.get(offset as usize..(offset + blob.size) as usize).map(|part| bytes.slice_ref(part))
            }
            Slot { in_file, .. } => {
                in_file.and_then(|file| OnDisk { offset: file.offset + offset, ..file }.read(blob))
            }
        }
    }

    fn hold(
        &self,
        blob: Blob,
        in_memory: impl FnOnce(&mut Slot),
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        let is_held = self.change(blob, |slot| {
            if slot.charged == 0 && self.memory.take(blob.size) {
                slot.charged = blob.size;
            }
            (slot.charged == blob.size).then(|| in_memory(slot)).is_some() || slot.in_overflow.is_some()
        });
        if !is_held {
            let offset =
                self.append(write).map_err(|cause| Error::io("write in", &self.overflow_folder, cause))?;
            self.change(blob, |slot| slot.in_overflow = Some(offset));
        }
        Ok(())
    }

    fn append(&self, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<u64> {
        let mut overflow = self.overflow.lock().unwrap();
        let file = match &mut *overflow {
            Some(file) => file,
            None => overflow.insert(tempfile::tempfile_in(&self.overflow_folder)?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        write(file).map(|()| offset)
    }

    fn read_overflow(&self, offset: u64, size: u64) -> io::Result<Bytes> {
        let (mut overflow, mut bytes) = (self.overflow.lock().unwrap(), vec![0; size as usize]);
        let file = overflow.as_mut().expect("something has overflowed");
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes).map(|()| bytes.into())
    }

    fn slot(&self, blob: Blob) -> Slot {
        self.slots.lock().unwrap().get(&blob.hash).cloned().unwrap_or_default()
    }

    fn change<T>(&self, blob: Blob, change: impl FnOnce(&mut Slot) -> T) -> T {
        change(self.slots.lock().unwrap().entry(blob.hash).or_default())
    }
}
