//! A transparent picture and its brushes.
//!
//! The origin is the middle of the bottom edge, where a plant has its root. Y runs up to 1 at the top edge.

use glam::{Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};

use super::to_srgb;
use crate::maths::{mix, nearest_on_segment};

/// How far from base to tip a kite-shaped card is widest.
pub const KITE_WAIST: f32 = 0.42;

/// Half the width of the kite that fills a square canvas, at height `y`.
pub fn kite_half_width(y: f32) -> f32 {
    0.5 * (y / KITE_WAIST).min((1.0 - y) / (1.0 - KITE_WAIST))
}

/// The unit vector `angle` radians clockwise from straight up.
pub fn leaning(angle: f32) -> Vec2 {
    Vec2::from_angle(-angle).perp()
}

pub struct Canvas {
    width: u32,
    height: u32,
    /// Linear, premultiplied, bottom row first.
    texels: Vec<Vec4>,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, texels: vec![Vec4::ZERO; (width * height) as usize] }
    }

    /// Paints a shape within `reach` of a segment. `shape` gives a point's depth inside it, and its colour.
    fn fill(&mut self, ends: [Vec2; 2], reach: f32, shape: impl Fn(Vec2) -> (f32, Vec3)) {
        let (scale, origin) = (self.height as f32, Vec2::X * self.width as f32 / 2.0);
        let low = ((ends[0].min(ends[1]) - reach) * scale + origin - 1.0).as_uvec2();
        let high = ((ends[0].max(ends[1]) + reach) * scale + origin + 2.0).as_uvec2();
        for y in low.y..high.y.min(self.height) {
            for x in low.x..high.x.min(self.width) {
                let (depth, colour) = shape((Vec2::new(x as f32, y as f32) + 0.5 - origin) / scale);
                let texel = &mut self.texels[(y * self.width + x) as usize];
                *texel = texel.lerp(colour.extend(1.0), (depth * scale + 0.5).clamp(0.0, 1.0));
            }
        }
    }

    /// A round-ended line whose radius and colour change from one end to the other.
    pub fn stroke(&mut self, ends: [Vec2; 2], radii: [f32; 2], colours: [Vec3; 2]) {
        self.fill(ends, radii[0].max(radii[1]), |point| {
            let (along, distance) = nearest_on_segment(point, ends[0], ends[1]);
            (mix(radii[0], radii[1], along) - distance, colours[0].lerp(colours[1], along))
        });
    }

    pub fn dot(&mut self, centre: Vec2, radius: f32, colour: Vec3) {
        self.stroke([centre; 2], [radius; 2], [colour; 2]);
    }

    /// A stroke along `path`, a function of the share of its length.
    pub fn curve(&mut self, path: impl Fn(f32) -> Vec2, radii: [f32; 2], colours: [Vec3; 2]) {
        const STEPS: u8 = 10;
        for step in 0..STEPS {
            let ends = [step, step + 1].map(|end| f32::from(end) / f32::from(STEPS));
            let radii = ends.map(|t| mix(radii[0], radii[1], t * t));
            self.stroke(ends.map(&path), radii, ends.map(|t| colours[0].lerp(colours[1], t)));
        }
    }

    /// A pointed leaf or petal, with one half in shade. `width` is a share of its length.
    pub fn leaf(&mut self, base: Vec2, stem: Vec2, width: f32, colour: Vec3) {
        let length = stem.length();
        self.fill([base, base + stem], width * length, |point| {
            let along = (point - base).dot(stem) / (length * length);
            let across = (point - base).perp_dot(stem) / length;
            let outline = 1.3 * width * length * along.max(0.0).sqrt() * (1.0 - along);
            let depth = (outline - across.abs()).min(along * length);
            (depth, colour * mix(0.85, 1.1, along) * if across < 0.0 { 0.82 } else { 1.0 })
        });
    }
}

/// Joins canvases of one size, left to right, into a texture.
pub fn side_by_side(frames: &[Canvas]) -> RgbaImage {
    let Canvas { width, height, .. } = frames[0];
    RgbaImage::from_fn(width * frames.len() as u32, height, |x, y| {
        let texel = frames[(x / width) as usize].texels[((height - 1 - y) * width + x % width) as usize];
        // Dropping the two lowest bits is invisible in foliage and saves a third of the file.
        let [r, g, b] = to_srgb(texel.truncate() / texel.w.max(1e-6)).map(|byte| byte & !3);
        Rgba([r, g, b, (texel.w * 15.0).round() as u8 * 17])
    })
}
