//! A tier's ground, read from the heightmap as it is needed, so that it is never in memory whole.

use super::Earthworks;
use super::decode::Heightmap;
use crate::path::level::Levelling;
use crate::quantizer::Quantizer;
use crate::water::Carving;
use bake_bundle::ground::Ground;
use bake_bundle::tiles::Rect;
use glam::{DVec2, UVec2, Vec2, uvec2};
use rayon::prelude::*;
use std::sync::OnceLock;

/// Corners along a side of a block.
const BLOCK: u32 = 16;

/// The one height function: the mesh, the plants and the walker all stand on what it gives.
pub struct Sampled<'a> {
    map: &'a Heightmap,
    pub size: Vec2,
    pub squares: UVec2,
    earthworks: Option<Worked<'a>>,
}

struct Worked<'a> {
    roads: Levelling<'a>,
    waters: Carving<'a>,
    /// The heights of those blocks that earthworks reach, X fastest. They are dear, and each is asked for many times.
    blocks: Vec<OnceLock<Vec<f32>>>,
}

impl<'a> Sampled<'a> {
    pub fn new(map: &'a Heightmap, size: Vec2, squares: UVec2) -> Self {
        let plain = Self { map, size, squares, earthworks: None };
        let earthworks = map.earthworks.as_deref().map(|Earthworks { roads, courses, hollows }| Worked {
            roads: Levelling::new(roads, plain.diagonal()),
            waters: Carving::new(courses, hollows, plain.diagonal()),
            blocks: vec![OnceLock::new(); (squares / BLOCK + 1).element_product() as usize],
        });
        Self { earthworks, ..plain }
    }

    /// In metres, to the millimetre.
    #[inline(always)]
    pub fn height(&self, corner: UVec2) -> f64 {
        let worked = self.earthworks.as_ref().and_then(|earthworks| self.worked_height(earthworks, corner));
        worked.unwrap_or_else(|| self.map.height(self.squares, corner)).into()
    }

    /// None where no earthworks reach.
    fn worked_height(&self, Worked { roads, waters, blocks }: &Worked, corner: UVec2) -> Option<f32> {
        let (at, block, within) = (self.place(corner.as_dvec2()), corner / BLOCK, corner % BLOCK);
        let height = |index: u32| {
            let corner = (block * BLOCK + uvec2(index % BLOCK, index / BLOCK)).min(self.squares);
            let (at, natural) = (self.place(corner.as_dvec2()), self.map.height(self.squares, corner).into());
            Quantizer::MILLIMETRE.snap(waters.height(at, roads.height(at, natural))) as f32
        };
        (roads.may_reach(at) || waters.may_reach(at)).then(|| {
            let heights = &blocks[(block.y * (self.squares.x / BLOCK + 1) + block.x) as usize];
            heights.get_or_init(|| (0..BLOCK * BLOCK).map(height).collect())
                [(within.y * BLOCK + within.x) as usize]
        })
    }

    /// X and Z of a column and row.
    #[inline]
    pub fn place(&self, corner: DVec2) -> DVec2 {
        (corner / self.squares.as_dvec2() - 0.5) * self.size.as_dvec2()
    }

    pub fn rect(&self) -> Rect {
        Rect::centered(DVec2::ZERO, 0.5 * self.size.as_dvec2())
    }

    /// Of one square, in metres.
    pub fn diagonal(&self) -> f64 {
        (self.size.as_dvec2() / self.squares.as_dvec2()).length()
    }

    /// Those of all corners, X fastest.
    pub fn heights(&self) -> Vec<f32> {
        let mut heights = vec![0.0; (self.squares + 1).as_usizevec2().element_product()];
        heights.par_chunks_mut(self.squares.x as usize + 1).enumerate().for_each(|(row, heights)| {
            heights
                .iter_mut()
                .zip(0..)
                .for_each(|(height, x)| *height = self.height(uvec2(x, row as u32)) as f32);
        });
        heights
    }

    /// Right within `rect`.
    pub fn window(&self, rect: Rect) -> Ground {
        let [first, last] = Ground::corners_around(self.size, self.squares, rect);
        let mut window = Ground::window(self.size, self.squares, first, last);
        let corners = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| uvec2(x, z)));
        corners.for_each(|corner| window.set(corner, self.height(corner) as f32));
        window
    }

    pub fn height_at(&self, at: DVec2) -> f64 {
        self.window(Rect { min: at, max: at }).surface(at).height
    }

    /// The least and greatest height.
    pub fn extremes(&self) -> [f32; 2] {
        let both = |[a, b]: [f32; 2], [c, d]: [f32; 2]| [a.min(c), b.max(d)];
        let none = [f32::MAX, f32::MIN];
        let row = |z| (0..=self.squares.x).map(|x| [self.height(uvec2(x, z)) as f32; 2]).fold(none, both);
        (0..=self.squares.y).into_par_iter().map(row).reduce(|| none, both)
    }
}
