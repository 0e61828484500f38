//! How a pack's surfaces reflect, on average. A relightable billboard reflects the same way.

use crate::raster::{Detail, Map};
use bake_build::{Context, Result};
use bake_bundle::gltf;
use bake_import::model::{Material, Model, Primitive};
use glam::{DVec3, Vec2, dvec3};
use serde::{Deserialize, Serialize};
use serde_json::json;

const UNLIT: &str = "KHR_materials_unlit";

#[derive(Serialize, Deserialize)]
pub struct Reflectance {
    metallic: f64,
    roughness: f64,
    /// Whether most of it takes no light at all.
    pub is_unlit: bool,
}

impl Reflectance {
    pub fn of(context: &Context, variants: &[&Model]) -> Result<Self> {
        let (mut sum, mut all) = (DVec3::ZERO, f64::MIN_POSITIVE);
        for variant in variants {
            for primitive in variant.lods[0].primitives.iter().filter(|primitive| primitive.triangles() > 0) {
                let (values, area) = totals(context, primitive, &variant.materials[primitive.material])?;
                (sum, all) = (sum + values, all + area);
            }
        }
        let mean = (sum / all * 100.0).round().clamp(DVec3::ZERO, DVec3::splat(100.0)) / 100.0;
        Ok(Self { metallic: mean.x, roughness: mean.y, is_unlit: mean.z > 0.5 })
    }

    pub fn apply(&self, material: &mut gltf::Material) {
        (material.pbr.metallic_factor, material.pbr.roughness_factor) =
            (Some(self.metallic), Some(self.roughness));
        material.extensions.extend(self.is_unlit.then(|| (UNLIT.into(), json!({}))));
    }
}

/// Metalness, roughness and whether it is unlit, each times the area that has it; and the whole area.
fn totals(
    context: &Context,
    primitive: &Primitive,
    Material { gltf, textures, .. }: &Material,
) -> Result<(DVec3, f64)> {
    let slot = gltf.pbr.metallic_roughness_texture.as_ref();
    let map = slot.map(|slot| Map::new(context, &textures[slot.index], Detail::Color)).transpose()?;
    let (set, transform) = slot.map(|slot| slot.mapping()).unwrap_or_default();
    let (uvs, mut sum) = (primitive.uvs(set), DVec3::ZERO);
    for triangle in primitive.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| primitive.positions[index as usize]);
        let uv = uvs
            .map_or(Vec2::ZERO, |uvs| triangle.iter().map(|&index| uvs[index as usize]).sum::<Vec2>() / 3.0);
        let [_, roughness, metallic, _] =
            map.as_ref().map_or([255; 4], |map| map.texel(transform.transform_point2(uv)));
        sum += dvec3(metallic.into(), roughness.into(), 255.0) * f64::from((b - a).cross(c - a).length());
    }
    let is_unlit = f64::from(gltf.extensions.contains_key(UNLIT));
    Ok((
        sum * dvec3(
            gltf.pbr.metallic_factor.unwrap_or(1.0),
            gltf.pbr.roughness_factor.unwrap_or(1.0),
            is_unlit,
        ),
        sum.z,
    ))
}
