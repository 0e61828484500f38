//! Decodes the meshes that a scene shows.

use super::pose::Pose;
use super::{GltfFile, draco, label};
use crate::model::{Attribute, Mesh, Primitive};
use crate::scene::SourceMesh;
use crate::{limits, repair};
use bake_build::Result;
use bake_bundle::accessor::Format;
use bake_bundle::gltf::{self, Component, Mode, extension};
use bake_bundle::{Malformed, item};
use rayon::prelude::*;
use serde::Deserialize;
use std::collections::BTreeSet;

/// Stands for the material of a primitive that names none.
pub const NO_MATERIAL: usize = usize::MAX;

type Notes = BTreeSet<String>;

/// One mesh for each pose. Materials are still indices of the document.
pub fn read(file: &GltfFile, poses: &[Pose], notes: &mut Notes) -> Result<Vec<SourceMesh>> {
    check_size(file, poses)?;
    let read = |pose: &Pose| {
        let source = &file.document.meshes[pose.mesh];
        let name = format!("mesh `{}`", label(&source.name, pose.mesh));
        let runs: Vec<_> = source.primitives.chunk_by(shares_vertices).collect();
        let runs: Vec<_> = runs.into_par_iter().map(|run| primitives(file, pose, run)).collect();
        let (mut mesh, mut notes) =
            (Mesh { primitives: Vec::new(), extras: source.extras.clone() }, Vec::new());
        for run in runs {
            let (primitives, more) = run.map_err(|error| error.item(&name))?;
            mesh.primitives.extend(primitives);
            notes.extend(more.iter().map(|note| format!("{name}: {note}")));
        }
        let mut positions =
            source.primitives.iter().filter_map(|primitive| primitive.attributes.get("POSITION"));
        let is_quantized =
            positions.any(|&index| file.document.accessors[index].component_type != Component::F32);
        Ok((
            SourceMesh { is_quantized, ..SourceMesh::new(source.name.clone().unwrap_or_default(), mesh) },
            notes,
        ))
    };
    // Gathered before it is searched, so that the error is the same at any thread count.
    let results: Vec<Result<_>> = poses.par_iter().map(read).collect();
    let (meshes, more): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
    notes.extend(more.into_iter().flatten());
    Ok(meshes)
}

/// Many exporters give all of a mesh's primitives one set of vertices, which is then decoded once.
fn shares_vertices(a: &gltf::Primitive, b: &gltf::Primitive) -> bool {
    let is_plain = |p: &gltf::Primitive| p.indices.is_some() && !p.extensions.contains_key(draco::EXTENSION);
    a.attributes == b.attributes && a.targets == b.targets && is_plain(a) && is_plain(b)
}

/// Holds what the accessors claim against the limits, before any is read.
fn check_size(file: &GltfFile, poses: &[Pose]) -> Result<()> {
    let (mut bytes, limit) = (0usize, limits::decoded_bytes(file.stored_bytes));
    for pose in poses {
        for run in file.document.meshes[pose.mesh].primitives.chunk_by(shares_vertices) {
            limits::check(run[0].attributes.len(), limits::ATTRIBUTES, "vertex attributes")?;
            let targets = run[0].targets.iter().zip(&pose.weights).filter(|&(_, &weight)| weight != 0.0);
            let attributes =
                run[0].attributes.values().chain(targets.flat_map(|(target, _)| target.values()));
            for &index in attributes.chain(run.iter().flat_map(|primitive| &primitive.indices)) {
                let accessor = item(&file.document.accessors, index, "accessor")?;
                bytes = bytes.saturating_add(accessor.count.saturating_mul(4 * accessor.element.width()));
            }
            bytes = bytes.saturating_add(run.len() * size_of::<Primitive>());
            limits::check(bytes, limit, "or more bytes of geometry once decoded")?;
        }
    }
    Ok(())
}

/// The primitives of a `run` that shares its vertices. Those that draw nothing are left out.
fn primitives(file: &GltfFile, pose: &Pose, run: &[gltf::Primitive]) -> Result<(Vec<Primitive>, Notes)> {
    let (mut primitives, mut notes) = (Vec::new(), Notes::new());
    let draco = draco::decode(file, &run[0])?;
    let mut vertices = vertices(file, &run[0], draco.as_ref(), &mut notes)?;
    if vertices.positions.is_empty() {
        return Ok((primitives, ["a primitive without positions is left out".into()].into()));
    }
    pose.apply(file, &run[0].targets, &mut vertices)?;
    for source in run {
        let count = vertices.positions.len();
        let (mode, indices) = match (draco.as_ref().and_then(draco::Decoded::indices), source.indices) {
            (Some(triangles), _) => (Mode::Triangles, triangles),
            (None, Some(accessor)) => repair::as_list(source.mode, file.data.integers(accessor)?),
            (None, None) => repair::as_list(source.mode, (0..count as u32).collect()),
        };
        let mut primitive = match repair::check_indices(&indices, count)? {
            _ if indices.is_empty() => continue,
            true if run.len() == 1 => Primitive { indices, ..std::mem::take(&mut vertices) },
            _ => vertices.subset(&indices),
        };
        primitive.mode = mode;
        primitive.material = source.material.unwrap_or(NO_MATERIAL);
        primitive.alternatives = alternatives(file.document, source)?;
        primitive.extras = source.extras.clone();
        repair::values(&mut primitive, &mut notes)?;
        primitives.push(primitive);
    }
    Ok((primitives, notes))
}

/// A primitive without indices.
fn vertices(
    file: &GltfFile,
    source: &gltf::Primitive,
    draco: Option<&draco::Decoded>,
    notes: &mut Notes,
) -> Result<Primitive> {
    let read = |name: &str, index: usize| -> Result<Attribute> {
        let accessor = &file.document.accessors[index];
        let mut attribute = match draco.map(|draco| draco.attribute(name, accessor)).transpose()?.flatten() {
            Some(attribute) => attribute,
            None => Attribute { width: accessor.element.width(), values: file.data.floats(index)? },
        };
        // Colours of integers can only be normalized, though some exporters forget to say so.
        if name == "COLOR_0" && !accessor.normalized {
            let format = Format { normalized: true, ..Format::of(accessor) };
            attribute.values.iter_mut().for_each(|value| *value = format.normalize(*value));
        }
        Ok(attribute)
    };
    let Some(&index) = source.attributes.get("POSITION") else { return Ok(Primitive::default()) };
    let declared = file.document.accessors[index].count;
    limits::check(declared, limits::VERTICES, "vertices")?;
    let positions = read("POSITION", index)?;
    let count = positions.values.len() / positions.width;
    check_shape("POSITION", &positions, count)?;
    if count != declared {
        notes.insert(format!("its Draco data has {count} vertices where the file says {declared}"));
    }
    let mut vertices = Primitive {
        positions: bytemuck::try_cast_vec(positions.values)
            .unwrap_or_else(|(_, values)| bytemuck::cast_slice(&values).to_vec()),
        ..Primitive::default()
    };
    for (name, &index) in source.attributes.iter().filter(|(name, _)| *name != "POSITION") {
        let attribute = read(name, index)?;
        if attribute.width > 4 {
            notes.insert(format!("`{name}` holds matrices, and is left out"));
        } else if check_shape(name, &attribute, count)? || name.starts_with('_') {
            vertices.attributes.insert(name.clone(), attribute);
        } else {
            notes.insert(format!("`{name}` became `_{name}`, as glTF asks of custom attributes"));
            vertices.attributes.insert(format!("_{name}"), attribute);
        }
    }
    Ok(vertices)
}

/// Checks an attribute's length and width, and tells whether glTF defines it.
fn check_shape(name: &str, &Attribute { width, ref values }: &Attribute, count: usize) -> Result<bool> {
    let is = |kind| repair::set_of(name, kind).is_some();
    let widths = match name {
        "POSITION" | "NORMAL" => Some(3..=3),
        _ if name == "TANGENT" || is("COLOR") => Some(3..=4),
        _ if is("TEXCOORD") => Some(2..=2),
        _ if is("JOINTS") || is("WEIGHTS") => Some(1..=4),
        _ => None,
    };
    if widths.as_ref().is_some_and(|widths| !widths.contains(&width)) {
        return Err(Malformed(format!("`{name}` cannot have {width} components")).into());
    }
    if values.len() != count * width {
        return Err(
            Malformed(format!("`{name}` has {} values for {count} vertices", values.len() / width)).into()
        );
    }
    Ok(widths.is_some())
}

/// The materials of `KHR_materials_variants`, by variant name.
fn alternatives(document: &gltf::Document, primitive: &gltf::Primitive) -> Result<Vec<(String, usize)>> {
    #[derive(Deserialize)]
    struct Mapping {
        material: usize,
        variants: Vec<usize>,
    }
    let Some(own) = primitive.extensions.get(extension::MATERIAL_VARIANTS) else { return Ok(Vec::new()) };
    let damaged = |cause: String| Malformed(format!("{}: {cause}", extension::MATERIAL_VARIANTS));
    let mappings =
        Vec::<Mapping>::deserialize(&own["mappings"]).map_err(|cause| damaged(cause.to_string()))?;
    let mut alternatives = std::collections::BTreeMap::new();
    for Mapping { material, variants } in mappings {
        for index in variants {
            let root = document.extensions.get(extension::MATERIAL_VARIANTS);
            let name = root.and_then(|root| root["variants"][index]["name"].as_str());
            let name = name.ok_or_else(|| damaged(format!("variant {index} does not exist")))?;
            alternatives.entry(name.to_owned()).or_insert(material);
        }
    }
    Ok(alternatives.into_iter().collect())
}
