//! A cache that a team shares: a folder or an S3 bucket.

use super::Folder;
use super::bucket::Bucket;
use crate::{Error, Result};
use bake_bundle::Hash;
use bytes::Bytes;
use std::sync::OnceLock;
use url::Url;

#[derive(Clone, Debug, Default)]
pub struct TeamSettings {
    /// A folder, a `file://` URL or `s3://bucket/prefix`.
    pub address: String,
    pub read_only: bool,
    /// Whether credentials may be fetched from the cloud's metadata service.
    pub ask_metadata_service: bool,
}

pub struct Team {
    store: Store,
    settings: TeamSettings,
    /// After a failure the store is left alone, so that it costs one wait and one warning.
    read_failure: OnceLock<String>,
    write_failure: OnceLock<String>,
}

enum Store {
    Folder(Folder),
    Bucket(Bucket),
}

impl Team {
    /// Checks the address. Nothing is contacted until an action needs it.
    pub fn open(settings: TeamSettings) -> Result<Self> {
        // The address is not repeated, as it may hold a password.
        let wrong = |cause: &str| {
            Error::new(format!("the team cache's address {cause}")).hint(
                "give a folder or `s3://bucket/prefix`, with credentials and endpoint in the AWS_ variables",
            )
        };
        let store = if settings.address.contains("://") {
            let url = Url::parse(&settings.address).map_err(|_| wrong("is not a valid URL"))?;
            match url.scheme() {
                _ if !url.username().is_empty() || url.password().is_some() || url.query().is_some() => {
                    return Err(wrong("may not hold credentials or a query"));
                }
                "s3" => Store::Bucket(Bucket::new(url, settings.ask_metadata_service)),
                "file" => {
                    Store::Folder(Folder::new(url.to_file_path().map_err(|()| wrong("is not a local path"))?))
                }
                _ => return Err(wrong("is of a kind that bake cannot use")),
            }
        } else {
            Store::Folder(Folder::new(settings.address.clone().into()))
        };
        Ok(Self { store, settings, read_failure: OnceLock::new(), write_failure: OnceLock::new() })
    }

    pub(crate) fn get(&self, key: Hash) -> Option<Bytes> {
        if self.read_failure.get().is_some() {
            return None;
        }
        let entry = match &self.store {
            Store::Folder(folder) => folder.peek(key).map_err(|cause| cause.to_string()),
            Store::Bucket(bucket) => bucket.get(key),
        };
        entry.map_err(|cause| self.read_failure.set(cause)).ok().flatten()
    }

    pub(crate) fn put(&self, key: Hash, entry: Bytes) {
        if self.settings.read_only || self.read_failure.get().is_some() || self.write_failure.get().is_some()
        {
            return;
        }
        let stored = match &self.store {
            Store::Folder(folder) => folder.put(key, &[entry]).map_err(|cause| cause.to_string()),
            Store::Bucket(bucket) => bucket.start_put(key, entry),
        };
        _ = stored.map_err(|cause| self.write_failure.set(cause));
    }

    /// Waits for uploads, and returns the warning to show if the store failed.
    pub fn finish(self) -> Option<String> {
        let address = &self.settings.address;
        if let Some(cause) = self.read_failure.get() {
            return Some(format!("baked without the team cache {address}: {cause}"));
        }
        let failure = self.write_failure.get().cloned().or_else(|| match &self.store {
            Store::Bucket(bucket) => bucket.wait_for_puts(0).err(),
            Store::Folder(_) => None,
        });
        failure.map(|cause| format!("could not store results in the team cache {address}: {cause}"))
    }
}
