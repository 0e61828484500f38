//! Puts the plain nodes of a thinned layer into batches, where an instance's place is the index that thins it.

use super::{Batch, BatchKind};
use crate::index::Layer;
use crate::{Bounds, Malformed};
use std::collections::BTreeMap;

/// Joins the nodes that share a thinned layer and a mesh into the first of them, in their order.
/// Other nodes keep their own names and bounds.
pub fn plain_nodes(nodes: Vec<Batch>, layers: &BTreeMap<String, Layer>) -> Result<Vec<Batch>, Malformed> {
    let (mut batches, mut firsts) = (Vec::new(), BTreeMap::new());
    for node in nodes {
        let is_plain = node.kind == BatchKind::Meshes && node.instance_layout.is_empty();
        let thinned =
            layers.get_key_value(&node.extras.layer).filter(|(_, layer)| !layer.thinning.is_empty());
        let first = match thinned {
            Some((layer, _)) if is_plain => *firsts.entry((layer, node.mesh)).or_insert(batches.len()),
            _ => batches.len(),
        };
        match batches.get_mut(first) {
            Some(batch) => join(batch, node)?,
            None => batches.push(node),
        }
    }
    Ok(batches)
}

fn join(batch: &mut Batch, node: Batch) -> Result<(), Malformed> {
    let (ours, theirs) = (&mut batch.extras, node.extras);
    ours.bounds = Bounds::around([ours.bounds.min, ours.bounds.max, theirs.bounds.min, theirs.bounds.max]);
    if !ours.bounds.is_finite() {
        return Err(Malformed(format!("node `{}` is too far from the rest of its layer", node.name)));
    }
    // A plant under knee height lists no discs.
    if ours.colliders.is_empty() {
        ours.colliders = theirs.colliders;
    }
    ours.tint = None;
    batch.instances.extend(node.instances);
    Ok(())
}
