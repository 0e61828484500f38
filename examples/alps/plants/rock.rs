//! Boulders: a ball with slabs knocked off, half sunk in the ground.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::dice::Dice;
use crate::maths::{clouds, mix, ramp};
use crate::mesh::{Mesh, Vertex};
use crate::pack::{Material, Pack, Variant};
use crate::paint::surface;

pub fn pack() -> Pack {
    Pack {
        materials: vec![Material::opaque("Granite", surface::granite())],
        variants: vec![
            rock("Boulder_A", Vec3::new(1.9, 1.6, 1.5), 7),
            rock("Boulder_B", Vec3::new(1.2, 1.1, 1.0), 6),
            rock("Slab", Vec3::new(1.7, 0.75, 1.2), 6),
            rock("Stone", Vec3::new(0.35, 0.22, 0.28), 3),
        ],
    }
}

/// Each face of a cube is cut into `steps` squared quads and pressed onto the rock.
fn rock(name: &str, size: Vec3, steps: u16) -> Variant {
    let (mut mesh, dice) = (Mesh::default(), &mut Dice::named(name));
    let cuts: Vec<_> = (0..16).map(|_| dice.jitter(1.0).normalize() / dice.between(0.5, 0.85)).collect();
    let surface = |direction: Vec3| {
        let direction = direction.normalize();
        let shrink = cuts.iter().map(|cut| cut.dot(direction)).fold(1.0, f32::max);
        direction / shrink * size + Vec3::Y * size.y * 0.25
    };
    for face in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let right = face.yzx();
        let up = face.cross(right);
        mesh.sheet(steps, steps, |column, row| {
            let uv = Vec2::new(column.into(), row.into()) / f32::from(steps);
            let direction = face + right * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0);
            let (a, b) = direction.normalize().any_orthonormal_pair();
            let tangent = |along: Vec3| surface(direction + along * 0.05) - surface(direction - along * 0.05);
            let (position, normal) = (surface(direction), tangent(a).cross(tangent(b)).normalize());
            let moss = ramp(0.7, 1.2, normal.y + clouds(position.xz(), 2, 20));
            let damp = mix(0.5, 1.0, ramp(0.0, size.y * 0.5, position.y));
            let colour = Vec3::ONE.lerp(Vec3::new(0.55, 0.68, 0.25), moss) * damp;
            Vertex { position, normal, uv: uv * size.x * 0.6, colour }
        });
    }
    Variant::new(name, [mesh])
}
