//! What a season, or a detail picture, makes of one material.

use super::pictures::SNOW;
use super::tone::{Tone, eased};
use crate::Color;
use crate::model::{Image, Material, Pixels, Texture};
use bake_bundle::extras::DETAIL_EXTENSION;
use bake_bundle::gltf::{AlphaMode, Pbr};
use glam::Vec3;
use serde_json::json;
use std::convert::Infallible;

/// Patches of snow across a card's picture.
const PATCHES: u32 = 12;

/// Makes `color` its mean. Returns the gain on its vertex colours, if those have to lose their hue or be lighter.
pub fn recolor(material: &mut Material, color: Color, tone: &Tone) -> Option<f32> {
    // They can only darken, so they must leave the picture room above the colour.
    let (color, shade) = (color.linear(), tone.vertices.mean(|light| light));
    let needed = (color.max_element() / 0.8).min(0.95);
    let greyed = (tone.has_hues || shade < needed).then(|| tone.vertices.gain(needed.max(0.6)));
    let color = color / greyed.map_or(shade, |gain| tone.vertices.mean(|light| eased(gain * light)));

    let Some(own) = material.base_color_image().map(|image| image.pixels.clone()) else {
        set_factor(material, color.min(Vec3::ONE));
        return greyed;
    };
    let gains = color.map(|wanted| tone.texels.gain(wanted));
    // Leaves often give off their own picture, to look as if light came through.
    let slots = [&material.gltf.pbr.base_color_texture, &material.gltf.emissive_texture];
    for slot in slots.into_iter().flatten() {
        let image = &mut material.textures[slot.index].image;
        if image.pixels == own {
            image.derive(|source| Pixels::Recolored { source, gains });
        }
    }
    set_factor(material, Vec3::ONE);
    greyed
}

/// The material of the snow that lies on `under`. On a cut-out it keeps the outline, and covers `amount` of it.
pub fn snow_on(under: &Material, amount: f32) -> Material {
    let mut snow = under.clone();
    let gltf = &mut snow.gltf;
    let outline = gltf.pbr.base_color_texture.take().filter(|_| gltf.alpha_mode != AlphaMode::Opaque);
    gltf.name = Some(format!("{} snow", under.name()));
    gltf.extensions.retain(|name, _| name == "KHR_materials_unlit");
    (gltf.emissive_texture, gltf.emissive_factor, gltf.occlusion_texture) = (None, [0.0; 3], None);
    gltf.normal_texture.iter_mut().for_each(|slot| slot.scale = Some(0.4 * slot.scale.unwrap_or(1.0)));
    gltf.pbr = Pbr {
        base_color_factor: gltf.pbr.base_color_factor,
        base_color_texture: outline,
        metallic_factor: Some(0.0),
        roughness_factor: Some(0.9),
        metallic_roughness_texture: None,
    };
    snow.textures.clear();
    let Ok(()) = snow.gltf.visit_textures(|_, slot| {
        snow.textures.push(under.textures[slot.index].clone());
        slot.index = snow.textures.len() - 1;
        Ok::<_, Infallible>(())
    });
    match snow.base_color_image() {
        Some(_) => {
            snow_picture(&mut snow, Vec3::from_slice(&under.gltf.base_color()), amount, PATCHES);
            set_factor(&mut snow, Vec3::ONE);
        }
        None => set_factor(&mut snow, SNOW),
    }
    snow
}

/// Snows over a `share` of its base colour's picture, which takes in `factor`.
pub fn snow_picture(material: &mut Material, factor: Vec3, share: f32, patches: u32) {
    if let Some(slot) = &material.gltf.pbr.base_color_texture {
        material.textures[slot.index].image.derive(|source| Pixels::Snowed {
            source,
            factor,
            share,
            patches,
        });
    }
}

/// It comes last among the textures, where [`Material::appearance`] leaves it off.
pub fn add_detail(material: &mut Material, image: Image, size: f64) {
    let extension = json!({ "detailTexture": { "index": material.textures.len() }, "size": size });
    material.gltf.extensions.insert(DETAIL_EXTENSION.into(), extension);
    material.textures.push(Texture { image, sampler: Default::default() });
}

/// Keeps its alpha. Rounded, so that it is short in JSON.
fn set_factor(material: &mut Material, color: Vec3) {
    let factor = material.gltf.pbr.base_color_factor.get_or_insert([1.0; 4]);
    (color.as_dvec3() * 1e4).round().map(|channel| channel / 1e4).write_to_slice(factor);
}
