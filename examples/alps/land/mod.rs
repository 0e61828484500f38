//! The valley: its relief, the colour of its ground, and where its forest grows.
//!
//! Points are (x, z) in metres from the middle of the map. North, the top of every picture, is -Z.

pub mod cover;
pub mod grid;
pub mod relief;

use glam::{Vec2, vec2};

/// The `size` and the top of the `height` range of `[terrain]` in the manifest.
pub const SIZE: f32 = 4000.0;
pub const CEILING: f32 = 1200.0;

/// The pasture above the lake, where the manifest puts its 3D plants.
pub const MEADOW: Vec2 = vec2(0.0, 1000.0);
pub const LAKE_LEVEL: f32 = 30.0;

/// The footpath across the meadow; the manifest keeps plants off the same line.
pub const PATH: [Vec2; 7] = [
    vec2(30.0, 1120.0),
    vec2(10.0, 1060.0),
    vec2(8.0, 1020.0),
    vec2(-3.0, 995.0),
    vec2(6.0, 965.0),
    vec2(-10.0, 920.0),
    vec2(10.0, 820.0),
];

/// The point under a texel of a square picture that covers the map.
fn texel_centre(x: u32, y: u32, side: u32) -> Vec2 {
    ((vec2(x as f32, y as f32) + 0.5) / side as f32 - 0.5) * SIZE
}
