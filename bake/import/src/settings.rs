//! How a pack's files are read.

use crate::model::BackFaces;
use crate::{Color, Paint};
use bake_build::values::{Channel, DataPicture, NonNegative, Paths, Positive, Share, SourcePath};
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
    /// Whether the wind, or a tint, will judge every variant by its survey.
    pub is_judged: bool,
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
    /// A picture, or a colour such as `"#70a030"`, in place of the material's colour. If a picture's alpha cuts
    /// shapes out, so does the material. Under a colour, a cut-out keeps its outline.
    pub base_color: Option<Paint>,
    /// A colour that multiplies the picture, in place of the material's own factor.
    pub base_color_factor: Option<Color>,
    /// A tangent-space normal map.
    pub normal: Option<SourcePath>,
    /// Where the normal map's green points. The default is `down` if its name says `DX` or `DirectX`, else `up`.
    pub normal_green: Option<Green>,
    /// The strength of the normal map: 0 is flat, and 1 is as it was painted.
    pub normal_scale: Option<NonNegative>,
    /// A picture that is white where the surface is and black where it is cut out, or one channel of a picture:
    /// `{ source = "a.png", channel = "r" }`.
    pub opacity: Option<DataPicture>,
    /// Multiplies the alpha. Below 1, it makes an opaque material translucent.
    pub alpha: Option<Share>,
    /// Texels with less alpha are cut out; 0 makes the material opaque. The default for a cut-out is 0.5.
    pub cutoff: Option<Share>,
    /// From 0 for a mirror to 1 for matt. It multiplies a roughness map.
    pub roughness: Option<Share>,
    /// 1 for metal and 0 for all else. It multiplies a metalness map.
    pub metallic: Option<Share>,
    /// A picture or a colour: the light that it gives off.
    pub emissive: Option<Paint>,
    /// Multiplies that light.
    pub emissive_strength: Option<NonNegative>,
    /// Whether back faces are drawn. The default is true for leaf cards, and where these settings make a cut-out.
    pub double_sided: Option<bool>,
    /// How the back of a two-sided face is lit. The default is `flip`; for cards whose normals are bent it is
    /// `same`, or with plain geometry `copy`.
    pub back_faces: Option<BackFaces>,
    /// Recolours it, so that this is its mean colour. It keeps the light and dark of its picture.
    pub color: Option<Color>,
    /// Snow on what faces up, from 0 to 1. It lies on slopes of up to 75 degrees times this.
    pub snow: Option<Share>,
    /// Leave its triangles out.
    pub hide: Option<bool>,
    /// A picture that repeats over it in close views, blended by its own alpha.
    pub detail: Option<SourcePath>,
    /// Metres after which `detail` repeats. The default is 1.
    pub detail_size: Option<Positive>,
}

impl MaterialSettings {
    /// Without the keys that [`crate::dress`] reads, so that a season imports nothing again. `None` if it has no others.
    pub fn undressed(&self) -> Option<Self> {
        let rest =
            Self { color: None, snow: None, hide: None, detail: None, detail_size: None, ..self.clone() };
        (rest == *self || rest != Self::default()).then_some(rest)
    }

    pub fn is_hidden(&self) -> bool {
        self.hide == Some(true)
    }

    /// Whether `color`, `snow` or `hide` changes how it looks from afar.
    pub fn is_seasonal(&self) -> bool {
        self.color.is_some() || self.snow.is_some_and(|snow| snow.0 > 0.0) || self.is_hidden()
    }

    /// The path of each picture, with its key.
    pub fn pictures(&mut self) -> impl Iterator<Item = (&'static str, &mut SourcePath)> {
        fn picture(paint: &mut Option<Paint>) -> Option<&mut SourcePath> {
            if let Some(Paint::Picture(path)) = paint { Some(path) } else { None }
        }
        let keys = [
            ("base_color", picture(&mut self.base_color)),
            ("normal", self.normal.as_mut()),
            ("opacity", self.opacity.as_mut().map(|picture| &mut picture.source)),
            ("emissive", picture(&mut self.emissive)),
        ];
        keys.into_iter().filter_map(|(key, path)| Some((key, path?)))
    }
}

/// Where a normal map's green points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Green {
    /// As in glTF, OpenGL, Blender and Unity.
    Up,
    /// As in DirectX and Unreal. It is turned over.
    Down,
}

/// What a model's vertex colours are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum VertexColors {
    /// They multiply the base colour, as glTF asks.
    Color,
    /// One channel says how far the wind moves each vertex.
    Wind,
    /// They are left out.
    Ignore,
}

/// The keys that settle a pack's materials.
#[derive(Clone, Copy)]
pub struct SettleSettings<'a> {
    pub material: &'a BTreeMap<String, MaterialSettings>,
    pub vertex_colors: Option<VertexColors>,
    pub wind_channel: Option<Channel>,
    /// The bundle is for loaders that read no keyword.
    pub is_plain: bool,
}
