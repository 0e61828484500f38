//! Which clusters can stand in for each other.
//!
//! Leaves make up for lost leaves and flowers for lost flowers, so a plant keeps its colours. They often share
//! one material, so it is their colour that tells them apart.

use super::cluster::Cluster;
use super::probes::scatter;
use crate::raster::RasterMesh;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

pub const COUNT: usize = 8;
/// The kind of every solid.
pub const SOLID: usize = 0;
/// Colours nearer than this, on a scale that is roughly perceptual, are of one kind.
const ALIKE: f32 = 0.2;

/// Sets each card's kind.
pub fn assign(clusters: &mut [Cluster], scene: &RasterMesh) {
    let colors: Vec<_> =
        clusters.par_iter().map(|cluster| cluster.is_card().then(|| color(cluster, scene))).collect();
    let mut kinds = Vec::<Vec3>::new();
    for (cluster, color) in
        clusters.iter_mut().zip(colors).filter_map(|(cluster, color)| Some((cluster, color?)))
    {
        if kinds.len() < COUNT - 1 && kinds.iter().all(|kind| kind.distance(color) > ALIKE) {
            kinds.push(color);
        }
        let nearest = (1..).zip(&kinds).min_by(|a, b| a.1.distance(color).total_cmp(&b.1.distance(color)));
        cluster.kind = nearest.map_or(SOLID, |(kind, _)| kind);
    }
}

/// The square root of a card's mean colour.
fn color(cluster: &Cluster, scene: &RasterMesh) -> Vec3 {
    let sample = |(triangle, weights): ([u32; 3], Vec3)| {
        let [a, b, c] = triangle.map(|index| &cluster.vertices[index as usize]);
        let (surface, uv) =
            (&scene.surfaces[a.primitive as usize], a.uv * weights.x + b.uv * weights.y + c.uv * weights.z);
        (surface.color(uv) * a.color.truncate()).extend(1.0)
            * surface.cutoff.map_or(1.0, |_| surface.alpha(uv))
    };
    let sum: Vec4 = scatter(&cluster.lods[0], 32).into_iter().map(sample).sum();
    (sum.truncate() / sum.w.max(1e-6)).max(Vec3::ZERO).map(f32::sqrt)
}
