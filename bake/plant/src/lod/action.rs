//! The action that makes a variant's LODs, as streams, and its colliders.

use super::{Settings, build};
use crate::geometry::{self, Precision};
use crate::mesh::{BakedMesh, Draw};
use crate::settings::Cards;
use crate::switch::Measurements;
use crate::wind::Bending;
use crate::{cards, collider};
use bake_build::{Action, Caching, Context, Executor, Result, Stored};
use bake_bundle::VariantId;
use bake_bundle::gltf::AlphaMode;
use bake_bundle::index::Picture;
use bake_bundle::stream::{Encoding, grid_exponent};
use bake_import::model::{BackFaces, ColorUse, Material, Mesh, Model, Primitive, Variant};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
struct BakeLods {
    geometry: Vec<Stored<Mesh>>,
    /// LODs are made and measured by rendering. Without any, this is `None`, and a painted texture changes nothing.
    materials: Option<Vec<Material>>,
    /// For each material.
    opaque: Vec<bool>,
    colors: Vec<ColorUse>,
    copies_backs: Vec<bool>,
    bending: Option<Bending>,
    lods: Settings,
    cards: cards::Plan,
    uv_exponent: i32,
    encoding: Encoding,
}

#[derive(Serialize, Deserialize)]
pub struct BakedLods {
    pub mesh: Stored<BakedMesh>,
    pub measurements: Measurements,
    /// The share of its kind's lean that its top has.
    pub top_lean: f32,
    /// What the artist should know, without the variant's name.
    pub(super) notes: Vec<String>,
    /// Which LODs have more triangles than were asked for, or are left out.
    pub(super) shortfall: Option<String>,
}

pub fn bake(
    executor: &Executor,
    id: &VariantId,
    variant: &Variant,
    lods: Settings,
    cards: Cards,
    bending: Option<Bending>,
    encoding: Encoding,
) -> Result<BakedLods> {
    let is_rendered =
        !lods.shares.is_empty() || lods.billboard == Some(Picture::Atlas) || variant.lods.len() > 1;
    let action = BakeLods {
        geometry: variant.lods.clone(),
        materials: is_rendered.then(|| variant.appearance()),
        opaque: variant
            .materials
            .iter()
            .map(|material| material.gltf.alpha_mode == AlphaMode::Opaque)
            .collect(),
        colors: variant.materials.iter().map(|material| material.vertex_colors).collect(),
        copies_backs: variant
            .materials
            .iter()
            .map(|material| material.back_faces == BackFaces::Copy)
            .collect(),
        bending,
        lods,
        cards: cards::Plan::new(&variant.materials, cards),
        uv_exponent: geometry::uv_exponent(&variant.materials),
        encoding,
    };
    executor.run(id.as_str(), action)
}

impl Action for BakeLods {
    const STAGE: &'static str = "mesh";
    type Output = BakedLods;

    fn run(&self, context: &Context) -> Result<BakedLods> {
        let mut model = Model::load(context, &self.geometry, self.materials.as_deref().unwrap_or_default())?;
        let weigh = |bending: &Bending| bending.weigh(&mut model.lods, &self.opaque, &self.colors);
        let top_lean = self.bending.as_ref().map_or(0.0, weigh);
        if self.colors.iter().any(|&colors| colors != ColorUse::Tint) {
            let primitives = model.lods.iter_mut().flat_map(|mesh| &mut Arc::make_mut(mesh).primitives);
            primitives.for_each(|primitive| _ = primitive.attributes.remove("COLOR_0"));
        }
        let chain = self
            .materials
            .as_ref()
            .map(|_| build(context, &model, &self.lods))
            .transpose()?
            .unwrap_or_default();

        let full = &*model.lods[0];
        let precision =
            Precision { positions: grid_exponent(full.extent().longest_side()), uvs: self.uv_exponent };
        let encode = |primitive: &Primitive| {
            let is_source =
                |source: &&Primitive| (source.material, source.mode) == (primitive.material, primitive.mode);
            let with_backs = self.copies_backs[primitive.material].then(|| geometry::with_backs(primitive));
            Draw {
                geometry: geometry::encode(
                    with_backs.as_ref().unwrap_or(primitive),
                    Some(precision),
                    self.encoding,
                ),
                material: primitive.material,
                alternatives: primitive.alternatives.clone(),
                extras: full.primitives.iter().find(is_source).and_then(|source| source.extras.clone()),
            }
        };
        let draws = |(level, mesh): (usize, &&Mesh)| {
            let level = match level {
                0 => cards::Level::Full,
                _ if level == chain.meshes.len() && self.lods.billboard.is_none() => cards::Level::Farthest,
                _ => cards::Level::Simpler,
            };
            Ok(self.cards.finish(context, mesh, level)?.par_iter().map(encode).collect())
        };
        let meshes: Vec<&Mesh> = [full].into_iter().chain(&chain.meshes).collect();
        let solid: Vec<_> =
            full.primitives.iter().filter(|primitive| self.opaque[primitive.material]).collect();
        let (lods, colliders) = rayon::join(
            || meshes.par_iter().enumerate().map(draws).collect::<Vec<_>>(),
            || collider::measure(&solid),
        );
        let lods = lods.into_iter().collect::<Result<_>>()?;
        let mesh = context.put(BakedMesh { lods, colliders, extras: full.extras.clone() })?;
        Ok(BakedLods {
            mesh,
            measurements: chain.measurements,
            top_lean,
            notes: chain.notes,
            shortfall: chain.shortfall,
        })
    }

    fn caching(&self) -> Caching {
        if self.materials.is_some() { Caching::Team } else { Caching::Local }
    }
}
