//! Scenes, nodes and meshes.

use super::Object;
use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::Value;
use std::collections::BTreeMap;

/// Accessors by attribute name.
pub type Attributes = BTreeMap<String, usize>;

constants!(
    /// How a primitive's indices are joined.
    Mode, "primitive mode" {
        Triangles = 4, Points = 0, Lines = 1, LineLoop = 2, LineStrip = 3, TriangleStrip = 5, TriangleFan = 6,
    }
);

objects! {
    struct Scene { name: Option<String>, nodes: Vec<usize>, extras: Option<Value> }

    struct Node {
        name: Option<String>,
        mesh: Option<usize>,
        children: Vec<usize>,
        matrix: Option<Box<[f64; 16]>>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        skin: Option<usize>,
        weights: Vec<f32>,
        extensions: NodeExtensions,
        extras: Option<Value>,
    }

    struct NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Option<Visibility>,
    }

    struct Visibility { visible: Option<bool> }

    struct Instancing { attributes: Attributes }

    struct Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32>, extras: Option<Value> }

    struct Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Mode,
        targets: Vec<Attributes>,
        extensions: Object,
        extras: Option<Value>,
    }

    struct Skin { inverse_bind_matrices: Option<usize>, joints: Vec<usize> }

    struct Animation { name: Option<String>, channels: Vec<Value> }
}

impl Node {
    /// The transform from this node's space to its parent's.
    pub fn transform(&self) -> DAffine3 {
        if let Some(matrix) = &self.matrix {
            return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
        }
        // Exporters round quaternions, and one that is not of unit length would scale the mesh.
        let rotation = self.rotation.map(DQuat::from_array).filter(|q| q.length_squared() > 0.0);
        DAffine3::from_scale_rotation_translation(
            self.scale.map_or(DVec3::ONE, DVec3::from),
            rotation.map_or(DQuat::IDENTITY, DQuat::normalize),
            self.translation.map_or(DVec3::ZERO, DVec3::from),
        )
    }
}
