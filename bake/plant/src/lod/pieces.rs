//! A mesh's connected pieces: each leaf card, bough, branch or stone.

use crate::raster::RasterMesh;
use bake_import::model::pieces::Sets;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Triangles joined by their edges.
#[derive(Default)]
pub struct Piece {
    /// Indices into the scene's triangles.
    pub triangles: Vec<u32>,
    /// The length of its open edges.
    pub border: f32,
}

/// The first triangle found on an edge.
struct Side {
    triangle: u32,
    opposite: u32,
    is_open: bool,
}

/// Opaque triangles join across materials, so that simplifying opens no crack between them. Cut-outs join only
/// their own material. `places` gives vertices at one position the same number.
pub fn split(scene: &RasterMesh, places: &[u32]) -> Vec<Piece> {
    let mut sets = Sets((0..scene.triangles.len() as u32).collect());
    let mut edges = FxHashMap::with_capacity_and_hasher(2 * sets.0.len(), Default::default());
    let sides = |triangle: u32| {
        let indices = scene.triangles[triangle as usize];
        let material = scene.surface(indices).cutoff.map(|_| scene.vertices[indices[0] as usize].primitive);
        let [a, b, c] = indices.map(|index| places[index as usize]);
        [[a, b, c], [b, c, a], [c, a, b]]
            .map(|[from, to, opposite]| ((from.min(to), from.max(to), material), opposite))
    };
    let has_area = |&triangle: &u32| sides(triangle).iter().all(|((from, to, _), _)| from != to);
    let triangles: Vec<u32> = sets.0.iter().copied().filter(has_area).collect();
    for &triangle in &triangles {
        for (edge, opposite) in sides(triangle) {
            match edges.entry(edge) {
                Entry::Vacant(entry) => _ = entry.insert(Side { triangle, opposite, is_open: true }),
                Entry::Occupied(mut entry) => {
                    // A copy of the triangle, as its back face, does not close the edge.
                    entry.get_mut().is_open &= entry.get().opposite == opposite;
                    sets.join(triangle, entry.get().triangle);
                }
            }
        }
    }
    let (mut pieces, mut numbers) = (Vec::<Piece>::new(), vec![0; sets.0.len()]);
    for triangle in triangles {
        let root = sets.root(triangle);
        if root == triangle {
            numbers[root as usize] = pieces.len();
            pieces.push(Piece::default());
        }
        let piece = &mut pieces[numbers[root as usize]];
        piece.triangles.push(triangle);
        for ((from, to, _), _) in sides(triangle).into_iter().filter(|(edge, _)| edges[edge].is_open) {
            piece.border += scene.positions[from as usize].distance(scene.positions[to as usize]);
        }
    }
    pieces
}
