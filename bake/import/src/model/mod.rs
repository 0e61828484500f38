//! Art as the importer hands it to the other stages.

mod image;
mod material;
mod mesh;
pub mod pieces;
mod primitive;
mod survey;

pub use image::{Home, Image, Pixels, picture_error, read_picture};
pub use material::{BackFaces, ColorUse, Material, Texture};
pub use mesh::{Mesh, Model};
pub use primitive::{Attribute, Primitive};
pub use survey::{Part, Sample, Survey};

use bake_build::{Stored, pod};
use bake_bundle::Aabb;
use bake_bundle::foot::Foot;
use glam::{DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Everything imported for one `[pack]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pack {
    /// Names are unique.
    pub variants: Vec<Variant>,
    /// What the source files say of their makers.
    pub credits: Vec<Credit>,
    /// What the artist should know: each thing that was changed or left out, with its file.
    pub notes: Vec<String>,
    /// The `scale` that it seems to need, if its size cannot be in metres.
    pub likely_scale: Option<f64>,
}

/// One plant or prop, in metres around its ground pivot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    /// Without the pack's name.
    pub name: String,
    /// Other names that mean it and no other variant: those of its nodes as they are, and of a file that
    /// holds nothing else.
    pub aliases: BTreeSet<String>,
    /// Names that may mean other variants too: those of its file, or of the mesh that it was cut from.
    pub groups: BTreeSet<String>,
    /// The full mesh, then the artist's own LODs if there are any.
    pub lods: Vec<Stored<Mesh>>,
    /// Of each LOD.
    pub triangles: Vec<u64>,
    /// The box around LOD 0.
    pub extent: Aabb<Vec3>,
    pub foot: Foot,
    /// The material of each primitive of LOD 0.
    pub primitive_materials: Vec<usize>,
    /// What the primitives' `material` indexes.
    pub materials: Vec<Arc<Material>>,
    pub survey: Survey,
    pub in_source: Stored<InSource>,
    /// The extras of its node.
    pub extras: Option<Value>,
}

/// How a variant's source scene shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InSource {
    /// For each copy: variant space to world. May mirror or shear.
    #[serde(with = "pod")]
    pub placements: Vec<DAffine3>,
    /// The linear tint of each copy.
    #[serde(with = "pod")]
    pub tints: Vec<Vec3>,
    /// For each mesh that LOD 0 was made from: the box around it in its own space, and the transform from
    /// there to the variant's.
    pub meshes: Vec<(Aabb<DVec3>, DAffine3)>,
}

/// A source file's own statement of who made it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Credit {
    pub file: String,
    pub title: Option<String>,
    pub author: Option<String>,
    pub licence: Option<String>,
    pub copyright: Option<String>,
    pub source: Option<String>,
}

impl Variant {
    /// Its materials, for an action that renders it.
    pub fn appearance(&self) -> Vec<Material> {
        self.materials.iter().map(|material| material.appearance()).collect()
    }
}
