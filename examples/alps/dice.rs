//! Seeded random numbers.

use std::f32::consts::TAU;

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const SEED: &str = "alps 2026";

pub struct Dice(Pcg32);

impl Dice {
    /// Each name has its own stream, so reworking one plant leaves the others as they are.
    pub fn named(name: &str) -> Self {
        Self(Pcg32::from_seed(
            *blake3::hash(format!("{SEED} {name}").as_bytes()).as_bytes().first_chunk().expect("32 bytes"),
        ))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    pub fn unit(&mut self) -> f32 {
        self.0.random()
    }

    /// From `-reach` to `reach`.
    pub fn spread(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    /// A point in the cube from `-reach` to `reach`.
    pub fn jitter(&mut self, reach: f32) -> Vec3 {
        Vec3::new(self.spread(reach), self.spread(reach), self.spread(reach))
    }
}
