//! `provenance.json`: an in-toto statement with a SLSA v1 predicate.

use crate::lock::Lock;
use crate::sources::paths;
use crate::staging::{self, StagedFile};
use crate::{Action, Blob, Context, Executor, Result};
use bake_bundle::Hash;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub const FILE: &str = "provenance.json";

/// SHA-256 by BLAKE3.
pub type Digests = BTreeMap<Hash, String>;

#[derive(Serialize, Deserialize)]
struct Sha256 {
    content: Blob,
}

impl Action for Sha256 {
    const STAGE: &'static str = "digest";
    type Output = String;

    fn run(&self, context: &Context) -> Result<String> {
        Ok(staging::sha256(&context.read(self.content)?))
    }
}

/// The SHA-256 of every source so far, taken from `known` where it can be. It is slower than BLAKE3, so large files'
/// are cached.
pub fn digest(executor: &Executor, known: &Digests) -> Result<Digests> {
    let digest = |content: Blob| match known.get(&content.hash) {
        Some(digest) => Ok(digest.clone()),
        None if content.size > 1 << 20 => executor.run_unrecorded(Sha256 { content }),
        None => Sha256 { content }.run(&executor.context()),
    };
    executor.sources.files().par_iter().map(|file| Ok((file.blob.hash, digest(file.blob)?))).collect()
}

/// The statement for `outputs`. `lock` has the inputs, and `digests` their SHA-256.
pub fn statement(
    executor: &Executor,
    lock: &Lock,
    digests: &Digests,
    outputs: &BTreeMap<String, StagedFile>,
) -> Vec<u8> {
    let public = |path: &String| public_name(path, lock.reads.inputs[path]);
    let subject = |(name, file): (&String, &StagedFile)| {
        let sources: BTreeSet<_> =
            executor.source_files(file.made_from.iter().copied()).iter().map(public).collect();
        json!({ "name": name, "digest": { "sha256": file.digest.sha256 }, "annotations": { "sources": sources } })
    };
    let inputs: BTreeMap<_, _> = lock.reads.inputs.iter().map(|(path, hash)| (public(path), hash)).collect();
    let dependency = |(name, hash)| json!({ "name": name, "digest": { "sha256": digests[hash] } });
    // A digest, because settings may hold paths that mean nothing, or too much, outside the project.
    let settings = staging::sha256(json!(lock.settings).to_string().as_bytes());
    let statement = json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": outputs.iter().map(subject).collect::<Value>(),
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:bake:build-type:bundle:1",
                "externalParameters": { "settings": { "sha256": settings } },
                "resolvedDependencies": inputs.into_iter().map(dependency).collect::<Value>(),
            },
            "runDetails": { "builder": { "id": "urn:bake:builder:cli", "version": { "bake": lock.bake } } },
        },
    });
    statement.to_string().into_bytes()
}

/// The folders of a file outside the project are the artist's own business. Its content tells it from namesakes.
fn public_name(path: &str, hash: Hash) -> String {
    match path.starts_with("../") || paths::is_absolute(path) {
        true => format!("external/{}/{}", &hash.to_string()[..8], &path[paths::folder(path).len()..]),
        false => path.into(),
    }
}
