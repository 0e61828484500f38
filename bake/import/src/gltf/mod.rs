//! Reads `.gltf` and `.glb`.

mod document;
mod draco;
mod materials;
mod meshes;
mod nodes;
mod pose;

use super::materials::SourceMaterial;
use super::scene::{Node, SourceScene};
use crate::model::Credit;
use crate::scene::SceneNode;
use bake_build::{Blob, Context, Error, Result, SourceFile};
use bake_bundle::accessor::Data;
use bake_bundle::gltf::{Asset, Buffer, Document};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::collections::BTreeMap;

/// An open glTF file.
struct GltfFile<'a> {
    context: &'a Context<'a>,
    path: &'a str,
    document: &'a Document,
    data: Data<'a>,
    /// The file itself, and those of its buffers.
    contents: Vec<(Blob, Bytes)>,
    /// Their size, which bounds what they may decode to.
    stored_bytes: usize,
}

/// The default scene, and the materials that its meshes use.
pub fn read(
    context: &Context,
    source: &SourceFile,
    bytes: &Bytes,
    freeze: bool,
) -> Result<(SourceScene, Vec<SourceMaterial>)> {
    let (document, binary) = document::parse(bytes)?;
    document::check_required_extensions(&document)?;
    let file = GltfFile::open(context, source, bytes, &document, binary)?;
    let (stored_bytes, credit) = (file.stored_bytes, credit(&source.path, &document.asset));
    let blobs = file.contents.iter().map(|&(blob, _)| blob).collect();
    let mut scene =
        SourceScene { file: source.path.clone(), stored_bytes, blobs, credit, ..SourceScene::default() };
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
pub fn read_nodes(context: &Context, source: &SourceFile) -> Result<Vec<SceneNode>> {
    let bytes = context.read(source.blob)?;
    let (document, binary) = document::parse(&bytes)?;
    let tree = nodes::flatten(&document)?;
    let had_mesh: Vec<bool> = tree.nodes.iter().map(|node| node.mesh.is_some()).collect();
    let nodes = if document.nodes.iter().all(|node| node.extensions.instancing.is_none()) {
        tree.nodes
    } else {
        let file = GltfFile::open(context, source, &bytes, &document, binary)?;
        nodes::expand_instances(&file, tree, &mut Default::default())?
    };
    let boxes: Vec<_> = document.meshes.iter().map(|mesh| nodes::stated_box(&document, mesh)).collect();
    let name = |mesh: &bake_bundle::gltf::Mesh| mesh.name.as_deref().unwrap_or_default().into();
    let names: Vec<std::sync::Arc<str>> = document.meshes.iter().map(name).collect();
    let public = |(index, node): (usize, Node)| SceneNode {
        is_template: node.mesh.is_none() && had_mesh.get(index) == Some(&true),
        mesh_box: node.mesh.and_then(|mesh| boxes.get(mesh).copied()),
        mesh_name: node.mesh.and_then(|mesh| names.get(mesh).cloned()).unwrap_or_default(),
        name: node.name,
        transform: node.transform,
        parent: node.parent,
    };
    Ok(nodes.into_iter().enumerate().map(public).collect())
}

impl<'a> GltfFile<'a> {
    fn open(
        context: &'a Context<'a>,
        SourceFile { path, blob }: &'a SourceFile,
        bytes: &Bytes,
        document: &'a Document,
        mut binary: Option<Bytes>,
    ) -> Result<Self> {
        // Many buffers may name one file.
        let mut files = BTreeMap::from([(*blob, Ok(bytes.clone()))]);
        let mut fetch = |uri| {
            embedded(uri).unwrap_or_else(|| {
                let blob = context.open(&beside(context, path, uri)?)?;
                files.entry(blob).or_insert_with(|| context.read(blob)).clone()
            })
        };
        let load = |(index, buffer): (usize, &'a Buffer)| match &buffer.uri {
            _ if buffer.is_fallback() => Ok(Bytes::new()),
            Some(uri) => fetch(uri).map_err(|error| error.item(format!("buffer {index}"))),
            None => Ok(binary.take().unwrap_or_default()),
        };
        let buffers = document.buffers.iter().enumerate().map(load).collect::<Result<_>>()?;
        let contents: Vec<_> =
            files.into_iter().filter_map(|(blob, bytes)| Some((blob, bytes.ok()?))).collect();
        let stored_bytes = contents.iter().map(|(_, bytes)| bytes.len()).sum();
        Ok(Self { context, path, document, data: Data::new(document, buffers), contents, stored_bytes })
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
fn beside(context: &Context, from: &str, uri: &str) -> Result<String> {
    let decoded = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into());
    // Some exporters escape nothing, so `100%25.png` may be the file's real name.
    let as_written = |error: Error| context.find_beside(from, uri).map_err(|_| error);
    context
        .find_beside(from, &decoded)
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
