//! Indexed vertices of one material.

use bake_bundle::Hash;
use bake_bundle::gltf::Mode;
use bytemuck::{cast_slice, cast_slice_mut};
use glam::{Mat3, Vec2, Vec3};
use serde_json::Value;
use std::collections::BTreeMap;

/// Every value is finite and every index in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    /// An index into the variant's materials.
    pub material: usize,
    /// Its other materials, by `KHR_materials_variants` name.
    pub alternatives: Vec<(String, usize)>,
    /// Triangles, lines or points: never strips, fans or loops.
    pub mode: Mode,
    pub positions: Vec<Vec3>,
    /// By glTF name. `NORMAL` and the XYZ of `TANGENT` are of unit length; without normals, faces are flat.
    pub attributes: BTreeMap<String, Attribute>,
    pub indices: Vec<u32>,
    pub extras: Option<Value>,
}

/// `width` (1 to 4) floats for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Primitive {
    pub fn triangles(&self) -> usize {
        if self.mode == Mode::Triangles { self.indices.len() / 3 } else { 0 }
    }

    pub fn normals(&self) -> Option<&[Vec3]> {
        self.attributes.get("NORMAL").map(|normals| cast_slice(&normals.values))
    }

    pub fn uvs(&self, set: usize) -> Option<&[Vec2]> {
        self.attributes.get(&format!("TEXCOORD_{set}")).map(|uvs| cast_slice(&uvs.values))
    }

    /// Applies a rotation, scale, mirror or shear, keeping front faces and lighting as they would be drawn.
    pub fn transform(&mut self, matrix: Mat3) {
        if matrix == Mat3::IDENTITY {
            return;
        }
        self.positions.iter_mut().for_each(|position| *position = matrix * *position);

        // Only the direction matters, so the size is taken out: products of tiny scales would underflow.
        let matrix = matrix / matrix.abs().to_cols_array().into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let sign = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        // Cofactors turn normals as the inverse transpose does, and exist when an axis is flattened too.
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * sign;
        if let Some(normals) = self.attributes.get_mut("NORMAL") {
            for normal in cast_slice_mut::<_, Vec3>(&mut normals.values) {
                *normal = (cofactors * *normal).normalize_or(*normal);
            }
        }
        if let Some(tangents) = self.attributes.get_mut("TANGENT") {
            for tangent in tangents.values.as_chunks_mut::<4>().0 {
                let direction = Vec3::from_slice(tangent);
                *tangent = (matrix * direction).normalize_or(direction).extend(tangent[3] * sign).into();
            }
        }
        if sign < 0.0 && self.mode == Mode::Triangles {
            self.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
    }

    /// Covers everything but the extras.
    pub fn hash(&self) -> Hash {
        let widths: Vec<_> =
            self.attributes.iter().map(|(name, attribute)| (name, attribute.width)).collect();
        let layout = serde_json::json!([self.material, self.alternatives, self.mode, widths]).to_string();
        let values = self.attributes.values().map(|attribute| cast_slice(&attribute.values));
        let parts = [layout.as_bytes(), cast_slice(&self.positions), cast_slice(&self.indices)];
        Hash::of_parts(parts.into_iter().chain(values).map(Hash::of))
    }
}
