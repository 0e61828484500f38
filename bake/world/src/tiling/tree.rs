//! Bakes a tier's quadtree from its leaves up, and hands each file to the bundle as soon as it is made.

use super::tile::{BakeTile, Layout, Rising, TilePlants};
use crate::limits;
use crate::paint::{PaintPlan, Shading};
use crate::planting::Planting;
use crate::terrain::Cut;
use bake_build::staging::Staging;
use bake_build::{Blob, Executor, Result, Stored};
use bake_bundle::tiles::{Entry, Grid, MAX_LEVEL, Rect, TileId};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// The tiles that may hold something, and the level at which few enough are left to be roots.
pub fn candidates(grid: &Grid, regions: &[Rect]) -> Result<(BTreeSet<TileId>, u32)> {
    let mut tiles = BTreeSet::new();
    let terrain = grid.terrain.as_ref().map(|terrain| terrain.rect());
    for region in regions.iter().copied().chain(terrain).filter(|region| !region.is_empty()) {
        let [first, last] = region.corners().map(|at| ((at - grid.origin) / grid.tile_size).floor());
        limits::check_tiles(tiles.len() as f64 + (last - first + 1.0).element_product())?;
        let [first, last] = [first, last].map(|at| at.as_ivec2());
        tiles.extend(
            (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| TileId { level: 0, x, z })),
        );
    }
    let (mut level, mut row) = (0, tiles.clone());
    // Four around the grid's origin never come to share a parent.
    while row.len() > 4 && level < MAX_LEVEL {
        (level, row) = (level + 1, row.into_iter().map(TileId::parent).collect());
        tiles.extend(&row);
    }
    Ok((tiles, level))
}

pub struct Tree<'a> {
    pub executor: &'a Executor<'a>,
    pub staging: &'a Staging,
    pub planting: &'a Planting,
    pub paint: Option<(&'a PaintPlan, &'a Shading)>,
    /// By tier, and empty without a terrain.
    pub cuts: &'a [&'a Cut],
    pub tier_name: &'a str,
    pub layout: Stored<Layout>,
    pub grid: &'a Grid,
    pub candidates: BTreeSet<TileId>,
    pub grounds: BTreeMap<TileId, Blob>,
}

/// Some tiles and all under them.
#[derive(Default)]
pub struct Branches {
    pub entries: Vec<(Entry, Blob)>,
    /// Of the uppermost.
    pub rising: Vec<Stored<Rising>>,
    pub notes: Vec<String>,
}

impl Tree<'_> {
    pub fn bake(&self, tiles: Vec<TileId>) -> Result<Branches> {
        let mut all = Branches::default();
        for one in tiles.into_par_iter().map(|tile| self.bake_one(tile)).collect::<Vec<_>>() {
            let mut one = one?;
            all.entries.append(&mut one.entries);
            all.rising.append(&mut one.rising);
            all.notes.append(&mut one.notes);
        }
        Ok(all)
    }

    fn bake_one(&self, tile: TileId) -> Result<Branches> {
        let children = (0..if tile.level > 0 { 4 } else { 0 }).map(|quarter| tile.child(quarter));
        let mut below = self.bake(children.filter(|child| self.candidates.contains(child)).collect())?;
        let risen = std::mem::take(&mut below.rising);
        let plants = match tile.level {
            0 => {
                let (own, paint) = (self.grid.rect(tile), self.paint.filter(|_| self.grid.has_ground(tile)));
                let asked =
                    paint.iter().flat_map(|(plan, shading)| plan.rules.layers().chain(shading.layers()));
                // A neighbour has the samples on the edge too, and must see the same plants from there.
                let nearby = self
                    .planting
                    .near(own, &Vec::from_iter(asked.map(|(name, far)| (name.clone(), far + 1e-3))));
                let mut rect = nearby.ground().union(own);
                if self.paint.is_some() {
                    // Paint takes its slopes across a square.
                    rect = rect.grown(self.cuts.iter().map(|cut| cut.exact.square()).fold(0.0, f64::max));
                }
                TilePlants::Placed {
                    rules: paint.map(|(plan, _)| plan.rules.within(own)),
                    heights: self.cuts.iter().map(|cut| cut.exact.under(rect)).collect(),
                    nearby,
                }
            }
            _ if risen.is_empty() => return Ok(below),
            _ => TilePlants::Risen(risen.clone()),
        };
        let action = BakeTile { layout: self.layout, tile, ground: self.grounds.get(&tile).copied(), plants };
        let item = format!("{tile} in {}", self.tier_name);
        let (baked, mut notes) =
            self.executor.run(&item, action).map_err(|error| error.item(format!("tile {item}")))?;
        risen.iter().for_each(|rising| self.executor.shelve(rising.blob));
        below.notes.append(&mut notes);
        if let Some(baked) = baked {
            let file = self.staging.add_stored(self.executor, "tile", &baked.file)?;
            let (TileId { level, x, z }, blob) = (tile, baked.file.blob);
            let entry =
                Entry { level, x, z, file, bytes: blob.size, crc32: baked.crc32, plants: baked.plants };
            below.entries.push((entry, blob));
            below.rising.push(baked.rising);
        }
        Ok(below)
    }
}
