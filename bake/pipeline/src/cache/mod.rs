//! The content-addressed cache of step results.

use bake_bundle::Hash;
use bytes::Bytes;
use std::time::Duration;

/// The default keeps nothing.
#[derive(Default)]
pub struct Cache {}

impl Cache {
    pub fn get(&self, _key: Hash) -> Option<Bytes> {
        None
    }

    pub fn put(&self, _key: Hash, _cost: Duration, _payload: impl FnOnce() -> Vec<u8>) {}
}
