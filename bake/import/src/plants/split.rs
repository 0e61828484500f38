//! Takes apart plants that were merged into one mesh, or into one mesh for each material.
//!
//! The connected pieces of the meshes are joined as nodes are. But the artist made this one thing, so it is split
//! only if what comes out is plainly several: a tuft's blades and a patch's flowers stay together.

use super::Plant;
use super::bonds::Bond;
use super::join::{self, Heap};
use super::piece::{Piece, gap, is_flat, overlap};
use super::shells::{self, Shells};
use crate::model::{Mesh, Primitive};
use crate::scene::{Node, SourceMesh, SourceScene};
use bake_bundle::Aabb;
use glam::{DVec3, Vec3Swizzles};
use std::collections::{BTreeMap, HashSet};

/// More plants than this in one mesh are a landscape, not a pack.
const MOST: usize = 64;
/// A mesh of more loose pieces than this is not looked into.
const MOST_SHELLS: usize = 500_000;
/// Metres. Lower copies in one mesh are a patch, and taller ones are trees.
const TREE_HEIGHT: f64 = 2.0;

pub enum Verdict {
    One,
    /// It seems to hold several, which cannot be parted cleanly.
    Doubtful,
    Several(Cut),
}

/// How to take a plant apart.
pub struct Cut {
    /// For each primitive of each part.
    shells: Vec<Vec<Shells>>,
    /// The plant that each shell goes to, in the same order.
    owners: Vec<usize>,
    count: usize,
}

pub fn judge(scene: &SourceScene, boxes: &[Aabb<DVec3>], plant: &Plant) -> Verdict {
    let bounds: Aabb<DVec3> = plant.parts.iter().map(|&part| boxes[part]).collect();
    // Instances were joined as nodes, and each would have to be cut by itself.
    let mut seen = HashSet::new();
    if bounds.width() < 1.1 * bounds.height() || !plant.meshes(scene).all(|mesh| seen.insert(mesh)) {
        return Verdict::One;
    }
    let of_mesh = |mesh: usize| scene.meshes[mesh].mesh.primitives.iter().map(Shells::of).collect();
    let shells: Vec<Vec<Shells>> = plant.meshes(scene).map(of_mesh).collect();
    if !(2..=MOST_SHELLS).contains(&shells.iter().flatten().map(|shells| shells.count).sum()) {
        return Verdict::One;
    }
    let mut pieces = Vec::new();
    for ((&part, mesh), shells) in plant.parts.iter().zip(plant.meshes(scene)).zip(&shells) {
        for (primitive, shells) in scene.meshes[mesh].mesh.primitives.iter().zip(shells) {
            pieces.extend(pieces_of(scene, &scene.nodes[part], primitive, shells));
        }
    }
    let mut heaps = join::join(&mut pieces);
    let plants = take_plants(&mut heaps);
    let trees = plants.iter().map(|plant| &plant.whole).filter(|own| is_tree(own) && own.has_stem()).count();
    let refusal = if trees >= 3 { Verdict::Doubtful } else { Verdict::One };
    if plants.len() > MOST || is_patch(&plants) || heaps.iter().any(|heap| heap.is_ground) {
        return refusal;
    }
    let mut plants = with_neighbours(plants);
    if plants.len() < 2 || is_patch(&plants) {
        return refusal;
    }
    let along = if bounds.size().x >= bounds.size().z { DVec3::X } else { DVec3::Z };
    plants.sort_by(|a, b| a.whole.foot.center().dot(along).total_cmp(&b.whole.foot.center().dot(along)));

    let nearest = |scrap: &Heap| {
        let distance = |plant: &usize| gap(plants[*plant].whole.bounds, scrap.whole.bounds);
        (0..plants.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    };
    let mut owners = vec![0; pieces.len()];
    for (owner, heap) in plants.iter().enumerate().chain(heaps.iter().map(|scrap| (nearest(scrap), scrap))) {
        heap.members.iter().for_each(|&member| owners[member] = owner);
    }
    Verdict::Several(Cut { shells, owners, count: plants.len() })
}

fn pieces_of(scene: &SourceScene, node: &Node, primitive: &Primitive, shells: &Shells) -> Vec<Piece> {
    let mut sizes = vec![(Aabb::<DVec3>::EMPTY, 0); shells.count];
    for (position, &shell) in primitive.positions.iter().zip(&shells.of_vertex) {
        let (point, (bounds, _)) =
            (node.transform.transform_point3(position.as_dvec3()), &mut sizes[shell as usize]);
        *bounds = bounds.union(Aabb { min: point, max: point });
    }
    let firsts = primitive.indices.iter().step_by(3).take(primitive.triangles());
    firsts.for_each(|&vertex| sizes[shells.of_vertex[vertex as usize] as usize].1 += 1);
    sizes
        .into_iter()
        .map(|(bounds, triangles)| Piece::bare(scene, bounds, triangles, [primitive.material]))
        .collect()
}

/// Takes out the heaps that are plants by themselves. None, if much else would be left over.
fn take_plants(heaps: &mut Vec<Heap>) -> Vec<Heap> {
    let standing = || heaps.iter().filter(|heap| !heap.is_ground);
    let largest = standing().map(|heap| heap.whole.size()).fold(0.0, f64::max);
    let is_sizable = |heap: &Heap| !heap.is_ground && heap.whole.size() > 0.1 * largest;
    // Boulders and simple trees are one piece each. Only a row of them says that they are a pack.
    let is_solid = |piece: &Piece| !piece.has_blade && !is_flat(piece.bounds) && piece.triangles >= 16;
    let is_row =
        is_row(&Vec::from_iter(standing().filter(|heap| is_sizable(heap)).map(|heap| heap.whole.bounds)));
    let is_plant = |heap: &Heap| {
        is_sizable(heap)
            && (heap.whole.is_whole() || heap.members.len() >= 3 || is_row && is_solid(&heap.whole))
    };
    let all: usize = standing().map(|heap| heap.whole.triangles).sum();
    let in_plants: usize = standing().filter(|heap| is_plant(heap)).map(|heap| heap.whole.triangles).sum();
    heaps.extract_if(.., |heap| 5 * in_plants > 4 * all && is_plant(heap)).collect()
}

fn is_row(boxes: &[Aabb<DVec3>]) -> bool {
    let spread = boxes.iter().map(|bounds| bounds.center()).collect::<Aabb<DVec3>>().size().xz();
    boxes.len() >= 3 && spread.min_element() < 0.1 * spread.max_element()
}

/// Whether they are mostly copies of something small, which the artist set out to be planted together.
fn is_patch(plants: &[Heap]) -> bool {
    let kinds: HashSet<_> =
        plants.iter().map(|plant| (plant.whole.triangles, plant.whole.materials)).collect();
    3 * kinds.len() <= 2 * plants.len() && !plants.iter().all(|plant| is_tree(&plant.whole))
}

fn is_tree(plant: &Piece) -> bool {
    plant.is_whole() && plant.bounds.height() > TREE_HEIGHT.max(0.5 * plant.bounds.width())
}

/// Joins those that do not stand apart, such as the stems of one shrub.
fn with_neighbours(plants: Vec<Heap>) -> Vec<Heap> {
    let mut apart: Vec<Heap> = Vec::new();
    for mut plant in plants {
        while let Some(near) = apart.iter().position(|other| !are_apart(&other.whole, &plant.whole)) {
            plant.take(apart.remove(near), Bond::Stands);
        }
        apart.push(plant);
    }
    apart
}

/// The crowns of trees may touch. What has no trunk needs clear ground around it.
fn are_apart(a: &Piece, b: &Piece) -> bool {
    let size = a.size().min(b.size());
    match a.is_crowned() && b.is_crowned() {
        true if is_tree(a) && is_tree(b) => {
            overlap(a.bounds, b.bounds) < 0.5
                && a.foot.center().xz().distance(b.foot.center().xz()) > 0.25 * size
        }
        true => gap(a.bounds, b.bounds) > 0.0,
        false => gap(a.bounds, b.bounds) > 0.2 * size,
    }
}

impl Cut {
    /// The plants that `plant` holds. Each piece of a node's mesh becomes a child of that node.
    pub fn apply(self, scene: &mut SourceScene, plant: &Plant) -> Vec<Plant> {
        let empty = |number| Plant { parts: Vec::new(), cut: Some(number + 1), ..plant.clone() };
        let (mut plants, mut owners): (Vec<Plant>, _) =
            ((0..self.count).map(empty).collect(), &self.owners[..]);
        for (&part, shells) in plant.parts.iter().zip(&self.shells) {
            let index = scene.nodes[part].mesh.take().expect("a part has a mesh");
            let (source, mut meshes) = (&scene.meshes[index], BTreeMap::<usize, Vec<Primitive>>::new());
            for (primitive, shells) in source.mesh.primitives.iter().zip(shells) {
                let (own, mut lists) =
                    (owners.split_off(..shells.count).unwrap_or_default(), BTreeMap::new());
                for element in primitive.indices.chunks_exact(shells::corners(primitive)) {
                    let owner = own[shells.of_vertex[element[0] as usize] as usize];
                    lists.entry(owner).or_insert_with(Vec::new).extend(element);
                }
                for (owner, indices) in lists {
                    meshes.entry(owner).or_default().push(primitive.subset(&indices));
                }
            }
            let (name, extras) = (source.name.clone(), source.mesh.extras.clone());
            for (owner, primitives) in meshes {
                plants[owner].parts.push(scene.nodes.len());
                let mesh = Some(scene.meshes.len());
                scene.nodes.push(Node { parent: Some(part), mesh, ..scene.nodes[part].clone() });
                scene.meshes.push(SourceMesh::new(name.clone(), Mesh { primitives, extras: extras.clone() }));
            }
        }
        plants.retain(|plant| !plant.parts.is_empty());
        plants
    }
}
