//! Cuts the terrain into the ground of each tile, and into blocks of exact heights for placing plants.

use super::decode::HeightFile;
use super::heightmap::TILED_SQUARES;
use super::sampled::Sampled;
use super::{Settings, cells, look};
use crate::quantizer::{MILLIMETRE, Quantizer};
use crate::{Batch, TierBatches};
use bake_build::{Action, Blob, Context, Result, Stored};
use bake_bundle::ground::Ground;
use bake_bundle::stream::Encoding;
use bake_bundle::tiles::{self, FULL_WEIGHT, Rect, TILE_SQUARES, Terrain, TileGround, TileId};
use glam::{DVec2, UVec2, Vec2, dvec3, uvec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Samples along a side of a block.
const BLOCK: u32 = 128;
/// Squares along a side of the mesh that stands for the terrain in a tier's glTF.
const SKETCH_SQUARES: u32 = 16;

#[derive(Serialize, Deserialize)]
pub struct CutGround {
    pub heightmap: HeightFile,
    pub settings: Settings,
    /// By tier.
    pub resolution: Vec<Option<u32>>,
    pub tile_size: f64,
    pub encoding: Encoding,
}

#[derive(Serialize, Deserialize)]
pub struct CutTiers {
    /// One for each distinct resolution.
    pub cuts: Vec<Cut>,
    by_tier: Vec<usize>,
    pub sketches: Stored<TierBatches>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

/// One tier's ground.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cut {
    pub terrain: Terrain,
    /// The least and greatest.
    pub heights: [f32; 2],
    /// For every tile that has ground.
    pub sections: Vec<(TileId, Blob)>,
    pub exact: Blocks,
}

/// Heights as an untiled bundle would have them, so that plants stand in the same places whatever the tiles.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Blocks {
    size: Vec2,
    squares: UVec2,
    /// The least and greatest corner that is asked for.
    corners: [UVec2; 2],
    /// Those that hold them, X fastest.
    pub blocks: Vec<Blob>,
}

impl Action for CutGround {
    const STAGE: &'static str = "ground";
    type Output = CutTiers;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let (mut notes, size) = (Vec::new(), self.settings.size());
        let map = self.heightmap.decode(context, &mut notes).map_err(|error| error.key(&["terrain"]))?;
        let squares: Vec<_> = self
            .resolution
            .iter()
            .map(|&wanted| map.squares(size, wanted, TILED_SQUARES).to_array())
            .collect();
        let distinct = Vec::from_iter(BTreeSet::from_iter(squares.iter().copied()));
        let (mut cuts, mut sketches) = (Vec::new(), Vec::new());
        for &squares in &distinct {
            let ground = Sampled::new(&map, size, squares.into());
            cuts.push(self.cut(context, &ground)?);
            sketches.push(self.sketch(&ground)?);
        }
        let by_tier: Vec<_> =
            squares.iter().map(|own| distinct.partition_point(|other| other < own)).collect();
        let sketches = context.put(by_tier.iter().map(|&cut| sketches[cut].clone()).collect())?;
        Ok(CutTiers { cuts, by_tier, sketches, notes })
    }
}

impl CutTiers {
    pub fn by_tier(&self) -> impl Iterator<Item = &Cut> {
        self.by_tier.iter().map(|&cut| &self.cuts[cut])
    }
}

impl CutGround {
    fn cut(&self, context: &Context, ground: &Sampled) -> Result<Cut> {
        let size = self.settings.size();
        let square = (size.as_dvec2() / ground.squares.as_dvec2()).element_product().sqrt();
        // Squares too large for the tiles are divided, which leaves their triangles where they were.
        let parts = (f64::from(*TILE_SQUARES.start() - 1) * square / self.tile_size).ceil().max(1.0);
        let parts = parts.min(f64::from((1 << 20) / ground.squares.max_element())) as u32;
        let square = square / f64::from(parts);
        let terrain = Terrain {
            size,
            squares: ground.squares * parts,
            tile_squares: (2 * (0.5 * self.tile_size / square + 0.5) as u32)
                .clamp(*TILE_SQUARES.start(), *TILE_SQUARES.end()),
            uv_size: look::uv_size(&self.settings).as_vec2(),
            weights: None,
            palette: look::palette(&self.settings).into_iter().map(Into::into).collect(),
        };
        let finest = (terrain.squares + terrain.tile_squares - 1) / terrain.tile_squares;
        crate::limits::check_tiles(finest.as_dvec2().element_product())?;
        let grid = Quantizer::new(Quantizer::within(square / 256.0).exponent.clamp(MILLIMETRE, -7));
        // Squares that have to be divided are few.
        let divided = (parts > 1).then(|| ground.window(terrain.rect()));
        let height = |corner: UVec2| match &divided {
            None => ground.height(corner),
            Some(whole) => whole.surface(terrain.place(corner)).height,
        };
        let section = |tile: TileId| {
            let corners: Vec<_> = TileGround::corners(&terrain, tile).collect();
            let heights: Vec<_> = corners.iter().map(|&corner| grid.steps(height(corner)) as i32).collect();
            let weights = self.weights(&terrain, parts, &corners, height);
            Ok((
                tile,
                context.put_bytes(TileGround::encode(&terrain, grid.exponent, &heights, &weights).into())?,
            ))
        };
        let of_level = |level: u32| {
            let count = (finest + (1 << level) - 1) >> level;
            (0..count.x as i32).flat_map(move |x| (0..count.y as i32).map(move |z| TileId { level, x, z }))
        };
        let tiles: Vec<_> = (0..=tiles::MAX_LEVEL).flat_map(of_level).collect();
        let sections = tiles.into_par_iter().map(section).collect::<Result<_>>()?;
        Ok(Cut { heights: ground.extremes(), sections, exact: Blocks::new(context, ground)?, terrain })
    }

    /// By colour. Slopes are those of the undivided squares at every level, so that far ground keeps its colour.
    fn weights(
        &self,
        terrain: &Terrain,
        parts: u32,
        corners: &[UVec2],
        height: impl Fn(UVec2) -> f64,
    ) -> Vec<Vec<i32>> {
        let mut weights = vec![Vec::with_capacity(corners.len()); terrain.palette.len() - 1];
        let metres = terrain.size.as_dvec2() / terrain.squares.as_dvec2();
        for &corner in corners.iter().filter(|_| terrain.palette.len() > 1) {
            let slope = |axis: usize| {
                let step = UVec2::AXES[axis] * parts;
                let (before, after) = (corner.saturating_sub(step), (corner + step).min(terrain.squares));
                (height(after) - height(before)) / (f64::from((after - before)[axis]) * metres[axis])
            };
            let painted = look::weights(&self.settings, height(corner), dvec3(-slope(0), 1.0, -slope(1)));
            for (list, weight) in weights.iter_mut().zip(painted) {
                list.push((weight * f32::from(FULL_WEIGHT) + 0.5) as i32);
            }
        }
        weights
    }

    fn sketch(&self, ground: &Sampled) -> Result<Vec<Batch>> {
        let (size, steps) = (self.settings.size(), || 0..=SKETCH_SQUARES);
        let place =
            |x, z| (uvec2(x, z).as_dvec2() / f64::from(SKETCH_SQUARES) - DVec2::splat(0.5)) * size.as_dvec2();
        let heights = steps().flat_map(|z| steps().map(move |x| ground.height_at(place(x, z)) as f32));
        let sketch = Ground::new(size, [SKETCH_SQUARES + 1; 2], heights.collect())?;
        Ok(cells::batches(&sketch, UVec2::ONE, &self.settings, &[], self.encoding))
    }
}

impl Blocks {
    fn new(context: &Context, ground: &Sampled) -> Result<Self> {
        let (size, squares, grid) = (ground.size, ground.squares, Quantizer::MILLIMETRE);
        let all = Self { size, squares, corners: [UVec2::ZERO, squares], blocks: Vec::new() };
        let pack = |block: UVec2| {
            let steps: Vec<_> =
                corners(block).map(|at| grid.steps(ground.height(at.min(squares))) as i32).collect();
            context.put_bytes(tiles::pack_grid(&steps, BLOCK as usize).into())
        };
        Ok(Self {
            blocks: Vec::from_iter(all.places()).into_par_iter().map(pack).collect::<Result<_>>()?,
            ..all
        })
    }

    /// The longer side of a square, in metres.
    pub fn square(&self) -> f64 {
        (self.size.as_dvec2() / self.squares.as_dvec2()).max_element()
    }

    /// Of the whole terrain's, those under `rect`.
    pub fn under(&self, rect: Rect) -> Self {
        let part = Self {
            corners: Ground::corners_around(self.size, self.squares, rect),
            blocks: Vec::new(),
            ..*self
        };
        let index = |block: UVec2| (block.y * (self.squares.x / BLOCK + 1) + block.x) as usize;
        Self { blocks: part.places().map(|block| self.blocks[index(block)]).collect(), ..part }
    }

    pub fn ground(&self, context: &Context) -> Result<Ground> {
        let mut window = Ground::window(self.size, self.squares, self.corners[0], self.corners[1]);
        let step = Quantizer::MILLIMETRE.step;
        for (block, &blob) in self.places().zip(&self.blocks) {
            let steps = tiles::unpack_grid(&context.read(blob)?, (BLOCK * BLOCK) as usize, BLOCK as usize)?;
            corners(block)
                .zip(steps)
                .for_each(|(corner, steps)| window.set(corner, (f64::from(steps) * step) as f32));
        }
        Ok(window)
    }

    fn places(&self) -> impl Iterator<Item = UVec2> + use<> {
        let [first, last] = self.corners.map(|corner| corner / BLOCK);
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| uvec2(x, z)))
    }
}

fn corners(block: UVec2) -> impl Iterator<Item = UVec2> {
    (0..BLOCK * BLOCK).map(move |i| block * BLOCK + uvec2(i % BLOCK, i / BLOCK))
}
