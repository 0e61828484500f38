//! Tells the parts of one plant from plants that stand side by side, or in one spot.
//!
//! Siblings are taken from the ground up. Each joins a plant that it rests on or completes, or begins its own.

use super::Plant;
use crate::names::{self, Merit, Organ};
use crate::scene::SourceScene;
use bake_bundle::Aabb;
use bake_bundle::gltf::AlphaMode;
use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// More siblings than this are a scene, not a pack, and only those that share an origin are compared.
const SCENE: usize = 256;
/// More than this at one origin are not compared at all, so that time stays linear.
const PILE: usize = 2048;

/// Joins those of `siblings` that are parts of one plant. `repeated` tells the meshes that several nodes show.
pub fn join(scene: &SourceScene, mut siblings: Vec<Plant>, repeated: &[bool]) -> Vec<Plant> {
    if siblings.len() <= SCENE {
        return join_among(scene, siblings, repeated);
    }
    let origin =
        |plant: &Plant| (scene.nodes[plant.anchor].transform.translation + 0.0).to_array().map(f64::to_bits);
    let mut origins: Vec<_> = siblings.iter().map(origin).collect();
    origins.par_sort_unstable();
    let shared = origins.chunk_by(PartialEq::eq).filter(|equal| equal.len() > 1);
    let mut piles: BTreeMap<_, Vec<Plant>> = shared.map(|equal| (equal[0], Vec::new())).collect();
    siblings.retain(|plant| piles.get_mut(&origin(plant)).map(|pile| pile.push(plant.clone())).is_none());
    siblings.extend(piles.into_values().flat_map(|pile| join_among(scene, pile, repeated)));
    siblings
}

/// Whether the `plants` of a named group stand in one spot and are only pieces: fronds without names of their
/// own, or one mesh for each material. `may_be_pack` is for a group whose named children may be plants.
pub fn is_bunch(scene: &SourceScene, plants: &[Plant], may_be_pack: bool) -> bool {
    if plants.len() > SCENE {
        return false;
    }
    let materials: Vec<_> = plants.iter().map(|plant| plant.materials(scene)).collect();
    let distinct = materials.iter().flatten().collect::<BTreeSet<_>>().len();
    let is_split_by_material =
        !may_be_pack && distinct == plants.len() && materials.iter().all(|m| m.len() == 1);
    let are_unnamed = plants.iter().all(|plant| names::merit(scene.label(plant.anchor)) < Merit::Proper);
    let are_scraps = are_unnamed && materials.iter().filter(|materials| materials.len() > 1).count() <= 1;

    let boxes: Vec<Aabb<DVec3>> = plants.iter().map(|plant| plant.bounds(scene)).collect();
    let center = boxes.iter().copied().collect::<Aabb<DVec3>>().center();
    let slack = 0.1 * boxes.iter().map(|bounds| bounds.longest_side()).fold(0.0, f64::max);
    (are_scraps || is_split_by_material) && boxes.iter().all(|b| b.holds(center.with_y(b.min.y), slack))
}

/// Whether a box is shaped like the ground, or like many plants on it.
pub fn is_flat(bounds: Aabb<DVec3>) -> bool {
    bounds.width() > 3.0 * bounds.height()
}

fn join_among(scene: &SourceScene, siblings: Vec<Plant>, repeated: &[bool]) -> Vec<Plant> {
    if !(2..=PILE).contains(&siblings.len()) {
        return siblings;
    }
    let mut pieces: Vec<_> = siblings.into_iter().map(|plant| Sibling::new(scene, plant, repeated)).collect();
    pieces.sort_by(|a, b| a.bounds.min.y.total_cmp(&b.bounds.min.y));
    let mut hosts: Vec<Sibling> = Vec::new();
    for piece in pieces {
        let doubt = |host: &Sibling| (host.family != piece.family, host.distance(&piece));
        let fitting = hosts.iter_mut().filter(|host| piece.belongs_to(host));
        match fitting.min_by(|a, b| doubt(a).partial_cmp(&doubt(b)).expect("boxes are finite")) {
            Some(host) => host.take(piece),
            None => hosts.push(piece),
        }
    }
    for host in &mut hosts {
        host.plant.parts.sort_unstable();
    }
    hosts.into_iter().map(|host| host.plant).collect()
}

/// A plant or a part of one, with the evidence that decides which.
struct Sibling {
    plant: Plant,
    bounds: Aabb<DVec3>,
    /// The centre of its first part, which what joins it does not move.
    center: DVec3,
    origin: DVec3,
    materials: BTreeSet<usize>,
    organs: Vec<Organ>,
    /// Its name without the word for its part or material: `oak` for `Oak_Trunk`. Empty if that says nothing.
    family: String,
    is_repeated: bool,
    /// Whether its materials are all see-through, or all opaque; `None` for a mix.
    is_foliage: Option<bool>,
}

impl Sibling {
    fn new(scene: &SourceScene, plant: Plant, repeated: &[bool]) -> Self {
        let materials = plant.materials(scene);
        let looks = || materials.iter().map(|&material| &scene.materials[material].gltf);
        let see_through = looks().filter(|look| look.alpha_mode != AlphaMode::Opaque).count();

        // Sketchfab splits `Oak` by material, into `Oak_Bark_0` and `Oak_Leaves_0`.
        let label = scene.label(plant.anchor);
        let suffixes = looks().filter_map(|look| look.name.as_ref()).map(|name| format!("_{name}_0"));
        let whole = suffixes.filter_map(|suffix| label.strip_suffix(&suffix)).next();
        let family = whole.map_or_else(|| names::without_organ(label), str::to_owned);
        let is_telling = whole.is_some() || names::merit(label) > Merit::Default;
        let (bounds, is_repeated) = (plant.bounds(scene), plant.meshes(scene).any(|mesh| repeated[mesh]));
        Self {
            bounds,
            center: bounds.center(),
            origin: scene.nodes[plant.anchor].transform.translation,
            organs: names::organ(label).into_iter().collect(),
            family: if is_telling { names::without_lod(&family).to_lowercase() } else { String::new() },
            is_repeated,
            is_foliage: (see_through == 0 || see_through == materials.len()).then_some(see_through > 0),
            materials,
            plant,
        }
    }

    fn take(&mut self, piece: Self) {
        self.plant.parts.extend(piece.plant.parts);
        self.plant.is_joined = true;
        self.bounds = self.bounds.union(piece.bounds);
        self.materials.extend(piece.materials);
        self.organs.extend(piece.organs);
        self.organs.dedup();
        self.is_foliage = self.is_foliage.filter(|_| self.is_foliage == piece.is_foliage);
    }

    /// How far apart the two stand, seen from above.
    fn distance(&self, other: &Self) -> f64 {
        self.center.xz().distance(other.center.xz())
    }

    /// Whether this is a part of `host`, which reaches at least as low.
    fn belongs_to(&self, host: &Self) -> bool {
        let both = host.bounds.union(self.bounds);
        let shares_origin = self.origin.distance(host.origin) <= 1e-4 * both.longest_side();
        // What reaches below a shared origin is buried, and lifts nothing off the ground.
        let ground = if shares_origin { host.bounds.min.y.max(host.origin.y) } else { host.bounds.min.y };
        if self.bounds.min.y - ground > 0.08 * both.height() {
            self.rests_on(host, shares_origin)
        } else {
            self.completes(host)
        }
    }

    /// For a piece above the ground: a crown on its trunk, but not a tree further up a slope.
    fn rests_on(&self, host: &Self, shares_origin: bool) -> bool {
        let is_second_trunk = self.is_second_trunk(host);
        if !self.organs.is_empty() && !is_second_trunk && self.is_named_like(host) && self.adds_to(host) {
            return self.bounds.touches(host.bounds, 0.5 * host.bounds.height());
        }
        let size = self.bounds.longest_side().max(host.bounds.longest_side());
        if is_flat(host.bounds) || !self.bounds.touches(host.bounds, 0.05 * size) {
            return false;
        }
        let foot = Aabb { max: self.bounds.max.with_y(self.bounds.min.y), ..self.bounds };
        let stands_alone = !shares_origin && foot.holds(self.origin, 0.1 * self.bounds.height());
        let may_be_its_own = match self.organs.is_empty() {
            true => self.is_repeated || stands_alone || !self.is_named_like(host),
            false => is_second_trunk && stands_alone,
        };
        let is_another_of_a_kind = self.materials.is_subset(&host.materials)
            && (self.materials.len() > 1 || self.is_repeated && host.is_repeated && !host.plant.is_joined);
        !is_another_of_a_kind && (!may_be_its_own || self.is_in_line_with(host))
    }

    /// For a piece that reaches the ground too: a fir's needles, but not another plant in the same spot.
    fn completes(&self, host: &Self) -> bool {
        if self.is_second_trunk(host) && self.family != host.family {
            return false;
        }
        let size = self.bounds.longest_side().max(host.bounds.longest_side());
        let is_split_by_material = self.materials.len() == 1 && self.family == host.family;
        let fits = self.is_named_as_part_of(host)
            || host.is_named_as_part_of(self)
            || is_split_by_material
            || self.is_trunk_of(host)
            || host.is_trunk_of(self);
        let is_new = self.materials.is_disjoint(&host.materials) || self.is_another_organ(host);
        fits && is_new && self.bounds.touches(host.bounds, 0.05 * size) && self.is_in_line_with(host)
    }

    fn is_in_line_with(&self, host: &Self) -> bool {
        let width = self.bounds.width().max(host.bounds.width());
        let origins_agree = self.origin.xz().distance(host.origin.xz()) <= 0.01 * width;
        // Among many scattered copies some overlap by chance, so only their origins count.
        if self.is_repeated && self.organs.is_empty() && !origins_agree {
            return false;
        }
        self.distance(host) <= 0.3 * width || origins_agree && host.bounds.holds(host.origin, 0.05 * width)
    }

    /// `Oak_Trunk` is named like `Oak_Leaves`, `Oak` and `Leaf.001`, but not like `Pine_Leaves`.
    fn is_named_like(&self, other: &Self) -> bool {
        let says_nothing = |piece: &Self| !piece.family.contains(char::is_alphabetic);
        self.family == other.family || says_nothing(self) || says_nothing(other)
    }

    /// `Leaves` are a part of a bare `Oak`; but a `Branch` beside it, or beside any whole tree, is a prop.
    fn is_named_as_part_of(&self, other: &Self) -> bool {
        let is_unfinished = !other.organs.is_empty() || !other.family.contains(char::is_alphabetic);
        let is_bare = self.organs.contains(&Organ::Foliage) && other.is_foliage == Some(false);
        !self.organs.is_empty()
            && self.is_named_like(other)
            && (self.family == other.family || is_unfinished || is_bare)
    }

    /// Whether this brings `host` something other than more of the one material that it is made of.
    fn adds_to(&self, host: &Self) -> bool {
        self.materials != host.materials || self.is_another_organ(host)
    }

    fn is_second_trunk(&self, host: &Self) -> bool {
        self.organs.contains(&Organ::Trunk) && host.organs.contains(&Organ::Trunk)
    }

    fn is_another_organ(&self, host: &Self) -> bool {
        !host.organs.is_empty() && self.organs.iter().any(|organ| !host.organs.contains(organ))
    }

    /// Slim and opaque, inside foliage of about its height: true in any language.
    fn is_trunk_of(&self, crown: &Self) -> bool {
        let (height, share) = (self.bounds.height(), self.bounds.height() / crown.bounds.height());
        (self.is_foliage, crown.is_foliage) == (Some(false), Some(true))
            && height > 1.5 * self.bounds.width()
            && self.bounds.width() < crown.bounds.width()
            && (0.3..1.3).contains(&share)
    }
}
