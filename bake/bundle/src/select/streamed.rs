//! What is drawn of the tiles that are loaded.

use super::{Draws, Rule, Seen, Selector, Sight};
use crate::Aabb;
use crate::detail::{self, FADE};
use crate::reader::{Batch, Instance, Scene};
use crate::streaming::{Drawn, Plant, Plants, Run, Streamer};
use crate::tiles::{TileGround, morphed};
use glam::{Vec3, Vec3Swizzles};
use std::ops::Range;

/// A draw costs as much as this many vertices that come to nothing.
const VERTICES_OF_A_DRAW: u32 = 16_000;

impl Selector {
    pub(super) fn select_streamed(
        &self,
        scene: &Scene,
        streamer: &Streamer,
        sight: &Sight,
        draws: &mut impl Draws,
    ) {
        let terrain = streamer.directory().and_then(|directory| directory.grid.terrain.as_ref());
        for drawn in streamer.drawn() {
            self.select_plants(scene, &drawn.tile.plants, drawn.quarters, sight, draws);
            if let Some(terrain) = terrain.filter(|_| drawn.tile.ground.is_some() && sight.takes(0)) {
                let has_skirts = streamer.has_stand_ins() && sight.shadow.is_none();
                select_ground(drawn, terrain.tile_squares, has_skirts, sight, draws);
            }
        }
        // A map that is kept would go on showing patches that have gone.
        for patch in streamer.patches().filter(|_| !sight.is_kept()) {
            self.select_plants(scene, patch, [true; 4], sight, draws);
        }
    }

    fn select_plants(
        &self,
        scene: &Scene,
        plants: &Plants,
        quarters: [bool; 4],
        sight: &Sight,
        draws: &mut impl Draws,
    ) {
        let [_, reach] = self.widest.within(furthest(plants.pivots, sight.eye), plants.max_scale, self.sway);
        if plants.runs.is_empty()
            || sight.frustum.is_some_and(|frustum| !frustum.meets_box(plants.pivots.grown(reach)))
        {
            return;
        }
        for runs in plants.runs.chunk_by(|a, b| a.batch == b.batch) {
            let (index, mut pending) = (runs[0].batch, None::<Range<u32>>);
            let (batch, rule) = (&scene.batches[index], &self.rules[index]);
            if !sight.takes(index) || sight.leaves_out(&rule.layer, self.shapes[batch.mesh]) {
                continue;
            }
            let last = &scene.meshes[batch.extras.lods.last().map_or(batch.mesh, |lod| lod.mesh)];
            let indices: usize = last.primitives.iter().map(|primitive| primitive.indices.len()).sum();
            let gap = VERTICES_OF_A_DRAW / indices.max(1) as u32;
            for run in runs {
                let far = quarters[run.quarter].then(|| self.select_run(batch, plants, run, sight, draws));
                let done = match (far, &mut pending) {
                    // A child draws this quarter, so no draw may span it.
                    (None, _) => pending.take(),
                    (Some(0), _) => None,
                    (Some(count), Some(open)) if run.first - open.end <= gap => {
                        open.end = run.first + count;
                        None
                    }
                    (Some(count), _) => pending.replace(run.first..run.first + count),
                };
                done.into_iter().for_each(|range| draws.plants(index, plants.id, range));
            }
            pending.into_iter().for_each(|range| draws.plants(index, plants.id, range));
        }
    }

    /// Gives its near plants to `draws`, and returns how many from its first may show their last LOD.
    fn select_run(
        &self,
        batch: &Batch,
        plants: &Plants,
        run: &Run,
        sight: &Sight,
        draws: &mut impl Draws,
    ) -> u32 {
        let (rule, [least, most]) = (&self.rules[run.batch], run.pivots.corners());
        let nearest = (least - sight.eye).max(sight.eye - most).max(Vec3::ZERO).length();
        let rank = rule.max_distances.partition_point(|&limit| limit <= nearest);
        let Some(&count) = run.counts.get(rank).filter(|&&count| count > 0) else { return 0 };

        let furthest = furthest(run.pivots, sight.eye);
        let [radius, reach] = self.reaches[&run.batch].within(furthest, run.scales[1], self.sway);
        // Many shadows under a texel wide still darken a forest as they should.
        let is_too_small = sight.shadow.is_some_and(|map| radius < map.texel);
        if is_too_small || sight.frustum.is_some_and(|frustum| !frustum.meets_box(run.pivots.grown(reach))) {
            return 0;
        }

        let switch = batch.extras.lods.last().map_or(0.0, |lod| lod.distance);
        let meshes_end = switch * run.scales[1];
        if nearest.max(sight.least_distance()) < meshes_end {
            let within = (meshes_end + most.y - least.y).powi(2);
            let candidates = plants.instances[run.all()][..count as usize].iter();
            for plant in candidates.filter(|plant| plant.pivot.distance_squared(sight.eye) < within) {
                if sight
                    .frustum
                    .is_none_or(|frustum| frustum.meets_sphere(plant.pivot, reach + most.y - least.y))
                {
                    self.select_near(run.batch, batch, plant, sight, draws);
                }
            }
        }
        if furthest.max(sight.least_distance()) > (1.0 - FADE) * switch * run.scales[0] { count } else { 0 }
    }

    #[inline]
    fn select_near(&self, index: usize, batch: &Batch, plant: &Plant, sight: &Sight, draws: &mut impl Draws) {
        let morph = morphed(self.morph, plant.level(), plant.pivot.xz().distance(sight.eye.xz()));
        let (rule, pivot) = (&self.rules[index], plant.pivot + Vec3::Y * (plant.rise() * morph));
        let distance = pivot.distance(sight.eye);
        let seen = Seen {
            distance,
            presence: 1.0 - detail::passed(distance, rule.max_distances[plant.rank()]),
            growth: rule.growth(distance, (pivot.y - sight.eye.y) / distance.max(1e-6)),
        };
        self.levels(
            batch,
            &Instance { pivot: pivot.as_dvec3(), ..plant.instance() },
            seen,
            sight,
            |grown, level| {
                if level.lod < batch.extras.lods.len() {
                    draws.instance(index, grown, level);
                }
            },
        );
    }
}

fn furthest(Aabb { min, max }: Aabb<Vec3>, eye: Vec3) -> f32 {
    (eye - min).max(max - eye).length()
}

fn select_ground(drawn: &Drawn, squares: u32, has_skirts: bool, sight: &Sight, draws: &mut impl Draws) {
    let Drawn { tile, quarters } = drawn;
    let is_seen = [0, 1, 2, 3].map(|quarter| {
        quarters[quarter]
            && sight.frustum.is_none_or(|frustum| frustum.meets_box(tile.ground_bounds[quarter]))
    });
    for span in [0, 1, 2, 3].chunk_by(|&a, &b| is_seen[a] == is_seen[b]).filter(|span| is_seen[span[0]]) {
        let span = span[0] as u32..(span[0] + span.len()) as u32;
        draws.ground(tile.plants.id, TileGround::index_range(squares, span.clone(), false));
        if has_skirts {
            draws.ground(tile.plants.id, TileGround::index_range(squares, span, true));
        }
    }
}

impl Rule {
    /// See [`crate::tiles::Model::growth`].
    #[inline]
    pub fn growth(&self, distance: f32, steepness: f32) -> Vec3 {
        self.layer.growth(distance) * self.model.growth(distance, steepness)
    }
}

impl Sight {
    fn takes(&self, batch: usize) -> bool {
        self.only_batch.is_none_or(|only| only == batch)
    }
}
