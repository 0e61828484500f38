//! Bushes: domes of leafy twigs.

use glam::Vec3;

use crate::dice::Dice;
use crate::maths::{GOLDEN_ANGLE, heading, mix, ramp, shares};
use crate::mesh::{Frame, Mesh, Spray};
use crate::pack::{Material, Pack, Variant};
use crate::paint::foliage;

pub fn pack() -> Pack {
    Pack {
        materials: vec![Material::leaves("Leaves", foliage::bush_twigs())],
        variants: vec![
            bush("Alder_A", 0, 1.5, 2.0),
            bush("Alder_B", 0, 1.1, 1.2),
            bush("Willow", 1, 1.2, 1.4),
            bush("AlpineRose_A", 2, 1.0, 0.85),
            bush("AlpineRose_B", 2, 0.7, 0.7),
        ],
    }
}

fn bush(name: &str, frame: usize, radius: f32, height: f32) -> Variant {
    let (mut mesh, dice) = (Mesh::default(), &mut Dice::named(name));
    let size = Vec3::new(radius, height, radius);
    let shade = |point: Vec3| {
        let light = mix(0.35, 1.0, ramp(0.3, 0.95, (point / size).length()));
        ((point / size).normalize() * 0.7 + Vec3::Y * 0.6, Vec3::splat(light))
    };
    for (index, up) in shares(150).enumerate() {
        let outward = heading(index as f32 * GOLDEN_ANGLE) * (1.0 - up * up).sqrt() + Vec3::Y * up;
        let twig = Spray {
            base: outward * size * dice.between(0.2, 0.72),
            stem: (outward + Vec3::Y * 0.2 + dice.jitter(0.7)).normalize() * (0.25 + 0.3 * radius),
            facing: outward + Vec3::Y * 0.5 + dice.jitter(0.5),
            width: 0.9,
            frame: Frame { index: frame, of: 3 },
        };
        mesh.spray(&twig, shade);
    }
    Variant::new(name, [mesh])
}
