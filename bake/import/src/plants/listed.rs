//! A pack's `variants`, with which the artist chooses among the plants that were found, or overrules them.

use super::{Copies, Plant};
use crate::names;
use crate::scene::SourceScene;
use std::collections::{BTreeSet, HashMap};

/// The names that `variants` may list: those of the `found` variants, of the file, and of each node with a mesh
/// under it.
pub fn listable(scene: &SourceScene, found: &[Copies]) -> BTreeSet<String> {
    let mut has_mesh: Vec<bool> = scene.nodes.iter().map(|node| node.mesh.is_some()).collect();
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        node.parent.into_iter().for_each(|parent| has_mesh[parent] |= has_mesh[index]);
    }
    let labels = (0..has_mesh.len()).filter(|&node| has_mesh[node]).map(|node| scene.label(node));
    let labels: BTreeSet<&str> = labels.chain([scene.stem(), scene.file_stem()]).collect();
    let of_nodes = labels.into_iter().flat_map(|name| [name.into(), names::without_lod(name)]);
    of_nodes
        .chain(found.iter().flat_map(|copies| printed(scene, copies)))
        .filter(|name| !name.is_empty())
        .collect()
}

/// The names under which `bake inspect` may show a variant: by itself, after its file, and in a pack where
/// another file has that name too.
fn printed(scene: &SourceScene, copies: &Copies) -> [String; 3] {
    let name = copies.plant_name();
    [format!("{}/{name}", scene.stem()), format!("{}_{name}", names::without_lod(scene.stem())), name]
}

/// The plants that `listed` asks for. A variant's name means that variant. Any other means a node or the file,
/// with all that is under it and under no nearer one.
pub fn choose(scene: &SourceScene, found: Vec<Copies>, listed: &[String]) -> Vec<Plant> {
    let mut of_nodes: BTreeSet<&str> = listed.iter().map(String::as_str).collect();
    let is_listed =
        |copies: &Copies| printed(scene, copies).into_iter().any(|name| of_nodes.contains(&*name));
    // The only plants of a file's levels are one, whatever their names.
    let is_whole_file = found.iter().any(|copies| copies.is_alone && is_listed(copies));
    let chosen: Vec<_> =
        found.iter().filter(|&copies| is_listed(copies) || is_whole_file && copies.is_alone).collect();
    chosen.iter().flat_map(|copies| printed(scene, copies)).for_each(|name| _ = of_nodes.remove(&*name));

    let mut is_taken = vec![false; scene.nodes.len()];
    chosen
        .iter()
        .flat_map(|copies| &copies.plants)
        .flat_map(|plant| &plant.parts)
        .for_each(|&part| is_taken[part] = true);
    let mut plants = by_nodes(scene, &of_nodes, &mut is_taken);
    for copies in chosen {
        let listed = Some(copies.name.as_str().into());
        let rest = copies.plants.iter().map(|plant| {
            let parts = plant.parts.iter().copied().filter(|&part| is_taken[part]).collect();
            Plant { parts, listed: listed.clone(), ..plant.clone() }
        });
        plants.extend(rest.filter(|plant| !plant.parts.is_empty()));
    }
    plants
}

/// Each part goes to its nearest listed ancestor, or else to its file if that is listed. One that `is_taken` by
/// a variant goes only to a node that holds no more than some of that variant, and is then no longer marked.
fn by_nodes(scene: &SourceScene, listed: &BTreeSet<&str>, is_taken: &mut [bool]) -> Vec<Plant> {
    let entry = |name: &str| {
        [name.into(), names::without_lod(name)].into_iter().find(|name| listed.contains(&**name))
    };
    let of_file = entry(scene.stem()).or_else(|| entry(scene.file_stem()));
    // For each listed node: its index, its name, and whether it has parts that no variant took.
    let mut holders: Vec<(usize, String, bool)> = Vec::from_iter(of_file.map(|name| (0, name, true)));
    let (of_file, mut owners) = ((!holders.is_empty()).then_some(0), Vec::<Option<usize>>::new());
    for (index, node) in scene.nodes.iter().enumerate() {
        let mut owner = node.parent.map_or(of_file, |parent| owners[parent]);
        // A tree and its mesh often have one name.
        let is_new = |name: &String| owner.is_none_or(|owner| holders[owner].1 != *name);
        if let Some(name) = entry(scene.label(index)).filter(is_new) {
            owner = Some(holders.len());
            holders.push((index, name, false));
        }
        owner.into_iter().for_each(|owner| holders[owner].2 |= node.mesh.is_some() && !is_taken[index]);
        owners.push(owner);
    }
    let (mut plants, mut known) = (Vec::<Plant>::new(), HashMap::new());
    for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.mesh.is_some()) {
        let Some((anchor, name, has_own)) = owners[index].map(|owner| &holders[owner]) else { continue };
        if is_taken[index] && *has_own {
            continue;
        }
        let level = node.lod.unwrap_or(0);
        let plant = *known.entry((owners[index], level)).or_insert_with(|| {
            plants
                .push(Plant { listed: Some(name.as_str().into()), ..Plant::of(*anchor, Vec::new(), level) });
            plants.len() - 1
        });
        plants[plant].parts.push(index);
        is_taken[index] = false;
    }
    plants
}
