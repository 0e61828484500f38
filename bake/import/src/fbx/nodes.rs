//! The nodes of an FBX that are shown, in world space.

use super::affine;
use crate::scene::Node;
use crate::{limits, names, phong};
use bake_build::Result;
use std::collections::{BTreeSet, HashSet};
use ufbx::ElementType;

#[derive(Default)]
pub struct Tree<'a> {
    /// Parents come before their children. None has its `mesh` yet.
    pub nodes: Vec<Node>,
    /// For each node, the file's node that it came from.
    pub sources: Vec<&'a ufbx::Node>,
}

impl<'a> Tree<'a> {
    /// The nodes that have a mesh, each with its index.
    pub fn meshes(&self) -> impl Iterator<Item = (usize, &'a ufbx::Node, &'a ufbx::Mesh)> {
        self.sources
            .iter()
            .enumerate()
            .filter_map(|(index, &node)| Some((index, node, node.mesh.as_deref()?)))
    }
}

pub fn flatten<'a>(fbx: &'a ufbx::Scene, notes: &mut BTreeSet<String>) -> Result<Tree<'a>> {
    limits::check(fbx.nodes.len(), limits::NODES, "nodes")?;
    let hidden_layers = fbx.display_layers.iter().filter(|layer| !layer.visible);
    let in_hidden_layer: HashSet<_> =
        hidden_layers.flat_map(|layer| &layer.nodes).map(|node| node.element.typed_id).collect();
    let mut hidden = BTreeSet::new();
    let tree = descend(fbx, |node, name| {
        // An artist looks at one level of detail at a time, and hides the others.
        let is_shown =
            node.visible && !in_hidden_layer.contains(&node.element.typed_id) || names::lod(name).is_some();
        hidden.extend((!is_shown && (node.mesh.is_some() || !node.children.is_empty())).then(|| name.into()));
        is_shown
    });
    if tree.meshes().next().is_none() {
        // What was exported while all of it was hidden is still meant.
        return Ok(descend(fbx, |_, _| true));
    }
    if !hidden.is_empty() {
        notes.insert(format!("left out as hidden: {}", phong::listed("node", &hidden)));
    }
    Ok(tree)
}

fn descend<'a>(fbx: &'a ufbx::Scene, mut is_shown: impl FnMut(&ufbx::Node, &str) -> bool) -> Tree<'a> {
    let mut tree = Tree::default();
    let mut pending: Vec<_> = fbx.root_node.children.iter().rev().map(|root| (&**root, None, None)).collect();
    while let Some((source, parent, level)) = pending.pop() {
        // All that is in a level has the level's name, so that the levels are joined whatever their meshes are called.
        let name = Option::clone(&level).unwrap_or_else(|| source.element.name.to_string());
        let is_level = parent.is_some_and(|parent: usize| is_lod_group(tree.sources[parent]));
        if !is_level && !is_shown(source, &source.element.name) {
            continue;
        }
        let plant = is_lod_group(source).then(|| plant_name(source));
        pending.extend(source.children.iter().enumerate().rev().map(|(index, child)| {
            let own = plant.as_ref().map(|plant| format!("{plant}_LOD{index}"));
            (&**child, Some(tree.nodes.len()), own.or_else(|| level.clone()))
        }));
        tree.nodes.push(Node { name, parent, transform: affine(&source.node_to_world), ..Node::default() });
        tree.sources.push(source);
    }
    tree
}

/// Its children are levels of detail, of which it hides all but one.
fn is_lod_group(node: &ufbx::Node) -> bool {
    node.attrib_type == ElementType::LodGroup
}

/// The name of a LOD group, unless one in its first level says more.
fn plant_name(group: &ufbx::Node) -> String {
    let line = std::iter::successors(Some(group), |node| node.children.first().map(|child| &**child));
    let names = line.map(|node| names::without_lod(&node.element.name));
    names.min_by_key(|name| std::cmp::Reverse(names::merit(name))).unwrap_or_default()
}
