//! Tells which of the things under one node are one plant.

use super::Plant;
use super::bonds::Pair;
use super::join::{self, Heap};
use super::piece::{Piece, is_flat};
use crate::names::{self, Merit};
use crate::scene::SourceScene;
use bake_bundle::Aabb;
use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// More siblings than this may be a scene, whose copies need not be compared one by one.
const SCENE: usize = 256;

/// A scene, with the world box of each node's mesh.
#[derive(Clone, Copy)]
pub struct Siblings<'a> {
    pub scene: &'a SourceScene,
    pub boxes: &'a [Aabb<DVec3>],
}

impl Siblings<'_> {
    /// Joins those of `plants` that are parts of one. `group` is the name of the node that holds them.
    pub fn join(self, mut plants: Vec<Plant>, group: &str) -> Vec<Plant> {
        let scattered = if plants.len() > SCENE { self.scattered(&plants) } else { FxHashSet::default() };
        if scattered.is_empty() {
            return self.join_among(plants, Some(group));
        }
        // A scattered trunk and its crown have one origin, or one above the other.
        let spot = |plant: &Plant| {
            (self.scene.nodes[plant.anchor].transform.translation.xz() + 0.0).to_array().map(f64::to_bits)
        };
        let mut spots: Vec<_> = plants.iter().map(spot).collect();
        spots.par_sort_unstable();
        let shared = spots.chunk_by(PartialEq::eq).filter(|equal| equal.len() > 1);
        let numbers: FxHashMap<_, usize> = shared.map(|equal| equal[0]).zip(0..).collect();
        let is_scattered = |plant: &Plant| scattered.contains(&plant.kind(self.scene));
        let (mut piles, mut others) = (vec![Vec::new(); numbers.len()], Vec::new());
        for plant in plants.extract_if(.., |plant| !is_scattered(plant) || numbers.contains_key(&spot(plant)))
        {
            numbers.get(&spot(&plant)).map_or(&mut others, |&pile| &mut piles[pile]).push(plant);
        }
        others.extend(piles.extract_if(.., |pile| !pile.iter().any(is_scattered)).flatten());
        piles.push(others);
        plants.par_extend(piles.into_par_iter().flat_map_iter(|pile| self.join_among(pile, None)));
        plants
    }

    /// The kinds whose many copies are spread over the ground, and not through a crown.
    fn scattered(self, plants: &[Plant]) -> FxHashSet<[usize; 2]> {
        struct Copies {
            count: f64,
            bounds: Aabb<DVec3>,
            largest: f64,
            /// The sum of the world's up, in each copy's own space.
            up: DVec3,
            on_origin: f64,
        }
        let mut kinds: FxHashMap<_, Copies> = FxHashMap::default();
        for plant in plants {
            let bounds: Aabb<DVec3> = plant.parts.iter().map(|&part| self.boxes[part]).collect();
            let first = Copies { count: 0.0, bounds, largest: 0.0, up: DVec3::ZERO, on_origin: 0.0 };
            let copies = kinds.entry(plant.kind(self.scene)).or_insert(first);
            let transform = self.scene.nodes[plant.anchor].transform;
            copies.count += 1.0;
            copies.bounds = copies.bounds.union(bounds);
            copies.largest = copies.largest.max(bounds.longest_side());
            copies.up += transform.matrix3.row(1).normalize_or_zero();
            copies.on_origin += f64::from(transform.translation.y < bounds.min.y + 0.25 * bounds.height());
        }
        kinds.retain(|_, Copies { count, bounds, largest, up, on_origin }| {
            let is_upright = up.length() > 0.9 * *count && (2.0 * *on_origin > *count || *count > 1024.0);
            let is_one_deep = bounds.height() < 2.0 * *largest && *count > 1024.0;
            *count >= 16.0
                && is_flat(*bounds)
                && bounds.width() > 8.0 * *largest
                && (is_upright || is_one_deep)
        });
        kinds.into_keys().collect()
    }

    fn join_among(self, plants: Vec<Plant>, group: Option<&str>) -> Vec<Plant> {
        if plants.len() < 2 {
            return plants;
        }
        let of = |plant| Piece::of(self.scene, self.boxes, plant);
        let mut pieces: Vec<Piece> = plants.par_iter().with_min_len(SCENE).map(of).collect();
        let mut heaps = join::join(&mut pieces);
        if heaps.len() > 1 && group.is_some_and(|name| is_bunch(name, &heaps)) {
            heaps.sort_by(|a, b| b.whole.size().total_cmp(&a.whole.size()));
            let members = heaps.iter().flat_map(|heap| heap.members.iter().copied()).collect();
            heaps = vec![Heap { members, whole: heaps[0].whole, is_ground: false }];
        }
        let mut plants: Vec<Option<Plant>> = plants.into_iter().map(Some).collect();
        let plant = |Heap { whole, members, is_ground }: Heap| {
            let mut each = members.iter().filter_map(|&member| plants[member].take());
            let mut plant = each.next().expect("a heap has members");
            each.for_each(|more| plant.take(more));
            plant.is_crowned |= whole.is_crowned();
            plant.is_ground = is_ground;
            plant.may_be_several |= may_be_several(&pieces, &members);
            plant
        };
        heaps.into_iter().map(plant).collect()
    }

    /// Whether `plants` are one object that an exporter has split by material, under the node `group`.
    pub fn is_one_object(self, plants: &[Plant], group: usize, holds_whole_file: bool) -> bool {
        let (nodes, name) = (&self.scene.nodes, &self.scene.nodes[group].name);
        let is_child =
            |plant: &Plant| plant.parts == [plant.anchor] && nodes[plant.anchor].parent == Some(group);
        if plants.len() > SCENE || !plants.iter().all(is_child) {
            return false;
        }
        if !name.is_empty()
            && plants.iter().all(|plant| self.scene.material_split(plant.anchor) == Some(name))
        {
            return true;
        }
        let mut seen = FxHashSet::default();
        let has_own_material = |plant: &Plant| {
            let mut primitives =
                plant.meshes(self.scene).flat_map(|mesh| &self.scene.meshes[mesh].mesh.primitives);
            primitives.next().is_some_and(|first| seen.insert(first.material)) && primitives.next().is_none()
        };
        let boxes = || plants.iter().map(|plant| self.boxes[plant.anchor]);
        let largest = boxes().max_by(|a, b| a.longest_side().total_cmp(&b.longest_side()));
        let is_in_place = |plant: &Plant| nodes[plant.anchor].transform == nodes[group].transform;
        // The named children of a node around the whole file are the plants of a pack.
        let is_unnamed = |plant: &Plant| {
            let label = self.scene.label(plant.anchor);
            names::merit(label) < Merit::Proper || label.starts_with(name.as_str())
        };
        let may_be_object = match names::merit(name) {
            Merit::Wrapper => !holds_whole_file && plants.iter().all(is_unnamed),
            _ => !holds_whole_file || plants.iter().all(is_unnamed),
        };
        may_be_object
            && plants.iter().all(is_in_place)
            && plants.iter().all(has_own_material)
            && largest
                .is_some_and(|largest| boxes().all(|own| own.touches(largest, 0.1 * largest.longest_side())))
    }
}

/// Whether what is left in a group is one thing all the same: scraps under one plant, or close around one spot.
fn is_bunch(group: &str, heaps: &[Heap]) -> bool {
    let pieces = || heaps.iter().map(|heap| &heap.whole);
    let main = pieces().max_by(|a, b| a.size().total_cmp(&b.size())).expect("there are heaps");
    let others = || pieces().filter(|&piece| !std::ptr::eq(piece, main));
    let is_named = names::merit(group) == Merit::Proper;
    if heaps.iter().any(|heap| heap.is_ground) {
        return false;
    }
    let is_under = |piece: &Piece| {
        let is_slight = piece.size() < 0.5 * main.size() && !piece.name.is_proper;
        is_slight && piece.bounds.touches(main.bounds, 0.05 * main.size())
    };
    // A `Branch` beside a `Rock` is a prop.
    if (main.is_whole() || !main.name.is_proper) && others().all(is_under) {
        return true;
    }
    let all: Aabb<DVec3> = pieces().map(|piece| piece.bounds).collect();
    let is_close =
        all.width() < 1.5 * main.size() || names::is_clump(group) && all.width() < 8.0 * main.size();
    is_named
        && is_close
        && !main.name.is_proper
        && others().all(|piece| !piece.is_whole() && !piece.name.is_proper)
}

/// Unnamed things of one size and material, centred on one origin, may be a pack that nobody laid out.
fn may_be_several(pieces: &[Piece], members: &[usize]) -> bool {
    let first = &pieces[members[0]];
    let is_twin = |piece: &Piece| {
        let is_level = (piece.bounds.min.y - first.bounds.min.y).abs() < 0.05 * first.bounds.height();
        is_level
            && piece.materials == first.materials
            && piece.triangles >= 16
            && Pair::new(piece, first).is_stacked()
    };
    members.len() > 1 && members.iter().all(|&member| is_twin(&pieces[member]))
}
