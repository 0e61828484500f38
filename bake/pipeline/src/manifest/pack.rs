//! `[pack.NAME]`: 3D models.

use bake_build::values::{Channel, Paths, Positive, TextureSize};
use bake_bundle::index::Picture;
use bake_bundle::light::Light;
use bake_bundle::stream::Encoding;
use bake_bundle::wind::WindKind;
use bake_import::{ImportSettings, MaterialSettings, SettleSettings, Up, VertexColors};
use bake_plant::settings::{
    BillboardLight, BillboardSource, Cards, LodShare, Output, ViewCount, ViewSize, falling, rising,
};
use bake_plant::{impostor, lod, switch};
use bake_texture::{Format, Quality};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// 3D models. A variant is addressed as `pack/Name`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    /// glTF, FBX or OBJ: a file, a glob or a list.
    pub source: Paths,
    /// For `CREDITS.md`, in place of what the files say.
    pub author: Option<String>,
    /// For `CREDITS.md`, in place of what the files say.
    pub licence: Option<String>,
    /// The variants to keep, or the nodes that are variants in place of bake's choice.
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
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub material: BTreeMap<String, MaterialSettings>,
    /// Leave `BLEND` materials as they are, even where their alpha is really a cut-out.
    #[serde(default)]
    pub keep_blend: bool,
    /// What the vertex colours are. The default is `color`, or `wind` where no plant has such colours.
    pub vertex_colors: Option<VertexColors>,
    /// The channel of the vertex colours that is the wind's weight. The default is the one that rises most from the
    /// foot to the tips.
    pub wind_channel: Option<Channel>,
    /// How its variants move under `[wind]`. By default each is judged by its names, materials and shape.
    pub wind: Option<WindKind>,
    /// Each LOD's share of the triangles, falling, such as `[0.25, 0.1]`; at most 12. By default none is made.
    #[serde(default, deserialize_with = "falling", skip_serializing_if = "Vec::is_empty")]
    pub lods: Vec<LodShare>,
    /// Metres at which each LOD begins, rising, in place of the measured distances. The artist's own LODs come first.
    #[serde(default, deserialize_with = "rising", skip_serializing_if = "Vec::is_empty")]
    pub lod_distances: Vec<Positive>,
    /// Multiplies the measured distances of the LODs and the billboard: 2 keeps detail twice as far.
    /// The default is 1.
    pub lod_bias: Option<Positive>,
    /// Whether cut-out cards shrink to their picture's outline, which saves fragments. By default they are trimmed in a pack with
    /// `lods` or a `billboard`, and in a layer with `thinning` or a `draw_distance`.
    pub cards: Option<Cards>,
    /// The last LOD: the name of an atlas, or `true` to render one from the meshes. By default there is none.
    pub billboard: Option<BillboardSource>,
    /// Metres at which the billboard begins, in place of the measured distance.
    pub billboard_distance: Option<Positive>,
    /// How many views around the horizon a rendered billboard has, and at least 4. Those from above are as far
    /// apart. The default is 20, or 24 for a plant without cut-out leaves.
    pub billboard_views: Option<ViewCount>,
    /// The longest side of a rendered view, in texels. The default is what fits in 3 MB, about 120.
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

impl Pack {
    pub fn import_settings(&self) -> ImportSettings {
        let Self { source, variants, freeze, scale, up, material, keep_blend, .. } = self.clone();
        let material =
            material.into_iter().filter_map(|(name, own)| Some((name, own.undressed()?))).collect();
        ImportSettings { source, variants, freeze, scale, up, material, keep_blend, is_judged: false }
    }

    pub fn settle_settings(&self, output: Output) -> SettleSettings<'_> {
        let Self { ref material, vertex_colors, wind_channel, .. } = *self;
        SettleSettings { material, vertex_colors, wind_channel, is_plain: output.geometry == Encoding::Plain }
    }

    pub fn lod_settings(&self) -> lod::Settings {
        let billboard = match self.billboard {
            Some(BillboardSource::Atlas(_)) => Some(Picture::Atlas),
            Some(BillboardSource::Render(true)) => Some(Picture::Rendered),
            _ => None,
        };
        lod::Settings { shares: self.lods.iter().map(|share| share.0).collect(), billboard }
    }

    /// A model that is only converted stays as it is, and no triangle is added that a budget would have to allow for.
    pub fn cards(&self, fades: bool) -> Cards {
        let has_billboard = !matches!(self.billboard, None | Some(BillboardSource::Render(false)));
        self.cards.unwrap_or(if has_billboard || !self.lods.is_empty() || fades {
            Cards::Trim
        } else {
            Cards::Keep
        })
    }

    pub fn switch_settings(&self, billboard_texel: Option<f32>) -> switch::Settings {
        switch::Settings {
            distances: self.lod_distances.iter().map(|distance| distance.0).collect(),
            bias: self.lod_bias.map(|bias| bias.0),
            billboard_distance: self.billboard_distance.map(|distance| distance.0),
            billboard_texel,
        }
    }

    pub fn impostor_settings(&self, output: Output, light: Light) -> Option<impostor::Settings> {
        (self.billboard == Some(BillboardSource::Render(true))).then(|| impostor::Settings {
            views: self.billboard_views.map(|views| views.0),
            size: self.billboard_size.map(|size| size.0),
            baked_light: (self.billboard_light == BillboardLight::Baked).then_some(light),
            max_texture: self.output(output).max_texture.0,
        })
    }

    /// `output` with this pack's own settings in place.
    pub fn output(&self, output: Output) -> Output {
        Output {
            textures: self.textures.unwrap_or(output.textures),
            quality: self.quality.unwrap_or(output.quality),
            max_texture: self.max_texture.unwrap_or(output.max_texture),
            ..output
        }
    }
}
