//! Billboards rendered from meshes, on the CPU, so that they are the same on every machine.

mod calibrate;
mod layout;
mod light;
mod maps;
mod page;
mod still;
#[cfg(test)]
mod tests;

pub use still::baked_view;

use crate::atlas::{Atlas, Tree, material};
use crate::raster::{Finishes, RasterMesh, UNLIT, extent};
use bake_build::{Action, Blob, Caching, Context, Executor, Result, Stored};
use bake_bundle::VariantId;
use bake_bundle::billboard::Views;
use bake_bundle::extras::{Keyword, MaterialExtras, TintMask};
use bake_bundle::gltf::{self, AlphaMode};
use bake_bundle::impostor::Impostor;
use bake_bundle::index::Picture;
use bake_bundle::light::Light;
use bake_import::model::{Material, Mesh, Model, Variant};
use bake_texture::RgbaImage;
use calibrate::Probed;
use glam::{Vec2, uvec2, vec2};
use image::GenericImage;
use layout::{Layout, Room, Spread};
use maps::{Lighting, Map};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Views around the horizon by default, and for a plant without leaves, whose twigs would show twice between views.
const VIEWS: u32 = 20;
const BARE_VIEWS: u32 = 24;
const FEWEST_VIEWS: u32 = 4;
/// What a variant's maps may take on a GPU by default, at a byte a texel with their mips.
const BUDGET: f32 = 2.97e6;
/// The longest side of an atlas, whatever `max_texture` allows.
const MAX_SIDE: u32 = 8192;

/// The keys of a pack that decide its rendered billboards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Around the horizon.
    pub views: Option<u32>,
    /// The longest side of a view, in texels. Without it, what the budget allows.
    pub size: Option<u32>,
    /// Without it, the pictures are lit at run time.
    pub baked_light: Option<Light>,
    /// The longest side of the atlas.
    pub max_texture: u32,
}

/// What is cached of an atlas.
#[derive(Serialize, Deserialize)]
struct Rendered {
    impostor: Impostor,
    views: Views,
    /// In metres.
    texel: f32,
    lighting: Lighting,
    /// The light that an emission of 1 stands for.
    brightest: f32,
    /// A PNG file for each of the lighting's maps.
    pictures: Vec<Blob>,
}

#[derive(Serialize, Deserialize)]
struct RenderImpostor {
    geometry: Stored<Mesh>,
    materials: Vec<Material>,
    /// For each material: whether it takes no tint. Empty unless the depth map has to say so.
    untinted: Vec<bool>,
    settings: Settings,
}

impl Action for RenderImpostor {
    const STAGE: &'static str = "impostor";
    type Output = Rendered;

    fn run(&self, context: &Context) -> Result<Rendered> {
        render(
            context,
            &Model::load(context, &[self.geometry], &self.materials)?,
            &self.untinted,
            &self.settings,
        )
    }

    fn caching(&self) -> Caching {
        Caching::Team
    }
}

/// Renders a variant's own atlas. `untinted` says of each material whether it takes no tint.
pub fn build(
    executor: &Executor,
    id: &VariantId,
    variant: &Variant,
    untinted: &[bool],
    settings: Settings,
) -> Result<Atlas> {
    let tint_mask = tint_mask(variant, untinted, settings);
    let untinted = if tint_mask == Some(TintMask::Depth) { untinted.to_vec() } else { Vec::new() };
    let action =
        RenderImpostor { geometry: variant.lods[0], materials: variant.appearance(), untinted, settings };
    let Rendered { impostor, views, texel, lighting, brightest, pictures } =
        executor.run(id.as_str(), action)?;
    let tree = Tree {
        name: variant.name.clone(),
        views: vec![impostor.quad(&views)],
        height: variant.extent.max.y,
        texel,
    };
    let mut extras = material::extras(lighting == Lighting::Baked, None);
    extras.keywords.0.extend([Keyword::MULTI_VIEW, Keyword::IMPOSTOR]);
    Ok(Atlas {
        name: id.pack().into(),
        trees: vec![tree],
        material: lighting.material(&variant.name, &pictures, brightest),
        extras: MaterialExtras { views: Some(views), impostor: Some(impostor), tint_mask, ..extras },
        picture: Picture::Rendered,
        color: pictures[0],
    })
}

/// Mostly the leaves are what is cut out, which the normal map marks anyway.
fn tint_mask(variant: &Variant, untinted: &[bool], settings: Settings) -> Option<TintMask> {
    let all = |holds: &dyn Fn(&gltf::Material, bool) -> bool| {
        variant
            .primitive_materials
            .iter()
            .all(|&index| holds(&variant.materials[index].gltf, untinted[index]))
    };
    let is_marked = |own: &gltf::Material, is_untinted| {
        is_untinted == (own.alpha_mode == AlphaMode::Opaque) && !own.extensions.contains_key(UNLIT)
    };
    match () {
        _ if all(&|_, is_untinted| !is_untinted) => None,
        _ if all(&|_, is_untinted| is_untinted) => Some(TintMask::None),
        _ if all(&is_marked) && settings.baked_light.is_none() => Some(TintMask::Normal),
        _ => Some(TintMask::Depth),
    }
}

/// A given number of views gets no more than it implies, since a budget may count on that.
fn spread(scene: &RasterMesh, given: Option<u32>) -> Spread {
    if let Some(around) = given {
        return Spread { around: around.max(FEWEST_VIEWS), fewest: FEWEST_VIEWS, below: 0 };
    }
    let (is_bare, [least, most]) = (
        scene.surfaces.iter().all(|surface| surface.cutoff.is_none()),
        extent(scene.positions.iter().copied()),
    );
    Spread {
        around: if is_bare { BARE_VIEWS } else { VIEWS },
        // Four from above would each see one of two crossed cards edge on.
        fewest: 8,
        // Uphill of the camera these show undersides, which no level view has. Leaves look alike from below.
        below: u32::from(is_bare || 1.5 * (most.y - least.y) < scene.size()),
    }
}

fn render(context: &Context, model: &Model, untinted: &[bool], settings: &Settings) -> Result<Rendered> {
    let untinted =
        Vec::from_iter(model.lods[0].primitives.iter().map(|own| untinted.get(own.material) == Some(&true)));
    let scene = RasterMesh::new(context, &model.lods[0], &model.materials)?;
    let texel = scene.size() / settings.size.unwrap_or(128) as f32;
    let finishes = Finishes::new(context, &model.lods[0], &model.materials, texel)?;
    let (lighting, brightest) =
        (Lighting::of(&finishes, settings.baked_light.is_some()), finishes.brightest());
    let maps = lighting.maps();
    let planes: f32 = maps.iter().map(|map| 1.0 / (1 << (2 * map.halvings())) as f32).sum();
    let room = Room {
        // Without normals it gets no more texels, since nobody would wait for them.
        texels: 0.75 * BUDGET / planes.max(2.25),
        longest: settings.size,
        max_side: settings.max_texture.min(MAX_SIDE),
    };
    let layout = Layout::new(&scene.positions, spread(&scene, settings.views), room);

    let is_lit = matches!(lighting, Lighting::Lit { .. });
    let probed = Probed::new(&layout.impostor);
    let page = |view| {
        let texels = page::render(&scene, &finishes, &untinted, &layout, view, settings.baked_light);
        let areas = texels.values.iter().map(|texel| vec2(texel.normal.w, texel.color.w)).sum::<Vec2>();
        let kept = (is_lit && probed.has(view)).then(|| (view, calibrate::Page::new(&texels)));
        (maps::pages(&maps, texels, brightest), (areas, kept))
    };
    let (pages, (areas, kept)): (Vec<_>, (Vec<_>, Vec<_>)) = layout.pages().into_par_iter().map(page).unzip();
    let atlas = |(index, map): (usize, &Map)| {
        let (size, columns) = (layout.size() >> map.halvings() as u32, layout.views.grid[0]);
        let mut atlas = RgbaImage::from_pixel(size.x, size.y, [0, 0, 0, u8::from(index > 0) * 255].into());
        for (number, page) in (0..).zip(&pages) {
            let corner = uvec2(number % columns, number / columns) * (layout.page >> map.halvings() as u32);
            atlas.copy_from(&page[index], corner.x, corner.y).expect("pages lie inside the atlas");
        }
        bake_texture::encode_png(&atlas)
    };
    let kept = kept.into_iter().flatten().collect();
    let (files, lit): (Vec<_>, _) = rayon::join(
        || maps.par_iter().enumerate().map(atlas).collect(),
        || is_lit.then(|| probed.fit(&scene, &finishes, &layout, &kept)),
    );
    let pictures = files.into_iter().map(|png| context.put_bytes(png.into())).collect::<Result<_>>()?;
    let texel = layout.texel();
    let ((shadow_bias, sunlit), areas) = (lit.unwrap_or((texel, [0.0; 4])), areas.iter().sum::<Vec2>());
    let impostor =
        Impostor { shadow_bias, sunlit, solid: 1.0 - areas.x / areas.y.max(1e-6), ..layout.impostor };
    Ok(Rendered { impostor, views: layout.views, texel, lighting, brightest, pictures })
}
