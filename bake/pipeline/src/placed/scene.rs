//! glTF scenes whose nodes are named after variants. Only names and transforms are read.

use super::names::Names;
use super::{MAX_VALUE, Placement, Read};
use crate::{Error, Result};
use bake_bundle::gltf::Document;
use bake_bundle::{glb, item};
use bytes::Bytes;
use glam::DAffine3;
use std::collections::BTreeSet;

pub fn read(file: &Bytes, names: &Names) -> Result<Read> {
    let json = crate::sources::decode_text(&glb::split(file)?.0)?;
    let document: Document = serde_json::from_str(&json)
        .map_err(|cause| Error::new(format!("it is not glTF: {cause}")).hint("export the scene as .glb"))?;

    let (mut placements, mut unknown) = (Vec::<Placement>::new(), BTreeSet::new());
    let mut seen = vec![false; document.nodes.len()];
    // Each node with its parent's transform, and the placement that it lies inside.
    let mut stack: Vec<_> =
        roots(&document)?.into_iter().rev().map(|root| (root, DAffine3::IDENTITY, None)).collect();
    while let Some((index, parent, mut inside)) = stack.pop() {
        let node = item(&document.nodes, index, "node")?;
        if std::mem::replace(&mut seen[index], true) {
            continue;
        }
        let (name, transform) = (node.name.as_deref().unwrap_or_default().trim(), parent * node.transform());
        match names.find(name)? {
            Some(entry) => {
                let placement = Placement { entry, transform, on_ground: false };
                check(&placement, node).map_err(|error| error.item(format!("node `{name}`")))?;
                // Exporters wrap a mesh in a node of the same name.
                if inside != Some(placement) {
                    placements.push(placement);
                }
                inside = Some(placement);
            }
            None if inside.is_none() && (node.mesh.is_some() || node.children.is_empty()) => {
                _ = unknown.insert(name)
            }
            None => {}
        }
        stack.extend(node.children.iter().rev().map(|&child| (child, transform, inside)));
    }

    // Cameras, lights and a stand-in for the ground are expected. A misspelt plant is not.
    let slips = unknown.iter().filter(|name| placements.is_empty() || names.is_near(name)).take(10);
    Error::gather(slips.map(|name| Err::<(), _>(names.unknown(name))))?;
    let listed: Vec<_> = unknown.iter().take(10).map(|name| format!("`{name}`")).collect();
    let more = if unknown.len() > listed.len() { " and more" } else { "" };
    let note = format!("nodes that name no variant are left out: {}{more}", listed.join(", "));
    Ok((placements, (!unknown.is_empty()).then_some(note)))
}

/// The default scene's nodes, less any that is also a child.
fn roots(document: &Document) -> Result<Vec<usize>> {
    let children: BTreeSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    let listed = match document.scenes.is_empty() {
        true => (0..document.nodes.len()).collect(),
        false => item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone(),
    };
    let (inner, outer): (Vec<_>, Vec<_>) = listed.into_iter().partition(|node| children.contains(node));
    Ok([outer, inner].concat())
}

fn check(placement: &Placement, node: &bake_bundle::gltf::Node) -> Result<()> {
    if node.extensions.instancing.is_some() {
        return Err(Error::new("it has GPU instances").hint("export the scene with a node for each plant"));
    }
    match placement.transform.to_cols_array().iter().all(|value| value.abs() <= MAX_VALUE) {
        true => Ok(()),
        false => Err(Error::new("its place or scale is not within 10,000,000 of zero")),
    }
}
