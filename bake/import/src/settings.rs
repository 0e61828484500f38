//! How a pack's files are read.

use bake_build::values::{Paths, Positive, Share, SourcePath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The keys of a `[pack]` that decide its variants.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImportSettings {
    pub source: Paths,
    pub variants: Option<Vec<String>>,
    pub freeze: bool,
    pub scale: Option<Positive>,
    pub up: Up,
    pub material: BTreeMap<String, MaterialSettings>,
    pub keep_blend: bool,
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
