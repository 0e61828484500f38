//! Walks a scene's nodes from the leaves up. What the artist grouped is compared first, so that leaves go to the
//! trunk in their own group.

use super::Plant;
use super::piece::{is_flat, stands};
use super::siblings::Siblings;
use crate::names::{self, Merit, Organ};
use crate::scene::SourceScene;
use bake_bundle::Aabb;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

/// Plants that stayed apart in this many nested groups are compared no further.
const TRIES: u8 = 4;
/// Boxes are measured on the vertices unless the scene shows more than this.
const MEASURED_VERTICES: usize = 4_000_000;

/// The parts at and under a node.
#[derive(Clone, Copy)]
struct Subtree {
    parts: usize,
    bounds: Aabb<DVec3>,
    widest_child: f64,
    /// Of its children with a mesh, how many more stand on their origins than do not.
    standing: i32,
}

/// What a node holds.
#[derive(Clone, Default)]
struct Held {
    plants: Vec<Plant>,
    /// Whether some of them have yet to be compared.
    is_mixed: bool,
    tries: u8,
}

impl Held {
    fn add(&mut self, mut more: Self) {
        self.is_mixed |= more.is_mixed || !self.plants.is_empty();
        self.tries = self.tries.max(more.tries);
        if more.plants.len() > self.plants.len() {
            std::mem::swap(&mut self.plants, &mut more.plants);
        }
        self.plants.append(&mut more.plants);
    }

    fn push(&mut self, plant: Plant) {
        self.is_mixed |= !self.plants.is_empty();
        self.plants.push(plant);
    }
}

/// The world box of each node's mesh. The box around a turned box can be far too large, and reach below ground.
pub fn boxes(scene: &SourceScene) -> Vec<Aabb<DVec3>> {
    let vertices: Vec<usize> = scene.meshes.iter().map(|source| source.mesh.vertices()).collect();
    let shown: usize = scene.nodes.iter().filter_map(|node| Some(vertices[node.mesh?])).sum();
    let is_square = |axes: DMat3| {
        let is_along_axis = |row: DVec3| row.abs().element_sum() < 1.001 * row.abs().max_element();
        (0..3).all(|row| is_along_axis(axes.row(row)))
    };
    let of = |(index, node): (usize, &crate::scene::Node)| match node.mesh {
        Some(mesh) if shown <= MEASURED_VERTICES && !is_square(node.transform.matrix3) => {
            let points = scene.meshes[mesh].mesh.primitives.iter().flat_map(|primitive| &primitive.positions);
            points.map(|point| node.transform.transform_point3(point.as_dvec3())).collect()
        }
        _ => scene.bounds(index),
    };
    scene.nodes.par_iter().enumerate().with_min_len(16).map(of).collect()
}

/// The plants that the nodes with `is_part` make.
pub fn plants(siblings: Siblings, is_part: &[bool], level: u8) -> Vec<Plant> {
    let (scene, below) = (siblings.scene, subtrees(siblings, is_part));
    let count = scene.nodes.len();
    // What each node holds, and last what the scene's root holds.
    let mut held = vec![Held::default(); count + 1];
    let mut owners: Vec<Option<(usize, usize)>> = Vec::with_capacity(count);
    for (index, node) in scene.nodes.iter().enumerate() {
        let mut owner = node.parent.and_then(|parent| owners[parent]);
        if owner.is_none() && is_whole(&node.name, is_part[index], below[index]) {
            let holder = node.parent.unwrap_or(count);
            owner = Some((holder, held[holder].plants.len()));
            let is_joined = is_part[index] && below[index].parts > 1;
            held[holder].push(Plant { is_joined, ..Plant::of(index, Vec::new(), level) });
        }
        match owner.filter(|_| is_part[index]) {
            Some((holder, plant)) => held[holder].plants[plant].parts.push(index),
            None if is_part[index] => held[index].push(Plant::of(index, vec![index], level)),
            None => {}
        }
        owners.push(owner);
    }

    let (total, mut settled) = (is_part.iter().filter(|&&is_part| is_part).count(), Vec::new());
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        if held[index].plants.is_empty() {
            continue;
        }
        let (mut own, holds_whole_file) = (std::mem::take(&mut held[index]), below[index].parts == total);
        if own.is_mixed && !is_part[index] && siblings.is_one_object(&own.plants, index, holds_whole_file) {
            let mut first = own.plants.remove(0);
            own.plants.drain(..).for_each(|more| first.take(more));
            own = Held { plants: vec![first], ..Held::default() };
        } else if own.is_mixed && !is_crowns(&node.name) {
            own.plants.sort_by_key(|plant| plant.anchor);
            own =
                Held { plants: siblings.join(own.plants, &node.name), is_mixed: false, tries: own.tries + 1 };
        }
        if let [only] = &mut own.plants[..] {
            if only.parts.len() == below[index].parts {
                adopt(scene, only, index, holds_whole_file);
            }
            own.tries = 0;
        }
        match own.tries < TRIES {
            true => held[node.parent.unwrap_or(count)].add(own),
            false => settled.append(&mut own.plants),
        }
    }
    let Held { plants, is_mixed, .. } = std::mem::take(&mut held[count]);
    let mut plants = if is_mixed { siblings.join(plants, "") } else { plants };
    plants.append(&mut settled);
    plants
}

fn subtrees(Siblings { scene, boxes }: Siblings, is_part: &[bool]) -> Vec<Subtree> {
    let none = Subtree { parts: 0, bounds: Aabb::<DVec3>::EMPTY, widest_child: 0.0, standing: 0 };
    let mut below = vec![none; is_part.len()];
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        let mut child = below[index];
        if is_part[index] {
            child = Subtree { parts: child.parts + 1, bounds: child.bounds.union(boxes[index]), ..child };
            below[index] = child;
        }
        if let Some(parent) = node.parent.filter(|_| child.parts > 0).map(|parent| &mut below[parent]) {
            // A group is only as wide as what it groups.
            let width = if is_part[index] { child.bounds.width() } else { child.widest_child };
            let is_standing = stands(child.bounds, node.transform);
            parent.parts += child.parts;
            parent.bounds = parent.bounds.union(child.bounds);
            parent.widest_child = parent.widest_child.max(width);
            parent.standing += if is_standing { 1 } else { -1 };
        }
    }
    below
}

/// Whether a node is one thing with all that is under it, whatever that looks like.
fn is_whole(name: &str, is_part: bool, below: Subtree) -> bool {
    if !is_part {
        // A group named `Leaves` is, unless it holds those of a whole wood.
        return below.parts > 1 && !is_flat(below.bounds) && is_crowns(name);
    }
    // Ground, with plants on it as its children, is not.
    let is_hill = below.bounds.width() > below.bounds.height() && below.standing > 0;
    let has_small_children = below.parts > 2 && below.widest_child < below.bounds.width() / 4.0;
    !(has_small_children && (is_flat(below.bounds) || is_hill))
}

/// Whether a group is named after what needs a trunk from outside it.
fn is_crowns(name: &str) -> bool {
    names::organ(name).is_some_and(|organ| organ != Organ::Trunk)
}

/// Makes `node`, which holds `plant` and nothing else, its anchor if that names it better.
fn adopt(scene: &SourceScene, plant: &mut Plant, node: usize, holds_whole_file: bool) {
    let (outer, inner) = (&scene.nodes[node].name, &scene.nodes[plant.anchor].name);
    let (outer_merit, inner_merit) = (names::merit(outer), names::merit(inner));
    // A node around the whole file is more likely the pack's name than the plant's.
    let inner_wins_tie = holds_whole_file && !plant.is_joined && !inner.starts_with(outer.as_str());
    let is_better = match outer_merit {
        _ if node == plant.anchor => false,
        Merit::Wrapper => false,
        _ if inner.starts_with(outer.as_str()) => true,
        _ => outer_merit > inner_merit || (outer_merit == inner_merit && !inner_wins_tie),
    };
    if is_better {
        (plant.anchor, plant.is_joined) = (node, false);
    }
}
