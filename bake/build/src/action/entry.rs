//! An action's result as a cache holds it: the header's length, the header, its checksum, and then the content.
//!
//! Content is checked by its own hash when it is read, so a hit costs no more than the header.

use crate::sources::{Answer, Query};
use crate::store::{self, Blob};
use bake_bundle::Hash;
use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const LENGTH: usize = size_of::<u64>();
const CHECKSUM: usize = size_of::<Hash>();

#[derive(Serialize, Deserialize)]
pub struct Header<T> {
    pub output: T,
    pub lookups: Vec<(Query, Option<Answer>)>,
    pub contents: Vec<Content>,
}

/// Something that the action put in the store.
#[derive(Clone, Serialize, Deserialize)]
pub struct Content {
    pub blob: Blob,
    /// What it was made from, if not from all of the action's inputs.
    pub from: Option<Vec<Blob>>,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// After the header, in the order of the contents.
    Entry,
    /// In other content, at this offset.
    Inside(Blob, u64),
    Nowhere,
}

/// How many bytes come before the content, by the first few of an entry.
pub fn head_length(start: &[u8]) -> Option<usize> {
    usize::try_from(u64::from_le_bytes(*start.first_chunk()?)).ok()?.checked_add(LENGTH + CHECKSUM)
}

impl<T> Header<T> {
    /// All of an entry but its content. The checksum covers the key, so an entry under the wrong name is refused.
    pub fn seal(&self, key: Hash) -> Bytes
    where
        T: Serialize,
    {
        let header = store::encode(self);
        [&(header.len() as u64).to_le_bytes()[..], &header, &checksum(key, &header).0].concat().into()
    }

    /// `None` if the start of `entry` is not what [`Self::seal`] gave for `key`.
    pub fn unseal(key: Hash, entry: &[u8]) -> Option<Self>
    where
        T: DeserializeOwned,
    {
        let (header, sum) = entry.get(LENGTH..head_length(entry)?)?.split_last_chunk()?;
        (checksum(key, header).0 == *sum).then(|| store::decode(header))?
    }

    /// The content that follows a head of `head_length` bytes, each with its offset in the entry.
    pub fn in_entry(&self, head_length: usize) -> impl Iterator<Item = (Blob, u64)> {
        let stored = self.contents.iter().filter(|content| content.place == Place::Entry);
        stored.scan(head_length as u64, |next, content| {
            Some((content.blob, std::mem::replace(next, next.saturating_add(content.blob.size))))
        })
    }
}

/// The bytes of `blob`, if `entry` has them unharmed at `offset`.
pub fn content(entry: &Bytes, blob: Blob, offset: u64) -> Option<Bytes> {
    let bytes = entry.get(offset as usize..offset.checked_add(blob.size)? as usize)?;
    (Hash::of(bytes) == blob.hash).then(|| entry.slice_ref(bytes))
}

fn checksum(key: Hash, header: &[u8]) -> Hash {
    Hash::of_parts([key, Hash::of(header)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_is_cut_changed_or_misfiled_is_a_miss() {
        let key = Hash::of(b"key");
        let entry = Header { output: "value", lookups: Vec::new(), contents: Vec::new() }.seal(key);
        let output = |key, entry: &[u8]| Header::<String>::unseal(key, entry).map(|header| header.output);
        assert_eq!(output(key, &entry).as_deref(), Some("value"));
        assert_eq!(output(Hash::of(b"other"), &entry), None);
        for at in 0..entry.len() {
            let mut changed = entry.to_vec();
            changed[at] ^= 1;
            assert_eq!((output(key, &entry[..at]), output(key, &changed)), (None, None));
        }
    }
}
