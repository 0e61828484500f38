//! Where plants crowd: a rough map of the triangles that are drawn all around each place, and its peaks.

use crate::World;
use crate::cover::Soil;
use crate::reader::{Batch, Error, Scene};
use crate::select::{Rule, Selector};
use crate::tiles::{Entry, Rect};
use glam::{DVec2, IVec2, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Cells along a side of the map.
const SIDE: i32 = 256;
/// A plant is seen from 0, 1, 3, 7 or more cells to each side of its own, and at last from all.
const REACHES: usize = 9;
const PEAKS: usize = 12;
/// The least cells between two peaks.
const APART: i32 = 8;

/// By cell and batch: how many plants there are, and where one of them stands.
type Census = BTreeMap<(usize, usize), (f64, DVec2)>;

/// Places in `ground`, the most crowded first.
pub fn find(world: &World, selector: &Selector, ground: Rect) -> Result<Vec<DVec2>, Error> {
    let map = Map { world, origin: ground.min, cell: ground.longest_side() / f64::from(SIDE) };
    let censuses: Vec<_> = match &world.directory {
        Some(directory) => directory.tiles.par_iter().map(|entry| map.of_tile(entry)).collect(),
        None => vec![Ok(map.of_whole())],
    };
    let batches = world.scene.batches.iter().zip(&selector.rules);
    let weights = Vec::from_iter(batches.map(|(batch, rule)| map.weights(&world.scene, batch, rule)));
    let cells = (SIDE * SIDE) as usize;
    let (mut layers, mut heaviest) = (vec![vec![0.0; cells]; REACHES], vec![(0.0, None); cells]);
    for census in censuses {
        for ((cell, batch), (count, at)) in census? {
            layers.iter_mut().zip(weights[batch]).for_each(|(layer, weight)| layer[cell] += count * weight);
            let weight = count * weights[batch].iter().sum::<f64>();
            if weight > heaviest[cell].0 {
                heaviest[cell] = (weight, Some(at));
            }
        }
    }
    let spread =
        Vec::from_iter(layers.iter().enumerate().map(|(reach, layer)| spread(layer, (1 << reach) - 1)));
    let score = |cell: usize| spread.iter().map(|layer| layer[cell]).sum::<f64>();
    let mut all = Vec::from_iter((0..cells).filter_map(|cell| Some((score(cell), heaviest[cell].1?))));
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut peaks = Vec::<DVec2>::new();
    for (_, at) in all {
        if peaks.len() < PEAKS && peaks.iter().all(|peak| peak.distance(at) > f64::from(APART) * map.cell) {
            peaks.push(at);
        }
    }
    Ok(peaks)
}

struct Map<'a> {
    world: &'a World,
    origin: DVec2,
    /// In metres.
    cell: f64,
}

impl Map<'_> {
    fn of_tile(&self, entry: &Entry) -> Result<Census, Error> {
        let (tile, mut census) = (self.world.read_tile(entry)?, Census::new());
        for (&batch, records) in &tile.plants {
            records.iter().for_each(|record| self.add(&mut census, batch, record.at(), 1.0));
        }
        self.add_cover(&mut census, &tile.soil);
        Ok(census)
    }

    fn of_whole(&self) -> Census {
        let (World { scene, covers, .. }, mut census) = (self.world, Census::new());
        for (index, batch) in scene.batches.iter().enumerate().filter(|&(index, _)| !covers.has_model(index))
        {
            batch.instances.iter().for_each(|plant| self.add(&mut census, index, plant.pivot.xz(), 1.0));
        }
        self.add_cover(&mut census, &covers.soil);
        census
    }

    /// A few plants are grown in each cell, and stand for all of it.
    fn add_cover(&self, census: &mut Census, soil: &Soil) {
        for kind in &self.world.covers.kinds {
            let Some(region) = soil.regions.get(&kind.name) else { continue };
            let [first, last] = region.rect.corners().map(|at| self.square(at));
            for square in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
                let min = self.origin + square.as_dvec2() * self.cell;
                let part = Rect { min, max: min + self.cell }.intersection(region.rect);
                let probe = Rect::centered(part.center(), DVec2::splat(kind.cover.cell)).intersection(part);
                kind.cover.grow(region, probe, soil.ground.as_ref(), 0, |sprout| {
                    let at = sprout.instance.pivot.xz();
                    if let Some(batch) = kind.batches[sprout.variant] {
                        self.add(census, batch, at, part.area() / probe.area());
                    }
                });
            }
        }
    }

    fn add(&self, census: &mut Census, batch: usize, at: DVec2, count: f64) {
        let square = self.square(at);
        census.entry(((square.y * SIDE + square.x) as usize, batch)).or_insert((0.0, at)).0 += count;
    }

    fn square(&self, at: DVec2) -> IVec2 {
        ((at - self.origin) / self.cell).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE - 1))
    }

    /// By reach: the triangles that one plant adds to every cell within it.
    fn weights(&self, scene: &Scene, batch: &Batch, rule: &Rule) -> [f64; REACHES] {
        // The square of how far a plant is drawn, in the mean. Each rank is half as common as the one before.
        let ranks = rule.max_distances.iter().rev().map(|&limit| f64::from(limit).powi(2));
        let drawn = ranks.reduce(|higher, own| higher.midpoint(own)).unwrap_or(0.0);
        let ends =
            batch.extras.lods.iter().map(|lod| f64::from(lod.distance).powi(2).min(drawn)).chain([drawn]);
        let triangles = Vec::from_iter(batch.meshes().map(|mesh| scene.meshes[mesh].triangles() as f64));
        let mut weights = [0.0; REACHES];
        for (lod, end) in ends.enumerate() {
            let cells = std::f64::consts::PI * end / (self.cell * self.cell);
            let held = |reach: usize| f64::from((2 << reach) - 1).powi(2);
            let reach = (0..REACHES).find(|&reach| held(reach) >= cells).unwrap_or(REACHES - 1);
            let extra = triangles[lod] - triangles.get(lod + 1).unwrap_or(&0.0);
            weights[reach] += extra * (cells / held(reach)).min(1.0);
        }
        weights
    }
}

/// For each cell, the sum of those within `reach` along both axes.
fn spread(values: &[f64], reach: usize) -> Vec<f64> {
    let side = SIDE as usize;
    let along_rows_and_turned = |values: &[f64]| {
        let mut turned = vec![0.0; values.len()];
        for (z, row) in values.chunks(side).enumerate() {
            let mut sums = vec![0.0];
            row.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
            for x in 0..side {
                turned[x * side + z] = sums[(x + reach + 1).min(side)] - sums[x.saturating_sub(reach)];
            }
        }
        turned
    };
    along_rows_and_turned(&along_rows_and_turned(values))
}
