//! What a season does to a picture.

use super::tone::{brightness, eased, of_level};
use bake_texture::{RgbaImage, srgb};
use glam::{UVec2, Vec2, Vec3, uvec2};
use rayon::prelude::*;

/// Linear.
pub const SNOW: Vec3 = Vec3::new(0.86, 0.89, 0.93);

pub fn recolored(mut image: RgbaImage, gains: Vec3) -> RgbaImage {
    let colors: [_; 256] = std::array::from_fn(|level| bytes((gains * of_level(level)).map(eased)));
    image.as_chunks_mut::<4>().0.par_iter_mut().with_min_len(4096).for_each(|texel| {
        let color = colors[brightness(linear(*texel))];
        texel[..3].copy_from_slice(&color);
    });
    image
}

/// Snow lies in patches, and first on the light parts, which are those that the sky sees.
pub fn snowed(mut image: RgbaImage, factor: Vec3, share: f32, patches: u32) -> RgbaImage {
    let size = UVec2::from(image.dimensions());
    let cells = (size * patches / size.max_element()).max(UVec2::ONE);
    let texels = image.as_chunks_mut::<4>().0;
    let lights: Vec<_> = texels.par_iter().map(|&texel| brightness(linear(texel)) as u8).collect();
    let light_ranks = ranks(&lights, texels);
    let score = |(index, &light): (usize, &u8)| {
        let at = uvec2(index as u32 % size.x, index as u32 / size.x).as_vec2() / size.as_vec2();
        (255.0
            * (0.55 * noise(at, cells) + 0.15 * noise(at, 3 * cells) + 0.3 * light_ranks[usize::from(light)]))
            as u8
    };
    let scores: Vec<_> = lights.par_iter().enumerate().map(score).collect();
    let score_ranks = ranks(&scores, texels);
    texels.par_iter_mut().zip(lights).zip(scores).for_each(|((texel, light), score)| {
        const EDGE: f32 = 0.1;
        let cover = (score_ranks[usize::from(score)] - 1.0 + share * (1.0 + EDGE)) / EDGE;
        let snow = SNOW * (0.8 + 0.2 * light_ranks[usize::from(light)]);
        let color = bytes((linear(*texel) * factor).lerp(snow, cover.clamp(0.0, 1.0)));
        texel[..3].copy_from_slice(&color);
    });
    image
}

/// For each value, the share of the picture's alpha that has a lower one, and half of that with the same.
fn ranks(values: &[u8], texels: &[[u8; 4]]) -> [f32; 256] {
    let mut weights = [0u64; 256];
    values.iter().zip(texels).for_each(|(&value, texel)| weights[usize::from(value)] += u64::from(texel[3]));
    let (all, mut lower) = (weights.iter().sum::<u64>().max(1), 0);
    weights.map(|weight| {
        lower += weight;
        (lower - weight / 2) as f32 / all as f32
    })
}

/// Smooth, from 0 to 1, and repeating as the picture does.
fn noise(at: Vec2, cells: UVec2) -> f32 {
    let at = at * cells.as_vec2();
    let (cell, within) = (at.as_uvec2(), at - at.floor());
    let [a, b, c, d] = [0, 1, 2, 3].map(|corner| {
        let UVec2 { x, y } = (cell + uvec2(corner % 2, corner / 2)) % cells;
        let mixed = (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_add(cells.x);
        ((mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b) >> 16) as f32 / 65535.0
    });
    let ease = within * within * (3.0 - 2.0 * within);
    let [near, far] = [[a, b], [c, d]].map(|[from, to]| from + (to - from) * ease.x);
    near + (far - near) * ease.y
}

pub fn linear([red, green, blue, _]: [u8; 4]) -> Vec3 {
    [red, green, blue].map(srgb::to_linear).into()
}

fn bytes(color: Vec3) -> [u8; 3] {
    color.to_array().map(srgb::from_linear)
}
