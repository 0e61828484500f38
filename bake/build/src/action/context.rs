//! What a running action can do.

use super::entry::{Content, Place};
use super::{Caching, Executor, Memo};
use crate::sources::{Answer, Lookups, Query};
use crate::store::{self, Blob, Stored};
use crate::{Error, Result};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::{Arc, Mutex};

/// Gives an action the content that it names, and takes what it makes.
///
/// Only a model says which further files it needs. Such look-ups are inputs too: each is stored with the result,
/// which is used again only while they all have the same answers.
pub struct Context<'a> {
    executor: &'a Executor<'a>,
    caching: Caching,
    pub(super) lookups: Mutex<Lookups>,
    /// With the bytes of those that are to be cached.
    pub(super) made: Mutex<Vec<(Content, Bytes)>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(executor: &'a Executor<'a>, caching: Caching) -> Self {
        Self { executor, caching, lookups: Mutex::default(), made: Mutex::default() }
    }

    pub fn read(&self, blob: Blob) -> Result<Bytes> {
        self.executor.read(blob)
    }

    pub fn load<T: DeserializeOwned + Send + Sync + 'static>(&self, stored: Stored<T>) -> Result<Arc<T>> {
        self.executor.load(stored)
    }

    /// The path of the file that the model `from` refers to as `reference`; see [`crate::Sources`].
    pub fn find_beside(&self, from: &str, reference: &str) -> Result<String> {
        let found = self.executor.sources.beside(from, reference);
        let query = Query::Beside { from: from.into(), reference: reference.into() };
        self.note(query, found.clone().ok().map(Answer::Path));
        found
    }

    /// The content of a file that was found.
    pub fn open(&self, path: &str) -> Result<Blob> {
        let blob = self.executor.sources.content(path);
        self.note(Query::Content(path.into()), blob.clone().ok().map(Answer::Content));
        blob
    }

    /// Names the file that `blob` came from as the one at fault.
    pub fn blame(&self, blob: Blob, error: Error) -> Error {
        self.executor.blame(blob, error)
    }

    /// Stores bytes that come from all of the action's inputs.
    pub fn put_bytes(&self, bytes: Bytes) -> Result<Blob> {
        let blob = Blob::of(&bytes);
        self.executor.store().add_bytes(blob, &bytes)?;
        self.made(blob, None, bytes);
        Ok(blob)
    }

    /// Stores `part`, which came out of one of `wholes`. If it is a slice of one, it takes no room of its own.
    pub fn put_part(&self, part: Bytes, wholes: &[(Blob, Bytes)]) -> Result<Blob> {
        let blob = Blob::of(&part);
        let offset = |whole: &Bytes| {
            let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
            (offset + part.len() <= whole.len()).then_some(offset as u64)
        };
        match wholes.iter().find_map(|(whole, bytes)| Some((*whole, offset(bytes)?))) {
            Some((whole, offset)) => {
                self.executor.store().add_part(blob, whole, offset);
                let content = Content { blob, from: Some(vec![whole]), place: Place::Inside(whole, offset) };
                self.made.lock().unwrap().push((content, Bytes::new()));
            }
            None => {
                self.executor.store().add_bytes(blob, &part)?;
                self.made(blob, Some(wholes.iter().map(|&(whole, _)| whole).collect()), part);
            }
        }
        Ok(blob)
    }

    /// Stores a value that comes from all of the action's inputs.
    pub fn put<T: Serialize + Send + Sync + 'static>(&self, value: T) -> Result<Stored<T>> {
        self.put_value(value, None)
    }

    /// Stores a value whose provenance is only `from`.
    pub fn put_from<T: Serialize + Send + Sync + 'static>(
        &self,
        value: T,
        from: &[Blob],
    ) -> Result<Stored<T>> {
        self.put_value(value, Some(from.to_vec()))
    }

    /// A value that several actions need, worked out once while there is room to keep it.
    pub fn memo<M: Memo>(&self, memo: &M) -> Result<Arc<M::Value>> {
        let (value, lookups) = self.executor.memos.get(memo, || {
            let context = Context::new(self.executor, Caching::Output);
            (memo.compute(&context), context.lookups.into_inner().unwrap())
        });
        self.lookups.lock().unwrap().extend(lookups);
        value
    }

    /// Takes the value away, if another action has left it behind.
    pub fn take_memo<M: Memo>(&self, memo: &M) -> Option<Arc<M::Value>> {
        let (value, lookups) = self.executor.memos.take(memo)?;
        self.lookups.lock().unwrap().extend(lookups);
        Some(value)
    }

    fn put_value<T: Serialize + Send + Sync + 'static>(
        &self,
        value: T,
        from: Option<Vec<Blob>>,
    ) -> Result<Stored<T>> {
        let bytes = self.keeps_content().then(|| Bytes::from(store::encode(&value)));
        let blob = bytes.as_ref().map_or_else(|| Blob::of_value(&value), |bytes| Blob::of(bytes));
        self.executor.store().add_value(blob, value)?;
        self.made(blob, from, bytes.unwrap_or_default());
        Ok(Stored::new(blob))
    }

    fn keeps_content(&self) -> bool {
        self.caching != Caching::Output
    }

    fn made(&self, blob: Blob, from: Option<Vec<Blob>>, bytes: Bytes) {
        let (place, bytes) =
            if self.keeps_content() { (Place::Entry, bytes) } else { (Place::Nowhere, Bytes::new()) };
        self.made.lock().unwrap().push((Content { blob, from, place }, bytes));
    }

    fn note(&self, query: Query, answer: Option<Answer>) {
        self.executor.sources.record(&query, &answer);
        self.lookups.lock().unwrap().insert(query, answer);
    }
}
