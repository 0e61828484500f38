//! Materials as the rasteriser needs them.

use super::{Detail, Map};
use bake_build::{Context, Result};
use bake_bundle::gltf::AlphaMode;
use bake_import::model::{BackFaces, Material};
use bake_texture::srgb;
use glam::{Vec2, Vec3, vec3};

#[derive(Clone)]
pub struct Surface {
    /// The base colour texture.
    pub map: Option<Map>,
    /// What has less alpha is not drawn. `None` for an opaque material.
    pub cutoff: Option<f32>,
    pub double_sided: bool,
    /// Whether a back face is lit with the opposite normal.
    pub flips_backs: bool,
    /// Then it casts no shadow, and no sun shines through it.
    pub is_blended: bool,
}

impl Surface {
    pub(super) fn new(context: &Context, material: &Material) -> Result<Self> {
        let gltf = &material.gltf;
        let cutoff = match gltf.alpha_mode {
            AlphaMode::Opaque => None,
            AlphaMode::Mask => Some(gltf.cutoff()),
            // Something translucent all over still has an outline.
            AlphaMode::Blend => Some(0.5 * gltf.base_color()[3]),
        };
        let detail = if cutoff.is_some() { Detail::Outline } else { Detail::Color };
        let map = gltf
            .pbr
            .base_color_texture
            .as_ref()
            .map(|slot| Map::new(context, &material.textures[slot.index], detail));
        Ok(Self {
            map: map.transpose()?,
            cutoff,
            double_sided: gltf.double_sided,
            flips_backs: material.back_faces == BackFaces::Flip,
            is_blended: gltf.alpha_mode == AlphaMode::Blend,
        })
    }

    #[inline]
    pub fn alpha(&self, uv: Vec2) -> f32 {
        self.map.as_ref().map_or(1.0, |map| f32::from(map.texel(uv)[3]) * (1.0 / 255.0))
    }

    /// Linear.
    #[inline]
    pub fn color(&self, uv: Vec2) -> Vec3 {
        self.map.as_ref().map_or(Vec3::ONE, |map| {
            let [red, green, blue, _] = map.texel(uv);
            vec3(srgb::to_linear(red), srgb::to_linear(green), srgb::to_linear(blue))
        })
    }
}
