//! Which plants came, went, moved or changed between two bakes of a tier, and where. It is for `bake diff`.

mod census;
mod tally;

pub use tally::{Place, Tally};

use bake_build::{Error, Result};
use bake_bundle::World;
use bake_bundle::cover::SECTION;
use bake_bundle::source::Cancel;
use bake_bundle::tiles::{Directory, Entry, Rect, TileId};
use census::Census;
use glam::IVec2;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Worlds that share no grid are compared in this many strips, so that neither is in memory whole.
const STRIPS: u32 = 16;

#[derive(Default)]
pub struct Changes {
    /// By layer. Those that did not change are left out.
    pub plants: BTreeMap<String, Tally>,
    /// By cover, and for the terrain: around the tiles in which it differs.
    pub regions: BTreeMap<String, Rect>,
}

impl Changes {
    /// Of worlds with the same tiles and models, it reads only the tiles that differ.
    pub fn between(worlds: [&World; 2]) -> Result<Self> {
        let models =
            |world: &World| Vec::from_iter(world.scene.batches.iter().map(|batch| batch.name.clone()));
        let mut all = match worlds.map(|world| world.directory.as_deref()) {
            [Some(old), Some(new)]
                if (old.grid.origin, old.grid.tile_size) == (new.grid.origin, new.grid.tile_size) =>
            {
                Self::by_tile(worlds, [old, new], models(worlds[0]) == models(worlds[1]))?
            }
            [None, None] => {
                let [old, new] = worlds.map(|world| Census::within(world, Rect::EVERYWHERE, true));
                Self::of([old?, new?])
            }
            directories => Self::by_strip(worlds, directories)?,
        };
        all.plants.values_mut().for_each(Tally::find_moves);
        Ok(all)
    }

    fn by_tile(worlds: [&World; 2], directories: [&Directory; 2], has_same_models: bool) -> Result<Self> {
        let entries = directories.map(|all| BTreeMap::from_iter(all.tiles.iter().map(|one| (one.id(), one))));
        let pair = |tile: &TileId| entries.each_ref().map(|entries| entries.get(tile).copied());
        let differs = |tile: &&TileId| {
            let [old, new] = pair(tile).map(|entry| entry.map(|entry| &entry.file));
            old != new || !has_same_models
        };
        let tiles: BTreeSet<TileId> =
            entries.iter().flat_map(BTreeMap::keys).filter(differs).copied().collect();
        let stored = |tile: &TileId| {
            let [old, new] = [0, 1].map(|side| Census::stored(worlds[side], pair(tile)[side]));
            Ok::<_, Error>(Census::unmatched([old?, new?]))
        };
        // A plant may be stored at another level than before, so each is compared in the finest tile under it.
        let grid = &directories[0].grid;
        let mut handed = BTreeMap::<[i32; 2], [Census; 2]>::new();
        for tile in &tiles {
            if tile.level == 0 {
                handed.entry([tile.x, tile.z]).or_default();
                continue;
            }
            for (side, census) in stored(tile)?.into_iter().enumerate() {
                for (layer, plants) in census.0 {
                    for plant in plants {
                        let under: IVec2 = ((plant.at() - grid.origin) / grid.tile_size).floor().as_ivec2();
                        handed.entry(under.into()).or_default()[side].add(&layer, plant);
                    }
                }
            }
        }
        let compare = |([x, z], mut sides): ([i32; 2], [Census; 2])| {
            let (tile, mut regions) = (TileId { level: 0, x, z }, BTreeMap::new());
            if tiles.contains(&tile) {
                sides.iter_mut().zip(stored(&tile)?).for_each(|(side, own)| side.merge(own));
                let [old, new] =
                    [0, 1].map(|side| sections(worlds[side], directories[side], pair(&tile)[side]));
                let (old, new) = (old?, new?);
                let differing = old.keys().chain(new.keys()).filter(|&name| old.get(name) != new.get(name));
                regions.extend(differing.map(|name| (name.clone(), grid.rect(tile))));
            }
            Ok(Self { regions, ..Self::of(sides) })
        };
        let each = Vec::from_iter(handed).into_par_iter().map(compare);
        each.try_reduce(Self::default, |a, b| Ok(a.merged(b)))
    }

    fn by_strip(worlds: [&World; 2], directories: [Option<&Directory>; 2]) -> Result<Self> {
        let edges =
            directories.iter().flatten().flat_map(|all| all.bounds).map(|corner| f64::from(corner[0]));
        let (least, most) = (edges.clone().fold(f64::MAX, f64::min), edges.fold(f64::MIN, f64::max));
        let edge = |strip: u32| match strip {
            0 => Rect::EVERYWHERE.min.x,
            STRIPS => Rect::EVERYWHERE.max.x,
            _ => least + (most - least) * f64::from(strip) / f64::from(STRIPS),
        };
        // Tiles and glTF round a pose differently.
        let with_poses = directories.iter().all(Option::is_some);
        let compare = |strip: u32| {
            let rect = Rect {
                min: Rect::EVERYWHERE.min.with_x(edge(strip)),
                max: Rect::EVERYWHERE.max.with_x(edge(strip + 1)),
            };
            let [old, new] = worlds.map(|world| Census::within(world, rect, with_poses));
            Ok(Self::of([old?, new?]))
        };
        (0..STRIPS).into_par_iter().map(compare).try_reduce(Self::default, |a, b| Ok(a.merged(b)))
    }

    fn of(sides: [Census; 2]) -> Self {
        let [mut old, mut new] = Census::unmatched(sides).map(|census| census.0);
        let layers: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        let tally = |layer: String| {
            let tally = Tally::new([&mut old, &mut new].map(|side| side.remove(&layer).unwrap_or_default()));
            (layer, tally)
        };
        Self { plants: layers.into_iter().map(tally).collect(), regions: BTreeMap::new() }
    }

    fn merged(mut self, other: Self) -> Self {
        other
            .plants
            .into_iter()
            .for_each(|(layer, tally)| self.plants.entry(layer).or_default().merge(tally));
        for (name, rect) in other.regions {
            self.regions.entry(name).and_modify(|all| *all = all.union(rect)).or_insert(rect);
        }
        self
    }
}

/// What a tile has of each cover and of the terrain's shape, by their names.
fn sections(
    world: &World,
    directory: &Directory,
    entry: Option<&Entry>,
) -> Result<BTreeMap<String, Vec<u8>>> {
    let Some(entry) = entry else { return Ok(BTreeMap::new()) };
    let tile = directory.read(&world.bundle, entry, &Cancel::default()).map_err(Error::new)?;
    let covers = tile
        .sections
        .0
        .into_iter()
        .filter_map(|(name, bytes)| Some((name.strip_prefix(SECTION)?.into(), bytes)));
    let heights =
        tile.ground.map(|ground| ground.samples().flat_map(|(_, height)| height.to_le_bytes()).collect());
    Ok(covers.chain(heights.map(|heights| (bake_bundle::index::TERRAIN.into(), heights))).collect())
}
