//! Makes a level cheaper to draw, with the same look: [`cut`]s its cards to their picture's outline, and puts its
//! pieces in [`order`] against overdraw.

mod cut;
mod fit;
mod layout;
mod order;
mod outline;
mod pieces;

use crate::geometry;
use crate::raster::{Detail, Map};
use crate::settings::Cards;
use bake_build::{Context, Result};
use bake_bundle::gltf::AlphaMode;
use bake_import::model::{Material, Mesh, Primitive, Texture};
use glam::Affine2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How many pixels tall a plant is on a 1080p screen, in the mean over a forest of those drawn at full detail.
const USUAL_HEIGHT: f32 = 340.0;

/// Room around an outline, as a share of the plant: half a pixel where that is 120 tall. A pixel on the edge of both a
/// card and its picture is thinned by each, so without it small leaves would shrink.
const MARGIN: f32 = 1.0 / 240.0;

/// What is done to a variant's levels, by material.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    cutouts: Vec<Option<Cutout>>,
    is_ordered: Vec<bool>,
    may_add_triangles: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Full,
    /// Its cards are small on screen and its triangles were counted out, so it gains none.
    Simpler,
    /// A LOD that is drawn at any distance. It is not cut: in the smallest mips an outline fills its whole card.
    Farthest,
}

/// What decides which parts of a material's cards show.
#[derive(Serialize, Deserialize)]
struct Cutout {
    texture: Texture,
    set: usize,
    transform: Affine2,
    /// The least alpha of a texel that may show.
    least: u8,
}

impl Plan {
    pub fn new(materials: &[Arc<Material>], cards: Cards) -> Self {
        let is_ordered = |material: &Arc<Material>| match material.gltf.alpha_mode {
            AlphaMode::Mask => true,
            AlphaMode::Opaque => cards != Cards::Keep,
            // Its order is part of its look.
            AlphaMode::Blend => false,
        };
        let cutout = |material: &Arc<Material>| Cutout::of(material).filter(|_| cards != Cards::Keep);
        Self {
            cutouts: materials.iter().map(cutout).collect(),
            is_ordered: materials.iter().map(is_ordered).collect(),
            may_add_triangles: cards == Cards::Cut,
        }
    }

    /// A level's primitives, welded and in their final order.
    pub fn finish(&self, context: &Context, mesh: &Mesh, level: Level) -> Result<Vec<Primitive>> {
        let pixels_per_metre = match self.may_add_triangles && level == Level::Full {
            true => USUAL_HEIGHT / mesh.extent().longest_side(),
            false => 0.0,
        };
        let margin = MARGIN * mesh.extent().longest_side();
        let finish = |primitive: &Primitive| {
            let welded = geometry::optimize(primitive);
            match self.cutouts[primitive.material].as_ref().filter(|_| level != Level::Farthest) {
                // Another material would have another outline.
                Some(cutout) if primitive.triangles() > 0 && primitive.alternatives.is_empty() => {
                    let map = Map::new(context, &cutout.texture, Detail::Outline)?;
                    Ok(cut::cut(welded, cutout, &map, pixels_per_metre, margin))
                }
                _ => Ok(welded),
            }
        };
        let primitives: Vec<Result<_>> = mesh.primitives.par_iter().map(finish).collect();
        let mut mesh = Mesh { primitives: primitives.into_iter().collect::<Result<_>>()?, extras: None };
        order::outside_first(context, &mut mesh, &self.is_ordered)?;
        Ok(mesh.primitives)
    }
}

impl Cutout {
    fn of(material: &Material) -> Option<Self> {
        let slot = material.gltf.pbr.base_color_texture.as_ref()?;
        let least = match material.gltf.alpha_mode {
            AlphaMode::Opaque => return None,
            // Compression may raise alpha a little.
            AlphaMode::Mask => {
                0.85 * 255.0 * material.gltf.cutoff() / material.gltf.base_color()[3].max(1e-6)
            }
            AlphaMode::Blend => 1.0,
        };
        let ((set, transform), texture) =
            (slot.mapping(), material.appearance().textures.swap_remove(slot.index));
        (least >= 1.0).then_some(Self { texture, set, transform, least: least as u8 })
    }
}
