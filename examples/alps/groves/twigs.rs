//! Blossom, fallen petals and fronds.

use std::f32::consts::TAU;

use glam::Vec2;
use image::RgbaImage;

use crate::dice::Dice;
use crate::maths::{mix, shares};
use crate::paint::canvas::{Canvas, kite_half_width, leaning, side_by_side};
use crate::paint::hex;

/// Two frames: nearly white, and pink.
pub fn blossom() -> RgbaImage {
    let dice = &mut Dice::named("blossom");
    side_by_side(&[[0xf4c4d4, 0xfff0f2], [0xe890b4, 0xfad0de]].map(|hues| flowering_twig(dice, hues)))
}

fn flowering_twig(dice: &mut Dice, hues: [u32; 2]) -> Canvas {
    let mut canvas = Canvas::new(256, 256);
    for _ in 0..22 {
        let up = dice.between(0.2, 0.86);
        let cluster = Vec2::new(dice.spread(1.0) * (kite_half_width(up) - 0.1).max(0.0), up);
        canvas.stroke([Vec2::Y * 0.55 * up, cluster], [0.003, 0.002], [hex(0x6a4440); 2]);
        for _ in 0..5 {
            let (centre, turn) = (cluster + dice.jitter(0.045).truncate(), dice.angle());
            let colour = hex(hues[0]).lerp(hex(hues[1]), dice.unit());
            for petal in shares(5) {
                let tip = centre + leaning(turn + petal * TAU) * 0.022;
                canvas.stroke([centre, tip], [0.006, 0.014], [colour * hex(0xf0b0c8), colour]);
            }
        }
    }
    canvas
}

/// A round patch that thins towards its edge.
pub fn fallen_petals() -> RgbaImage {
    let (mut canvas, dice) = (Canvas::new(256, 256), &mut Dice::named("fallen petals"));
    for _ in 0..420 {
        let base = Vec2::Y * 0.5 + leaning(dice.angle()) * 0.45 * libm::powf(dice.unit(), 0.7);
        let colour = hex(0xeca0bc).lerp(hex(0xffe8ee), dice.unit());
        canvas.stroke([base, base + leaning(dice.angle()) * 0.008], [0.004, 0.008], [colour; 2]);
    }
    side_by_side(&[canvas])
}

pub fn frond() -> RgbaImage {
    let (mut canvas, dice) = (Canvas::new(128, 256), &mut Dice::named("frond"));
    for along in shares(22) {
        let length = 0.25 * (2.0 * along + 0.4).min(1.0) * (1.03 - along * along);
        for side in [-1.0, 1.0] {
            let colour = hex(0x3c6c28).lerp(hex(0x86ac44), 0.6 * along + 0.4 * dice.unit());
            canvas.leaf(
                Vec2::Y * mix(0.1, 0.96, along),
                leaning(side * mix(1.45, 0.9, along)) * length,
                0.2,
                colour,
            );
        }
    }
    canvas.stroke([Vec2::ZERO, Vec2::Y * 0.97], [0.007, 0.003], [hex(0x44602a); 2]);
    side_by_side(&[canvas])
}
