//! Materials and their textures.

use super::Image;
use bake_build::steps::Input;
use bake_bundle::gltf;
use serde_json::json;

#[derive(Clone, Debug, Default)]
pub struct Material {
    /// As in the source, but each slot's `index` is into `textures`. It has a name, without the pack's.
    pub gltf: gltf::Material,
    pub textures: Vec<Texture>,
    /// It says `BLEND`, and is to become `MASK` if its base colour texture's alpha is really a cut-out.
    pub may_be_cutout: bool,
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub image: Image,
    pub sampler: gltf::Sampler,
}

impl Material {
    /// Describes everything that decides how this material looks, for the key of a step that renders it.
    pub fn input(&self) -> Input {
        let look = gltf::Material { name: None, extras: None, ..self.gltf.clone() };
        let samplers: Vec<_> = self.textures.iter().map(|texture| &texture.sampler).collect();
        let images = self.textures.iter().map(|texture| texture.image.input());
        Input::join(images.chain([Input::value(&json!([look, samplers, self.may_be_cutout]))]))
    }
}
