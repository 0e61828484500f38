//! Parses a glTF's JSON, and decides whether bake may read it.

use crate::{names, specular};
use bake_build::{Error, Result};
use bake_bundle::gltf::{Document, extension};
use bake_bundle::{Malformed, glb};
use bytes::Bytes;
use serde_json::Value;

/// Extensions that are read, apart from those of materials.
const READ: &[&str] = &[
    extension::BASISU,
    extension::INSTANCING,
    extension::MATERIAL_VARIANTS,
    extension::MESHOPT,
    extension::QUANTIZATION,
    extension::TEXTURE_TRANSFORM,
    super::draco::EXTENSION,
    specular::EXTENSION,
    "EXT_texture_webp",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
];
/// The `KHR_materials_` extensions that are known to hold nothing but factors and textures.
const MATERIALS: &[&str] = &[
    "anisotropy",
    "clearcoat",
    "diffuse_transmission",
    "dispersion",
    "emissive_strength",
    "ior",
    "iridescence",
    "sheen",
    "specular",
    "transmission",
    "unlit",
    "volume",
];
/// Extensions that say nothing about meshes or materials, so that even a file that requires them can be read.
const IRRELEVANT: &[&str] = &["KHR_lights_punctual", "EXT_lights_image_based", "KHR_animation_pointer"];

/// The document, and a GLB's binary chunk.
pub fn parse(bytes: &Bytes) -> Result<(Document, Option<Bytes>)> {
    let (json, binary) = glb::split(bytes)?;
    let strict = std::str::from_utf8(&json).ok().and_then(|text| serde_json::from_str(text).ok());
    let document: Document = strict.map_or_else(|| parse_leniently(&json), Ok)?;
    check_version(&document.asset.version)?;
    match &document.asset.min_version {
        Some(version) if version != "2.0" => Err(wrong_version(version)),
        _ => Ok((document, binary)),
    }
}

/// The slow way, which forgives what loaders in JavaScript forgive, and names the item at fault.
fn parse_leniently(json: &[u8]) -> Result<Document> {
    let text = bake_build::text::decode_legacy(json);
    let text = text.trim_end_matches('\0');
    if !text.trim_start().starts_with('{') {
        let cause = if text.is_empty() { "it is empty" } else { "it is not a glTF, GLB, FBX or OBJ file" };
        return Err(Error::new(cause).hint("export the model as glTF 2.0, or download it again"));
    }
    let mut value: Value =
        serde_json::from_str(text).map_err(|cause| Malformed(format!("its JSON: {cause}")))?;
    value["asset"]["version"].as_str().map(check_version).transpose()?;
    normalize(&mut value);
    Ok(serde_path_to_error::deserialize(value).map_err(|cause| Malformed(cause.to_string()))?)
}

/// Drops `null`s, and makes integers of numbers such as `1.0`. serde_json has limited the depth.
fn normalize(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|_, value| !value.is_null());
            object.iter_mut().filter(|(key, _)| *key != "extras").for_each(|(_, value)| normalize(value));
        }
        Value::Array(values) => values.iter_mut().for_each(normalize),
        Value::Number(number) => {
            let whole = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
            whole.into_iter().for_each(|whole| *number = (whole as i64).into());
        }
        _ => {}
    }
}

fn check_version(version: &str) -> Result<()> {
    if version.split('.').next() == Some("2") { Ok(()) } else { Err(wrong_version(version)) }
}

fn wrong_version(version: &str) -> Error {
    Error::new(format!("it needs glTF {version}, and bake reads 2.0")).hint("export it as glTF 2.0")
}

fn is_read(name: &str) -> bool {
    READ.contains(&name) || name.strip_prefix("KHR_materials_").is_some_and(|name| MATERIALS.contains(&name))
}

pub fn check_required_extensions(document: &Document) -> Result<()> {
    let check = |name: &String| match is_read(name) || IRRELEVANT.contains(&name.as_str()) {
        true => Ok(()),
        false => Err(Error::new(format!("it requires the extension `{name}`, which bake does not know"))
            .hint("export it without that extension")),
    };
    Error::gather(document.extensions_required.iter().map(check)).map(drop)
}

/// Notes on what the file holds and the bundle will not.
pub fn left_out(document: &Document) -> Vec<String> {
    let is_carried = |name: &str| {
        let mut uses =
            document.materials.iter().filter_map(|material| material.extensions.get(name)).peekable();
        uses.peek().is_some() && uses.all(|content| super::materials::is_portable(name, content))
    };
    let ignored = document.extensions_used.iter().filter(|name| !is_read(name) && !is_carried(name));
    let mut notes: Vec<_> = ignored.map(|name| format!("the extension `{name}` is left out")).collect();
    let hidden = document.nodes.iter().enumerate().filter(|(_, node)| super::nodes::is_hidden(node));
    let hidden: Vec<_> = hidden.map(|(index, node)| super::label(&node.name, index)).collect();
    if !hidden.is_empty() {
        notes.push(format!(
            "hidden nodes are left out: {}",
            names::listing(hidden.iter().map(String::as_str))
        ));
    }
    if document.scenes.len() > 1 {
        let (shown, count) = (document.scene.unwrap_or(0), document.scenes.len());
        let name =
            document.scenes.get(shown).map(|scene| super::label(&scene.name, shown)).unwrap_or_default();
        notes.push(format!("of its {count} scenes only the default one, `{name}`, is baked"));
    }
    notes
}
