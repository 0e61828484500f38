//! Finds the plants that repeat, and the space in which their one mesh is kept.

use super::limits;
use super::names::{self, Merit};
use super::plants::Plant;
use super::scene::SourceScene;
use crate::model::{Material, Mesh, Primitive};
use bake_build::{Blob, Result};
use bake_bundle::Aabb;
use bake_bundle::gltf::AlphaMode;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Meshes that are put together in more ways than this are a kit, and each is instanced by itself.
const ARRANGEMENTS: usize = 64;

/// A plant at one level of detail, and everywhere that its file shows it. One of those, its model, gives the
/// vertices.
pub struct SourcePlant {
    pub file: String,
    pub blobs: Arc<[Blob]>,
    pub stem: String,
    /// Whether its file holds no other plant at this level.
    pub is_alone: bool,
    pub name: String,
    /// The names of its nodes as they are in the file.
    pub aliases: BTreeSet<String>,
    pub level: u8,
    pub parts: Vec<MeshUse>,
    /// The model's origins that may be its pivot, best first.
    pub origins: [DVec3; 2],
    pub bounds: Aabb<DVec3>,
    /// Turns the model, as it stands in the world, into the variant's space.
    pub straighten: DMat3,
    /// For each repeat, what moves the model there.
    pub repeats: Vec<DAffine3>,
    /// For each repeat.
    pub tints: Vec<Vec3>,
    pub extras: Option<Value>,
}

#[derive(Clone)]
pub struct MeshUse {
    pub mesh: Arc<Mesh>,
    pub materials: Arc<[Arc<Material>]>,
    /// Around the mesh, in its own space.
    pub bounds: Aabb<DVec3>,
    /// From the mesh to the world.
    pub transform: DAffine3,
    /// Whether it belongs to every level of detail.
    pub is_common: bool,
}

impl MeshUse {
    pub fn has_foliage(&self) -> bool {
        self.mesh.primitives.iter().any(|p| self.materials[p.material].gltf.alpha_mode != AlphaMode::Opaque)
    }
}

/// Takes the meshes out of `scene`.
pub fn gather(scene: &mut SourceScene, plants: Vec<Plant>) -> Result<Vec<SourcePlant>> {
    let mut groups = group(scene, plants);
    groups.sort_by_key(|group| (group[0].level, group[0].anchor));
    check_size(scene, &groups)?;

    let materials = scene.materials.as_slice().into();
    let (mut shapes, mut notes) = (Vec::new(), Vec::new());
    for level in groups.chunk_by(|a, b| a[0].level == b[0].level) {
        shapes.par_extend(level.par_iter().map(|group| shape(scene, group, level.len() == 1, &materials)));
    }
    for (shape, group) in shapes.iter_mut().zip(&groups) {
        if !gather_extras(scene, group, &mut shape.extras) {
            notes.push(format!("the nodes of `{}` have different extras; the first are kept", shape.name));
        }
        if group.iter().any(|plant| tint(scene, plant).is_none()) {
            notes.push(format!(
                "the parts of `{}` have different instance colours, which are left out",
                shape.name
            ));
        }
    }
    scene.notes.extend(notes);
    scene.meshes.clear();
    Ok(shapes)
}

/// A variant holds a copy of a mesh for each of its parts, so a small file can ask for a great deal.
fn check_size(scene: &SourceScene, groups: &[Vec<Plant>]) -> Result<()> {
    let total = |size: fn(&Mesh) -> usize| {
        let sizes: Vec<usize> = scene.meshes.iter().map(|source| size(&source.mesh)).collect();
        let meshes = groups.iter().flat_map(|group| group[0].meshes(scene));
        meshes.map(|mesh| sizes[mesh]).sum()
    };
    limits::check(total(Mesh::vertices), limits::VERTICES, "vertices")?;
    let bytes = total(|mesh| mesh.primitives.iter().map(Primitive::bytes).sum());
    limits::check(
        bytes,
        limits::decoded_bytes(scene.stored_bytes),
        "bytes of geometry once its parts are merged",
    )
}

/// Plants with the same meshes in the same arrangement.
fn group(scene: &SourceScene, plants: Vec<Plant>) -> Vec<Vec<Plant>> {
    let mut by_meshes: FxHashMap<_, Vec<Plant>> = FxHashMap::default();
    for mut plant in plants {
        plant.parts.sort_by_key(|&part| scene.nodes[part].mesh);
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
    groups.extend(group(scene, loose));
    groups
}

/// The space that a plant's arrangement is measured in: that of its first mesh.
fn frame(scene: &SourceScene, plant: &Plant) -> DAffine3 {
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

fn shape(
    scene: &SourceScene,
    group: &[Plant],
    is_alone: bool,
    materials: &Arc<[Arc<Material>]>,
) -> SourcePlant {
    let frames: Vec<DAffine3> = group.iter().map(|plant| frame(scene, plant)).collect();
    let chosen = frames.iter().position(|frame| frame.matrix3.determinant() > 0.0).unwrap_or(0);
    let (model, undo) = (&group[chosen], frames[chosen].inverse());
    let mut repeats: Vec<DAffine3> = frames.iter().map(|&frame| frame * undo).collect();
    repeats[chosen] = DAffine3::IDENTITY;

    let source = |node: &usize| &scene.meshes[scene.nodes[*node].mesh.expect("a part has a mesh")];
    let has_levels = model.parts.iter().any(|&part| scene.nodes[part].lod.is_some());
    let part = |node: &usize| MeshUse {
        mesh: source(node).mesh.clone(),
        bounds: source(node).bounds,
        materials: materials.clone(),
        transform: scene.nodes[*node].transform,
        is_common: has_levels && scene.nodes[*node].lod.is_none(),
    };
    let lowest =
        model.parts.iter().min_by(|&&a, &&b| scene.bounds(a).min.y.total_cmp(&scene.bounds(b).min.y));
    let labels = group.iter().take(ARRANGEMENTS).map(|plant| scene.label(plant.anchor));
    let aliases = labels.chain(is_alone.then(|| scene.stem())).filter(|name| !name.is_empty());

    SourcePlant {
        file: scene.file.clone(),
        blobs: scene.blobs.as_slice().into(),
        stem: names::without_lod(scene.stem()),
        is_alone,
        aliases: aliases.map(str::to_owned).collect(),
        level: model.level,
        parts: model.parts.iter().map(part).collect(),
        origins: [model.anchor, *lowest.unwrap_or(&model.anchor)].map(|node| scene.artists_origin(node)),
        bounds: model.bounds(scene),
        straighten: super::pivot::straighten(frames[chosen].matrix3, &repeats),
        repeats,
        tints: group.iter().map(|plant| tint(scene, plant).unwrap_or(Vec3::ONE)).collect(),
        extras: None,
        name: name(scene, &group[0], is_alone),
    }
}

/// An instance has one tint, so there is none for a plant whose parts disagree.
fn tint(scene: &SourceScene, plant: &Plant) -> Option<Vec3> {
    let mut tints = plant.parts.iter().map(|&part| scene.nodes[part].tint.unwrap_or(Vec3::ONE));
    tints.next().filter(|&first| tints.all(|tint| tint == first))
}

fn name(scene: &SourceScene, plant: &Plant, is_alone: bool) -> String {
    if let Some(listed) = &plant.listed {
        return listed.to_string();
    }
    let own = names::without_lod(&scene.nodes[plant.anchor].name);
    let family = if plant.is_joined { names::without_organ(&own) } else { own };
    let label = names::without_lod(scene.label(plant.anchor));
    match names::merit(&family) {
        Merit::Part | Merit::Proper => family,
        _ if !is_alone && !label.is_empty() => label,
        _ => Some(names::without_lod(scene.stem())).filter(|stem| !stem.is_empty()).unwrap_or("model".into()),
    }
}

/// Joins the extras of the first plant's nodes in `all`. False if that does not cover the whole group's.
fn gather_extras(scene: &SourceScene, group: &[Plant], all: &mut Option<Value>) -> bool {
    let mut each = group.iter().map(|plant| {
        let nodes = std::iter::once(&plant.anchor).chain(&plant.parts);
        nodes.filter_map(|&node| scene.nodes[node].extras.as_deref())
    });
    let first: Vec<&Value> = each.next().into_iter().flatten().collect();
    let conflicts = first.iter().filter(|more| !crate::extras::add_extras(all, more)).count();
    // A group that is no plant has no node in the bundle, so its extras go to the plants under it.
    let groups = std::iter::successors(scene.nodes[group[0].anchor].parent, |&node| scene.nodes[node].parent);
    let inherited = groups.filter(|&node| scene.nodes[node].mesh.is_none());
    for extras in inherited.filter_map(|node| scene.nodes[node].extras.as_deref()) {
        crate::extras::add_extras(all, extras);
    }
    conflicts == 0 && each.flatten().all(|extras| first.contains(&extras))
}
