//! Pictures of numbers.

use glam::{UVec2, Vec2, uvec2};
use std::ops::{Add, Mul};

/// Values in rows, from the top left.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    pub size: UVec2,
    pub values: Vec<T>,
}

impl<T> Grid<T> {
    pub fn from_fn(size: UVec2, mut value: impl FnMut(UVec2) -> T) -> Self {
        let mut values = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            values.extend((0..size.x).map(|x| value(uvec2(x, y))));
        }
        Self { size, values }
    }

    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Grid<U> {
        Grid { size: self.size, values: self.values.iter().map(change).collect() }
    }

    /// `None` outside the grid.
    #[inline]
    pub fn get(&self, at: UVec2) -> Option<&T> {
        at.cmplt(self.size).all().then(|| &self.values[(at.y * self.size.x + at.x) as usize])
    }

    /// Every cell's place and value.
    pub fn cells(&self) -> impl Iterator<Item = (UVec2, &T)> {
        let rows = (0..).zip(self.values.chunks(self.size.x as usize));
        rows.flat_map(|(y, row)| (0..).zip(row).map(move |(x, value)| (uvec2(x, y), value)))
    }
}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Grid<T> {
    /// The means of two by two cells. What lies outside the grid counts as zero.
    pub fn halved(&self) -> Self {
        Self::from_fn((self.size + 1) / 2, |at| {
            let value = |x, y| self.get(at * 2 + uvec2(x, y)).copied().unwrap_or_default();
            (value(0, 0) + value(1, 0) + value(0, 1) + value(1, 1)) * 0.25
        })
    }

    /// This grid, then halved again and again: `count` in all.
    pub fn pyramid(self, count: usize) -> Vec<Self> {
        std::iter::successors(Some(self), |grid| Some(grid.halved())).take(count).collect()
    }

    /// The bilinear value at a point, where the first cell spans 0 to 1.
    #[inline]
    pub fn sample(&self, at: Vec2) -> T {
        let at = (at - 0.5).clamp(Vec2::ZERO, (self.size - 1).as_vec2());
        let first = at.as_uvec2();
        let (next, part) = ((first + 1).min(self.size - 1), at - first.as_vec2());
        let row = |y: u32| {
            let row = &self.values[(y * self.size.x) as usize..];
            row[first.x as usize] * (1.0 - part.x) + row[next.x as usize] * part.x
        };
        row(first.y) * (1.0 - part.y) + row(next.y) * part.y
    }
}
