//! The materials that a glTF's meshes use, with their images.

use super::meshes::NO_MATERIAL;
use super::{GltfFile, beside, embedded, label};
use crate::materials::SourceMaterial;
use crate::model::{Home, Image, Pixels, Texture};
use crate::vocabulary;
use bake_build::{Error, Result};
use bake_bundle::gltf::Sampler;
use bake_bundle::{Malformed, item};
use serde_json::Value;
use std::cell::OnceCell;

/// The materials that `used` lists. Images that none of them samples are not opened.
pub fn read(file: &GltfFile, used: Vec<usize>) -> Result<Vec<SourceMaterial>> {
    let images = vec![OnceCell::new(); file.document.images.len()];
    used.into_iter().map(|index| draft(file, index, &images)).collect()
}

/// Whether a material extension still means the same in another file. Its texture slots are renumbered, but any
/// other index would point into its own.
pub fn is_portable(name: &str, content: &Value) -> bool {
    let is_slot = |(key, value): &(&String, &Value)| key.ends_with("Texture") && value["index"].is_u64();
    let holds_no_index =
        content.as_object().is_some_and(|own| !own.iter().filter(|entry| !is_slot(entry)).any(is_index));
    holds_no_index
        && !["KHR_xmp", "KHR_xmp_json_ld", "KHR_techniques_webgl", "NV_materials_mdl"].contains(&name)
}

/// glTF has no type for an index, so it is known by being a whole number under a name for one.
fn is_index((key, value): (&String, &Value)) -> bool {
    const NAMES: &str =
        "index indices id texture image sampler source material mesh node accessor view light";
    match value {
        Value::Object(inner) => inner.iter().any(is_index),
        Value::Array(items) => items.iter().any(|item| is_index((key, item))),
        _ => value.is_u64() && vocabulary::last_said(key, NAMES) == Some(key.len()),
    }
}

fn draft(file: &GltfFile, index: usize, images: &[OnceCell<Result<Image>>]) -> Result<SourceMaterial> {
    if index == NO_MATERIAL {
        return Ok(SourceMaterial::named("default"));
    }
    let (mut gltf, mut textures) = (item(&file.document.materials, index, "material")?.clone(), Vec::new());
    gltf.name = gltf.name.filter(|name| !name.is_empty()).or_else(|| Some(format!("material_{index}")));
    gltf.extensions.retain(|name, content| is_portable(name, content));
    gltf.visit_textures(|_, slot| {
        textures.push(texture(file, slot.index, images));
        slot.index = textures.len() - 1;
        Ok::<_, Error>(())
    })?;
    Ok(SourceMaterial { gltf, textures })
}

fn texture(file: &GltfFile, index: usize, images: &[OnceCell<Result<Image>>]) -> Result<Texture> {
    let texture = item(&file.document.textures, index, "texture")?;
    let source = texture.image().ok_or_else(|| {
        Error::new(format!("texture `{}` has no image", label(&texture.name, index)))
            .hint("give the texture its picture, or remove it from the material, and export again")
    })?;
    let image = item(images, source, "image")?.get_or_init(|| image(file, source)).clone()?;
    let sampler = texture.sampler.map(|index| item(&file.document.samplers, index, "sampler")).transpose()?;
    let sampler = sampler.cloned().unwrap_or_default();
    // A filter that glTF does not allow is left to the renderer, as one that is absent.
    let is_plain = |filter: &u32| matches!(filter, 9728 | 9729);
    let mag_filter = sampler.mag_filter.filter(is_plain);
    let min_filter = sampler.min_filter.filter(|filter| is_plain(filter) || (9984..=9987).contains(filter));
    Ok(Texture { image, sampler: Sampler { mag_filter, min_filter, ..sampler } })
}

fn image(file: &GltfFile, index: usize) -> Result<Image> {
    let source = &file.document.images[index];
    let inside = |bytes| {
        let blob = file.context.put_part(bytes, &file.contents)?;
        let home = Some(Home::Model(file.path.into()));
        Ok(Image { home, ..Image::new(format!("image_{index}"), Pixels::Encoded(blob)) })
    };
    let image = match (source.buffer_view, &source.uri) {
        (Some(view), _) => file.data.view(view).map_err(Error::from).and_then(inside),
        (None, Some(uri)) => match embedded(uri) {
            Some(bytes) => bytes.and_then(inside),
            None => beside(file.context, file.path, uri).map(Image::of_file),
        },
        (None, None) => Err(Malformed("it has no data".into()).into()),
    };
    let image = image.map_err(|error| error.item(format!("image `{}`", label(&source.name, index))))?;
    Ok(Image { name: source.name.clone().filter(|name| !name.is_empty()).unwrap_or(image.name), ..image })
}
