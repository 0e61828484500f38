//! The manifest: what to bake. A stage with a table of its own declares it.

mod chain;
mod merge;
mod names;
mod pack;
mod parse;
mod post;
pub mod schema;
mod sky;
mod tier;

pub use chain::{Chain, Text};
pub use pack::Pack;
pub use post::PostSettings;
pub use sky::SkySettings;
pub use tier::TierSettings;

use bake_build::values::SourcePath;
use bake_plant::atlas;
use bake_plant::settings::{BillboardSource, Output};
use bake_plant::wind::WindSettings;
use bake_world::drift::DriftSettings;
use bake_world::path::PathSettings;
use bake_world::water::WaterSettings;
use bake_world::{CoverSettings, GroundSettings, LayerSettings, terrain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A bake manifest. Paths are relative to the project root. Metres, degrees, Y up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    /// The name of another manifest, which this one is laid over: tables merge, and other values replace.
    #[serde(skip_serializing)]
    pub extends: Option<String>,
    /// Inherited tables or keys to leave out, such as `["cover.flowers", "layer.forest.tint"]`.
    #[serde(skip_serializing)]
    pub drop: Vec<String>,
    /// Another number gives every layer a new arrangement.
    pub seed: u64,
    pub output: Output,
    /// 3D models, by the name of their pack.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pack: BTreeMap<String, Pack>,
    /// Pictures of whole trees, by the name of their atlas.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub atlas: BTreeMap<String, atlas::Settings>,
    pub terrain: Option<terrain::Settings>,
    /// Roads, tracks and the courses of rivers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub path: BTreeMap<String, PathSettings>,
    /// The terrain's materials, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ground: BTreeMap<String, GroundSettings>,
    /// Lakes and rivers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub water: BTreeMap<String, WaterSettings>,
    pub wind: Option<WindSettings>,
    pub sky: Option<SkySettings>,
    pub post: Option<PostSettings>,
    /// What stands where. Without any layer, each pack is shown as its source scene shows it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub layer: BTreeMap<String, LayerSettings>,
    /// What is too many to store, and is grown around the camera.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cover: BTreeMap<String, CoverSettings>,
    /// What rides the wind or the water: petals, leaves, flecks and mist.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub drift: BTreeMap<String, DriftSettings>,
    /// Settings and budgets, by the name of their tier.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tier: BTreeMap<String, TierSettings>,
}

impl Manifest {
    /// The name of the atlas that a pack's billboards show. A rendered one has the pack's own.
    pub fn atlas_of(&self, pack: &str) -> Option<&str> {
        let (pack, settings) = self.pack.get_key_value(pack)?;
        match settings.billboard.as_ref()? {
            BillboardSource::Atlas(name) => Some(name),
            BillboardSource::Render(render) => render.then_some(pack),
        }
    }

    /// In the order of [`Self::tiers`].
    pub fn tier_settings(&self) -> Vec<TierSettings> {
        self.tiers().iter().map(|name| self.tier.get(name).copied().unwrap_or_default()).collect()
    }

    /// The packs that a season changes, while the painted atlas of their billboards says nothing of one.
    pub fn unlike_their_atlas(&self) -> impl Iterator<Item = &str> {
        let is_unlike = |pack: &Pack| match &pack.billboard {
            Some(BillboardSource::Atlas(name)) if let Some(atlas) = self.atlas.get(name) => {
                atlas.color.is_none()
                    && atlas.snow.is_none()
                    && pack.material.values().any(|own| own.is_seasonal())
            }
            _ => false,
        };
        self.pack.iter().filter(move |(_, pack)| is_unlike(pack)).map(|(name, _)| name.as_str())
    }

    /// With rendered billboards for those of `packs` that say nothing of any, and for [`Self::unlike_their_atlas`].
    pub fn with_billboards<'a>(&'a self, packs: impl IntoIterator<Item = &'a str>) -> Cow<'a, Self> {
        let mut manifest = Cow::Borrowed(self);
        let silent = packs
            .into_iter()
            .filter(|&name| self.pack.get(name).is_some_and(|pack| pack.billboard.is_none()));
        for name in silent.chain(self.unlike_their_atlas()) {
            let pack = manifest.to_mut().pack.entry(name.into());
            pack.and_modify(|pack| pack.billboard = Some(BillboardSource::Render(true)));
        }
        manifest
    }

    /// Whether the plants of a layer or cover take their tints on trunks too.
    pub fn tints_wholly(&self, name: &str) -> bool {
        let of_cover =
            || self.cover.get(name).and_then(|cover| cover.tint.as_ref()).is_some_and(|tint| tint.is_whole());
        self.layer.get(name).map_or_else(of_cover, LayerSettings::tints_wholly)
    }

    /// The files of atlases, terrain, paths, layers and covers, each with the path of its key.
    pub fn files(&self) -> Vec<(Vec<&str>, &SourcePath)> {
        let mut files = Vec::new();
        for (name, atlas) in &self.atlas {
            files.push((vec!["atlas", name, "source"], Some(&atlas.source)));
        }
        if let Some(terrain) = &self.terrain {
            files.push((vec!["terrain", "source"], Some(&terrain.source.source)));
            files.push((vec!["terrain", "texture"], terrain.texture.as_ref()));
            files.push((vec!["terrain", "normal_map"], terrain.normal_map.as_ref()));
        }
        files.extend(
            self.path.iter().map(|(name, path)| (vec!["path", name, "source"], path.source.as_ref())),
        );
        for (name, ground) in &self.ground {
            files.extend(ground.files().map(|(key, path)| (vec!["ground", name, key], path)));
        }
        for (name, layer) in &self.layer {
            let mask = layer.mask.as_ref().map(|mask| &mask.source);
            let keys = [("mask", mask), ("table", layer.table.as_ref()), ("scene", layer.scene.as_ref())];
            files.extend(keys.map(|(key, path)| (vec!["layer", name, key], path)));
        }
        for (name, cover) in &self.cover {
            files.push((vec!["cover", name, "mask"], cover.mask.as_ref().map(|mask| &mask.source)));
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
