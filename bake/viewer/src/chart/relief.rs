//! The terrain's height and colour in each cell of a plot.

use super::Plot;
use crate::Result;
use crate::render::decode_image;
use crate::srgb;
use bake_bundle::World;
use bake_bundle::tiles::{Directory, Rect};
use glam::{DVec2, UVec2, Vec3};

/// Linear, for a terrain without `[ground]`.
const PAPER: Vec3 = Vec3::new(0.42, 0.44, 0.36);

pub struct Relief {
    pub heights: Vec<f32>,
    /// Linear.
    pub colors: Vec<Vec3>,
}

impl Relief {
    pub fn of(world: &World, plot: Plot) -> Result<Self> {
        let mut relief = Self { heights: vec![0.0; plot.count()], colors: vec![PAPER; plot.count()] };
        if let Some(directory) = &world.directory {
            return relief.read_tiles(world, directory, plot).map(|()| relief);
        }
        let far = world.scene.paint().and_then(|(material, _)| material.gltf.pbr.base_color_texture.as_ref());
        let far =
            far.map(|slot| decode_image(&world.bundle, &world.scene.textures[slot.index].uri)).transpose()?;
        for cell in plot.rows(plot.rect).flatten() {
            let (index, at) = (plot.index(cell), plot.middle(cell));
            relief.heights[index] =
                world.scene.ground.as_ref().map_or(0.0, |ground| ground.surface(at).height as f32);
            if let Some(far) = &far {
                let [r, g, b, _] = far[nearest(plot.rect, far.dimensions().into(), at).into()].0;
                relief.colors[index] = [r, g, b].map(srgb::to_linear).into();
            }
        }
        Ok(relief)
    }

    /// Those of the coarsest level that has a square for each cell.
    fn read_tiles(&mut self, world: &World, directory: &Directory, plot: Plot) -> Result<()> {
        let (grid, top) = (&directory.grid, directory.tiles.last().map_or(0, |entry| entry.level));
        let Some(terrain) = &grid.terrain else { return Ok(()) };
        let level = ((plot.cell * f64::from(terrain.tile_squares) / grid.tile_size.x).log2() as u32).min(top);
        for entry in directory.tiles.iter().filter(|entry| entry.level == level) {
            let (tile, rect) = (world.read_tile(entry)?, grid.rect(entry.id()));
            for cell in plot.rows(rect).flatten() {
                let (index, at) = (plot.index(cell), plot.middle(cell));
                self.heights[index] = tile.ground.as_ref().map_or(0.0, |ground| ground.heights_at(at)[0]);
                if let Some((weights, (_, paint))) = tile.weights.as_ref().zip(world.scene.paint()) {
                    let sample = nearest(rect, weights.samples, at);
                    self.colors[index] =
                        paint.color(weights, (sample.y * weights.samples.x + sample.x) as usize, (0, 0.0));
                }
            }
        }
        Ok(())
    }
}

/// Of `samples` whose outermost lie on the edges of `rect`.
fn nearest(rect: Rect, samples: UVec2, at: DVec2) -> UVec2 {
    ((at - rect.min) / rect.size() * (samples - 1).as_dvec2() + 0.5).as_uvec2().min(samples - 1)
}
