//! Converts `KHR_materials_pbrSpecularGlossiness`, which current loaders no longer read.

use super::materials::SourceMaterial;
use crate::model::{Image, Pixels, Texture};
use bake_build::{Error, Result};
use bake_bundle::gltf::{Pbr, TextureInfo};
use serde::Deserialize;
use serde_json::json;

pub const EXTENSION: &str = "KHR_materials_pbrSpecularGlossiness";
/// What glTF's non-metals reflect when seen head on.
const REFLECTANCE: f64 = 0.04;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f64; 4]>,
    diffuse_texture: Option<TextureInfo>,
    specular_factor: Option<[f64; 3]>,
    glossiness_factor: Option<f64>,
    specular_glossiness_texture: Option<TextureInfo>,
}

/// The result is a non-metal whose reflectance `KHR_materials_specular` sets. That is the same surface, and
/// where a loader lacks the extension it keeps its diffuse colour, which is what matters in foliage.
pub fn convert(draft: &mut SourceMaterial) -> Result<()> {
    let Some(value) = draft.gltf.extensions.remove(EXTENSION) else { return Ok(()) };
    let old = SpecularGlossiness::deserialize(value)
        .map_err(|cause| Error::new(format!("{EXTENSION}: {cause}")).hint("export the file again"))?;
    let (specular, glossiness) =
        (old.specular_factor.unwrap_or([1.0; 3]), old.glossiness_factor.unwrap_or(1.0));
    draft.gltf.pbr = Pbr {
        base_color_factor: old.diffuse_factor,
        base_color_texture: old.diffuse_texture,
        metallic_factor: Some(0.0),
        roughness_factor: Some(1.0 - glossiness),
        metallic_roughness_texture: None,
    };
    let mut reflection = json!({ "specularColorFactor": specular.map(|c| c.max(0.0) / REFLECTANCE) });
    match (old.specular_glossiness_texture, old.diffuse_factor) {
        (Some(slot), _) => {
            reflection["specularColorTexture"] = json!(slot);
            let source = bake_bundle::item(&draft.textures, slot.index, "texture")?.clone();
            draft.gltf.pbr.roughness_factor = None;
            draft.gltf.pbr.metallic_roughness_texture =
                Some(TextureInfo { index: draft.textures.len(), ..slot });
            draft.textures.push(source.map(|source| roughness(source, glossiness as f32)));
        }
        // Without diffuse colour it is a metal, which core glTF can say by itself.
        (None, Some([0.0, 0.0, 0.0, alpha])) if draft.gltf.pbr.base_color_texture.is_none() => {
            draft.gltf.pbr.base_color_factor = Some([specular[0], specular[1], specular[2], alpha]);
            draft.gltf.pbr.metallic_factor = Some(1.0);
            return Ok(());
        }
        (None, _) => {}
    }
    draft.gltf.extensions.insert("KHR_materials_specular".into(), reflection);
    Ok(())
}

fn roughness(Texture { image, sampler }: Texture, glossiness: f32) -> Texture {
    let pixels = Pixels::Roughness { source: Box::new(image.pixels), glossiness };
    Texture { image: Image::new(format!("{} roughness", image.name), pixels), sampler }
}
