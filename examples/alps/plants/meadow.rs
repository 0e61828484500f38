//! What covers the ground: tufts of grass, flowers and fallen needles.

use glam::{Vec2, Vec3};

use crate::dice::Dice;
use crate::maths::{GOLDEN_ANGLE, heading, shares};
use crate::mesh::{Frame, Mesh, Vertex};
use crate::pack::{Material, Pack, Variant};
use crate::paint::{foliage, meadow};

pub fn grasses() -> Pack {
    let kinds = [("Grass_Lush", 0.42), ("Grass_Seeding", 0.62), ("Grass_Dry", 0.36)];
    Pack {
        materials: vec![Material::cards("Blades", meadow::grasses())],
        variants: tufts(&kinds, 5, 0.6, |height| Vec2::new(1.1, height)),
    }
}

pub fn flowers() -> Pack {
    let kinds = [("Daisy", 0.55), ("Arnica", 0.52), ("Bellflower", 0.5), ("Lupin", 0.75), ("Fireweed", 0.9)];
    Pack {
        materials: vec![Material::cards("Petals", meadow::flowers())],
        variants: tufts(&kinds, 3, 0.25, Vec2::splat),
    }
}

/// One variant per name and height: `cards` of its frame, standing within `radius`.
fn tufts(kinds: &[(&str, f32)], cards: usize, radius: f32, size: impl Fn(f32) -> Vec2) -> Vec<Variant> {
    let tuft = |(index, &(name, height)): (usize, &(&str, f32))| {
        let (mut mesh, dice) = (Mesh::default(), &mut Dice::named(name));
        let frame = Frame { index, of: kinds.len() };
        for (card, out) in shares(cards).enumerate() {
            let angle = card as f32 * GOLDEN_ANGLE;
            let root = heading(angle) * radius * out.sqrt() - Vec3::Y * 0.03;
            let (facing, size) = (heading(angle + dice.spread(0.6)), size(height) * dice.between(0.85, 1.15));
            let (right, up) = (Vec3::Y.cross(facing), Vec3::Y + facing * dice.between(0.1, 0.45));
            mesh.sheet(1, 1, |column, row| {
                let (u, v) = (f32::from(column), f32::from(row));
                Vertex {
                    position: root + right * (u - 0.5) * size.x + up * v * size.y,
                    // Lit like the ground, a tuft melts into the meadow as it thins out with distance.
                    normal: (Vec3::Y + facing * 0.2).normalize(),
                    uv: frame.uv(u, 1.0 - v),
                    colour: Vec3::splat(0.75 + 0.25 * v),
                }
            });
        }
        mesh.add_backs();
        Variant::new(name, [mesh])
    };
    kinds.iter().enumerate().map(tuft).collect()
}

pub fn litter() -> Pack {
    patch("FallenNeedles", Material::cards("Needles", foliage::needle_litter()))
}

/// One picture that lies on the ground.
pub fn patch(name: &str, material: Material) -> Pack {
    let mut mesh = Mesh::default();
    mesh.sheet(2, 2, |column, row| {
        let uv = Vec2::new(column.into(), row.into()) / 2.0;
        let offset = uv - 0.5;
        // A low mound, so that it clears uneven ground.
        let position = Vec3::new(offset.x * 2.4, 0.09 - 0.1 * offset.length(), -offset.y * 2.4);
        Vertex { position, normal: Vec3::Y, uv, colour: Vec3::ONE }
    });
    Pack { materials: vec![material], variants: vec![Variant::new(name, [mesh])] }
}
