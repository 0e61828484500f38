//! Billboards rendered from meshes, on the CPU, so that they are the same on every machine.

mod count;
mod finish;
mod layout;
mod light;
mod normals;
#[cfg(test)]
mod tests;
mod view;

use crate::atlas::outline::{Frame, Mips, SMALLEST_MIP};
use crate::atlas::{self, Atlas, Tree, material};
use crate::raster::{Camera, Images, Scene};
use crate::settings::BillboardLight;
use bake_build::sources::Blob;
use bake_build::steps::{Input, Stage, Step, Steps};
use bake_build::{Error, Result};
use bake_bundle::billboard::{Quad, Views};
use bake_bundle::index::Picture;
use bake_import::model::Variant;
use bake_texture::RgbaImage;
use bytes::Bytes;
use finish::Finish;
use glam::{UVec2, vec2};
use image::GenericImage;
use layout::{Layout, Slot, Span};
use light::{Sky, Sun};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub const STAGE: Stage = Stage { name: "impostor", version: 5 };

const CUTOFF: f32 = 0.5;

/// The keys of a pack that decide its rendered billboards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Settings {
    /// Without it, as many as the trees need.
    pub views: Option<u32>,
    /// The longest side of a view, in texels.
    pub size: u32,
    pub light: BillboardLight,
    /// The longest side of the atlas.
    pub max_texture: u32,
}

impl Settings {
    /// How many views there are at the least.
    pub fn fewest_views(&self) -> u32 {
        self.views.unwrap_or(count::FEWEST)
    }
}

/// What is cached of an atlas.
#[derive(Serialize, Deserialize)]
struct Rendered {
    /// One for each variant, on the first page.
    quads: Vec<Quad>,
    views: Views,
    frames: Vec<Frame>,
    finish: Finish,
    /// PNG files: the colour, then the normals if it is to be lit.
    pictures: Vec<Bytes>,
}

/// Renders one atlas for all of a pack's variants.
pub fn build(
    steps: &Steps,
    name: &str,
    variants: &[&Variant],
    settings: &Settings,
    images: &Images,
) -> Result<Atlas> {
    let geometry =
        variants.iter().map(|variant| Input { hash: variant.geometry_hash(), files: variant.files.clone() });
    let materials =
        variants.iter().map(|variant| Input::join(variant.materials.iter().map(|material| material.input())));
    let step = Step::new(STAGE, name, settings)
        .reading("geometry", Input::join(geometry))
        .reading("materials", Input::join(materials))
        .reading("mip filter", Input::value(&bake_texture::VERSION))
        .shared();
    let Rendered { quads, views, frames, finish, pictures } =
        steps.run(&step, || render(variants, settings, images))?;

    let textures = pictures.into_iter().zip(["billboard", "billboard normals"]).map(|(bytes, kind)| {
        material::texture(kind, Blob::made(&format!("{name} {kind}"), bytes, step.result().files), &frames)
    });
    let is_baked = settings.light == BillboardLight::Baked;
    let mut material = material::material("billboard", textures.collect(), CUTOFF.into(), is_baked);
    if !is_baked {
        finish.apply(&mut material.gltf);
    }
    let tree = |(quad, variant): (Quad, &&Variant)| Tree {
        name: variant.name.clone(),
        views: vec![quad],
        height: variant.lods[0].extent()[1].y,
    };
    Ok(Atlas {
        trees: quads.into_iter().zip(variants).map(tree).collect(),
        material,
        extras: material::extras(is_baked, None, (views.count > 1).then_some(views)),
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
    let scenes = variants.par_iter().map(|variant| Scene::new(&variant.lods[0], &variant.materials, images));
    let scenes = scenes.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let views = settings.views.or_else(|| scenes.par_iter().map(count::views_needed).max()).unwrap_or(1);
    let layout = lay_out(&scenes, views, settings)?;
    let finish = Finish::of(variants, images)?;
    // Sun and sky would change the colours of what is drawn without them.
    let light = if finish.is_unlit { BillboardLight::Relightable } else { settings.light };
    let trees =
        scenes.par_iter().zip(&layout.slots).map(|(scene, slot)| render_views(scene, slot, views, light));
    let trees: Vec<_> = trees.collect();

    let (size, frames) =
        (layout.size(), (0..variants.len()).flat_map(|tree| layout.frames(tree)).collect::<Vec<_>>());
    let has_normals = light == BillboardLight::Relightable && !finish.is_unlit;
    let mut pictures = vec![RgbaImage::new(size.x, size.y); 1 + usize::from(has_normals)];
    for (view, &[x, y, ..]) in trees.into_iter().flatten().zip(&frames) {
        for (picture, part) in pictures.iter_mut().zip(view) {
            picture.copy_from(&part, x, y).expect("frames lie inside the atlas");
        }
    }
    let (mips, pictures) = rayon::join(
        || Mips::new(pictures[0].clone(), &frames, CUTOFF, settings.max_texture),
        || pictures.par_iter().map(|picture| bake_texture::encode_png(picture).into()).collect(),
    );
    let fit = |(tree, slot): (usize, &Slot)| {
        let frames = layout.frames(tree);
        atlas::quad(mips.fit(&frames), frames[0], size, slot.foot, slot.texel)
    };
    let quads = layout.slots.par_iter().enumerate().map(fit).collect();
    Ok(Rendered { quads, views: layout.views, frames, finish, pictures })
}

fn lay_out(scenes: &[Scene], views: u32, &Settings { size, max_texture, .. }: &Settings) -> Result<Layout> {
    let spans: Vec<_> = scenes.par_iter().map(|scene| Span::of(&scene.positions, views)).collect();
    // An atlas that is over the limit even with the smallest views is shrunk like any other texture.
    let smallest = || Layout::new(&spans, views, SMALLEST_MIP, bake_texture::MAX_SIDE);
    Layout::new(&spans, views, size, max_texture).or_else(smallest).ok_or_else(|| {
        Error::new(format!("{views} views of {} variants do not fit in one atlas", scenes.len()))
            .key(&["billboard"])
            .hint("lower `billboard_views`, or split the pack")
    })
}

/// The pictures of each view of one tree.
fn render_views(scene: &Scene, slot: &Slot, views: u32, light: BillboardLight) -> Vec<Vec<RgbaImage>> {
    let sky = Sky::new(scene);
    let view = |index: u32| {
        let yaw = index as f32 / views as f32;
        let camera = slot.camera(yaw);
        match light {
            BillboardLight::Baked => vec![view::baked(scene, &camera, &sky, &Sun::new(scene, yaw), CUTOFF)],
            BillboardLight::Relightable => view::relightable(scene, &camera, &sky, CUTOFF).into(),
        }
    };
    (0..views).into_par_iter().map(view).collect()
}
