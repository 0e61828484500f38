//! `[pack.NAME]`: 3D models.

use super::detail::{Billboard, BillboardLight, LodShare, ViewCount, ViewSize, falling, rising};
use super::values::{Paths, Positive, Share, SourcePath, TextureSize};
use bake_texture::{Format, Quality};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// 3D models. A variant is addressed as `pack/Name`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    /// glTF or OBJ: a file, a glob or a list.
    pub source: Paths,
    /// For `CREDITS.md`, in place of what the files say.
    pub author: Option<String>,
    /// For `CREDITS.md`, in place of what the files say.
    pub licence: Option<String>,
    /// The names of the nodes that are variants, in place of bake's choice.
    pub variants: Option<Vec<String>>,
    /// Bake the default pose of skinned, morphed or animated models, which are otherwise refused.
    #[serde(default)]
    pub freeze: bool,
    /// Metres to one unit of the source: 0.01 for centimetres.
    pub scale: Option<Positive>,
    /// The axis that points up in the source.
    #[serde(default)]
    pub up: Up,
    /// Pictures and settings for materials, by their names in the source.
    #[serde(default)]
    pub material: BTreeMap<String, MaterialSettings>,
    /// Leave `BLEND` materials as they are, even where their alpha is really a cut-out.
    #[serde(default)]
    pub keep_blend: bool,
    /// Each LOD's share of the triangles, falling, such as `[0.25, 0.1]`. By default none is made.
    #[serde(default, deserialize_with = "falling")]
    pub lods: Vec<LodShare>,
    /// Metres at which each LOD begins, rising, in place of the measured distances. The artist's own LODs come first.
    #[serde(default, deserialize_with = "rising")]
    pub lod_distances: Vec<Positive>,
    /// Multiplies the measured distances of the LODs and the billboard: 2 keeps detail twice as far.
    /// The default is 1.
    pub lod_bias: Option<Positive>,
    /// The last LOD: the name of an atlas, or `true` to render one from the meshes. By default there is none.
    pub billboard: Option<Billboard>,
    /// Metres at which the billboard begins, in place of the measured distance.
    pub billboard_distance: Option<Positive>,
    /// How many views around each tree a rendered billboard has. The default is 8, or 12 or 24 where
    /// a tree changes too much between them.
    pub billboard_views: Option<ViewCount>,
    /// The longest side of a rendered view, in texels. The default is 256.
    pub billboard_size: Option<ViewSize>,
    /// How a rendered billboard is lit. The default is `relightable`.
    #[serde(default)]
    pub billboard_light: BillboardLight,
    /// In place of `[output] textures`.
    pub textures: Option<Format>,
    /// In place of `[output] quality`.
    pub quality: Option<Quality>,
    /// In place of `[output] max_texture`.
    pub max_texture: Option<TextureSize>,
}

/// The axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// As glTF asks.
    #[default]
    #[serde(alias = "Y")]
    Y,
    /// As in Blender, 3ds Max and Unreal.
    #[serde(alias = "Z")]
    Z,
}

/// What to change in one material. A primitive without a material has one named `default`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MaterialSettings {
    /// A picture, in place of the material's colour. If its alpha cuts shapes out, so does the material.
    pub base_color: Option<SourcePath>,
    /// A tangent-space normal map, with green pointing up.
    pub normal: Option<SourcePath>,
    /// A picture that is white where the surface is and black where it is cut out.
    pub opacity: Option<SourcePath>,
    /// Texels with less alpha are cut out; 0 makes the material opaque. The default for a cut-out is 0.5.
    pub cutoff: Option<Share>,
    /// Whether back faces are drawn. The default is true where these settings make a cut-out.
    pub double_sided: Option<bool>,
}
