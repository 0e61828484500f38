//! Dead trees, from a whole grey skeleton to a stump.

use glam::Vec3;

use crate::dice::Dice;
use crate::maths::{GOLDEN_ANGLE, heading, mix, ramp, shares};
use crate::mesh::{Mesh, rings, trunk_rings};
use crate::pack::{Material, Pack, Variant};
use crate::paint::surface;

pub fn pack() -> Pack {
    Pack {
        materials: vec![Material::opaque("Wood", surface::weathered_wood())],
        variants: vec![
            snag("Snag_A", 14.0, 0.26, 0.1),
            snag("Snag_B", 11.0, 0.22, 0.15),
            snag("Snag_C", 8.0, 0.27, 0.55),
            snag("Snag_D", 4.5, 0.3, 0.7),
            snag("Stump", 1.0, 0.34, 0.9),
        ],
    }
}

/// `broken` is the trunk's radius where it ends, as a share of `radius`.
fn snag(name: &str, height: f32, radius: f32, broken: f32) -> Variant {
    let (mut mesh, dice) = (Mesh::default(), &mut Dice::named(name));
    let lean = heading(dice.angle()) * dice.between(0.02, 0.1);
    let spine = |up: f32| (Vec3::Y + lean * up) * up * height;
    let damp = |point: Vec3| Vec3::new(0.45, 0.5, 0.35).lerp(Vec3::ONE, ramp(0.0, 1.2, point.y));
    let top = radius * broken;
    let mut trunk = trunk_rings(spine, radius, top);
    trunk.push((spine(1.0) + Vec3::Y * top * 0.5, 0.002));
    mesh.tube(&trunk, 7, damp);

    for splinter in 0..5 {
        let base = spine(1.0) + heading(splinter as f32 * GOLDEN_ANGLE) * top * 0.55 - Vec3::Y * top;
        let tip = base + Vec3::Y * top * dice.between(2.0, 4.5);
        mesh.tube(&[(base, top * 0.5), (tip, 0.004)], 3, damp);
    }
    for (index, up) in shares(((height - 1.0) * 2.6) as usize).enumerate() {
        let outward = heading(index as f32 * GOLDEN_ANGLE + dice.spread(0.6));
        let length = mix(2.6, 0.7, up) * dice.between(0.2, 1.0);
        let (base, droop) = (spine(mix(0.25, 0.97, up)), mix(-0.6, 0.1, up));
        let branch = rings(3, |t| {
            let path = (outward + Vec3::Y * (droop + 0.35 * t * t) + dice.jitter(0.07)) * t * length;
            (base + path, mix(0.025 + 0.014 * length, 0.006, t))
        });
        mesh.tube(&branch, 3, damp);
    }
    Variant::new(name, [mesh])
}
