//! Finds spots by throwing darts, and keeping those that land where a plant may stand.
//!
//! The area is cut into tiles, and darts are thrown in rounds that grow by a third. A tile's darts stay in
//! the CPU's cache, tiles that do not touch run in parallel, and one that is barren or full drops out. Nothing
//! but the number of rounds depends on the count. So a higher count only adds plants, and the number that a
//! failed scatter reached is one that fits.

use super::area::Rect;
use super::exclusion::Exclusions;
use super::limits::Limits;
use super::mask::Mask;
use super::spacing::Spacing;
use crate::quantizer::{MILLIMETRE, Quantizer};
use crate::random::Random;
use crate::tiers::{RANDOM_RANK_BITS, Spot};
use glam::{DVec2, IVec2, ivec2};
use rayon::prelude::*;

/// Less than a step of any grid. It only keeps two plants off one place, where they would be exact twins.
pub const NO_SPACING: f64 = 1e-4;
const TILES: f64 = 4096.0;
const FIRST_ROUND: f64 = 1024.0;

/// A disc to throw into: a grove, or the ground around another layer's plant.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub at: DVec2,
    pub radius: f64,
    /// What its spots start with.
    pub floor: u16,
    pub prototype: u32,
}

pub struct Darts<'a> {
    pub limits: Limits<'a>,
    /// Each gets the same share of the darts. Without them, every square metre does.
    pub sites: Option<&'a [Site]>,
    pub spacing: f64,
    pub random: Random,
}

struct Tiling {
    rect: Rect,
    count: IVec2,
    /// How far outside its tile a spot can lie.
    overhang: f64,
    /// Spots lie on this grid from the start, so that what is tested is what is written.
    grid: Quantizer,
}

struct Tile {
    cell: IVec2,
    /// By floor.
    sites: Vec<Site>,
    exclusions: Exclusions,
    spots: Vec<Spot>,
    thrown: usize,
    /// Darts that failed, if at all, only for want of room.
    allowed: usize,
}

struct Round {
    number: u32,
    /// For each tile or each site.
    darts: f64,
    /// The richest level that is still short. Sites that only richer ones have are of no more use.
    level: u16,
}

impl Darts<'_> {
    /// Throws until there are enough spots for each level's count, or no more fit.
    pub fn throw(&self, counts: &[usize]) -> Vec<Vec<Spot>> {
        let Some(tiling) = self.tiling() else { return Vec::new() };
        let mut tiles = self.tiles(&tiling);
        // For each tile, those of its spots that are near enough to its edge for a neighbour to mind.
        let mut edges = vec![Vec::new(); tiles.len()];
        let (mut by_floor, mut thrown) = (vec![0; counts.len()], 0.0);
        let shares = self.sites.map_or(tiles.len(), <[Site]>::len) as f64;
        for number in 1.. {
            let is_short = |&level: &usize| by_floor[..=level].iter().sum::<usize>() < counts[level];
            let Some(level) = (0..counts.len()).rfind(is_short).map(|level| level as u16) else { break };
            if !tiles.iter().any(|tile| self.shares(tile, level) > 0) {
                break;
            }
            let darts = FIRST_ROUND.max(thrown / 3.0);
            thrown += darts;
            let round = Round { number, darts: darts / shares, level };
            let before: Vec<usize> = tiles.iter().map(|tile| tile.spots.len()).collect();
            self.play(&round, &tiling, &mut tiles, &mut edges);
            let found = tiles.iter().zip(before).flat_map(|(tile, before)| &tile.spots[before..]);
            found.for_each(|spot| by_floor[usize::from(spot.floor)] += 1);
        }
        tiles.into_iter().map(|tile| tile.spots).collect()
    }

    /// Visits the tiles in four turns, in each of which no two touch.
    fn play(&self, round: &Round, tiling: &Tiling, tiles: &mut [Tile], edges: &mut [Vec<DVec2>]) {
        // Who goes first gets the room along an edge, so that changes from round to round.
        for turn in (0..4).map(|turn| (turn + round.number as i32) % 4) {
            let found: Vec<(usize, Vec<DVec2>)> = tiles
                .par_iter_mut()
                .with_min_len((64.0 / round.darts) as usize + 1)
                .enumerate()
                .filter(|(_, tile)| tile.cell % 2 == ivec2(turn % 2, turn / 2))
                .map(|(index, tile)| (index, self.visit(round, tiling, tile, edges)))
                .filter(|(_, points)| !points.is_empty())
                .collect();
            found.into_iter().for_each(|(index, points)| edges[index].extend(points));
        }
    }

    /// Throws one round's darts at one tile, and returns the new spots along its edge.
    fn visit(&self, round: &Round, tiling: &Tiling, tile: &mut Tile, edges: &[Vec<DVec2>]) -> Vec<DVec2> {
        let mut random = self.random.fork(round.number.into()).fork(tiling.index(tile.cell) as u64);
        let shares = self.shares(tile, round.level);
        let darts = (round.darts * shares as f64 + random.unit()) as usize;
        if darts == 0 {
            return Vec::new();
        }
        let (rect, before) = (tiling.rect_of(tile.cell), tile.spots.len());
        let mut spacing = self.spacing(tiling, tile, edges, darts);
        for dart in 0..darts {
            let Some(spot) = self.dart(tiling, rect, tile, shares, random.fork(dart as u64)) else {
                continue;
            };
            tile.allowed += 1;
            if spacing.has_room(spot.at) {
                spacing.insert(spot.at);
                tile.spots.push(Spot { rank: round.number << RANDOM_RANK_BITS | spot.rank, ..spot });
            }
        }
        tile.thrown += darts;
        let inside = rect.grown(-tiling.overhang - self.spacing);
        let found = tile.spots[before..].iter().map(|spot| spot.at);
        found.filter(|&at| !inside.contains(at)).collect()
    }

    fn dart(
        &self,
        tiling: &Tiling,
        rect: Rect,
        tile: &Tile,
        sites: usize,
        mut random: Random,
    ) -> Option<Spot> {
        let site = self.sites.map(|_| tile.sites[random.below(sites)]);
        let target = site.map_or(rect, |site| {
            let square = Rect::centered(site.at, DVec2::splat(site.radius));
            if square.area() < tiling.rect.area() { square } else { tiling.rect }
        });
        let at = (target.min + target.size() * random.in_square()).map(|value| tiling.grid.snap(value));
        if site.is_some_and(|site| at.distance_squared(site.at) > site.radius * site.radius) {
            return None;
        }
        let floor = self.limits.floor(at, &tile.exclusions, random.unit())?;
        let (floor, prototype) = site.map_or((floor, 0), |site| (floor.max(site.floor), site.prototype));
        Some(Spot { at, prototype, rank: random.below(1 << RANDOM_RANK_BITS) as u32, floor, level: 0 })
    }

    /// How many shares of a round's darts a tile gets: none once it has dropped out.
    fn shares(&self, tile: &Tile, level: u16) -> usize {
        let is_barren = tile.thrown > 2048 + 1024 * tile.allowed;
        // By now it has about nine tenths of what darts would ever fit, and each further plant costs more.
        let is_full = tile.allowed > 256 + 24 * tile.spots.len();
        match self.sites {
            _ if is_barren || is_full => 0,
            Some(_) => tile.sites.partition_point(|site| site.floor <= level),
            None => 1,
        }
    }

    /// The spots that a tile's darts must keep their distance from.
    fn spacing(&self, tiling: &Tiling, tile: &Tile, edges: &[Vec<DVec2>], darts: usize) -> Spacing {
        let rect = tiling.rect_of(tile.cell).grown(tiling.overhang + self.spacing);
        let mut spacing = Spacing::new(rect, self.spacing, tile.spots.len() + darts);
        let around = (0..9).map(|i| tile.cell + ivec2(i % 3, i / 3) - 1);
        let around = around.filter(|&cell| cell != tile.cell && tiling.clamp(cell) == cell);
        let theirs =
            around.flat_map(|cell| &edges[tiling.index(cell)]).copied().filter(|&at| rect.contains(at));
        theirs.chain(tile.spots.iter().map(|spot| spot.at)).for_each(|at| spacing.insert(at));
        spacing
    }

    /// None if there is nowhere to throw.
    fn tiling(&self) -> Option<Tiling> {
        let radii = self.sites.into_iter().flatten().map(|site| site.radius);
        let reach = radii.clone().fold(0.0, f64::max);
        let of_sites = self.sites.map(|sites| Rect::from_iter(sites.iter().map(|site| site.at)).grown(reach));
        // Other tiles would move every plant, so a mask narrows them only where darts could miss it.
        let is_speck = |mask: &&Mask| 256.0 * mask.painted.area() < self.limits.area.rect.area();
        let rects = of_sites.into_iter().chain(self.limits.mask.filter(is_speck).map(|mask| mask.painted));
        let rect =
            Some(rects.fold(self.limits.area.rect, Rect::intersection)).filter(|rect| !rect.is_empty())?;

        // A coarser grid takes fewer bytes. 3 cm does not show, unless the layer's own lengths are as small.
        let size = rect.size();
        let lengths =
            radii.chain([size.min_element() / 1024.0]).chain(Some(self.spacing).filter(|&s| s > NO_SPACING));
        let exponent =
            Quantizer::within(lengths.fold(f64::MAX, f64::min) / 16.0).exponent.clamp(MILLIMETRE, -5);
        // Out to 65 km this lets the node stay at the origin.
        let from_origin = Quantizer::holding(rect.max.max(-rect.min).max_element()).exponent.min(-7);
        let grid =
            Quantizer::new(exponent.max(from_origin).max(Quantizer::holding(size.max_element()).exponent));

        let overhang = reach + grid.step;
        let side = (size.element_product() / TILES).sqrt().max(size.max_element() / TILES);
        let count = (size / side.max(2.0 * overhang + 4.0 * self.spacing)).as_ivec2().max(IVec2::ONE);
        Some(Tiling { rect, count, overhang, grid })
    }

    fn tiles(&self, tiling: &Tiling) -> Vec<Tile> {
        let tile = |index: i32| {
            let cell = ivec2(index % tiling.count.x, index / tiling.count.x);
            let exclusions = self.limits.exclusions.within(tiling.rect_of(cell).grown(tiling.overhang));
            Tile { cell, sites: Vec::new(), exclusions, spots: Vec::new(), thrown: 0, allowed: 0 }
        };
        let mut tiles: Vec<Tile> = (0..tiling.count.element_product()).map(tile).collect();
        for site in
            self.sites.into_iter().flatten().filter(|site| tiling.rect.grown(site.radius).contains(site.at))
        {
            let cell = (site.at - tiling.rect.min) / tiling.rect.size() * tiling.count.as_dvec2();
            tiles[tiling.index(tiling.clamp(cell.as_ivec2()))].sites.push(*site);
        }
        tiles.iter_mut().for_each(|tile| tile.sites.sort_by_key(|site| site.floor));
        tiles
    }
}

impl Tiling {
    fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.count.x + cell.x) as usize
    }

    fn clamp(&self, cell: IVec2) -> IVec2 {
        cell.clamp(IVec2::ZERO, self.count - 1)
    }

    fn rect_of(&self, cell: IVec2) -> Rect {
        let size = self.rect.size() / self.count.as_dvec2();
        let least = self.rect.min + size * cell.as_dvec2();
        Rect { min: least, max: least + size }
    }
}
