//! The materials that billboards are drawn with.

use super::outline::Frame;
use bake_build::Blob;
use bake_bundle::extras::{Keyword, Keywords, MaterialExtras};
use bake_bundle::gltf::{self, AlphaMode, Pbr, Sampler, TextureInfo, Wrap};
use bake_import::model::{Image, Material, Pixels, Texture};
use serde_json::json;

const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;

pub fn texture(name: &str, picture: Blob, frames: &[Frame]) -> Texture {
    Texture {
        image: Image { frames: frames.to_vec(), ..Image::new(name.into(), Pixels::Encoded(picture)) },
        sampler: Sampler {
            mag_filter: Some(LINEAR),
            min_filter: Some(LINEAR_MIPMAP_LINEAR),
            wrap_s: Wrap::Clamp,
            wrap_t: Wrap::Clamp,
        },
    }
}

/// A matt cut-out. The first texture is its base colour, or its emission if the light is baked in.
pub fn material(name: &str, textures: Vec<Texture>, cutoff: f64, baked_light: bool) -> Material {
    let mut gltf = gltf::Material {
        name: Some(name.into()),
        pbr: Pbr {
            base_color_texture: Some(TextureInfo::default()),
            metallic_factor: Some(0.0),
            ..Default::default()
        },
        alpha_mode: AlphaMode::Mask,
        alpha_cutoff: Some(cutoff),
        ..Default::default()
    };
    if baked_light {
        gltf.pbr.base_color_factor = Some([0.0, 0.0, 0.0, 1.0]);
        gltf.emissive_texture = Some(TextureInfo::default());
        gltf.emissive_factor = [1.0; 3];
        // Black still reflects 4% of the light, which is as bright as a fir.
        gltf.extensions.insert("KHR_materials_specular".into(), json!({ "specularFactor": 0 }));
    }
    Material { gltf, textures, ..Default::default() }
}

pub fn extras(baked_light: bool, exposure_ev: Option<f64>) -> MaterialExtras {
    let keywords = [Some(Keyword::BILLBOARD), baked_light.then_some(Keyword::BAKED_LIGHT)];
    MaterialExtras {
        keywords: Keywords(keywords.into_iter().flatten().collect()),
        exposure_ev: exposure_ev.map(|ev| ev as f32),
        radiance_scale: exposure_ev.map(|ev| (1.2 * libm::exp2(ev)) as f32),
        ..Default::default()
    }
}
