//! One source file in memory, whatever its format.

use super::limits;
use crate::model::{Credit, Material, Mesh};
use crate::{ImportSettings, Up};
use bake_build::{Blob, Error, Result, SourceFile};
use bake_bundle::Aabb;
use glam::{DAffine3, DMat3, DVec3};
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

#[derive(Default)]
pub struct SourceScene {
    pub file: String,
    /// What the file is called, if that is not its own name: see [`crate::file_title`].
    pub title: Option<String>,
    /// The size of the file and its buffers.
    pub stored_bytes: usize,
    /// The file and its buffers, which its geometry comes from.
    pub blobs: Vec<Blob>,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub meshes: Vec<SourceMesh>,
    /// What the primitives' `material` indexes.
    pub materials: Vec<Arc<Material>>,
    pub credit: Credit,
    /// What was changed or left out.
    pub notes: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Node {
    /// Empty if it has none.
    pub name: String,
    pub parent: Option<usize>,
    /// From the node's space to the world's.
    pub transform: DAffine3,
    pub mesh: Option<usize>,
    pub extras: Option<Arc<Value>>,
    /// For an instance: its `_COLOR_0`.
    pub tint: Option<glam::Vec3>,
    /// The level of detail that it is marked as, once plants have been found.
    pub lod: Option<u8>,
}

pub struct SourceMesh {
    pub name: String,
    /// Shared, so that the last variant to use it takes it without a copy.
    pub mesh: Arc<Mesh>,
    pub bounds: Aabb<DVec3>,
    /// Whether its positions were stored as integers.
    pub is_quantized: bool,
}

impl SourceMesh {
    pub fn new(name: String, mesh: Mesh) -> Self {
        let [min, max] = mesh.extent().corners().map(|corner| corner.as_dvec3());
        Self { name, mesh: Arc::new(mesh), bounds: Aabb { min, max }, is_quantized: false }
    }
}

impl SourceScene {
    /// An empty one, for a file that holds all of its own geometry.
    pub fn of_file(SourceFile { path, blob }: &SourceFile) -> Self {
        let (stored_bytes, credit) = (blob.size as usize, Credit { file: path.into(), ..Credit::default() });
        Self { file: path.into(), stored_bytes, blobs: vec![*blob], credit, ..Self::default() }
    }

    /// What the file is called.
    pub fn stem(&self) -> &str {
        self.title.as_deref().unwrap_or(self.file_stem())
    }

    /// The file's name without its folder and extension.
    pub fn file_stem(&self) -> &str {
        bake_build::sources::paths::stem(&self.file)
    }

    /// The world box of a node's own mesh.
    pub fn bounds(&self, node: usize) -> Aabb<DVec3> {
        let Node { mesh, transform, .. } = &self.nodes[node];
        mesh.map_or(Aabb::<DVec3>::EMPTY, |mesh| self.meshes[mesh].bounds.transformed(transform))
    }

    /// The node's name, or failing that its mesh's.
    pub fn label(&self, node: usize) -> &str {
        match &self.nodes[node] {
            Node { name, mesh: Some(mesh), .. } if name.is_empty() => &self.meshes[*mesh].name,
            Node { name, .. } => name,
        }
    }

    /// `Oak` for a node that Sketchfab split off it by material, and named `Oak_Bark_0`.
    pub fn material_split(&self, node: usize) -> Option<&str> {
        let Node { name, mesh, parent, .. } = &self.nodes[node];
        let named = name.strip_suffix("_0")?;
        let material = &self.materials[self.meshes[(*mesh)?].mesh.primitives.first()?.material];
        // It renames some materials afterwards, but keeps the object as the parent.
        let of_parent = || {
            let object = self.nodes[(*parent)?].name.as_str();
            named.strip_prefix(object)?.starts_with('_').then_some(object)
        };
        let object = of_parent().or_else(|| named.strip_suffix(material.name())?.strip_suffix('_'));
        object.filter(|object| !object.is_empty())
    }

    /// The node's label as the artist wrote it.
    pub fn object_name(&self, node: usize) -> &str {
        let Node { name, mesh, parent, .. } = &self.nodes[node];
        // Sketchfab numbers the nodes of an uploaded glTF, and moves their meshes into children.
        let above = std::iter::successors(*parent, |&node| self.nodes[node].parent);
        let is_numbered = || above.take(8).any(|node| self.nodes[node].name == "GLTF_SceneRootNode");
        let numbered =
            name.rsplit_once('_').filter(|(_, number)| mesh.is_none() && number.parse::<u32>().is_ok());
        let plain = numbered.filter(|_| is_numbered()).map(|(name, _)| name);
        plain.or_else(|| self.material_split(node)).unwrap_or_else(|| self.label(node))
    }

    /// Where the artist put a node's origin. Quantizing a mesh moves that of its node, to a corner or the centre.
    pub fn artists_origin(&self, node: usize) -> DVec3 {
        let node = &self.nodes[node];
        let is_moved = node.mesh.is_some_and(|mesh| self.meshes[mesh].is_quantized);
        let witness = if is_moved { node.parent.map(|parent| &self.nodes[parent]) } else { Some(node) };
        witness.map_or(DVec3::ZERO, |node| node.transform.translation)
    }

    /// Numbers the materials that are in use from 0, and returns the number that each had.
    pub fn renumber_materials(&mut self) -> Vec<usize> {
        let (mut used, mut numbers) = (Vec::new(), HashMap::new());
        for primitive in
            self.meshes.iter_mut().flat_map(|source| &mut Arc::make_mut(&mut source.mesh).primitives)
        {
            let alternatives = primitive.alternatives.iter_mut().map(|(_, material)| material);
            for material in std::iter::once(&mut primitive.material).chain(alternatives) {
                *material = *numbers.entry(*material).or_insert_with(|| {
                    used.push(*material);
                    used.len() - 1
                });
            }
        }
        used
    }

    /// Brings the world to metres with Y up, and takes from each node a mesh that shows nothing.
    pub fn correct_axes(&mut self, settings: &ImportSettings) -> Result<()> {
        let turn = match settings.up {
            Up::Y => DMat3::IDENTITY,
            Up::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        };
        let correction = DAffine3::from_mat3(turn * settings.scale.map_or(1.0, |scale| scale.0));
        for node in &mut self.nodes {
            node.transform = correction * node.transform;
            let Some(source) = node.mesh.map(|mesh| &self.meshes[mesh]) else { continue };
            let Aabb { min, max } = source.bounds.transformed(&node.transform);
            if source.mesh.primitives.is_empty() || node.transform.matrix3 == DMat3::ZERO {
                self.notes
                    .insert(format!("mesh `{}` is left out where it is empty or of no size", source.name));
                node.mesh = None;
            } else if ![min, max, node.transform.translation].iter().all(|p| is_in_reach(*p)) {
                let cause =
                    format!("node `{}` reaches over {:e} m from the origin", node.name, limits::REACH);
                return Err(Error::new(cause).hint("check its position and scale, and those of its parents"));
            }
        }
        Ok(())
    }

    /// Points the nodes of equal meshes at the first of them: exporters write a copy for each duplicate.
    pub fn share_equal_meshes(&mut self) {
        let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, SourceMesh { mesh, bounds, .. }) in self.meshes.iter().enumerate() {
            let corners = [bounds.min, bounds.max].map(|corner| corner.to_array().map(f64::to_bits));
            alike.entry((corners, mesh.triangles())).or_default().push(index);
        }
        // Only meshes that look alike from outside are worth hashing.
        let mut first: Vec<usize> = (0..self.meshes.len()).collect();
        for indices in alike.values().filter(|indices| indices.len() > 1) {
            let mut by_hash = HashMap::new();
            for &index in indices {
                let mesh = &self.meshes[index].mesh;
                let earlier = *by_hash.entry(Blob::of_value(&**mesh)).or_insert(index);
                first[index] = earlier;
            }
        }
        self.nodes.iter_mut().for_each(|node| node.mesh = node.mesh.map(|mesh| first[mesh]));
    }
}

/// The refusal of a model that is skinned or animated.
pub fn moves(cause: String) -> Error {
    Error::new(format!("{cause}, and a bundle holds only still meshes"))
        .hint("to bake its default pose, set `freeze = true` on its pack in a manifest")
}

/// False for NaN too.
fn is_in_reach(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(limits::REACH)).all()
}

/// A node of a scene that is read for its placements alone.
#[derive(Clone, Debug)]
pub struct SceneNode {
    /// Empty if it has none.
    pub name: String,
    /// From the node's space to the world's.
    pub transform: DAffine3,
    pub parent: Option<usize>,
    /// The box around its mesh, in its own space, as the file states it.
    pub mesh_box: Option<Aabb<DVec3>>,
    /// Empty if it has no mesh, or that has no name.
    pub mesh_name: Arc<str>,
    /// Whether it only stands for its GPU instances, which are nodes of their own.
    pub is_template: bool,
}
