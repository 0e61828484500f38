//! Which island each texel of a level belongs to, and filtering that keeps unused texels out of the islands.

use std::ops::Range;

use image::RgbaImage;
use rayon::prelude::*;

use super::Size;
use super::filter::Filter;
use super::island::centres;
use super::taps::{Kernel, Texel};
use crate::{Footprint, Wrap};

/// Texels that are checked together for a border.
const STRETCH: usize = 16;

/// How many times more a source texel counts where it lies under the new one, and not beside it.
const INSIDE: u32 = 64;

/// An island's number, from 1, above the share of the texel that islands cover, out of 255. A texel with a number
/// and no share lies just outside, where the island's bilinear samples still read it.
type Cell = u16;

pub struct Owners {
    size: Size,
    cells: Vec<Cell>,
}

/// Some texels of one level, as ranges of their indices.
#[derive(Clone, Default)]
pub struct Texels {
    pub size: Size,
    pub runs: Vec<Range<usize>>,
}

impl Owners {
    pub fn new(footprint: &Footprint, size: Size) -> Self {
        let (width, height) = (size.0 as usize, size.1 as usize);
        let (columns, rows) = (usize::from(Footprint::COLUMNS), usize::from(footprint.rows));
        let mut cells = vec![0; width * height];
        cells.par_chunks_mut(width).enumerate().with_min_len(64).for_each(|(y, cells)| {
            let (touched, middle) =
                (y * rows / height..((y + 1) * rows).div_ceil(height), (2 * y + 1) * rows);
            let islands = (1..).map(|number: Cell| number << 8).zip(&footprint.islands);
            // What is only touched counts for little, but is all that a palette's tiny islands have.
            for (number, island) in islands.clone() {
                let first = island.spans.partition_point(|span| usize::from(span[0]) < touched.start);
                let spans = island.spans[first..].iter().map(|span| span.map(usize::from));
                for [_, start, end] in spans.take_while(|span| span[0] < touched.end) {
                    cells[start * width / columns..(end * width).div_ceil(columns)].fill(number | 1);
                }
            }
            for (number, island) in islands {
                for &[_, start, end] in island.row(middle / (2 * height)) {
                    cells[centres(start.into(), end.into(), columns, width)].fill(number | 255);
                }
            }
        });
        Self { size, cells }
    }

    /// Mends the islands' borders in `level`, which was filtered from `source` without regard to them. `self` is the
    /// owners of `source`, and the result those of `level`.
    pub fn mend(
        &self,
        source: &RgbaImage,
        level: &mut RgbaImage,
        (filter, kernel): (Filter, Kernel),
        is_cutout: bool,
    ) -> Self {
        let (size, pitch) = (level.dimensions(), self.size.0 as usize);
        let across = Reach::all(self.size.0, size.0, kernel, filter.wrap[0]);
        let down = Reach::all(self.size.1, size.1, kernel, filter.wrap[1]);
        let (source, mut cells) = (source.as_chunks::<4>().0, vec![0; across.len() * down.len()]);
        let rows = level.as_chunks_mut::<4>().0.par_chunks_mut(across.len());
        rows.zip(cells.par_chunks_mut(across.len())).zip(&down).with_min_len(16).for_each_init(
            Border::default,
            |border, ((texels, cells), down)| {
                let stretches = texels.chunks_mut(STRETCH).zip(cells.chunks_mut(STRETCH));
                for ((texels, cells), across) in stretches.zip(across.chunks(STRETCH)) {
                    if let Some(cell) = self.even(across, down) {
                        cells.fill(cell);
                        continue;
                    }
                    for ((texel, cell), across) in texels.iter_mut().zip(cells).zip(across) {
                        *cell = self.even(std::slice::from_ref(across), down).unwrap_or_else(|| {
                            let taps = down.taps().flat_map(|(y, is_under)| {
                                across.taps().map(move |(x, is_too)| (y * pitch + x, is_under && is_too))
                            });
                            let taps = taps.map(|(at, is_inside)| (source[at], self.cells[at], is_inside));
                            border.filter(taps, texel, filter, is_cutout)
                        });
                    }
                }
            },
        );
        Self { size, cells }
    }

    /// The one cell under some texels of a row, if there is no other and they are clear of the picture's sides.
    fn even(&self, across: &[Reach], down: &Reach) -> Option<Cell> {
        let start = usize::try_from(across[0].filtered.start).ok()?;
        let columns = start..across[across.len() - 1].filtered.end as usize;
        let row =
            |y: usize| self.cells[y * self.size.0 as usize..][..self.size.0 as usize].get(columns.clone());
        let first = row(down.inner.start as usize)?[0];
        let is_same =
            |cells: &[Cell]| cells.iter().fold(0, |differences, cell| differences | cell ^ first) == 0;
        let is_even =
            down.filtered.clone().all(|y| row(down.wrap.texel(y, down.length)).is_some_and(is_same));
        is_even.then_some(if first & 255 == 0 { 0 } else { first })
    }

    /// The texels that no island reads, then those of each of `count` islands.
    pub fn texels(&self, count: usize) -> Vec<Texels> {
        self.sorted(count + 1, |cell| cell >> 8)
    }

    /// The texels that lie mostly outside the islands.
    pub fn outside(&self) -> Texels {
        self.sorted(2, |cell| cell >> 7 & 1).swap_remove(0)
    }

    fn sorted(&self, count: usize, class: impl Fn(Cell) -> u16) -> Vec<Texels> {
        let mut all = vec![Texels { size: self.size, runs: Vec::new() }; count];
        let mut add = |cell: Cell, run: Range<usize>| {
            let runs = &mut all[usize::from(class(cell))].runs;
            match runs.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => runs.push(run),
            }
        };
        for (start, cells) in (0..).step_by(4 * STRETCH).zip(self.cells.chunks(4 * STRETCH)) {
            match cells.iter().fold(0, |differences, cell| differences | cell ^ cells[0]) {
                0 => add(cells[0], start..start + cells.len()),
                _ => (start..).zip(cells).for_each(|(at, &cell)| add(cell, at..at + 1)),
            }
        }
        all
    }
}

/// Along one axis: the source texels under a new texel, and those from which a bilinear sample reads it.
struct Reach {
    inner: Range<isize>,
    outer: Range<isize>,
    /// Those, and all that the plain filter took in.
    filtered: Range<isize>,
    length: usize,
    wrap: Wrap,
}

impl Reach {
    fn all(from: u32, to: u32, kernel: Kernel, wrap: Wrap) -> Vec<Self> {
        let (length, count) = (from as usize, to as usize);
        let margin = ((length + count) / (2 * count)) as isize;
        let wide = match kernel {
            Kernel::Mip => margin,
            Kernel::Cubic => (3 * length).div_ceil(2 * count).max(2) as isize,
        };
        let reach = |index: usize| {
            let [start, end] =
                [index * length / count, ((index + 1) * length).div_ceil(count)].map(|at| at as isize);
            Self {
                inner: start..end,
                outer: start - margin..end + margin,
                filtered: start - wide..end + wide,
                length,
                wrap,
            }
        };
        (0..count).map(reach).collect()
    }

    /// Each source texel, and whether it lies under the new one.
    fn taps(&self) -> impl Iterator<Item = (usize, bool)> {
        self.outer.clone().map(|at| (self.wrap.texel(at, self.length), self.inner.contains(&at)))
    }
}

/// Space that one border texel after another uses.
#[derive(Default)]
struct Border {
    texels: Vec<[u8; 4]>,
    weights: Vec<u32>,
    linear: Vec<Texel>,
    /// The weight of each island.
    votes: Vec<(Cell, u32)>,
}

impl Border {
    /// Gives `texel` the mean of the used `taps`, if there are any, and returns its cell.
    fn filter(
        &mut self,
        taps: impl Iterator<Item = ([u8; 4], Cell, bool)>,
        texel: &mut [u8; 4],
        filter: Filter,
        is_cutout: bool,
    ) -> Cell {
        let Self { texels, weights, linear, votes } = self;
        texels.clear();
        weights.clear();
        votes.clear();
        let (mut covered, mut inside) = (0, 0);
        taps.for_each(|(tap, cell, is_inside)| {
            let (number, share) = (cell & !255, u32::from(cell & 255));
            (covered, inside) = if is_inside { (covered + share, inside + 1) } else { (covered, inside) };
            if share > 0 {
                let weight = if is_inside { share * INSIDE } else { share };
                texels.push(tap);
                weights.push(weight);
                match votes.iter_mut().find(|vote| vote.0 == number) {
                    Some(vote) => vote.1 = vote.1.saturating_add(weight),
                    None => votes.push((number, weight)),
                }
            }
        });
        let Some(&(number, _)) = votes.iter().max_by_key(|vote| vote.1) else { return 0 };
        filter.linearize(texels, linear);
        let total: f32 = weights.iter().map(|&weight| weight as f32).sum();
        let add = |sum: Texel, (tap, &weight): (&Texel, &u32)| {
            std::array::from_fn(|c| sum[c] + tap[c] * (weight as f32 / total))
        };
        let plain_alpha = texel[3];
        filter.store(&[linear.iter().zip(&*weights).fold([0.0; 4], add)], std::slice::from_mut(texel));
        if is_cutout {
            // An outline that its mesh follows closely stays an outline, and does not grow out over its margin.
            texel[3] = texel[3].min(plain_alpha);
        }
        number | covered.div_ceil(inside) as Cell
    }
}
