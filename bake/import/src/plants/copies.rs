//! Finds the plants that repeat.

use super::Plant;
use crate::scene::SourceScene;
use bake_bundle::Aabb;
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

/// Meshes that are put together in more ways than this are a kit, and each is instanced by itself.
const ARRANGEMENTS: usize = 64;

/// Plants with the same meshes in the same arrangement, by level and then in the file's order.
pub fn group(scene: &SourceScene, mut plants: Vec<Plant>) -> Vec<Vec<Plant>> {
    plants.sort_by_key(|plant| (plant.level, plant.anchor));
    let mut groups = by_arrangement(scene, plants);
    groups.sort_by_key(|group| (group[0].level, group[0].anchor, group[0].cut, group[0].parts[0]));
    groups
}

fn by_arrangement(scene: &SourceScene, plants: Vec<Plant>) -> Vec<Vec<Plant>> {
    let mut by_meshes: FxHashMap<_, Vec<Plant>> = FxHashMap::default();
    for mut plant in plants {
        plant.parts.sort_by_key(|&part| (scene.nodes[part].mesh, part));
        let meshes: Vec<_> = plant.meshes(scene).collect();
        // Nothing leads from a flattened plant to another, so it stays by itself.
        let flattened = (!frame(scene, &plant).matrix3.determinant().is_normal()).then_some(plant.anchor);
        by_meshes.entry((meshes, plant.level, plant.listed.clone(), flattened)).or_default().push(plant);
    }
    let (mut groups, mut loose) = (Vec::new(), Vec::new());
    for plants in by_meshes.into_values() {
        if plants[0].parts.len() == 1 {
            groups.push(plants);
            continue;
        }
        let mut arrangements: Vec<Vec<Plant>> = Vec::new();
        for plant in plants {
            let mut known = arrangements.iter_mut().take(ARRANGEMENTS);
            match known.find(|known| is_arranged_alike(scene, &known[0], &plant)) {
                Some(known) => known.push(plant),
                None => arrangements.push(vec![plant]),
            }
        }
        if arrangements.len() > ARRANGEMENTS && arrangements[0][0].listed.is_none() {
            let singles =
                |plant: Plant| plant.parts.into_iter().map(move |p| Plant::of(p, vec![p], plant.level));
            loose.extend(arrangements.into_iter().flatten().flat_map(singles));
        } else {
            groups.append(&mut arrangements);
        }
    }
    if loose.is_empty() {
        return groups;
    }
    // The loose parts may repeat plants that were single all along.
    let singles = groups.extract_if(.., |group| group[0].parts.len() == 1).flatten();
    loose.extend(singles);
    loose.sort_by_key(|plant| plant.anchor);
    groups.extend(by_arrangement(scene, loose));
    groups
}

/// The space that a plant's arrangement is measured in: that of its first mesh.
pub fn frame(scene: &SourceScene, plant: &Plant) -> DAffine3 {
    scene.nodes[plant.parts[0]].transform
}

fn is_arranged_alike(scene: &SourceScene, known: &Plant, plant: &Plant) -> bool {
    let (moved, tolerance) =
        (frame(scene, plant) * frame(scene, known).inverse(), 1e-5 * plant.bounds(scene).longest_side());
    known.parts.iter().zip(&plant.parts).all(|(&known, &part)| {
        let (expected, node) = (moved * scene.nodes[known].transform, &scene.nodes[part]);
        let error = DAffine3::from_mat3_translation(
            expected.matrix3 - node.transform.matrix3,
            expected.translation - node.transform.translation,
        );
        let error =
            node.mesh.map_or(Aabb::<DVec3>::EMPTY, |mesh| scene.meshes[mesh].bounds.transformed(&error));
        error.min.abs().max(error.max.abs()).max_element() <= tolerance
    })
}
