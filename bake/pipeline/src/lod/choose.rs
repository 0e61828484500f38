//! Which parts a LOD keeps, and in how much detail.
//!
//! Each triangle of the budget goes where it gains the most pixels: to a part that is seen or fills a gap in the
//! silhouette, or to more detail on one already kept. So hidden leaves and thin twigs go first, the rest thin out
//! evenly, and bark and leaves share the budget by what is seen of them.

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
    let (mut fragments, mut last) = (Vec::new(), Grid::from_fn(camera.size, |_| NO_PART));
    scene.fragments(camera, true, |triangle, pixel| {
        let part = owners[triangle];
        if part != NO_PART && std::mem::replace(&mut last.values[pixel], part) != part {
            fragments.push([part, pixel as u32]);
        }
    });
    for (at, triangle) in scene.render(camera, true).triangles() {
        last.values[(at.y * camera.size.x + at.x) as usize] = owners[triangle];
    }
    (fragments, last)
}

/// What the parts kept so far cover.
struct Canvas<'a> {
    footprints: &'a Footprints,
    /// The first part to cover each pixel.
    covered: Vec<u32>,
    /// Covered pixels in each neighbourhood.
    fills: Vec<f32>,
}

impl Canvas<'_> {
    /// A pixel counts once for filling a gap, and once for showing what the full mesh shows. It counts for more in
    /// an empty neighbourhood: growth can make up for a leaf among others, but not for the tip of a crown.
    fn worth(&self, part: usize) -> f32 {
        let worth = |&index: &u32| {
            let Pixel { front, cell } = self.footprints.pixels[index as usize];
            let count = u8::from([NO_PART, part as u32].contains(&self.covered[index as usize]))
                + u8::from(front as usize == part);
            f32::from(count) / (self.fills[cell as usize] + 4.0).sqrt()
        };
        self.footprints.covers[part].iter().map(worth).sum()
    }

    fn add(&mut self, part: usize) {
        for &index in &self.footprints.covers[part] {
            if self.covered[index as usize] == NO_PART {
                self.covered[index as usize] = part as u32;
                self.fills[self.footprints.pixels[index as usize].cell as usize] += 1.0;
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
    let (covered, fills) = (vec![NO_PART; footprints.pixels.len()], vec![0.0; footprints.cells]);
    let mut canvas = Canvas { footprints, covered, fills };
    let mut rungs: Vec<Option<usize>> = vec![None; parts.len()];
    // Gains only fall, so an old one is a bound, and need be worked out again only when it comes to the top.
    // Positive floats are in the order of their bits.
    let mut queue: BinaryHeap<_> = (0..parts.len()).map(|index| (u32::MAX, index)).collect();
    while let Some((_, index)) = queue.pop().filter(|_| budget > 0) {
        let Some(step) = best_step(&parts[index], rungs[index], budget) else { continue };
        let weight = if parts[index].is_card() { 1.0 } else { SOLID_WEIGHT };
        let gain = (canvas.worth(index) * weight * step.gain).to_bits();
        if gain == 0 {
            continue;
        }
        if queue.peek().is_none_or(|&(next, _)| gain >= next) {
            canvas.add(index);
            rungs[index] = Some(step.rung);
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
