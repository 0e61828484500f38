//! What each quality setting lets the encoder spend.

use fearless_simd::Level;

use super::codes::Emphasis;
use super::selectors::Scope::{self, Near, Whole};
use crate::{Kind, Quality};

#[derive(Clone, Copy)]
pub struct Effort {
    pub vectors: Level,
    pub emphasis: Emphasis,
    /// Scales the error that a bit is worth.
    pub bit_cost: f32,
    /// Turns of choosing entries and refitting them, by how widely each searches the selectors.
    pub passes: &'static [Scope],
    /// Turns of choosing a block's selector and its endpoint in each pass.
    pub rounds: usize,
    /// The most endpoints, and the most selectors, for colour. Alpha gets half as many, and the format
    /// allows some 16,300 in all.
    pub endpoints: usize,
    pub selectors: usize,
    /// The groups of endpoints in which a block looks for a better one.
    pub reach: usize,
}

impl Effort {
    pub fn new(quality: Quality, kind: Kind, vectors: Level) -> Self {
        // The eye sees steps in brightness before those in hue, and brightness is mostly green. This gains
        // 1 dB of luma for 0.2 dB of RGB.
        let emphasis = if kind == Kind::Color { [0.85, 1.7, 0.45] } else { [1.0; 3] };
        let default = Self {
            emphasis,
            vectors,
            bit_cost: 1.0,
            passes: &[Near, Whole],
            rounds: 1,
            endpoints: 4096,
            selectors: 8192,
            reach: 4,
        };
        match quality {
            Quality::Fast => Self { passes: &[Near], endpoints: 2048, selectors: 2048, reach: 2, ..default },
            Quality::Default => default,
            Quality::Best => Self {
                bit_cost: 0.4,
                passes: &[Near, Whole, Whole, Whole],
                rounds: 2,
                endpoints: 8192,
                selectors: 10_800,
                reach: 12,
                ..default
            },
        }
    }
}
