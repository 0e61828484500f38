//! Every file that a loader reads is listed in `bundle.json`, and matches its hash there.

use super::report::Findings;
use bake_bundle::Bundle;
use bake_bundle::index::{INDEX_FILE, MATERIALS_FILE};
use bake_bundle::tiles::Directory;
use std::collections::BTreeSet;

pub fn check(found: &mut Findings, bundle: &Bundle) {
    found.examined(bundle.index.files.len());
    bundle.damaged_files().into_iter().for_each(|error| found.error(error));

    let mut needed = BTreeSet::new();
    for file in bundle.index.tiers.iter().map(|tier| &*tier.file).chain([MATERIALS_FILE]) {
        needed.insert(file.to_owned());
        // The check of data reports a glTF that cannot be read.
        let Ok(document) = bundle.document(file) else { continue };
        needed.extend(document.buffers.into_iter().filter_map(|buffer| buffer.uri));
        needed.extend(document.images.into_iter().filter_map(|image| image.uri));
    }
    for file in bundle.index.tiers.iter().filter_map(|tier| tier.tiles.as_ref()) {
        // And the check of tiles, a directory.
        let directory =
            bundle.read(file).ok().and_then(|json| serde_json::from_slice::<Directory>(&json).ok());
        needed.extend(directory.into_iter().flat_map(|directory| directory.tiles).map(|entry| entry.file));
        needed.insert(file.clone());
    }
    needed.extend(
        bundle.index.tiers.iter().flat_map(|tier| tier.covers.values()).flat_map(|cover| cover.file.clone()),
    );
    for file in needed.iter().filter(|&file| !bundle.index.files.contains_key(file)) {
        found.error(bundle.error(file, format!("it has no hash in {INDEX_FILE}")));
    }
}
