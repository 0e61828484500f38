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
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};

/// What is wrong with a bundle, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}: {}{cause}", file.display(), node.as_ref().map(|node| format!("node `{node}`: ")).unwrap_or_default())]
pub struct Error {
    pub file: PathBuf,
    pub node: Option<String>,
    pub cause: String,
}

/// A bundle's folder and its `bundle.json`.
#[derive(Clone, Debug)]
pub struct Bundle {
    folder: PathBuf,
    pub index: Index,
}

impl Bundle {
    /// Reads `bundle.json`, and nothing else yet.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let mut bundle = Self { folder: folder.as_ref().into(), index: Index::default() };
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

    /// Decodes a tier. Every index in the result is in range, and every number is finite.
    pub fn scene(&self, tier: &Tier) -> Result<Scene, Error> {
        let scene = whole(self.salvage(Some(tier))?)?;
        let batches = gather::plain_nodes(scene.batches, &self.index.layers);
        Ok(Scene { batches: batches.map_err(|cause| self.error(&tier.file, cause))?, ..scene })
    }

    /// Decodes `materials.gltf`, which has a batch for each pipeline that the tiers need.
    pub fn representatives(&self) -> Result<Scene, Error> {
        whole(self.salvage(None)?)
    }

    /// Decodes a tier, or with `None` the representatives, leaving out and listing the nodes that are damaged.
    /// This is for finding faults: each batch is one node, so plain geometry does not thin.
    pub fn salvage(&self, tier: Option<&Tier>) -> Result<(Scene, Vec<Error>), Error> {
        decode::scene(self, tier.map_or(MATERIALS_FILE, |tier| &tier.file), tier.and_then(|tier| tier.ground))
    }

    /// The bytes of a file in the bundle, such as a [`Texture::uri`]. Neither `..` nor a link leads outside.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        self.read_at_most(path, MAX_FILE_BYTES)
    }

    /// The JSON of one of the bundle's glTFs, such as a [`Tier::file`]. Nothing in it is checked yet.
    pub fn document(&self, path: &str) -> Result<Document, Error> {
        serde_json::from_slice(&self.read(path)?)
            .map_err(|cause| self.error(path, format!("it is not glTF: {cause}")))
    }

    fn read_at_most(&self, path: &str, limit: usize) -> Result<Vec<u8>, Error> {
        let refuse = |cause: &str| Err(self.error(path, cause));
        if path.contains(['\\', ':']) || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(self.error(INDEX_FILE, format!("`{path}` is not a path inside the bundle")));
        }
        let unreadable = |cause| self.error(path, format!("it cannot be read: {cause}"));
        let real = self.folder.join(path).canonicalize().map_err(unreadable)?;
        if !real.starts_with(self.folder.canonicalize().map_err(unreadable)?) {
            return refuse("it is a link to a file outside the bundle");
        }
        // Opening a pipe would wait for ever.
        let metadata = real.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return refuse("it is not a regular file");
        }
        if metadata.len() > limit as u64 {
            return refuse(&format!("it is over the limit of {limit} bytes"));
        }
        fs::read(real).map_err(unreadable)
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
    if format != FORMAT {
        let fix = if format > FORMAT { "update bake" } else { "bake it again" };
        return Err(format!("the bundle has format {format}, and this version reads format {FORMAT}; {fix}"));
    }
    let mut index: Index = serde_json::from_slice(json).map_err(malformed)?;
    if index.tiers.is_empty() {
        return Err("it lists no tier".into());
    }
    index.layers.values_mut().for_each(|layer| layer.thinning.sort_by(f32::total_cmp));
    let wind = index.wind.unwrap_or_default();
    let numbers =
        [wind.lean, wind.branch, wind.flutter, wind.canopy_height, wind.direction, wind.max_strength];
    if !numbers.iter().all(|number| number.is_finite()) {
        return Err("its wind has a number that is not finite".into());
    }
    Ok(index)
}
