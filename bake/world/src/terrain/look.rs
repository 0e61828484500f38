//! The ground's material, and its colour by height and slope.

use super::Settings;
use super::settings::TerrainColor;
use crate::values::Range;
use bake_build::values::{Positive, SourcePath};
use bake_build::{Error, Result, Sources};
use bake_bundle::gltf::{self, Wrap, extension};
use bake_import::model::{Image, Material, Pixels, Texture};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, vec3};
use serde_json::json;

/// Linear colours for a terrain that sets no look at all.
const GRASS: Vec3 = vec3(0.10, 0.17, 0.05);
const ROCK: Vec3 = vec3(0.20, 0.19, 0.17);

pub fn material(sources: &Sources, settings: &Settings) -> Result<Material> {
    with_pictures(sources, settings, &settings.texture)
}

fn with_pictures(sources: &Sources, settings: &Settings, texture: &Option<SourcePath>) -> Result<Material> {
    let open = |key, path: &Option<SourcePath>, size: Option<Positive>| match path {
        Some(path) => sources.open(&path.0).map(|file| Some(file.blob)).map_err(|error| error.key(&[key])),
        None if size.is_some() => {
            Err(Error::new(format!("there is no `{key}`")).key(&[&format!("{key}_size")]))
        }
        None => Ok(None),
    };
    let (color, normals) = Error::both(
        open("texture", texture, settings.texture_size),
        open("normal_map", &settings.normal_map, settings.normal_map_size),
    )?;

    let mut textures = Vec::new();
    let mut slot = |name: &str, file, repeats: bool| {
        let wrap = if repeats { Wrap::Repeat } else { Wrap::Clamp };
        let image = Image::new(name.into(), Pixels::Encoded(file));
        textures.push(Texture {
            image,
            sampler: gltf::Sampler { wrap_s: wrap, wrap_t: wrap, ..Default::default() },
        });
        gltf::TextureInfo { index: textures.len() - 1, ..Default::default() }
    };
    let pbr = gltf::Pbr {
        base_color_texture: color.map(|file| slot("ground", file, settings.texture_size.is_some())),
        metallic_factor: Some(0.0),
        ..Default::default()
    };
    let normal_texture = normals.map(|file| {
        let mut slot =
            slot("ground normals", file, settings.normal_map_size.or(settings.texture_size).is_some());
        let scale = settings.normal_map_size.map(|size| uv_size(settings) / size.0);
        if let Some(scale) = scale.filter(|&scale| scale != DVec2::ONE) {
            slot.extensions.insert(extension::TEXTURE_TRANSFORM.into(), json!({ "scale": scale }));
        }
        slot
    });
    let gltf = gltf::Material { name: Some("ground".into()), pbr, normal_texture, ..Default::default() };
    Ok(Material { gltf, textures, ..Default::default() })
}

/// The settings of a terrain whose one picture is a far colour map, and its material until it has that.
pub fn under_grounds(sources: &Sources, settings: &Settings) -> Result<(Settings, Material)> {
    let normal_map_size =
        settings.normal_map_size.or(settings.texture_size).filter(|_| settings.normal_map.is_some());
    let settings =
        Settings { texture_size: None, normal_map_size, colors: Vec::new(), ..settings.textured() };
    Ok((settings.clone(), with_pictures(sources, &settings, &None)?))
}

/// The metres along X and Z over which UVs go from 0 to 1.
pub fn uv_size(settings: &Settings) -> DVec2 {
    let repeat = if settings.texture.is_some() { settings.texture_size } else { settings.normal_map_size };
    repeat.map_or(settings.size().as_dvec2(), |size| DVec2::splat(size.0))
}

/// Whether vertices have colours. Under a texture they do only when asked for.
pub fn has_vertex_colors(settings: &Settings) -> bool {
    settings.texture.is_none() || !settings.colors.is_empty()
}

/// The linear colour of a vertex.
pub fn vertex_color(settings: &Settings, palette: &[Vec3], height: f64, normal: DVec3) -> Vec3 {
    let layers = palette[1..].iter().zip(weights(settings, height, normal));
    layers.fold(palette[0], |under, (&color, weight)| under.lerp(color, weight))
}

/// Linear colours, of which each after the first is painted over those before it.
pub fn palette(settings: &Settings) -> Vec<Vec3> {
    let bands = settings.colors.iter().map(|band| band.color.linear());
    // The first band also shows wherever none reaches, unless a texture does.
    match bands.clone().next() {
        _ if settings.texture.is_some() => [Vec3::ONE].into_iter().chain(bands).collect(),
        Some(_) => bands.collect(),
        None => vec![GRASS, ROCK],
    }
}

/// How much a vertex has of each colour of the palette but the first. `normal` may have any length.
pub fn weights(settings: &Settings, height: f64, normal: DVec3) -> impl Iterator<Item = f32> {
    let slope: f64 = libm::atan2f(normal.xz().length() as f32, normal.y as f32).to_degrees().into();
    let rock = (settings.colors.is_empty() && settings.texture.is_none()).then(|| ramp(slope - 35.0, 10.0));
    let cover = move |band: &TerrainColor| {
        let by_altitude = band.altitude.map_or(1.0, |Range(least, most)| {
            let fade = band.altitude_fade.map_or(20.0, |fade| fade.0);
            // A limit at the end of the terrain's own range is no edge to fade at.
            between(height, [least.0, most.0], settings.altitudes(), fade)
        });
        let by_slope = band.slope.map_or(1.0, |Range(least, most)| {
            between(slope, [least.0, most.0], [0.0, 90.0], band.slope_fade.map_or(6.0, |fade| fade.0))
        });
        by_altitude * by_slope
    };
    settings.colors.iter().skip(usize::from(settings.texture.is_none())).map(cover).chain(rock)
}

/// 1 within `limits` and 0 outside them, fading across each that lies inside `possible`.
fn between(value: f64, limits: [f64; 2], possible: [f64; 2], fade: f64) -> f32 {
    let above = if limits[0] <= possible[0] { 1.0 } else { ramp(value - limits[0], fade) };
    let below = if limits[1] >= possible[1] { 1.0 } else { ramp(limits[1] - value, fade) };
    above * below
}

/// Rises smoothly from 0 to 1 over `width`, centred on zero.
#[inline]
pub fn ramp(value: f64, width: f64) -> f32 {
    let t = (0.5 + value / width.max(1e-9)).clamp(0.0, 1.0) as f32;
    t * t * (3.0 - 2.0 * t)
}
