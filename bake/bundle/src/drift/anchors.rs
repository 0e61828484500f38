//! Which anchors a camera draws, and the room that each one's pieces take.

use super::{Anchor, Crown, Drift, MAX_CROWN, Motion};
use crate::Aabb;
use crate::reader::{Batch, BatchKind, Instance, Scene};
use crate::select::Sight;
use crate::streaming::Streamer;
use glam::{Vec3, vec3};

impl Motion {
    /// How far a corner of a piece may be from its straight way, along each axis.
    pub fn reach(&self) -> Vec3 {
        let sideways = self.carry + self.flutter;
        vec3(sideways, 0.0, sideways) + 0.71 * self.size
    }

    /// Around all that the pieces of `anchor` sweep.
    pub fn sweep(&self, &Anchor { from, radius, to, depth }: &Anchor) -> Aabb<Vec3> {
        let reach = self.reach() + vec3(radius, 0.0, radius);
        Aabb { min: (from - Vec3::Y * depth).min(to) - reach, max: (from + Vec3::Y * depth).max(to) + reach }
    }
}

impl Crown {
    pub fn on(&self, plant: &Instance) -> Anchor {
        Anchor {
            from: plant.place(Vec3::Y * self.height).as_vec3(),
            radius: (self.radius * plant.scale.x.abs()).min(MAX_CROWN),
            to: plant.pivot.as_vec3(),
            depth: (self.depth * plant.scale.y.abs()).min(MAX_CROWN),
        }
    }
}

impl Drift {
    /// What gives the anchor of each plant of `batch`, if they are anchors.
    pub fn on_plants(&self, batch: &Batch) -> Option<impl Fn(&Instance) -> Anchor> {
        let is_ours = batch.kind == BatchKind::Meshes && self.layer.as_ref() == Some(&batch.extras.layer);
        let crown = is_ours.then(|| self.crowns.get(&batch.extras.variant)).flatten()?;
        Some(move |plant: &Instance| crown.on(plant))
    }

    /// `scene` is that of the world, and `streamer` has been updated for the sight's eye.
    pub fn anchors_in_sight(&self, scene: &Scene, streamer: &Streamer, sight: &Sight) -> Vec<Anchor> {
        let is_seen = |sweep: Aabb<Vec3>| {
            sight.eye.max(sweep.min).min(sweep.max).distance(sight.eye) < self.draw_distance
                && sight.frustum.is_none_or(|frustum| frustum.meets_box(sweep))
        };
        let (mut anchors, margin) = (Vec::new(), MAX_CROWN + self.motion.reach().x);
        let mut offer =
            |anchor: Anchor| anchors.extend(is_seen(self.motion.sweep(&anchor)).then_some(anchor));
        self.anchors.iter().copied().for_each(&mut offer);
        for batch in scene.batches.iter().filter(|_| streamer.directory().is_none()) {
            let around = Aabb { min: batch.extras.bounds.min, max: batch.extras.bounds.max }.grown(margin);
            if let Some(anchor) = self.on_plants(batch).filter(|_| is_seen(around)) {
                batch.instances.iter().map(anchor).for_each(&mut offer);
            }
        }
        let tallest = self.crowns.values().map(|crown| crown.height).fold(0.0, f32::max);
        for drawn in streamer.drawn().iter().filter(|_| self.layer.is_some()) {
            let plants = &drawn.tile.plants;
            let is_near = |pivots: Aabb<Vec3>| is_seen(pivots.grown(margin + tallest * plants.max_scale));
            for run in plants.runs.iter().filter(|run| drawn.quarters[run.quarter] && is_near(run.pivots)) {
                if let Some(anchor) = self.on_plants(&scene.batches[run.batch]) {
                    plants.instances[run.all()].iter().for_each(|plant| offer(anchor(&plant.instance())));
                }
            }
        }
        anchors
    }
}
