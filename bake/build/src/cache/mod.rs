//! The content-addressed cache of step results: a local folder, and perhaps a team's store behind it.
//!
//! The cache can only save time. An entry that is damaged, or a store that fails, counts as a miss.

mod bucket;
mod folder;
mod team;

pub use folder::Folder;
pub use team::{Team, TeamSettings};

use bake_bundle::Hash;
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The default keeps nothing.
#[derive(Default)]
pub struct Cache<'a> {
    pub local: Option<Folder>,
    pub team: Option<&'a Team>,
}

/// Where a result is worth keeping.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// Making it again is quicker than a download.
    #[default]
    Local,
    Team,
}

impl Cache<'_> {
    pub fn get<T: DeserializeOwned>(&self, key: Hash, reach: Reach) -> Option<T> {
        let local = || unseal(key, &self.local.as_ref()?.get(key)?);
        local().or_else(|| {
            let entry = self.team(reach)?.get(key)?;
            let value = unseal(key, &entry)?;
            self.put_local(key, &entry);
            Some(value)
        })
    }

    pub fn put(&self, key: Hash, reach: Reach, value: &impl Serialize) {
        if self.local.is_some() || self.team(reach).is_some() {
            let entry = seal(key, value);
            self.put_local(key, &entry);
            self.team(reach).inspect(|team| team.put(key, entry));
        }
    }

    fn put_local(&self, key: Hash, entry: &[u8]) {
        // On a full disk it is the bundle's own write that reports the fault.
        self.local.as_ref().inspect(|local| _ = local.put(key, entry));
    }

    fn team(&self, reach: Reach) -> Option<&Team> {
        self.team.filter(|_| reach == Reach::Team)
    }
}

/// The value, then a checksum. That covers the key too, so an entry under the wrong name is refused.
fn seal(key: Hash, value: &impl Serialize) -> Bytes {
    let mut entry = postcard::to_stdvec(value).expect("results serialise");
    entry.extend(checksum(key, &entry).0);
    entry.into()
}

fn unseal<T: DeserializeOwned>(key: Hash, entry: &[u8]) -> Option<T> {
    let (payload, sum) = entry.split_last_chunk()?;
    (checksum(key, payload).0 == *sum).then(|| postcard::from_bytes(payload).ok())?
}

fn checksum(key: Hash, payload: &[u8]) -> Hash {
    Hash::of_parts([key, Hash::of(payload)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_is_cut_changed_or_misfiled_is_a_miss() {
        let key = Hash::of(b"key");
        let entry = seal(key, &"value");
        assert_eq!(unseal::<String>(key, &entry).as_deref(), Some("value"));
        assert_eq!(unseal::<String>(Hash::of(b"other"), &entry), None);
        for at in 0..entry.len() {
            let mut changed = entry.to_vec();
            changed[at] ^= 1;
            assert_eq!((unseal::<String>(key, &entry[..at]), unseal::<String>(key, &changed)), (None, None));
        }
    }
}
