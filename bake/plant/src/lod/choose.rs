//! Which clusters a LOD keeps, and in how much detail.
//!
//! Each triangle of the budget goes where it gains the most pixels: to a cluster that is seen or fills a gap in the
//! silhouette, or to more detail on one already kept. So hidden leaves and thin twigs go first, the rest thin out
//! evenly, and bark and leaves share the budget by what is seen of them.

use super::cluster::Cluster;
use super::kinds;
use super::views::{self, CELL};
use crate::raster::{Camera, Grid, RasterMesh};
use glam::{UVec2, Vec3};
use rayon::prelude::*;
use std::collections::BinaryHeap;

/// What each cluster of the full mesh covers, in the pixels of all views.
pub struct Footprints {
    /// For each cluster, hidden or not.
    covers: Vec<Vec<u32>>,
    pixels: Vec<Pixel>,
    cells: usize,
}

#[derive(Clone, Copy)]
struct Pixel {
    /// The cluster that is seen here.
    front: u32,
    /// The neighbourhood that it is in.
    cell: u32,
    /// Whether that is a card with another cluster behind it.
    is_backed: bool,
}

const NO_PART: u32 = u32::MAX;

/// A wrong pixel of a trunk is noticed sooner than one in a scatter of leaves.
const SOLID_WEIGHT: f32 = 2.0;
/// Without its trunk, however little is seen of it, a tree floats.
const FOOT_WEIGHT: f32 = 8.0;

/// Where a crown is one leaf deep, the sun shines through it. So a leaf behind another is worth this much of one that
/// fills a gap.
const BACKING_WEIGHT: f32 = 0.5;

impl Footprints {
    pub fn new(scene: &RasterMesh, clusters: &[Cluster]) -> Self {
        let mut owners = vec![NO_PART; scene.triangles.len()];
        for (index, cluster) in (0..).zip(clusters) {
            cluster.source.iter().for_each(|&triangle| owners[triangle as usize] = index);
        }
        let cameras = views::around(scene, 0.02);
        let views: Vec<_> = cameras.par_iter().map(|camera| look(scene, camera, &owners)).collect();
        let mut all = Self { covers: vec![Vec::new(); clusters.len()], pixels: Vec::new(), cells: 0 };
        for (fragments, fronts) in views {
            let (first, cells) = (all.pixels.len() as u32, fronts.size / CELL + 1);
            fragments.iter().for_each(|&[cluster, pixel]| all.covers[cluster as usize].push(first + pixel));
            let cell = |at: UVec2| all.cells as u32 + at.y / CELL * cells.x + at.x / CELL;
            all.pixels.extend(fronts.cells().map(|(at, &front)| Pixel {
                front,
                cell: cell(at),
                is_backed: false,
            }));
            for &[cluster, pixel] in &fragments {
                let pixel = &mut all.pixels[(first + pixel) as usize];
                pixel.is_backed |= cluster != pixel.front
                    && clusters.get(pixel.front as usize).is_some_and(Cluster::is_card);
            }
            all.cells += cells.element_product() as usize;
        }
        all
    }
}

/// Each cluster with each pixel that it covers, and the cluster in front in each pixel.
fn look(scene: &RasterMesh, camera: &Camera, owners: &[u32]) -> (Vec<[u32; 2]>, Grid<u32>) {
    let (mut fragments, mut last) = (Vec::new(), vec![NO_PART; camera.size.element_product() as usize]);
    let render = scene.render_watched(camera, true, |triangle, pixel, passes| {
        let cluster = owners[triangle];
        if passes && cluster != NO_PART && std::mem::replace(&mut last[pixel], cluster) != cluster {
            fragments.push([cluster, pixel as u32]);
        }
    });
    (
        fragments,
        Grid::from_fn(camera.size, |at| render.triangle(at).map_or(NO_PART, |triangle| owners[triangle])),
    )
}

/// What the clusters kept so far cover.
struct Canvas<'a> {
    footprints: &'a Footprints,
    /// The first two clusters to cover each pixel.
    covered: Vec<[u32; 2]>,
    /// In each neighbourhood: the pixels covered, and those that each kind of card shows as the full mesh does.
    fills: Vec<[Fill; kinds::COUNT]>,
}

#[derive(Clone, Copy)]
struct Fill {
    pixels: f32,
    /// What one more is worth.
    weight: f32,
}

impl Fill {
    fn of(pixels: f32) -> Self {
        Self { pixels, weight: 1.0 / (pixels + 4.0).sqrt() }
    }

    fn add(&mut self) {
        *self = Self::of(self.pixels + 1.0);
    }
}

/// Solids have no fill of their own, which would favour every twig in a crown. Its place holds that of all clusters.
const ALL: usize = kinds::SOLID;

impl Canvas<'_> {
    /// A pixel counts once for filling a gap, and once for showing what the full mesh shows. It counts for more
    /// where there is little like it: growth can make up for a leaf among others, but not for the tip of a crown
    /// or for the only flower.
    fn worth(&self, cluster: u32, kind: usize) -> f32 {
        let worth = |&index: &u32| {
            let Pixel { front, cell, is_backed } = self.footprints.pixels[index as usize];
            let fills = &self.fills[cell as usize];
            let [fills_gap, backs] = self.covered[index as usize].map(|by| by == NO_PART || by == cluster);
            let backing = f32::from(backs & is_backed & (kind != kinds::SOLID)) * BACKING_WEIGHT;
            f32::from(fills_gap).max(backing) * fills[ALL].weight
                + f32::from(front == cluster) * fills[kind].weight
        };
        self.footprints.covers[cluster as usize].iter().map(worth).sum()
    }

    fn add(&mut self, cluster: u32, kind: usize) {
        for &index in &self.footprints.covers[cluster as usize] {
            let Pixel { front, cell, .. } = self.footprints.pixels[index as usize];
            match &mut self.covered[index as usize] {
                [first @ NO_PART, _] => {
                    *first = cluster;
                    self.fills[cell as usize][ALL].add();
                }
                [_, second @ NO_PART] => *second = cluster,
                _ => {}
            }
            if front == cluster && kind != ALL {
                self.fills[cell as usize][kind].add();
            }
        }
    }
}

/// A cluster that a LOD keeps.
#[derive(Clone, Copy)]
pub struct Kept {
    pub cluster: usize,
    pub lod: usize,
    /// Its area over that of the original cluster.
    pub growth: f32,
    /// Metres by which a card has moved.
    pub shift: Vec3,
}

/// Spends at most `budget` triangles.
pub fn choose(clusters: &[Cluster], footprints: &Footprints, mut budget: usize) -> Vec<Kept> {
    let (covered, fills) =
        (vec![[NO_PART; 2]; footprints.pixels.len()], vec![[Fill::of(0.0); kinds::COUNT]; footprints.cells]);
    let mut canvas = Canvas { footprints, covered, fills };
    let mut lods: Vec<Option<usize>> = vec![None; clusters.len()];
    // Gains only fall, so an old one is a bound, and need be worked out again only when it comes to the top.
    // Positive floats are in the order of their bits.
    let mut queue: BinaryHeap<_> = (0..clusters.len()).map(|index| (u32::MAX, index)).collect();
    while let Some((_, index)) = queue.pop().filter(|_| budget > 0) {
        let Some(step) = best_step(&clusters[index], lods[index], budget) else { continue };
        let weight = match &clusters[index] {
            cluster if cluster.is_card() => 1.0,
            cluster if cluster.is_footed && lods[index].is_none() => FOOT_WEIGHT,
            _ => SOLID_WEIGHT,
        };
        let gain = (canvas.worth(index as u32, clusters[index].kind) * weight * step.gain).to_bits();
        if gain == 0 {
            continue;
        }
        if queue.peek().is_none_or(|&(next, _)| gain >= next) {
            if lods[index].replace(step.lod).is_none() {
                canvas.add(index as u32, clusters[index].kind);
            }
            budget -= step.cost;
        }
        queue.push((gain, index));
    }
    (0..)
        .zip(lods)
        .filter_map(|(cluster, lod)| Some(Kept { cluster, lod: lod?, growth: 1.0, shift: Vec3::ZERO }))
        .collect()
}

struct Upgrade {
    lod: usize,
    /// In triangles.
    cost: usize,
    /// Likeness gained by each of them.
    gain: f32,
}

/// The finer LOD that gains the most for each triangle added.
fn best_step(cluster: &Cluster, current: Option<usize>, budget: usize) -> Option<Upgrade> {
    let (count, now) = current.map_or((0, 0.0), |lod| (cluster.cost(lod), cluster.lods[lod].likeness));
    let steps = (0..current.unwrap_or(cluster.lods.len())).map(|lod| {
        let cost = cluster.cost(lod) - count;
        Upgrade { lod, cost, gain: (cluster.lods[lod].likeness - now) / cost as f32 }
    });
    steps.filter(|step| step.cost <= budget && step.gain > 0.0).max_by(|a, b| a.gain.total_cmp(&b.gain))
}
