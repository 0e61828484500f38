//! Skins, blend shapes and animation: refused, or frozen in the pose that the file was saved in.

use super::nodes::Tree;
use super::{affine, vector};
use crate::scene::moves;
use bake_build::Result;
use glam::{DAffine3, DVec3};
use std::collections::HashSet;

/// Exporters that sample a take write rounding noise even where nothing moves.
const STILL: f64 = 1e-3;

pub fn refuse(fbx: &ufbx::Scene, tree: &Tree) -> Result<()> {
    let mut carries_mesh = HashSet::new();
    for (index, node, mesh) in tree.meshes() {
        let name = &node.element.name;
        if skin(mesh).is_some() {
            return Err(moves(format!("node `{name}` has a skin")));
        } else if mesh.blend_deformers.iter().any(|deformer| !deformer.channels.is_empty()) {
            return Err(moves(format!("node `{name}` has blend shapes")));
        } else if !mesh.cache_deformers.is_empty() {
            return Err(moves(format!("node `{name}` has a vertex cache")));
        }
        let mut line = std::iter::successors(Some(index), |&index| tree.nodes[index].parent);
        line.all(|index| carries_mesh.insert(tree.sources[index].element.element_id));
    }
    // Nearly every file has a take, and most takes are empty, or turn a camera.
    let is_moving = |curve: &ufbx::AnimCurve| curve.max_value - curve.min_value > STILL;
    let moves_mesh = |layer: &ufbx::AnimLayer| {
        let mut properties =
            layer.anim_props.iter().filter(|property| property.prop_name.starts_with("Lcl "));
        properties.any(|property| {
            carries_mesh.contains(&property.element.element_id)
                && property.anim_value.curves.iter().flatten().any(|curve| is_moving(curve))
        })
    };
    let layers: HashSet<_> = fbx
        .anim_layers
        .iter()
        .filter(|layer| moves_mesh(layer))
        .map(|layer| layer.element.typed_id)
        .collect();
    let mut takes = fbx.anim_stacks.iter();
    match takes.find(|take| take.layers.iter().any(|layer| layers.contains(&layer.element.typed_id))) {
        Some(take) => Err(moves(format!("it has the animation `{}`", take.element.name))),
        None => Ok(()),
    }
}

pub fn skin(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    let is_bound =
        |skin: &&ufbx::SkinDeformer| !skin.weights.is_empty() && skin.vertices.len() >= mesh.vertices.len();
    mesh.skin_deformers.iter().map(|skin| &**skin).find(is_bound)
}

/// The positions of a mesh's vertices, with its blend shapes at their weights.
pub fn shaped(mesh: &ufbx::Mesh) -> Vec<DVec3> {
    let mut vertices = mesh.vertices.to_vec();
    mesh.blend_deformers.iter().for_each(|shapes| ufbx::add_blend_vertex_offsets(shapes, &mut vertices, 1.0));
    vertices.into_iter().map(vector).collect()
}

/// For each vertex of a skinned mesh: its transform to the world.
pub fn skinned(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Option<Vec<DAffine3>> {
    let skin = skin(mesh)?;
    let of = |vertex| affine(&ufbx::get_skin_vertex_matrix(skin, vertex, &node.geometry_to_world));
    Some((0..mesh.vertices.len()).map(of).collect())
}
