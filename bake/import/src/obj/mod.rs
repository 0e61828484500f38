//! Reads Wavefront OBJ.

mod meshes;
mod mtl;
mod parse;

use crate::materials::SourceMaterial;
use crate::model::Mesh;
use crate::scene::{Node, SourceMesh, SourceScene};
use crate::{ImportSettings, Up, limits, phong};
use bake_build::text::decode_legacy;
use bake_build::{Context, Result, SourceFile};
use bake_bundle::Aabb;
use glam::{DAffine3, DVec3};
use std::collections::HashMap;

/// By the start of their names, in metres.
const UNITS: [(&str, f64); 5] =
    [("millimet", 0.001), ("centimet", 0.01), ("inch", 0.0254), ("feet", 0.3048), ("yard", 0.9144)];

/// A node for each object, and the materials that they use.
pub fn read(
    context: &Context,
    file: &SourceFile,
    bytes: &[u8],
    settings: &ImportSettings,
) -> Result<(SourceScene, Vec<SourceMaterial>)> {
    let text = plain_text(bytes);
    let obj = parse::Obj::parse(&text)?;
    let (mut scene, mut groups) = (SourceScene::of_file(file), HashMap::new());
    for object in &obj.objects {
        let (name, parent) = place(object.name, &mut scene.nodes, &mut groups)?;
        let primitives = object.parts.iter().map(|part| meshes::primitive(&obj, part, &mut scene.notes));
        let primitives =
            primitives.collect::<Result<_>>().map_err(|error| error.item(format!("object `{name}`")))?;
        scene.nodes.push(Node {
            name: name.into(),
            parent,
            mesh: Some(scene.meshes.len()),
            ..Node::default()
        });
        scene.meshes.push(SourceMesh::new(name.into(), Mesh { primitives, ..Mesh::default() }));
    }
    limits::check(scene.nodes.len(), limits::NODES, "objects")?;
    if settings.scale.is_none() {
        apply_unit(&text, settings.up, &mut scene);
    }
    let used: Vec<_> = scene.renumber_materials().into_iter().map(|index| obj.materials[index]).collect();
    let materials = mtl::read(context, &file.path, &obj.libraries, &used, &mut scene.notes)?;
    let drafts = phong::convert(context, materials, settings.keep_blend, &mut scene);
    Ok((scene, drafts))
}

/// With one statement on each line.
fn plain_text(bytes: &[u8]) -> String {
    let replaced = |text: String, (from, to): (&str, &str)| match text.contains(&from[..1]) {
        true => text.replace(from, to),
        false => text,
    };
    [("\r\n", "\n"), ("\r", "\n"), ("\\\n", " ")].into_iter().fold(decode_legacy(bytes), replaced)
}

/// A line's keyword, and the rest of it.
fn statement(line: &str) -> (&str, &str) {
    let line = line.trim_ascii();
    let end = line.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(line.len());
    (&line[..end], line[end..].trim_ascii_start())
}

/// Exporters that heed the computer's language write decimal commas.
fn number<T: std::str::FromStr>(word: &str) -> Option<T> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok()
}

/// An object's name and parent. SketchUp lists the groups around it, from the inside: `Mesh1 Trunk Oak Model`.
fn place<'a>(
    name: &'a str,
    nodes: &mut Vec<Node>,
    groups: &mut HashMap<(Option<usize>, &'a str), usize>,
) -> Result<(&'a str, Option<usize>)> {
    let listed = name.strip_suffix(" Model").filter(|_| name.starts_with("Mesh"));
    let Some((own, around)) = listed.map(statement) else { return Ok((name, None)) };
    limits::check(around.split_whitespace().count(), limits::DEPTH, "levels of groups")?;
    let parent = around.split_whitespace().rev().fold(None, |parent, group| {
        Some(*groups.entry((parent, group)).or_insert_with(|| {
            nodes.push(Node { name: group.into(), parent, ..Node::default() });
            nodes.len() - 1
        }))
    });
    Ok((own, parent))
}

/// Maya and SketchUp name the unit in a comment at the top.
fn apply_unit(text: &str, up: Up, scene: &mut SourceScene) {
    let stated = text.lines().take(10).find_map(|line| {
        let unit = line.strip_prefix("# File units = ").or_else(|| line.strip_prefix("# This file uses "))?;
        UNITS.iter().find(|(name, _)| unit.starts_with(name)).map(|&(_, metres)| (statement(unit).0, metres))
    });
    let Some((unit, metres)) = stated else { return };
    let Aabb { min, max } = scene.meshes.iter().map(|mesh| mesh.bounds).collect::<Aabb<DVec3>>();
    let height = if up == Up::Z { max.z - min.z } else { max.y - min.y };
    // Maya says centimetres whatever the artist had in mind, so a size that suits metres better stays.
    if height > 50.0 || height * metres > 0.5 {
        scene.nodes.iter_mut().for_each(|node| node.transform = DAffine3::from_scale(DVec3::splat(metres)));
    } else {
        scene.notes.insert(format!(
            "it says {unit}, but is read as {height:.1} m tall: `scale = {metres}` on its pack believes it"
        ));
    }
}
