//! Birches: a bending white trunk, rising limbs, and twigs that hang from them.

use glam::Vec3;

use crate::dice::Dice;
use crate::maths::{GOLDEN_ANGLE, heading, mix, ramp, shares};
use crate::mesh::{Frame, Mesh, Spray, rings, trunk_rings};
use crate::pack::{Material, Pack, Variant};
use crate::paint::{foliage, surface};

pub fn pack() -> Pack {
    Pack {
        materials: vec![
            Material::opaque("Bark", surface::birch_bark()),
            Material::leaves("Leaves", foliage::birch_twigs()),
        ],
        variants: vec![
            birch("Birch_A", 13.0, 0.0),
            birch("Birch_B", 11.0, 0.1),
            birch("Birch_C", 9.0, 0.0),
            birch("Birch_D", 11.5, 0.8),
            birch("Birch_E", 6.5, 0.35),
        ],
    }
}

/// `gold` is the share of the twigs that have turned.
fn birch(name: &str, height: f32, gold: f32) -> Variant {
    let dice = &mut Dice::named(name);
    let (mut wood, mut leaves) = (Mesh::default(), Mesh::default());
    let (lean, bend) = (heading(dice.angle()) * 0.06, heading(dice.angle()) * 0.018);
    let spine = |up: f32| (Vec3::Y * up + lean * up * up + bend * libm::sinf(up * 7.0)) * height * 0.94;
    let bark = |point: Vec3| Vec3::splat(mix(0.35, 1.0, ramp(0.0, 1.2, point.y)));
    wood.tube(&trunk_rings(spine, height * 0.013, 0.012), 7, bark);

    let shade = |point: Vec3, dapple: f32| {
        let offset = (point - spine(0.58)) / (Vec3::new(0.24, 0.42, 0.24) * height);
        let light = mix(0.3, 1.0, ramp(0.3, 1.15, offset.length() + 0.2 * offset.y));
        (offset.normalize() * 0.8 + Vec3::Y * 0.5, Vec3::splat(light * dapple))
    };
    for (index, up) in shares((height * 1.6) as usize + 8).enumerate() {
        let outward = heading(index as f32 * GOLDEN_ANGLE + dice.spread(0.5));
        let length = height * mix(0.27, 0.07, up * up) * dice.between(0.65, 1.1);
        let (base, rise) = (spine(mix(0.26, 0.97, up)), dice.between(1.0, 1.5));
        let limb = |t: f32| base + (outward * t + Vec3::Y * t * (rise - 0.6 * t)) * length;
        wood.tube(&rings(3, |t| (limb(t), mix(length * 0.014, 0.006, t))), 3, |_| Vec3::splat(0.45));
        for along in shares((length * 12.0) as usize + 9) {
            let t = mix(0.3, 1.0, along.sqrt());
            let direction = heading(dice.angle()) * 0.7 + outward * 0.3 + Vec3::Y * dice.between(-1.6, 0.4);
            let twig = Spray {
                base: limb(t) + dice.jitter(0.25),
                stem: direction.normalize() * dice.between(0.85, 1.25),
                facing: outward + Vec3::Y * 0.6 + dice.jitter(0.7),
                width: 0.95,
                frame: Frame { index: dice.chance(gold).into(), of: 2 },
            };
            let dapple = dice.between(0.6, 1.0);
            leaves.spray(&twig, |point| shade(point, dapple));
        }
    }
    Variant::new(name, [wood, leaves])
}
