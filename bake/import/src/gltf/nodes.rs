//! The node tree of the default scene, in world space.

use super::{GltfFile, label};
use crate::limits;
use crate::scene::Node;
use bake_build::{Error, Result};
use bake_bundle::gltf::{self, Attributes, Document};
use bake_bundle::{Aabb, Malformed, item};
use glam::{DAffine3, DVec3, Vec3};
use std::collections::BTreeSet;
use std::sync::Arc;

const TINT: &str = "_COLOR_0";

#[derive(Default)]
pub struct Tree {
    /// Parents come before their children. `mesh` is still an index of the document.
    pub nodes: Vec<Node>,
    /// For each node, the document's node that it came from.
    pub sources: Vec<Option<usize>>,
}

/// The nodes that the default scene shows.
pub fn flatten(document: &Document) -> Result<Tree> {
    let all = default_scene(document)?;
    if !document.nodes.iter().any(is_hidden) {
        return Ok(all);
    }
    // For each node, its index among those that are shown.
    let (mut shown, mut places) = (Tree::default(), Vec::<Option<usize>>::new());
    for (node, source) in all.nodes.into_iter().zip(all.sources) {
        let parent = node.parent.map(|parent| places[parent]);
        let is_shown = parent != Some(None) && !source.is_some_and(|index| is_hidden(&document.nodes[index]));
        places.push(is_shown.then_some(shown.nodes.len()));
        if is_shown {
            shown.nodes.push(Node { parent: parent.flatten(), ..node });
            shown.sources.push(source);
        }
    }
    Ok(shown)
}

/// Whether `KHR_node_visibility` hides it, and so all that is under it.
pub fn is_hidden(node: &gltf::Node) -> bool {
    node.extensions.visibility.as_ref().is_some_and(|own| own.visible == Some(false))
}

/// Without a scene, that is every node; without nodes, every mesh.
fn default_scene(document: &Document) -> Result<Tree> {
    limits::check(document.nodes.len(), limits::NODES, "nodes")?;
    if document.nodes.is_empty() {
        let node = |mesh| Node { mesh: Some(mesh), ..Node::default() };
        let count = document.meshes.len();
        return Ok(Tree { nodes: (0..count).map(node).collect(), sources: vec![None; count] });
    }
    if document.scenes.is_empty() {
        return whole(document);
    }
    let listed = &item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes;
    // A root should be nobody's child. One that is, is shown once: under its parent if the scene shows that.
    let mut is_reached = vec![false; document.nodes.len()];
    let mut pending = listed.clone();
    while let Some(index) = pending.pop() {
        for &child in &item(&document.nodes, index, "node")?.children {
            item(&document.nodes, child, "node")?;
            if !std::mem::replace(&mut is_reached[child], true) {
                pending.push(child);
            }
        }
    }
    let roots = listed.iter().copied().filter(|&root| !std::mem::replace(&mut is_reached[root], true));
    let tree = descend(document, roots.collect())?;
    if tree.nodes.len() < is_reached.iter().filter(|&&is_reached| is_reached).count() {
        return Err(Malformed("some nodes of its scene are their own ancestors".into()).into());
    }
    Ok(tree)
}

/// Every node that has no parent, and all below them.
pub fn whole(document: &Document) -> Result<Tree> {
    let children: BTreeSet<usize> =
        document.nodes.iter().flat_map(|node| node.children.iter().copied()).collect();
    descend(document, (0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

fn descend(document: &Document, roots: Vec<usize>) -> Result<Tree> {
    let count = document.nodes.len();
    let mut tree = Tree { nodes: Vec::with_capacity(count), sources: Vec::with_capacity(count) };
    let mut is_visited = vec![false; count];
    let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (root, None::<usize>, 1)).collect();
    while let Some((index, parent, depth)) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        if std::mem::replace(&mut is_visited[index], true) {
            let cause =
                format!("node `{}` has two parents, or is its own ancestor", label(&node.name, index));
            return Err(Malformed(cause).into());
        }
        limits::check(depth, limits::DEPTH, "or more levels of nodes")?;
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(tree.nodes.len()), depth + 1)));
        tree.nodes.push(Node {
            name: node.name.clone().unwrap_or_default(),
            parent,
            transform: parent
                .map_or_else(|| node.transform(), |p| tree.nodes[p].transform * node.transform()),
            mesh: node.mesh,
            extras: node.extras.clone().map(Arc::new),
            ..Node::default()
        });
        tree.sources.push(Some(index));
    }
    Ok(tree)
}

/// The corners that a mesh's accessors give for it.
pub fn stated_box(document: &Document, mesh: &gltf::Mesh) -> Aabb<DVec3> {
    let positions = mesh.primitives.iter().filter_map(|primitive| primitive.attributes.get("POSITION"));
    let accessors = positions.filter_map(|&index| document.accessors.get(index));
    let corners = accessors.flat_map(|accessor| [&accessor.min, &accessor.max]);
    corners.filter_map(|corner| corner.first_chunk().copied().map(DVec3::from)).collect()
}

/// Gives each instance of `EXT_mesh_gpu_instancing` a node, beside the one that it came from.
pub fn expand_instances(file: &GltfFile, tree: Tree, notes: &mut BTreeSet<String>) -> Result<Vec<Node>> {
    let Tree { mut nodes, sources } = tree;
    let instancing = |(index, source): (usize, &Option<usize>)| {
        let attributes = &file.document.nodes[(*source)?].extensions.instancing.as_ref()?.attributes;
        let counts = attributes.values().filter_map(|&accessor| file.document.accessors.get(accessor));
        Some((index, attributes, counts.map(|accessor| accessor.count).max()?))
    };
    let instanced: Vec<_> = sources.iter().enumerate().filter_map(instancing).collect();
    let total = instanced.iter().fold(nodes.len(), |total, &(_, _, count)| total.saturating_add(count));
    limits::check(total, limits::NODES, "nodes and instances")?;
    let each = |index: usize| size_of::<Node>() + nodes[index].name.len();
    let bytes = instanced
        .iter()
        .fold(0, |sum: usize, &(i, _, count)| sum.saturating_add(count.saturating_mul(each(i))));
    limits::check(bytes, limits::decoded_bytes(file.stored_bytes), "bytes of instances once decoded")?;

    for (index, attributes, count) in instanced {
        let node = nodes[index].clone();
        let of_node = |error: Error| error.item(format!("node `{}`", node.name));
        let transforms = instances(file, attributes, count).map_err(of_node)?;
        let mut tints = tints(file, attributes, count).map_err(of_node)?.into_iter();
        nodes[index].mesh = None;
        let instance = |local| Node { transform: node.transform * local, tint: tints.next(), ..node.clone() };
        nodes.extend(transforms.into_iter().map(instance));
        let custom = attributes.keys().filter(|name| name.starts_with('_') && *name != TINT);
        notes.extend(custom.map(|name| format!("the instance attribute `{name}` is left out")));
    }
    Ok(nodes)
}

fn instances(file: &GltfFile, attributes: &Attributes, count: usize) -> Result<Vec<DAffine3>> {
    let translations = read(file, attributes.get("TRANSLATION"), count)?;
    let rotations = read(file, attributes.get("ROTATION"), count)?;
    let scales = read(file, attributes.get("SCALE"), count)?;
    let transform = |i: usize| {
        let (translation, scale) = (translations.get(i).copied(), scales.get(i).copied());
        gltf::Node { translation, rotation: rotations.get(i).copied(), scale, ..Default::default() }
            .transform()
    };
    Ok((0..count).map(transform).collect())
}

/// Loaders use only the RGB of an instance's colour.
fn tints(file: &GltfFile, attributes: &Attributes, count: usize) -> Result<Vec<Vec3>> {
    let accessor = attributes.get(TINT);
    let colors =
        read::<4>(file, accessor, count).map(|colors| colors.iter().map(|&[r, g, b, _]| [r, g, b]).collect());
    let colors: Vec<_> = colors.or_else(|_| read(file, accessor, count))?;
    Ok(colors
        .into_iter()
        .map(|color| Vec3::from(color.map(|c| if c > 0.0 { c.min(1.0) as f32 } else { 0.0 })))
        .collect())
}

/// One instance attribute; empty if it is absent.
fn read<const N: usize>(file: &GltfFile, accessor: Option<&usize>, count: usize) -> Result<Vec<[f64; N]>> {
    let Some(&accessor) = accessor else { return Ok(Vec::new()) };
    match file.data.floats(accessor)? {
        values if values.len() == count * N => {
            Ok(values.as_chunks().0.iter().map(|v| v.map(f64::from)).collect())
        }
        _ => Err(Error::from(Malformed(format!("accessor {accessor} does not fit its {count} instances")))),
    }
}
