//! The pictures of an impostor, and the material that uses them.

use super::page::{Texel, nearest_shown};
use crate::atlas::material;
use crate::raster::{Finishes, Grid};
use bake_build::Blob;
use bake_bundle::gltf::TextureInfo;
use bake_bundle::impostor::EXTENSION;
use bake_import::model::Material;
use bake_texture::{RgbaImage, srgb};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Far leaves cover this much less than they truly do, since overlapping ones take the same samples of a pixel.
const LEAF_LOSS: f32 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Map {
    Color,
    Normal,
    Depth,
    /// Occlusion, roughness and metalness.
    Finish,
    Emission,
}

/// How a plant takes light, which decides the maps that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lighting {
    Baked,
    Unlit,
    /// `finish` is there if it is the same all over.
    Lit {
        finish: Option<Vec3>,
        glows: bool,
    },
}

impl Lighting {
    pub fn of(finishes: &Finishes, is_baked: bool) -> Self {
        match () {
            _ if finishes.is_unlit() => Self::Unlit,
            _ if is_baked => Self::Baked,
            _ => Self::Lit { finish: finishes.uniform(), glows: finishes.glows() },
        }
    }

    /// The colour first.
    pub fn maps(self) -> Vec<Map> {
        let mut maps = vec![Map::Color, Map::Depth];
        if let Self::Lit { finish, glows } = self {
            maps.push(Map::Normal);
            maps.extend(finish.is_none().then_some(Map::Finish));
            maps.extend(glows.then_some(Map::Emission));
        }
        maps
    }

    /// `pictures` are those of [`Self::maps`], and `brightest` what an emission of 1 stands for.
    pub fn material(self, variant: &str, pictures: &[Blob], brightest: f32) -> Material {
        let maps = self.maps();
        let texture = |(map, &picture): (&Map, _)| {
            material::texture(&format!("{variant} billboard {map:?}").to_lowercase(), picture, &[])
        };
        // Its alpha is coverage, which no cutoff applies to.
        let mut material = material::material(
            "billboard",
            maps.iter().zip(pictures).map(texture).collect(),
            0.0,
            self == Self::Baked,
        );
        let slot = |map| {
            maps.iter().position(|&own| own == map).map(|index| TextureInfo { index, ..Default::default() })
        };
        let gltf = &mut material.gltf;
        gltf.extensions.insert(EXTENSION.into(), json!({ "depthTexture": slot(Map::Depth) }));
        match self {
            Self::Baked => {}
            Self::Unlit => drop(gltf.extensions.insert("KHR_materials_unlit".into(), json!({}))),
            Self::Lit { finish, glows } => {
                let finish = finish.unwrap_or(Vec3::ONE).as_dvec3();
                (gltf.pbr.roughness_factor, gltf.pbr.metallic_factor) = (Some(finish.y), Some(finish.z));
                (gltf.pbr.metallic_roughness_texture, gltf.occlusion_texture) =
                    (slot(Map::Finish), slot(Map::Finish));
                (gltf.normal_texture, gltf.emissive_texture) = (slot(Map::Normal), slot(Map::Emission));
                gltf.emissive_factor = [f64::from(glows); 3];
                if brightest > 1.0 {
                    gltf.extensions.insert(
                        "KHR_materials_emissive_strength".into(),
                        json!({ "emissiveStrength": brightest }),
                    );
                }
            }
        }
        material
    }
}

impl Map {
    /// How often its sides are halved from the colour's.
    pub fn halvings(self) -> usize {
        match self {
            Self::Color | Self::Normal => 0,
            Self::Depth | Self::Emission => 1,
            Self::Finish => 2,
        }
    }

    /// `mean` is of what a texel shows, or else of what the nearest one does.
    #[inline]
    fn bytes(self, mean: Texel, coverage: f32, brightest: f32) -> [u8; 4] {
        let linear = |value: Vec4| (value * 255.0 + 0.5).to_array().map(|value| value as u8);
        let color = |light: Vec3, alpha: f32| {
            let [red, green, blue] = light.min(Vec3::ONE).to_array().map(srgb::from_linear);
            [red, green, blue, (alpha * 255.0 + 0.5) as u8]
        };
        match self {
            Self::Color => color(mean.color.truncate(), coverage * (1.0 - LEAF_LOSS * mean.normal.w)),
            Self::Normal => linear((mean.normal * 0.5 + 0.5).with_w(mean.normal.w)),
            Self::Depth => linear(Vec3::splat(mean.finish.w).extend(1.0 - mean.emission.w)),
            Self::Finish => linear(mean.finish.with_w(1.0)),
            Self::Emission => color(mean.emission.truncate() / brightest, 1.0),
        }
    }
}

/// One page of each of `maps`. Filtering and rays read beyond the outline, so the nearest values go on there.
pub fn pages(maps: &[Map], texels: Grid<Texel>, brightest: f32) -> Vec<RgbaImage> {
    let levels = texels.pyramid(1 + maps.iter().map(|map| map.halvings()).max().unwrap_or(0));
    let nearest: Vec<_> = levels.iter().map(nearest_shown).collect();
    let page = |map: &Map| {
        let (texels, nearest) = (&levels[map.halvings()], &nearest[map.halvings()]);
        let bytes = texels.values.iter().zip(&nearest.values).map(|(own, nearest)| {
            let shown = nearest.map(|index| texels.values[index as usize]);
            map.bytes(shown.map_or(*own, |shown| shown * (1.0 / shown.color.w)), own.color.w, brightest)
        });
        let bytes = bytes.collect::<Vec<_>>().into_flattened();
        RgbaImage::from_vec(texels.size.x, texels.size.y, bytes).expect("a texel for each cell")
    };
    maps.iter().map(page).collect()
}
