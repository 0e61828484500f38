//! Reads a bundle into plain typed data. Bundles may come from strangers, so nothing in one is trusted.
//!
//! ```no_run
//! use bake_bundle::Bundle;
//!
//! let bundle = Bundle::open("out/alps")?;
//! let scene = bundle.scene(bundle.tier(None)?)?;
//! for batch in &scene.batches {
//!     for primitive in &scene.meshes[batch.mesh].primitives {
//!         let keywords = &scene.materials[primitive.material].extras.keywords;
//!         println!("{} x {} indices, {keywords:?}", batch.instances.len(), primitive.indices.len());
//!     }
//! }
//! # Ok::<(), bake_bundle::reader::Error>(())
//! ```

mod decode;
mod gather;
mod scene;
#[cfg(test)]
mod tests;

pub use scene::{Attribute, Batch, BatchKind, Instance, Material, Mesh, Primitive, Scene, Texture};

use crate::Hash;
use crate::gltf::Document;
use crate::index::{FORMAT, INDEX_FILE, Index, MATERIALS_FILE, Tier};
use crate::limits::MAX_FILE_BYTES;
use crate::source::{Cancel, Folder, Source, over_limit};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What is wrong with a bundle, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}: {}{cause}", file.display(), node.as_ref().map(|node| format!("node `{node}`: ")).unwrap_or_default())]
pub struct Error {
    pub file: PathBuf,
    pub node: Option<String>,
    pub cause: String,
}

/// A bundle's files and its `bundle.json`.
#[derive(Clone)]
pub struct Bundle {
    folder: PathBuf,
    source: Arc<dyn Source>,
    bytes_read: Arc<AtomicU64>,
    pub index: Index,
}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Bundle").field("folder", &self.folder).field("index", &self.index).finish()
    }
}

impl Bundle {
    /// Reads `bundle.json`, and nothing else yet.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_source(&folder, Arc::new(Folder(folder.as_ref().into())))
    }

    /// The same for files from anywhere. Errors name them as if they were in `folder`.
    pub fn from_source(folder: impl AsRef<Path>, source: Arc<dyn Source>) -> Result<Self, Error> {
        let (bytes_read, index) = Default::default();
        let mut bundle = Self { folder: folder.as_ref().into(), source, bytes_read, index };
        let json = bundle.read(INDEX_FILE)?;
        bundle.index = parse_index(&json).map_err(|cause| bundle.error(INDEX_FILE, cause))?;
        Ok(bundle)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The tier called `name`, or with `None` the richest.
    pub fn tier(&self, name: Option<&str>) -> Result<&Tier, Error> {
        let tiers = &self.index.tiers;
        tiers.iter().find(|tier| name.is_none_or(|name| tier.name == name)).ok_or_else(|| {
            let names: Vec<_> = tiers.iter().map(|tier| format!("`{}`", tier.name)).collect();
            let (name, names) = (name.unwrap_or_default(), names.join(", "));
            self.error(INDEX_FILE, format!("there is no tier `{name}`; the tiers are {names}"))
        })
    }

    /// Decodes a tier's glTF. Every index in the result is in range, and every number is finite. For a tier
    /// that may have tiles, use [`crate::World`].
    pub fn scene(&self, tier: &Tier) -> Result<Scene, Error> {
        let mut scene = whole(self.salvage(Some(tier))?)?;
        scene.set_covers_aside(tier);
        if tier.tiles.is_some() {
            return Ok(scene);
        }
        let batches = gather::plain_nodes(scene.batches, &self.index.layers);
        Ok(Scene { batches: batches.map_err(|cause| self.error(&tier.file, cause))?, ..scene })
    }

    /// Decodes `materials.gltf`, which has a batch for each pipeline that the tiers need.
    pub fn representatives(&self) -> Result<Scene, Error> {
        whole(self.salvage(None)?)
    }

    /// Decodes a tier, or with `None` the representatives, leaving out and listing the nodes that are damaged.
    /// This is for finding faults: each batch is one node, so plain geometry does not thin, and the models of
    /// ground cover are among them.
    pub fn salvage(&self, tier: Option<&Tier>) -> Result<(Scene, Vec<Error>), Error> {
        decode::scene(self, tier.map_or(MATERIALS_FILE, |tier| &tier.file), tier.and_then(|tier| tier.ground))
    }

    /// The bytes of a file in the bundle, such as a [`Texture::uri`]. Neither `..` nor a link leads outside.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        self.read_at_most(path, MAX_FILE_BYTES, &Cancel::default())
    }

    /// The JSON of one of the bundle's glTFs, such as a [`Tier::file`]. Nothing in it is checked yet.
    pub fn document(&self, path: &str) -> Result<Document, Error> {
        serde_json::from_slice(&self.read(path)?)
            .map_err(|cause| self.error(path, format!("it is not glTF: {cause}")))
    }

    /// How many bytes this bundle and its clones have read.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    pub(crate) fn read_at_most(&self, path: &str, limit: usize, cancel: &Cancel) -> Result<Vec<u8>, Error> {
        if path.contains(['\\', ':']) || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(self.error(INDEX_FILE, format!("`{path}` is not a path inside the bundle")));
        }
        let limit = limit.min(MAX_FILE_BYTES);
        let bytes = self.source.read(path, limit, cancel).map_err(|cause| self.error(path, cause))?;
        self.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if bytes.len() > limit { Err(self.error(path, over_limit(limit))) } else { Ok(bytes) }
    }

    /// The files that are missing, or differ from what `bundle.json` records.
    pub fn damaged_files(&self) -> Vec<Error> {
        let damage = self.index.files.iter().map(|(path, file)| match self.read(path) {
            Ok(bytes) if Hash::of(&bytes) == file.blake3 && bytes.len() as u64 == file.bytes => None,
            Ok(_) => Some(self.error(path, format!("it does not match its hash in {INDEX_FILE}"))),
            Err(error) => Some(error),
        });
        damage.flatten().collect()
    }

    /// An error about the file at `path` in this bundle.
    pub fn error(&self, path: &str, cause: impl ToString) -> Error {
        Error { file: self.folder.join(path), node: None, cause: cause.to_string() }
    }
}

fn whole((scene, faults): (Scene, Vec<Error>)) -> Result<Scene, Error> {
    faults.into_iter().next().map_or(Ok(scene), Err)
}

fn parse_index(json: &[u8]) -> Result<Index, String> {
    // A newer format may differ in anything else, so its number is read first and alone.
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let malformed = |cause| format!("it is not a bundle's index: {cause}");
    let Version { format } = serde_json::from_slice(json).map_err(malformed)?;
    if !(1..=FORMAT).contains(&format) {
        let fix = if format > FORMAT { "update bake" } else { "bake it again" };
        return Err(format!(
            "the bundle has format {format}, and this version reads up to format {FORMAT}; {fix}"
        ));
    }
    let mut index: Index = serde_json::from_slice(json).map_err(malformed)?;
    if index.tiers.is_empty() {
        return Err("it lists no tier".into());
    }
    let overrides = index.tiers.iter_mut().flat_map(|tier| tier.layer_overrides.values_mut());
    index.layers.values_mut().chain(overrides).for_each(|layer| layer.thinning.sort_by(f32::total_cmp));
    if let Some((name, _)) =
        index.tiers.iter().flat_map(|tier| &tier.drifts).find(|(_, drift)| !drift.is_sound())
    {
        return Err(format!("its drift `{name}` has a number that is out of range"));
    }
    let wind = index.wind.unwrap_or_default();
    let numbers =
        [wind.lean, wind.branch, wind.flutter, wind.canopy_height, wind.direction, wind.max_strength];
    if !numbers.iter().all(|number| number.is_finite()) {
        return Err("its wind has a number that is not finite".into());
    }
    Ok(index)
}
