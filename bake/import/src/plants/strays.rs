//! Leaves out what a file holds and nobody is meant to see: collision meshes and stray edges.

use super::Plant;
use super::shells::corners;
use crate::model::Mesh;
use crate::names;
use crate::scene::{SourceMesh, SourceScene};
use bake_bundle::gltf::Mode;
use rayon::prelude::*;
use std::sync::Arc;

const LOOSE: &str = "stray edges and points among faces are left out";

/// Takes the mesh from each node that is named as one for an engine's physics, or lies in such a group. Those that
/// are `listed` stay.
pub fn drop_colliders(scene: &mut SourceScene, listed: &[String]) {
    let is_named = |node: usize| {
        let label = scene.label(node);
        names::is_collider(label) && !listed.iter().any(|name| name == label)
    };
    let mut is_collider: Vec<bool> =
        (0..scene.nodes.len()).into_par_iter().with_min_len(1024).map(is_named).collect();
    for (index, node) in scene.nodes.iter().enumerate() {
        // A mesh under a collider's mesh, or a named one in its group, is what the collider is for.
        let is_in_group = |parent: usize| is_collider[parent] && scene.nodes[parent].mesh.is_none();
        is_collider[index] |=
            node.parent.is_some_and(is_in_group) && names::merit(&node.name) < names::Merit::Part;
    }
    let with_mesh = || (0..scene.nodes.len()).filter(|&node| scene.nodes[node].mesh.is_some());
    let dropped: Vec<usize> = with_mesh().filter(|&node| is_collider[node]).collect();
    if !dropped.is_empty() && dropped.len() < with_mesh().count() {
        let names = names::listing(dropped.iter().map(|&node| scene.label(node)));
        scene.notes.insert(format!("collision meshes are left out: {names}"));
        dropped.into_iter().for_each(|node| scene.nodes[node].mesh = None);
    }
}

/// Takes the lines and points out of meshes that have more triangles. Modelling leaves them behind, and three.js
/// draws only one instance of a mesh that has any.
pub fn drop_loose_edges(scene: &mut SourceScene) {
    for source in &mut scene.meshes {
        if (1..source.mesh.triangles()).contains(&loose(&source.mesh)) {
            let mut mesh = Arc::unwrap_or_clone(std::mem::take(&mut source.mesh));
            mesh.primitives.retain(|primitive| primitive.mode == Mode::Triangles);
            *source = SourceMesh {
                is_quantized: source.is_quantized,
                ..SourceMesh::new(source.name.clone(), mesh)
            };
            scene.notes.insert(LOOSE.into());
        }
    }
}

/// Likewise for the parts of a plant that have no face, such as the curve that its trunk was made from.
pub fn drop_wires(scene: &mut SourceScene, plants: &mut [Plant]) {
    for plant in plants.iter_mut().filter(|plant| plant.parts.len() > 1) {
        let mesh = |part: usize| &*scene.meshes[scene.nodes[part].mesh.expect("a part has a mesh")].mesh;
        let triangles: usize = plant.parts.iter().map(|&part| mesh(part).triangles()).sum();
        let is_wire = |part: &mut usize| mesh(*part).triangles() == 0 && loose(mesh(*part)) < triangles;
        for wire in plant.parts.extract_if(.., is_wire).collect::<Vec<_>>() {
            scene.nodes[wire].mesh = None;
            scene.notes.insert(LOOSE.into());
        }
    }
}

fn loose(mesh: &Mesh) -> usize {
    let others = mesh.primitives.iter().filter(|primitive| primitive.mode != Mode::Triangles);
    others.map(|primitive| primitive.indices.len() / corners(primitive)).sum()
}
