//! Cherries in flower, the petals under them, and ferns.

use glam::{Vec2, Vec3};

use super::twigs;
use crate::dice::Dice;
use crate::maths::{GOLDEN_ANGLE, heading, mix, ramp, shares};
use crate::mesh::{Frame, Mesh, Spray, Vertex, rings, trunk_rings};
use crate::pack::{Material, Pack, Variant};
use crate::paint::surface;
use crate::plants::meadow;

pub fn cherries() -> Pack {
    Pack {
        materials: vec![
            Material::opaque("Bark", surface::weathered_wood()),
            Material::leaves("Blossom", twigs::blossom()),
        ],
        variants: vec![
            cherry("Cherry_A", 7.0, 0.25),
            cherry("Cherry_B", 6.0, 0.85),
            cherry("Cherry_C", 5.0, 0.55),
        ],
    }
}

/// A short trunk that forks into spreading limbs. `pink` is the share of the twigs that are.
fn cherry(name: &str, height: f32, pink: f32) -> Variant {
    let dice = &mut Dice::named(name);
    let (mut wood, mut blossom) = (Mesh::default(), Mesh::default());
    let (lean, bark) = (heading(dice.angle()) * 0.25, |_| Vec3::new(0.24, 0.17, 0.16));
    let spine = |up: f32| (Vec3::Y * up + lean * up * up) * height * 0.27;
    wood.tube(&trunk_rings(spine, height * 0.034, height * 0.022), 7, bark);

    let shade = |point: Vec3, dapple: f32| {
        let offset = (point - Vec3::Y * 0.55 * height) / (Vec3::new(0.6, 0.42, 0.6) * height);
        // Deep in a crown, light has passed through many petals.
        let light =
            Vec3::new(0.72, 0.5, 0.6).lerp(Vec3::ONE, ramp(0.3, 1.0, offset.length() + 0.25 * offset.y));
        (offset.normalize() * 0.8 + Vec3::Y * 0.45, light * dapple)
    };
    for (index, spread) in shares(7).enumerate() {
        let outward = heading(index as f32 * GOLDEN_ANGLE + dice.spread(0.3));
        let (reach, rise) = (mix(0.12, 0.52, spread.sqrt()) * height, mix(0.66, 0.26, spread) * height);
        let (base, kink) = (spine(mix(0.97, 0.8, spread)), dice.jitter(0.22));
        let limb = |t: f32| {
            base + outward * reach * t + Vec3::Y * rise * t * (1.5 - 0.5 * t) + kink * libm::sinf(6.0 * t)
        };
        wood.tube(&rings(5, |t| (limb(t), mix(height * 0.018, 0.015, t))), 5, bark);
        for fork in shares(6) {
            let start = limb(mix(0.42, 1.0, fork));
            let way =
                (heading(dice.angle()) + outward * 0.6 + Vec3::Y * dice.between(-0.15, 0.5)).normalize();
            let branch = |t: f32| start + (way * t - Vec3::Y * 0.2 * t * t) * height * 0.2;
            wood.tube(&rings(2, |t| (branch(t), mix(0.028, 0.008, t))), 3, bark);
            for along in shares(13) {
                let twig = Spray {
                    base: branch(mix(0.15, 1.0, along)) + dice.jitter(0.12),
                    stem: (way * 0.5 + dice.jitter(1.0) * Vec3::new(1.0, 0.6, 1.0)).normalize()
                        * dice.between(0.7, 1.05),
                    facing: way * 0.6 + Vec3::Y * 0.5 + dice.jitter(0.9),
                    width: 1.0,
                    frame: Frame { index: dice.chance(pink).into(), of: 2 },
                };
                let dapple = dice.between(0.85, 1.0);
                blossom.spray(&twig, |point| shade(point, dapple));
            }
        }
    }
    Variant::new(name, [wood, blossom])
}

pub fn petals() -> Pack {
    meadow::patch("FallenPetals", Material::cards("Petals", twigs::fallen_petals()))
}

pub fn ferns() -> Pack {
    let (mut mesh, dice) = (Mesh::default(), &mut Dice::named("fern"));
    for (index, out) in shares(11).enumerate() {
        let outward = heading(index as f32 * GOLDEN_ANGLE);
        let (across, length) = (outward.cross(Vec3::Y), dice.between(0.85, 1.15));
        mesh.sheet(1, 3, |column, row| {
            let (u, t) = (f32::from(column), f32::from(row) / 3.0);
            let arch = outward * t * mix(0.45, 0.95, out) + Vec3::Y * t * (mix(1.3, 0.9, out) - 0.6 * t);
            Vertex {
                position: (arch + across * (0.5 - u) * 0.45) * length,
                normal: (Vec3::Y + outward * (t - 0.5)).normalize(),
                uv: Vec2::new(u, 1.0 - t),
                colour: Vec3::splat(mix(0.5, 1.0, t)),
            }
        });
    }
    mesh.add_backs();
    Pack {
        materials: vec![Material::cards("Fronds", twigs::frond())],
        variants: vec![Variant::new("Fern", [mesh])],
    }
}
