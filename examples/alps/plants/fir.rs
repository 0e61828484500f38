//! Firs: whorls of drooping boughs, each feathered with sprays of needles.

use glam::Vec3;

use crate::dice::Dice;
use crate::maths::{GOLDEN_ANGLE, heading, mix, ramp, shares};
use crate::mesh::{Frame, Mesh, Spray, trunk_rings};
use crate::pack::{Material, Pack, Variant};
use crate::paint::{foliage, surface};

const WHOLE: Frame = Frame { index: 0, of: 1 };
/// The meshes of a crown.
const BARE: usize = 0;
const SNOWY: usize = 1;

#[derive(Clone, Copy)]
struct Fir {
    height: f32,
    /// Where the lowest boughs leave the trunk.
    skirt: f32,
    /// The length of the longest boughs.
    reach: f32,
    whorls: usize,
    snowy: bool,
}

const A: Fir = Fir { height: 19.0, skirt: 2.4, reach: 3.7, whorls: 24, snowy: false };
const B: Fir = Fir { height: 17.0, skirt: 2.8, reach: 3.1, whorls: 22, snowy: false };

pub fn pack() -> Pack {
    let firs = [
        ("Fir_A", A),
        ("Fir_B", B),
        ("SnowFir_A", Fir { snowy: true, ..A }),
        ("SnowFir_B", Fir { snowy: true, ..B }),
    ];
    let variant = |(name, fir): (&str, Fir)| {
        let [bare, snowy] = fir.crown(name);
        Variant::new(
            name,
            [fir.trunk(), bare].into_iter().chain(fir.snowy.then_some(snowy)).collect::<Vec<_>>(),
        )
    };
    Pack {
        materials: vec![
            Material::opaque("Bark", surface::fir_bark()),
            Material::leaves("Needles", foliage::fir_spray(false)),
            Material::leaves("SnowyNeedles", foliage::fir_spray(true)),
        ],
        variants: firs.map(variant).into(),
    }
}

impl Fir {
    /// The crown's radius at height `y`.
    fn radius(&self, y: f32) -> f32 {
        let below_top = ((self.height - y) / (self.height - self.skirt)).clamp(0.0, 1.0);
        0.22 + self.reach * below_top * (1.25 - 0.35 * below_top)
    }

    fn trunk(&self) -> Mesh {
        let mut mesh = Mesh::default();
        let rings = trunk_rings(|up| Vec3::Y * up * (self.height - 0.6), self.height * 0.016, 0.02);
        mesh.tube(&rings, 8, |point| Vec3::splat(mix(1.0, 0.4, ramp(0.5, self.skirt + 1.0, point.y))));
        mesh
    }

    /// The normal of a cone, and a colour that darkens towards the trunk and the ground.
    fn shade(&self, point: Vec3, tint: Vec3) -> (Vec3, Vec3) {
        let outward = point.with_y(0.0);
        let exposure = ramp(0.1, 0.95, outward.length() / self.radius(point.y));
        let exposure = exposure.max(ramp(self.height - 3.0, self.height, point.y));
        let light = mix(0.3, 1.0, exposure) * mix(0.8, 1.0, point.y / self.height);
        (outward.normalize_or_zero() * 0.8 + Vec3::Y * 0.55, tint * light)
    }

    fn crown(&self, name: &str) -> [Mesh; 2] {
        let (mut meshes, dice) = (<[Mesh; 2]>::default(), &mut Dice::named(name));
        let mut angle = 0.0;
        for step in shares(self.whorls) {
            // Whorls close up towards the top, where the boughs are short.
            let up = step * (1.45 - 0.45 * step);
            for _ in 0..if up < 0.75 { 6 } else { 5 } {
                angle += GOLDEN_ANGLE + dice.spread(0.3);
                let y = mix(self.skirt, self.height - 0.9, up) + dice.spread(0.16);
                self.bough(&mut meshes, dice, y, heading(angle));
            }
        }
        for side in [0.0, 2.1, 4.2] {
            let base = Vec3::Y * (self.height - 1.4);
            let leader =
                Spray { base, stem: Vec3::Y * 1.4, facing: heading(side), width: 0.28, frame: WHOLE };
            meshes[BARE].spray(&leader, |point| self.shade(point, Vec3::ONE));
        }
        meshes
    }

    fn bough(&self, meshes: &mut [Mesh; 2], dice: &mut Dice, y: f32, outward: Vec3) {
        let length = self.radius(y) * dice.between(0.72, 1.12);
        // Young boughs reach up. Old ones sag, more so under snow, and lift their tips.
        let age = ramp(self.height, self.height * 0.5, y);
        let slope = mix(0.4, -0.55, age) - if self.snowy { 0.25 } else { 0.0 } + dice.spread(0.1);
        let path = |t: f32| Vec3::Y * (y + length * t * (slope + 0.22 * age * t * t)) + outward * length * t;
        let size = (0.45 + 0.36 * length).min(1.35);
        let tint = Vec3::new(dice.between(0.8, 1.0), dice.between(0.9, 1.0), dice.between(0.8, 1.0));
        let (top, tint) = if self.snowy { (SNOWY, Vec3::splat(tint.y)) } else { (BARE, tint) };
        let mut add = |base, direction: Vec3, facing, width, mesh: usize| {
            let spray = Spray { base, stem: direction.normalize() * size, facing, width, frame: WHOLE };
            meshes[mesh].spray(&spray, |point| self.shade(point, tint));
        };
        // A twig that hangs close in hides the trunk between the whorls.
        if y > self.height * 0.4 {
            add(path(0.0) + outward * 0.1, outward * 0.7 - Vec3::Y, outward, 0.7, top);
        }
        let sideways = outward.cross(Vec3::Y);
        let last = (1.0 - 0.8 * size / length).max(0.0);
        let stations = (last * length / 0.62).round() as usize;
        for station in 0..=stations {
            let t = last * (station as f32 + 0.5) / (stations as f32 + 0.5);
            let (base, forward) = (path(t), (path(t + 0.3) - path(t)).normalize());
            add(base, forward + dice.jitter(0.12), Vec3::Y + dice.jitter(0.3), 0.75, top);
            for side in [-sideways, sideways].into_iter().filter(|_| length > 0.7) {
                let direction = forward + side * dice.between(0.6, 1.0) - Vec3::Y * dice.between(0.15, 0.5);
                add(base, direction, Vec3::Y + side * 0.5 + dice.jitter(0.25), 0.7, top);
            }
            // Hanging twigs give the bough a body when it is seen from the side.
            let hanging = forward * 0.8 - Vec3::Y * mix(0.3, 0.9, age) + dice.jitter(0.2);
            add(base, hanging, sideways * dice.spread(1.0).signum() + outward * 0.5, 0.62, BARE);
        }
    }
}
