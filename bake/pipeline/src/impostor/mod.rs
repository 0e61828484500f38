//! Billboards rendered from meshes, on the CPU, so that they are the same on every machine.

mod layout;
mod light;
mod normals;
mod view;

use crate::atlas::outline::{Frame, Mips};
use crate::atlas::{self, Atlas, Tree, material};
use crate::manifest::{self, BillboardLight};
use crate::model::Variant;
use crate::raster::{Camera, Images, Scene};
use crate::sources::Blob;
use crate::steps::{Input, Stage, Step, Steps};
use crate::{Error, Result};
use bake_bundle::billboard::Views;
use bake_bundle::gltf::TextureInfo;
use bake_bundle::index::Picture;
use bake_texture::RgbaImage;
use bytes::Bytes;
use glam::{UVec2, vec2};
use image::GenericImage;
use layout::{Layout, Slot, Span};
use light::{Sky, Sun};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub const STAGE: Stage = Stage { name: "impostor", version: 1 };

const CUTOFF: f32 = 0.5;

/// The keys of a pack that decide its rendered billboards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Settings {
    pub views: u32,
    /// The longest side of a view, in texels.
    pub size: u32,
    pub light: BillboardLight,
    /// The longest side of the atlas.
    pub max_texture: u32,
}

impl Settings {
    pub fn of(pack: &manifest::Pack) -> Self {
        Self {
            views: pack.billboard_views.map_or(8, |views| views.0),
            size: pack.billboard_size.map_or(256, |size| size.0),
            light: pack.billboard_light,
            max_texture: pack.max_texture.map_or(4096, |size| size.0),
        }
    }
}

/// What is cached of an atlas.
#[derive(Serialize, Deserialize)]
struct Rendered {
    /// Without their names, so that renaming renders nothing.
    trees: Vec<Tree>,
    views: Views,
    frames: Vec<Frame>,
    /// PNG files: the colour, then the normals if it is relightable.
    pictures: Vec<Bytes>,
}

/// Renders one atlas for all of a pack's variants.
pub fn build(steps: &Steps, name: &str, variants: &[&Variant], pack: &manifest::Pack) -> Result<Atlas> {
    let settings = Settings::of(pack);
    let geometry =
        variants.iter().map(|variant| Input { hash: variant.geometry_hash(), files: variant.files.clone() });
    let materials =
        variants.iter().map(|variant| Input::join(variant.materials.iter().map(|material| material.input())));
    let step = Step::new(STAGE, name, &settings)
        .reading("geometry", Input::join(geometry))
        .reading("materials", Input::join(materials))
        .reading("mip filter", Input::value(&bake_texture::VERSION));
    let Rendered { trees, views, frames, pictures } =
        steps.run(&step, || render(variants, &settings, &Images::default()))?;

    let mut textures = pictures.into_iter().zip(["billboard", "billboard normals"]).map(|(bytes, kind)| {
        let name = format!("{name} {kind}");
        material::texture(&name, Blob::made(&name, bytes, step.result().files), &frames)
    });
    let baked = settings.light == BillboardLight::Baked;
    let mut material =
        material::material("billboard", textures.next().expect("a picture"), CUTOFF.into(), baked);
    if let Some(normals) = textures.next() {
        material.gltf.normal_texture = Some(TextureInfo { index: 1, ..Default::default() });
        material.textures.push(normals);
    }
    Ok(Atlas {
        trees: trees
            .into_iter()
            .zip(variants)
            .map(|(tree, variant)| Tree { name: variant.name.clone(), ..tree })
            .collect(),
        material,
        extras: material::extras(baked, None, (views.count > 1).then_some(views)),
        picture: Picture::Rendered,
    })
}

/// One baked-light picture of a variant from `yaw` degrees, `size` texels large and `height` metres tall, with
/// the pivot at the middle of its bottom edge. What passes `cutoff` has the area of the mesh.
pub fn baked_view(
    variant: &Variant,
    yaw: f32,
    size: [u32; 2],
    height: f32,
    cutoff: f32,
) -> Result<RgbaImage> {
    let scene = Scene::new(&variant.lods[0], &variant.materials, &Images::default())?;
    let (yaw, size, pixel) = (yaw / 360.0, UVec2::from(size), height / size[1] as f32);
    let corner = vec2(-0.5 * size.x as f32 * pixel, height);
    let camera = Camera { rotation: Camera::orbit(yaw, 0.0), corner, pixel, size };
    Ok(view::baked(&scene, &camera, &Sky::new(&scene), &Sun::new(&scene, yaw), cutoff))
}

fn render(variants: &[&Variant], settings: &Settings, images: &Images) -> Result<Rendered> {
    let span = |variant: &&Variant| {
        Span::of(variant.lods[0].primitives.iter().flat_map(|primitive| &primitive.positions), settings.views)
    };
    let spans: Vec<_> = variants.par_iter().map(span).collect();
    let layout =
        Layout::new(&spans, settings.views, settings.size, settings.max_texture).ok_or_else(|| {
            let (views, trees, side) = (settings.views, variants.len(), settings.max_texture);
            Error::new(format!(
                "{views} views of {trees} variants do not fit in an atlas of {side} x {side} texels"
            ))
            .key(&["billboard"])
            .hint("lower `billboard_views`, raise `max_texture`, or split the pack")
        })?;
    let trees = variants.par_iter().zip(&layout.slots).map(|(variant, slot)| {
        Ok(render_views(&Scene::new(&variant.lods[0], &variant.materials, images)?, slot, settings))
    });
    let views: Vec<_> = trees
        .collect::<Vec<Result<_>>>()
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect();

    let (size, frames) =
        (layout.size(), (0..variants.len()).flat_map(|tree| layout.frames(tree)).collect::<Vec<_>>());
    let mut pictures = vec![RgbaImage::new(size.x, size.y); views.first().map_or(1, Vec::len)];
    for (view, &[x, y, ..]) in views.into_iter().zip(&frames) {
        for (picture, part) in pictures.iter_mut().zip(view) {
            picture.copy_from(&part, x, y).expect("frames lie inside the atlas");
        }
    }
    let (mips, pictures) = rayon::join(
        || Mips::new(pictures[0].clone(), &frames, CUTOFF),
        || pictures.par_iter().map(|picture| bake_texture::encode_png(picture).into()).collect(),
    );
    let tree = |(index, (slot, variant)): (usize, (&Slot, &&Variant))| {
        let frames = layout.frames(index);
        let quad = atlas::quad(mips.fit(&frames), frames[0], size, slot.foot, slot.texel);
        Tree { name: String::new(), views: vec![quad], height: variant.lods[0].extent()[1].y }
    };
    let trees = layout.slots.par_iter().zip(variants).enumerate().map(tree).collect();
    Ok(Rendered { trees, views: layout.views, frames, pictures })
}

/// The pictures of each view of one tree.
fn render_views(scene: &Scene, slot: &Slot, settings: &Settings) -> Vec<Vec<RgbaImage>> {
    let sky = Sky::new(scene);
    let view = |index: u32| {
        let yaw = index as f32 / settings.views as f32;
        let camera = slot.camera(yaw);
        match settings.light {
            BillboardLight::Baked => vec![view::baked(scene, &camera, &sky, &Sun::new(scene, yaw), CUTOFF)],
            BillboardLight::Relightable => view::relightable(scene, &camera, &sky, CUTOFF).into(),
        }
    };
    (0..settings.views).into_par_iter().map(view).collect()
}
