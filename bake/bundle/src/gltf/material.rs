//! Materials, textures, samplers and images.

use super::{Object, extension};
use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}

constants!(
    /// What a sampler does with coordinates outside 0 to 1.
    Wrap, "wrap mode" { Repeat = 10497, Clamp = 33071, Mirror = 33648 }
);

objects! {
    /// Factors are `f64` so that they are written with the digits they were read with.
    struct Material {
        name: Option<String>,
        #[serde(rename = "pbrMetallicRoughness")]
        pbr: Pbr,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f64; 3],
        alpha_mode: AlphaMode,
        alpha_cutoff: Option<f64>,
        double_sided: bool,
        extensions: Object,
        extras: Option<Value>,
    }

    struct Pbr {
        base_color_factor: Option<[f64; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f64>,
        roughness_factor: Option<f64>,
        metallic_roughness_texture: Option<TextureInfo>,
    }

    /// A material's use of a texture.
    struct TextureInfo {
        tex_coord: usize,
        scale: Option<f64>,
        strength: Option<f64>,
        extensions: Object,
        extras: Option<Value>,
    } required { index: usize }

    struct Texture { name: Option<String>, source: Option<usize>, sampler: Option<usize>, extensions: Object }

    struct Sampler { mag_filter: Option<u32>, min_filter: Option<u32>, wrap_s: Wrap, wrap_t: Wrap }

    struct Image { name: Option<String>, uri: Option<String>, mime_type: Option<String>, buffer_view: Option<usize> }

    /// `KHR_texture_transform`.
    struct TextureTransform { offset: Vec2, rotation: f32, scale: Option<Vec2>, tex_coord: Option<usize> }
}

impl Material {
    /// The linear base colour factor, with its default.
    pub fn base_color(&self) -> [f32; 4] {
        self.pbr.base_color_factor.map_or([1.0; 4], |factor| factor.map(|c| c as f32))
    }

    /// The factor on its emission, with its default.
    pub fn emissive_strength(&self) -> f32 {
        let extension = self.extensions.get("KHR_materials_emissive_strength");
        extension.and_then(|extension| extension.get("emissiveStrength")?.as_f64()).unwrap_or(1.0) as f32
    }

    /// The alpha below which a `MASK` material is discarded, with its default.
    pub fn cutoff(&self) -> f32 {
        self.alpha_cutoff.map_or(0.5, |cutoff| cutoff as f32)
    }

    /// Calls `visit` with the key (such as `baseColorTexture`) and content of every texture slot, those of
    /// extensions included, and keeps what it changes.
    pub fn visit_textures<E>(
        &mut self,
        mut visit: impl FnMut(&str, &mut TextureInfo) -> Result<(), E>,
    ) -> Result<(), E> {
        for (key, slot) in [
            ("baseColorTexture", &mut self.pbr.base_color_texture),
            ("metallicRoughnessTexture", &mut self.pbr.metallic_roughness_texture),
            ("normalTexture", &mut self.normal_texture),
            ("occlusionTexture", &mut self.occlusion_texture),
            ("emissiveTexture", &mut self.emissive_texture),
        ] {
            slot.iter_mut().try_for_each(|info| visit(key, info))?;
        }
        // Every material extension follows one convention, so those not yet invented are carried too.
        let properties = self.extensions.values_mut().filter_map(Value::as_object_mut).flatten();
        for (key, value) in properties.filter(|(key, _)| key.ends_with("Texture")) {
            if let Ok(mut info) = TextureInfo::deserialize(&*value) {
                visit(key, &mut info)?;
                *value = serde_json::json!(info);
            }
        }
        Ok(())
    }

    /// The key and content of every texture slot.
    pub fn textures(&self) -> Vec<(String, TextureInfo)> {
        let mut slots = Vec::new();
        let Ok(()) = self.clone().visit_textures(|key, info| {
            slots.push((key.to_owned(), info.clone()));
            Ok::<_, std::convert::Infallible>(())
        });
        slots
    }
}

impl TextureInfo {
    /// The UV set that this slot samples, and the transform from it to the image.
    pub fn mapping(&self) -> (usize, Affine2) {
        let transform = self.extensions.get(extension::TEXTURE_TRANSFORM);
        let transform =
            transform.and_then(|value| TextureTransform::deserialize(value).ok()).unwrap_or_default();
        // glTF turns UVs counter-clockwise with V pointing down, which is a negative angle here.
        let scale = transform.scale.unwrap_or(Vec2::ONE);
        let matrix = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset);
        (transform.tex_coord.unwrap_or(self.tex_coord), matrix)
    }
}

impl Texture {
    /// The image to sample: an extension's (KTX2 or WebP) before the fallback.
    pub fn image(&self) -> Option<usize> {
        let source = |name| Some(self.extensions.get(name)?.get("source")?.as_u64()? as usize);
        source(extension::BASISU).or_else(|| source("EXT_texture_webp")).or(self.source)
    }
}
