//! Billboards rendered from meshes, on the CPU, so that they are the same on every machine.

mod count;
mod layout;
mod light;
mod normals;
mod reflectance;
#[cfg(test)]
mod tests;
mod view;

use crate::atlas::outline::{Frame, Mips, SMALLEST_MIP};
use crate::atlas::{self, Atlas, Tree, material};
use crate::raster::{Camera, RasterMesh};
use crate::settings::BillboardLight;
use bake_build::{Action, Blob, Caching, Context, Error, Executor, Result, Stored};
use bake_bundle::billboard::{Quad, Views};
use bake_bundle::index::Picture;
use bake_import::model::{Material, Mesh, Model, Variant};
use bake_texture::RgbaImage;
use glam::{UVec2, vec2};
use image::GenericImage;
use layout::{AtlasLayout, Slot, Span};
use light::{Sky, Sun};
use rayon::prelude::*;
use reflectance::Reflectance;
use serde::{Deserialize, Serialize};

const CUTOFF: f32 = 0.5;
/// The longest side of an atlas, whatever `max_texture` allows. Twice this would take 5 GB to make.
const MAX_SIDE: u32 = 8192;

/// The keys of a pack that decide its rendered billboards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    reflectance: Reflectance,
    /// PNG files: the colour, then the normals if it is to be lit.
    pictures: Vec<Blob>,
}

#[derive(Serialize, Deserialize)]
struct RenderAtlas {
    /// For each variant.
    geometry: Vec<Stored<Mesh>>,
    materials: Vec<Vec<Material>>,
    settings: Settings,
}

impl Action for RenderAtlas {
    const STAGE: &'static str = "impostor";
    type Output = Rendered;

    fn run(&self, context: &Context) -> Result<Rendered> {
        let load = |(&mesh, materials): (_, &Vec<_>)| Model::load(context, &[mesh], materials);
        let models: Vec<_> = self.geometry.iter().zip(&self.materials).map(load).collect::<Result<_>>()?;
        render(context, &Vec::from_iter(&models), &self.settings)
    }

    fn caching(&self) -> Caching {
        Caching::Team
    }
}

/// Renders one atlas for all of a pack's variants.
pub fn build(executor: &Executor, name: &str, variants: &[&Variant], settings: Settings) -> Result<Atlas> {
    let (geometry, materials) =
        variants.iter().map(|variant| (variant.lods[0], variant.appearance())).unzip();
    let Rendered { quads, views, frames, reflectance, pictures } =
        executor.run(name, RenderAtlas { geometry, materials, settings })?;

    let names = ["billboard", "billboard normals"];
    let textures =
        pictures.iter().zip(names).map(|(&picture, name)| material::texture(name, picture, &frames));
    let is_baked = settings.light == BillboardLight::Baked;
    let mut material = material::material("billboard", textures.collect(), CUTOFF.into(), is_baked);
    if !is_baked {
        reflectance.apply(&mut material.gltf);
    }
    let tree = |(quad, variant): (Quad, &&Variant)| Tree {
        name: variant.name.clone(),
        views: vec![quad],
        height: variant.extent.max.y,
    };
    Ok(Atlas {
        name: name.into(),
        trees: quads.into_iter().zip(variants).map(tree).collect(),
        material,
        extras: material::extras(is_baked, None, (views.count > 1).then_some(views)),
        picture: Picture::Rendered,
        color: pictures[0],
    })
}

/// One baked-light picture of a variant from `yaw` degrees, `size` texels large and `height` metres tall, with
/// the pivot at the middle of its bottom edge. What passes `cutoff` has the area of the mesh.
pub fn baked_view(
    context: &Context,
    model: &Model,
    yaw: f32,
    size: [u32; 2],
    height: f32,
    cutoff: f32,
) -> Result<RgbaImage> {
    let scene = RasterMesh::new(context, &model.lods[0], &model.materials)?;
    let (yaw, size, pixel) = (yaw / 360.0, UVec2::from(size), height / size[1] as f32);
    let corner = vec2(-0.5 * size.x as f32 * pixel, height);
    let camera = Camera { rotation: Camera::orbit(yaw, 0.0), corner, pixel, size };
    Ok(view::baked(&scene, &camera, &Sky::new(&scene), &Sun::new(&scene, yaw), cutoff))
}

fn render(context: &Context, variants: &[&Model], settings: &Settings) -> Result<Rendered> {
    let scenes =
        variants.par_iter().map(|variant| RasterMesh::new(context, &variant.lods[0], &variant.materials));
    let scenes = scenes.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let views = settings.views.or_else(|| scenes.par_iter().map(count::views_needed).max()).unwrap_or(1);
    let layout = lay_out(&scenes, views, settings)?;
    let reflectance = Reflectance::of(context, variants)?;
    // Sun and sky would change the colours of what is drawn without them.
    let light = if reflectance.is_unlit { BillboardLight::Relightable } else { settings.light };
    let trees =
        scenes.par_iter().zip(&layout.slots).map(|(scene, slot)| render_views(scene, slot, views, light));
    let trees: Vec<_> = trees.collect();

    let (size, frames) =
        (layout.size(), (0..variants.len()).flat_map(|tree| layout.frames(tree)).collect::<Vec<_>>());
    let has_normals = light == BillboardLight::Relightable && !reflectance.is_unlit;
    let mut pictures = vec![RgbaImage::new(size.x, size.y); 1 + usize::from(has_normals)];
    for (view, &[x, y, ..]) in trees.into_iter().flatten().zip(&frames) {
        for (picture, part) in pictures.iter_mut().zip(view) {
            picture.copy_from(&part, x, y).expect("frames lie inside the atlas");
        }
    }
    let (mips, pictures) = rayon::join(
        || Mips::new(pictures[0].clone(), &frames, CUTOFF, settings.max_texture),
        || pictures.par_iter().map(bake_texture::encode_png).collect::<Vec<_>>(),
    );
    let pictures = pictures.into_iter().map(|png| context.put_bytes(png.into())).collect::<Result<_>>()?;
    let fit = |(tree, slot): (usize, &Slot)| {
        let frames = layout.frames(tree);
        atlas::quad(mips.fit(&frames), frames[0], size, slot.foot, slot.texel)
    };
    let quads = layout.slots.par_iter().enumerate().map(fit).collect();
    Ok(Rendered { quads, views: layout.views, frames, reflectance, pictures })
}

fn lay_out(
    scenes: &[RasterMesh],
    views: u32,
    &Settings { size, max_texture, .. }: &Settings,
) -> Result<AtlasLayout> {
    let spans: Vec<_> = scenes.par_iter().map(|scene| Span::of(&scene.positions, views)).collect();
    // An atlas that is over the limit even with the smallest views is shrunk like any other texture.
    let smallest = || AtlasLayout::new(&spans, views, SMALLEST_MIP, MAX_SIDE);
    AtlasLayout::new(&spans, views, size, max_texture.min(MAX_SIDE)).or_else(smallest).ok_or_else(|| {
        Error::new(format!("{views} views of {} variants do not fit in one atlas", scenes.len()))
            .key(&["billboard"])
            .hint("lower `billboard_views`, or split the pack")
    })
}

/// The pictures of each view of one tree.
fn render_views(scene: &RasterMesh, slot: &Slot, views: u32, light: BillboardLight) -> Vec<Vec<RgbaImage>> {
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
