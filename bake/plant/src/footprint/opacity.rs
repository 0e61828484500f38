//! The vertex alpha with which each part of an island is drawn, as the mean of all that show it.

use bake_texture::{Island, Wrap};
use glam::{Vec3, Vec3Swizzles};

const SIDE: usize = Island::OPACITY_SIDE;

#[derive(Clone, Default)]
pub struct Opacity {
    /// How many islands have no vertex alpha, and how many have.
    counts: [u32; 2],
    /// For the latter, in each square of the picture: the sum of weighted alphas, and of their weights.
    squares: Vec<[f64; 2]>,
}

impl Opacity {
    /// One island with [`Island::opacity`].
    pub fn of_grid(grid: &[u16]) -> Self {
        let squares = grid.iter().map(|&alpha| [f64::from(alpha) / 65535.0, 1.0]).collect();
        Self { counts: if grid.is_empty() { [1, 0] } else { [0, 1] }, squares }
    }

    pub fn add_island(&mut self, has_alpha: bool) {
        self.counts[usize::from(has_alpha)] += 1;
    }

    /// Each corner is a UV and an alpha.
    pub fn add_triangle(&mut self, [a, b, c]: [Vec3; 3], wrap: [Wrap; 2]) {
        self.squares.resize(SIDE * SIDE, [0.0; 2]);
        let extent = (a.max(b).max(c) - a.min(b).min(c)).xy().max_element();
        let steps = ((extent * SIDE as f32) as usize).clamp(1, SIDE) * 2;
        let area = f64::from((b - a).xy().perp_dot((c - a).xy()).abs()).clamp(1e-12, 1e12);
        let weight = area / (steps * (steps + 1)) as f64;
        for (i, j) in (0..steps).flat_map(|i| (0..steps - i).map(move |j| (i, j))) {
            let [s, t] = [i, j].map(|step| (step as f32 + 1.0 / 3.0) / steps as f32);
            let at = a + (b - a) * s + (c - a) * t;
            let [x, y] =
                [0, 1].map(|axis| wrap[axis].texel((at[axis] * SIDE as f32).floor() as i32 as isize, SIDE));
            let [sum, weights] = &mut self.squares[y * SIDE + x];
            (*sum, *weights) = (*sum + f64::from(at.z.clamp(0.0, 1.0)) * weight, *weights + weight);
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.counts = [0, 1].map(|kind| self.counts[kind] + other.counts[kind]);
        self.squares.resize(self.squares.len().max(other.squares.len()), [0.0; 2]);
        self.squares.iter_mut().zip(&other.squares).for_each(|(a, b)| *a = [a[0] + b[0], a[1] + b[1]]);
    }

    /// As [`Island::opacity`].
    pub fn grid(&self) -> Vec<u16> {
        let whole = self.squares.iter().fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        let [plain, shaded] = self.counts.map(f64::from);
        let alpha = |&square: &[f64; 2]| {
            let [sum, weight] = if square[1] > 0.0 { square } else { whole };
            ((plain + shaded * sum / weight) / (plain + shaded) * 65535.0 + 0.5) as u16
        };
        let grid: Vec<_> = self.squares.iter().map(alpha).collect();
        if grid.iter().all(|&alpha| alpha == u16::MAX) { Vec::new() } else { grid }
    }
}
