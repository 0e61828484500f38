//! Runs actions on this machine, unless a cache has their results.

use super::entry::{self, Header, Place};
use super::memo::Memos;
use super::{Action, Caching, Context, Record};
use crate::cache::Caches;
use crate::store::{Blob, OnDisk, Origin, Store, Stored, hash_value};
use crate::{Error, Result, Sources, parallel};
use bake_bundle::Hash;
use bytes::Bytes;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Hears of each action's stage and item as it begins.
type OnStart<'a> = &'a (dyn Fn(&str, &str) + Sync);

/// Runs an action again. The lock lets one thread do so for all that need its content.
type Remake = Arc<Mutex<dyn Fn(&Executor) -> Result<()> + Send>>;

pub struct Executor<'a> {
    pub sources: &'a Sources,
    caches: &'a Caches<'a>,
    /// The identity of the code.
    code: Hash,
    on_start: OnStart<'a>,
    pub(super) memos: Memos,
    /// For each piece of content, an action that makes it. So whatever a cache lacks, or has lost, costs only time.
    makers: Mutex<HashMap<Hash, Remake>>,
    records: Mutex<Vec<Record>>,
}

impl<'a> Executor<'a> {
    pub fn new(sources: &'a Sources, caches: &'a Caches<'a>, code: Hash, on_start: OnStart<'a>) -> Self {
        let (makers, records) = Default::default();
        Self { sources, caches, code, on_start, memos: Memos::default(), makers, records }
    }

    /// One that does all of the work, and keeps none of it.
    pub fn uncached(sources: &'a Sources) -> Self {
        static NONE: Caches = Caches { local: None, team: None };
        Self::new(sources, &NONE, Hash([0; 32]), &|_, _| {})
    }

    /// The action's output. `item` names what it works on, for people.
    pub fn run<A: Action>(&self, item: &str, action: A) -> Result<A::Output> {
        (self.on_start)(A::STAGE, item);
        let start = Instant::now();
        let (header, cached) = self.recall_or_execute(&action)?;
        let record = Record { cached, time: start.elapsed(), ..Record::of(&action, item, &header.lookups) };

        let inputs: Arc<[Hash]> = record.contents().collect();
        let mut origins = self.store().origins.lock().unwrap();
        for content in &header.contents {
            let from = content.from.as_ref().map(|from| from.iter().map(|blob| blob.hash).collect());
            origins.add(content.blob.hash, Origin::MadeFrom(from.unwrap_or_else(|| inputs.clone())));
        }
        drop(origins);

        let mut records = self.records.lock().unwrap();
        let index = records.len();
        records.push(record);
        drop(records);

        let remake: Remake = Arc::new(Mutex::new(move |executor: &Executor| executor.remake(&action, index)));
        let given: HashSet<_> = inputs.iter().collect();
        let mut makers = self.makers.lock().unwrap();
        for content in header.contents.iter().filter(|content| !matches!(content.place, Place::Inside(..))) {
            // An action may give back what it was given, and cannot be asked to make that.
            if !given.contains(&content.blob.hash) {
                makers.entry(content.blob.hash).or_insert_with(|| remake.clone());
            }
        }
        Ok(header.output)
    }

    /// Like [`Self::run`] for bookkeeping, which makes no content and which users need not hear of.
    pub(crate) fn run_unrecorded<A: Action>(&self, action: A) -> Result<A::Output> {
        Ok(self.recall_or_execute(&action)?.0.output)
    }

    pub fn read(&self, blob: Blob) -> Result<Bytes> {
        self.fetch(blob, || self.store().bytes(blob))
    }

    pub fn load<T: DeserializeOwned + Send + Sync + 'static>(&self, stored: Stored<T>) -> Result<Arc<T>> {
        self.fetch(stored.blob, || self.store().value(stored.blob))
    }

    /// Frees the memory of something made that is unlikely to be needed again.
    pub fn release(&self, blob: Blob) {
        self.store().release(blob);
    }

    /// Frees the memory of something made that will be needed again, if the cache has it.
    pub fn shelve(&self, blob: Blob) {
        self.store().shelve(blob);
    }

    /// Lets code be called as an action would call it, for tests and tools.
    pub fn context(&self) -> Context<'_> {
        Context::new(self, Caching::Output)
    }

    /// The source files that `blobs` came from.
    pub fn source_files(&self, blobs: impl IntoIterator<Item = Hash>) -> BTreeSet<String> {
        self.store().origins.lock().unwrap().files(blobs)
    }

    /// Every action, in an order that does not depend on threads.
    pub fn finish(self) -> Vec<Record> {
        let mut records = std::mem::take(&mut *self.records.lock().unwrap());
        for input in records.iter_mut().flat_map(|record| &mut record.inputs) {
            input.files = self.source_files(std::mem::take(&mut input.contents));
        }
        let identity =
            |record: &Record| (hash_value(&record.settings), record.inputs.first().map(|input| input.hash));
        records.sort_by(|a, b| {
            (&a.stage, &a.item).cmp(&(&b.stage, &b.item)).then_with(|| identity(a).cmp(&identity(b)))
        });
        records
    }

    pub(super) fn store(&self) -> &Store {
        &self.sources.store
    }

    pub(super) fn blame(&self, blob: Blob, error: Error) -> Error {
        self.source_files([blob.hash]).first().into_iter().fold(error, |error, path| error.file(path))
    }

    fn key<A: Action>(&self, action: &A) -> Hash {
        hash_value(&(self.code, std::any::type_name::<A>(), action))
    }

    /// The result, and whether it came from a cache.
    fn recall_or_execute<A: Action>(&self, action: &A) -> Result<(Header<A::Output>, bool)> {
        let key = self.key(action);
        let cached = self.recall_local(key).or_else(|| self.recall_team(key, action.caching()));
        cached.map_or_else(|| Ok((self.execute(key, action)?, false)), |header| Ok((header, true)))
    }

    fn execute<A: Action>(&self, key: Hash, action: &A) -> Result<Header<A::Output>> {
        let team = self.caches.team.filter(|_| action.caching() == Caching::Team);
        let is_kept = self.caches.local.is_some() || team.is_some();
        let context = Context::new(self, if is_kept { action.caching() } else { Caching::Output });
        let output = action.run(&context)?;

        let (contents, bytes): (_, Vec<_>) = context.made.into_inner().unwrap().into_iter().unzip();
        let lookups = context.lookups.into_inner().unwrap().into_iter().collect();
        let header = Header { output, lookups, contents };
        if is_kept {
            let parts: Vec<Bytes> = [header.seal(key)].into_iter().chain(bytes).collect();
            self.keep_local(key, &parts, &header);
            team.inspect(|team| team.put(key, parts.concat().into()));
        }
        Ok(header)
    }

    fn keep_local<T>(&self, key: Hash, parts: &[Bytes], header: &Header<T>) {
        // On a full disk it is the bundle's own write that reports the fault.
        if let Some(local) = self.caches.local.as_ref().filter(|local| local.put(key, parts).is_ok()) {
            self.add_entry(local.path(key).into(), &parts[0], header);
        }
    }

    /// Tells the store of the content in the entry at `path`, which begins with `start`.
    fn add_entry<T>(&self, path: Arc<Path>, start: &[u8], header: &Header<T>) {
        for (blob, offset) in header.in_entry(entry::head_length(start).expect("it is sealed")) {
            self.store().add_file(blob, OnDisk { path: path.clone(), offset, stamp: None }, None);
        }
    }

    fn recall_local<T: DeserializeOwned>(&self, key: Hash) -> Option<Header<T>> {
        let local = self.caches.local.as_ref()?;
        let start = local.get(key, entry::head_length)?;
        let header = Header::unseal(key, &start).filter(|header| self.still_holds(header))?;
        self.add_entry(local.path(key).into(), &start, &header);
        Some(header)
    }

    fn recall_team<T: DeserializeOwned>(&self, key: Hash, caching: Caching) -> Option<Header<T>> {
        let entry = self.caches.team.filter(|_| caching == Caching::Team)?.get(key)?;
        let header = Header::unseal(key, &entry)?;
        for (blob, offset) in header.in_entry(entry::head_length(&entry)?) {
            self.store().add_bytes(blob, &entry::content(&entry, blob, offset)?).ok()?;
        }
        self.keep_local(key, &[entry], &header);
        self.still_holds(&header).then_some(header)
    }

    /// Whether a cached result's look-ups have the same answers now. If so, they count as made by this bake.
    fn still_holds<T>(&self, Header { lookups, contents, .. }: &Header<T>) -> bool {
        let sources = self.sources;
        if !lookups.par_iter().all(|(query, answer)| sources.answer(query) == *answer) {
            return false;
        }
        lookups.iter().for_each(|(query, answer)| sources.record(query, answer));
        for content in contents {
            if let Place::Inside(whole, offset) = content.place {
                self.store().add_part(content.blob, whole, offset);
            }
        }
        true
    }

    fn fetch<T: Send>(&self, blob: Blob, get: impl Fn() -> Option<T> + Sync) -> Result<T> {
        if let Some(found) = get() {
            return Ok(found);
        }
        let changed = || self.blame(blob, Error::new("it changed during the bake").hint("bake again"));
        let remake = self.makers.lock().unwrap().get(&blob.hash).cloned().ok_or_else(changed)?;
        parallel::apart(rayon::current_num_threads(), || {
            let remake = remake.lock().unwrap();
            // Another thread may have remade it meanwhile.
            get().map_or_else(|| remake(self).and_then(|()| get().ok_or_else(changed)), Ok)
        })
    }

    fn remake<A: Action>(&self, action: &A, record: usize) -> Result<()> {
        let start = Instant::now();
        self.execute(self.key(action), action)?;
        let record = &mut self.records.lock().unwrap()[record];
        (record.remade, record.cached, record.time) =
            (record.cached || record.remade, false, record.time + start.elapsed());
        Ok(())
    }
}
