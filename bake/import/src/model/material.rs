//! Materials and their textures.

use super::Image;
use bake_bundle::gltf;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Material {
    /// As in the source, but each slot's `index` is into `textures`. It has a name, without the pack's.
    pub gltf: gltf::Material,
    pub textures: Vec<Texture>,
    /// It says `BLEND`, and [`crate::settle`] has yet to see whether its picture is really a cut-out.
    pub may_be_cutout: bool,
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

    /// This material without its names and extras, for an action that renders it.
    pub fn appearance(&self) -> Self {
        let mut material = self.clone();
        (material.gltf.name, material.gltf.extras) = (None, None);
        material.textures.iter_mut().for_each(|texture| texture.image.name.clear());
        material
    }
}
