//! Finds the space in which the one mesh of a plant's copies is kept.

use super::limits;
use super::names;
use super::plants::{Copies, Plant, frame};
use super::scene::SourceScene;
use crate::model::{Material, Mesh, Primitive};
use bake_build::{Blob, Result};
use bake_bundle::Aabb;
use bake_bundle::gltf::AlphaMode;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A plant at one level of detail, and everywhere that its file shows it. One of those, its model, gives the
/// vertices.
pub struct SourcePlant {
    pub file: String,
    pub blobs: Arc<[Blob]>,
    pub stem: String,
    /// Whether its file holds no other plant at this level.
    pub is_alone: bool,
    pub name: String,
    /// The names of its nodes as they are in the file.
    pub aliases: BTreeSet<String>,
    /// Names that it may share with other plants.
    pub groups: BTreeSet<String>,
    pub level: u8,
    pub parts: Vec<MeshUse>,
    /// The model's origins that may be its pivot, best first.
    pub origins: [DVec3; 2],
    /// Whether it was cut from a mesh of several plants, whose origins those are.
    pub is_cut: bool,
    pub bounds: Aabb<DVec3>,
    /// Turns the model, as it stands in the world, into the variant's space.
    pub straighten: DMat3,
    /// For each repeat, what moves the model there.
    pub repeats: Vec<DAffine3>,
    /// For each repeat.
    pub tints: Vec<Vec3>,
    pub extras: Option<Value>,
}

#[derive(Clone)]
pub struct MeshUse {
    pub mesh: Arc<Mesh>,
    pub materials: Arc<[Arc<Material>]>,
    /// Around the mesh, in its own space.
    pub bounds: Aabb<DVec3>,
    /// From the mesh to the world.
    pub transform: DAffine3,
    /// Whether it belongs to every level of detail.
    pub is_common: bool,
}

impl MeshUse {
    pub fn has_foliage(&self) -> bool {
        self.mesh.primitives.iter().any(|p| self.materials[p.material].gltf.alpha_mode != AlphaMode::Opaque)
    }
}

/// Takes the meshes out of `scene`.
pub fn gather(scene: &mut SourceScene, found: Vec<Copies>) -> Result<Vec<SourcePlant>> {
    check_size(scene, &found)?;

    let (materials, mut notes) = (scene.materials.as_slice().into(), Vec::new());
    let mut shapes: Vec<_> = found.par_iter().map(|copies| shape(scene, copies, &materials)).collect();
    for (shape, Copies { plants: group, .. }) in shapes.iter_mut().zip(&found) {
        if !gather_extras(scene, group, &mut shape.extras) {
            notes.push(format!("the nodes of `{}` have different extras; the first are kept", shape.name));
        }
        if group.iter().any(|plant| tint(scene, plant).is_none()) {
            notes.push(format!(
                "the parts of `{}` have different instance colours, which are left out",
                shape.name
            ));
        }
    }
    scene.notes.extend(notes);
    scene.meshes.clear();
    Ok(shapes)
}

/// A variant holds a copy of a mesh for each of its parts, so a small file can ask for a great deal.
fn check_size(scene: &SourceScene, found: &[Copies]) -> Result<()> {
    let total = |size: fn(&Mesh) -> usize| {
        let sizes: Vec<usize> = scene.meshes.iter().map(|source| size(&source.mesh)).collect();
        let meshes = found.iter().flat_map(|copies| copies.plants[0].meshes(scene));
        meshes.map(|mesh| sizes[mesh]).sum()
    };
    limits::check(total(Mesh::vertices), limits::VERTICES, "vertices")?;
    let bytes = total(|mesh| mesh.primitives.iter().map(Primitive::bytes).sum());
    limits::check(
        bytes,
        limits::decoded_bytes(scene.stored_bytes),
        "bytes of geometry once its parts are merged",
    )
}

fn shape(scene: &SourceScene, copies: &Copies, materials: &Arc<[Arc<Material>]>) -> SourcePlant {
    let group = &copies.plants;
    let frames: Vec<DAffine3> = group.iter().map(|plant| frame(scene, plant)).collect();
    let chosen = frames.iter().position(|frame| frame.matrix3.determinant() > 0.0).unwrap_or(0);
    let (model, undo) = (&group[chosen], frames[chosen].inverse());
    let mut repeats: Vec<DAffine3> = frames.iter().map(|&frame| frame * undo).collect();
    repeats[chosen] = DAffine3::IDENTITY;

    let source = |node: &usize| &scene.meshes[scene.nodes[*node].mesh.expect("a part has a mesh")];
    let has_levels = model.parts.iter().any(|&part| scene.nodes[part].lod.is_some());
    let part = |node: &usize| MeshUse {
        mesh: source(node).mesh.clone(),
        bounds: source(node).bounds,
        materials: materials.clone(),
        transform: scene.nodes[*node].transform,
        is_common: has_levels && scene.nodes[*node].lod.is_none(),
    };
    let lowest =
        model.parts.iter().min_by(|&&a, &&b| scene.bounds(a).min.y.total_cmp(&scene.bounds(b).min.y));

    SourcePlant {
        file: scene.file.clone(),
        blobs: scene.blobs.as_slice().into(),
        stem: names::without_lod(scene.stem()),
        is_alone: copies.is_alone,
        aliases: copies.aliases.clone(),
        groups: copies.groups.clone(),
        is_cut: model.cut.is_some(),
        level: model.level,
        parts: model.parts.iter().map(part).collect(),
        origins: [model.anchor, *lowest.unwrap_or(&model.anchor)].map(|node| scene.artists_origin(node)),
        bounds: model.bounds(scene),
        straighten: super::pivot::straighten(frames[chosen].matrix3, &repeats),
        repeats,
        tints: group.iter().map(|plant| tint(scene, plant).unwrap_or(Vec3::ONE)).collect(),
        extras: None,
        name: copies.name.clone(),
    }
}

/// An instance has one tint, so there is none for a plant whose parts disagree.
fn tint(scene: &SourceScene, plant: &Plant) -> Option<Vec3> {
    let mut tints = plant.parts.iter().map(|&part| scene.nodes[part].tint.unwrap_or(Vec3::ONE));
    tints.next().filter(|&first| tints.all(|tint| tint == first))
}

/// Joins the extras of the first plant's nodes in `all`. False if that does not cover the whole group's.
fn gather_extras(scene: &SourceScene, group: &[Plant], all: &mut Option<Value>) -> bool {
    let mut each = group.iter().map(|plant| {
        let nodes = std::iter::once(&plant.anchor).chain(&plant.parts);
        nodes.filter_map(|&node| scene.nodes[node].extras.as_deref())
    });
    let first: Vec<&Value> = each.next().into_iter().flatten().collect();
    let conflicts = first.iter().filter(|more| !crate::extras::add_extras(all, more)).count();
    // A group that is no plant has no node in the bundle, so its extras go to the plants under it.
    let groups = std::iter::successors(scene.nodes[group[0].anchor].parent, |&node| scene.nodes[node].parent);
    let inherited = groups.filter(|&node| scene.nodes[node].mesh.is_none());
    for extras in inherited.filter_map(|node| scene.nodes[node].extras.as_deref()) {
        crate::extras::add_extras(all, extras);
    }
    conflicts == 0 && each.flatten().all(|extras| first.contains(&extras))
}
