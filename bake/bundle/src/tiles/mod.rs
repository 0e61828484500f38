//! A world's tiles: a quadtree of files that hold its ground and its plants.
//!
//! Each level's tiles are twice as wide as those of the level below. Each plant is stored once, in the coarsest
//! tile from whose distance it is still drawn, so a tile's plants are its own and those of its ancestors that stand
//! in it.

mod directory;
mod file;
mod ground;
mod model;
pub(crate) mod packing;
pub mod plants;

pub use directory::{
    Directory, Entry, Grid, MAX_LEVEL, MORPH_START, Rect, TILE_SQUARES, Terrain, TileId, morphed,
};
pub use file::{GROUND, PLANTS, Sections, StoredTile};
pub use ground::{FULL_WEIGHT, GroundVertex, TileGround};
pub use model::{Model, WGSL};
pub use packing::{pack_grid, unpack_grid};
