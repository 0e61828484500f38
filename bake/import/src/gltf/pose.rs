//! Skins, morph targets and animation: refused, or frozen in the default pose.

use super::nodes::{self, Tree};
use super::{GltfFile, label};
use crate::limits;
use crate::model::{Attribute, Primitive};
use bake_build::{Error, Result};
use bake_bundle::gltf::{Attributes, Document};
use bake_bundle::{Malformed, item};
use bytemuck::cast_slice_mut;
use glam::{DAffine3, DMat3, DVec3, Mat4, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// A mesh of the document, as one or more nodes show it.
pub struct Pose {
    pub mesh: usize,
    /// Of the morph targets.
    pub weights: Vec<f32>,
    pub skin: Option<Arc<Skin>>,
}

pub struct Skin {
    /// A point near the mesh, which its vertices are kept around so that they stay precise.
    origin: DVec3,
    /// From the mesh to the world, less `origin`.
    joints: Vec<DAffine3>,
}

pub fn refuse_motion(document: &Document, tree: &Tree) -> Result<()> {
    let mut shown = tree.sources.iter().flatten().map(|&index| (index, &document.nodes[index]));
    let skinned = shown.find(|(_, node)| node.skin.is_some() && node.mesh.is_some());
    let is_morphed = |mesh: &bake_bundle::gltf::Mesh| mesh.primitives.iter().any(|p| !p.targets.is_empty());
    let morphed = document.meshes.iter().enumerate().find(|(_, mesh)| is_morphed(mesh));
    let animation =
        document.animations.iter().enumerate().find(|(_, animation)| !animation.channels.is_empty());
    let cause = match (skinned, morphed, animation) {
        (Some((index, node)), ..) => format!("node `{}` has a skin", label(&node.name, index)),
        (_, Some((index, mesh)), _) => format!("mesh `{}` has morph targets", label(&mesh.name, index)),
        (.., Some((index, animation))) => format!("it has the animation `{}`", label(&animation.name, index)),
        _ => return Ok(()),
    };
    Err(crate::scene::moves(cause))
}

/// The distinct poses that `tree` shows. Its nodes' `mesh` becomes an index of them.
pub fn of_nodes(file: &GltfFile, tree: &mut Tree) -> Result<Vec<Pose>> {
    let document = file.document;
    let (mut poses, mut known) = (Vec::<Pose>::new(), rustc_hash::FxHashMap::default());
    let (mut skins, mut worlds) = (HashMap::new(), None);
    for (node, source) in tree.nodes.iter_mut().zip(&tree.sources) {
        let Some(mesh) = node.mesh else { continue };
        let (source, defaults) = (source.map(|i| &document.nodes[i]), item(&document.meshes, mesh, "mesh")?);
        let weights = source.map(|node| &node.weights).filter(|w| !w.is_empty()).unwrap_or(&defaults.weights);
        let has_joints = || defaults.primitives.iter().any(|p| p.attributes.contains_key("JOINTS_0"));
        let skin = source.and_then(|node| node.skin).filter(|_| has_joints());
        if let Some(index) = skin.filter(|index| !skins.contains_key(index)) {
            let worlds =
                worlds.get_or_insert_with(|| world_transforms(document)).as_ref().map_err(Error::clone)?;
            skins.insert(index, Arc::new(read_skin(file, index, worlds)?));
        }
        // Comparing empty slices, with their dangling pointers, takes a slow path in `memcmp`.
        let key = (mesh, skin, (!weights.is_empty()).then(|| bytemuck::cast_slice::<_, u32>(weights)));
        let skin = skin.map(|index| skins[&index].clone());
        // Only its joints move a skinned mesh, not its own node.
        skin.iter().for_each(|skin| node.transform = DAffine3::from_translation(skin.origin));
        node.mesh = Some(*known.entry(key).or_insert_with(|| {
            poses.push(Pose { mesh, weights: weights.clone(), skin });
            poses.len() - 1
        }));
    }
    Ok(poses)
}

/// Joints may lie outside the scene.
fn world_transforms(document: &Document) -> Result<HashMap<usize, DAffine3>> {
    let Tree { nodes, sources } = nodes::whole(document)?;
    Ok(sources.into_iter().flatten().zip(nodes.iter().map(|node| node.transform)).collect())
}

fn read_skin(file: &GltfFile, index: usize, worlds: &HashMap<usize, DAffine3>) -> Result<Skin> {
    let skin = item(&file.document.skins, index, "skin")?;
    let damaged = |cause: &str| Malformed(format!("skin {index}: {cause}"));
    let stated = skin.inverse_bind_matrices.and_then(|accessor| file.document.accessors.get(accessor));
    limits::check(stated.map_or(0, |accessor| accessor.count), limits::JOINTS, "joints in a skin")?;
    let binds = skin.inverse_bind_matrices.map(|accessor| file.data.floats(accessor)).transpose()?;
    let joint = |(slot, node): (usize, &usize)| {
        let world = *worlds.get(node).ok_or_else(|| damaged("a joint does not exist"))?;
        let Some(binds) = &binds else { return Ok(world) };
        let bind = binds.as_chunks().0.get(slot).ok_or_else(|| damaged("it has too few bind matrices"))?;
        Ok(world * DAffine3::from_mat4(Mat4::from_cols_array(bind).as_dmat4()))
    };
    let mut joints = skin.joints.iter().enumerate().map(joint).collect::<Result<Vec<_>, Malformed>>()?;
    let origin = worlds[skin.joints.first().ok_or_else(|| damaged("it has no joints"))?].translation;
    joints.iter_mut().for_each(|joint| joint.translation -= origin);
    Ok(Skin { origin, joints })
}

impl Pose {
    /// Moves the vertices, and takes their joints and weights away.
    pub fn apply(&self, file: &GltfFile, targets: &[Attributes], vertices: &mut Primitive) -> Result<()> {
        for (target, &weight) in targets.iter().zip(&self.weights).filter(|&(_, &weight)| weight != 0.0) {
            for (name, &accessor) in target {
                morph(vertices, name, &file.data.floats(accessor)?, weight)?;
            }
        }
        let mut influences = Vec::new();
        for set in 0..limits::ATTRIBUTES {
            let mut take = |kind: &str| vertices.attributes.remove(&format!("{kind}_{set}"));
            let (Some(joints), Some(weights)) = (take("JOINTS"), take("WEIGHTS")) else { break };
            influences.push((joints, weights));
        }
        vertices.attributes.retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
        self.skin.iter().try_for_each(|skin| skin.apply(&influences, vertices))
    }
}

fn morph(vertices: &mut Primitive, name: &str, deltas: &[f32], weight: f32) -> Result<()> {
    let count = vertices.positions.len();
    let (values, width): (&mut [f32], _) = match vertices.attributes.get_mut(name) {
        Some(Attribute { values, width }) => (values, *width),
        None if name == "POSITION" => (cast_slice_mut(&mut vertices.positions), 3),
        None => return Ok(()),
    };
    // A tangent's delta has no sign, and a colour's may have no alpha.
    let Some(moved) = (1..=width).find(|moved| moved * count == deltas.len()) else {
        return Err(Malformed(format!("a morph target's `{name}` does not fit its {count} vertices")).into());
    };
    for (values, deltas) in values.chunks_exact_mut(width).zip(deltas.chunks_exact(moved)) {
        values.iter_mut().zip(deltas).for_each(|(value, delta)| *value += weight * delta);
    }
    Ok(())
}

impl Skin {
    fn apply(&self, influences: &[(Attribute, Attribute)], vertices: &mut Primitive) -> Result<()> {
        for vertex in 0..vertices.positions.len() {
            let pairs = influences
                .iter()
                .flat_map(|(joints, weights)| joints.get(vertex).iter().zip(weights.get(vertex)));
            let (mut matrix, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
            for (&joint, &weight) in pairs.filter(|&(_, &weight)| weight > 0.0) {
                let (joint, weight) = (item(&self.joints, joint as usize, "joint")?, f64::from(weight));
                matrix += joint.matrix3 * weight;
                translation += joint.translation * weight;
                total += weight;
            }
            // Weights should sum to 1. As in three.js, a vertex without any follows the first joint.
            let blend = DAffine3::from_mat3_translation(matrix / total, translation / total);
            let blend = if total > 0.0 { blend } else { self.joints[0] };
            let position = &mut vertices.positions[vertex];
            *position = blend.transform_point3(position.as_dvec3()).as_vec3();
            for (name, matrix) in
                [("NORMAL", blend.matrix3.inverse().transpose()), ("TANGENT", blend.matrix3)]
            {
                let Some(Attribute { width, values }) = vertices.attributes.get_mut(name) else { continue };
                let slot = &mut values[vertex * *width..];
                (matrix * Vec3::from_slice(slot).as_dvec3())
                    .normalize_or_zero()
                    .as_vec3()
                    .write_to_slice(slot);
            }
        }
        Ok(())
    }
}
