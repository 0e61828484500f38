//! glTF scenes whose nodes are named after variants, or hold their meshes. Of those only the boxes are read.

use super::meshes::{Meshes, is_same_box};
use super::names::Names;
use super::{MAX_VALUE, Placement, Read};
use bake_build::{Error, Result};
use bake_import::SceneNode;
use bake_import::model::InSource;
use glam::DAffine3;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

const MAX_LISTED: usize = 10;

/// `nodes` has parents before their children. `in_source` is by entry.
pub fn read(nodes: &[SceneNode], names: &Names, in_source: &[Option<Arc<InSource>>]) -> Result<Read> {
    let (mut placements, mut unknown) = (Vec::<Placement>::new(), BTreeSet::new());
    let parents: BTreeSet<usize> = nodes.iter().filter_map(|node| node.parent).collect();
    // For each node: the placement that it is or lies inside, and the transform of that one's node.
    let mut owners: Vec<Option<(usize, DAffine3)>> = Vec::with_capacity(nodes.len());
    let (mut meshes, mut by_mesh) = (Meshes::new(in_source), Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        let (name, mut owner) = (node.name.trim(), node.parent.and_then(|parent| owners[parent]));
        match names.find(name)? {
            // Exporters wrap a mesh in a node of the same name.
            Some(entry)
                if owner.is_some_and(|(at, own)| placements[at].entry == entry && own == node.transform) => {}
            Some(_) if node.is_template => {}
            Some(entry) => {
                owner = Some((placements.len(), node.transform));
                placements.push(Placement::new(entry, node.transform, false));
            }
            None if owner.is_none()
                && let Some(copy) = meshes.place(node, names) =>
            {
                if copy.is_some_and(|copy| !copy.transform.abs_diff_eq(DAffine3::ZERO, MAX_VALUE)) {
                    return Err(too_far(name));
                }
                by_mesh.extend(copy);
            }
            None if owner.is_none() && (node.mesh_box.is_some() || !parents.contains(&index)) => {
                unknown.insert(name);
            }
            None => {}
        }
        if let Some(placement) = owner.map(|(at, _)| &mut placements[at]) {
            let variant = in_source[placement.entry].as_ref();
            placement.transform =
                variant.and_then(|variant| as_copy(node, variant)).unwrap_or(placement.transform);
            if !placement.transform.abs_diff_eq(DAffine3::ZERO, MAX_VALUE) {
                return Err(too_far(name));
            }
        }
        owners.push(owner);
    }

    // A node that is named after one part has placed the variant whose other parts lie beside it.
    let spot = |at: &Placement| (at.entry, (at.transform.translation * 100.0).round().as_i64vec3());
    if !by_mesh.is_empty() {
        let named: HashSet<_> = placements.iter().map(spot).collect();
        placements.extend(by_mesh.into_iter().filter(|copy| !named.contains(&spot(copy))));
    }

    // Cameras, lights and a stand-in for the ground are expected. A misspelt plant is not.
    let slips = unknown.iter().filter(|name| placements.is_empty() || names.is_near(name));
    Error::any(slips.take(MAX_LISTED).map(|name| names.unknown(name)))?;
    let listed: Vec<_> = unknown.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    let more = if unknown.len() > MAX_LISTED { " and more" } else { "" };
    let note = format!("nodes that name no variant are left out: {}{more}", listed.join(", "));
    Ok((placements, (!unknown.is_empty()).then_some(note)))
}

fn too_far(name: &str) -> Error {
    Error::new(format!("node `{name}` is not within 10,000,000 m of the origin"))
        .hint("check its position and scale, and those of its parents")
}

/// Where the variant goes if the node holds one of the meshes that it was made from. What turned and scaled
/// that mesh in the pack is in the variant's vertices already, and must not be applied again.
fn as_copy(node: &SceneNode, variant: &InSource) -> Option<DAffine3> {
    let mesh = node.mesh_box?;
    let mut alike = variant.meshes.iter().filter(|&&(own, _)| is_same_box(own, mesh));
    // A mesh that the variant uses twice could be either of the two.
    let (_, to_variant) = alike.next().filter(|_| alike.next().is_none())?;
    Some(node.transform * to_variant.inverse()).filter(DAffine3::is_finite)
}
