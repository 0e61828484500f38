//! Art in memory, as the importer hands it to the other stages.

mod material;
mod primitive;

pub use material::{Image, Material, Pixels, Texture};
pub use primitive::{Attribute, Primitive};

use bake_bundle::Hash;
use glam::{DAffine3, Vec3};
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
    /// The full mesh, then the artist's own LODs if there are any.
    pub lods: Vec<Mesh>,
    /// What the primitives' `material` indexes.
    pub materials: Vec<Arc<Material>>,
    /// Where the source scene shows it: variant space to world. May mirror or shear.
    pub placements: Vec<DAffine3>,
    /// The extras of its node.
    pub extras: Option<Value>,
    /// The source files that hold its geometry.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each material and mode; none is empty.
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

    /// The least and greatest corner of the box around the vertices.
    pub fn extent(&self) -> [Vec3; 2] {
        let positions = self.primitives.iter().flat_map(|primitive| &primitive.positions);
        positions.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[least, most], &p| [least.min(p), most.max(p)])
    }
}

impl Variant {
    /// Covers the vertices, indices and material slots of every LOD, and nothing else.
    pub fn geometry_hash(&self) -> Hash {
        Hash::of_parts(
            self.lods.iter().map(|mesh| Hash::of_parts(mesh.primitives.iter().map(Primitive::hash))),
        )
    }
}
