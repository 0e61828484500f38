//! A lake's surface: the terrain's own triangles along its shore, and larger squares wherever its depth is even.

use super::basin::{Basin, Side, triangles};
use super::sheet::{Sheet, Vertex};
use crate::path::Edge;
use crate::terrain::Sampled;
use bake_bundle::cover::Shapes;
use bake_bundle::water::SHORE_REACH;
use glam::{DVec2, DVec3, IVec2, dvec3, ivec2};
use rustc_hash::FxHashMap;

/// A square's corners, counter-clockwise from above.
const AROUND: [IVec2; 4] = [ivec2(0, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, 0)];

/// A least corner, and a side in the terrain's squares.
type Square = (IVec2, i32);

pub struct Lake<'a> {
    basin: &'a Basin,
    ground: &'a Sampled<'a>,
    shore: Edge,
    squares: Vec<Square>,
}

impl<'a> Lake<'a> {
    pub fn new(basin: &'a Basin, ground: &'a Sampled<'a>, outline: &[Side]) -> Self {
        // Lines too thin to measure, as a shore with gaps is no polygon.
        let shore = outline.iter().filter(|side| side.is_shore).map(|side| (side.ends, f64::MIN_POSITIVE));
        let shore =
            Edge::new(&Shapes { capsules: shore.collect(), polygons: Vec::new() }, SHORE_REACH.into());
        let mut lake = Self { basin, ground, shore, squares: Vec::new() };
        let (mut squares, whole) =
            (Vec::new(), (IVec2::ZERO, ground.squares.max_element().next_power_of_two() as i32));
        if lake.cover(whole, &mut squares) {
            squares.push(whole);
        }
        lake.squares = squares;
        lake
    }

    /// The middle of each square that is wholly under water, and half its side in metres.
    pub fn open_water(&self) -> Vec<(DVec3, f64)> {
        let is_wet =
            |&&(first, side): &&Square| AROUND.iter().all(|&step| self.basin.has(first + step * side));
        let disc = |&(first, side): &Square| {
            let [least, most] = [first, first + side].map(|corner| self.ground.place(corner.as_dvec2()));
            let middle = least.midpoint(most);
            (dvec3(middle.x, self.basin.level, middle.y), 0.5 * (most - least).min_element())
        };
        self.squares.iter().filter(is_wet).map(disc).collect()
    }

    pub fn sheet(&self) -> Sheet {
        let (mut sheet, mut known) = (Sheet::default(), FxHashMap::default());
        let used: rustc_hash::FxHashSet<_> =
            self.squares.iter().flat_map(|&(first, side)| AROUND.map(|step| first + step * side)).collect();
        let mut add = |triangle: [IVec2; 3]| {
            for corner in triangle {
                sheet.indices.push(*known.entry(corner).or_insert_with(|| {
                    sheet.vertices.push(self.vertex(corner));
                    sheet.vertices.len() as u32 - 1
                }));
            }
        };
        for &(first, side) in &self.squares {
            // A large square takes in the corners of its smaller neighbours, so that no crack can open.
            let edge = |i: usize| {
                (0..side).map(move |step| first + AROUND[i] * side + (AROUND[(i + 1) % 4] - AROUND[i]) * step)
            };
            match Vec::from_iter((0..4).flat_map(edge).filter(|corner| used.contains(corner)))[..] {
                _ if side == 1 => triangles(first)
                    .into_iter()
                    .filter(|corners| corners.iter().any(|&corner| self.basin.has(corner)))
                    .for_each(&mut add),
                [a, b, c, d] => [[a, b, c], [a, c, d]].into_iter().for_each(&mut add),
                ref rim => {
                    (0..rim.len()).for_each(|i| add([first + side / 2, rim[i], rim[(i + 1) % rim.len()]]))
                }
            }
        }
        sheet
    }

    /// Whether one square of water will do for all of `square`. If not, adds those that do.
    fn cover(&self, square @ (first, side): Square, squares: &mut Vec<Square>) -> bool {
        let [least, most] = self.basin.extent;
        if first.cmpgt(most).any()
            || (first + side).cmplt(least).any()
            || first.cmpge(self.ground.squares.as_ivec2()).any()
        {
            return false;
        }
        if side == 1 {
            let wet = AROUND.iter().filter(|&&step| self.basin.has(first + step)).count();
            squares.extend((1..4).contains(&wet).then_some(square));
            return wet == 4;
        }
        let quarters = AROUND.map(|step| (first + step * (side / 2), side / 2));
        let are_whole = quarters.map(|quarter| self.cover(quarter, squares));
        let is_whole = are_whole == [true; 4] && self.is_even(square);
        squares.extend(quarters.iter().zip(are_whole).filter(|part| part.1 && !is_whole).map(|part| part.0));
        is_whole
    }

    /// Whether its corners tell the depth and the shore's distance between them. Deep water hides more of an error.
    fn is_even(&self, (first, side): Square) -> bool {
        let corners = AROUND.map(|step| first + step * side);
        let values = corners.map(|corner| self.depth_and_shore(corner));
        [[0, 2], [0, 1], [1, 2], [2, 3], [3, 0]].into_iter().all(|[a, b]| {
            let own = self.depth_and_shore((corners[a] + corners[b]) / 2);
            (values[a].midpoint(values[b]) - own).abs().cmple(0.03 + 0.05 * own).all()
        })
    }

    /// Both are negative on land.
    fn depth_and_shore(&self, corner: IVec2) -> DVec2 {
        let depth = self.basin.level - self.ground.height(corner.as_uvec2());
        DVec2::new(depth, self.shore.distance(self.ground.place(corner.as_dvec2())).copysign(depth))
    }

    fn vertex(&self, corner: IVec2) -> Vertex {
        let (at, [depth, shore]) =
            (self.ground.place(corner.as_dvec2()), self.depth_and_shore(corner).into());
        // Only a river's bed is under the level and not flooded, and there the river takes over.
        let presence = f64::from(self.basin.has(corner) || depth <= 0.0);
        let position = dvec3(at.x, self.basin.level, at.y);
        Vertex { position, across: DVec3::X, normal: DVec3::Y, uv: at, water: [depth, shore, 0.0, presence] }
    }
}
