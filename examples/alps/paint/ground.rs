//! Tiling pictures of the ground: turf, needles, gravel, crag and snow.

use glam::{IVec2, Vec2, Vec3, vec2};

use super::hex;
use super::surface::{Surface, surface};
use crate::maths::{cell_hash, mix, nearest_on_segment, ramp, tiling_clouds};

const SIDE: u32 = 512;

/// The cells around a place in a tiling grid: the offset to each one's own point, and a source of its numbers.
fn around(uv: Vec2, cells: IVec2, salt: u32) -> impl Iterator<Item = (Vec2, impl Fn(u32) -> Vec2)> {
    let point = uv * cells.as_vec2();
    (0..9).map(move |neighbour| {
        let cell = point.floor().as_ivec2() + IVec2::new(neighbour % 3, neighbour / 3) - 1;
        let numbers = move |index: u32| cell_hash(cell.rem_euclid(cells), 8 * salt + index);
        (cell.as_vec2() + 0.5 + 0.45 * numbers(0) - point, numbers)
    })
}

/// Of straws that lie on each other, the height of the uppermost and a number of its own, both from 0 to 1.
fn straws(uv: Vec2, cells: i32, width: f32, salt: u32) -> (f32, f32) {
    let all = (0..4).flat_map(|layer| around(uv, IVec2::splat(cells), 4 * salt + layer));
    let straw = |(middle, numbers): (Vec2, _)| {
        let numbers: &dyn Fn(u32) -> Vec2 = &numbers;
        let (half, own) = (numbers(1).normalize_or_zero() * 0.9, numbers(2) * 0.5 + 0.5);
        let (along, distance) = nearest_on_segment(Vec2::ZERO, middle - half, middle + half);
        (ramp(width, 0.4 * width, distance) * mix(0.3, 1.0, 0.5 * (own.x + along)), own.y)
    };
    all.map(straw).fold((0.0, 0.0), |top, straw| if straw.0 > top.0 { straw } else { top })
}

/// Of stones that fill the ground: how far inside one a place is, the offset to its middle, and two numbers of its own.
fn stones(uv: Vec2, cells: IVec2, salt: u32) -> (f32, Vec2, Vec2) {
    let mut near: Vec<_> = around(uv, cells, salt).map(|(offset, numbers)| (offset, numbers(1))).collect();
    near.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
    (near[1].0.length() - near[0].0.length(), near[0].0, near[0].1)
}

fn ground(texel: impl Fn(Vec2) -> (Vec3, f32) + Sync) -> Surface {
    surface(SIDE, SIDE, texel)
}

/// Short grass in tussocks, with dry blades among the green.
pub fn turf() -> Surface {
    ground(|uv| {
        let ((blade, own), tussock) = (straws(uv, 56, 0.14, 20), tiling_clouds(uv, [7, 7], 4, 21));
        let dry = ramp(0.75, 1.0, own + 0.3 * tiling_clouds(uv, [4, 4], 3, 22));
        let colour = hex(0x4e7030).lerp(hex(0x6c8a3a), own).lerp(hex(0x94925a), dry);
        (
            hex(0x34401e).lerp(colour, ramp(0.0, 0.7, blade)) * (1.0 + 0.3 * tussock),
            0.9 * blade + 3.0 * tussock,
        )
    })
}

/// Fallen needles, with cushions of moss.
pub fn needles() -> Surface {
    ground(|uv| {
        let ((needle, own), lumps) = (straws(uv, 44, 0.11, 23), tiling_clouds(uv, [5, 5], 5, 24));
        let litter = hex(0x2e241a).lerp(hex(0x5c452c).lerp(hex(0x7a6242), own), ramp(0.0, 0.7, needle));
        let (moss, tufts) = (ramp(0.1, 0.35, lumps), tiling_clouds(uv, [70, 70], 2, 25));
        (
            litter.lerp(hex(0x3c5226) * (1.0 + 0.6 * tufts), moss),
            mix(0.8 * needle, 0.6 * tufts, moss) + 5.0 * lumps,
        )
    })
}

/// Stones of three sizes in grit.
pub fn gravel() -> Surface {
    ground(|uv| {
        let grit = tiling_clouds(uv, [120, 120], 2, 26);
        let bed = (hex(0x6c6456) * (1.0 + 0.35 * grit + 0.2 * tiling_clouds(uv, [5, 5], 3, 27)), 0.3 * grit);
        [(60, 0.6), (27, 0.35), (11, 0.16)].into_iter().fold(bed, |(under, relief), (cells, share)| {
            let (inside, _, own) = stones(uv, IVec2::splat(cells), cells as u32);
            let present = f32::from(own.x < 2.0 * share - 1.0);
            let (shadow, dome) = (present * ramp(0.0, 0.2, inside), present * ramp(0.15, 0.6, inside));
            let stone = hex(0x6c6a66).lerp(hex(0xa09a8e), 0.5 + 0.5 * own.y) * (1.0 + 0.2 * grit);
            let covered = present * ramp(0.16, 0.24, inside);
            (
                (under * (1.0 - 0.35 * shadow)).lerp(stone, covered),
                relief * (1.0 - covered) + dome * 60.0 / cells as f32,
            )
        })
    })
}

/// Bedded rock, broken into tilted slabs.
pub fn crag() -> Surface {
    ground(|uv| {
        let warped = uv + 0.035 * vec2(tiling_clouds(uv, [4, 4], 5, 28), tiling_clouds(uv, [3, 5], 5, 29));
        let (lumps, beds) = (tiling_clouds(uv, [4, 6], 6, 30), tiling_clouds(warped, [2, 22], 4, 31));
        let (mut shade, mut relief) = (1.0 + 0.3 * lumps + 0.25 * beds, 9.0 * lumps + 2.5 * beds);
        for (cells, depth) in [(IVec2::new(3, 6), 16.0), (IVec2::new(9, 15), 5.0)] {
            let (inside, offset, own) = stones(warped, cells, cells.x as u32);
            let open = ramp(-0.2, 0.4, tiling_clouds(uv, [6, 6], 2, cells.y as u32));
            shade *= mix(1.0, 0.55, open * ramp(0.07, 0.0, inside)) * (1.0 + 0.1 * own.x);
            relief += depth * ramp(0.0, 0.2, inside) * (offset.dot(own) + 0.15 * open);
        }
        let lichen = ramp(0.3, 0.5, tiling_clouds(uv, [9, 9], 5, 32));
        (hex(0x5e5c5a).lerp(hex(0x74745a), 0.6 * lichen) * shade, relief)
    })
}

/// Snow that the wind has rippled.
pub fn snow() -> Surface {
    ground(|uv| {
        let ripples = tiling_clouds(uv + 0.04 * tiling_clouds(uv, [3, 3], 2, 33), [4, 11], 4, 34);
        let grain = tiling_clouds(uv, [140, 140], 1, 35);
        (hex(0xdce0e8) * (1.0 + 0.05 * ripples + 0.03 * grain), 4.0 * ripples + 0.12 * grain)
    })
}
