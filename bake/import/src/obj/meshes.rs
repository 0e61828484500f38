//! Makes primitives of an OBJ's faces.

use super::parse::{ABSENT, Obj, Part};
use crate::model::{Attribute, Primitive};
use crate::{phong, polygons, repair};
use bake_build::Result;
use bake_bundle::gltf::Mode;
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub fn primitive(obj: &Obj, part: &Part, notes: &mut BTreeSet<String>) -> Result<Primitive> {
    let (mut corners, mut normals) = (&part.corners[..], part.kind.has_normals.then_some(&obj.normals[..]));
    let wants_smoothing =
        part.kind.mode == Mode::Triangles && part.faces.iter().any(|&(_, group)| group != 0);
    let smoothed = (normals.is_none() && wants_smoothing).then(|| smooth(obj, part));
    if let Some((with_normals, made)) = &smoothed {
        (corners, normals) = (with_normals, Some(&made[..]));
    }

    let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
    let number = |&[position, uv, normal]: &[u32; 3]| {
        let uv = if part.kind.has_uvs { uv } else { ABSENT };
        let vertex = (position, uv, if normals.is_some() { normal } else { ABSENT });
        *numbers.entry(vertex).or_insert_with(|| {
            vertices.push(<[u32; 3]>::from(vertex).map(|index| index as usize));
            vertices.len() as u32 - 1
        })
    };
    let mut indices: Vec<u32> = corners.iter().map(number).collect();
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| obj.positions[vertex[0]]).collect();
    if part.kind.mode == Mode::Triangles {
        let mut triangles = Vec::with_capacity(indices.len());
        faces(part, &indices).for_each(|(face, _)| polygons::triangulate(face, &positions, &mut triangles));
        indices = triangles;
    }

    let (material, mode) = (part.kind.material, part.kind.mode);
    let mut primitive = Primitive { material, mode, positions, ..Primitive::default() };
    let mut add =
        |name: &str, width, values| primitive.attributes.insert(name.into(), Attribute { width, values });
    if let Some(normals) = normals {
        add("NORMAL", 3, vertices.iter().flat_map(|vertex| normals[vertex[2]].to_array()).collect());
    }
    if part.kind.has_uvs {
        add("TEXCOORD_0", 2, vertices.iter().flat_map(|vertex| obj.uvs[vertex[1]].to_array()).collect());
    }
    if !obj.colors.is_empty() {
        let colors = || vertices.iter().map(|vertex| obj.colors[vertex[0]]);
        // An alpha of 0 throughout is padding.
        let has_alpha = colors().any(|color| color.w < 1.0) && colors().any(|color| color.w > 0.0);
        let width = if has_alpha { 4 } else { 3 };
        let linear = colors().map(|color| color.truncate().map(phong::linear).extend(color.w).to_array());
        add("COLOR_0", width, linear.flat_map(|color| color.into_iter().take(width)).collect());
    }
    // Clipping ears passes over corners that lie on a line.
    let mut primitive = match repair::check_indices(&indices, vertices.len())? {
        true => Primitive { indices, ..primitive },
        false => primitive.subset(&indices),
    };
    repair::values(&mut primitive, notes)?;
    Ok(primitive)
}

/// Each face's share of `corners`, and its smoothing group.
fn faces<'a, T>(part: &'a Part, mut corners: &'a [T]) -> impl Iterator<Item = (&'a [T], u32)> {
    part.faces
        .iter()
        .map(move |&(count, group)| (corners.split_off(..count as usize).unwrap_or_default(), group))
}

/// The corners again, with normals. Faces of one smoothing group share those where they meet.
fn smooth(obj: &Obj, part: &Part) -> (Vec<[u32; 3]>, Vec<Vec3>) {
    let (mut corners, mut sums, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    let positions: Vec<u32> = part.corners.iter().map(|corner| corner[0]).collect();
    for ((face, group), (outline, _)) in faces(part, &part.corners).zip(faces(part, &positions)) {
        let normal = polygons::normal(outline, &obj.positions);
        for &[position, uv, _] in face {
            let next = sums.len();
            let number = if group == 0 { next } else { *numbers.entry((position, group)).or_insert(next) };
            sums.resize(next.max(number + 1), DVec3::ZERO);
            sums[number] += normal;
            corners.push([position, uv, number as u32]);
        }
    }
    (corners, sums.iter().map(|sum| sum.normalize_or_zero().as_vec3()).collect())
}
