//! Tiling surfaces: bark, weathered wood, stone and lichen.

use glam::{Vec2, Vec3};
use image::{RgbImage, RgbaImage};

use super::{hex, picture, to_bytes, to_srgb};
use crate::maths::{mix, ramp, tiling_clouds};

pub struct Surface {
    pub colour: RgbImage,
    pub normals: RgbImage,
}

/// Samples `texel`, which gives the colour and the relief (in texels) at a texture coordinate.
pub fn surface(width: u32, height: u32, texel: impl Fn(Vec2) -> (Vec3, f32) + Sync) -> Surface {
    let at = |x: u32, y: u32| texel(Vec2::new(x as f32 / width as f32, y as f32 / height as f32));
    let normals = picture(width, height, |x, y| {
        let relief = at(x, y).1;
        // In glTF, green points up the picture.
        let normal = Vec3::new(relief - at(x + 1, y).1, at(x, y + 1).1 - relief, 1.0).normalize();
        to_bytes(normal * 0.5 + 0.5)
    });
    Surface { colour: picture(width, height, |x, y| to_srgb(at(x, y).0)), normals }
}

/// Reddish plates between deep furrows, with some lichen.
pub fn fir_bark() -> Surface {
    surface(256, 512, |uv| {
        let plate = ramp(0.0, 0.3, tiling_clouds(uv, [11, 6], 3, 1).abs());
        let flakes = tiling_clouds(uv, [20, 40], 2, 2);
        let lichen = ramp(0.2, 0.6, tiling_clouds(uv, [3, 5], 4, 3)) * plate;
        let bark = hex(0x40322a).lerp(hex(0x806852), plate) * (1.0 + 0.4 * flakes);
        (bark.lerp(hex(0x8a9078), lichen * 0.7), 3.0 * plate + 1.2 * flakes)
    })
}

/// White paper with dark dashes and scars.
pub fn birch_bark() -> Surface {
    surface(256, 512, |uv| {
        let dashes = ramp(0.35, 0.55, tiling_clouds(uv, [5, 70], 2, 4));
        let scars = ramp(0.28, 0.42, tiling_clouds(uv, [3, 9], 5, 5));
        let paper = hex(0xd4d0c4).lerp(hex(0xc0b4a0), ramp(-0.2, 0.8, tiling_clouds(uv, [2, 14], 3, 6)));
        (paper.lerp(hex(0x302a26), scars.max(dashes * 0.8)), dashes - 1.5 * scars)
    })
}

/// Silvered wood, split along the grain.
pub fn weathered_wood() -> Surface {
    surface(256, 256, |uv| {
        let grain = tiling_clouds(uv, [28, 2], 3, 7);
        let sound = ramp(0.0, 0.1, tiling_clouds(uv, [7, 1], 3, 8).abs());
        let wood = hex(0x84725e).lerp(hex(0xb0a898), ramp(-0.5, 0.5, tiling_clouds(uv, [4, 2], 3, 9)));
        (wood * (1.0 + 0.45 * grain) * mix(0.35, 1.0, sound), grain + 1.5 * sound)
    })
}

/// Speckled granite with cracks and map lichen.
pub fn granite() -> Surface {
    surface(512, 512, |uv| {
        let lumps = tiling_clouds(uv, [5, 7], 6, 10);
        let sound = ramp(0.0, 0.025, (tiling_clouds(uv, [2, 3], 5, 11) - 0.2).abs());
        let lichen = ramp(0.3, 0.42, tiling_clouds(uv, [7, 7], 5, 12));
        let stone = hex(0x7c7972) * (1.0 + 0.45 * lumps + 0.3 * tiling_clouds(uv, [110, 110], 1, 13));
        (stone.lerp(hex(0x8c9060), lichen * 0.7) * mix(0.6, 1.0, sound), 9.0 * lumps + sound)
    })
}

/// Small crusts and dark grains on nothing, to lay over stone or wood up close.
pub fn lichen() -> RgbaImage {
    RgbaImage::from_fn(256, 256, |x, y| {
        let uv = Vec2::new(x as f32, y as f32) / 256.0;
        let crust = ramp(0.28, 0.36, tiling_clouds(uv, [9, 9], 4, 14));
        let grain = ramp(0.2, 0.5, tiling_clouds(uv, [90, 90], 1, 15));
        let [red, green, blue] = to_srgb(hex(0x2a2824).lerp(hex(0x9a9c78), crust * (1.0 - 0.5 * grain)));
        [red, green, blue, (255.0 * f32::max(0.6 * crust, 0.4 * grain)) as u8].into()
    })
}
