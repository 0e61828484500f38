//! Which part of its texture each vertex of a cluster shows.
//!
//! A simplifier may join vertices from different islands, and the triangle between them would show all that lies
//! between those: on a palette, stripes of other colours. Such a triangle takes its picture from one island.

use super::cluster::face;
use crate::raster::{Surface, Vertex};
use bake_import::model::pieces::Sets;
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

/// Tones nearer than this are one colour.
const ALIKE: f32 = 0.02;

pub struct Paint {
    /// For each vertex.
    islands: Vec<u32>,
    /// For each vertex: the square root of its island's mean colour.
    pub tones: Vec<Vec3>,
    /// Whether each island is of one colour, so that it does not matter where on it a vertex is.
    pub is_palette: bool,
}

impl Paint {
    /// `places` gives vertices at one position the same number.
    pub fn new(
        surfaces: &[Surface],
        (positions, vertices, places): (&[Vec3], &[Vertex], &[u32]),
        triangles: &[[u32; 3]],
    ) -> Self {
        let (mut sets, mut firsts) = (Sets((0..vertices.len() as u32).collect()), FxHashMap::default());
        for (index, (vertex, place)) in (0..).zip(vertices.iter().zip(places)) {
            let key = (place, vertex.primitive, vertex.uv.to_array().map(f32::to_bits));
            sets.join(index, *firsts.entry(key).or_insert(index));
        }
        for &[a, b, c] in triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        let islands: Vec<u32> = (0..vertices.len() as u32).map(|index| sets.root(index)).collect();
        let color = |triangle: [u32; 3], weights: Vec3| {
            let [a, b, c] = triangle.map(|index| &vertices[index as usize]);
            surfaces[a.primitive as usize].color(a.uv * weights.x + b.uv * weights.y + c.uv * weights.z)
        };
        let colors = |triangle: [u32; 3]| Vec3::AXES.map(|corner| color(triangle, corner / 2.0 + 1.0 / 6.0));
        let mut sums = vec![Vec4::ZERO; vertices.len()];
        for &triangle in triangles {
            let sum = colors(triangle).into_iter().sum::<Vec3>().extend(3.0);
            sums[islands[triangle[0] as usize] as usize] += sum * face(positions, triangle).length();
        }
        let tone = |sum: Vec4| (sum.truncate() / sum.w.max(f32::MIN_POSITIVE)).map(f32::sqrt);
        // In steps, so that two islands of one colour have the very same tone.
        let stepped = |&island: &u32| (tone(sums[island as usize]) * 128.0).round() / 128.0;
        let tones: Vec<Vec3> = islands.iter().map(stepped).collect();
        let is_even = |&triangle: &[u32; 3]| {
            let tone = tones[triangle[0] as usize];
            colors(triangle).iter().all(|color| color.map(f32::sqrt).abs_diff_eq(tone, ALIKE))
        };
        Self { is_palette: triangles.iter().all(is_even), islands, tones }
    }

    /// For each corner, the vertex whose UVs it has.
    pub fn sources(&self, triangle: [u32; 3]) -> [u32; 3] {
        let (island, tone) =
            (|index: u32| self.islands[index as usize], |index: u32| self.tones[index as usize]);
        let mean = triangle.map(tone).iter().sum::<Vec3>() / 3.0;
        let [a, b, c] = triangle;
        let nearest = |&x: &u32, &y: &u32| tone(x).distance(mean).total_cmp(&tone(y).distance(mean));
        let chosen =
            if island(b) == island(c) { b } else { [a, b, c].into_iter().min_by(nearest).unwrap_or(a) };
        triangle.map(|index| if island(index) == island(chosen) { index } else { chosen })
    }
}
