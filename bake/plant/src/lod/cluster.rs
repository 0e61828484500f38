//! A piece of a plant, with the ways in which it can be simplified and grown.

use super::choose::Kept;
use super::paint::Paint;
use super::pieces::{self, Piece};
use super::simplify::{self, ClusterLod};
use super::{kinds, twins};
use crate::raster::{RasterMesh, Vertex, extent};
use bytemuck::cast_slice;
use glam::{Mat3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Border squared over area: 4 pi for a disc and more for any other sheet, 2 pi for a dome, little for a tube.
const SHEET: f32 = 11.0;

pub struct Cluster {
    /// Indices into the scene's triangles.
    pub source: Vec<u32>,
    pub vertices: Vec<Vertex>,
    /// For each vertex, the first at its position.
    pub places: Vec<u32>,
    /// From the whole cluster to its simplest form.
    pub lods: Vec<ClusterLod>,
    pub form: Form,
    /// If it has a texture that is not its outline.
    pub paint: Option<Paint>,
    /// See [`kinds`].
    pub kind: usize,
    /// How far its outline would have to move out to double its area.
    pub girth: f32,
    /// Whether each face has its own normal.
    pub is_faceted: bool,
    /// Whether it is a solid that stands on the ground.
    pub is_footed: bool,
    /// Whether each triangle needs a copy as its back face.
    pub is_doubled: bool,
}

pub enum Form {
    /// A leaf, frond or bough. It grows by stretching.
    Card { centre: Vec3, axis: Vec3, length: f32, width: f32 },
    /// A branch or stone. It grows by moving each vertex outward.
    Solid { outward: Vec<Vec3> },
}

/// What a cluster is a cluster of.
pub struct Plant<'a> {
    pub scene: &'a RasterMesh,
    /// Of all its triangles.
    pub area: f32,
    /// The height of its lowest vertex.
    pub floor: f32,
}

pub fn clusters(scene: &RasterMesh) -> Vec<Cluster> {
    let plant = Plant { scene, area: area(&scene.positions, &scene.triangles), floor: scene.extent()[0].y };
    let pieces = pieces::split(scene, &places(&scene.positions));
    let mut clusters: Vec<_> =
        pieces.into_par_iter().filter_map(|piece| Cluster::new(&plant, piece)).collect();
    kinds::assign(&mut clusters, scene);
    clusters
}

fn places(positions: &[Vec3]) -> Vec<u32> {
    let positions = meshopt::VertexDataAdapter::new(cast_slice(positions), size_of::<Vec3>(), 0);
    meshopt::generate_position_remap(&positions.expect("whole positions"))
}

/// Twice the triangle's area, along its normal.
pub fn face(positions: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|index| positions[index as usize]);
    (b - a).cross(c - a)
}

pub fn area(positions: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    triangles.iter().map(|&triangle| face(positions, triangle).length()).sum::<f32>() / 2.0
}

impl Cluster {
    /// `None` for a piece without area.
    fn new(plant @ Plant { scene, .. }: &Plant, piece: Piece) -> Option<Self> {
        let (mut positions, mut vertices, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
        let mut local = |index: u32| {
            *numbers.entry(index).or_insert_with(|| {
                positions.push(scene.positions[index as usize]);
                vertices.push(scene.vertices[index as usize]);
                vertices.len() as u32 - 1
            })
        };
        let all: Vec<_> =
            piece.triangles.iter().map(|&t| scene.triangles[t as usize].map(&mut local)).collect();
        let places = places(&positions);
        let triangles = twins::one_side(&all, &places);
        let area = area(&positions, &triangles);
        if !area.is_normal() {
            return None;
        }
        // A trunk may share a cut-out material with its leaves, so shape decides, and the material only helps.
        let surface = &scene.surfaces[vertices[0].primitive as usize];
        let is_card =
            piece.border * piece.border > area * if surface.cutoff.is_some() { SHEET / 4.0 } else { SHEET };
        let (form, girth) = match is_card {
            true => (card(&positions), area / piece.border),
            false => solid(&positions, &places, &triangles, area),
        };
        let is_flat = |&&triangle: &&[u32; 3]| {
            let normal = face(&positions, triangle).normalize_or_zero();
            triangle.iter().all(|&index| vertices[index as usize].normal.dot(normal) > 0.999)
        };
        let is_faceted = triangles.iter().filter(is_flat).count() * 10 >= triangles.len() * 9;
        // Inside a solid, back faces are never seen. If all are doubled, though, nothing says which are inside.
        let twins = all.len() - triangles.len();
        let is_doubled = !surface.double_sided && twins >= if is_card { 1 } else { triangles.len() };
        let is_footed = !is_card && extent(positions.iter().copied())[0].y <= plant.floor + girth;
        let is_textured =
            vertices.iter().any(|vertex| scene.surfaces[vertex.primitive as usize].map.is_some());
        let paint = (is_textured && !(is_card && surface.cutoff.is_some()))
            .then(|| Paint::new(&scene.surfaces, (&positions, &vertices, &places), &all));
        let lods = vec![ClusterLod { positions, triangles, area, likeness: 1.0, bend: 0.0 }];
        let mut cluster = Self {
            source: piece.triangles,
            vertices,
            places,
            lods,
            form,
            paint,
            kind: kinds::SOLID,
            girth,
            is_faceted,
            is_footed,
            is_doubled,
        };
        cluster.lods.extend(simplify::simplify(&cluster, plant));
        Some(cluster)
    }

    /// How many triangles a LOD is drawn with.
    pub fn cost(&self, lod: usize) -> usize {
        self.lods[lod].triangles.len() * (1 + usize::from(self.is_doubled))
    }

    /// The colour that a simpler form should keep at a vertex.
    pub fn tone(&self, index: usize) -> Vec3 {
        self.vertices[index].color.truncate()
            * self.paint.as_ref().map_or(Vec3::ONE, |paint| paint.tones[index])
    }

    pub fn is_card(&self) -> bool {
        matches!(self.form, Form::Card { .. })
    }

    /// The vertices' positions as it is kept. A card stays inside the bounds, as far as it fits, and a solid above
    /// their floor.
    pub fn grown(&self, kept: &Kept, [least, most]: [Vec3; 2]) -> impl Fn(usize) -> Vec3 + use<'_> {
        let (lod, growth) = (&self.lods[kept.lod], kept.growth);
        let left = (lod.area / self.lods[0].area).max(0.2);
        let (mut stretch, mut shift, mut swell) = (Mat3::IDENTITY, Vec3::ZERO, 0.0);
        match self.form {
            Form::Card { centre, axis, length, width } => {
                // Length and width gain the same, so a leaf keeps its shape, and a frond its reach.
                let (sum, product) = (length + width, length * width);
                let gain = ((sum * sum + 4.0 * product * (growth / left - 1.0)).max(0.0).sqrt() - sum) / 2.0;
                let (along, across) = (1.0 + gain / length, 1.0 + gain / width);
                let outer = Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
                stretch = Mat3::IDENTITY * across + outer * (along - across);
                shift = centre + kept.shift - stretch * centre;
                let corners = lod.triangles.as_flattened().iter();
                let [low, high] =
                    extent(corners.map(|&index| stretch * lod.positions[index as usize] + shift));
                shift += (least - low).max(Vec3::ZERO) + (most - high).min(Vec3::ZERO);
            }
            Form::Solid { .. } => swell = self.girth * (growth - left),
        }
        move |index| match &self.form {
            Form::Card { .. } => stretch * lod.positions[index] + shift,
            Form::Solid { outward } => {
                let (from, to) = (lod.positions[index], lod.positions[index] + outward[index] * swell);
                // What stood on the ground still does.
                to.with_y(if from.y <= least.y + 0.01 * self.girth { least.y } else { to.y.max(least.y) })
            }
        }
    }
}

fn card(positions: &[Vec3]) -> Form {
    let centre = positions.iter().sum::<Vec3>() / positions.len() as f32;
    let offsets = || positions.iter().map(|&position| position - centre);
    // Power iteration finds the direction in which the vertices spread most.
    let farthest =
        offsets().fold(Vec3::ZERO, |a, b| if b.length_squared() > a.length_squared() { b } else { a });
    let axis = (0..4).fold(farthest.normalize_or(Vec3::Y), |axis, _| {
        offsets().map(|offset| offset * offset.dot(axis)).sum::<Vec3>().normalize_or(axis)
    });
    let length = offsets().map(|offset| offset.dot(axis) * offset.dot(axis)).sum::<f32>().sqrt().max(1e-9);
    let width =
        offsets().map(|offset| offset.reject_from_normalized(axis).length_squared()).sum::<f32>().sqrt();
    Form::Card { centre, axis, length, width: width.max(1e-3 * length) }
}

/// A solid and its girth.
fn solid(positions: &[Vec3], places: &[u32], triangles: &[[u32; 3]], whole: f32) -> (Form, f32) {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for &triangle in triangles {
        let normal = face(positions, triangle).normalize_or_zero();
        for corner in 0..3 {
            let [at, next, last] = [0, 1, 2].map(|step| positions[triangle[(corner + step) % 3] as usize]);
            // Close to weighting by the corner's angle, so that it matters little how quads were cut.
            let weight =
                (1.0 - (next - at).normalize_or_zero().dot((last - at).normalize_or_zero())).max(0.0).sqrt();
            sums[places[triangle[corner] as usize] as usize] += normal * weight;
        }
    }
    let outward = |sum: Vec3| if sum.length() > 1e-3 { sum.normalize() } else { Vec3::ZERO };
    let mut outward: Vec<Vec3> = places.iter().map(|&place| outward(sums[place as usize])).collect();
    let step = 1e-3 * whole.sqrt();
    let swollen: Vec<Vec3> =
        positions.iter().zip(&outward).map(|(&position, &out)| position + out * step).collect();
    let gain = (area(&swollen, triangles) - whole) / step;
    if gain < 0.0 {
        // It is inside out.
        outward.iter_mut().for_each(|out| *out = -*out);
    }
    (Form::Solid { outward }, (whole / gain.abs()).min(0.25 * whole.sqrt()))
}
