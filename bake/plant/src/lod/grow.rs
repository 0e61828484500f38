//! Grows the clusters that a LOD keeps until they cover what the full mesh does.
//!
//! The idea is from Cook et al., "Stochastic Simplification of Aggregate Detail" (2007). Here each cluster's growth
//! comes from pictures: it follows the shortfall of its own kind around it. Leaves in a thinned-out core grow,
//! and those on the outline, which were mostly kept, do not.

use super::candidate::Candidate;
use super::choose::Kept;
use super::cluster::Cluster;
use super::measure::Reference;
use super::{kinds, views};
use crate::raster::{Camera, Grid, RasterMesh, Render};
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

const ROUNDS: usize = 4;
/// Only sums over neighbourhoods matter here, so pixels are this many times as wide as in other views.
const COARSER: u32 = 2;
const CELL: u32 = views::CELL / COARSER;
/// The range of a cluster's area, over the original's.
const CARD_GROWTH: [f32; 2] = [0.6, 9.0];
const SOLID_GROWTH: [f32; 2] = [0.7, 2.5];

/// For each kind of cluster, the pixels that show it in each neighbourhood of one view.
type Cover = Vec<Grid<f32>>;

pub struct Grower<'a> {
    full: &'a RasterMesh,
    bounds: [Vec3; 2],
    clusters: &'a [Cluster],
    /// Other views than the clusters were chosen from, in which they would look better than they are.
    views: Vec<(Camera, Cover)>,
}

fn cover(render: &Render, camera: &Camera, kind_of: impl Fn(usize) -> usize) -> Cover {
    let size = camera.size / CELL + 1;
    let mut cover = vec![Grid::from_fn(size, |_| 0.0); kinds::COUNT];
    for (pixel, triangle) in render.triangles() {
        cover[kind_of(triangle)].values[(pixel.y / CELL * size.x + pixel.x / CELL) as usize] += 1.0;
    }
    cover
}

impl<'a> Grower<'a> {
    pub fn new(full: &'a RasterMesh, clusters: &'a [Cluster]) -> Self {
        let mut kinds = vec![kinds::SOLID; full.triangles.len()];
        for cluster in clusters {
            cluster.source.iter().for_each(|&triangle| kinds[triangle as usize] = cluster.kind);
        }
        let view = |fine: Camera| {
            let camera = Camera { pixel: fine.pixel * COARSER as f32, size: fine.size / COARSER, ..fine };
            let render = full.render(&camera, true);
            (camera, cover(&render, &camera, |triangle| kinds[triangle]))
        };
        Self {
            full,
            bounds: full.extent(),
            clusters,
            views: views::around(full, 0.54).into_par_iter().map(view).collect(),
        }
    }

    /// The grown LOD, and the share by which its silhouette is still too large.
    pub fn grow(&self, mut kept: Vec<Kept>, reference: &Reference) -> (Candidate, f32) {
        for _ in 0..ROUNDS {
            self.even_out(&mut kept);
        }
        self.match_area(&kept, reference)
    }

    fn candidate(&self, kept: &[Kept]) -> Candidate {
        Candidate::new(self.full, self.bounds, self.clusters, kept)
    }

    /// Moves each cluster's growth toward what its neighbourhoods lack.
    fn even_out(&self, kept: &mut [Kept]) {
        let candidate = self.candidate(kept);
        let views: Vec<_> =
            self.views.par_iter().map(|view| self.shortfalls(&candidate, kept, view)).collect();
        for (index, kept) in kept.iter_mut().enumerate() {
            let Vec2 { x: wanted, y: found } = views.iter().map(|view| view[index]).sum();
            let ratio = if found > 0.0 { (wanted / found).clamp(0.6, 1.6) } else { 1.0 };
            let [least, most] =
                if self.clusters[kept.cluster].is_card() { CARD_GROWTH } else { SOLID_GROWTH };
            // Parts overlap, so coverage answers growth by less than in proportion.
            kept.growth = (kept.growth * ratio * ratio.sqrt()).clamp(least, most);
        }
    }

    /// For each kept cluster, the cover wanted and the cover found around the pixels that show it.
    fn shortfalls(
        &self,
        candidate: &Candidate,
        kept: &[Kept],
        (camera, wanted): &(Camera, Cover),
    ) -> Vec<Vec2> {
        let kinds: Vec<usize> = kept.iter().map(|kept| self.clusters[kept.cluster].kind).collect();
        let render = candidate.scene.render(camera, true);
        let found = cover(&render, camera, |triangle| kinds[candidate.owners[triangle] as usize]);
        let both = |(wanted, found): (&Grid<f32>, &Grid<f32>)| Grid {
            size: wanted.size,
            values: wanted
                .values
                .iter()
                .zip(&found.values)
                .map(|(&wanted, &found)| Vec2::new(wanted, found))
                .collect(),
        };
        let both: Vec<_> = wanted.iter().zip(&found).map(both).collect();
        let place = |pixel: UVec2| (pixel.as_vec2() + 0.5) / CELL as f32;
        let mut sums = vec![Vec2::ZERO; kept.len()];
        for (pixel, triangle) in render.triangles() {
            let owner = candidate.owners[triangle] as usize;
            let around = both[kinds[owner]].sample(place(pixel));
            sums[owner] += around / around.element_sum();
        }
        sums
    }

    /// Grows or shrinks everything alike until the silhouette has the full mesh's area.
    fn match_area(&self, kept: &[Kept], reference: &Reference) -> (Candidate, f32) {
        let attempt = |factor: f32| {
            let scaled: Vec<_> =
                kept.iter().map(|&kept| Kept { growth: kept.growth * factor, ..kept }).collect();
            let candidate = self.candidate(&scaled);
            (reference.area(&candidate.scene) - 1.0, candidate)
        };
        let (mut factor, mut slope) = (1.0, 0.6);
        let (mut excess, mut candidate) = attempt(factor);
        for _ in 0..4 {
            let next = (factor - excess / slope).clamp(0.5, 2.0);
            if excess.abs() < 0.005 || next == factor {
                break;
            }
            let before = excess;
            (excess, candidate) = attempt(next);
            (factor, slope) = (next, ((excess - before) / (next - factor)).clamp(0.1, 1.5));
        }
        (candidate, excess)
    }
}
