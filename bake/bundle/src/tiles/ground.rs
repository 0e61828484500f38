//! A tile's ground, and the mesh that is drawn of it.
//!
//! A tile has every second vertex of its children, so it knows the next level's shape as well as its own. Vertices
//! and plants move from one to the other with distance, and levels meet without a crack or a jump.

use super::packing::{Packer, Unpacker};
use super::{Terrain, TileId};
use crate::Malformed;
use crate::ground::{Ground, SQUARE};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles, ivec2, vec3};
use std::ops::Range;

/// Samples beyond each edge, from which the normals of this level and the next follow.
const APRON: i32 = 2;
/// The weight at which a colour of the palette hides those before it.
pub const FULL_WEIGHT: u8 = 63;

#[derive(Clone, Debug, PartialEq)]
pub struct TileGround {
    terrain: Terrain,
    tile: TileId,
    heights: Vec<f32>,
    /// For each colour of the palette but the first.
    weights: Vec<Vec<u8>>,
}

/// A vertex at its own level and at the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct GroundVertex {
    pub position: Vec3,
    /// The height at the next level.
    pub next_height: f32,
    /// X and Z of the normal, and then those at the next level, in 127ths.
    pub normals: [i8; 4],
    /// Linear colour, and the level.
    pub color: [u8; 4],
    pub next_color: [u8; 4],
}

impl TileGround {
    /// The corners of the terrain's squares that a tile has samples of, in their order.
    pub fn corners(terrain: &Terrain, tile: TileId) -> impl Iterator<Item = UVec2> {
        let samples = -APRON..=terrain.tile_squares as i32 + APRON;
        samples.clone().flat_map(move |z| samples.clone().map(move |x| corner(terrain, tile, ivec2(x, z))))
    }

    /// The section. `heights` are in steps of 2^`exponent` metres; they and each list of `weights` are for
    /// [`Self::corners`].
    pub fn encode(terrain: &Terrain, exponent: i32, heights: &[i32], weights: &[Vec<i32>]) -> Vec<u8> {
        let mut packer = Packer::default();
        packer.signed(exponent.into());
        packer.grid(heights, width(terrain));
        weights.iter().for_each(|weights| packer.grid(weights, width(terrain)));
        packer.finish()
    }

    /// `tile` is one that [`super::Grid::has_ground`].
    pub fn decode(section: &[u8], terrain: &Terrain, tile: TileId) -> Result<Self, Malformed> {
        let (mut unpacker, width) = (Unpacker(section), width(terrain));
        let exponent = unpacker.signed()?.clamp(-30, 0) as i32;
        let (step, mut grid) = (libm::ldexpf(1.0, exponent), || unpacker.grid(width * width, width));
        let heights = grid()?.into_iter().map(|steps| steps as f32 * step).collect();
        let weight = |weight: i32| weight.clamp(0, FULL_WEIGHT.into()) as u8;
        let weights = (1..terrain.palette.len()).map(|_| Ok(grid()?.into_iter().map(weight).collect()));
        let weights = weights.collect::<Result<_, _>>()?;
        Ok(Self { terrain: terrain.clone(), tile, heights, weights })
    }

    /// Its heights, each with its corner of the terrain's squares.
    pub fn samples(&self) -> impl Iterator<Item = (UVec2, f32)> {
        Self::corners(&self.terrain, self.tile).zip(self.heights.iter().copied())
    }

    /// The part of the ground that a tile of level 0 has.
    pub fn window(&self) -> Option<Ground> {
        let last = IVec2::splat(self.terrain.tile_squares as i32 + APRON);
        let [first, last] = [IVec2::splat(-APRON), last].map(|sample| self.corner(sample));
        let mut window = Ground::window(self.terrain.size, self.terrain.squares, first, last);
        self.samples().for_each(|(corner, height)| window.set(corner, height));
        (self.tile.level == 0).then_some(window)
    }

    /// The height at a place in the tile, at its own level and at the next. Outside the terrain it is 0.
    #[inline]
    pub fn heights_at(&self, at: DVec2) -> [f32; 2] {
        if !self.terrain.rect().holds(at) {
            return [0.0; 2];
        }
        let place = (at / self.terrain.size.as_dvec2() + 0.5) * self.terrain.squares.as_dvec2();
        let (own, next) = (self.triangle(place, 1), |place| self.height(self.triangle(place, 2)));
        // A narrower last square of the next level is not made of this level's triangles, which are what is drawn.
        let is_last =
            (place + f64::from(2u32 << self.tile.level)).cmpgt(self.terrain.squares.as_dvec2()).any();
        let of_corner =
            |&(index, share): &(usize, f32)| next(self.corner(self.sample(index)).as_dvec2()) * share;
        [self.height(own), if is_last { own.iter().map(of_corner).sum() } else { next(place) }]
    }

    /// Rows of vertices, X fastest, and then the lower edge of the skirts. Beyond the terrain, they lie on its edge.
    pub fn vertices(&self) -> Vec<GroundVertex> {
        let side = self.terrain.tile_squares as i32;
        let rows = |stride: usize| {
            let steps = move || (0..=side).step_by(stride);
            steps().flat_map(move |z| steps().map(move |x| ivec2(x, z)))
        };
        let mut next_normals = vec![Vec2::ZERO; self.heights.len()];
        rows(2).for_each(|sample| next_normals[self.index(sample)] = self.normal(sample, 2));
        let colors: Vec<Vec3> = (0..self.heights.len()).map(|index| self.color(index)).collect();
        let vertex = |sample: IVec2| {
            let (corner, own) = (self.corner(sample), self.index(sample));
            let (at, next) = (self.terrain.place(corner).as_vec2(), self.triangle(corner.as_dvec2(), 2));
            let normal: Vec2 = next.iter().map(|&(i, share)| next_normals[i] * share).sum();
            let normals = self.normal(sample, 1).extend(normal.x).extend(normal.y).to_array();
            let bytes = |color: Vec3| (color * 255.0 + 0.5).extend(self.tile.level as f32).as_u8vec4().into();
            GroundVertex {
                position: vec3(at.x, self.heights[own], at.y),
                next_height: self.height(next),
                normals: normals.map(|value| (value * 127.0 + 0.5f32.copysign(value)) as i8),
                color: bytes(colors[own]),
                next_color: bytes(next.iter().map(|&(i, share)| colors[i] * share).sum()),
            }
        };
        let mut vertices: Vec<_> = rows(1).map(vertex).collect();
        let rise = vertices.iter().map(|v| (v.next_height - v.position.y).abs()).fold(0.0, f32::max);
        let depth = 4.0 * rise + vertices[0].position.xz().distance(vertices[1].position.xz());
        for top in skirt_tops(side as u32) {
            let GroundVertex { position, next_height, .. } = vertices[top as usize];
            let (position, next_height) = (position - Vec3::Y * depth, next_height - depth);
            vertices.push(GroundVertex { position, next_height, ..vertices[top as usize] });
        }
        vertices
    }

    /// The triangles of every tile: those of each quarter, and then each quarter's skirt. A skirt hangs from the
    /// edges, and hides the gaps to neighbours that stand in for tiles which have not arrived.
    pub fn indices(tile_squares: u32) -> Vec<u16> {
        // Bands keep a row's vertices in the GPU's cache for the next.
        const BAND: u32 = 7;
        let (half, row, mut indices) = (tile_squares / 2, tile_squares + 1, Vec::new());
        let quarters = [[0, 0], [1, 0], [0, 1], [1, 1]];
        for [left, top] in quarters.map(|quarter| quarter.map(|second| second * half)) {
            for (band, z) in
                (0..half).step_by(BAND as usize).flat_map(|band| (0..half).map(move |z| (band, z)))
            {
                for x in band..half.min(band + BAND) {
                    indices.extend(SQUARE.map(|[dx, dz]| (top + z + dz) * row + left + x + dx));
                }
            }
        }
        let tops: Vec<_> = skirt_tops(tile_squares).collect();
        for [x, z] in quarters {
            // Each with whether it runs clockwise around the quarter, so that all face outward.
            for (line, start, flips) in [(z, x, false), (z + 1, x, true), (3 + x, z, true), (4 + x, z, false)]
            {
                for step in (start * half..(start + 1) * half).map(|step| line * row + step) {
                    let [a, b] = if flips { [step + 1, step] } else { [step, step + 1] };
                    let (top, foot) = (|i: u32| tops[i as usize], |i: u32| row * row + i);
                    indices.extend([top(a), top(b), foot(b), top(a), foot(b), foot(a)]);
                }
            }
        }
        indices.into_iter().map(|index| index as u16).collect()
    }

    /// Where some quarters, or their skirts, are in [`Self::indices`].
    pub fn index_range(tile_squares: u32, quarters: Range<u32>, of_skirts: bool) -> Range<u32> {
        let surface = 6 * tile_squares * tile_squares;
        let (first, each) = if of_skirts { (surface, 12 * tile_squares) } else { (0, surface / 4) };
        first + quarters.start * each..first + quarters.end * each
    }

    /// The samples of the triangle at `place`, in the terrain's squares, with their shares. `stride` is 1 for this
    /// level and 2 for the next.
    #[inline]
    fn triangle(&self, place: DVec2, stride: i32) -> [(usize, f32); 3] {
        let (first, step) = (self.corner(IVec2::ZERO).as_dvec2(), f64::from(stride << self.tile.level));
        let last = IVec2::splat(self.terrain.tile_squares as i32 / stride - 1);
        let square = ((place - first) / step).as_ivec2().clamp(IVec2::ZERO, last) * stride;
        // The last square before the terrain's edge may be narrower.
        let (least, most) = (self.corner(square).as_dvec2(), self.corner(square + stride).as_dvec2());
        let within = ((place - least) / (most - least).max(DVec2::ONE)).as_vec2();
        let middle = if within.x >= within.y { IVec2::X } else { IVec2::Y };
        let (more, less) = (within.max_element(), within.min_element());
        let index = |offset: IVec2| self.index(square + offset * stride);
        [(index(IVec2::ZERO), 1.0 - more), (index(middle), more - less), (index(IVec2::ONE), less)]
    }

    #[inline]
    fn height(&self, [(a, of_a), (b, of_b), (c, of_c)]: [(usize, f32); 3]) -> f32 {
        self.heights[a] * of_a + self.heights[b] * of_b + self.heights[c] * of_c
    }

    /// Its X and Z.
    fn normal(&self, sample: IVec2, stride: i32) -> Vec2 {
        let metres = self.terrain.size / self.terrain.squares.as_vec2();
        let slope = |axis: usize| {
            let (before, after) = (sample - IVec2::AXES[axis] * stride, sample + IVec2::AXES[axis] * stride);
            let run = (self.corner(after) - self.corner(before))[axis].max(1) as f32 * metres[axis];
            (self.heights[self.index(after)] - self.heights[self.index(before)]) / run
        };
        vec3(-slope(0), 1.0, -slope(1)).normalize().xz()
    }

    fn color(&self, index: usize) -> Vec3 {
        let palette = &self.terrain.palette;
        self.weights.iter().zip(&palette[1..]).fold(palette[0].into(), |under: Vec3, (weights, &color)| {
            under.lerp(color.into(), f32::from(weights[index]) / f32::from(FULL_WEIGHT))
        })
    }

    #[inline]
    fn corner(&self, sample: IVec2) -> UVec2 {
        corner(&self.terrain, self.tile, sample)
    }

    #[inline]
    fn index(&self, sample: IVec2) -> usize {
        (sample.y + APRON) as usize * width(&self.terrain) + (sample.x + APRON) as usize
    }

    fn sample(&self, index: usize) -> IVec2 {
        ivec2((index % width(&self.terrain)) as i32, (index / width(&self.terrain)) as i32) - APRON
    }
}

/// Samples along a side.
#[inline]
fn width(terrain: &Terrain) -> usize {
    terrain.tile_squares as usize + 1 + 2 * APRON as usize
}

#[inline]
fn corner(terrain: &Terrain, tile: TileId, sample: IVec2) -> UVec2 {
    let corner = (tile.at() * terrain.tile_squares as i32 + sample) << tile.level;
    corner.max(IVec2::ZERO).as_uvec2().min(terrain.squares)
}

/// The vertices along the first, middle and last row, and then along those columns.
fn skirt_tops(squares: u32) -> impl Iterator<Item = u32> {
    let lines = [0, squares / 2, squares];
    let rows = lines.into_iter().flat_map(move |z| (0..=squares).map(move |x| z * (squares + 1) + x));
    rows.chain(lines.into_iter().flat_map(move |x| (0..=squares).map(move |z| z * (squares + 1) + x)))
}
