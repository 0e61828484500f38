//! Parts a primitive into what is bare and what snow lies on. The edge is geometry, so any loader shows it.

use crate::model::Primitive;
use crate::model::pieces::{Form, Pieces};
use glam::{Vec3, vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// In degrees: the steepest slope that holds the most snow.
const STEEPEST: f32 = 75.0;
/// How far the edge wanders, as a change in the normal's height.
const WANDER: f32 = 0.07;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Snow {
    pub amount: f32,
    /// Whether a sheet is lit as facing up from whichever side is up.
    pub flips_backs: bool,
}

impl Snow {
    /// The bare part and the snowy one, either of which may have no triangle. `index` is the primitive's in the mesh
    /// of `pieces`, whose longest side is `size`.
    pub fn part(
        self,
        primitive: &Primitive,
        is_opaque: bool,
        (pieces, index): (&Pieces, usize),
        size: f32,
    ) -> [Primitive; 2] {
        let (least, normals) = (libm::cosf((STEEPEST * self.amount).to_radians()), primitive.normals());
        let is_sheet = |vertex: u32| {
            let piece = pieces.at(index, vertex);
            piece.form == Form::Sheet || !is_opaque && piece.form == Form::Lump && piece.is_open
        };
        // Above 0 where snow lies.
        let depth = |vertex: u32, normal: Vec3| {
            (if self.flips_backs && is_sheet(vertex) { normal.y.abs() } else { normal.y }) - least
        };
        let triangles = primitive.indices.as_chunks::<3>().0;
        let corners = |&triangle: &[u32; 3]| {
            let places @ [a, b, c] = triangle.map(|vertex| primitive.positions[vertex as usize]);
            let (face, area) = (b - a).cross(c - a).normalize_and_length();
            let own = triangle.map(|vertex| normals.map_or(face, |normals| normals[vertex as usize]));
            // A facet is cut nowhere, for its neighbours would not be.
            let wander = if own[0] == own[1] && own[1] == own[2] { 0.0 } else { WANDER * self.amount.sqrt() };
            ([0, 1, 2].map(|i| depth(triangle[i], own[i]) + wander * waves(places[i] / size)), area)
        };
        let depths: Vec<_> = triangles.iter().map(corners).collect();

        // A card stays whole, since its picture has the patches.
        let mut cards = vec![0.0; pieces.all.len()];
        let card = |triangle: &[u32; 3]| pieces.of_vertices[index][triangle[0] as usize] as usize;
        for (triangle, (depths, area)) in triangles.iter().zip(&depths) {
            cards[card(triangle)] += depths.iter().sum::<f32>() * area;
        }
        let mut cutter =
            Cutter { whole: primitive.clone(), between: BTreeMap::new(), sides: Default::default() };
        for (triangle, &(depths, _)) in triangles.iter().zip(&depths) {
            let is_card = !is_opaque && is_sheet(triangle[0]);
            cutter.add(*triangle, if is_card { [cards[card(triangle)]; 3] } else { depths });
        }
        cutter.sides.map(|indices| cutter.whole.subset(&indices))
    }
}

/// From -2 to 2, a few times across a plant.
fn waves(at: Vec3) -> f32 {
    libm::sinf(at.dot(vec3(17.0, 7.0, 11.0))) + libm::sinf(at.dot(vec3(-13.0, 19.0, 29.0)))
}

struct Cutter {
    /// With the vertices that were added.
    whole: Primitive,
    /// The vertex on each edge that was cut.
    between: BTreeMap<[u32; 2], u32>,
    /// The indices of what is bare, and of what is not.
    sides: [Vec<u32>; 2],
}

impl Cutter {
    fn add(&mut self, triangle: [u32; 3], depths: [f32; 3]) {
        let sides = depths.map(|depth| usize::from(depth > 0.0));
        let is_alone = |&i: &usize| sides[i] != sides[(i + 1) % 3] && sides[i] != sides[(i + 2) % 3];
        let Some(alone) = (0..3).find(is_alone) else { return self.sides[sides[0]].extend(triangle) };
        let [a, b, c] = [0, 1, 2].map(|step| (alone + step) % 3).map(|i| (triangle[i], depths[i]));
        let (ab, ac) = (self.cut([a, b]), self.cut([a, c]));
        self.sides[sides[alone]].extend([a.0, ab, ac]);
        self.sides[1 - sides[alone]].extend([ab, b.0, c.0, ab, c.0, ac]);
    }

    fn cut(&mut self, mut ends: [(u32, f32); 2]) -> u32 {
        // From the bare end, so that both sides of a UV seam get the very same place.
        ends.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ([(from, low), (to, high)], whole) = (ends, &mut self.whole);
        *self.between.entry([from, to]).or_insert_with(|| {
            let (share, from, to) = ((low / (low - high)).clamp(0.02, 0.98), from as usize, to as usize);
            for (name, attribute) in &mut whole.attributes {
                let (a, b) = (attribute.get(from), attribute.get(to));
                let mut mixed = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + (b - a) * share));
                if name == "NORMAL" || name == "TANGENT" {
                    Vec3::from_slice(&mixed).normalize_or(Vec3::from_slice(a)).write_to_slice(&mut mixed);
                    mixed[3..].copy_from_slice(&a[3..]);
                }
                attribute.values.extend(mixed);
            }
            whole.positions.push(whole.positions[from].lerp(whole.positions[to], share));
            whole.positions.len() as u32 - 1
        })
    }
}
