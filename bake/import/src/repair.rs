//! Brings a primitive as a file has it to what [`Primitive`] promises, and to what glTF's validator asks.

use super::limits;
use crate::model::{Attribute, Primitive};
use bake_build::{Error, Result};
use bake_bundle::gltf::Mode;
use bytemuck::{cast_slice, cast_slice_mut};
use glam::Vec3;
use std::collections::BTreeSet;

/// Indices joined as `mode` says, as a list of whole triangles, lines or points.
pub fn as_list(mode: Mode, mut indices: Vec<u32>) -> (Mode, Vec<u32>) {
    // Strips are stitched together with triangles of no area.
    let triangles = |corners: &dyn Fn(usize) -> [u32; 3]| {
        let all = (0..indices.len().saturating_sub(2)).map(corners);
        (Mode::Triangles, all.filter(|&[a, b, c]| a != b && b != c && c != a).flatten().collect())
    };
    match mode {
        Mode::TriangleStrip => triangles(&|i| [indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]]),
        Mode::TriangleFan => triangles(&|i| [indices[i + 1], indices[i + 2], indices[0]]),
        Mode::LineLoop | Mode::LineStrip => {
            if mode == Mode::LineLoop && indices.len() > 1 {
                indices.push(indices[0]);
            }
            (Mode::Lines, indices.windows(2).flatten().copied().collect())
        }
        Mode::Triangles | Mode::Lines => {
            let corners = if mode == Mode::Lines { 2 } else { 3 };
            indices.truncate(indices.len() / corners * corners);
            (mode, indices)
        }
        Mode::Points => (mode, indices),
    }
}

/// Checks `indices` against `vertex_count`, before any C code sees them, and tells whether they use every vertex.
pub fn check_indices(indices: &[u32], vertex_count: usize) -> Result<bool> {
    if let Some(last) = indices.iter().copied().max().filter(|&last| last as usize >= vertex_count) {
        return Err(Error::new(format!("index {last} is beyond its {vertex_count} vertices"))
            .hint("the file is damaged: export or download it again"));
    }
    if indices.len() < vertex_count {
        return Ok(false);
    }
    let mut used = vec![false; vertex_count];
    indices.iter().for_each(|&index| used[index as usize] = true);
    Ok(!used.contains(&false))
}

/// Mends what has one sensible reading, and adds to `notes` what changed.
pub fn values(primitive: &mut Primitive, notes: &mut BTreeSet<String>) -> Result<()> {
    if !all(cast_slice(&primitive.positions), f32::is_finite) {
        return Err(
            Error::new("a position is not a finite number").hint("delete the stray vertex and export again")
        );
    }
    for (name, Attribute { values, .. }) in &mut primitive.attributes {
        if !all(values, f32::is_finite) {
            values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
            notes.insert(format!("values of `{name}` that are not finite numbers became 0"));
        }
        if name == "COLOR_0" {
            if !all(values, |value| (-0.002..=1.002).contains(&value)) {
                notes.insert("vertex colours were clamped to between 0 and 1, as glTF asks".into());
            }
            values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        }
    }
    if normals(primitive) {
        notes.insert("normals of no length were replaced by those of their faces".into());
    }
    tangents(primitive);
    close_gaps(primitive, "TEXCOORD", 2);
    close_gaps(primitive, "COLOR", 4);
    Ok(())
}

/// Without an early exit, so that the loop vectorises.
fn all(values: &[f32], test: impl Fn(f32) -> bool) -> bool {
    values.iter().fold(true, |all, &value| all & test(value))
}

/// True if some had no direction.
fn normals(primitive: &mut Primitive) -> bool {
    let Some(normals) = primitive.attributes.get_mut("NORMAL") else { return false };
    let normals: &mut [Vec3] = cast_slice_mut(&mut normals.values);
    let mut any_lost = false;
    for normal in normals.iter_mut().filter(|normal| (normal.length_squared() - 1.0).abs() > 1e-5) {
        *normal = normal.normalize_or_zero();
        any_lost |= *normal == Vec3::ZERO;
    }
    if any_lost {
        let mut sums = vec![Vec3::ZERO; normals.len()];
        for triangle in
            primitive.indices.as_chunks::<3>().0.iter().filter(|_| primitive.mode == Mode::Triangles)
        {
            let [a, b, c] = triangle.map(|index| primitive.positions[index as usize]);
            triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
        }
        for (normal, sum) in normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == Vec3::ZERO) {
            *normal = sum.normalize_or(Vec3::Y);
        }
    }
    any_lost
}

/// Makes them of unit length, with a sign.
pub fn tangents(primitive: &mut Primitive) {
    // glTF ignores tangents that come without normals.
    let (Some(mut tangents), Some(normals)) = (primitive.attributes.remove("TANGENT"), primitive.normals())
    else {
        return;
    };
    tangents.widen("TANGENT", 4);
    for (tangent, normal) in tangents.values.as_chunks_mut::<4>().0.iter_mut().zip(normals) {
        let direction =
            Vec3::from_slice(tangent).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        *tangent = direction.extend(if tangent[3] < 0.0 { -1.0 } else { 1.0 }).into();
    }
    primitive.attributes.insert("TANGENT".into(), tangents);
}

/// Sets must count from 0 without gaps. They are filled, since materials know a set by its number.
fn close_gaps(primitive: &mut Primitive, kind: &str, width: usize) {
    let sets = primitive.attributes.keys().filter_map(|name| set_of(name, kind));
    for name in (0..sets.max().unwrap_or(0)).map(|set| format!("{kind}_{set}")) {
        let neutral = || Attribute::neutral(&name, width, primitive.positions.len());
        primitive.attributes.entry(name.clone()).or_insert_with(neutral);
    }
}

/// 1 for `TEXCOORD_1` of `kind` `TEXCOORD`.
pub fn set_of(name: &str, kind: &str) -> Option<usize> {
    let digits = name.strip_prefix(kind)?.strip_prefix('_')?;
    digits.parse().ok().filter(|&set: &usize| set < limits::ATTRIBUTES && set.to_string() == digits)
}
