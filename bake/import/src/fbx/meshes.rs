//! Decodes the meshes that an FBX shows.

use super::nodes::Tree;
use super::{affine, motion, vector};
use crate::model::{Attribute, Mesh, Primitive};
use crate::scene::SourceMesh;
use crate::{limits, phong, polygons, repair};
use bake_build::Result;
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Stands for the material of faces that have none.
pub const NO_MATERIAL: usize = usize::MAX;

/// Gives the nodes of `tree` their meshes. Materials are still indices of the file.
pub fn read(tree: &mut Tree, stored_bytes: usize, notes: &mut BTreeSet<String>) -> Result<Vec<SourceMesh>> {
    let (mut distinct, mut known, mut bytes) = (Vec::new(), FxHashMap::default(), 0usize);
    for (index, node, mesh) in tree.meshes().collect::<Vec<_>>() {
        let is_skinned = motion::skin(mesh).is_some();
        if is_skinned {
            // Only its joints move a skinned mesh. Its vertices are kept around its node, to stay precise.
            tree.nodes[index].transform = DAffine3::from_translation(tree.nodes[index].transform.translation);
        }
        // Instances share a mesh, unless they give it other materials or another pivot.
        let materials: Vec<_> = node.materials.iter().map(|material| material.element.typed_id).collect();
        let pivot = affine(&node.geometry_to_node).to_cols_array().map(f64::to_bits);
        let key = (mesh.element.typed_id, materials, pivot, is_skinned.then_some(index));
        tree.nodes[index].mesh = Some(*known.entry(key).or_insert_with(|| {
            let floats = 6 + 2 * mesh.uv_sets.len() + 4 * mesh.color_sets.len();
            bytes = bytes.saturating_add(mesh.num_indices.max(mesh.num_vertices).saturating_mul(4 * floats));
            distinct.push((node, mesh));
            distinct.len() - 1
        }));
    }
    limits::check(bytes, limits::decoded_bytes(stored_bytes), "bytes of geometry once decoded")?;
    let read = |(node, mesh): (&ufbx::Node, &ufbx::Mesh)| {
        let name = if mesh.element.name.is_empty() { &node.element.name } else { &mesh.element.name };
        let primitives =
            primitives(node, mesh, notes).map_err(|error| error.item(format!("mesh `{name}`")))?;
        Ok(SourceMesh::new(name.to_string(), Mesh { primitives, ..Mesh::default() }))
    };
    distinct.into_iter().map(read).collect()
}

/// One for each material. Loose edges and points are left out, as engines leave them out.
fn primitives(node: &ufbx::Node, mesh: &ufbx::Mesh, notes: &mut BTreeSet<String>) -> Result<Vec<Primitive>> {
    limits::check(mesh.num_vertices, limits::VERTICES, "vertices")?;
    limits::check(2 + mesh.uv_sets.len() + mesh.color_sets.len(), limits::ATTRIBUTES, "vertex attributes")?;
    let corners = corners(node, mesh);
    let vertices = first_equal(&corners);
    let mut triangles = BTreeMap::<usize, Vec<u32>>::new();
    for (index, face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        limits::check(face.num_indices as usize, limits::CORNERS, "corners in one face")?;
        let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
        let material =
            node.materials.get(slot).map_or(NO_MATERIAL, |material| material.element.typed_id as usize);
        let face =
            vertices.get(face.index_begin as usize..).and_then(|rest| rest.get(..face.num_indices as usize));
        polygons::triangulate(
            face.unwrap_or_default(),
            &corners.positions,
            triangles.entry(material).or_default(),
        );
    }
    let applied = motion::skin(mesh).map_or(&node.geometry_to_node, |_| &node.geometry_to_world);
    let is_mirrored = affine(applied).matrix3.determinant() < 0.0;
    let primitive = |(material, mut indices): (usize, Vec<u32>)| {
        if is_mirrored {
            indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
        let mut primitive = Primitive { material, ..corners.subset(&indices) };
        repair::values(&mut primitive, notes).map(|()| primitive)
    };
    triangles.into_iter().filter(|(_, indices)| !indices.is_empty()).map(primitive).collect()
}

/// A vertex for each corner of each face, in the node's space.
fn corners(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Primitive {
    let count = mesh.vertex_indices.len();
    let (shaped, normals) = (motion::shaped(mesh), &mesh.vertex_normal);
    let mut positions: Vec<DVec3> = each(&shaped, &mesh.vertex_indices, count).collect();
    let mut normals: Option<Vec<DVec3>> =
        normals.exists.then(|| each(&normals.values, &normals.indices, count).map(vector).collect());
    let skin = motion::skinned(node, mesh);
    if let Some(skin) = &skin {
        let origin = affine(&node.node_to_world).translation;
        for (corner, joints) in each(skin, &mesh.vertex_indices, count).enumerate() {
            positions[corner] = joints.transform_point3(positions[corner]) - origin;
            if let Some(normals) = &mut normals {
                normals[corner] = joints.matrix3.inverse().transpose() * normals[corner];
            }
        }
    }
    // A pivot may be far from the vertices, so it is taken off before they are rounded.
    let pivot = if skin.is_some() { DAffine3::IDENTITY } else { affine(&node.geometry_to_node) };
    let positions = positions.iter().map(|&position| pivot.transform_point3(position).as_vec3()).collect();
    let mut corners = Primitive { positions, ..Primitive::default() };
    let mut add = |name: String, width, values| corners.attributes.insert(name, Attribute { width, values });
    if let Some(normals) = normals {
        let turn = pivot.matrix3.inverse().transpose();
        let turned = normals.iter().map(|&normal| (turn * normal).normalize_or_zero().as_vec3());
        add("NORMAL".into(), 3, turned.flat_map(<[f32; 3]>::from).collect());
    }
    for (set, uvs) in mesh.uv_sets.iter().map(|set| &set.vertex_uv).enumerate() {
        // FBX counts V from the bottom of a picture.
        let uvs = each(&uvs.values, &uvs.indices, count).flat_map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]);
        add(format!("TEXCOORD_{set}"), 2, uvs.collect());
    }
    let sets = mesh.color_sets.iter().map(|set| &set.vertex_color);
    // Modelling tools fill a set that nobody has painted with black.
    let painted = sets.filter(|set| set.values.iter().any(|color| color.x.max(color.y).max(color.z) > 0.0));
    for (set, colors) in painted.enumerate() {
        let colors = || each(&colors.values, &colors.indices, count);
        let linear =
            colors().flat_map(|color| [color.x, color.y, color.z].map(|value| phong::linear(value as f32)));
        add(format!("COLOR_{set}"), 3, linear.collect());
        // In glTF it would be opacity. In FBX it is data for a shader, such as how far a branch blends in.
        if colors().any(|color| color.w < 1.0) {
            add(format!("_ALPHA_{set}"), 1, colors().map(|color| color.w as f32).collect());
        }
    }
    corners
}

/// The value of each of `count` corners.
fn each<'a, T: Copy + Default>(values: &'a [T], indices: &'a [u32], count: usize) -> impl Iterator<Item = T> {
    (0..count).map(|corner| {
        indices.get(corner).and_then(|&index| values.get(index as usize)).copied().unwrap_or_default()
    })
}

/// For each vertex, the first that has all of its values.
fn first_equal(vertices: &Primitive) -> Vec<u32> {
    let width = 3 + vertices.attributes.values().map(|attribute| attribute.width).sum::<usize>();
    let mut rows = Vec::with_capacity(width * vertices.positions.len());
    for (vertex, position) in vertices.positions.iter().map(|position| position.to_array()).enumerate() {
        let values =
            position.iter().chain(vertices.attributes.values().flat_map(|values| values.get(vertex)));
        rows.extend(values.map(|value| (value + 0.0).to_bits()));
    }
    let mut first = FxHashMap::default();
    rows.chunks(width).zip(0..).map(|(row, vertex)| *first.entry(row).or_insert(vertex)).collect()
}
