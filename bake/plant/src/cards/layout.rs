//! A card as it lies in its picture. Most of a plant's cards share a few layouts.

use bake_bundle::wind::WEIGHTS_ATTRIBUTE;
use bake_import::model::Primitive;
use glam::{Affine2, Vec2, Vec3};

/// A larger piece has been shaped by its artist.
pub const MOST_TRIANGLES: usize = 32;

/// UVs that differ by less than one over this are the same.
const STEPS: f32 = 4096.0;

/// How far a point of the picture may move on a bent card, as a share of the card's size.
const DRIFT: f32 = 0.015;

/// What cards must share to be cut alike.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    uvs: Vec<[i32; 2]>,
    triangles: Vec<[usize; 3]>,
    /// Whether another surface has a vertex in the same place.
    is_shared: Vec<bool>,
}

/// An edge of a triangle, which lies to its left.
#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [usize; 2],
    pub triangle: usize,
    /// The far corner of the triangle on its other side. None on the rim.
    pub beyond: Option<usize>,
}

pub struct Layout {
    /// In a unit square, and mirrored if need be, so that the triangles turn left.
    pub points: Vec<Vec2>,
    pub to_uv: Affine2,
    pub triangles: Vec<[usize; 3]>,
    pub edges: Vec<Edge>,
    pub is_shared: Vec<bool>,
}

/// Twice the area of a triangle that turns left.
pub fn turn([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a)
}

/// The weights of a triangle's second and third corner at a point.
pub fn weights([a, b, c]: [Vec2; 3], at: Vec2) -> Vec2 {
    Vec2::new(turn([a, at, c]), turn([a, b, at])) / turn([a, b, c])
}

impl Key {
    /// With the piece's vertices, in the key's order. `None` for what is no card.
    pub fn of(piece: &[[u32; 3]], uvs: &[Vec2], is_shared: &[bool]) -> Option<(Self, Vec<u32>)> {
        if piece.len() > MOST_TRIANGLES {
            return None;
        }
        let rounded = |vertex: u32| (uvs[vertex as usize] * STEPS + 0.5).floor().as_ivec2().to_array();
        let mut vertices = piece.as_flattened().to_vec();
        vertices.sort_unstable_by_key(|&vertex| (rounded(vertex), vertex));
        vertices.dedup();
        let local = |triangle: &[u32; 3]| {
            let mut corners =
                triangle.map(|vertex| vertices.iter().take_while(|&&own| own != vertex).count());
            let least = (0..3).min_by_key(|&corner| corners[corner]).unwrap_or(0);
            corners.rotate_left(least);
            corners
        };
        let mut triangles: Vec<_> = piece.iter().map(local).collect();
        triangles.sort_unstable();
        let uvs = vertices.iter().map(|&vertex| rounded(vertex)).collect();
        let is_shared = vertices.iter().map(|&vertex| is_shared[vertex as usize]).collect();
        Some((Self { uvs, triangles, is_shared }, vertices))
    }
}

impl Layout {
    /// `None` if the card repeats its picture, or folds over in it.
    pub fn new(Key { uvs, triangles, is_shared }: Key) -> Option<Self> {
        let uvs: Vec<_> = uvs.into_iter().map(|uv| glam::IVec2::from(uv).as_vec2() / STEPS).collect();
        let [least, most] = [Vec2::min, Vec2::max].map(|pick| uvs.iter().copied().fold(uvs[0], pick));
        let size = most - least;
        if size.min_element() <= 0.0 || size.max_element() > 1.5 || least.abs().max_element() > 1024.0 {
            return None;
        }
        let to_uv = match turn(triangles[0].map(|corner| uvs[corner])) > 0.0 {
            true => Affine2::from_scale_angle_translation(size, 0.0, least),
            false => Affine2::from_scale_angle_translation(size.with_x(-size.x), 0.0, least.with_x(most.x)),
        };
        let points: Vec<_> = uvs.iter().map(|&uv| to_uv.inverse().transform_point2(uv)).collect();
        let sides = triangles.iter().enumerate().flat_map(|(index, &[a, b, c])| {
            [([a, b], c), ([b, c], a), ([c, a], b)].map(|(ends, corner)| (ends, corner, index))
        });
        let edge = |(ends @ [from, to], _, triangle): ([usize; 2], usize, usize)| {
            let beyond = sides.clone().find(|side| side.0 == [to, from]).map(|side| side.1);
            (sides.clone().filter(|side| side.0 == ends).count() == 1).then_some(Edge {
                ends,
                triangle,
                beyond,
            })
        };
        let edges = sides.clone().map(edge).collect::<Option<_>>()?;
        let is_flat = triangles.iter().all(|triangle| turn(triangle.map(|corner| points[corner])) > 1e-4);
        is_flat.then_some(Self { points, to_uv, triangles, edges, is_shared })
    }

    pub fn corners(&self, triangle: usize) -> [Vec2; 3] {
        self.triangles[triangle].map(|corner| self.points[corner])
    }

    /// The unit vector that points out of an edge's triangle, and how far along it the edge lies.
    pub fn line(&self, edge: &Edge) -> (Vec2, f32) {
        let [from, to] = edge.ends.map(|end| self.points[end]);
        let normal = (from - to).perp().normalize();
        (normal, normal.dot(from))
    }

    /// Whether the whole card lies on one side of an edge.
    pub fn is_convex_at(&self, edge: &Edge) -> bool {
        let (normal, offset) = self.line(edge);
        self.points.iter().all(|point| normal.dot(*point) <= offset + 2e-3)
    }

    /// For each edge: how far its triangle may reach over it before that shows, on the most bent of `cards`.
    pub fn slack(&self, primitive: &Primitive, cards: &[&[u32]]) -> Vec<f32> {
        let of_edge = |edge: &Edge| {
            let Some(beyond) = edge.beyond else { return 0.0 };
            let ((normal, offset), corners) = (self.line(edge), self.triangles[edge.triangle]);
            let at = weights(self.corners(edge.triangle), self.points[beyond]);
            // How many times its tolerance the far corner is off the triangle's own plane, in any attribute.
            let bend = |card: &&[u32]| {
                let ([a, b, c], far) = (corners.map(|corner| card[corner] as usize), card[beyond] as usize);
                let error = |values: &[f32], width: usize| {
                    let off = (0..width).map(|i| {
                        let [a, b, c, far] = [a, b, c, far].map(|vertex| values[vertex * width + i]);
                        a + (b - a) * at.x + (c - a) * at.y - far
                    });
                    off.map(|off| off * off).sum::<f32>().sqrt()
                };
                let positions = card.iter().map(|&vertex| primitive.positions[vertex as usize]);
                let [least, most] = crate::raster::extent(positions);
                let moved = error(bytemuck::cast_slice::<Vec3, _>(&primitive.positions), 3);
                let others = primitive
                    .attributes
                    .iter()
                    .map(|(name, own)| error(&own.values, own.width) / tolerance(name));
                others.fold(moved / (DRIFT * least.distance(most)), f32::max)
            };
            (normal.dot(self.points[beyond]) - offset) / cards.iter().map(bend).fold(1e-3, f32::max)
        };
        self.edges.iter().map(of_edge).collect()
    }
}

/// How far an attribute may be from what the uncut card has at the same texel.
fn tolerance(name: &str) -> f32 {
    match name.split('_').next() {
        Some("NORMAL" | "TANGENT") => 0.1,
        Some("TEXCOORD") => 1.0 / 512.0,
        _ if name == WEIGHTS_ATTRIBUTE => 0.06,
        _ => 0.03,
    }
}
