//! Where a world's stored plants stand.

use crate::Result;
use bake_bundle::World;
use bake_bundle::reader::BatchKind;
use bake_bundle::tiles::Rect;
use glam::{DVec2, Vec3Swizzles};

/// Calls `visit` with the batch and the place of each. A world is read one tile at a time.
pub fn each_plant(world: &World, mut visit: impl FnMut(usize, DVec2)) -> Result<()> {
    if let Some(directory) = &world.directory {
        for entry in &directory.tiles {
            world
                .stored_plants(entry)?
                .iter()
                .for_each(|plant| visit(plant.batch, plant.instance.pivot.xz()));
        }
        return Ok(());
    }
    world.plants(Rect::EVERYWHERE)?.iter().for_each(|plant| visit(plant.batch, plant.instance.pivot.xz()));
    for (index, batch) in world.scene.batches.iter().enumerate() {
        if let BatchKind::MergedBillboards { .. } = batch.kind {
            let pivots = world.scene.meshes[batch.mesh]
                .primitives
                .iter()
                .flat_map(|quads| quads.positions().iter().step_by(4));
            pivots.for_each(|&pivot| visit(index, batch.instances[0].place(pivot).xz()));
        }
    }
    Ok(())
}
