//! What we compare with: gltfpack on a triangle that wears the image, or else the library that it uses.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use bake_texture::{Alpha, Format, Kind, RgbaImage, Settings};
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

    pub fn name(self, format: Format) -> &'static str {
        match (self, format) {
            (Self::Gltfpack, Format::Etc1s) => "gltfpack -cc -tc",
            (Self::Gltfpack, _) => "gltfpack -cc -tu",
            (Self::Library, Format::Etc1s) => "basis-universal at ETC1S quality 192, for want of a gltfpack",
            (Self::Library, _) => {
                "basis-universal at UASTC level 1 under Zstandard 9, for want of a gltfpack"
            }
        }
    }

    pub fn figures(self, image: &Path, settings: &Settings, cache: Option<&Path>) -> Result<Figures> {
        let (source, name) = (fs::read(image)?, image.file_name().unwrap_or_default());
        let kept = cache
            .map(|cache| cache.join(name).with_added_extension(format!("{self:?}-{:?}", settings.format)));
        let run = match (kept.as_deref().and_then(Run::load), self) {
            (Some(run), _) => run,
            (None, Self::Gltfpack) => {
                gltfpack(&source, &image.extension().unwrap_or_default().to_string_lossy(), settings)?
            }
            (None, Self::Library) => library(&source, settings)?,
        };
        if let Some(kept) = kept.filter(|kept| !kept.exists()) {
            run.save(&kept)?;
        }
        Ok(Figures { bytes: run.bytes, ..Figures::new(&source, &run.file, run.seconds, settings)? })
    }
}

/// What a baseline made, its size as a download, and the CPU time that it took.
struct Run {
    file: Vec<u8>,
    bytes: usize,
    seconds: f64,
}

impl Run {
    fn load(path: &Path) -> Option<Self> {
        let (bytes, seconds) =
            serde_json::from_slice(&fs::read(path.with_added_extension("json")).ok()?).ok()?;
        Some(Self { file: fs::read(path).ok()?, bytes, seconds })
    }

    fn save(&self, path: &Path) -> Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path.with_added_extension("json"), json!([self.bytes, self.seconds]).to_string())?;
        Ok(fs::write(path, &self.file)?)
    }
}

fn library(source: &[u8], settings: &Settings) -> Result<Run> {
    let start = ProcessTime::now();
    let image = bake_texture::decode(source)?;
    let space = || if settings.kind == Kind::Color { ColorSpace::Srgb } else { ColorSpace::Linear };
    let mut params = CompressorParams::new();
    let is_etc1s = settings.format == Format::Etc1s;
    params.set_basis_format(if is_etc1s { BasisTextureFormat::ETC1S } else { BasisTextureFormat::UASTC4x4 });
    params.set_etc1s_quality_level(192);
    if is_etc1s && settings.kind == Kind::Normal {
        params.tune_for_normal_maps();
    }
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
    let file = compressor.basis_file().to_vec();
    let bytes = if is_etc1s { file.len() } else { zstd::bulk::compress(&file, 9)?.len() };
    Ok(Run { file, bytes, seconds: start.elapsed().as_secs_f64() })
}

/// The time is that of the whole process.
fn gltfpack(source: &[u8], extension: &str, settings: &Settings) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let file = |name: &str| folder.path().join(name);
    let image = format!("image.{extension}");
    fs::write(file(&image), source)?;
    fs::write(file("in.bin"), bytemuck::cast_slice(&[0f32, 0., 0., 1., 0., 0., 0., 1., 0.]))?;
    fs::write(file("in.gltf"), triangle(&image, settings).to_string())?;

    let mut command = Command::new(std::env::var_os("GLTFPACK").unwrap_or("gltfpack".into()));
    let codec = if settings.format == Format::Etc1s { "-tc" } else { "-tu" };
    command.args(["-cc", codec, "-tj", "1", "-i"]).arg(file("in.gltf")).arg("-o").arg(file("out.gltf"));
    let run = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("gltfpack: {error}"))?
        .wait4()?;
    let ktx2 = fs::read(file("image.ktx2"))
        .map_err(|_| "gltfpack wrote no texture: it takes only PNG and JPEG, and needs Basis Universal")?;
    Ok(Run { bytes: ktx2.len(), file: ktx2, seconds: (run.rusage.utime + run.rusage.stime).as_secs_f64() })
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
