//! Runs gltfpack on a triangle that wears the image.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use bake_texture::{Alpha, Kind, Settings};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::Result;
use crate::measure::Figures;

pub fn figures(image: &Path, settings: &Settings, cache: Option<&Path>) -> Result<Figures> {
    let name = image.file_name().unwrap_or_default();
    let kept = cache.map(|cache| cache.join(name).with_added_extension("json"));
    if let Some(json) = kept.as_ref().and_then(|kept| fs::read(kept).ok()) {
        return Ok(serde_json::from_slice(&json)?);
    }
    let source = fs::read(image)?;
    let (ktx2, seconds) =
        gltfpack(&source, &image.extension().unwrap_or_default().to_string_lossy(), settings)?;
    let figures = Figures::new(&source, &ktx2, seconds, settings)?;
    if let Some((cache, kept)) = cache.zip(kept) {
        fs::create_dir_all(cache)?;
        fs::write(kept, serde_json::to_vec(&figures)?)?;
    }
    Ok(figures)
}

/// The KTX2 file, and the CPU seconds of the whole process.
fn gltfpack(source: &[u8], extension: &str, settings: &Settings) -> Result<(Vec<u8>, f64)> {
    let folder = tempfile::tempdir()?;
    let file = |name: &str| folder.path().join(name);
    let image = format!("image.{extension}");
    fs::write(file(&image), source)?;
    fs::write(file("in.bin"), bytemuck::cast_slice(&[0f32, 0., 0., 1., 0., 0., 0., 1., 0.]))?;
    fs::write(file("in.gltf"), triangle(&image, settings).to_string())?;

    let mut command = Command::new(std::env::var_os("GLTFPACK").unwrap_or("gltfpack".into()));
    command.args(["-cc", "-tu", "-tj", "1", "-i"]).arg(file("in.gltf")).arg("-o").arg(file("out.gltf"));
    let run = command.stdout(Stdio::null()).spawn().map_err(|error| format!("gltfpack: {error}"))?.wait4()?;
    let ktx2 = fs::read(file("image.ktx2"))
        .map_err(|_| "gltfpack wrote no texture: it takes only PNG and JPEG, and needs Basis Universal")?;
    Ok((ktx2, (run.rusage.utime + run.rusage.stime).as_secs_f64()))
}

fn triangle(image: &str, settings: &Settings) -> Value {
    let mut material = match settings.kind {
        Kind::Color => json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
        Kind::Data => json!({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}}),
        Kind::Normal => json!({"normalTexture": {"index": 0}}),
    };
    if settings.alpha != Alpha::Ignored {
        material["alphaMode"] = "MASK".into();
    }
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}],
        "buffers": [{"uri": "in.bin", "byteLength": 36}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": image}],
    })
}
