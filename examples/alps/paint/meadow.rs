//! Grasses and flowers, seen from the side.

use glam::Vec2;
use image::RgbaImage;

use super::canvas::{Canvas, leaning, side_by_side};
use super::hex;
use crate::dice::Dice;
use crate::maths::{mix, shares};

const ROOT: u32 = 0x385422;
const STALK: u32 = 0x587c30;

/// The path of a blade or stalk that bends sideways by `sway` as it rises.
fn blade(root: f32, height: f32, sway: f32) -> impl Fn(f32) -> Vec2 {
    move |t| Vec2::new(root + sway * t * (0.3 + 0.7 * t), height * t * (1.2 - 0.2 * t))
}

fn grass(dice: &mut Dice, tips: [u32; 2], seed_heads: usize) -> Canvas {
    let mut canvas = Canvas::new(512, 256);
    for _ in 0..seed_heads {
        let stalk = blade(dice.spread(0.7), dice.between(0.7, 0.94), dice.spread(0.2));
        canvas.curve(&stalk, [0.005, 0.003], [hex(ROOT), hex(0x989458)]);
        for along in shares(12) {
            let husk = leaning(dice.spread(0.7)) * 0.05;
            canvas.leaf(stalk(mix(0.8, 1.0, along)), husk, 0.3, hex(0xb0a070));
        }
    }
    let tallest = if seed_heads > 0 { 0.7 } else { 0.97 };
    for front in shares(130) {
        let root = dice.spread(0.72);
        let height = tallest * dice.between(0.4, 1.0) * (1.0 - 0.7 * root * root) * mix(1.0, 0.75, front);
        let tip = hex(tips[0]).lerp(hex(tips[1]), dice.unit());
        let path = blade(root, height, (dice.spread(0.4) + root * 0.15) * height);
        canvas.curve(path, [dice.between(0.007, 0.013), 0.002], [hex(ROOT) * dice.between(0.8, 1.2), tip]);
    }
    canvas
}

/// Three frames: lush, seeding and sun-dried.
pub fn grasses() -> RgbaImage {
    let dice = &mut Dice::named("grass");
    let kinds = [([0x54802e, 0x88a444], 0), ([0x5c8032, 0x90a04c], 14), ([0x748838, 0xaca460], 0)];
    side_by_side(&kinds.map(|(tips, seed_heads)| grass(dice, tips, seed_heads)))
}

#[derive(Clone, Copy)]
enum Bloom {
    /// Petals around an eye of the given colour.
    Rays { eye: u32 },
    /// Florets up the top of the stalk.
    Spike,
    /// A few nodding bells.
    Bells,
}

fn paint_bloom(
    canvas: &mut Canvas,
    dice: &mut Dice,
    stalk: impl Fn(f32) -> Vec2,
    bloom: Bloom,
    hues: [u32; 2],
) {
    let hue = |share| hex(hues[0]).lerp(hex(hues[1]), share);
    match bloom {
        Bloom::Rays { eye } => {
            let (tilt, squash) =
                (Vec2::from_angle(dice.spread(0.5)), Vec2::new(1.0, dice.between(0.5, 0.95)));
            for around in shares(15) {
                let petal = tilt.rotate(leaning(around * std::f32::consts::TAU) * squash) * 0.05;
                canvas.stroke([stalk(1.0), stalk(1.0) + petal], [0.005, 0.008], [hue(0.0), hue(1.0)]);
            }
            canvas.dot(stalk(1.0), 0.017, hex(eye));
        }
        Bloom::Spike => {
            for along in shares(60) {
                let floret = stalk(mix(0.58, 1.0, along)) + Vec2::X * dice.spread(mix(0.048, 0.006, along));
                canvas.dot(floret, mix(0.016, 0.008, along), hue(dice.unit()));
            }
        }
        Bloom::Bells => {
            for along in [0.72, 0.86, 1.0] {
                let mouth = stalk(along) + leaning(dice.between(1.5, 4.8)) * 0.05;
                canvas.stroke([stalk(along), mouth], [0.011, 0.024], [hue(0.0), hue(1.0)]);
            }
        }
    }
}

fn flower(dice: &mut Dice, bloom: Bloom, hues: [u32; 2]) -> Canvas {
    let mut canvas = Canvas::new(256, 256);
    for across in shares(6) {
        let stalk = blade(mix(-0.2, 0.2, across), dice.between(0.55, 0.91), mix(-0.22, 0.22, across));
        canvas.curve(&stalk, [0.007, 0.005], [hex(ROOT), hex(STALK)]);
        for along in shares(5) {
            let leaf = leaning(dice.spread(1.3)) * mix(0.22, 0.1, along);
            canvas.leaf(stalk(along * 0.5), leaf, 0.24, hex(ROOT).lerp(hex(STALK), dice.unit()));
        }
        paint_bloom(&mut canvas, dice, stalk, bloom, hues);
    }
    canvas
}

/// Five frames: daisy, arnica, bellflower, lupin and fireweed.
pub fn flowers() -> RgbaImage {
    let dice = &mut Dice::named("flowers");
    let kinds = [
        (Bloom::Rays { eye: 0xf0b820 }, [0xc0c0b4, 0xe4e4dc]),
        (Bloom::Rays { eye: 0xc87810 }, [0xc88c10, 0xe0b828]),
        (Bloom::Bells, [0x383c98, 0x6470c8]),
        (Bloom::Spike, [0x48388c, 0x8c78c8]),
        (Bloom::Spike, [0x983068, 0xcc70a0]),
    ];
    side_by_side(&kinds.map(|(bloom, hues)| flower(dice, bloom, hues)))
}
