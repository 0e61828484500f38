//! What a variant's geometry says of its materials and of what it is. It is taken while the mesh is in memory, so
//! that materials and wind are settled without it, and a painted picture imports nothing again.

use super::pieces::{Form, Piece, Pieces};
use super::{Material, Mesh, Primitive};
use bake_build::pod;
use bake_bundle::Aabb;
use bake_bundle::gltf::AlphaMode;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const SAMPLES: usize = 24;
/// Finding the pieces of a larger mesh would show in its bake's time. It is taken to be what its materials say.
const MOST_TRIANGLES: usize = 250_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// For each of the variant's materials.
    pub parts: Vec<Part>,
    /// The width of the lowest tenth of the plant, as a share of that of the whole.
    pub foot_width: f32,
}

/// The triangles of one material. Unless said otherwise, a number is a share of their area.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// Their share of the variant's.
    pub area: f32,
    pub sheets: f32,
    pub tubes: f32,
    pub footing: f32,
    pub thin: f32,
    /// What can be seen from behind, tubes apart.
    pub open: f32,
    /// What faces along an axis, as walls and crates do.
    pub square: f32,
    /// The mean of how far faces look up or down: 1 where all are level.
    pub level: f32,
    /// The mean cosine between the normals and their faces, either way round.
    pub alignment: f32,
    /// How many pieces they belong to.
    pub pieces: u32,
    /// The least and greatest alpha of their vertex colours, if they have any.
    pub vertex_alpha: Option<[f32; 2]>,
    /// Spread evenly over the area.
    #[serde(with = "pod")]
    pub samples: Vec<Sample>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Sample {
    /// The vertex colour.
    pub color: [f32; 4],
    pub position: Vec3,
    /// Into the base colour texture, after its transform.
    pub uv: Vec2,
}

impl Survey {
    /// A material that the full mesh does not use is surveyed in the first LOD that does, and counts for no area.
    pub fn of(lods: &[Arc<Mesh>], materials: &[Arc<Material>]) -> Self {
        let mut survey = Self { parts: vec![Part::default(); materials.len()], foot_width: 1.0 };
        let is_opaque = |material: usize| materials[material].gltf.alpha_mode == AlphaMode::Opaque;
        for (level, mesh) in lods.iter().enumerate() {
            let mut users = vec![Vec::new(); materials.len()];
            for (index, primitive) in mesh.primitives.iter().enumerate() {
                if primitive.triangles() > 0 && survey.parts[primitive.material].samples.is_empty() {
                    users[primitive.material].push(index);
                }
            }
            if users.iter().all(Vec::is_empty) {
                continue;
            }
            let pieces = (mesh.triangles() <= MOST_TRIANGLES).then(|| Pieces::of(mesh, is_opaque));
            for (material, users) in users.iter().enumerate().filter(|(_, users)| !users.is_empty()) {
                let part = Part::of(mesh, users, pieces.as_ref(), &materials[material]);
                survey.parts[material] = Part { area: if level == 0 { part.area } else { 0.0 }, ..part };
            }
            if level == 0 {
                survey.foot_width = foot_width(mesh, pieces.as_ref());
            }
        }
        let whole = survey.parts.iter().map(|part| part.area).sum::<f32>().max(f32::MIN_POSITIVE);
        survey.parts.iter_mut().for_each(|part| part.area /= whole);
        survey
    }
}

impl Part {
    /// `users` are the primitives of `material`. The area is in square metres.
    fn of(mesh: &Mesh, users: &[usize], pieces: Option<&Pieces>, material: &Material) -> Self {
        let is_card = material.gltf.alpha_mode != AlphaMode::Opaque;
        let form = if is_card { Form::Sheet } else { Form::Lump };
        let presumed = Piece { form, is_open: is_card, is_thin: is_card, top: 0.0 };
        // An odd step keeps clear of the two halves of quads.
        let step = (mesh.triangles() / MOST_TRIANGLES * 16) | 1;

        let (mut part, mut ends, mut seen) = (Self::default(), Vec::new(), Vec::new());
        for &index in users {
            let primitive = &mesh.primitives[index];
            let normals = primitive.normals();
            for &triangle in primitive.indices.as_chunks::<3>().0.iter().step_by(step) {
                let [a, b, c] = triangle.map(|vertex| primitive.positions[vertex as usize]);
                let (face, area) = (b - a).cross(c - a).normalize_and_length();
                let piece = pieces.map_or(presumed, |pieces| pieces.at(index, triangle[0]));
                let if_so = |is: bool| if is { area } else { 0.0 };
                part.area += area;
                part.sheets += if_so(piece.form == Form::Sheet);
                part.tubes += if_so(piece.form == Form::Tube);
                part.footing += if_so(piece.form == Form::Footing);
                part.thin += if_so(piece.is_thin);
                part.open += if_so(piece.is_open && matches!(piece.form, Form::Sheet | Form::Lump));
                part.square += if_so(face.abs().max_element() > 0.995);
                part.level += area * face.y.abs();
                let normal = |normals: &[Vec3]| triangle.iter().map(|&vertex| normals[vertex as usize]).sum();
                part.alignment += area * normals.map_or(face, normal).normalize_or(face).dot(face).abs();
                ends.push((part.area, index, triangle));
            }
            seen.extend(
                pieces
                    .iter()
                    .flat_map(|pieces| pieces.of_vertices[index].chunk_by(u32::eq))
                    .map(|run| run[0]),
            );
            if let Some(colors) = primitive.attributes.get("COLOR_0") {
                let alphas = colors
                    .values
                    .chunks_exact(colors.width)
                    .map(|color| color.get(3).copied().unwrap_or(1.0));
                let widen = |[least, most]: [f32; 2], alpha: f32| [least.min(alpha), most.max(alpha)];
                part.vertex_alpha = Some(alphas.fold(part.vertex_alpha.unwrap_or([1.0, 0.0]), widen));
            }
        }
        seen.sort_unstable();
        seen.dedup();
        part.pieces = seen.len() as u32;
        let sample = |number: usize| {
            let at = part.area * (number as f32 + 0.5) / SAMPLES as f32;
            let (_, index, triangle) = ends[ends.partition_point(|end| end.0 < at).min(ends.len() - 1)];
            Sample::of(&mesh.primitives[index], triangle, number, material)
        };
        part.samples = (0..SAMPLES).map(sample).collect();

        let Self { area, sheets, tubes, footing, thin, open, square, level, alignment, .. } = &mut part;
        for sum in [sheets, tubes, footing, thin, open, square, level, alignment] {
            *sum /= area.max(f32::MIN_POSITIVE);
        }
        part
    }

    /// Whether they are leaves, blades or the cards that show them. What is cut out may also be a dome or a ring.
    pub fn is_cards(&self, material: &Material) -> bool {
        self.cards(material) > 0.3
    }

    pub fn cards(&self, material: &Material) -> f32 {
        if material.gltf.alpha_mode == AlphaMode::Opaque { self.sheets } else { self.sheets.max(self.open) }
    }
}

impl Sample {
    /// Each `number` gives another point of the triangle.
    pub(crate) fn of(primitive: &Primitive, triangle: [u32; 3], number: usize, material: &Material) -> Self {
        let spread = (Vec2::new(0.754_877_7, 0.569_840_3) * number as f32 + 0.3).fract();
        let Vec2 { x, y } = if spread.element_sum() > 1.0 { 1.0 - spread } else { spread };
        let mapping = material.gltf.pbr.base_color_texture.as_ref().map(|slot| slot.mapping());
        let (set, transform) = mapping.unwrap_or_default();
        let (uvs, colors) = (primitive.uvs(set), primitive.attributes.get("COLOR_0"));
        let mut sample = Self::zeroed();
        for (vertex, weight) in triangle.map(|vertex| vertex as usize).into_iter().zip([1.0 - x - y, x, y]) {
            sample.position += primitive.positions[vertex] * weight;
            sample.uv += transform.transform_point2(uvs.map_or(Vec2::ZERO, |uvs| uvs[vertex])) * weight;
            let own = colors.map_or(&[][..], |colors| colors.get(vertex));
            for (channel, sum) in sample.color.iter_mut().enumerate() {
                *sum += own.get(channel).unwrap_or(&1.0) * weight;
            }
        }
        sample
    }
}

fn foot_width(mesh: &Mesh, pieces: Option<&Pieces>) -> f32 {
    let plant = mesh.primitives.iter().enumerate().flat_map(|(index, primitive)| {
        let is_plant =
            move |vertex| pieces.is_none_or(|pieces| pieces.at(index, vertex).form != Form::Footing);
        (0..).zip(&primitive.positions).filter_map(move |(vertex, &at)| is_plant(vertex).then_some(at))
    });
    let whole = Aabb::<Vec3>::from_iter(plant.clone()).or_origin();
    let foot = Aabb::<Vec3>::from_iter(plant.filter(|at| at.y <= whole.min.y + 0.1 * whole.size().y));
    foot.or_origin().size().xz().max_element() / whole.size().xz().max_element().max(f32::MIN_POSITIVE)
}
