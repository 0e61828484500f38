//! What we compare with: gltfpack on a triangle that wears the image, or else the library that it uses.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use bake_texture::{Alpha, Kind, RgbaImage, Settings};
use basis_universal::{BasisTextureFormat, ColorSpace, Compressor, CompressorParams};
use cpu_time::ProcessTime;
use serde_json::{Value, json};
use wait4::Wait4;

use crate::Result;
use crate::measure::Figures;

#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    Gltfpack,
    Library,
}

impl Baseline {
    /// gltfpack, if there is one that can compress textures.
    pub fn find() -> Self {
        let probe = bake_texture::encode_png(&RgbaImage::new(4, 4));
        if gltfpack(&probe, "png", &Settings::default()).is_ok() { Self::Gltfpack } else { Self::Library }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gltfpack => "gltfpack -cc -tu",
            Self::Library => {
                "basis-universal at UASTC level 1 under Zstandard 9, as no gltfpack compresses textures here"
            }
        }
    }

    pub fn figures(self, image: &Path, settings: &Settings, cache: Option<&Path>) -> Result<Figures> {
        let name = image.file_name().unwrap_or_default();
        let kept = cache.map(|cache| cache.join(name).with_added_extension(format!("{self:?}.json")));
        if let Some(json) = kept.as_ref().and_then(|kept| fs::read(kept).ok()) {
            return Ok(serde_json::from_slice(&json)?);
        }
        let source = fs::read(image)?;
        let figures = match self {
            Self::Gltfpack => {
                let (ktx2, seconds) =
                    gltfpack(&source, &image.extension().unwrap_or_default().to_string_lossy(), settings)?;
                Figures::new(&source, &ktx2, seconds, settings)?
            }
            Self::Library => library(&source, settings)?,
        };
        if let Some((cache, kept)) = cache.zip(kept) {
            fs::create_dir_all(cache)?;
            fs::write(kept, serde_json::to_vec(&figures)?)?;
        }
        Ok(figures)
    }
}

fn library(source: &[u8], settings: &Settings) -> Result<Figures> {
    let start = ProcessTime::now();
    let image = bake_texture::decode(source)?;
    let space = || if settings.kind == Kind::Color { ColorSpace::Srgb } else { ColorSpace::Linear };
    let mut params = CompressorParams::new();
    params.set_basis_format(BasisTextureFormat::UASTC4x4);
    // SAFETY: `params` is alive. The safe setter would combine the level with the default one.
    unsafe { basis_universal::sys::compressor_params_set_pack_uastc_flags(params.0, 1) };
    params.set_color_space(space());
    params.set_mip_color_space(space());
    params.set_generate_mipmaps(true);
    params.source_image_mut(0).init(&image, image.width(), image.height(), 4);
    let mut compressor = Compressor::new(1);
    // SAFETY: the settings are within their documented ranges, and the image has texels.
    if !unsafe { compressor.init(&params) && compressor.process().is_ok() } {
        return Err("basis-universal refused the image".into());
    }
    let bytes = zstd::bulk::compress(compressor.basis_file(), 9)?.len();
    Ok(Figures {
        bytes,
        ..Figures::new(source, compressor.basis_file(), start.elapsed().as_secs_f64(), settings)?
    })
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
    let run = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("gltfpack: {error}"))?
        .wait4()?;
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
