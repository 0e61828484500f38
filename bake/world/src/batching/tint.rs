//! The colour that multiplies each plant's own.

use crate::quantizer::Quantizer;
use crate::random::Random;
use crate::settings;
use bake_bundle::pose::{HUE_CELL, Tint};
use glam::{DVec2, Vec3};

/// Tints go in 64ths, which no eye tells apart from plant to plant, and which take half the bytes.
pub const EXPONENT: i32 = -6;

pub struct Tints {
    tint: Tint,
    random: Random,
    grid: Quantizer,
}

impl Tints {
    pub fn new(settings: &settings::Tint, random: Random) -> Self {
        let tint = settings.resolved();
        // Over a wide range, twice the step shows no more.
        let grid = Quantizer::new(EXPONENT + i32::from(tint.brightness > 0.3));
        Self { tint, random, grid }
    }

    pub fn at(&self, place: DVec2) -> Vec3 {
        let mut cell = self.random.fork(0).at((place / HUE_CELL).floor());
        let shade = 1.0 - self.tint.brightness * self.random.at(place).unit();
        (self.tint.of_place(cell.unit(), cell.unit()) * shade).map(|value| self.grid.snap(value)).as_vec3()
    }
}
