//! `provenance.json`: an in-toto statement with a SLSA v1 predicate.

use super::lock::Lock;
use crate::Result;
use crate::cache::{Cache, Reach};
use crate::output::{self, File};
use crate::sources::Blob;
use bake_bundle::Hash;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const FILE: &str = "provenance.json";

/// SHA-256 by BLAKE3.
pub type Digests = BTreeMap<Hash, String>;

/// The SHA-256 of each of `sources` that `known` lacks. It is slower than BLAKE3, so large files' are cached.
pub fn digest(sources: &BTreeMap<String, Blob>, known: &Digests, cache: &Cache) -> Result<Digests> {
    let digest = |blob: &Blob| {
        let key = (blob.size > 1 << 20).then(|| Hash::of_parts([&b"sha256"[..], &blob.hash.0]));
        if let Some(stored) = known.get(&blob.hash).cloned().or_else(|| cache.get(key?, Reach::Local)) {
            return Ok((blob.hash, stored));
        }
        let digest = output::sha256(&blob.bytes()?);
        key.inspect(|&key| cache.put(key, Reach::Local, &digest));
        Ok((blob.hash, digest))
    };
    sources.par_iter().map(|(_, blob)| digest(blob)).collect()
}

/// The statement for `outputs`. `lock` has the inputs, and `digests` their SHA-256.
pub fn statement(lock: &Lock, digests: &Digests, outputs: &BTreeMap<String, File>) -> Vec<u8> {
    let subject = |(name, file): (&String, &File)| json!({ "name": name, "digest": { "sha256": file.digest.sha256 }, "annotations": { "sources": file.sources } });
    let dependency = |(name, hash)| json!({ "name": name, "digest": { "sha256": digests[hash] } });
    // A digest, because settings may hold paths that mean nothing, or too much, outside the project.
    let settings = output::sha256(json!(lock.settings).to_string().as_bytes());
    let statement = json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": outputs.iter().map(subject).collect::<Value>(),
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:bake:build-type:bundle:1",
                "externalParameters": { "settings": { "sha256": settings } },
                "internalParameters": { "stages": lock.stages },
                "resolvedDependencies": lock.inputs.iter().map(dependency).collect::<Value>(),
            },
            "runDetails": { "builder": { "id": "urn:bake:builder:cli", "version": { "bake": lock.bake } } },
        },
    });
    statement.to_string().into_bytes()
}
