//! Meshes, and the model that a variant's meshes and materials make.

use super::{Material, Primitive};
use bake_build::{Context, Result, Stored};
use bake_bundle::{Aabb, stream};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// One for each material and mode, unless only some parts have normals or tangents. None is empty.
    pub primitives: Vec<Primitive>,
    pub extras: Option<Value>,
}

/// What is drawn of a variant.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The full mesh, then the artist's own LODs if there are any.
    pub lods: Vec<Arc<Mesh>>,
    /// What the primitives' `material` indexes.
    pub materials: Vec<Material>,
}

impl Model {
    pub fn load(context: &Context, lods: &[Stored<Mesh>], materials: &[Material]) -> Result<Self> {
        let lods = lods.iter().map(|&mesh| context.load(mesh)).collect::<Result<_>>()?;
        Ok(Self { lods, materials: materials.to_vec() })
    }
}

impl Mesh {
    pub fn triangles(&self) -> usize {
        self.primitives.iter().map(Primitive::triangles).sum()
    }

    pub fn vertices(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.positions.len()).sum()
    }

    /// The box around the vertices.
    pub fn extent(&self) -> Aabb<Vec3> {
        let of = |primitive: &Primitive| {
            let [min, max] = stream::extremes(bytemuck::cast_slice(&primitive.positions), 3);
            Aabb { min: Vec3::from_slice(&min), max: Vec3::from_slice(&max) }
        };
        self.primitives.iter().map(of).collect()
    }
}
