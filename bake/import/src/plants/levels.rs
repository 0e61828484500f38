//! Which level of detail each node belongs to.

use crate::names::{self, Merit};
use crate::scene::SourceScene;
use std::collections::HashSet;

/// The level of a plant's own billboard, which comes after all others.
pub const FARTHEST: u8 = u8::MAX;

/// Gives each node the level that its name, its nearest ancestor's or its file's has.
pub fn mark(scene: &mut SourceScene) {
    let stem = scene.stem();
    let of_file =
        names::lod(stem).or(names::billboard_of(stem).filter(|of| !of.is_empty()).map(|_| FARTHEST));
    let billboards = billboards(scene);
    for index in 0..scene.nodes.len() {
        let node = &scene.nodes[index];
        let inherited = node.parent.map_or(of_file, |parent| scene.nodes[parent].lod);
        let own = || names::lod(&node.name).or(inherited).or(billboards.contains(&index).then_some(FARTHEST));
        // Files of LODs are often copies of the first, with its node names.
        scene.nodes[index].lod = of_file.filter(|&level| level > 0).or_else(own);
    }
}

/// The nodes that are named as the billboard of something else in the file. Without that, `Grass_Billboard` is a
/// plant; and `Leaves_Billboard` is a part of one.
fn billboards(scene: &SourceScene) -> HashSet<usize> {
    let owner = |node: usize| {
        let owner = names::billboard_of(scene.object_name(node))?;
        (names::merit(&owner) != Merit::Part).then(|| (node, owner.to_lowercase()))
    };
    let named: Vec<_> = (0..scene.nodes.len()).filter_map(owner).collect();
    if named.is_empty() {
        return HashSet::new();
    }
    let labels = || (0..scene.nodes.len()).map(|node| scene.object_name(node));
    let others = labels().chain([scene.stem()]).filter(|name| names::billboard_of(name).is_none());
    let plain = others.map(|name| names::without_lod(name).to_lowercase());
    let mut plants: HashSet<_> = plain.flat_map(|name| [names::without_organ(&name), name]).collect();
    // A bare `Billboard` is one only among levels.
    plants.remove("");
    plants.extend(labels().any(|name| names::lod(name).is_some()).then(String::new));
    named.into_iter().filter(|(_, owner)| plants.contains(owner)).map(|(node, _)| node).collect()
}
