//! Finds a scene's plants, as an artist would count them.
//!
//! What touches, overlaps or hangs over one foot is one plant; names, groups and origins are evidence. [`layout`]
//! takes the nodes group by group, [`join`] puts pieces together by their [`bonds`], and [`split`] takes apart
//! what one mesh holds. Plants that repeat are [`copies`] of one variant.

mod bonds;
mod copies;
mod join;
mod layout;
mod levels;
mod listed;
mod naming;
mod nearby;
mod piece;
mod shells;
mod siblings;
mod split;
mod strays;

pub use copies::frame;
pub use levels::FARTHEST;

use super::names::{self, Merit};
use super::scene::SourceScene;
use bake_bundle::Aabb;
use glam::DVec3;
use rayon::prelude::*;
use siblings::Siblings;
use split::Verdict;
use std::collections::BTreeSet;
use std::sync::Arc;

/// One plant or prop at one place, at one level of detail.
#[derive(Clone, Debug, Default)]
pub struct Plant {
    /// Its nodes that have a mesh.
    pub parts: Vec<usize>,
    /// The node that lends it a name and an origin.
    pub anchor: usize,
    pub level: u8,
    /// Its number, from 1, among the plants that were cut from the same meshes. The anchor's origin is not its own.
    pub cut: Option<usize>,
    /// Whether those meshes were all that the file held.
    was_alone: bool,
    /// Whether the anchor is just one of its parts, and so speaks only for that.
    is_joined: bool,
    /// Whether some of its parts hang on a foot.
    is_crowned: bool,
    /// Whether other plants stand on it.
    is_ground: bool,
    may_be_several: bool,
    /// The entry of the manifest's `variants` that chose it.
    listed: Option<Arc<str>>,
}

impl Plant {
    fn of(anchor: usize, parts: Vec<usize>, level: u8) -> Self {
        Self { parts, anchor, level, ..Self::default() }
    }

    fn take(&mut self, mut more: Self) {
        self.parts.append(&mut more.parts);
        self.is_joined = true;
    }

    pub fn meshes(&self, scene: &SourceScene) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|&part| scene.nodes[part].mesh)
    }

    pub fn bounds(&self, scene: &SourceScene) -> Aabb<DVec3> {
        self.parts.iter().map(|&part| scene.bounds(part)).collect::<Aabb<DVec3>>()
    }

    /// What copies have in common, and little else does.
    fn kind(&self, scene: &SourceScene) -> [usize; 2] {
        [self.meshes(scene).min().unwrap_or(0), self.parts.len()]
    }
}

/// A variant at one level of detail, and everywhere that its file shows it.
pub struct Copies {
    pub plants: Vec<Plant>,
    /// No other of its file and level has it.
    pub name: String,
    /// Other names for it.
    pub aliases: BTreeSet<String>,
    /// Names that it may share with other variants: those of its file, or of the mesh that it was cut from.
    pub groups: BTreeSet<String>,
    /// Whether its file holds no other at this level.
    pub is_alone: bool,
}

impl Copies {
    /// The name of the variant that it is a level of.
    fn plant_name(&self) -> String {
        names::billboard_of(&self.name)
            .filter(|_| self.plants[0].level > 0)
            .unwrap_or_else(|| self.name.clone())
    }
}

/// The variants of `scene`, by level and then in the file's order, and the names that `listed` may hold. The
/// latter are gathered only if the manifest has that key.
pub fn find(scene: &mut SourceScene, listed: Option<&[String]>) -> (Vec<Copies>, BTreeSet<String>) {
    strays::drop_colliders(scene, listed.unwrap_or_default());
    strays::drop_loose_edges(scene);
    levels::mark(scene);
    let boxes = layout::boxes(scene);
    let levels: Vec<Option<u8>> =
        scene.nodes.iter().map(|node| node.mesh.map(|_| node.lod.unwrap_or(0))).collect();
    let distinct = levels.iter().flatten().copied().collect::<BTreeSet<u8>>();
    let mut each = distinct.into_iter().map(|level| {
        let is_part: Vec<bool> = levels.iter().map(|&own| own == Some(level)).collect();
        layout::plants(Siblings { scene, boxes: &boxes }, &is_part, level)
    });
    let mut plants = each.next().unwrap_or_default();
    plants.extend(each.flatten());
    if listed.is_none() {
        strays::drop_wires(scene, &mut plants);
    }
    let groups = copies::group(scene, plants);
    let groups = split_merged(scene, &boxes, groups);
    let found = naming::name(scene, groups);
    let Some(listed) = listed else {
        scene.notes.extend(doubts(&found));
        return (found, BTreeSet::new());
    };

    let listable = listed::listable(scene, &found);
    let mut plants = listed::choose(scene, found, listed);
    let parts = scene.nodes.iter().filter(|node| node.mesh.is_some()).count();
    let left_out = parts - plants.iter().map(|plant| plant.parts.len()).sum::<usize>();
    if left_out > 0 {
        scene
            .notes
            .insert(format!("meshes outside the nodes that `variants` lists are left out ({left_out})"));
    }
    strays::drop_wires(scene, &mut plants);
    (naming::name(scene, copies::group(scene, plants)), listable)
}

/// What the artist copied, gave levels of detail, named as a clump, or named as one among others, is one thing.
fn split_merged(scene: &mut SourceScene, boxes: &[Aabb<DVec3>], groups: Vec<Vec<Plant>>) -> Vec<Vec<Plant>> {
    let was_alone = groups.len() == 1;
    if scene.nodes.iter().any(|node| node.lod.is_some()) || was_alone && names::is_clump(scene.stem()) {
        return groups;
    }
    let judge = |plants: &Vec<Plant>| {
        let name = scene.object_name(plants[0].anchor);
        let may_be_merged = || was_alone || names::merit(name) < Merit::Proper || names::is_plural(name);
        match &plants[..] {
            [only] if may_be_merged() && !names::is_clump(name) => split::judge(scene, boxes, only),
            _ => Verdict::One,
        }
    };
    let verdicts: Vec<Verdict> = groups.par_iter().map(judge).collect();
    let mut all = Vec::with_capacity(groups.len());
    for (mut plants, verdict) in groups.into_iter().zip(verdicts) {
        if let Verdict::Several(cut) = verdict {
            let several = cut.apply(scene, &Plant { was_alone, ..plants.remove(0) });
            all.extend(several.into_iter().map(|plant| vec![plant]));
        } else {
            plants[0].may_be_several |= matches!(verdict, Verdict::Doubtful);
            all.push(plants);
        }
    }
    all
}

/// A line for each kind of choice that the artist may want to overrule.
fn doubts(found: &[Copies]) -> Vec<String> {
    let doubt = |is_so: fn(&Plant) -> bool, what: &str| {
        let names: Vec<_> = found.iter().filter(|own| is_so(&own.plants[0])).map(|own| &*own.name).collect();
        (!names.is_empty()).then(|| format!("{} {what}", names::listing(names)))
    };
    let doubts = [
        doubt(
            |plant| plant.cut.is_some(),
            "stood apart in one mesh, and became variants; to keep them together, list their node or file in \
             the pack's `variants`",
        ),
        doubt(
            |plant| plant.may_be_several && plant.cut.is_none(),
            "may be several plants, and is kept as one; to part them, give each a node and list those in the \
             pack's `variants`",
        ),
        doubt(
            |plant| plant.is_ground,
            "seems to be the ground that the rest stands on; to plant only the rest, list that in `variants`",
        ),
    ];
    doubts.into_iter().flatten().collect()
}
