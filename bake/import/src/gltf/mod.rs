//! Reads `.gltf` and `.glb`.

mod document;
mod draco;
mod materials;
mod meshes;
mod nodes;
mod pose;

use super::materials::Draft;
use super::scene::{Node, Scene};
use crate::SceneNode;
use crate::model::Credit;
use bake_build::sources::{Blob, Sources};
use bake_build::{Error, Result};
use bake_bundle::accessor::Data;
use bake_bundle::gltf::{Asset, Buffer, Document};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::collections::HashMap;

/// An open glTF file.
struct File<'a> {
    sources: &'a Sources,
    path: &'a str,
    document: &'a Document,
    data: Data<'a>,
    /// The size of the file and its buffers, which bounds what they may decode to.
    stored_bytes: usize,
}

/// The default scene, and the materials that its meshes use.
pub fn read(sources: &Sources, path: &str, bytes: &Bytes, freeze: bool) -> Result<(Scene, Vec<Draft>)> {
    let (document, binary) = document::parse(bytes)?;
    document::check_required_extensions(&document)?;
    let file = File::open(sources, path, &document, binary, bytes.len())?;
    let (stored_bytes, credit) = (file.stored_bytes, credit(path, &document.asset));
    let mut scene = Scene { file: path.into(), stored_bytes, credit, ..Scene::default() };
    scene.notes.extend(document::left_out(&document));

    let mut tree = nodes::flatten(&document)?;
    if !freeze {
        pose::refuse_motion(&document, &tree)?;
    }
    let poses = pose::of_nodes(&file, &mut tree)?;
    scene.meshes = meshes::read(&file, &poses, &mut scene.notes)?;
    scene.nodes = nodes::expand_instances(&file, tree, &mut scene.notes)?;
    let drafts = materials::read(&file, scene.renumber_materials())?;
    Ok((scene, drafts))
}

/// The nodes of the default scene. Buffers are opened only if they hold instances.
pub fn read_nodes(sources: &Sources, blob: &Blob) -> Result<Vec<SceneNode>> {
    let bytes = blob.bytes()?;
    let (document, binary) = document::parse(&bytes)?;
    let tree = nodes::flatten(&document)?;
    let had_mesh: Vec<bool> = tree.nodes.iter().map(|node| node.mesh.is_some()).collect();
    let nodes = if document.nodes.iter().all(|node| node.extensions.instancing.is_none()) {
        tree.nodes
    } else {
        let file = File::open(sources, &blob.path, &document, binary, bytes.len())?;
        nodes::expand_instances(&file, tree, &mut Default::default())?
    };
    let boxes: Vec<_> = document.meshes.iter().map(|mesh| nodes::stated_box(&document, mesh)).collect();
    let public = |(index, node): (usize, Node)| SceneNode {
        is_template: node.mesh.is_none() && had_mesh.get(index) == Some(&true),
        mesh_box: node.mesh.and_then(|mesh| boxes.get(mesh).copied()),
        name: node.name,
        transform: node.transform,
        parent: node.parent,
    };
    Ok(nodes.into_iter().enumerate().map(public).collect())
}

impl<'a> File<'a> {
    fn open(
        sources: &'a Sources,
        path: &'a str,
        document: &'a Document,
        mut binary: Option<Bytes>,
        own_bytes: usize,
    ) -> Result<Self> {
        // Many buffers may name one file.
        let mut files = HashMap::new();
        let mut fetch = |uri| {
            embedded(uri).unwrap_or_else(|| {
                let blob = beside(sources, path, uri)?;
                files.entry(blob.hash).or_insert_with(|| blob.bytes()).clone()
            })
        };
        let load = |(index, buffer): (usize, &'a Buffer)| match &buffer.uri {
            _ if buffer.is_fallback() => Ok(Bytes::new()),
            Some(uri) => fetch(uri).map_err(|error| error.item(format!("buffer {index}"))),
            None => Ok(binary.take().unwrap_or_default()),
        };
        let buffers = document.buffers.iter().enumerate().map(load).collect::<Result<_>>()?;
        let stored_bytes = own_bytes + files.values().flatten().map(Bytes::len).sum::<usize>();
        Ok(Self { sources, path, document, data: Data::new(document, buffers), stored_bytes })
    }
}

/// The content of a `data:` URI, or `None` for any other.
fn embedded(uri: &str) -> Option<Result<Bytes>> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    let (header, content) =
        uri.split_once(',').filter(|(header, _)| header.to_lowercase().starts_with("data:"))?;
    let unescaped = || percent_decode_str(content);
    if !header.to_lowercase().ends_with(";base64") {
        return Some(Ok(unescaped().collect()));
    }
    let cleaned = || unescaped().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    let decoded = BASE64.decode(content).or_else(|_| BASE64.decode(cleaned()));
    Some(
        decoded
            .map(Bytes::from)
            .map_err(|cause| bake_bundle::Malformed(format!("its data URI: {cause}")).into()),
    )
}

/// The file that a relative URI names.
fn beside(sources: &Sources, from: &str, uri: &str) -> Result<Blob> {
    let decoded = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into());
    // Some exporters escape nothing, so `100%25.png` may be the file's real name.
    let as_written = |error: Error| sources.open_beside(from, uri).map_err(|_| error);
    sources
        .open_beside(from, &decoded)
        .or_else(|error| if decoded == uri { Err(error) } else { as_written(error) })
}

/// Sketchfab puts title, author, licence and address in the asset's extras.
fn credit(path: &str, asset: &Asset) -> Credit {
    let extra = |key: &str| asset.extras.as_ref()?.get(key).and_then(Value::as_str).map(str::to_owned);
    Credit {
        file: path.into(),
        title: extra("title"),
        author: extra("author"),
        licence: extra("license").or_else(|| extra("licence")),
        copyright: asset.copyright.clone(),
        source: extra("source"),
    }
}

/// An item's name for messages, or its index if it has none.
fn label(name: &Option<String>, index: usize) -> String {
    name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string())
}
