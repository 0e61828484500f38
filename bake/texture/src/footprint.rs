//! The parts of a picture that meshes show.

use serde::{Deserialize, Serialize};

/// A picture's UV islands, on a grid of [`Self::COLUMNS`] by `rows` cells that says nothing of its size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub rows: u16,
    /// They do not overlap, and there are at most [`Self::MOST_ISLANDS`].
    pub islands: Vec<Island>,
}

/// Part of a picture that keeps its own coverage and colour.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Island {
    /// In reading order, and at least one.
    pub spans: Vec<Span>,
    /// The vertex alpha that it is drawn with, out of 65,535, on a grid of [`Self::OPACITY_SIDE`] squared over the whole picture.
    /// Empty if that is 1 everywhere.
    pub opacity: Vec<u16>,
}

/// A row of cells, its first column, and the column after its last.
pub type Span = [u16; 3];

impl Footprint {
    pub const COLUMNS: u16 = 1 << 14;
    pub const MOST_ISLANDS: usize = 255;

    pub fn whole() -> Self {
        Self { rows: 1, islands: vec![Island { spans: vec![[0, 0, Self::COLUMNS]], opacity: Vec::new() }] }
    }

    /// The share of the picture that some of its spans cover.
    pub fn share(&self, spans: &[Span]) -> f32 {
        Island::cells(spans) as f32 / (f32::from(self.rows) * f32::from(Self::COLUMNS))
    }

    /// The vertex alpha, if one island fills the picture and has the same all over.
    pub fn even_opacity(&self) -> Option<f32> {
        let [Island { spans, opacity }] = &self.islands[..] else { return None };
        let first = opacity.first().copied().unwrap_or(u16::MAX);
        let is_even = self.share(spans) == 1.0 && opacity.iter().all(|&other| other == first);
        is_even.then(|| f32::from(first) / 65535.0)
    }
}

impl Island {
    pub const OPACITY_SIDE: usize = 16;

    pub fn cells(spans: &[Span]) -> usize {
        spans.iter().map(|&[_, start, end]| usize::from(end - start)).sum()
    }

    /// The spans in one row.
    pub fn row(&self, row: usize) -> &[Span] {
        let rest = &self.spans[self.spans.partition_point(|span| usize::from(span[0]) < row)..];
        &rest[..rest.iter().take_while(|span| usize::from(span[0]) == row).count()]
    }
}
