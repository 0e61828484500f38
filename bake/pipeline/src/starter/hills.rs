//! The heightmap of a first landscape: a meadow with a pond, in a ring of hills that hides the world's edge.

use glam::{Vec2, vec2};

/// In metres: its side, the height of white, and the pond's level and middle.
pub const SIZE: f32 = 640.0;
pub const HEIGHT: f32 = 128.0;
pub const POND_LEVEL: f32 = 6.0;
pub const POND: Vec2 = vec2(12.0, -18.0);
const SAMPLES: u32 = 321;

/// As an `.r16` file.
pub fn heightmap() -> Vec<u8> {
    let sample = |index: u32| {
        let at =
            (vec2((index % SAMPLES) as f32, (index / SAMPLES) as f32) / (SAMPLES - 1) as f32 - 0.5) * SIZE;
        ((height(at) / HEIGHT * 65535.0) as u16).to_le_bytes()
    };
    (0..SAMPLES * SAMPLES).flat_map(sample).collect()
}

fn height(at: Vec2) -> f32 {
    let rim = smooth((at.length() + 22.0 * waves(at / 70.0) - 70.0) / 230.0);
    // The highest hills are north of the pond.
    let hills =
        rim * (62.0 - 28.0 * at.y / (0.5 * SIZE) + 13.0 * waves(at / 45.0 + 3.0) + 3.0 * waves(at / 13.0));
    let meadow = POND_LEVEL + 1.7 + 0.7 * waves(at / 19.0 + 7.0) + 0.12 * waves(at / 4.0);
    let pond = 1.0 - smooth((((at - POND) * vec2(0.75, 1.0)).length() + 4.0 * waves(at / 11.0)) / 58.0);
    meadow + hills - 4.0 * pond
}

/// From -1 to 1, with no direction that stands out.
fn waves(at: Vec2) -> f32 {
    let along = [vec2(1.0, 0.3), vec2(-0.5, 1.1), vec2(0.9, -1.4), vec2(-1.9, -0.7)];
    let wave = |(index, along): (usize, &Vec2)| {
        libm::sinf(at.dot(*along) + 1.7 * index as f32 + libm::sinf(0.6 * at.perp_dot(*along)))
    };
    along.iter().enumerate().map(wave).sum::<f32>() / 4.0
}

fn smooth(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
