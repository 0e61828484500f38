//! Art in memory, as the importer hands it to the other stages.

mod image;
mod material;
mod primitive;

pub use image::{Image, Pixels};
pub use material::{Material, Texture};
pub use primitive::{Attribute, Primitive};

use bake_bundle::{Hash, stream};
use glam::{DAffine3, DVec3, Vec3};
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Everything imported for one `[pack]`.
#[derive(Clone, Debug, Default)]
pub struct Pack {
    /// Names are unique.
    pub variants: Vec<Variant>,
    /// What the source files say of their makers.
    pub credits: Vec<Credit>,
    /// What the artist should know: each thing that was changed or left out, with its file.
    pub notes: Vec<String>,
}

/// One plant or prop, in metres around its ground pivot.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// Without the pack's name.
    pub name: String,
    /// Other names that mean it and no other variant: those of its nodes as they are, and of a file that
    /// holds nothing else.
    pub aliases: BTreeSet<String>,
    /// The full mesh, then the artist's own LODs if there are any.
    pub lods: Vec<Mesh>,
    /// What the primitives' `material` indexes.
    pub materials: Vec<Arc<Material>>,
    /// Where the source scene shows it: variant space to world. May mirror or shear.
    pub placements: Vec<DAffine3>,
    /// The linear tint of each placement.
    pub tints: Vec<Vec3>,
    /// For each mesh that LOD 0 was made from: the box around it in its own space, and the transform from
    /// there to the variant's.
    pub source_meshes: Vec<([DVec3; 2], DAffine3)>,
    /// The extras of its node.
    pub extras: Option<Value>,
    /// The source files that hold its geometry.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each material and mode, unless only some parts have normals or tangents. None is empty.
    pub primitives: Vec<Primitive>,
    pub extras: Option<Value>,
}

/// A source file's own statement of who made it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Credit {
    pub file: String,
    pub title: Option<String>,
    pub author: Option<String>,
    pub licence: Option<String>,
    pub copyright: Option<String>,
    pub source: Option<String>,
}

impl Mesh {
    pub fn triangles(&self) -> usize {
        self.primitives.iter().map(Primitive::triangles).sum()
    }

    pub fn vertices(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.positions.len()).sum()
    }

    /// Covers everything but the extras.
    pub fn hash(&self) -> Hash {
        Hash::of_parts(self.primitives.iter().map(Primitive::hash))
    }

    /// The least and greatest corner of the box around the vertices.
    pub fn extent(&self) -> [Vec3; 2] {
        let corners = self.primitives.iter().map(|primitive| {
            stream::extremes(bytemuck::cast_slice(&primitive.positions), 3)
                .map(|corner| Vec3::from_slice(&corner))
        });
        corners
            .fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |all, one| [all[0].min(one[0]), all[1].max(one[1])])
    }
}

impl Variant {
    /// Covers the vertices, indices and material slots of every LOD, and nothing else.
    pub fn geometry_hash(&self) -> Hash {
        Hash::of_parts(self.lods.iter().map(Mesh::hash))
    }
}
