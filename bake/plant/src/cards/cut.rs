//! Cuts a primitive's cards, once for each layout.

use super::fit::Fit;
use super::layout::{Key, Layout, MOST_TRIANGLES, turn, weights};
use super::{Cutout, outline, pieces};
use crate::raster::{Map, extent};
use bake_import::model::Primitive;
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A card that would keep more of its area stays as it is.
const WORTHWHILE: f32 = 0.95;
/// Fitting one takes about a millisecond. Those with the least area are left.
const MOST_LAYOUTS: usize = 128;
const MOST_ADDED: usize = 6;

/// What a further triangle and its vertex cost, in fragments, on a card of so many pixels. A GPU shades pixels in
/// squares of four, so those along the new edge are shaded twice.
fn price(pixels: f32) -> f32 {
    16.0 + 0.75 * pixels.sqrt()
}

/// The cards of one layout.
#[derive(Default)]
struct Group {
    /// Each one's piece, and its vertices in the layout's order.
    cards: Vec<(usize, Vec<u32>)>,
    /// Square metres.
    area: f32,
}

/// A cut layout.
struct Pattern {
    /// For each vertex: three of the uncut card's, and the weights of the second and third.
    vertices: Vec<([usize; 3], Vec2)>,
    triangles: Vec<[usize; 3]>,
}

/// `primitive` is welded. It gains triangles where they save their price at `pixels_per_metre`. `margin` is the
/// metres that are left around each outline.
pub fn cut(
    mut primitive: Primitive,
    cutout: &Cutout,
    map: &Map,
    pixels_per_metre: f32,
    margin: f32,
) -> Primitive {
    let Some(uvs) = primitive.uvs(cutout.set) else { return primitive };
    let uvs: Vec<_> = uvs.iter().map(|&uv| cutout.transform.transform_point2(uv)).collect();
    let mut pieces = pieces::triangles(&primitive);
    let is_shared = shared_vertices(&primitive.positions, &pieces);

    let mut groups = BTreeMap::<Key, Group>::new();
    let mut has_back = vec![false; pieces.len()];
    for (index, piece) in pieces.iter().enumerate() {
        let front = front(piece, &uvs);
        has_back[index] = front.is_some();
        let piece = front.as_ref().unwrap_or(piece);
        let Some((key, vertices)) = Key::of(piece, &uvs, &is_shared) else { continue };
        let group = groups.entry(key).or_default();
        group.cards.push((index, vertices));
        for [a, b, c] in
            piece.iter().map(|triangle| triangle.map(|vertex| primitive.positions[vertex as usize]))
        {
            group.area += (b - a).cross(c - a).length() / 2.0;
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by(|a, b| b.1.area.total_cmp(&a.1.area));
    groups.truncate(MOST_LAYOUTS);

    let pattern = |(key, group): (Key, Group)| {
        let layout = Layout::new(key)?;
        let area = group.area / group.cards.len() as f32;
        let outline = outline::outline(&layout, map, cutout.least, (margin / area.sqrt()).min(1.0))?;
        let cards: Vec<_> = group.cards.iter().map(|(_, vertices)| &vertices[..]).collect();
        // Half of a card's area shows, in the mean over the directions.
        let pixels = area * pixels_per_metre * pixels_per_metre / 2.0;
        Some((Pattern::new(&layout, &layout.slack(&primitive, &cards), &outline, pixels)?, group))
    };
    let patterns: Vec<_> = groups.into_par_iter().filter_map(pattern).collect();
    if patterns.is_empty() {
        return primitive;
    }
    for (pattern, group) in patterns {
        for (piece, vertices) in group.cards {
            let first = primitive.positions.len();
            for (corners, weights) in &pattern.vertices {
                add_vertex(&mut primitive, corners.map(|corner| vertices[corner] as usize), *weights);
            }
            let front = pattern.triangles.iter().map(|corners| corners.map(|own| (first + own) as u32));
            let back = front.clone().filter(|_| has_back[piece]).map(|[a, b, c]| [a, c, b]);
            pieces[piece] = front.chain(back).collect();
        }
    }
    primitive.subset(pieces.concat().as_flattened())
}

/// One side of a piece that has each of its triangles both ways round.
fn front(piece: &[[u32; 3]], uvs: &[Vec2]) -> Option<Vec<[u32; 3]>> {
    let has_twin =
        |&[a, b, c]: &[u32; 3]| [[a, c, b], [c, b, a], [b, a, c]].iter().any(|twin| piece.contains(twin));
    let turns_left = |triangle: &[u32; 3]| turn(triangle.map(|vertex| uvs[vertex as usize])) > 0.0;
    let front = (piece.len() <= 2 * MOST_TRIANGLES && piece.iter().all(has_twin))
        .then(|| Vec::from_iter(piece.iter().copied().filter(turns_left)));
    front.filter(|front| 2 * front.len() == piece.len())
}

impl Pattern {
    /// `None` if the card, which covers `pixels`, is not worth cutting.
    fn new(layout: &Layout, slack: &[f32], outline: &[Vec2], pixels: f32) -> Option<Self> {
        let mut fit = Fit::new(layout, slack, outline);
        let (whole, least) = (fit.area(), outline::area(outline));
        if least > WORTHWHILE * whole {
            return None;
        }
        fit.shrink();
        // A square around a disc gains little from a fifth corner, and much from a sixth.
        let cost = |fit: &Fit, area: f32| area / whole * pixels + fit.triangles.len() as f32 * price(pixels);
        let mut last = fit.clone();
        for _ in 0..MOST_ADDED {
            let may_pay = cost(&last, least) + price(pixels) < cost(&fit, fit.area());
            let Some(grown) = may_pay.then(|| last.grown()).flatten() else { break };
            last = grown;
            if cost(&last, last.area()) < cost(&fit, fit.area()) {
                fit = last.clone();
            }
        }
        let locate = |(index, &point): (usize, &Vec2)| {
            if layout.points.get(index) == Some(&point) {
                return ([index; 3], Vec2::ZERO);
            }
            let inside = |(_, at): &(_, Vec2)| at.min_element().min(1.0 - at.element_sum());
            let all =
                (0..layout.triangles.len()).map(|i| (layout.triangles[i], weights(layout.corners(i), point)));
            let (corners, at) = all.max_by(|a, b| inside(a).total_cmp(&inside(b))).expect("it has triangles");
            let at = at.max(Vec2::ZERO);
            (corners, at / at.element_sum().max(1.0))
        };
        let vertices = fit.points.iter().enumerate().map(locate).collect();
        (fit.area() <= WORTHWHILE * whole).then_some(Self { vertices, triangles: fit.triangles })
    }
}

/// Adds the vertex that a GPU interpolates between three.
fn add_vertex(primitive: &mut Primitive, corners: [usize; 3], weights: Vec2) {
    let [a, b, c] = corners.map(|corner| primitive.positions[corner]);
    primitive.positions.push(a + (b - a) * weights.x + (c - a) * weights.y);
    for (name, attribute) in &mut primitive.attributes {
        let first = attribute.values.len();
        for component in 0..attribute.width {
            let [a, b, c] = corners.map(|corner| attribute.get(corner)[component]);
            let mixed = a + (b - a) * weights.x + (c - a) * weights.y;
            attribute.values.push(mixed.clamp(a.min(b).min(c), a.max(b).max(c)));
        }
        if ["NORMAL", "TANGENT"].contains(&name.as_str()) {
            let own = Vec3::from_slice(attribute.get(corners[0]));
            let added = &mut attribute.values[first..];
            Vec3::from_slice(added).normalize_or(own).write_to_slice(added);
            added[3..].iter_mut().for_each(|sign| *sign = sign.signum());
        }
    }
}

/// For each vertex, whether another lies in the same place. The back of a card, which fills the same box, is no other.
fn shared_vertices(positions: &[Vec3], pieces: &[Vec<[u32; 3]>]) -> Vec<bool> {
    let (mut is_shared, mut firsts) = (vec![false; positions.len()], FxHashMap::default());
    for (index, piece) in pieces.iter().enumerate() {
        let bounds = extent(piece.as_flattened().iter().map(|&vertex| positions[vertex as usize]));
        for vertex in piece.as_flattened().iter().map(|&vertex| vertex as usize) {
            let place = (positions[vertex] + 0.0).to_array().map(f32::to_bits);
            let &mut (other, its_piece, its_bounds) = firsts.entry(place).or_insert((vertex, index, bounds));
            if other != vertex && (its_piece == index || its_bounds != bounds) {
                (is_shared[vertex], is_shared[other]) = (true, true);
            }
        }
    }
    is_shared
}
