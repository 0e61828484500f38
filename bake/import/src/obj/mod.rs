//! Reads Wavefront OBJ.

mod mtl;

use super::materials::SourceMaterial;
use super::scene::{Node, SourceMesh, SourceScene};
use super::{limits, repair};
use crate::model::{Attribute, Credit, Mesh, Primitive};
use bake_build::text::decode_legacy;
use bake_build::{Context, Error, Result, SourceFile};
use bake_bundle::gltf::Mode;
use glam::Vec3;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

/// A node for each object, and the materials that they use.
pub fn read(
    context: &Context,
    SourceFile { path, blob }: &SourceFile,
    bytes: &[u8],
) -> Result<(SourceScene, Vec<SourceMaterial>)> {
    let text = decode_legacy(bytes).replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    let Simplified { text, libraries, materials } = simplify(&text);
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let numbers =
        |_: &_| Ok((Vec::new(), (0..materials.len()).map(|index| (index.to_string(), index)).collect()));
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, numbers).map_err(|cause| {
        Error::new(format!("it is not valid OBJ: {cause}")).hint("export it again, as glTF if you can")
    })?;
    limits::check(models.len(), limits::NODES, "objects")?;

    let credit = Credit { file: path.into(), ..Credit::default() };
    let mut scene = SourceScene {
        file: path.into(),
        stored_bytes: bytes.len(),
        blobs: vec![*blob],
        credit,
        ..SourceScene::default()
    };
    // tobj begins a new model at each change of material.
    for object in models.chunk_by(|a, b| a.name == b.name) {
        let (name, mut mesh) = (&object[0].name, Mesh::default());
        for model in object {
            let read = primitives(&model.mesh, &mut scene.notes);
            mesh.primitives.extend(read.map_err(|error| error.item(format!("object `{name}`")))?);
        }
        if !mesh.primitives.is_empty() {
            let name = if name == "unnamed_object" { String::new() } else { name.clone() };
            scene.nodes.push(Node { name: name.clone(), mesh: Some(scene.meshes.len()), ..Node::default() });
            scene.meshes.push(SourceMesh::new(name, mesh));
        }
    }
    let library = mtl::Library::open(context, path, &libraries)?;
    let used = scene.renumber_materials().into_iter();
    let drafts = used.map(|index| library.draft(materials[index], &mut scene.notes)).collect();
    Ok((scene, drafts))
}

/// An OBJ in the plain form that tobj reads rightly.
struct Simplified<'a> {
    text: String,
    libraries: Vec<&'a str>,
    /// Their names, which the text has as numbers: tobj forgets a name that no library defines.
    materials: Vec<&'a str>,
}

fn simplify(source: &str) -> Simplified<'_> {
    let statements = || source.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    // Groups divide an object, unless the file has no other divisions.
    let has_objects = statements().filter(|&(keyword, _)| keyword == "o").nth(1).is_some();
    let (mut text, mut libraries) = (String::from("mtllib numbers\nusemtl 0\n"), Vec::new());
    let (mut materials, mut numbers) = (vec!["default"], HashMap::from([("default", 0)]));
    let (mut object, mut form) = ("", None);
    for (keyword, rest) in statements() {
        let numeric = rest.split('#').next().unwrap_or_default();
        let mut words = numeric.split_whitespace();
        let mut put = |line: std::fmt::Arguments| _ = writeln!(text, "{line}");
        // tobj loses track of UVs and normals that only some corners have, unless those are in another model.
        if let ("f" | "l" | "p", Some(corner)) = (keyword, words.clone().next()) {
            let has = [1, 2].map(|field| corner.split('/').nth(field).is_some_and(|index| !index.is_empty()));
            if form.replace(has) != Some(has) {
                put(format_args!("o {object}"));
            }
        }
        match keyword {
            "mtllib" => libraries.push(rest.trim()),
            "usemtl" => {
                let number = *numbers.entry(rest.trim()).or_insert(materials.len());
                materials.extend((number == materials.len()).then_some(rest.trim()));
                put(format_args!("usemtl {number}"));
            }
            "g" if has_objects => {}
            "o" | "g" => (object, form) = (rest, None),
            // tobj takes a line through three points for a triangle, and skips points.
            "l" => words.clone().zip(words.skip(1)).for_each(|(from, to)| put(format_args!("l {from} {to}"))),
            "p" => words.for_each(|point| put(format_args!("f {point}"))),
            "vt" if words.nth(1).is_none() => put(format_args!("vt {numeric} 0")),
            _ => put(format_args!("{keyword} {numeric}")),
        }
    }
    Simplified { text, libraries, materials }
}

/// One primitive each for the triangles, lines and points that there are.
fn primitives(source: &tobj::Mesh, notes: &mut BTreeSet<String>) -> Result<Vec<Primitive>> {
    let positions: Vec<Vec3> = bytemuck::cast_slice(&source.positions).to_vec();
    let material = source.material_id.unwrap_or(0);
    let mut vertices = Primitive { material, positions, ..Primitive::default() };
    // OBJ counts V from the bottom of a picture, and its vertex colours are sRGB.
    let uvs = source.texcoords.as_chunks().0.iter().flat_map(|&[u, v]| [u, 1.0 - v]).collect();
    let linear = |&color: &f32| bake_texture::srgb::to_linear((color * 255.0 + 0.5) as u8);
    let colors = source.vertex_color.iter().map(linear).collect();
    for (name, width, values) in
        [("NORMAL", 3, source.normals.clone()), ("TEXCOORD_0", 2, uvs), ("COLOR_0", 3, colors)]
    {
        if values.len() == vertices.positions.len() * width {
            vertices.attributes.insert(name.into(), Attribute { width, values });
        } else if !values.is_empty() {
            notes.insert(format!("`{name}` is left out of faces where only some corners have it"));
        }
    }

    let (mut triangles, mut lines, mut points) = (Vec::new(), Vec::new(), Vec::new());
    let mut rest = source.indices.as_slice();
    for &arity in &source.face_arities {
        limits::check(arity as usize, limits::CORNERS, "corners in one face")?;
        match rest.split_off(..arity as usize).unwrap_or_default() {
            point @ ([] | [_]) => points.extend(point),
            line @ [_, _] => lines.extend(line),
            face => triangles.extend(triangulate(face, &vertices.positions)),
        }
    }
    // A mesh of nothing but triangles lists no arities.
    triangles.extend(rest);
    let lists = [(Mode::Triangles, triangles), (Mode::Lines, lines), (Mode::Points, points)];
    let finish = |(mode, indices): (Mode, Vec<u32>)| {
        let mut primitive = Primitive { mode, ..vertices.subset(&indices) };
        repair::values(&mut primitive, notes).map(|()| primitive)
    };
    lists.into_iter().filter(|(_, indices)| !indices.is_empty()).map(finish).collect()
}

/// A fan where that covers the face exactly, and ear clipping where it would not, as in a leaf's outline.
fn triangulate(face: &[u32], positions: &[Vec3]) -> Vec<u32> {
    let fan = || face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]);
    let normal = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|corner| positions[corner as usize].as_dvec3());
        (b - a).cross(c - a)
    };
    let facing: glam::DVec3 = fan().map(normal).sum();
    let Some(facing) = facing.try_normalize().filter(|&facing| fan().any(|t| normal(t).dot(facing) < 0.0))
    else {
        return fan().flatten().collect();
    };
    let axes = <[_; 2]>::from(facing.any_orthonormal_pair());
    let outline = face.iter().map(|&corner| axes.map(|axis| axis.dot(positions[corner as usize].as_dvec3())));
    let mut corners: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(outline, &[], &mut corners);
    let ears = corners.as_chunks::<3>().0.iter().map(|ear| ear.map(|corner| face[corner as usize]));
    ears.flat_map(|[a, b, c]| if normal([a, b, c]).dot(facing) < 0.0 { [a, c, b] } else { [a, b, c] })
        .collect()
}
