//! Whether a material's back faces are drawn, and how they are lit.

use super::{Notes, Subject};
use crate::model::{BackFaces, Part, Primitive};
use bake_bundle::gltf::AlphaMode;
use glam::Vec3Swizzles;

/// Normals that are on average further than this cosine from their faces were bent by the artist: toward the sky, or
/// around the crown. Smoothing a curved leaf bends them less.
const BENT: f32 = 0.8;

pub fn settle(subject: &mut Subject, notes: &mut Notes) {
    let gltf = &subject.material.gltf;
    // Walls, signs and decals are one-sided on purpose, so what is not cut out must be called a leaf.
    let is_leaves = match gltf.alpha_mode {
        AlphaMode::Mask => subject.mean(|part| part.open) > 0.3,
        _ => subject.mean(|part| part.open.min(part.sheets)) > 0.3 && subject.is_named_foliage(),
    };
    let is_seen_from_below = subject.parts.iter().any(|(_, part)| !lies_on_the_ground(part));
    if is_leaves && is_seen_from_below && !gltf.double_sided && subject.settings.double_sided.is_none() {
        subject.material.gltf.double_sided = true;
        let text = "is on one-sided leaf cards, so it is two-sided (`double_sided = false` on the material leaves it)";
        subject.note(notes, text);
    }
    let is_bent = subject.is_cards()
        && subject.mean(|part| part.open) > 0.3
        && subject.mean(|part| part.alignment) < BENT;
    let judged = match (is_bent, subject.is_plain) {
        (false, _) => BackFaces::Flip,
        (true, false) => BackFaces::Same,
        (true, true) => BackFaces::Copy,
    };
    if subject.material.gltf.double_sided {
        subject.material.back_faces = subject.settings.back_faces.unwrap_or(judged);
    }
}

/// As a patch of fallen leaves does.
fn lies_on_the_ground(part: &Part) -> bool {
    let places = part.samples.iter().map(|sample| sample.position);
    let reach = places.clone().map(|at| at.xz().length()).fold(0.0, f32::max);
    part.level > 0.95 && places.into_iter().all(|at| at.y < 0.1 * reach)
}

/// Whether any of a few triangles has a normal that is far from its face.
pub fn may_be_bent(primitive: &Primitive) -> bool {
    let Some(normals) = primitive.normals() else { return false };
    let triangles = &primitive.indices.as_chunks::<3>().0[..primitive.triangles()];
    triangles.iter().step_by(triangles.len() / 32 + 1).any(|triangle| {
        let [a, b, c] = triangle.map(|vertex| primitive.positions[vertex as usize]);
        (b - a)
            .cross(c - a)
            .try_normalize()
            .is_some_and(|face| face.dot(normals[triangle[0] as usize]).abs() < BENT)
    })
}
