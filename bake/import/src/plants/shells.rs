//! The connected pieces of a primitive.

use crate::model::Primitive;
use bake_bundle::gltf::Mode;
use rustc_hash::FxHashMap;

pub struct Shells {
    /// The shell of each vertex, from 0 in the order of their first vertices.
    pub of_vertex: Vec<u32>,
    pub count: usize,
}

impl Shells {
    pub fn of(primitive: &Primitive) -> Self {
        // Each vertex points at an earlier one of its shell, or at itself.
        let mut earlier: Vec<u32> = (0..primitive.positions.len() as u32).collect();
        let mut count = earlier.len();
        for element in primitive.indices.chunks_exact(corners(primitive)) {
            element[1..].iter().for_each(|&other| count -= unite(&mut earlier, element[0], other));
        }
        // Seams and hard edges double vertices without parting a surface.
        if count > 1 {
            let mut seen = FxHashMap::with_capacity_and_hasher(earlier.len(), Default::default());
            for (vertex, position) in (0..).zip(&primitive.positions) {
                let first = *seen.entry((*position + 0.0).to_array().map(f32::to_bits)).or_insert(vertex);
                count -= unite(&mut earlier, first, vertex);
            }
        }
        let mut next = 0..;
        for vertex in 0..earlier.len() {
            let before = earlier[vertex] as usize;
            earlier[vertex] =
                if before == vertex { next.next().unwrap_or_default() } else { earlier[before] };
        }
        Self { of_vertex: earlier, count }
    }
}

/// The indices that make one element.
pub fn corners(primitive: &Primitive) -> usize {
    match primitive.mode {
        Mode::Triangles => 3,
        Mode::Lines => 2,
        _ => 1,
    }
}

/// 1 if the two were apart, or else 0.
fn unite(earlier: &mut [u32], a: u32, b: u32) -> usize {
    let [a, b] = [a, b].map(|mut vertex| {
        while earlier[vertex as usize] != vertex {
            earlier[vertex as usize] = earlier[earlier[vertex as usize] as usize];
            vertex = earlier[vertex as usize];
        }
        vertex
    });
    earlier[a.max(b) as usize] = a.min(b);
    usize::from(a != b)
}
