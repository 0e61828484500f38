//! Grows the clusters that a LOD keeps until they cover what the full mesh does.
//!
//! The idea is from Cook et al., "Stochastic Simplification of Aggregate Detail" (2007). Here each cluster's growth
//! comes from pictures: it follows the shortfall of its own kind around it. Leaves in a thinned-out core grow,
//! and those on the outline, which were mostly kept, do not.

use super::candidate::Candidate;
use super::choose::Kept;
use super::cluster::Cluster;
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

/// Where a crown is one leaf deep, the sun shines through it. A pixel that is two deep counts this much for both.
const BACKING_WEIGHT: f32 = 2.0;

/// In each neighbourhood of one view: the pixels that show each kind of cluster, and last those that are
/// [`BACKED`].
type Cover = Vec<Grid<f32>>;
/// At least two triangles deep.
const BACKED: usize = kinds::COUNT;

/// A picture, and for each pixel how many triangles cover it and the XOR of their indices.
fn render_layers<'a>(scene: &'a RasterMesh, camera: &Camera) -> (Render<'a>, Vec<[u32; 2]>) {
    let mut layers = vec![[0; 2]; camera.size.element_product() as usize];
    let render = scene.render_watched(camera, true, |triangle, pixel, passes| {
        let [count, mixed] = layers[pixel];
        layers[pixel] = [count + u32::from(passes), mixed ^ (triangle as u32 * u32::from(passes))];
    });
    (render, layers)
}

pub struct Grower {
    bounds: [Vec3; 2],
    /// Other views than the clusters were chosen from, in which they would look better than they are.
    views: Vec<(Camera, Cover)>,
    level: Vec<Camera>,
    /// The full mesh's silhouettes in those, with back faces culled, and with them drawn if that differs. A face
    /// turned away is missing from the picture but may not be from the shadow, so it counts for half.
    areas: Vec<(bool, usize)>,
}

fn silhouettes(scene: &RasterMesh, cameras: &[Camera], cull: bool) -> usize {
    cameras.par_iter().map(|camera| scene.render(camera, cull).area()).sum()
}

fn cover(
    (render, layers): &(Render, Vec<[u32; 2]>),
    camera: &Camera,
    kind_of: impl Fn(usize) -> usize,
) -> Cover {
    let size = camera.size / CELL + 1;
    let mut cover = vec![Grid::from_fn(size, |_| 0.0); BACKED + 1];
    for (pixel, triangle) in render.triangles() {
        let cell = (pixel.y / CELL * size.x + pixel.x / CELL) as usize;
        cover[kind_of(triangle)].values[cell] += 1.0;
        cover[BACKED].values[cell] += f32::from(layers[(pixel.y * camera.size.x + pixel.x) as usize][0] > 1);
    }
    cover
}

impl Grower {
    /// `pixel` is the side of one in metres, where silhouettes are measured.
    pub fn new(full: &RasterMesh, clusters: &[Cluster], pixel: f32) -> Self {
        let mut kinds = vec![kinds::SOLID; full.triangles.len()];
        for cluster in clusters {
            cluster.source.iter().for_each(|&triangle| kinds[triangle as usize] = cluster.kind);
        }
        let view = |fine: Camera| {
            let camera = Camera { pixel: fine.pixel * COARSER as f32, size: fine.size / COARSER, ..fine };
            let render = render_layers(full, &camera);
            (camera, cover(&render, &camera, |triangle| kinds[triangle]))
        };
        let (views, level) =
            (views::around(full, 0.54).into_par_iter().map(view).collect(), views::level(full, pixel));
        let mut areas = vec![(true, silhouettes(full, &level, true))];
        if full.surfaces.iter().any(|surface| !surface.double_sided) {
            let unculled = silhouettes(full, &level, false);
            areas.extend((unculled > areas[0].1 + areas[0].1 / 100).then_some((false, unculled)));
        }
        Self { bounds: full.extent(), views, level, areas }
    }

    pub fn grow(&self, full: &RasterMesh, clusters: &[Cluster], mut kept: Vec<Kept>) -> Candidate {
        let candidate = |kept: &[Kept]| Candidate::new(full, self.bounds, clusters, kept);
        for _ in 0..ROUNDS {
            self.even_out(&candidate(&kept), clusters, &mut kept);
        }
        self.match_area(&kept, candidate)
    }

    /// Moves each cluster's growth toward what its neighbourhoods lack.
    fn even_out(&self, candidate: &Candidate, clusters: &[Cluster], kept: &mut [Kept]) {
        let kinds: Vec<usize> = kept.iter().map(|kept| clusters[kept.cluster].kind).collect();
        let views: Vec<_> =
            self.views.par_iter().map(|view| Self::shortfalls(candidate, &kinds, view)).collect();
        for (index, kept) in kept.iter_mut().enumerate() {
            let Vec2 { x: wanted, y: found } = views.iter().map(|view| view[index]).sum();
            let ratio = if found > 0.0 { (wanted / found).clamp(0.6, 1.6) } else { 1.0 };
            let [least, most] = if clusters[kept.cluster].is_card() { CARD_GROWTH } else { SOLID_GROWTH };
            // Parts overlap, so coverage answers growth by less than in proportion.
            kept.growth = (kept.growth * ratio * ratio.sqrt()).clamp(least, most);
        }
    }

    /// For each kept cluster, the cover wanted and the cover found around the pixels that show it.
    fn shortfalls(candidate: &Candidate, kinds: &[usize], (camera, wanted): &(Camera, Cover)) -> Vec<Vec2> {
        let render = render_layers(&candidate.scene, camera);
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
        let mut sums = vec![Vec2::ZERO; kinds.len()];
        let (render, layers) = render;
        for (pixel, triangle) in render.triangles() {
            let shares = |kind: usize| {
                let around = both[kind].sample(place(pixel));
                around / around.element_sum()
            };
            let owner = candidate.owners[triangle] as usize;
            sums[owner] += shares(kinds[owner]);
            if let [2, mixed] = layers[(pixel.y * camera.size.x + pixel.x) as usize] {
                let (pair, shares) =
                    ([owner, candidate.owners[mixed as usize ^ triangle] as usize], shares(BACKED));
                if pair.iter().all(|&owner| kinds[owner] != kinds::SOLID) {
                    pair.into_iter().for_each(|owner| sums[owner] += shares * BACKING_WEIGHT);
                }
            }
        }
        sums
    }

    /// Grows or shrinks everything alike until the silhouette has the full mesh's area.
    fn match_area(&self, kept: &[Kept], candidate: impl Fn(&[Kept]) -> Candidate) -> Candidate {
        let attempt = |factor: f32| {
            let scaled: Vec<_> =
                kept.iter().map(|&kept| Kept { growth: kept.growth * factor, ..kept }).collect();
            let candidate = candidate(&scaled);
            let found = self.areas.iter().map(|&(cull, _)| silhouettes(&candidate.scene, &self.level, cull));
            let wanted = self.areas.iter().map(|&(_, area)| area).sum::<usize>().max(1);
            (found.sum::<usize>() as f32 / wanted as f32 - 1.0, candidate)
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
        candidate
    }
}
