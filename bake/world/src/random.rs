//! Random numbers that depend on a key, not on how many were drawn before.

use bake_bundle::Hash;
use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// The uses of a layer's stream.
#[derive(Clone, Copy)]
pub enum Purpose {
    Scatter,
    Pose,
    Tint,
    View,
}

impl Purpose {
    pub fn of(self, seed: u64) -> Random {
        Random(seed).fork(self as u64)
    }
}

/// The uses of the stream that scatters.
#[derive(Clone, Copy)]
pub enum Pass {
    Plants,
    Groves,
    Members,
    Variants,
}

impl Pass {
    pub fn of(self, random: Random) -> Random {
        random.fork(self as u64)
    }
}

/// SplitMix64. Forking costs a few multiplications, so each tile and each plant has a stream of its own,
/// and neither threads nor a change elsewhere can affect it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Random(pub u64);

impl Random {
    /// An independent stream for each text.
    pub fn named(text: &str) -> Self {
        Self(u64::from_le_bytes(*Hash::of(text.as_bytes()).0.first_chunk().expect("a hash is longer")))
    }

    /// This stream, `count` numbers on.
    pub fn skip(self, count: i64) -> Self {
        Self(self.0.wrapping_add(STEP.wrapping_mul(count as u64)))
    }

    /// An independent stream for each key.
    pub fn fork(mut self, key: u64) -> Self {
        Self(Self(self.bits() ^ key).bits())
    }

    /// An independent stream for each place.
    pub fn at(self, place: DVec2) -> Self {
        // Adding zero makes -0 and 0 one place.
        self.fork((place.x + 0.0).to_bits()).fork((place.y + 0.0).to_bits())
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(STEP);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    /// From 0 up to `count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// In the square from 0 up to 1.
    pub fn in_square(&mut self) -> DVec2 {
        let bits = self.bits();
        dvec2((bits as u32).into(), ((bits >> 32) as u32).into()) / (1u64 << 32) as f64
    }

    /// In the disc of radius 1 around the origin.
    pub fn in_disc(&mut self) -> DVec2 {
        loop {
            let point = self.in_square() * 2.0 - 1.0;
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}
