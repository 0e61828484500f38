//! The manifest: what to bake. A stage with a table of its own declares it.

mod detail;
mod names;
mod pack;
mod parse;
pub mod values;
mod wind;

pub use detail::{Billboard, BillboardLight, LodShare, ViewCount, ViewSize};
pub use names::matches;
pub use pack::{MaterialSettings, Pack, Up};
pub use parse::Text;
pub use wind::WindSettings;

use crate::landscape::LayerSettings;
use crate::{atlas, terrain};
use bake_bundle::index::Budget;
use bake_bundle::stream::Encoding;
use bake_texture::{Format, Quality};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use values::{SourcePath, TextureSize};

/// A bake manifest. Paths are relative to the project root. Metres, degrees, Y up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    /// Another number gives every layer a new arrangement.
    pub seed: u64,
    pub output: Output,
    /// 3D models, by the name of their pack.
    pub pack: BTreeMap<String, Pack>,
    /// Pictures of whole trees, by the name of their atlas.
    pub atlas: BTreeMap<String, atlas::Settings>,
    pub terrain: Option<terrain::Settings>,
    pub wind: Option<WindSettings>,
    /// What stands where. Without any layer, each pack is shown as its source scene shows it.
    pub layer: BTreeMap<String, LayerSettings>,
    /// Budgets, by the name of their tier. The bake fails when one is exceeded.
    pub tier: BTreeMap<String, Budget>,
}

/// How the bundle is stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    pub geometry: Encoding,
    pub textures: Format,
    pub quality: Quality,
    /// The longest side of a texture. Larger ones shrink.
    pub max_texture: TextureSize,
}

impl Default for Output {
    fn default() -> Self {
        let (geometry, textures, quality) = Default::default();
        Self { geometry, textures, quality, max_texture: TextureSize(4096) }
    }
}

impl Output {
    /// These settings with a pack's own in place.
    pub fn for_pack(self, pack: &Pack) -> Self {
        Self {
            textures: pack.textures.unwrap_or(self.textures),
            quality: pack.quality.unwrap_or(self.quality),
            max_texture: pack.max_texture.unwrap_or(self.max_texture),
            ..self
        }
    }
}

impl Manifest {
    /// The files of atlases, terrain and layers, each with the path of its key.
    pub fn files(&self) -> Vec<(Vec<&str>, &SourcePath)> {
        let mut files = Vec::new();
        for (name, atlas) in &self.atlas {
            files.push((vec!["atlas", name, "source"], Some(&atlas.source)));
        }
        if let Some(terrain) = &self.terrain {
            files.push((vec!["terrain", "source"], Some(&terrain.source)));
            files.push((vec!["terrain", "texture"], terrain.texture.as_ref()));
            files.push((vec!["terrain", "normal_map"], terrain.normal_map.as_ref()));
        }
        for (name, layer) in &self.layer {
            let keys = [("mask", &layer.mask), ("table", &layer.table), ("scene", &layer.scene)];
            files.extend(keys.map(|(key, path)| (vec!["layer", name, key], path.as_ref())));
        }
        files.into_iter().filter_map(|(key, path)| Some((key, path?))).collect()
    }

    /// The JSON Schema that gives editors completion.
    pub fn schema() -> serde_json::Value {
        // TOML editors understand draft 7 best.
        schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<Self>()
            .to_value()
    }
}
