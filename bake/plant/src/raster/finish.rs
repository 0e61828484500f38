//! What a material does to light, besides its base colour: its bumps, occlusion, roughness, metal and glow.

use super::{Detail, Grid, Map, RasterMesh, Sample};
use bake_build::{Context, Result};
use bake_bundle::gltf::TextureInfo;
use bake_import::model::{Material, Mesh, Primitive};
use bake_texture::srgb;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4, vec3};
use rayon::prelude::*;

pub const UNLIT: &str = "KHR_materials_unlit";
/// A map's side: a view is never sharp enough to show more.
const SIDE: u32 = 128;

/// A surface at one sample.
#[derive(Clone, Copy)]
pub struct Finished {
    /// Black where it takes no light.
    pub color: Vec3,
    pub normal: Vec3,
    /// Occlusion, roughness and metalness.
    pub finish: Vec3,
    pub emission: Vec3,
}

/// For each primitive of a mesh.
pub struct Finishes(Vec<Finish>);

struct Finish {
    /// The first of its triangles in the [`RasterMesh`].
    first: usize,
    is_unlit: bool,
    factors: Vec3,
    emission: Vec3,
    normal_map: Option<Slot>,
    /// Of each triangle's corners, if it has that map. They need not follow the UVs where normals are bent.
    tangents: Vec<[Vec4; 3]>,
    occlusion_map: Option<Slot>,
    metal_rough_map: Option<Slot>,
    emission_map: Option<Slot>,
}

/// A texture on a primitive, filtered as a GPU would at the size of a view.
struct Slot {
    levels: Vec<Grid<Vec3>>,
    triangles: Vec<Mapped>,
}

struct Mapped {
    uvs: [Vec2; 3],
    level: usize,
    /// The directions in which U grows and V shrinks.
    axes: [Vec3; 2],
}

impl Finishes {
    /// `texel` is the side in metres of a view's texel.
    pub fn new(context: &Context, mesh: &Mesh, materials: &[Material], texel: f32) -> Result<Self> {
        let finish = |(index, primitive): (usize, &Primitive)| {
            let first = mesh.primitives[..index].iter().map(Primitive::triangles).sum();
            Finish::new(context, primitive, &materials[primitive.material], first, texel)
        };
        let all: Vec<_> = mesh.primitives.par_iter().enumerate().map(finish).collect();
        all.into_iter().collect::<Result<_>>().map(Self)
    }

    pub fn is_unlit(&self) -> bool {
        self.0.iter().all(|finish| finish.is_unlit)
    }

    pub fn glows(&self) -> bool {
        self.0.iter().any(|finish| finish.is_unlit || finish.emission != Vec3::ZERO)
    }

    /// The most light that any part gives off, or 1 if that is more.
    pub fn brightest(&self) -> f32 {
        self.0.iter().map(|finish| finish.emission.max_element()).fold(1.0, f32::max)
    }

    /// The occlusion, roughness and metalness, if they are the same all over.
    pub fn uniform(&self) -> Option<Vec3> {
        let own = |finish: &Finish| {
            finish
                .occlusion_map
                .as_ref()
                .or(finish.metal_rough_map.as_ref())
                .is_none()
                .then_some(finish.factors)
        };
        own(self.0.first()?).filter(|&first| self.0.iter().all(|finish| own(finish) == Some(first)))
    }

    #[inline]
    pub fn at(&self, scene: &RasterMesh, sample: &Sample) -> Finished {
        let finish = &self.0[scene.vertices[scene.triangles[sample.triangle][0] as usize].primitive as usize];
        if finish.is_unlit {
            return Finished {
                color: Vec3::ZERO,
                normal: sample.normal,
                finish: vec3(1.0, 1.0, 0.0),
                emission: sample.color,
            };
        }
        let triangle = sample.triangle - finish.first;
        let read =
            |slot: &Option<Slot>| slot.as_ref().map_or(Vec3::ONE, |slot| slot.at(triangle, sample.weights));
        let normal = finish.normal_map.as_ref().map_or(sample.normal, |slot| {
            let (bump, side) =
                (slot.at(triangle, sample.weights), if sample.is_flipped { -1.0 } else { 1.0 });
            let [right, up] = match finish.tangents.get(triangle) {
                Some(&[a, b, c]) => {
                    let tangent = a + (b - a) * sample.weights.x + (c - a) * sample.weights.y;
                    [tangent.truncate(), sample.normal.cross(tangent.truncate()) * tangent.w * side]
                }
                None => slot.triangles[triangle].axes.map(|axis| axis.reject_from_normalized(sample.normal)),
            };
            let (right, up) = (right.normalize_or_zero(), up.normalize_or_zero());
            ((right * bump.x + up * bump.y) * side + sample.normal * bump.z).normalize_or(sample.normal)
        });
        Finished {
            color: sample.color,
            normal,
            finish: finish.factors * read(&finish.metal_rough_map).with_x(read(&finish.occlusion_map).x),
            emission: finish.emission * read(&finish.emission_map),
        }
    }
}

impl Finish {
    fn new(
        context: &Context,
        primitive: &Primitive,
        material: &Material,
        first: usize,
        texel: f32,
    ) -> Result<Self> {
        let gltf = &material.gltf;
        let or_one = |factor: Option<f64>| factor.unwrap_or(1.0) as f32;
        let slot = |info: &Option<TextureInfo>, value: &dyn Fn([u8; 3], &TextureInfo) -> Vec3| {
            let load = |info: &TextureInfo| -> Result<Slot> {
                let map = Map::new(context, &material.textures[info.index], Detail::Color)?;
                Ok(Slot::new(&map, primitive, info, texel, |bytes| value(bytes, info)))
            };
            info.as_ref().filter(|_| primitive.triangles() > 0).map(load).transpose()
        };
        let linear = |bytes: [u8; 3]| Vec3::from_array(bytes.map(f32::from)) / 255.0;
        let emission = DVec3::from(gltf.emissive_factor).as_vec3() * gltf.emissive_strength();
        let tangents = primitive.attributes.get("TANGENT").filter(|_| gltf.normal_texture.is_some());
        let tangents = tangents.map_or_else(Vec::new, |tangents| {
            let of = |index: u32| Vec4::from_slice(&tangents.values[4 * index as usize..]);
            primitive.indices.as_chunks().0.iter().map(|corners| corners.map(of)).collect()
        });
        Ok(Self {
            first,
            tangents,
            is_unlit: gltf.extensions.contains_key(UNLIT),
            factors: vec3(1.0, or_one(gltf.pbr.roughness_factor), or_one(gltf.pbr.metallic_factor)),
            emission,
            normal_map: slot(&gltf.normal_texture, &|bytes, info| {
                (linear(bytes) * 2.0 - 1.0) * Vec2::splat(or_one(info.scale)).extend(1.0)
            })?,
            occlusion_map: slot(&gltf.occlusion_texture, &|bytes, info| {
                Vec3::ONE.lerp(linear(bytes), or_one(info.strength))
            })?,
            metal_rough_map: slot(&gltf.pbr.metallic_roughness_texture, &|bytes, _| linear(bytes))?,
            emission_map: slot(&gltf.emissive_texture, &|bytes, _| bytes.map(srgb::to_linear).into())?,
        })
    }
}

impl Slot {
    fn new(
        map: &Map,
        primitive: &Primitive,
        info: &TextureInfo,
        texel: f32,
        value: impl Fn([u8; 3]) -> Vec3,
    ) -> Self {
        let finest = Grid::from_fn(UVec2::splat(2 * SIDE), |at| {
            let [red, green, blue, _] = map.texel((at.as_vec2() + 0.5) / (2 * SIDE) as f32);
            value([red, green, blue])
        });
        let levels = finest.halved().pyramid(SIDE.ilog2() as usize + 1);
        let (set, transform) = info.mapping();
        let uvs = primitive.uvs(set);
        let mapped = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| primitive.positions[index as usize]);
            let uvs = corners
                .map(|index| transform.transform_point2(uvs.map_or(Vec2::ZERO, |uvs| uvs[index as usize])));
            let (first, second) = (uvs[1] - uvs[0], uvs[2] - uvs[0]);
            let area = first.perp_dot(second);
            let texels = (area.abs() / (b - a).cross(c - a).length()).sqrt() * texel * SIDE as f32;
            let axes = [(b - a) * second.y - (c - a) * first.y, (b - a) * second.x - (c - a) * first.x];
            // Most faces are seen at a slant, for which a GPU takes a smaller mip.
            let level = ((3.0 * texels) as u32).clamp(1, SIDE).ilog2() as usize;
            Mapped { uvs, level, axes: axes.map(|axis| (axis * area.signum()).normalize_or_zero()) }
        };
        let triangles = primitive.indices.as_chunks().0.iter().map(mapped).collect();
        Self { levels, triangles }
    }

    #[inline]
    fn at(&self, triangle: usize, weights: Vec2) -> Vec3 {
        let Mapped { uvs: [a, b, c], level, .. } = self.triangles[triangle];
        let (uv, grid) = (a + (b - a) * weights.x + (c - a) * weights.y, &self.levels[level]);
        let texel = ((uv - uv.floor()) * grid.size.as_vec2()).as_uvec2().min(grid.size - 1);
        grid.values[(texel.y * grid.size.x + texel.x) as usize]
    }
}
