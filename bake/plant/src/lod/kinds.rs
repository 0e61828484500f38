//! Which parts can stand in for each other.
//!
//! Leaves make up for lost leaves and flowers for lost flowers, so a plant keeps its colours. They often share
//! one material, so it is their colour that tells them apart.

use super::part::Part;
use super::probes::scatter;
use crate::raster::Scene;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

pub const COUNT: usize = 8;
/// The kind of every solid.
pub const SOLID: usize = 0;
/// Colours nearer than this, on a scale that is roughly perceptual, are of one kind.
const ALIKE: f32 = 0.2;

/// Sets each card's kind.
pub fn assign(parts: &mut [Part], scene: &Scene) {
    let colors: Vec<_> = parts.par_iter().map(|part| part.is_card().then(|| color(part, scene))).collect();
    let mut kinds = Vec::<Vec3>::new();
    for (part, color) in parts.iter_mut().zip(colors).filter_map(|(part, color)| Some((part, color?))) {
        if kinds.len() < COUNT - 1 && kinds.iter().all(|kind| kind.distance(color) > ALIKE) {
            kinds.push(color);
        }
        let nearest = (1..).zip(&kinds).min_by(|a, b| a.1.distance(color).total_cmp(&b.1.distance(color)));
        part.kind = nearest.map_or(SOLID, |(kind, _)| kind);
    }
}

/// The square root of a card's mean colour.
fn color(part: &Part, scene: &Scene) -> Vec3 {
    let sample = |(triangle, weights): ([u32; 3], Vec3)| {
        let [a, b, c] = triangle.map(|index| &part.vertices[index as usize]);
        let (surface, uv) =
            (&scene.surfaces[a.primitive as usize], a.uv * weights.x + b.uv * weights.y + c.uv * weights.z);
        (surface.color(uv) * a.color.truncate()).extend(1.0)
            * surface.cutoff.map_or(1.0, |_| surface.alpha(uv))
    };
    let sum: Vec4 = scatter(&part.rungs[0], 32).into_iter().map(sample).sum();
    (sum.truncate() / sum.w.max(1e-6)).max(Vec3::ZERO).map(f32::sqrt)
}
