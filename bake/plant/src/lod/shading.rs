//! Normals for a simplified cluster.
//!
//! The vertices that are left keep their normals, which then lean away from the larger faces between them. Lit
//! from behind, such a LOD is too bright. So they are bent toward their faces until they lean as the original's do.

use super::cluster::face;
use super::simplify::ClusterLod;
use crate::raster::Vertex;
use glam::Vec3;

/// All the way: each face has its own normal.
pub const FLAT: f32 = 1.0;

pub fn bent(normal: Vec3, face: Vec3, bend: f32) -> Vec3 {
    normal.lerp(face, bend).normalize_or(normal)
}

/// The least bend, from 0 to [`FLAT`], with which a LOD has nearly this [`alignment`].
pub fn bend(lod: &ClusterLod, vertices: &[Vertex], wanted: f32) -> f32 {
    let suffices = |&bend: &f32| alignment(lod, vertices, bend) >= wanted - 0.03;
    (0..7).map(|step| step as f32 / 8.0).find(suffices).unwrap_or(FLAT)
}

/// The mean cosine between the normals that a LOD is lit with and those of its faces.
pub fn alignment(lod: &ClusterLod, vertices: &[Vertex], bend: f32) -> f32 {
    let of_triangle = |&triangle: &[u32; 3]| {
        let (face, twice_area) = face(&lod.positions, triangle).normalize_and_length();
        let corners = triangle.map(|index| bent(vertices[index as usize].normal, face, bend));
        let middle = corners.iter().sum::<Vec3>() / 3.0;
        corners.iter().map(|corner| (corner + middle).normalize_or_zero().dot(face)).sum::<f32>() * twice_area
            / 6.0
    };
    lod.triangles.iter().map(of_triangle).sum::<f32>() / lod.area.max(f32::MIN_POSITIVE)
}
