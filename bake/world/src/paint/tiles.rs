//! The weight maps of a world's tiles. Those of level 0 are painted, and each parent joins its children's.

use super::canvas::Canvas;
use super::maps::StoredWeights;
use crate::tiling::Rising;
use bake_build::{Action, Context, Result, Stored};
use bake_bundle::paint::{WeightLayout, WeightMap};
use bake_bundle::tiles::{Terrain, TileId};
use glam::UVec2;
use serde::{Deserialize, Serialize};

/// About how many squares a tile's weight map has along a side.
const SQUARES: u32 = 128;

/// A whole number of squares to each of the terrain's.
pub fn layout(terrain: &Terrain, channels: u32) -> WeightLayout {
    let parts = ((SQUARES + terrain.tile_squares / 2) / terrain.tile_squares).max(1);
    WeightLayout { squares: parts * terrain.tile_squares, channels }
}

/// About the metres between two samples of a tile of level 0.
pub fn step(tile_size: f64) -> f64 {
    tile_size / f64::from(SQUARES)
}

/// That of a tile of level 0.
pub fn canvas(terrain: &Terrain, layout: WeightLayout, tile: TileId) -> Canvas {
    let corners = [0, 1].map(|side| (tile.at().as_uvec2() + side) * layout.squares);
    Canvas { size: terrain.size, squares: terrain.squares * (layout.squares / terrain.tile_squares), corners }
}

/// One map of `samples`, with each of `parts` from its own first sample on.
fn joined(samples: UVec2, channels: u32, parts: impl Iterator<Item = (UVec2, WeightMap)>) -> WeightMap {
    let mut all =
        WeightMap { samples, channels: vec![vec![0; samples.element_product() as usize]; channels as usize] };
    for (first, part) in parts {
        for (to, from) in all.channels.iter_mut().zip(&part.channels) {
            let rows = to.chunks_mut(samples.x as usize).skip(first.y as usize);
            for (to, from) in rows.zip(from.chunks(part.samples.x as usize)) {
                to.iter_mut().skip(first.x as usize).zip(from).for_each(|(to, from)| *to = *from);
            }
        }
    }
    all
}

/// Those of `tiles` that have ground, each with its place.
fn decoded(layout: WeightLayout, tiles: &[std::sync::Arc<Rising>]) -> Result<Vec<(TileId, WeightMap)>> {
    let painted = tiles.iter().filter_map(|tile| tile.weights.as_ref());
    painted.map(|(tile, section)| Ok((*tile, WeightMap::decode(section, layout)?))).collect()
}

pub fn of_parent(layout: WeightLayout, children: &[std::sync::Arc<Rising>]) -> Result<WeightMap> {
    let quarter =
        |(tile, map): (TileId, WeightMap)| ((tile.at() & 1).as_uvec2() * layout.squares / 2, map.halved());
    Ok(joined(
        UVec2::splat(layout.squares + 1),
        layout.channels,
        decoded(layout, children)?.into_iter().map(quarter),
    ))
}

/// Gives the whole terrain's weights, as finely as its uppermost tiles have them.
#[derive(Serialize, Deserialize)]
pub struct JoinRoots {
    pub terrain: Terrain,
    pub layout: WeightLayout,
    pub roots: Vec<Stored<Rising>>,
}

impl Action for JoinRoots {
    const STAGE: &'static str = "paint";
    type Output = StoredWeights;

    fn run(&self, context: &Context) -> Result<StoredWeights> {
        let roots = self.roots.iter().map(|&root| context.load(root)).collect::<Result<Vec<_>>>()?;
        let roots = decoded(self.layout, &roots)?;
        let finest = canvas(&self.terrain, self.layout, TileId { level: 0, x: 0, z: 0 }).squares;
        let samples = (finest >> roots[0].0.level).max(UVec2::ONE) + 1;
        let parts = roots.into_iter().map(|(tile, map)| (tile.at().as_uvec2() * self.layout.squares, map));
        StoredWeights::put(
            context,
            Canvas::whole(self.terrain.size, samples),
            &joined(samples, self.layout.channels, parts),
        )
    }
}
