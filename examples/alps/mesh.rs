//! Triangle meshes, and the few shapes that every plant is built from. Metres, Y up.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use crate::paint::canvas::KITE_WAIST;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// Linear; multiplies the texture. Carries occlusion and tint.
    pub colour: Vec3,
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u16; 3]>,
}

/// One of several pictures that stand side by side in a texture.
#[derive(Clone, Copy)]
pub struct Frame {
    pub index: usize,
    pub of: usize,
}

impl Frame {
    pub fn uv(self, u: f32, v: f32) -> Vec2 {
        Vec2::new((self.index as f32 + u) / self.of as f32, v)
    }
}

/// A kite-shaped card, folded along its stem. It fits a twig with little empty area, in two triangles.
pub struct Spray {
    pub base: Vec3,
    /// From the base to the tip.
    pub stem: Vec3,
    /// Roughly where the front looks.
    pub facing: Vec3,
    /// As a share of the length.
    pub width: f32,
    pub frame: Frame,
}

impl Mesh {
    fn next_index(&self) -> u16 {
        self.vertices.len().try_into().expect("a plant has fewer than 65,536 vertices")
    }

    /// Adds a sheet of `columns` x `rows` quads. Its front is where columns run right and rows run up.
    pub fn sheet(&mut self, columns: u16, rows: u16, mut vertex: impl FnMut(u16, u16) -> Vertex) {
        let first = self.next_index();
        for row in 0..=rows {
            for column in 0..=columns {
                self.vertices.push(vertex(column, row));
                if row < rows && column < columns {
                    let low = first + row * (columns + 1) + column;
                    let high = low + columns + 1;
                    self.triangles.extend([[low, low + 1, high + 1], [low, high + 1, high]]);
                }
            }
        }
    }

    /// Adds a trunk or branch through `rings` of centre and radius.
    pub fn tube(&mut self, rings: &[(Vec3, f32)], sides: u16, colour: impl Fn(Vec3) -> Vec3) {
        let last = rings.len() - 1;
        let axis =
            |ring: usize| (rings[(ring + 1).min(last)].0 - rings[ring.saturating_sub(1)].0).normalize();
        let start = axis(0).any_orthonormal_vector();
        // The bark goes round once and is twice as tall as wide.
        let tile_length = (2.0 * TAU * rings[last / 2].1).max(0.8);
        self.sheet(sides, last as u16, |side, ring| {
            let ring = usize::from(ring);
            let (centre, radius) = rings[ring];
            let around = f32::from(side) / f32::from(sides);
            let turn = Quat::from_axis_angle(axis(0), around.fract() * TAU);
            let normal = (Quat::from_rotation_arc(axis(0), axis(ring)) * turn * start).normalize();
            let length: f32 = rings[..=ring].windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum();
            let position = centre + normal * radius;
            Vertex {
                position,
                normal,
                uv: Vec2::new(around, -length / tile_length),
                colour: colour(position),
            }
        });
    }

    /// Adds a card. `shade` gives the normal and colour at a position, so that the crown is lit as one body.
    pub fn spray(&mut self, spray: &Spray, shade: impl Fn(Vec3) -> (Vec3, Vec3)) {
        let across = spray.stem.cross(spray.facing).normalize();
        let front = across.cross(spray.stem).normalize();
        let half_width = 0.5 * spray.width * spray.stem.length();
        let waist = spray.base + spray.stem * KITE_WAIST - front * half_width * 0.4;
        let corners = [
            (spray.base, 0.5, 1.0),
            (waist + across * half_width, 1.0, 1.0 - KITE_WAIST),
            (spray.base + spray.stem, 0.5, 0.0),
            (waist - across * half_width, 0.0, 1.0 - KITE_WAIST),
        ];
        let first = self.next_index();
        self.vertices.extend(corners.map(|(position, u, v)| {
            let (crown, colour) = shade(position);
            let normal = (crown + front * 0.45).normalize();
            Vertex { position, normal, uv: spray.frame.uv(u, v), colour }
        }));
        self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }

    /// Gives every triangle a back with the same normals. A double-sided material would flip them,
    /// and half of a meadow would be lit from below.
    pub fn add_backs(&mut self) {
        let backs: Vec<_> = self.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
        self.triangles.extend(backs);
    }
}

/// `segments + 1` rings for [`Mesh::tube`], from a function of the share of the length.
pub fn rings(segments: usize, mut ring: impl FnMut(f32) -> (Vec3, f32)) -> Vec<(Vec3, f32)> {
    (0..=segments).map(|step| ring(step as f32 / segments as f32)).collect()
}

/// The rings of a trunk along `spine`. It flares at the roots and reaches underground, to stand on slopes.
pub fn trunk_rings(spine: impl Fn(f32) -> Vec3, radius: f32, top_radius: f32) -> Vec<(Vec3, f32)> {
    let mut trunk = vec![(spine(0.0) - Vec3::Y * 0.5, radius * 1.7)];
    trunk.extend(rings(9, |step| {
        let up = step * (0.3 + 0.7 * step);
        (spine(up), crate::maths::mix(radius, top_radius, up) * if step == 0.0 { 1.35 } else { 1.0 })
    }));
    trunk
}
