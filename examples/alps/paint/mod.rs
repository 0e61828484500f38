//! Textures: cut-out foliage painted stroke by stroke, and tiling surfaces made from noise.

pub mod canvas;
pub mod foliage;
pub mod ground;
pub mod meadow;
pub mod surface;

use bake_texture::srgb;
use glam::Vec3;
use image::RgbImage;
use rayon::prelude::*;

/// The linear colour of an sRGB `0xRRGGBB`.
pub fn hex(code: u32) -> Vec3 {
    let [_, r, g, b] = code.to_be_bytes().map(srgb::to_linear);
    Vec3::new(r, g, b)
}

pub fn to_bytes(values: Vec3) -> [u8; 3] {
    values.to_array().map(|value| (value * 255.0).round() as u8)
}

pub fn to_srgb(linear: Vec3) -> [u8; 3] {
    linear.to_array().map(srgb::from_linear)
}

/// Fills a picture on every core.
pub fn picture(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 3] + Sync) -> RgbImage {
    let mut image = RgbImage::new(width, height);
    image.par_chunks_mut(3).zip(0..width * height).for_each(|(bytes, index)| {
        bytes.copy_from_slice(&texel(index % width, index / width));
    });
    image
}
