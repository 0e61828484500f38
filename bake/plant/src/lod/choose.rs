//! Which parts a LOD keeps, and in how much detail.
//!
//! Each triangle of the budget goes where it gains the most pixels: to a part that is seen or fills a gap in the
//! silhouette, or to more detail on one already kept. So hidden leaves and thin twigs go first, the rest thin out
//! evenly, and bark and leaves share the budget by what is seen of them.

use super::kinds;
use super::part::Part;
use super::views::{self, CELL};
use crate::raster::{Camera, Grid, Scene};
use glam::UVec2;
use rayon::prelude::*;
use std::collections::BinaryHeap;

/// What each part of the full mesh covers, in the pixels of all views.
pub struct Footprints {
    /// For each part, hidden or not.
    covers: Vec<Vec<u32>>,
    pixels: Vec<Pixel>,
    cells: usize,
}

#[derive(Clone, Copy)]
struct Pixel {
    /// The part that is seen here.
    front: u32,
    /// The neighbourhood that it is in.
    cell: u32,
}

const NO_PART: u32 = u32::MAX;

/// A wrong pixel of a trunk is noticed sooner than one in a scatter of leaves.
const SOLID_WEIGHT: f32 = 2.0;
/// Without its trunk, however little is seen of it, a tree floats.
const FOOT_WEIGHT: f32 = 8.0;

impl Footprints {
    pub fn new(scene: &Scene, parts: &[Part]) -> Self {
        let mut owners = vec![NO_PART; scene.triangles.len()];
        for (index, part) in (0..).zip(parts) {
            part.source.iter().for_each(|&triangle| owners[triangle as usize] = index);
        }
        let cameras = views::around(scene, 0.02);
        let views: Vec<_> = cameras.par_iter().map(|camera| look(scene, camera, &owners)).collect();
        let mut all = Self { covers: vec![Vec::new(); parts.len()], pixels: Vec::new(), cells: 0 };
        for (fragments, fronts) in views {
            let (first, cells) = (all.pixels.len() as u32, fronts.size / CELL + 1);
            fragments.iter().for_each(|&[part, pixel]| all.covers[part as usize].push(first + pixel));
            let cell = |at: UVec2| all.cells as u32 + at.y / CELL * cells.x + at.x / CELL;
            all.pixels.extend(fronts.cells().map(|(at, &front)| Pixel { front, cell: cell(at) }));
            all.cells += cells.element_product() as usize;
        }
        all
    }
}

/// Each part with each pixel that it covers, and the part in front in each pixel.
fn look(scene: &Scene, camera: &Camera, owners: &[u32]) -> (Vec<[u32; 2]>, Grid<u32>) {
    let (mut fragments, mut last) = (Vec::new(), vec![NO_PART; camera.size.element_product() as usize]);
    let render = scene.render_watched(camera, true, |triangle, pixel, passes| {
        let part = owners[triangle];
        if passes && part != NO_PART && std::mem::replace(&mut last[pixel], part) != part {
            fragments.push([part, pixel as u32]);
        }
    });
    (
        fragments,
        Grid::from_fn(camera.size, |at| render.triangle(at).map_or(NO_PART, |triangle| owners[triangle])),
    )
}

/// What the parts kept so far cover.
struct Canvas<'a> {
    footprints: &'a Footprints,
    /// The first part to cover each pixel.
    covered: Vec<u32>,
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

/// Solids have no fill of their own, which would favour every twig in a crown. Its place holds that of all parts.
const ALL: usize = kinds::SOLID;

impl Canvas<'_> {
    /// A pixel counts once for filling a gap, and once for showing what the full mesh shows. It counts for more
    /// where there is little like it: growth can make up for a leaf among others, but not for the tip of a crown
    /// or for the only flower.
    fn worth(&self, part: u32, kind: usize) -> f32 {
        let worth = |&index: &u32| {
            let Pixel { front, cell } = self.footprints.pixels[index as usize];
            let fills = &self.fills[cell as usize];
            let fills_gap = [NO_PART, part].contains(&self.covered[index as usize]);
            f32::from(fills_gap) * fills[ALL].weight + f32::from(front == part) * fills[kind].weight
        };
        self.footprints.covers[part as usize].iter().map(worth).sum()
    }

    fn add(&mut self, part: u32, kind: usize) {
        for &index in &self.footprints.covers[part as usize] {
            let Pixel { front, cell } = self.footprints.pixels[index as usize];
            if self.covered[index as usize] == NO_PART {
                self.covered[index as usize] = part;
                self.fills[cell as usize][ALL].add();
            }
            if front == part && kind != ALL {
                self.fills[cell as usize][kind].add();
            }
        }
    }
}

/// A part that a LOD keeps.
#[derive(Clone, Copy)]
pub struct Kept {
    pub part: usize,
    pub rung: usize,
    /// Its area over that of the original part.
    pub growth: f32,
}

/// Spends at most `budget` triangles.
pub fn choose(parts: &[Part], footprints: &Footprints, mut budget: usize) -> Vec<Kept> {
    let (covered, fills) =
        (vec![NO_PART; footprints.pixels.len()], vec![[Fill::of(0.0); kinds::COUNT]; footprints.cells]);
    let mut canvas = Canvas { footprints, covered, fills };
    let mut rungs: Vec<Option<usize>> = vec![None; parts.len()];
    // Gains only fall, so an old one is a bound, and need be worked out again only when it comes to the top.
    // Positive floats are in the order of their bits.
    let mut queue: BinaryHeap<_> = (0..parts.len()).map(|index| (u32::MAX, index)).collect();
    while let Some((_, index)) = queue.pop().filter(|_| budget > 0) {
        let Some(step) = best_step(&parts[index], rungs[index], budget) else { continue };
        let weight = match &parts[index] {
            part if part.is_card() => 1.0,
            part if part.is_footed && rungs[index].is_none() => FOOT_WEIGHT,
            _ => SOLID_WEIGHT,
        };
        let gain = (canvas.worth(index as u32, parts[index].kind) * weight * step.gain).to_bits();
        if gain == 0 {
            continue;
        }
        if queue.peek().is_none_or(|&(next, _)| gain >= next) {
            if rungs[index].replace(step.rung).is_none() {
                canvas.add(index as u32, parts[index].kind);
            }
            budget -= step.cost;
        }
        queue.push((gain, index));
    }
    (0..).zip(rungs).filter_map(|(part, rung)| Some(Kept { part, rung: rung?, growth: 1.0 })).collect()
}

struct Step {
    rung: usize,
    /// In triangles.
    cost: usize,
    /// Likeness gained by each of them.
    gain: f32,
}

/// The finer rung that gains the most for each triangle added.
fn best_step(part: &Part, current: Option<usize>, budget: usize) -> Option<Step> {
    let (count, now) = current.map_or((0, 0.0), |rung| (part.cost(rung), part.rungs[rung].likeness));
    let steps = (0..current.unwrap_or(part.rungs.len())).map(|rung| {
        let cost = part.cost(rung) - count;
        Step { rung, cost, gain: (part.rungs[rung].likeness - now) / cost as f32 }
    });
    steps.filter(|step| step.cost <= budget && step.gain > 0.0).max_by(|a, b| a.gain.total_cmp(&b.gain))
}
