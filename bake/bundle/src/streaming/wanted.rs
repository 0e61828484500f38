//! Which tiles a camera needs.

use super::Tile;
use crate::tiles::{Directory, Entry, TileId};
use glam::DVec2;
use std::cmp::Reverse;

/// Tiles are fetched from this many times their range, so that they are there before they differ from their parents,
/// and kept to a little further, so that pacing to and fro loads nothing twice.
const FETCHED: f64 = 1.1;
const KEPT: f64 = 1.2;

/// The tiles to have, nearest first and each after its parent. Those that fit in `budget` bytes are always the
/// roots, and the nearest of the rest.
pub fn tiles(directory: &Directory, eye: DVec2, budget: u64, has: impl Fn(TileId) -> bool) -> Vec<&Entry> {
    let grid = &directory.grid;
    let mut found = Vec::from_iter(directory.roots().iter().map(|root| (0.0, root)));
    let (roots, mut next) = (found.len(), 0);
    while let Some(&(_, parent)) = found.get(next) {
        next += 1;
        found.extend(directory.children(parent.id()).filter_map(|child| {
            let (distance, slack) =
                (grid.rect(child.id()).distance(eye), if has(child.id()) { KEPT } else { FETCHED });
            (distance < slack * f64::from(grid.range_of(child.level))).then_some((distance, child))
        }));
    }
    // The bits of positive floats sort as the floats do.
    found[roots..].sort_by_key(|&(distance, entry)| (f64::to_bits(distance), Reverse(entry.level)));
    let mut taken = 0u64;
    let fits = |&(index, (_, entry)): &(usize, (f64, &Entry))| {
        taken = taken.saturating_add(Tile::memory(grid, entry));
        index < roots || taken <= budget
    };
    found.into_iter().enumerate().take_while(fits).map(|(_, (_, entry))| entry).collect()
}

/// The most that tiles take on the GPU, for a camera at any of some hundred places all over the world.
pub fn most_gpu_bytes(directory: &Directory) -> u64 {
    let finest = &directory.tiles[..directory.tiles.partition_point(|entry| entry.level == 0)];
    let at = |entry: &Entry| {
        let wanted = tiles(directory, directory.grid.rect(entry.id()).center(), u64::MAX, |_| true);
        wanted.into_iter().map(|entry| Tile::gpu_bytes(&directory.grid, entry)).sum()
    };
    finest.iter().step_by((finest.len() / 200) | 1).map(at).max().unwrap_or(0)
}
