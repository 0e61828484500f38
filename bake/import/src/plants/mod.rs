//! Groups a scene's nodes into plants, as an artist would count them.
//!
//! A node with a mesh is one plant with everything under it. Under a node without a mesh, [`siblings`] joins
//! the children that are parts of one plant; if one plant is left, that node is the plant's.

mod siblings;

use super::names::{self, Merit};
use super::scene::SourceScene;
use bake_bundle::Aabb;
use glam::DVec3;
use std::collections::BTreeSet;
use std::sync::Arc;

/// One plant or prop at one place, at one level of detail.
#[derive(Clone, Debug)]
pub struct Plant {
    /// Its nodes that have a mesh.
    pub parts: Vec<usize>,
    /// The node that lends it a name and an origin.
    pub anchor: usize,
    /// Whether the anchor is just one of several siblings, and so speaks only for a part.
    pub is_joined: bool,
    pub level: u8,
    /// The entry of the manifest's `variants` that chose it.
    pub listed: Option<Arc<str>>,
}

impl Plant {
    pub fn of(anchor: usize, parts: Vec<usize>, level: u8) -> Self {
        Self { parts, anchor, is_joined: false, level, listed: None }
    }

    pub fn meshes(&self, scene: &SourceScene) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|&part| scene.nodes[part].mesh)
    }

    pub fn materials(&self, scene: &SourceScene) -> BTreeSet<usize> {
        let primitives = self.meshes(scene).flat_map(|mesh| &scene.meshes[mesh].mesh.primitives);
        primitives.map(|primitive| primitive.material).collect()
    }

    pub fn bounds(&self, scene: &SourceScene) -> Aabb<DVec3> {
        self.parts.iter().map(|&part| scene.bounds(part)).collect::<Aabb<DVec3>>()
    }
}

/// The plants of `scene`, by level and then in the file's order. `listed` names their nodes.
pub fn find(scene: &mut SourceScene, listed: Option<&[String]>) -> Vec<Plant> {
    mark_lods(scene);
    let levels: Vec<Option<u8>> =
        scene.nodes.iter().map(|node| node.mesh.map(|_| node.lod.unwrap_or(0))).collect();
    let of_level = |level: u8| {
        let is_part: Vec<bool> = levels.iter().map(|&own| own == Some(level)).collect();
        let mut plants = match listed {
            Some(listed) => as_listed(scene, &is_part, level, listed),
            None => by_layout(scene, &is_part, level),
        };
        plants.sort_by_key(|plant| plant.anchor);
        plants
    };
    let distinct = levels.iter().flatten().copied().collect::<BTreeSet<u8>>();
    let mut each = distinct.into_iter().map(of_level);
    let mut plants = each.next().unwrap_or_default();
    plants.extend(each.flatten());
    let left_out =
        levels.iter().flatten().count() - plants.iter().map(|plant| plant.parts.len()).sum::<usize>();
    if left_out > 0 {
        scene
            .notes
            .insert(format!("meshes outside the nodes that `variants` lists are left out ({left_out})"));
    }
    plants
}

/// The names that the manifest's `variants` may list: those of the file and of each node with a mesh under it.
pub fn listable_names(scene: &SourceScene) -> BTreeSet<String> {
    let is_part: Vec<bool> = scene.nodes.iter().map(|node| node.mesh.is_some()).collect();
    let below = subtrees(scene, &is_part);
    let labels = (0..below.len()).filter(|&node| below[node].parts > 0).map(|node| scene.label(node));
    let labels: BTreeSet<&str> = labels.chain([scene.stem()]).collect();
    labels
        .into_iter()
        .flat_map(|name| [name.into(), names::without_lod(name)])
        .filter(|n| !n.is_empty())
        .collect()
}

/// Gives each node the level that its name, its nearest ancestor's or its file's has.
fn mark_lods(scene: &mut SourceScene) {
    let of_file = names::lod(scene.stem());
    for index in 0..scene.nodes.len() {
        let node = &scene.nodes[index];
        let own = || names::lod(&node.name).or(node.parent.map_or(of_file, |parent| scene.nodes[parent].lod));
        // Files of LODs are often copies of the first, with its node names.
        scene.nodes[index].lod = of_file.filter(|&level| level > 0).or_else(own);
    }
}

/// Each part goes to its nearest listed ancestor, or else to its file if that is listed.
fn as_listed(scene: &SourceScene, is_part: &[bool], level: u8, listed: &[String]) -> Vec<Plant> {
    let listed: BTreeSet<&String> = listed.iter().collect();
    let entry =
        |name: &str| [name.into(), names::without_lod(name)].into_iter().find(|name| listed.contains(name));
    let new =
        |anchor, name: String| Plant { listed: Some(name.into()), ..Plant::of(anchor, Vec::new(), level) };
    let mut plants: Vec<Plant> = Vec::from_iter(entry(scene.stem()).map(|name| new(0, name)));
    let (of_file, mut owners) = ((!plants.is_empty()).then_some(0), Vec::<Option<usize>>::new());
    for (index, node) in scene.nodes.iter().enumerate() {
        let mut owner = node.parent.map_or(of_file, |parent| owners[parent]);
        // A tree and its mesh often have one name.
        let is_new = |name: &String| owner.is_none_or(|owner| plants[owner].listed.as_deref() != Some(name));
        if let Some(name) = entry(scene.label(index)).filter(is_new) {
            owner = Some(plants.len());
            plants.push(new(index, name));
        }
        if let Some(owner) = owner.filter(|_| is_part[index]) {
            plants[owner].parts.push(index);
        }
        owners.push(owner);
    }
    plants.retain(|plant| !plant.parts.is_empty());
    plants
}

/// The parts at and under a node.
#[derive(Clone, Copy)]
struct Subtree {
    parts: usize,
    bounds: Aabb<DVec3>,
    widest_child: f64,
}

fn subtrees(scene: &SourceScene, is_part: &[bool]) -> Vec<Subtree> {
    let mut below =
        vec![Subtree { parts: 0, bounds: Aabb::<DVec3>::EMPTY, widest_child: 0.0 }; is_part.len()];
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        let mut child = below[index];
        if is_part[index] {
            let own = scene.bounds(index);
            child = Subtree { parts: child.parts + 1, bounds: child.bounds.union(own), ..child };
            below[index] = child;
        }
        if let Some(parent) = node.parent.filter(|_| child.parts > 0).map(|parent| &mut below[parent]) {
            // A group is only as wide as what it groups.
            let width = if is_part[index] { child.bounds.width() } else { child.widest_child };
            parent.parts += child.parts;
            parent.bounds = parent.bounds.union(child.bounds);
            parent.widest_child = parent.widest_child.max(width);
        }
    }
    below
}

/// Whether a node is one thing with all that is under it, whatever that looks like.
fn is_whole(scene: &SourceScene, node: usize, is_part: bool, below: Subtree) -> bool {
    let is_spread = siblings::is_flat(below.bounds);
    if is_part {
        // Ground, with plants on it as its children, is not.
        !(is_spread && below.parts > 2 && below.widest_child < below.bounds.width() / 4.0)
    } else {
        // A group named `Leaves` is, unless it holds those of a whole wood.
        below.parts > 1
            && !is_spread
            && names::organ(&scene.nodes[node].name).is_some_and(|o| o != names::Organ::Trunk)
    }
}

fn by_layout(scene: &SourceScene, is_part: &[bool], level: u8) -> Vec<Plant> {
    let (count, below) = (scene.nodes.len(), subtrees(scene, is_part));
    // What each node holds, and last what the scene's root holds.
    let mut held: Vec<Vec<Plant>> = vec![Vec::new(); count + 1];
    let mut owners: Vec<Option<(usize, usize)>> = Vec::with_capacity(count);
    for (index, node) in scene.nodes.iter().enumerate() {
        let mut owner = node.parent.and_then(|parent| owners[parent]);
        if owner.is_none() && is_whole(scene, index, is_part[index], below[index]) {
            let holder = node.parent.unwrap_or(count);
            owner = Some((holder, held[holder].len()));
            held[holder].push(Plant::of(index, Vec::new(), level));
        }
        match owner.filter(|_| is_part[index]) {
            Some((holder, plant)) => held[holder][plant].parts.push(index),
            None if is_part[index] => held[index].push(Plant::of(index, vec![index], level)),
            None => {}
        }
        owners.push(owner);
    }

    let (repeated, total) = (repeated_meshes(scene), is_part.iter().filter(|&&is_part| is_part).count());
    let mut plants = Vec::new();
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        if held[index].is_empty() {
            continue;
        }
        let mut found = siblings::join(scene, std::mem::take(&mut held[index]), &repeated);
        let holds_whole_file = below[index].parts == total;
        let is_named = found.len() > 1 && names::merit(&node.name) == Merit::Proper;
        let is_named_after_it = |plant: &Plant| scene.label(plant.anchor).starts_with(&node.name);
        if is_named
            && siblings::is_bunch(scene, &found, holds_whole_file && !found.iter().all(is_named_after_it))
        {
            let parts = found.iter().flat_map(|plant| plant.parts.iter().copied()).collect();
            found = vec![Plant { is_joined: true, ..Plant::of(found[0].anchor, parts, level) }];
        }
        if found.len() == 1 && found[0].parts.len() == below[index].parts {
            adopt(scene, &mut found[0], index, holds_whole_file);
            held[node.parent.unwrap_or(count)].append(&mut found);
        }
        plants.append(&mut found);
    }
    let mut at_root = siblings::join(scene, std::mem::take(&mut held[count]), &repeated);
    at_root.append(&mut plants);
    at_root
}

/// Makes `node`, which holds `plant` and nothing else, its anchor if that names it better.
fn adopt(scene: &SourceScene, plant: &mut Plant, node: usize, holds_whole_file: bool) {
    let (outer, inner) = (&scene.nodes[node].name, &scene.nodes[plant.anchor].name);
    let (outer_merit, inner_merit) = (names::merit(outer), names::merit(inner));
    // A node around the whole file is more likely the pack's name than the plant's.
    let inner_wins_tie = holds_whole_file && !plant.is_joined && !inner.starts_with(outer.as_str());
    let is_better = match outer_merit {
        Merit::Wrapper => false,
        _ if inner.starts_with(outer.as_str()) => true,
        _ => outer_merit > inner_merit || (outer_merit == inner_merit && !inner_wins_tie),
    };
    if is_better {
        (plant.anchor, plant.is_joined) = (node, false);
    }
}

/// For each mesh, whether several nodes show it.
fn repeated_meshes(scene: &SourceScene) -> Vec<bool> {
    let mut uses = vec![0; scene.meshes.len()];
    scene.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| uses[mesh] += 1);
    uses.into_iter().map(|uses: usize| uses > 1).collect()
}
