//! The materials that an FBX's meshes use, with their pictures.

use super::nodes::Tree;
use crate::model::{Image, Pixels};
use crate::neighbours;
use crate::phong::{PhongMaterial, TextureMap};
use bake_build::sources::paths;
use bake_build::text::decode_legacy;
use bake_build::{Context, Result, SourceFile};
use bake_bundle::gltf::Wrap;
use bytes::Bytes;
use std::collections::HashMap;
use ufbx::{MaterialMap, ShaderType, WrapMode};

/// The materials that `used` lists. Pictures that none of them samples are not looked for.
pub fn read(
    context: &Context,
    (file, bytes): (&SourceFile, &Bytes),
    fbx: &ufbx::Scene,
    tree: &Tree,
    used: &[usize],
) -> Vec<PhongMaterial> {
    // A texture names its UV set, and only a mesh says which number that is.
    let mut meshes = HashMap::new();
    for (_, node, mesh) in tree.meshes() {
        node.materials
            .iter()
            .for_each(|material| _ = meshes.entry(material.element.typed_id).or_insert(mesh));
    }
    let mut pictures = Pictures { context, file, bytes, known: HashMap::new() };
    let read = |&index: &usize| match fbx.materials.get(index) {
        Some(source) => material(source, |map| pictures.map(map, meshes.get(&source.element.typed_id)?)),
        None => PhongMaterial { name: "default".into(), ..PhongMaterial::default() },
    };
    used.iter().map(read).collect()
}

/// ufbx gives every kind of shader the same `pbr` maps. Those of `fbx` are the ones that all exporters write.
fn material(
    source: &ufbx::Material,
    mut map: impl FnMut(&MaterialMap) -> Option<TextureMap>,
) -> PhongMaterial {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let is_phong =
        matches!(source.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong);
    let mut first = |maps: &[&MaterialMap]| maps.iter().find_map(|source| map(source));
    let emission_map = first(&[&pbr.emission_color]);
    let emission = if emission_map.is_some() { Some([1.0; 3]) } else { color(&pbr.emission_color) };
    let is_matt = is_phong
        && (number(&fbx.specular_factor) == Some(0.0) || color(&fbx.specular_color) == Some([0.0; 3]));
    let others = [
        ("specular", &pbr.specular_color),
        ("glossiness", if is_phong { &fbx.specular_exponent } else { &pbr.glossiness }),
        ("metalness", &pbr.metalness),
        ("displacement", &fbx.displacement),
    ];
    let with_strength =
        |map: TextureMap| TextureMap { strength: number(&fbx.bump_factor).filter(|&s| s > 0.0), ..map };
    PhongMaterial {
        name: match &*source.element.name {
            "" => format!("material_{}", source.element.typed_id),
            name => name.into(),
        },
        color: color(&pbr.base_color).or_else(|| color(&fbx.diffuse_color)),
        opacity: opacity(source),
        emission: emission
            .unwrap_or_default()
            .map(|value| value * number(&pbr.emission_factor).unwrap_or(1.0)),
        roughness: number(&pbr.roughness).filter(|_| !is_matt),
        metallic: number(&pbr.metalness).filter(|_| pbr.metalness.texture.is_none()),
        color_map: first(&[&pbr.base_color, &fbx.diffuse_color]),
        opacity_map: first(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
        emission_map,
        roughness_map: if is_phong { None } else { first(&[&pbr.roughness]) },
        normal_map: first(&[&fbx.normal_map]).map(with_strength),
        // The normal slot of 3ds Max's physical material takes heights too.
        bump_map: first(&[&pbr.normal_map, &fbx.bump]),
        other_maps: others.iter().filter(|(_, map)| map.texture.is_some()).map(|&(kind, _)| kind).collect(),
    }
}

/// Exporters split transparency between a factor and a colour in every possible way. Most add the result.
fn opacity(source: &ufbx::Material) -> Option<f64> {
    let stated =
        ufbx::find_prop(&source.element.props, "Opacity").and_then(|prop| rounded(prop.value_vec4.x));
    let product = || {
        let clear = color(&source.fbx.transparency_color).map_or(1.0, |[r, g, b]| (r + g + b) / 3.0);
        rounded(1.0 - number(&source.fbx.transparency_factor)? * clear)
    };
    number(&source.pbr.opacity).or(stated).or_else(product)
}

fn number(map: &MaterialMap) -> Option<f64> {
    rounded(map.value_vec4.x).filter(|_| map.has_value)
}

fn color(map: &MaterialMap) -> Option<[f64; 3]> {
    let red = number(map)?;
    Some(if map.value_components < 3 {
        [red; 3]
    } else {
        [red, rounded(map.value_vec4.y)?, rounded(map.value_vec4.z)?]
    })
}

/// So that 0.8 is not written as 0.800000011920929.
fn rounded(value: f64) -> Option<f64> {
    Some((value * 1e6).round() / 1e6 + 0.0).filter(|&value| (value as f32).is_finite())
}

struct Pictures<'a> {
    context: &'a Context<'a>,
    file: &'a SourceFile,
    bytes: &'a Bytes,
    /// By their paths, and the address of their embedded content.
    known: HashMap<([String; 2], usize), Result<Image>>,
}

impl Pictures<'_> {
    /// Of a layered or computed texture, the first picture stands for the whole.
    fn map(&mut self, map: &MaterialMap, mesh: &ufbx::Mesh) -> Option<TextureMap> {
        let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.first()?;
        let ufbx::Transform { translation, rotation, scale } = texture.uv_transform;
        let wrap = |mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        Some(TextureMap {
            uv_set: mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set).unwrap_or(0),
            scale: [scale.x, scale.y]
                .map(|value| rounded(value).filter(|&value| value != 0.0).unwrap_or(1.0)),
            rotation: rounded(2.0 * libm::atan2(rotation.z, rotation.w)).unwrap_or(0.0),
            offset: [translation.x, translation.y].map(|value| rounded(value).unwrap_or(0.0)),
            wrap: [texture.wrap_u, texture.wrap_v].map(wrap),
            ..TextureMap::new(self.image(texture)?)
        })
    }

    /// `None` if the texture names no picture.
    fn image(&mut self, texture: &ufbx::Texture) -> Option<Result<Image>> {
        let shared = || texture.video.as_ref().map_or(&[][..], |video| &video.content);
        let content = if texture.content.is_empty() { shared() } else { &texture.content };
        let written =
            [&texture.raw_relative_filename, &texture.raw_absolute_filename].map(|path| decode_legacy(path));
        let mut named = written.iter().filter(|path| !matches!(neighbours::file_name(path), "" | "." | ".."));
        let first = named.next();
        if first.is_none() && content.is_empty() {
            return None;
        }
        let (context, file) = (self.context, self.file);
        let open = || match first {
            Some(path) if content.is_empty() => {
                let find = |path: &String| neighbours::picture(context, &file.path, path);
                let renamed = named.find(|other| neighbours::file_name(other) != neighbours::file_name(path));
                find(path)
                    .or_else(|error| renamed.and_then(|path| find(path).ok()).ok_or(error))
                    .map(Image::of_file)
            }
            _ => {
                let blob =
                    context.put_part(Bytes::copy_from_slice(content), &[(file.blob, self.bytes.clone())])?;
                let name =
                    first.map_or(&*texture.element.name, |path| paths::stem(neighbours::file_name(path)));
                Ok(Image::new(name.into(), Pixels::Encoded(blob)))
            }
        };
        Some(self.known.entry((written.clone(), content.as_ptr().addr())).or_insert_with(open).clone())
    }
}
