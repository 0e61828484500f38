//! The weights of the covers' colours on a tile's ground. A tile of level 0 works them out, and its parent takes
//! every second one, as it does of heights.

use bake_bundle::tiles::{self, FULL_WEIGHT, Terrain, TileGround, TileId};
use bytes::Bytes;
use glam::UVec2;
use serde::{Deserialize, Serialize};

/// For the corners of one tile's squares.
#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    tile: TileId,
    /// By cover, in rows. Beyond the terrain they are those of its edge.
    grids: Vec<Bytes>,
}

impl Weights {
    /// The first and last corner of the terrain's squares that a tile has.
    pub fn corners(terrain: &Terrain, tile: TileId) -> [UVec2; 2] {
        [0, 1].map(|side| ((tile.at().as_uvec2() + side) * terrain.tile_squares) << tile.level)
    }

    /// For level 0. Each grid has shares from 0 to 1, or is empty for none.
    pub fn new(terrain: &Terrain, tile: TileId, grids: impl Iterator<Item = Vec<f32>>) -> Self {
        let steps = |shares: Vec<f32>| {
            let mut steps: Vec<u8> =
                shares.iter().map(|share| (share * f32::from(FULL_WEIGHT) + 0.5) as u8).collect();
            steps.resize((terrain.tile_squares as usize + 1).pow(2), 0);
            steps.into()
        };
        Self { tile, grids: grids.map(steps).collect() }
    }

    /// From those of its children that have ground, of which there is at least one.
    pub fn of_parent(terrain: &Terrain, tile: TileId, children: &[&Self]) -> Self {
        let ([first, _], side) = (Self::corners(terrain, tile), terrain.tile_squares + 1);
        let grid = |cover: usize| {
            let weight = |i: u32| {
                let corner = (first + (UVec2::new(i % side, i / side) << tile.level)).min(terrain.squares);
                let has = |child: &&&Self| {
                    Self::corners(terrain, child.tile)[1].cmpge(corner).all()
                        && Self::corners(terrain, child.tile)[0].cmple(corner).all()
                };
                children.iter().find(has).map_or(0, |child| child.at(terrain, cover, corner))
            };
            (0..side * side).map(weight).collect()
        };
        Self { tile, grids: (0..children[0].grids.len()).map(grid).collect() }
    }

    /// What follows the other colours' weights in the section of its ground.
    pub fn encode(&self, terrain: &Terrain) -> Vec<u8> {
        let pack = |cover: usize| {
            let corners = TileGround::corners(terrain, self.tile);
            let weights: Vec<i32> = corners.map(|corner| self.at(terrain, cover, corner).into()).collect();
            tiles::pack_grid(&weights, weights.len().isqrt())
        };
        (0..self.grids.len()).flat_map(pack).collect()
    }

    /// That of the nearest corner which it has. The terrain's edge may fall between two, and is the later.
    fn at(&self, terrain: &Terrain, cover: usize, corner: UVec2) -> u8 {
        let steps = corner.saturating_sub(Self::corners(terrain, self.tile)[0]) + (1 << self.tile.level) - 1;
        let sample = (steps >> self.tile.level).min(UVec2::splat(terrain.tile_squares));
        self.grids[cover][(sample.y * (terrain.tile_squares + 1) + sample.x) as usize]
    }
}
