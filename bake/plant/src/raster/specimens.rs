//! Small plants for the tests of everything that renders.

use super::RasterMesh;
use bake_build::{Context, Executor, Sources};
use bake_bundle::gltf::{AlphaMode, TextureInfo};
use bake_import::model::{Attribute, Image, Material, Mesh, Model, Pixels, Primitive, Texture};
use bake_texture::RgbaImage;
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use rand::{RngExt, SeedableRng};
use std::sync::{Arc, LazyLock};

/// One store serves all tests.
pub fn context() -> Context<'static> {
    static SOURCES: LazyLock<Sources> =
        LazyLock::new(|| Sources::new(&std::env::temp_dir(), &std::env::temp_dir()));
    static EXECUTOR: LazyLock<Executor> = LazyLock::new(|| Executor::uncached(&SOURCES));
    EXECUTOR.context()
}

pub fn plain(color: [f64; 3]) -> Material {
    let mut material = Material::default();
    material.gltf.pbr.base_color_factor = Some([color[0], color[1], color[2], 1.0]);
    material.gltf.pbr.metallic_factor = Some(0.0);
    material
}

pub fn textured(picture: &RgbaImage, color: [f64; 3]) -> Material {
    let image = Image::new(
        "leaf".into(),
        Pixels::Encoded(context().put_bytes(bake_texture::encode_png(picture).into()).unwrap()),
    );
    let mut material =
        Material { textures: vec![Texture { image, sampler: Default::default() }], ..plain(color) };
    material.gltf.pbr.base_color_texture = Some(TextureInfo::default());
    material
}

/// A double-sided disc that touches the edges of its card.
pub fn leaf(color: [f64; 3]) -> Material {
    let is_inside = |x: u32, y: u32| vec2(x as f32 - 31.5, y as f32 - 31.5).length() < 32.0;
    let picture =
        RgbaImage::from_fn(64, 64, |x, y| [255, 255, 255, if is_inside(x, y) { 255 } else { 0 }].into());
    let mut material = textured(&picture, color);
    (material.gltf.alpha_mode, material.gltf.double_sided) = (AlphaMode::Mask, true);
    material
}

/// `count` sheets of `across` by `along` quads. `place` gives a sheet's point at a UV.
pub fn sheets(count: u32, [across, along]: [u32; 2], place: impl Fn(usize, Vec2) -> Vec3) -> Primitive {
    let (mut primitive, mut uvs) = (Primitive::default(), Vec::new());
    for sheet in 0..count as usize {
        for (x, y) in (0..=along).flat_map(|y| (0..=across).map(move |x| (x, y))) {
            let (at, uv) =
                (primitive.positions.len() as u32, vec2(x as f32 / across as f32, y as f32 / along as f32));
            if x < across && y < along {
                primitive.indices.extend([0, 1, across + 2, 0, across + 2, across + 1].map(|step| at + step));
            }
            primitive.positions.push(place(sheet, uv));
            uvs.extend(uv.to_array());
        }
    }
    primitive.attributes.insert("TEXCOORD_0".into(), Attribute { width: 2, values: uvs });
    primitive
}

/// An upright tube of 320 triangles.
pub fn trunk(radius: f32, height: f32) -> Primitive {
    sheets(1, [16, 10], |_, uv| {
        Quat::from_rotation_y(uv.x.fract() * std::f32::consts::TAU)
            * vec3(0.0, uv.y * height, radius * (1.0 - 0.4 * uv.y * uv.y))
    })
}

/// Square cards of this `side` that face every way, in a ball.
pub fn crown(count: u32, side: f32, centre: Vec3, radius: f32) -> Primitive {
    let mut random = rand_pcg::Pcg32::seed_from_u64(count.into());
    let mut turn = || Quat::from_array(random.random::<[f32; 4]>().map(|value| value - 0.5)).normalize();
    let depth = |card: u32| libm::cbrtf((card as f32 + 0.5) / count as f32);
    let cards: Vec<_> =
        (0..count).map(|card| (centre + turn() * Vec3::Z * radius * depth(card), turn())).collect();
    let mut crown =
        sheets(count, [1, 1], |card, uv| cards[card].0 + cards[card].1 * ((uv - 0.5) * side).extend(0.0));
    let values = cards.iter().flat_map(|&(_, turn)| (turn * Vec3::Z).to_array().repeat(4)).collect();
    crown.attributes.insert("NORMAL".into(), Attribute { width: 3, values });
    crown
}

pub fn variant(parts: impl IntoIterator<Item = (Primitive, Material)>) -> Model {
    let numbered = parts.into_iter().enumerate();
    let (primitives, materials) =
        numbered.map(|(material, (part, look))| (Primitive { material, ..part }, look)).unzip();
    Model { lods: vec![Arc::new(Mesh { primitives, extras: None })], materials }
}

/// Seven metres tall, of 2,320 triangles.
pub fn tree() -> Model {
    variant([
        (trunk(0.25, 4.0), plain([0.3, 0.15, 0.05])),
        (crown(1000, 0.3, vec3(0.0, 5.0, 0.0), 2.0), leaf([0.1, 0.4, 0.05])),
    ])
}

pub fn scene(variant: &Model, mesh: &Mesh) -> RasterMesh {
    RasterMesh::new(&context(), mesh, &variant.materials).unwrap()
}
