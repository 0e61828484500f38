//! `bundle.json`: what a bundle holds, readable without a glTF parser.

use crate::Hash;
use crate::cover::Cover;
use crate::drift::Drift;
use crate::extras::Disc;
use crate::foot::Foot;
use crate::post::{Effects, Post};
use crate::sky::Sky;
use crate::stream::Encoding;
use crate::views::{Figure, View, WorstViews};
use crate::wind::{Wind, WindClass, WindKind};
use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The version of the bundle format that this crate writes. It reads the earlier ones too.
pub const FORMAT: u32 = 2;
pub const INDEX_FILE: &str = "bundle.json";
pub const MATERIALS_FILE: &str = "materials.gltf";
/// The name of the only tier, when the manifest names none.
pub const DEFAULT_TIER: &str = "default";
/// The variant of the ground's nodes: every other has a `/` in its name. It is their layer too, but where
/// there is no ground a layer of plants may have this name.
pub const TERRAIN: &str = "terrain";

/// The content of `bundle.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Index {
    pub format: u32,
    pub generator: String,
    pub geometry: Encoding,
    /// Those of the richest tier.
    pub counts: Counts,
    /// The richest first.
    pub tiers: Vec<Tier>,
    /// By `pack/name` or `atlas/name`.
    pub variants: BTreeMap<String, Variant>,
    pub layers: BTreeMap<String, Layer>,
    /// Absent when nothing sways.
    pub wind: Option<Wind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sky: Option<Sky>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub post: Option<Post>,
    /// Discs by variant, in the variant's space. A node lists those that apply to its instances.
    pub colliders: BTreeMap<String, Vec<Disc>>,
    /// Every glTF and data file, by its path in the bundle.
    pub files: BTreeMap<String, File>,
}

/// One level of richness, in a glTF of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tier {
    pub name: String,
    pub file: String,
    pub counts: Counts,
    pub budget: Budget,
    /// Absent if it drops nothing.
    #[serde(default, skip_serializing_if = "Effects::are_default")]
    pub effects: Effects,
    /// Each layer's share of `counts`. What layers share is counted in each of them.
    pub layers: BTreeMap<String, Counts>,
    /// Absent with tiles, which hold the ground.
    pub ground: Option<GroundGrid>,
    /// For a streamed world, the file that lists its tiles.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tiles: Option<String>,
    /// What a loader grows around the camera, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub covers: BTreeMap<String, Cover>,
    /// What rides the wind or the water, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub drifts: BTreeMap<String, Drift>,
    /// In this tier these replace their namesakes in the index's `layers`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub layer_overrides: BTreeMap<String, Layer>,
    /// Absent unless its budget limits a view.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub views: Option<WorstViews>,
}

/// What the default scene costs, with every instance at LOD 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// Primitives of drawn nodes.
    pub draws: u64,
    pub triangles: u64,
    /// Plants and props, far billboards included.
    pub instances: u64,
    /// Trees in merged batches.
    pub billboards: u64,
    pub colliders: u64,
    /// Decompressed buffer views and textures with their mips, for every LOD.
    pub gpu_bytes: u64,
    /// The tier's glTF and every file that it refers to.
    pub download_bytes: u64,
}

/// Upper limits on a tier's counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    /// The most triangles that any view from the ground draws.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_view_triangles: Option<u64>,
    /// The most draws of any view from the ground.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_view_draws: Option<u64>,
    /// The most draws.
    pub max_draws: Option<u64>,
    /// The most triangles, with every instance at LOD 0.
    pub max_triangles: Option<u64>,
    /// The most bytes of buffers and textures on the GPU.
    pub max_gpu_bytes: Option<u64>,
    /// The most bytes of files.
    pub max_download_bytes: Option<u64>,
}

/// A limit that a tier is over.
pub struct Excess {
    /// The budget's key in the manifest.
    pub key: &'static str,
    pub limit: u64,
    /// Picks the figure that is limited.
    pub figure: fn(&Counts) -> u64,
}

/// A limit that a view is over.
pub struct ViewExcess {
    /// The budget's key in the manifest.
    pub key: &'static str,
    pub limit: u64,
    pub figure: u64,
    pub view: View,
}

impl Budget {
    pub fn limits_views(&self) -> bool {
        self.max_view_triangles.is_some() || self.max_view_draws.is_some()
    }

    /// The limits that `views` are over.
    pub fn exceeded_in(&self, views: &WorstViews) -> Vec<ViewExcess> {
        let over = |key, limit: Option<u64>, view: Option<View>, figure: Figure| {
            Some(ViewExcess { key, limit: limit?, figure: figure(&view?), view: view? })
        };
        let limits = [
            over("max_view_triangles", self.max_view_triangles, views.triangles, |view| view.triangles),
            over("max_view_draws", self.max_view_draws, views.draws, |view| view.draws),
        ];
        limits.into_iter().flatten().filter(|excess| excess.figure > excess.limit).collect()
    }

    /// The limits that `counts` is over.
    pub fn exceeded_by(&self, counts: &Counts) -> Vec<Excess> {
        let over = |key, limit: Option<u64>, figure: fn(&Counts) -> u64| {
            limit.filter(|&limit| figure(counts) > limit).map(|limit| Excess { key, limit, figure })
        };
        let limits = [
            over("max_draws", self.max_draws, |c| c.draws),
            over("max_triangles", self.max_triangles, |c| c.triangles),
            over("max_gpu_bytes", self.max_gpu_bytes, |c| c.gpu_bytes),
            over("max_download_bytes", self.max_download_bytes, |c| c.download_bytes),
        ];
        limits.into_iter().flatten().collect()
    }
}

/// The grid of heights that a tier's terrain is drawn from, centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroundGrid {
    /// Metres along X and Z.
    #[schemars(with = "[f32; 2]")]
    pub size: Vec2,
    /// Samples along X and Z.
    pub samples: [u32; 2],
    /// The accessor in the tier's glTF with the heights: X fastest, from the corner of least X and Z.
    pub heights: usize,
}

/// One plant or prop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Variant {
    /// Extent in metres.
    #[schemars(with = "[f32; 3]")]
    pub size: Vec3,
    /// Of each LOD, from LOD 0.
    pub triangles: Vec<u64>,
    /// Where each LOD from 1 begins.
    pub distances: Vec<f32>,
    /// The material and wind class of each primitive of LOD 0.
    pub primitives: Vec<PrimitiveSummary>,
    /// What the wind takes it for. Absent without wind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wind: Option<WindKind>,
    /// What its billboard shows, if it has one.
    pub billboard: Option<Picture>,
    /// What of it is set into the ground. Absent if it lies flat, hangs, or is only a picture.
    #[serde(default, skip_serializing_if = "Foot::is_empty")]
    pub foot: Foot,
    /// Changes whenever its geometry does.
    #[schemars(with = "Option<String>")]
    pub geometry: Option<Hash>,
}

/// One primitive of a variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PrimitiveSummary {
    pub material: String,
    pub wind: WindClass,
}

/// Where a billboard's picture came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Picture {
    /// An artist's atlas.
    Atlas,
    /// Rendered by bake from the variant's mesh, and so expected to match it.
    Rendered,
}

/// How a layer is drawn at a distance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Layer {
    pub variants: Vec<String>,
    /// Distances, nearest first. Beyond the first keep every second instance of a batch, beyond the next
    /// every fourth, and so on.
    pub thinning: Vec<f32>,
    /// Beyond this distance draw none.
    pub draw_distance: Option<f32>,
    /// Whether the instances that thinning leaves grow, to cover as much as all did.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_cover: bool,
    /// For a layer placed by hand: how many of its plants were given a height, and so are not bedded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given_heights: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct File {
    pub bytes: u64,
    #[schemars(with = "String")]
    pub blake3: Hash,
}
