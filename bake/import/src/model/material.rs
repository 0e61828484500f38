//! Materials and their textures.

use super::Image;
use bake_build::values::Channel;
use bake_bundle::extras::DETAIL_EXTENSION;
use bake_bundle::gltf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Material {
    /// As in the source, but each slot's `index` is into `textures`. It has a name, without the pack's.
    pub gltf: gltf::Material,
    pub textures: Vec<Texture>,
    /// It says `BLEND`, and [`crate::settle`] has yet to see whether it is really a cut-out, or solid.
    pub may_be_cutout: bool,
    /// If it is two-sided.
    pub back_faces: BackFaces,
    pub vertex_colors: ColorUse,
}

/// How the back of a two-sided face is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BackFaces {
    /// With the opposite normal, as glTF asks.
    #[default]
    Flip,
    /// With the same normal, by a keyword that bake's loaders read.
    Same,
    /// With the same normal, by a reversed copy of each triangle. Any glTF loader shows that.
    Copy,
}

/// What becomes of `COLOR_0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ColorUse {
    #[default]
    Tint,
    /// It is left out, and this channel says how far the wind moves each vertex.
    Wind(Channel),
    Ignored,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Texture {
    pub image: Image,
    pub sampler: gltf::Sampler,
}

impl Material {
    pub fn name(&self) -> &str {
        self.gltf.name.as_deref().unwrap_or_default()
    }

    pub fn base_color_image(&self) -> Option<&Image> {
        self.gltf.pbr.base_color_texture.as_ref().map(|slot| &self.textures[slot.index].image)
    }

    /// This material without its names, extras and detail picture, for an action that renders it.
    pub fn appearance(&self) -> Self {
        let mut material = self.clone();
        (material.gltf.name, material.gltf.extras) = (None, None);
        if let Some(detail) = material.gltf.extensions.remove(DETAIL_EXTENSION) {
            let last = material.textures.len().saturating_sub(1);
            material.textures.pop_if(|_| detail["detailTexture"]["index"] == last);
        }
        material
            .textures
            .iter_mut()
            .for_each(|Texture { image, .. }| (image.name, image.home) = Default::default());
        material
    }
}
