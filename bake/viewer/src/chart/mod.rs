//! A world from above, worked out without a GPU: its map, and the density of each layer.

mod density;
mod key;
mod map;
mod plants;
mod relief;

pub use density::Density;
pub use key::{grounds_key, marker};
pub use map::map;

use bake_bundle::World;
use bake_bundle::tiles::Rect;
use glam::{DVec2, UVec2, Vec3Swizzles, uvec2};

/// Square cells over a world. The first is at its least X and Z.
#[derive(Clone, Copy)]
pub struct Plot {
    pub rect: Rect,
    pub size: UVec2,
    /// Metres along a cell.
    cell: f64,
}

impl Plot {
    /// Over the terrain or, without one, over all that there is.
    fn new(world: &World, longest: u32) -> Self {
        let directory = world.directory.as_deref();
        let terrain = directory.and_then(|directory| Some(directory.grid.terrain.as_ref()?.rect()));
        let corners: Vec<glam::Vec3> = match directory {
            Some(directory) => directory.bounds.map(Into::into).into(),
            None => world
                .scene
                .batches
                .iter()
                .flat_map(|batch| [batch.extras.bounds.min, batch.extras.bounds.max])
                .collect(),
        };
        let all =
            || Rect::from_iter(corners.iter().map(|corner| corner.xz().as_dvec2())).or_origin().grown(1.0);
        let rect = terrain.or(world.scene.ground.as_ref().map(|ground| ground.rect())).unwrap_or_else(all);
        let cell = rect.longest_side() / f64::from(longest);
        Self { rect, size: (rect.size() / cell).round().as_uvec2().max(UVec2::ONE), cell }
    }

    fn count(&self) -> usize {
        self.size.element_product() as usize
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    fn middle(&self, cell: UVec2) -> DVec2 {
        self.rect.min + (cell.as_dvec2() + 0.5) * self.cell
    }

    /// Beyond it, the nearest.
    fn cell_at(&self, at: DVec2) -> UVec2 {
        ((at - self.rect.min) / self.cell).as_uvec2().min(self.size - 1)
    }

    /// The cells whose middles lie in `rect`, by row.
    fn rows(&self, rect: Rect) -> impl Iterator<Item = Vec<UVec2>> + use<> {
        let [first, end] =
            rect.corners().map(|at| ((at - self.rect.min) / self.cell + 0.5).as_uvec2().min(self.size));
        (first.y..end.y).map(move |z| (first.x..end.x).map(|x| uvec2(x, z)).collect())
    }
}
