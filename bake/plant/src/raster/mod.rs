//! A small orthographic, alpha-tested rasteriser. It measures LODs and renders billboards.
//!
//! A pixel is a point sample, so areas are right on average at any resolution, and textures need no mips.

mod camera;
pub mod daylight;
mod finish;
mod grid;
mod map;
mod nearest;
mod render;
mod scan;
#[cfg(test)]
pub(crate) mod specimens;
mod surface;
#[cfg(test)]
mod tests;

pub use bake_bundle::light::luminance;
pub use camera::Camera;
pub use finish::{Finished, Finishes, UNLIT};
pub use grid::Grid;
pub use map::{Detail, Map};
pub use render::{Render, Sample};
pub use surface::Surface;

use bake_build::{Context, Result};
use bake_bundle::Aabb;
use bake_import::model::{ColorUse, Material, Mesh, Primitive};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

/// A mesh's triangles in one list, with what decides their colour.
#[derive(Clone, Default)]
pub struct RasterMesh {
    pub positions: Vec<Vec3>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// One for each primitive of the mesh.
    pub surfaces: Vec<Surface>,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    /// `COLOR_0` times the base colour factor.
    pub color: Vec4,
    /// Zero where faces are flat.
    pub normal: Vec3,
    /// Into the base colour texture, after its transform.
    pub uv: Vec2,
    /// Which primitive of the mesh, and which of its vertices, this came from.
    pub primitive: u32,
    pub index: u32,
}

impl RasterMesh {
    /// Points and lines are left out.
    pub fn new(context: &Context, mesh: &Mesh, materials: &[Material]) -> Result<Self> {
        let surfaces =
            mesh.primitives.par_iter().map(|part| Surface::new(context, &materials[part.material]));
        let surfaces = surfaces.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let mut scene = Self { surfaces, ..Self::default() };
        for (slot, primitive) in mesh.primitives.iter().enumerate().filter(|(_, part)| part.triangles() > 0) {
            scene.add(slot as u32, primitive, &materials[primitive.material]);
        }
        Ok(scene)
    }

    fn add(&mut self, slot: u32, primitive: &Primitive, material: &Material) {
        let first = self.positions.len() as u32;
        let triangles = primitive.indices.as_chunks::<3>().0;
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.positions.extend(&primitive.positions);

        let mapping = material.gltf.pbr.base_color_texture.as_ref().map(|slot| slot.mapping());
        let (set, transform) = mapping.unwrap_or_default();
        let (uvs, normals, colors) =
            (primitive.uvs(set), primitive.normals(), primitive.attributes.get("COLOR_0"));
        let colors = colors.filter(|_| material.vertex_colors == ColorUse::Tint);
        let factor = material.gltf.base_color();
        self.vertices.extend((0..primitive.positions.len()).map(|index| {
            let mut color = [1.0; 4];
            if let Some(colors) = colors {
                color[..colors.width].copy_from_slice(&colors.values[index * colors.width..][..colors.width]);
            }
            Vertex {
                color: Vec4::from_array(color) * Vec4::from_array(factor),
                normal: normals.map_or(Vec3::ZERO, |normals| normals[index]),
                uv: transform.transform_point2(uvs.map_or(Vec2::ZERO, |uvs| uvs[index])),
                primitive: slot,
                index: index as u32,
            }
        }));
    }

    #[inline]
    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    #[inline]
    pub fn surface(&self, triangle: [u32; 3]) -> &Surface {
        &self.surfaces[self.vertices[triangle[0] as usize].primitive as usize]
    }

    /// The least and greatest corner of the box around the vertices.
    pub fn extent(&self) -> [Vec3; 2] {
        extent(self.positions.iter().copied())
    }

    /// The longest side of the box around the vertices.
    pub fn size(&self) -> f32 {
        let [least, most] = self.extent();
        (most - least).max_element()
    }
}

/// The least and greatest corner of the box around `points`; without any, the origin.
pub fn extent(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    Aabb::<Vec3>::from_iter(points).or_origin().corners()
}
