//! `[pack.NAME]`: 3D models.

use super::detail::{Billboard, BillboardLight, LodShare, ViewCount, ViewSize, falling, rising};
use super::values::{Paths, Positive, TextureSize};
use bake_texture::{Format, Quality};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// Leave `BLEND` materials as they are, even where their alpha is really a cut-out.
    #[serde(default)]
    pub keep_blend: bool,
    /// Each LOD's share of the triangles, such as `[0.25, 0.1]`.
    #[serde(default, deserialize_with = "falling")]
    pub lods: Vec<LodShare>,
    /// Metres at which each LOD begins, in place of the measured distances.
    #[serde(default, deserialize_with = "rising")]
    pub lod_distances: Vec<Positive>,
    /// Multiplies the measured distances of the LODs and the billboard: 2 keeps detail twice as far.
    pub lod_bias: Option<Positive>,
    /// The last LOD: the name of an atlas, or `true` to render one from the meshes.
    pub billboard: Option<Billboard>,
    /// Metres at which the billboard begins, in place of the measured distance.
    pub billboard_distance: Option<Positive>,
    /// How many views around each tree a rendered billboard has. The default is 8.
    pub billboard_views: Option<ViewCount>,
    /// The longest side of a rendered view, in texels. The default is 256.
    pub billboard_size: Option<ViewSize>,
    /// How a rendered billboard is lit.
    #[serde(default)]
    pub billboard_light: BillboardLight,
    /// In place of `[output] textures`.
    pub textures: Option<Format>,
    /// In place of `[output] quality`.
    pub quality: Option<Quality>,
    /// In place of `[output] max_texture`.
    pub max_texture: Option<TextureSize>,
}
