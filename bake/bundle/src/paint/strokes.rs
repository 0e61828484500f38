//! Paths as a shader finds them. Their edges are worked out for each pixel, and so need no texel or vertex.

use glam::{IVec2, Vec2, ivec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A cell's side, in metres.
pub const CELL: f32 = 8.0;
/// How many metres beyond its edge a stroke is still found, so that a far one can be filtered.
pub const MARGIN: f32 = 2.0;
/// The most times that stretches are listed in cells.
const MAX_ENTRIES: f32 = 1.5e6;

/// A line of one ground, over all that the weights paint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stroke {
    /// An index into the grounds.
    pub ground: u32,
    pub half_width: f32,
    /// X and Z.
    #[schemars(with = "Vec<[f32; 2]>")]
    pub points: Vec<Vec2>,
}

/// The texels of a float texture that is [`Self::WIDTH`] wide.
///
/// It begins with a square of cells, which repeats over the world. Each has the first texel and the count of its
/// stretches. A stretch is two texels: its ends, and then its half width and ground.
pub struct StrokeTable {
    /// Along a side: a power of two, or 0 if there is no stroke.
    pub cells: u32,
    pub texels: Vec<[f32; 4]>,
}

impl Stroke {
    /// The ends of each, and the least and greatest cell that it reaches.
    fn stretches(&self) -> impl Iterator<Item = ([Vec2; 2], [IVec2; 2])> {
        let reach = self.half_width + MARGIN;
        self.points.array_windows().map(move |&[a, b]| {
            ([a, b], [a.min(b) - reach, a.max(b) + reach].map(|corner| (corner / CELL).floor().as_ivec2()))
        })
    }
}

impl StrokeTable {
    pub const WIDTH: usize = 2048;

    /// Whether they fit into a texture that every GPU takes.
    pub fn can_hold(strokes: &[Stroke]) -> bool {
        let cells =
            |(_, [first, last]): (_, [IVec2; 2])| (last.as_vec2() - first.as_vec2() + 1.0).element_product();
        strokes.iter().all(|stroke| stroke.half_width > 0.0)
            && strokes.iter().flat_map(Stroke::stretches).map(cells).sum::<f32>() <= MAX_ENTRIES
    }

    pub fn new(strokes: &[Stroke]) -> Self {
        let mut entries = Vec::new();
        for stroke in strokes {
            for ([a, b], [first, last]) in stroke.stretches() {
                let stretch = [[a.x, a.y, b.x, b.y], [stroke.half_width, stroke.ground as f32, 0.0, 0.0]];
                let cells = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| ivec2(x, z)));
                entries.extend(cells.map(|cell| (cell, stretch)));
            }
        }
        // So many that far cells seldom share a place.
        let cells = (2 * entries.len().isqrt() as u32).next_power_of_two().min(1024);
        let index = |cell: IVec2| {
            let within = cell.as_uvec2() & (cells - 1);
            (within.y * cells + within.x) as usize
        };
        entries.sort_by_key(|&(cell, _)| index(cell));
        let mut texels = vec![[0.0; 4]; (cells * cells) as usize];
        for own in entries.chunk_by(|a, b| index(a.0) == index(b.0)) {
            texels[index(own[0].0)] = [texels.len() as f32, own.len() as f32, 0.0, 0.0];
            texels.extend(own.iter().flat_map(|(_, stretch)| stretch));
        }
        texels.resize(texels.len().next_multiple_of(Self::WIDTH), [0.0; 4]);
        Self { cells: if entries.is_empty() { 0 } else { cells }, texels }
    }
}
