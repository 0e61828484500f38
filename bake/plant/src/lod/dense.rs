//! LODs of a scan, whose triangles are so small that those left still lie on its surface.
//!
//! Nothing needs to be chosen, grown or rendered there. The mesh is simplified in chunks, which fit in the
//! processor's cache and keep every core busy.

use super::cluster::area;
use crate::raster::extent;
use bake_import::model::{Mesh, Primitive};
use bytemuck::cast_slice;
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;

/// A mesh with fewer triangles is quick to render, and seldom has any to spare.
pub const FEWEST: usize = 100_000;
const CHUNK: usize = 40_000;
/// How far the surface may move, over the mesh's size.
const ERROR: f32 = 1.0 / 400.0;
/// The share of the surface that may go. More is lost where thin parts shrink along themselves, which is no
/// distance from any face.
const SHRINKAGE: f32 = 0.04;
/// As distances, over the mesh's size: a normal that turns by a radian, and a colour that goes from black to white.
const TURN: f32 = 1.0 / 300.0;
const TINT: f32 = 1.0 / 100.0;

/// A LOD of a welded, opaque mesh for each of the first `shares` that it can spare, with the metres by which it is off.
pub fn lods(full: &Mesh, shares: &[f64]) -> Vec<(Mesh, f32)> {
    let surface = |mesh: &Mesh| -> f32 { mesh.primitives.iter().map(surface).sum() };
    let (size, whole, mut lods) = (full.extent().longest_side(), surface(full), Vec::<(Mesh, f32)>::new());
    for (level, &share) in shares.iter().enumerate() {
        let (before, error) = lods.last().map_or((full, 0.0), |(mesh, error)| (mesh, *error));
        let goal = share * full.triangles() as f64;
        // Chunks keep their borders, so each level has them elsewhere.
        let step = Step {
            share: goal / before.triangles() as f64,
            size,
            error: ERROR * size - error,
            cut: 4 + level % 2,
        };
        let (primitives, errors): (_, Vec<f32>) =
            before.primitives.par_iter().map(|part| step.primitive(part)).unzip();
        let mesh = Mesh { primitives, extras: full.extras.clone() };
        if mesh.triangles() as f64 > goal * super::search::ALLOWANCE
            || surface(&mesh) < (1.0 - SHRINKAGE) * whole
        {
            break;
        }
        lods.push((mesh, error + errors.into_iter().fold(0.0, f32::max)));
    }
    lods
}

fn triangles(primitive: &Primitive) -> &[[u32; 3]] {
    &primitive.indices.as_chunks().0[..primitive.triangles()]
}

fn surface(primitive: &Primitive) -> f32 {
    let areas: Vec<f32> =
        triangles(primitive).par_chunks(4096).map(|some| area(&primitive.positions, some)).collect();
    areas.into_iter().sum()
}

struct Step {
    /// Of the triangles, to keep.
    share: f64,
    size: f32,
    /// The most, in metres.
    error: f32,
    /// Tenths of the triangles on one side of each cut.
    cut: usize,
}

impl Step {
    fn primitive(&self, primitive: &Primitive) -> (Primitive, f32) {
        if primitive.triangles() == 0 {
            return (primitive.clone(), 0.0);
        }
        let (indices, error) = self.part(primitive, &mut triangles(primitive).to_vec());
        (primitive.subset(&indices), error)
    }

    fn part(&self, primitive: &Primitive, triangles: &mut [[u32; 3]]) -> (Vec<u32>, f32) {
        if triangles.len() <= CHUNK {
            return self.chunk(primitive, triangles.as_flattened());
        }
        let place = |triangle: &[u32; 3]| primitive.positions[triangle[0] as usize];
        let [least, most] = extent(triangles.iter().step_by(16).map(place));
        let axis = (most - least).max_position();
        let mut samples: Vec<f32> =
            triangles.iter().step_by(16).map(|triangle| place(triangle)[axis]).collect();
        samples.sort_by(f32::total_cmp);
        let cut = samples[samples.len() * self.cut / 10];
        // A stable sort by side keeps the order that the vertex cache likes.
        triangles.sort_by_cached_key(|triangle| place(triangle)[axis] >= cut);
        let middle = triangles.partition_point(|triangle| place(triangle)[axis] < cut);
        let (low, high) = triangles.split_at_mut(middle.max(triangles.len() / 4));
        let (low, high) = rayon::join(|| self.part(primitive, low), || self.part(primitive, high));
        ([low.0, high.0].concat(), low.1.max(high.1))
    }

    fn chunk(&self, primitive: &Primitive, indices: &[u32]) -> (Vec<u32>, f32) {
        let chunk = primitive.subset(indices);
        let [least, most] = extent(chunk.positions.iter().copied());
        let uv_area = |uvs: &[glam::Vec2]| {
            area(&Vec::from_iter(uvs.iter().map(|uv| uv.extend(0.0))), triangles(&chunk))
        };
        let slide = chunk
            .uvs(0)
            .map(uv_area)
            .filter(|&area| area > 1e-10)
            .map(|area| (surface(&chunk) / area).sqrt());
        let metres = [
            ("NORMAL", TURN * self.size),
            ("TEXCOORD_0", slide.unwrap_or(0.0) / 2.0),
            ("COLOR_0", TINT * self.size),
        ];
        let kept: Vec<_> =
            metres.iter().filter_map(|&(name, metres)| Some((chunk.attributes.get(name)?, metres))).collect();
        // The simplifier measures in the chunk's own size.
        let weight = |metres: f32| metres / (most - least).max_element().max(1e-9 * self.size);
        let weights: Vec<f32> =
            kept.iter().flat_map(|&(attribute, metres)| vec![weight(metres); attribute.width]).collect();
        let of_vertex = |index: usize| {
            kept.iter().flat_map(move |(attribute, _)| {
                &attribute.values[index * attribute.width..][..attribute.width]
            })
        };
        let (positions, mut error) = (VertexDataAdapter::new(cast_slice(&chunk.positions), 12, 0), 0.0);
        let simpler = meshopt::simplify_with_attributes_and_locks(
            &chunk.indices,
            &positions.expect("whole positions"),
            &Vec::from_iter((0..chunk.positions.len()).flat_map(of_vertex).copied()),
            &weights,
            size_of_val(&weights[..]),
            &vec![SimplifyVertex::None; chunk.positions.len()],
            3 * (self.share * chunk.triangles() as f64) as usize,
            self.error,
            SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute,
            Some(&mut error),
        );
        let mut originals = vec![0; chunk.positions.len()];
        chunk.indices.iter().zip(indices).for_each(|(&own, &original)| originals[own as usize] = original);
        (simpler.into_iter().map(|index| originals[index as usize]).collect(), error)
    }
}
