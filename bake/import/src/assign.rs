//! Applies the manifest's pictures and factors to a material.

use crate::materials::{EMISSIVE_STRENGTH, SourceMaterial, brighten};
use crate::model::{Image, Pixels, Texture};
use crate::{Color, ImportSettings, MaterialSettings, Paint};
use bake_build::values::{Channel, DataPicture, SourcePath};
use bake_build::{Context, Error, Result};
use bake_bundle::gltf::{AlphaMode, TextureInfo};
use std::collections::BTreeMap;

/// The manifest's settings for materials, by name.
pub struct Assigned<'a>(BTreeMap<&'a str, Assignment<'a>>);

pub struct Assignment<'a> {
    settings: &'a MaterialSettings,
    /// Whether the pictures cut shapes out.
    has_holes: bool,
}

impl<'a> Assigned<'a> {
    /// The paths in `pack` are those under which its pictures were found.
    pub fn new(context: &Context, pack: &'a ImportSettings) -> Result<Self> {
        let open = |(name, settings): (&'a String, &'a MaterialSettings)| {
            let has_holes = match (&settings.base_color, &settings.opacity, settings.cutoff) {
                (Some(Paint::Picture(path)), None, None) => has_holes(context, &image(path))?,
                (_, opacity, _) => opacity.is_some(),
            };
            Ok((name.as_str(), Assignment { settings, has_holes }))
        };
        Ok(Self(Error::gather(pack.material.iter().map(open))?.into_iter().collect()))
    }

    pub fn to(&self, material: &str) -> Option<&Assignment<'a>> {
        self.0.get(material)
    }
}

fn image(path: &SourcePath) -> Image {
    Image::of_file(path.0.clone())
}

fn has_holes(context: &Context, image: &Image) -> Result<bool> {
    let pixels = image.pixels.decode(context).map_err(|error| image.blame(error))?;
    Ok(pixels.pixels().any(|texel| texel[3] < 128) && bake_texture::is_cutout(&pixels))
}

impl Assignment<'_> {
    pub fn apply(&self, draft: &mut SourceMaterial) {
        self.set_alpha_mode(draft);
        self.set_base_color(draft);
        let MaterialSettings { normal, normal_scale, roughness, metallic, .. } = self.settings;
        if let Some(path) = normal {
            draft.gltf.normal_texture = replaced(draft, draft.gltf.normal_texture.clone(), path);
        }
        if let Some((slot, scale)) = draft.gltf.normal_texture.as_mut().zip(*normal_scale) {
            slot.scale = Some(scale.0);
        }
        let pbr = &mut draft.gltf.pbr;
        pbr.roughness_factor = roughness.map(|share| share.0).or(pbr.roughness_factor);
        pbr.metallic_factor = metallic.map(|share| share.0).or(pbr.metallic_factor);
        self.set_emission(draft);
    }

    fn set_alpha_mode(&self, draft: &mut SourceMaterial) {
        let material = &mut draft.gltf;
        let was_opaque = material.alpha_mode == AlphaMode::Opaque;
        match self.settings.cutoff.map(|cutoff| cutoff.0) {
            Some(0.0) => material.alpha_mode = AlphaMode::Opaque,
            Some(cutoff) => (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, Some(cutoff)),
            None if was_opaque && self.settings.alpha.is_some_and(|alpha| alpha.0 < 1.0) => {
                material.alpha_mode = AlphaMode::Blend
            }
            None if self.has_holes && was_opaque => material.alpha_mode = AlphaMode::Mask,
            None => {}
        }
        let became_cards = was_opaque && material.alpha_mode == AlphaMode::Mask;
        material.double_sided = self.settings.double_sided.unwrap_or(material.double_sided || became_cards);
    }

    fn set_base_color(&self, draft: &mut SourceMaterial) {
        let MaterialSettings { base_color, base_color_factor, opacity, alpha, .. } = self.settings;
        let mut factor = draft.gltf.pbr.base_color_factor;
        let with_color =
            |factor: Option<[f64; 4]>, [r, g, b]: [f64; 3]| Some([r, g, b, factor.map_or(1.0, |f| f[3])]);
        match base_color {
            Some(Paint::Picture(path)) => {
                draft.gltf.pbr.base_color_texture = replaced(draft, None, path);
                // The file's colour stood in for the picture, and would now darken it.
                factor = None;
            }
            Some(Paint::Color(color)) => {
                keep_only_outline(draft, opacity.is_none());
                factor = with_color(factor, linear(*color));
            }
            None => {}
        }
        if let Some(color) = base_color_factor {
            let flat = factor.filter(|_| matches!(base_color, Some(Paint::Color(_)))).unwrap_or([1.0; 4]);
            factor = with_color(factor, [0, 1, 2].map(|channel| flat[channel] * linear(*color)[channel]));
        }
        if let Some(alpha) = alpha {
            factor.get_or_insert([1.0; 4])[3] = alpha.0;
        }
        draft.gltf.pbr.base_color_factor = factor;
        if let Some(DataPicture { source, channel }) = opacity {
            let mut opacity = image(source);
            opacity.pixels = opacity.pixels.channel(*channel);
            draft.set_opacity(Ok(opacity));
            // Under a plain colour, the old picture was kept only for the way that it lies.
            if let (Some(Paint::Color(_)), Some(Ok(texture))) = (base_color, base_texture(draft))
                && let Pixels::Masked { color, .. } = &mut texture.image.pixels
            {
                *color = None;
            }
        }
    }

    fn set_emission(&self, draft: &mut SourceMaterial) {
        match &self.settings.emissive {
            Some(Paint::Picture(path)) => {
                draft.gltf.emissive_texture = replaced(draft, draft.gltf.emissive_texture.clone(), path);
                draft.gltf.emissive_factor = [1.0; 3];
            }
            Some(Paint::Color(color)) => {
                (draft.gltf.emissive_texture, draft.gltf.emissive_factor) = (None, linear(*color))
            }
            None => {}
        }
        if let Some(strength) = self.settings.emissive_strength {
            draft.gltf.extensions.remove(EMISSIVE_STRENGTH);
            brighten(&mut draft.gltf, strength.0);
        }
    }
}

/// Rounded, so that it is short in JSON.
fn linear(color: Color) -> [f64; 3] {
    color.linear().to_array().map(|channel| (f64::from(channel) * 1e5).round() / 1e5)
}

fn base_texture(draft: &mut SourceMaterial) -> Option<&mut Result<Texture>> {
    draft.textures.get_mut(draft.gltf.pbr.base_color_texture.as_ref()?.index)
}

/// Takes the colour out of the base colour's picture, or the whole picture away if its alpha means nothing.
fn keep_only_outline(draft: &mut SourceMaterial, needs_own_alpha: bool) {
    let is_opaque = draft.gltf.alpha_mode == AlphaMode::Opaque;
    match base_texture(draft) {
        Some(Ok(texture)) if !is_opaque => texture.image.derive(|source| Pixels::Masked {
            color: None,
            opacity: Box::new(source.channel(Some(Channel::A))),
        }),
        Some(Err(_)) if !is_opaque && needs_own_alpha => {}
        _ => draft.gltf.pbr.base_color_texture = None,
    }
}

/// A slot that shows the picture at `path` just as `slot` showed its own: by the same UV set, transform and sampler.
/// Without a `slot`, it lies as the base colour does.
fn replaced(draft: &mut SourceMaterial, slot: Option<TextureInfo>, path: &SourcePath) -> Option<TextureInfo> {
    let like = slot.or_else(|| draft.gltf.pbr.base_color_texture.clone());
    let old = like.as_ref().and_then(|slot| draft.textures.get(slot.index)?.as_ref().ok());
    let sampler = old.map(|texture| texture.sampler.clone()).unwrap_or_default();
    draft.textures.push(Ok(Texture { image: image(path), sampler }));
    Some(TextureInfo { index: draft.textures.len() - 1, ..like.unwrap_or_default() })
}
