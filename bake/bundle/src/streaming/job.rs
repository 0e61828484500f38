//! The loading of one tile, which can be done anywhere.

use super::{GroundUpload, Tile};
use crate::Bundle;
use crate::reader::Error;
use crate::source::Cancel;
use crate::tiles::{Directory, Entry, StoredTile, TileId};
use std::sync::Arc;
use std::sync::mpsc::Sender;

pub(super) struct Outcome {
    pub tile: TileId,
    pub number: u64,
    pub result: Result<(Tile, GroundUpload), Error>,
}

/// One that is dropped unfinished counts as failed.
pub struct Job {
    pub entry: Entry,
    /// Set when the tile is no longer wanted.
    pub cancel: Cancel,
    pub(super) number: u64,
    pub(super) bundle: Arc<Bundle>,
    pub(super) directory: Arc<Directory>,
    pub(super) parent: Option<Arc<Tile>>,
    pub(super) outcomes: Option<Sender<Outcome>>,
}

impl Job {
    /// Reads the tile from the bundle's source, and decodes it.
    pub fn run(mut self) {
        if !self.cancel.is_set() {
            self.deliver(self.directory.read(&self.bundle, &self.entry, &self.cancel));
        }
    }

    /// Decodes the file that the caller has fetched, as an engine with tasks of its own would.
    pub fn finish(mut self, file: Result<&[u8], String>) {
        let stored = file.and_then(|file| self.directory.decode(&self.entry, file).map_err(|cause| cause.0));
        self.deliver(stored.map_err(|cause| self.entry.error(&self.bundle, cause)));
    }

    fn deliver(&mut self, stored: Result<StoredTile, Error>) {
        let result =
            stored.map(|stored| Tile::new(&self.directory.grid, &self.entry, stored, self.parent.as_deref()));
        let outcome = Outcome { tile: self.entry.id(), number: self.number, result };
        if let Some(outcomes) = self.outcomes.take() {
            // Nobody listens once the streamer is gone.
            _ = outcomes.send(outcome);
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.outcomes.is_some() {
            self.deliver(Err(self.entry.error(&self.bundle, "its loading was abandoned")));
        }
    }
}
