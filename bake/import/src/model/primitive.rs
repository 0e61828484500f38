//! Indexed vertices of one material.

use bake_build::pod;
use bake_bundle::gltf::Mode;
use bytemuck::{cast_slice, cast_slice_mut};
use glam::{DAffine3, DMat3, Mat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Every value is finite and every index in range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    /// An index into the variant's materials.
    pub material: usize,
    /// Its other materials, by `KHR_materials_variants` name.
    pub alternatives: Vec<(String, usize)>,
    /// Triangles, lines or points: never strips, fans or loops.
    pub mode: Mode,
    #[serde(with = "pod")]
    pub positions: Vec<Vec3>,
    /// By glTF name. `NORMAL` and the XYZ of `TANGENT` are of unit length; without normals, faces are flat.
    pub attributes: BTreeMap<String, Attribute>,
    #[serde(with = "pod")]
    pub indices: Vec<u32>,
    pub extras: Option<Value>,
}

/// `width` (1 to 4) floats for each vertex.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub width: usize,
    #[serde(with = "pod")]
    pub values: Vec<f32>,
}

impl Attribute {
    /// `count` values that draw as if the attribute `name` were absent.
    pub fn neutral(name: &str, width: usize, count: usize) -> Self {
        Self { width, values: vec![Self::neutral_value(name); width * count] }
    }

    /// Gives each vertex at least `width` components.
    pub fn widen(&mut self, name: &str, width: usize) {
        if width > self.width {
            let padding = std::iter::repeat_n(Self::neutral_value(name), width - self.width);
            let widened =
                self.values.chunks_exact(self.width).flat_map(|v| v.iter().copied().chain(padding.clone()));
            *self = Self { width, values: widened.collect() };
        }
    }

    pub fn get(&self, vertex: usize) -> &[f32] {
        &self.values[vertex * self.width..][..self.width]
    }

    fn neutral_value(name: &str) -> f32 {
        if name.starts_with("COLOR") || name == "TANGENT" { 1.0 } else { 0.0 }
    }

    fn gather(&self, order: &[u32]) -> Self {
        fn of<const N: usize>(values: &[f32], order: &[u32]) -> Vec<f32> {
            let elements = values.as_chunks::<N>().0;
            order.iter().map(|&vertex| elements[vertex as usize]).collect::<Vec<_>>().into_flattened()
        }
        let gather = [of::<1>, of::<2>, of::<3>, of::<4>][self.width - 1];
        Self { width: self.width, values: gather(&self.values, order) }
    }
}

impl Primitive {
    pub fn triangles(&self) -> usize {
        if self.mode == Mode::Triangles { self.indices.len() / 3 } else { 0 }
    }

    /// Its material and the alternatives to it.
    pub fn materials(&self) -> impl Iterator<Item = usize> {
        self.alternatives.iter().map(|&(_, material)| material).chain([self.material])
    }

    /// The memory that it takes, roughly.
    pub fn bytes(&self) -> usize {
        let values: usize = self.attributes.values().map(|attribute| attribute.values.len()).sum();
        size_of::<Self>() + 4 * (values + 3 * self.positions.len() + self.indices.len())
    }

    pub fn normals(&self) -> Option<&[Vec3]> {
        self.attributes.get("NORMAL").map(|normals| cast_slice(&normals.values))
    }

    pub fn uvs(&self, set: usize) -> Option<&[Vec2]> {
        self.attributes.get(&format!("TEXCOORD_{set}")).map(|uvs| cast_slice(&uvs.values))
    }

    /// This primitive with the vertices that `order` lists, and with `indices` into those.
    pub fn rearranged(&self, order: &[u32], indices: Vec<u32>) -> Self {
        Self {
            positions: order.iter().map(|&vertex| self.positions[vertex as usize]).collect(),
            attributes: self
                .attributes
                .iter()
                .map(|(name, values)| (name.clone(), values.gather(order)))
                .collect(),
            indices,
            alternatives: self.alternatives.clone(),
            extras: self.extras.clone(),
            ..*self
        }
    }

    /// This primitive with other `indices`, and only the vertices that those use.
    pub fn subset(&self, indices: &[u32]) -> Self {
        // Primitives that share many vertices each use a short run of them, and pay only for that.
        let (first, last) =
            indices.iter().fold((u32::MAX, 0), |(first, last), &i| (first.min(i), last.max(i)));
        let (mut numbers, mut order) = (vec![None; last.saturating_sub(first) as usize + 1], Vec::new());
        let mut renumber = |index: u32| {
            *numbers[(index - first) as usize].get_or_insert_with(|| {
                order.push(index);
                order.len() as u32 - 1
            })
        };
        let renumbered = indices.iter().map(|&index| renumber(index)).collect();
        self.rearranged(&order, renumbered)
    }

    /// Applies a rotation, scale, mirror or shear, keeping front faces and lighting as they would be drawn.
    pub fn transform(&mut self, matrix: Mat3) {
        self.place(DAffine3::from_mat3(matrix.as_dmat3()));
    }

    /// Like [`Self::transform`], with a translation, and rounding only once.
    pub fn place(&mut self, transform: DAffine3) {
        if transform != DAffine3::IDENTITY {
            self.positions.iter_mut().for_each(|p| *p = transform.transform_point3(p.as_dvec3()).as_vec3());
        }
        // Only the direction matters, so the size is taken out: products of tiny scales would underflow.
        let size = transform.matrix3.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max);
        if transform.matrix3 / size == DMat3::IDENTITY {
            return;
        }
        let matrix = (transform.matrix3 / size).as_mat3();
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
}
