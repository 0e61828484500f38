//! `[pack.NAME]`: 3D models.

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
    /// In place of `[output] textures`.
    pub textures: Option<Format>,
    /// In place of `[output] quality`.
    pub quality: Option<Quality>,
    /// In place of `[output] max_texture`.
    pub max_texture: Option<TextureSize>,
}
