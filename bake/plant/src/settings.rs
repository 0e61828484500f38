//! The values of a pack's LOD and billboard keys, and `[output]`.

use bake_build::values::{Positive, TextureSize, bounded};
use bake_bundle::stream::Encoding;
use bake_texture::{Format, Quality};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_untagged::UntaggedEnumVisitor;
use std::borrow::Cow;

bounded!(
    /// A LOD's share of the full mesh's triangles.
    LodShare(f64), 1e-6..=0.999, "a share between 0 and 1, such as 0.25 for a quarter of the triangles"
);
bounded!(
    /// How many views a billboard has.
    ViewCount(u32), 1..=64, "a count from 1 to 64"
);
bounded!(
    /// The longest side of one view, in texels.
    ViewSize(u32), 16..=2048, "a size from 16 to 2048"
);
bounded!(
    /// The side of a tile.
    TileSize(f64), 8.0..=8192.0, "metres from 8 to 8192"
);

/// Where a pack's billboards come from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum BillboardSource {
    /// The `[atlas]` of this name.
    Atlas(String),
    /// Rendered from the meshes, if true.
    Render(bool),
}

/// What becomes of a plant's cut-out cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Cards {
    /// They stay as they were modelled.
    Keep,
    /// Their corners move in to the picture's outline. No triangle is added.
    Trim,
    /// They are trimmed, and the full mesh gains triangles where those save more than they cost.
    Cut,
}

/// How a rendered billboard is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BillboardLight {
    /// Colour and normals, lit at run time like the mesh.
    #[default]
    Relightable,
    /// Sun, sky and self-shadowing are part of the picture.
    Baked,
}

impl<'de> Deserialize<'de> for BillboardSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .bool(|render| Ok(Self::Render(render)))
            .string(|name| Ok(Self::Atlas(name.into())))
            .deserialize(deserializer)
    }
}

impl JsonSchema for BillboardSource {
    fn schema_name() -> Cow<'static, str> {
        "Billboard".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "boolean"], "x-expected": "the name of an atlas, or `true` to render one" })
    }
}

pub fn falling<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<LodShare>, D::Error> {
    /// Each takes its own time and memory, and no renderer has a use for more.
    const MOST: usize = 12;
    let shares = Vec::deserialize(deserializer)?;
    if shares.len() > MOST {
        return Err(de::Error::custom(format!("these are {} LODs, and the limit is {MOST}", shares.len())));
    }
    let wrong = || de::Error::custom("each share must be smaller than the one before, as in [0.25, 0.1]");
    shares.is_sorted_by(|a, b| a > b).then_some(shares).ok_or_else(wrong)
}

pub fn rising<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Positive>, D::Error> {
    let distances = Vec::deserialize(deserializer)?;
    let wrong = || de::Error::custom("each distance must be greater than the one before, as in [30, 80]");
    distances.is_sorted_by(|a, b| a < b).then_some(distances).ok_or_else(wrong)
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
    /// Makes a streamed world, of tiles about this many metres wide. 256 suits most. Without it, a tier is one glTF
    /// that holds everything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile_size: Option<TileSize>,
}

impl Default for Output {
    fn default() -> Self {
        let (geometry, textures, quality) = Default::default();
        Self { geometry, textures, quality, max_texture: TextureSize(4096), tile_size: None }
    }
}
