//! Heights over the whole map.

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::SIZE;
use crate::maths::mix;

/// Samples along each side, the first and last on the map's edges.
const SIDE: i32 = 2049;
const STEP: f32 = SIZE / (SIDE - 1) as f32;

pub struct Grid(Vec<f32>);

impl Grid {
    pub fn from_fn(height: impl Fn(Vec2) -> f32 + Sync) -> Self {
        let point = |index| IVec2::new(index % SIDE, index / SIDE).as_vec2() * STEP - SIZE / 2.0;
        Self((0..SIDE * SIDE).into_par_iter().map(|index| height(point(index))).collect())
    }

    /// Interpolates; beyond the map, its edge continues.
    pub fn at(&self, point: Vec2) -> f32 {
        let place = ((point + SIZE / 2.0) / STEP).clamp(Vec2::ZERO, Vec2::splat((SIDE - 1) as f32));
        let cell = place.as_ivec2().min(IVec2::splat(SIDE - 2));
        let inside = place - cell.as_vec2();
        let row = |y: i32| {
            let first = (y * SIDE + cell.x) as usize;
            mix(self.0[first], self.0[first + 1], inside.x)
        };
        mix(row(cell.y), row(cell.y + 1), inside.y)
    }

    /// The rise per metre along x and z, measured `reach` metres each way.
    pub fn slope(&self, point: Vec2, reach: f32) -> Vec2 {
        let rise = |axis: Vec2| self.at(point + axis * reach) - self.at(point - axis * reach);
        Vec2::from(Vec2::AXES.map(rise)) / (2.0 * reach)
    }

    /// How far `point` lies below its surroundings, as a share of `reach`: positive in gullies.
    pub fn hollow(&self, point: Vec2, reach: f32) -> f32 {
        let around = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| self.at(point + way * reach));
        (around.iter().sum::<f32>() / 4.0 - self.at(point)) / reach
    }
}
