//! The grid of places that a weight map has samples of.

use crate::scatter::Rect;
use glam::{DVec2, UVec2, Vec2, uvec2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Canvas {
    /// The terrain's, and how many squares that is divided into.
    pub size: Vec2,
    pub squares: UVec2,
    /// The first and last of their corners that it has. Those beyond the terrain stand for its edge.
    pub corners: [UVec2; 2],
}

impl Canvas {
    pub fn whole(size: Vec2, samples: UVec2) -> Self {
        Self { size, squares: samples - 1, corners: [UVec2::ZERO, samples - 1] }
    }

    pub fn samples(&self) -> UVec2 {
        self.corners[1] - self.corners[0] + 1
    }

    /// Metres from one sample to the next.
    pub fn step(&self) -> DVec2 {
        self.size.as_dvec2() / self.squares.as_dvec2()
    }

    #[inline]
    pub fn place(&self, sample: UVec2) -> DVec2 {
        let corner = (self.corners[0] + sample).min(self.squares);
        (corner.as_dvec2() / self.squares.as_dvec2() - 0.5) * self.size.as_dvec2()
    }

    pub fn rect(&self) -> Rect {
        Rect { min: self.place(UVec2::ZERO), max: self.place(self.samples() - 1) }
    }

    /// Where the sample nearest to a place is in a channel.
    pub fn nearest(&self, at: DVec2) -> usize {
        let sample = ((at - self.place(UVec2::ZERO)) / self.step() + 0.5).as_uvec2().min(self.samples() - 1);
        (sample.y * self.samples().x + sample.x) as usize
    }

    /// At least those that lie in `rect`, each with where it is in a channel.
    pub fn under(&self, rect: Rect) -> impl Iterator<Item = (usize, DVec2)> {
        let (origin, step, samples) = (self.place(UVec2::ZERO), self.step(), self.samples());
        let [first, last] = rect.corners().map(|at| ((at - origin) / step).as_uvec2().min(samples - 1));
        let row =
            move |z| (first.x..=last.x).map(move |x| ((z * samples.x + x) as usize, self.place(uvec2(x, z))));
        (first.y..=last.y).flat_map(row)
    }
}
