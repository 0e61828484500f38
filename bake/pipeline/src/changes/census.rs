//! Plants in a form that is quick to compare.

use bake_build::{Error, Result};
use bake_bundle::World;
use bake_bundle::billboard::TREE_ATTRIBUTE;
use bake_bundle::reader::{Batch, BatchKind};
use bake_bundle::tiles::{Entry, Rect};
use bake_bundle::world::Placed;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Steps to a metre.
const METRE: f64 = 1024.0;
/// A plant that rose or sank by less than these metres has stayed.
const SETTLING: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Plant {
    pub place: [i64; 2],
    /// A hash of its variant, turn, size and tint.
    pub look: u64,
    height: f32,
}

/// By layer.
#[derive(Default)]
pub struct Census(pub BTreeMap<String, Vec<Plant>>);

impl Plant {
    fn new(pivot: DVec3, variant: &str, pose: &[f32]) -> Self {
        let mut look = DefaultHasher::new();
        variant.hash(&mut look);
        // The odd factor keeps round numbers away from the edges between steps.
        pose.iter().for_each(|value| look.write_i32((value * 251.0 + 0.3).floor() as i32));
        Self {
            place: (pivot.xz() * METRE).round().as_i64vec2().into(),
            look: look.finish(),
            height: pivot.y as f32,
        }
    }

    pub fn at(&self) -> DVec2 {
        DVec2::from(self.place.map(|steps| steps as f64)) / METRE
    }
}

impl Census {
    /// One tile's own plants, with their heights above the ground.
    pub fn stored(world: &World, entry: Option<&Entry>) -> Result<Self> {
        let plants = entry.map(|entry| world.stored_plants(entry)).transpose().map_err(Error::new)?;
        Ok(Self::of(world, plants.unwrap_or_default(), true))
    }

    /// Without poses, it has neither those nor heights.
    pub fn within(world: &World, rect: Rect, with_poses: bool) -> Result<Self> {
        let mut census = Self::of(world, world.plants(rect).map_err(Error::new)?, with_poses);
        let is_merged = |batch: &&Batch| matches!(batch.kind, BatchKind::MergedBillboards { .. });
        for batch in world.scene.batches.iter().filter(is_merged).filter(|_| world.directory.is_none()) {
            let quads = world.scene.meshes[batch.mesh].primitives.iter().take(1);
            for (quads, first) in
                quads.flat_map(|quads| (0..quads.positions().len()).step_by(4).map(move |i| (quads, i)))
            {
                let mut pivot = batch.instances[0].place(quads.positions()[first]);
                let mut pose = Vec::new();
                if with_poses {
                    pose.extend(quads.attribute::<4>(TREE_ATTRIBUTE).iter().flat_map(|all| all[first]));
                    pose.extend(quads.uvs(1).iter().flat_map(|all| (all[first] / 64.0).to_array()));
                } else {
                    pivot.y = 0.0;
                }
                if rect.holds(pivot.xz()) {
                    census.add(&batch.extras.layer, Plant::new(pivot, &batch.extras.variant, &pose));
                }
            }
        }
        Ok(census)
    }

    fn of(world: &World, plants: Vec<Placed>, with_poses: bool) -> Self {
        let mut census = Self::default();
        for Placed { batch, instance } in plants {
            let (extras, pivot) = (&world.scene.batches[batch].extras, instance.pivot);
            // A quaternion and its negative are one turn.
            let turn = instance.rotation.to_array();
            let turn = turn.map(|part| part * turn.iter().sum::<f32>().signum());
            let [scale, tint] = [instance.scale, instance.tint].map(|part| part.extend(0.0).to_array());
            let plant = match with_poses {
                true => Plant::new(pivot, &extras.variant, [turn, scale, tint].as_flattened()),
                false => Plant::new(pivot.with_y(0.0), &extras.variant, &[]),
            };
            census.add(&extras.layer, plant);
        }
        census
    }

    pub fn add(&mut self, layer: &str, plant: Plant) {
        match self.0.get_mut(layer) {
            Some(plants) => plants.push(plant),
            None => _ = self.0.insert(layer.into(), vec![plant]),
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(layer, plants)| self.0.entry(layer).or_default().extend(plants));
    }

    /// Leaves out the plants that both have, and the layers that then have none.
    pub fn unmatched([mut old, mut new]: [Self; 2]) -> [Self; 2] {
        for (layer, old) in &mut old.0 {
            let Some(new) = new.0.get_mut(layer) else { continue };
            pair_off(
                [old, new],
                |plant| (plant.place, plant.look),
                |old, new| (old.height - new.height).abs() < SETTLING,
            );
        }
        [old, new].map(|census| Self(census.0.into_iter().filter(|(_, plants)| !plants.is_empty()).collect()))
    }
}

/// Takes out the pairs that have the same `key`, and that `is_pair` accepts.
pub fn pair_off<K: Ord>(
    [old, new]: [&mut Vec<Plant>; 2],
    key: impl Fn(&Plant) -> K + Sync,
    mut is_pair: impl FnMut(&Plant, &Plant) -> bool,
) {
    for plants in [&mut *old, &mut *new] {
        plants.par_sort_unstable_by(|a, b| key(a).cmp(&key(b)).then(a.height.total_cmp(&b.height)));
    }
    let mut later = std::mem::take(new).into_iter().peekable();
    old.retain(|plant| {
        new.extend(std::iter::from_fn(|| later.next_if(|other| key(other) < key(plant))));
        later.next_if(|other| key(other) == key(plant) && is_pair(plant, other)).is_none()
    });
    new.extend(later);
    old.shrink_to_fit();
}
