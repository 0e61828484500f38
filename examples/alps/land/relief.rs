//! The shape of the land: drawn ridges, cut by ever finer gullies.

use std::f32::consts::{PI, TAU};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use image::{ImageBuffer, Luma, RgbImage};

use super::grid::Grid;
use super::{CEILING, LAKE_LEVEL, MEADOW, SIZE, texel_centre};
use crate::maths::{cell_hash, clouds, mix, nearest_on_segment, ramp};
use crate::paint::{picture, to_bytes};

/// Crest lines, as (x, rough height, z).
const RIDGES: [&[Vec3]; 7] = [
    // The head of the valley, with its horn.
    &[
        vec3(-1750.0, 800.0, -1200.0),
        vec3(-1150.0, 900.0, -1600.0),
        vec3(-750.0, 660.0, -1680.0),
        vec3(-480.0, 800.0, -1620.0),
        vec3(-180.0, 740.0, -1560.0),
        vec3(200.0, 1120.0, -1400.0),
        vec3(560.0, 720.0, -1600.0),
        vec3(1000.0, 940.0, -1550.0),
        vec3(1700.0, 760.0, -1200.0),
    ],
    &[vec3(200.0, 1120.0, -1400.0), vec3(130.0, 660.0, -1080.0), vec3(300.0, 300.0, -700.0)],
    // The west and east walls, each with a spur towards the lake.
    &[
        vec3(-1750.0, 800.0, -1200.0),
        vec3(-1350.0, 860.0, -450.0),
        vec3(-1600.0, 620.0, 400.0),
        vec3(-1400.0, 740.0, 1400.0),
    ],
    &[vec3(-1350.0, 860.0, -450.0), vec3(-850.0, 480.0, -330.0), vec3(-420.0, 190.0, -330.0)],
    &[
        vec3(1700.0, 760.0, -1200.0),
        vec3(1600.0, 650.0, -500.0),
        vec3(1400.0, 820.0, 100.0),
        vec3(1550.0, 640.0, 1400.0),
    ],
    &[vec3(1400.0, 820.0, 100.0), vec3(900.0, 400.0, 130.0), vec3(560.0, 160.0, 200.0)],
    // A low pass closes the south.
    &[
        vec3(-1400.0, 740.0, 1400.0),
        vec3(-600.0, 380.0, 1850.0),
        vec3(300.0, 240.0, 1900.0),
        vec3(1550.0, 640.0, 1400.0),
    ],
];

/// Steep under the crest and easing into the valley, like a slope that ice has carved.
fn flank(point: Vec2, ends: &[Vec3]) -> f32 {
    let (along, distance) = nearest_on_segment(point, ends[0].xz(), ends[1].xz());
    let crest = mix(ends[0].y, ends[1].y, along);
    let left = (1.0 - distance / (380.0 + crest * 1.15)).max(0.0);
    0.87 * crest * left * left * (1.25 - 0.25 * left)
}

/// 0 on the meadow and the valley floor, which stay smooth, and 1 on the mountains.
fn wildness(point: Vec2, height: f32) -> f32 {
    ramp(120.0, 420.0, point.distance(MEADOW)) * ramp(LAKE_LEVEL, 330.0, height)
}

fn massif(point: Vec2) -> f32 {
    let warped = point + vec2(clouds(point / 520.0, 3, 30), clouds(point / 520.0, 3, 31)) * 75.0;
    let segments = RIDGES.iter().flat_map(|ridge| ridge.windows(2));
    let mountains = segments.map(|ends| flank(warped, ends)).fold(0.0, f32::max);
    // The floor climbs from the lake to the meadow's shelf, and gently towards the head of the valley.
    let shelf = 135.0 * ramp(420.0, 1400.0, point.y) + 50.0 * ramp(-200.0, -1200.0, point.y);
    let from_lake = ((warped - vec2(0.0, 150.0)) / vec2(330.0, 470.0)).length();
    let basin = 22.0 * ramp(1.3, 0.3, from_lake + 0.4 * clouds(point / 170.0, 3, 35));
    let swell = 11.0 * clouds(point / 260.0, 3, 32) * ramp(40.0, 300.0, point.distance(MEADOW));
    let height = LAKE_LEVEL + 6.0 + mountains + shelf * ramp(700.0, 0.0, mountains) - basin + swell;
    let crags = 0.3 - clouds(point / 380.0, 3, 33).abs();
    height + 50.0 * crags * wildness(point, height) + 0.8 * clouds(point / 45.0, 2, 34)
}

/// Ribs (1) and gullies (-1), about one unit apart, that run at right angles to `across`.
///
/// Each lattice cell sends out its own wave. Blending their phases, not their heights, keeps the ribs
/// sharp and makes them fork (Tricard et al., "Procedural Phasor Noise", 2019).
fn ribs(point: Vec2, across: Vec2, salt: u32) -> f32 {
    let mut phasor = Vec2::ZERO;
    for neighbour in 0..9 {
        let cell = point.floor().as_ivec2() + IVec2::new(neighbour % 3, neighbour / 3) - 1;
        let offset = point - cell.as_vec2() - 0.5 - cell_hash(cell, salt) * 0.3;
        let weight = 1.0 - offset.length_squared() / 1.44;
        if weight > 0.0 {
            phasor += Vec2::from_angle(offset.dot(across) * TAU) * weight * weight;
        }
    }
    (1.0 - 2.0 * phasor.to_angle().abs() / PI) * ramp(0.0, 0.6, phasor.length())
}

/// Cuts gullies `spacing` metres apart down the slopes, those of earlier gullies included.
fn erode(land: &Grid, spacing: f32, depth: f32) -> Grid {
    Grid::from_fn(|point| {
        let (height, slope) = (land.at(point), land.slope(point, spacing * 0.35));
        let depth = depth * ramp(0.05, 0.8, slope.length()) * wildness(point, height);
        if depth == 0.0 {
            return height;
        }
        height + depth * ribs(point / spacing, slope.perp().normalize(), spacing as u32)
    })
}

pub fn land() -> Grid {
    let gullies = [(380.0, 52.0), (170.0, 22.0), (80.0, 9.5), (38.0, 4.2), (17.0, 1.6)];
    gullies.into_iter().fold(Grid::from_fn(massif), |land, (spacing, depth)| erode(&land, spacing, depth))
}

pub fn heightmap(land: &Grid) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    const CELLS: u32 = 512;
    ImageBuffer::from_fn(CELLS + 1, CELLS + 1, |x, y| {
        let point = (vec2(x as f32, y as f32) / CELLS as f32 - 0.5) * SIZE;
        // Leaning towards the surroundings filters out gullies too fine for this grid.
        let height = land.at(point) + 3.0 * land.hollow(point, 4.0);
        Luma([(height.max(0.0) / CEILING * f32::from(u16::MAX)).round() as u16])
    })
}

/// The relief that is too fine for the heightmap, with ledges added to the cliffs.
pub fn normal_map(land: &Grid) -> RgbImage {
    const SIDE: u32 = 1536;
    picture(SIDE, SIDE, |x, y| {
        let point = texel_centre(x, y, SIDE);
        let (height, coarse) = (land.at(point), land.slope(point, 9.0));
        let ledges = coarse * clouds(vec2(height / 22.0, (point.x + point.y) / 70.0), 2, 36);
        let fine = (land.slope(point, 2.0) - coarse + ledges * 0.7) * wildness(point, height);
        // In glTF, green points up the picture, which is -Z.
        let normal = vec3(-fine.x, fine.y, 1.0 + 0.3 * coarse.length_squared()).normalize();
        to_bytes(normal * 0.5 + 0.5)
    })
}
