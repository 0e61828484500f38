//! Things that people built: a log hay barn and a rail fence.

use glam::{Vec2, Vec3};

use crate::dice::Dice;
use crate::maths::{mix, shares};
use crate::mesh::{Mesh, Vertex};
use crate::pack::{Material, Pack, Variant};
use crate::paint::surface;

const TARRED: Vec3 = Vec3::new(0.36, 0.21, 0.11);

pub fn pack() -> Pack {
    Pack {
        materials: vec![Material::opaque("Wood", surface::weathered_wood())],
        variants: vec![barn(), fence()],
    }
}

/// A log with closed ends.
fn log(mesh: &mut Mesh, from: Vec3, to: Vec3, radius: f32, colour: Vec3) {
    let end = (to - from).normalize() * 0.02;
    mesh.tube(&[(from - end, 0.002), (from, radius), (to, radius), (to + end, 0.002)], 6, |_| colour);
}

/// The ridge runs along Z, and the door is in the gable that faces +Z.
fn barn() -> Variant {
    const HALF: Vec2 = Vec2::new(2.6, 3.2);
    const EAVES: f32 = 2.8;
    const PITCH: f32 = 0.6;
    const COURSE: f32 = 0.3;
    let (mut mesh, dice) = (Mesh::default(), &mut Dice::named("Barn"));
    let ridge = EAVES + HALF.x * PITCH;
    // The lowest courses are underground, so that the barn can stand on a slope.
    for y in (-3..(ridge / COURSE) as i32).map(|course| course as f32 * COURSE) {
        for side in [-1.0, 1.0] {
            let colour = TARRED * dice.between(0.6, 1.1);
            let mut lay = |from, to| log(&mut mesh, from, to, COURSE * 0.6, colour);
            let reach = ((ridge - y - 0.2) / PITCH).min(HALF.x + dice.between(0.3, 0.45));
            let gable = |x| Vec3::new(x, y, side * HALF.y);
            lay(gable(-reach), gable(reach));
            if y < EAVES - COURSE {
                let wall = |z| Vec3::new(side * HALF.x, y + COURSE / 2.0, z);
                lay(wall(-HALF.y - 0.4), wall(HALF.y + 0.4));
            }
        }
    }
    for across in shares(8) {
        let foot = Vec3::new(mix(-0.7, 0.7, across), -0.6, HALF.y + 0.15);
        log(&mut mesh, foot, foot.with_y(2.2), 0.1, TARRED * dice.between(0.25, 0.45));
    }
    for side in [-1.0, 1.0] {
        let down = Vec3::new(side, -PITCH, 0.0) * (HALF.x + 0.9);
        roof(&mut mesh, dice, Vec3::Y * (ridge + 0.05), down, HALF.y + 0.9);
        for end in [-HALF.y - 0.85, HALF.y + 0.85] {
            let top = Vec3::new(0.0, ridge, end);
            log(&mut mesh, top, top + down, 0.13, Vec3::splat(0.5));
        }
    }
    log(&mut mesh, Vec3::new(0.0, ridge, -HALF.y - 1.0), Vec3::new(0.0, ridge, HALF.y + 1.0), 0.16, TARRED);
    Variant::new("Barn", [mesh])
}

/// Overlapping rows of shingles from the `ridge` along `down`, each with a dark underside.
fn roof(mesh: &mut Mesh, dice: &mut Dice, ridge: Vec3, down: Vec3, half_length: f32) {
    const ROWS: usize = 6;
    let along = Vec3::Z * half_length * -down.x.signum();
    let normal = down.cross(along).normalize();
    for middle in shares(ROWS) {
        for (face, light) in [(1.0, dice.between(0.35, 0.55)), (-1.0, 0.25)] {
            mesh.sheet(1, 1, |column, row| {
                let (u, v) = (mix(-face, face, column.into()), mix(0.6, -0.6, row.into()));
                let lift = normal * (0.08 + 0.1 * v + 0.01 * face);
                Vertex {
                    position: ridge + down * (middle + v / ROWS as f32) + along * u + lift,
                    normal: normal * face,
                    uv: Vec2::new(u + middle * 9.0, v * 0.3 + middle),
                    colour: Vec3::splat(light),
                }
            });
        }
    }
}

/// Six metres of fence along X.
fn fence() -> Variant {
    let (mut mesh, dice) = (Mesh::default(), &mut Dice::named("Fence"));
    for x in [-2.8, 0.0, 2.8] {
        let top = Vec3::new(x, 1.25, 0.0) + dice.jitter(0.07);
        log(&mut mesh, Vec3::new(x, -0.6, 0.0), top, 0.07, Vec3::splat(0.5));
    }
    for y in [0.55, 1.0] {
        for (from, to) in [(-3.1, 0.2), (-0.2, 3.1)] {
            let [from, to] = [from, to].map(|x| Vec3::new(x, y + dice.spread(0.07), 0.1));
            log(&mut mesh, from, to, 0.045, Vec3::splat(0.6));
        }
    }
    Variant::new("Fence", [mesh])
}
