//! Counts what a renderer would draw, without one.

use super::{ASPECT, EYE_HEIGHT, FIELD_OF_VIEW, View};
use crate::World;
use crate::detail::Level;
use crate::reader::{Error, Instance, Mesh, Scene};
use crate::select::{Draws, Frustum, Selector, Sight};
use crate::streaming::{Event, Job, Options, Streamer};
use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::{IVec2, Mat4, Vec3, vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// It keeps the tiles of the last place for the next.
pub struct Walker<'a> {
    world: &'a World,
    selector: &'a Selector,
    streamer: Streamer,
}

impl<'a> Walker<'a> {
    pub fn new(world: &'a World, selector: &'a Selector) -> Self {
        let spawn = Arc::new(Job::run as fn(Job));
        let options = Options { spawn, jobs: usize::MAX, cover_cells: usize::MAX, ..Options::default() };
        Self { world, selector, streamer: Streamer::new(world, options) }
    }

    /// The view from `at` toward each heading.
    pub fn look(&mut self, at: IVec2, headings: impl IntoIterator<Item = i32>) -> Result<Vec<View>, Error> {
        let (scene, place) = (&self.world.scene, at.as_dvec2());
        // From so high no cover grows. What was grown for the last place goes, and so cannot change the count.
        self.settle(vec3(at.x as f32, f32::MAX, at.y as f32))?;
        let whole = scene.ground.as_ref().map(|ground| ground.surface(place).height as f32);
        let ground = whole.or_else(|| self.streamer.height(place)).unwrap_or(0.0);
        let eye = vec3(at.x as f32, ground + EYE_HEIGHT, at.y as f32);
        self.settle(eye)?;

        let projection = perspective_infinite_reverse(FIELD_OF_VIEW.to_radians(), ASPECT, 0.05);
        let view = |heading: i32| {
            let turn = Mat4::from_rotation_y(((180 - heading) as f32).to_radians());
            let frustum = Some(Frustum::new(projection * turn, eye));
            let mut counter = Counter { scene, chosen: BTreeMap::new(), triangles: 0, draws: 0 };
            let sight = Sight { eye, frustum, shadow: None, only_batch: None };
            self.selector.select(scene, &self.streamer, &sight, &mut counter);
            for drift in self.world.drifts.values() {
                let anchors = drift.anchors_in_sight(scene, &self.streamer, &sight).len() as u64;
                counter.triangles += drift.triangles(anchors);
                counter.draws += anchors.min(1);
            }
            let (triangles, draws) = counter.finish();
            View { x: at.x, z: at.y, heading: heading.rem_euclid(360), triangles, draws }
        };
        Ok(headings.into_iter().map(view).collect())
    }

    fn settle(&mut self, eye: Vec3) -> Result<(), Error> {
        let mut failure = None;
        self.streamer.settle(eye, |event| {
            if let Event::Failed { error, .. } = event {
                failure.get_or_insert(error);
            }
        });
        failure.map_or(Ok(()), Err)
    }
}

struct Counter<'a> {
    scene: &'a Scene,
    /// How many instances, by batch and LOD.
    chosen: BTreeMap<(usize, usize), u64>,
    triangles: u64,
    draws: u64,
}

impl Counter<'_> {
    /// Triangles and draws. The chosen instances of one mesh in one layer are drawn together.
    fn finish(mut self) -> (u64, u64) {
        let mut drawn = BTreeSet::new();
        for (&(batch, lod), count) in &self.chosen {
            let batch = &self.scene.batches[batch];
            let index = batch.meshes().nth(lod).unwrap_or(batch.mesh);
            let mesh = &self.scene.meshes[index];
            self.triangles += count * mesh.triangles();
            if drawn.insert((index, &batch.extras.layer, &batch.instance_layout)) {
                self.draws += mesh.primitives.len() as u64;
            }
        }
        (self.triangles, self.draws)
    }
}

impl Draws for Counter<'_> {
    fn instance(&mut self, batch: usize, _: &Instance, level: Level) {
        *self.chosen.entry((batch, level.lod)).or_default() += 1;
    }

    fn plants(&mut self, batch: usize, _: u64, plants: Range<u32>) {
        let batch = &self.scene.batches[batch];
        let mesh: &Mesh = &self.scene.meshes[batch.meshes().last().unwrap_or(batch.mesh)];
        self.triangles += plants.len() as u64 * mesh.triangles();
        self.draws += mesh.primitives.len() as u64;
    }

    fn ground(&mut self, _: u64, indices: Range<u32>) {
        self.triangles += indices.len() as u64 / 3;
        self.draws += 1;
    }
}
