//! The list of a tier's tiles, and where each lies.

use super::Model;
use crate::paint::WeightLayout;
use crate::reader::{Batch, BatchKind, Scene};
use crate::{Aabb, Malformed};
use glam::{DVec2, IVec2, UVec2, Vec2, ivec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// A rectangle in X and Z.
pub type Rect = Aabb<DVec2>;

pub const MAX_LEVEL: u32 = 15;
/// How many squares of ground a tile may have along a side.
pub const TILE_SQUARES: RangeInclusive<u32> = 32..=248;
/// The share of a level's range from which its ground and plants move toward those of the next level.
pub const MORPH_START: f32 = 0.8;

/// The content of the file that a tier's `tiles` names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Directory {
    pub grid: Grid,
    /// The least and greatest corner of the ground and all plants, before any has grown.
    pub bounds: [[f32; 3]; 2],
    /// One for each node of the tier's glTF, in their order. With terrain, the first is the ground's.
    pub models: Vec<Model>,
    /// Sorted by level, X and Z. Every tile but those of the highest level has its parent here.
    pub tiles: Vec<Entry>,
}

/// Where tiles lie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Grid {
    /// X and Z of the least corner of tile 0, 0 of every level.
    #[schemars(with = "[f64; 2]")]
    pub origin: DVec2,
    /// Metres along X and Z of a tile of level 0.
    #[schemars(with = "[f64; 2]")]
    pub tile_size: DVec2,
    /// Level 0 is drawn to this many metres from the camera, and each further level twice as far.
    pub range: f32,
    /// Absent where the ground is y = 0.
    pub terrain: Option<Terrain>,
}

/// The grid of heights that tiles are cut from. It is centred on the origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Terrain {
    /// Metres along X and Z.
    #[schemars(with = "[f32; 2]")]
    pub size: Vec2,
    /// Squares along X and Z.
    #[schemars(with = "[u32; 2]")]
    pub squares: UVec2,
    /// Squares along a side of a tile of any level. It is even.
    pub tile_squares: u32,
    /// The metres along X and Z over which UVs go from 0 to 1.
    #[schemars(with = "[f32; 2]")]
    pub uv_size: Vec2,
    /// Linear colours. Each after the first is painted over those before it, by a weight for each vertex.
    pub palette: Vec<[f32; 3]>,
    /// If it is painted with grounds, each tile has a weight map.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<WeightLayout>,
}

/// One tile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub level: u32,
    pub x: i32,
    pub z: i32,
    pub file: String,
    pub bytes: u64,
    /// The file's CRC-32, as in gzip.
    pub crc32: u32,
    /// How many plants it draws: its own, and those of its ancestors that stand in it.
    pub plants: u32,
}

/// A tile's place in the quadtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TileId {
    pub level: u32,
    pub x: i32,
    pub z: i32,
}

impl TileId {
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x >> 1, z: self.z >> 1 }
    }

    /// Quarters count X first. A tile of level 0 has no children.
    pub fn child(self, quarter: usize) -> Self {
        Self {
            level: self.level - 1,
            x: 2 * self.x + (quarter & 1) as i32,
            z: 2 * self.z + (quarter >> 1) as i32,
        }
    }

    /// Which quarter of its parent it is.
    pub fn quarter(self) -> usize {
        (self.x & 1 | (self.z & 1) << 1) as usize
    }

    #[inline]
    pub fn at(self) -> IVec2 {
        ivec2(self.x, self.z)
    }
}

impl std::fmt::Display for TileId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{},{} of level {}", self.x, self.z, self.level)
    }
}

impl Entry {
    pub fn id(&self) -> TileId {
        TileId { level: self.level, x: self.x, z: self.z }
    }

    pub fn checksum(file: &[u8]) -> u32 {
        crc32fast::hash(file)
    }
}

impl Grid {
    /// Neighbours agree on their edge to the bit, at any level.
    pub fn rect(&self, tile: TileId) -> Rect {
        let corner = |at: IVec2| self.origin + at.as_dvec2() * f64::from(1u32 << tile.level) * self.tile_size;
        Rect { min: corner(tile.at()), max: corner(tile.at() + 1) }
    }

    /// How far from the camera a tile of `level` is drawn.
    pub fn range_of(&self, level: u32) -> f32 {
        self.range * (1u32 << level) as f32
    }

    /// The distances between which level 0 turns into level 1. Each further level does so twice as far away.
    pub fn morph(&self) -> [f32; 2] {
        [MORPH_START * self.range, self.range]
    }

    /// The least range at which levels meet without cracks, and level 0 is unchanged to `exact` metres.
    pub fn least_range(tile_size: DVec2, exact: f32) -> f32 {
        // A tile reaches a diagonal beyond its range, and the next level must not have begun to move there.
        let seamless = tile_size.length() as f32 / (2.0 * MORPH_START - 1.0);
        seamless.max(exact / MORPH_START).ceil()
    }

    /// Whether a tile has ground.
    pub fn has_ground(&self, tile: TileId) -> bool {
        self.terrain.as_ref().is_some_and(|terrain| {
            let first = tile.at().as_i64vec2() * (i64::from(terrain.tile_squares) << tile.level);
            first.min_element() >= 0 && first.cmplt(terrain.squares.as_i64vec2()).all()
        })
    }
}

impl Terrain {
    /// X and Z of a corner of its squares.
    #[inline]
    pub fn place(&self, corner: UVec2) -> DVec2 {
        (corner.as_dvec2() / self.squares.as_dvec2() - 0.5) * self.size.as_dvec2()
    }

    #[inline]
    pub fn rect(&self) -> Rect {
        Rect::centered(DVec2::ZERO, 0.5 * self.size.as_dvec2())
    }
}

impl Directory {
    /// Reads and checks one. `scene` is the tier's glTF.
    pub fn parse(json: &[u8], scene: &Scene) -> Result<Self, Malformed> {
        let directory: Self = serde_json::from_slice(json)
            .map_err(|cause| Malformed(format!("it is not a list of tiles: {cause}")))?;
        let models =
            scene.batches.iter().rposition(|batch| batch.kind != BatchKind::Water).map_or(0, |last| last + 1);
        directory.fault(&scene.batches[..models]).map_or(Ok(directory), |cause| Err(Malformed(cause.into())))
    }

    pub fn entry(&self, tile: TileId) -> Option<&Entry> {
        self.tiles.binary_search_by_key(&tile, Entry::id).ok().map(|index| &self.tiles[index])
    }

    /// The tiles of the highest level.
    pub fn roots(&self) -> &[Entry] {
        let top = self.tiles.last().map_or(0, |last| last.level);
        &self.tiles[self.tiles.partition_point(|entry| entry.level < top)..]
    }

    pub fn children(&self, tile: TileId) -> impl Iterator<Item = &Entry> {
        (0..if tile.level > 0 { 4 } else { 0 }).filter_map(move |quarter| self.entry(tile.child(quarter)))
    }

    /// The tiles of every level that touch `rect`, each before its children.
    pub fn touching(&self, rect: Rect) -> Vec<&Entry> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.roots()));
        while let Some(entry) = pending.pop() {
            if self.grid.rect(entry.id()).intersection(rect).size().min_element() >= 0.0 {
                found.push(entry);
                pending.extend(self.children(entry.id()));
            }
        }
        found
    }

    fn fault(&self, nodes: &[Batch]) -> Option<&'static str> {
        let Grid { origin, tile_size, range, terrain } = &self.grid;
        let is_size = |size: DVec2| size.min_element() >= 1e-6 && size.max_element() <= 1e9;
        let is_terrain = |terrain: &Terrain| {
            is_size(terrain.size.as_dvec2())
                && is_size(terrain.uv_size.as_dvec2())
                && terrain.squares.min_element() > 0
                && terrain.squares.max_element() < 1 << 24
                && TILE_SQUARES.contains(&terrain.tile_squares)
                && terrain.tile_squares.is_multiple_of(2)
                && !terrain.palette.is_empty()
                && terrain.weights.is_none_or(WeightLayout::is_possible)
                && !nodes.is_empty()
        };
        let is_model =
            |model: &Model| model.horizon.is_none_or(|from| from > 0.0) && model.max_scale.is_finite();
        let is_in_place = |(index, node): (usize, &Batch)| {
            (node.kind == BatchKind::Ground) == (index == 0 && terrain.is_some())
                && node.kind != BatchKind::Water
        };
        let is_in_range = |entry: &Entry| {
            entry.level <= MAX_LEVEL && entry.x.unsigned_abs().max(entry.z.unsigned_abs()) < 1 << 29
        };
        let has_parent = |entry: &Entry| self.entry(entry.id().parent()).is_some();
        let is_bounded = self.bounds.as_flattened().iter().all(|value| value.is_finite());
        if !(is_bounded && origin.is_finite() && is_size(*tile_size) && range.is_finite() && *range > 0.0) {
            Some("its grid has no size")
        } else if !terrain.iter().all(is_terrain) {
            Some("its terrain is impossible")
        } else if self.models.len() != nodes.len()
            || !nodes.iter().enumerate().all(is_in_place)
            || !self.models.iter().all(is_model)
        {
            Some("its models are not those of the tier's nodes")
        } else if !self.tiles.iter().all(is_in_range) || !self.tiles.is_sorted_by(|a, b| a.id() < b.id()) {
            Some("its tiles are out of range or out of order")
        } else if !self.tiles[..self.tiles.len() - self.roots().len()].iter().all(has_parent) {
            Some("a tile has no parent")
        } else {
            None
        }
    }
}

/// How far what a tile of `level` draws has become what the next level does, from 0 to 1. `morph` is [`Grid::morph`],
/// and `distance` is from the camera on the level.
#[inline]
pub fn morphed([start, end]: [f32; 2], level: u32, distance: f32) -> f32 {
    ((distance / (1u32 << level) as f32 - start) / (end - start)).clamp(0.0, 1.0)
}
