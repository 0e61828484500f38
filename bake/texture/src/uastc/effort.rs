//! What each quality setting lets the encoder try.

use crate::Quality;

/// Modes are given by number.
pub struct Effort {
    /// The squared error that one bit is worth in a smooth block.
    pub bit_cost: f32,
    /// Entries in the dictionary.
    pub dictionary: usize,
    /// Turns of fitting a line's endpoints and weights to each other.
    pub rounds: u32,
    /// Patterns to try in the modes with two subsets: 0, 1 or 2.
    pub patterns: usize,
    pub opaque_lines: &'static [u8],
    /// In groups that share their patterns.
    pub opaque_splits: &'static [&'static [u8]],
    pub translucent_lines: &'static [u8],
    pub translucent_planes: &'static [u8],
}

impl Effort {
    pub fn new(quality: Quality) -> Self {
        // The modes left out add about 0.1 dB together, and BC7 keeps little of that.
        let default = Self {
            bit_cost: 0.65,
            dictionary: 96,
            rounds: 1,
            patterns: 1,
            opaque_lines: &[0, 1],
            opaque_splits: &[&[4]],
            translucent_lines: &[12, 14, 10],
            translucent_planes: &[11],
        };
        match quality {
            Quality::Fast => {
                Self { dictionary: 16, patterns: 0, opaque_lines: &[0], translucent_lines: &[12], ..default }
            }
            Quality::Default => default,
            Quality::Best => Self {
                bit_cost: 0.05,
                dictionary: 128,
                rounds: 3,
                patterns: 2,
                opaque_lines: &[0, 5, 1, 18],
                opaque_splits: &[&[4, 2], &[7]],
                translucent_planes: &[11, 13],
                ..default
            },
        }
    }
}
