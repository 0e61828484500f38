//! The twigs of trees and bushes, each painted inside the kite of a [`crate::mesh::Spray`].

use glam::Vec2;
use image::RgbaImage;

use super::canvas::{Canvas, kite_half_width, leaning, side_by_side};
use super::hex;
use crate::dice::Dice;
use crate::maths::{mix, shares};

const TWIG: u32 = 0x4a3826;
const OLD_NEEDLES: u32 = 0x385832;
const NEW_NEEDLES: u32 = 0x769644;

/// A straight piece of twig, and how young it is at each end (0 to 1).
struct Shoot {
    ends: [Vec2; 2],
    youth: [f32; 2],
}

/// How far a shoot can grow from `start` and stay `margin` inside the kite.
fn room(start: Vec2, direction: Vec2, margin: f32) -> f32 {
    let inside = |point: Vec2| point.x.abs() + margin < kite_half_width(point.y);
    shares(100).take_while(|&length| inside(start + direction * length)).last().unwrap_or(0.0)
}

/// A stem with `pairs` of side shoots.
fn side_shoots(dice: &mut Dice, pairs: usize, margin: f32) -> Vec<Shoot> {
    let mut shoots = Vec::new();
    for along in shares(pairs) {
        for side in [-1.0, 1.0] {
            let start = Vec2::Y * (mix(0.0, 0.9, along) + dice.spread(0.025));
            let direction = leaning(side * (mix(0.78, 0.62, along) + dice.spread(0.1)));
            let length = room(start, direction, margin) * dice.between(0.75, 1.0);
            shoots.push(Shoot { ends: [start, start + direction * length], youth: [along * 0.4, 0.9] });
        }
    }
    shoots.retain(|shoot| shoot.ends[0] != shoot.ends[1]);
    shoots.push(Shoot { ends: [Vec2::Y * 0.02, Vec2::Y * (1.0 - 1.4 * margin)], youth: [0.0, 0.9] });
    shoots
}

/// The short shoots that grow from both sides of `parent`.
fn shootlets(dice: &mut Dice, parent: &Shoot) -> Vec<Shoot> {
    let [start, end] = parent.ends;
    let count = (start.distance(end) / 0.04) as usize;
    let grow = |(index, along): (usize, f32)| {
        let base = start.lerp(end, along * 0.85);
        let turn = Vec2::from_angle(dice.between(0.55, 0.8) * if index % 2 == 0 { 1.0 } else { -1.0 });
        let direction = turn.rotate((end - start).normalize());
        let length = room(base, direction, 0.025).min(dice.between(0.05, 0.1) * (1.2 - 0.6 * along));
        Shoot {
            ends: [base, base + direction * length],
            youth: [along * 0.4, along * dice.between(0.6, 1.2)],
        }
    };
    shares(count).enumerate().map(grow).filter(|shoot| shoot.ends[0] != shoot.ends[1]).collect()
}

fn paint_needles(canvas: &mut Canvas, dice: &mut Dice, shoot: &Shoot) {
    let [start, end] = shoot.ends;
    let direction = (end - start).normalize();
    canvas.stroke(shoot.ends, [0.007, 0.004], [hex(TWIG), hex(OLD_NEEDLES)]);
    for along in shares((start.distance(end) * 520.0) as usize) {
        let youth = mix(shoot.youth[0], shoot.youth[1], along);
        let colour = hex(OLD_NEEDLES).lerp(hex(NEW_NEEDLES), youth * youth) * dice.between(0.75, 1.25);
        let needle = Vec2::from_angle(dice.spread(1.15)).rotate(direction) * dice.between(0.018, 0.028);
        let base = start.lerp(end, along);
        canvas.stroke([base, base + needle], [0.0028, 0.0014], [colour * 0.7, colour * 1.15]);
    }
}

/// Lumps of snow along the inner part of each shoot; the tips stay green.
fn paint_snow(canvas: &mut Canvas, dice: &mut Dice, shoots: &[Shoot]) {
    for (colour, size) in [(hex(0xb4c0d4), 1.0), (hex(0xe4e8f0), 0.78)] {
        for Shoot { ends: [start, end], .. } in shoots {
            for along in shares((start.distance(*end) * 60.0) as usize) {
                let centre = start.lerp(*end, along * 0.85) + dice.jitter(0.012).truncate();
                let radius = size * mix(0.046, 0.02, along) * dice.between(0.7, 1.1);
                canvas.dot(centre, radius.min(0.6 * kite_half_width(centre.y)), colour);
            }
        }
    }
}

/// A spray of needles, bare or under snow. In one picture the two would mix in distant mips.
pub fn fir_spray(snowy: bool) -> RgbaImage {
    let (mut canvas, dice) = (Canvas::new(512, 512), &mut Dice::named("fir spray"));
    let shoots = side_shoots(dice, 6, 0.03);
    for shoot in &shoots {
        for shootlet in shootlets(dice, shoot) {
            paint_needles(&mut canvas, dice, &shootlet);
        }
        paint_needles(&mut canvas, dice, shoot);
    }
    if snowy {
        paint_snow(&mut canvas, dice, &shoots);
    }
    side_by_side(&[canvas])
}

/// A twig whose leaves are `size` long and vary between two colours.
fn leafy_twig(dice: &mut Dice, size: f32, width: f32, colours: [u32; 2]) -> Canvas {
    let mut canvas = Canvas::new(256, 256);
    for shoot in side_shoots(dice, 4, size * 0.7) {
        canvas.stroke(shoot.ends, [0.004, 0.002], [hex(TWIG); 2]);
    }
    // Leaves are strewn over the whole kite. Set in rows along the shoots, they read as a fern.
    for _ in 0..(1.6 / (size * size)) as usize {
        let base = Vec2::new(dice.spread(0.5), dice.between(0.1, 1.0));
        let (direction, length) = (leaning(dice.spread(1.6)), size * dice.between(0.75, 1.15));
        let colour = hex(colours[0]).lerp(hex(colours[1]), dice.unit());
        if room(base, direction, 0.02) > length {
            canvas.leaf(base, direction * length, width, colour);
        }
    }
    canvas
}

/// Two frames: green, then turning gold.
pub fn birch_twigs() -> RgbaImage {
    let dice = &mut Dice::named("birch twig");
    side_by_side(&[[0x426a26, 0x82a040], [0x84801c, 0xd8ac34]].map(|hues| leafy_twig(dice, 0.08, 0.8, hues)))
}

/// Three frames: green alder, grey willow, and alpine rose in flower.
pub fn bush_twigs() -> RgbaImage {
    let dice = &mut Dice::named("bush twig");
    let mut rose = leafy_twig(dice, 0.13, 0.5, [0x35582a, 0x648838]);
    for centre in [Vec2::new(0.0, 0.8), Vec2::new(-0.22, 0.5), Vec2::new(0.2, 0.54)] {
        for _ in 0..22 {
            let colour = hex(0xc82860).lerp(hex(0xf878a4), dice.unit());
            rose.leaf(centre, leaning(dice.angle()) * dice.between(0.05, 0.09), 0.7, colour);
        }
    }
    let alder = leafy_twig(dice, 0.13, 0.8, [0x365c26, 0x6c9038]);
    side_by_side(&[alder, leafy_twig(dice, 0.15, 0.38, [0x4c6840, 0x849c68]), rose])
}

/// A round patch of fallen needles and cones that thins towards its edge.
pub fn needle_litter() -> RgbaImage {
    let (mut canvas, dice) = (Canvas::new(256, 256), &mut Dice::named("litter"));
    for piece in 0..2600 {
        let base = Vec2::Y * 0.5 + leaning(dice.angle()) * 0.44 * dice.unit();
        let colour = hex(0x4c3820).lerp(hex(0x94703c), dice.unit());
        let (radius, colour) = if piece % 200 == 199 { (0.011, colour * 0.6) } else { (0.003, colour) };
        canvas.stroke([base, base + leaning(dice.angle()) * 0.04], [radius, radius * 0.7], [colour; 2]);
    }
    side_by_side(&[canvas])
}
