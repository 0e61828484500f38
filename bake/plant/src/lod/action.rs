//! The action that makes a variant's LODs, as streams, and its colliders.

use super::{Settings, build};
use crate::collider;
use crate::geometry::{self, Precision};
use crate::mesh::{BakedMesh, Draw};
use crate::switch::Measurements;
use bake_build::{Action, Caching, Context, Executor, Result, Stored};
use bake_bundle::VariantId;
use bake_bundle::gltf::AlphaMode;
use bake_bundle::stream::{Encoding, grid_exponent};
use bake_import::model::{Material, Mesh, Model, Primitive, Variant};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct BakeLods {
    geometry: Vec<Stored<Mesh>>,
    /// LODs are made and measured by rendering. Without any, this is `None`, and a painted texture changes nothing.
    materials: Option<Vec<Material>>,
    /// For each material.
    opaque: Vec<bool>,
    lods: Settings,
    uv_exponent: i32,
    encoding: Encoding,
}

#[derive(Serialize, Deserialize)]
pub struct BakedLods {
    pub mesh: Stored<BakedMesh>,
    pub measurements: Measurements,
    /// What the artist should know, without the variant's name.
    pub notes: Vec<String>,
}

pub fn bake(
    executor: &Executor,
    id: &VariantId,
    variant: &Variant,
    lods: Settings,
    encoding: Encoding,
) -> Result<BakedLods> {
    let is_rendered = !lods.shares.is_empty() || lods.billboard_views.is_some() || variant.lods.len() > 1;
    let action = BakeLods {
        geometry: variant.lods.clone(),
        materials: is_rendered.then(|| variant.appearance()),
        opaque: variant
            .materials
            .iter()
            .map(|material| material.gltf.alpha_mode == AlphaMode::Opaque)
            .collect(),
        lods,
        uv_exponent: geometry::uv_exponent(&variant.materials),
        encoding,
    };
    executor.run(id.as_str(), action)
}

impl Action for BakeLods {
    const STAGE: &'static str = "mesh";
    type Output = BakedLods;

    fn run(&self, context: &Context) -> Result<BakedLods> {
        let model = Model::load(context, &self.geometry, self.materials.as_deref().unwrap_or_default())?;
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
            Draw {
                geometry: geometry::encode(&geometry::optimize(primitive), Some(precision), self.encoding),
                material: primitive.material,
                alternatives: primitive.alternatives.clone(),
                extras: full.primitives.iter().find(is_source).and_then(|source| source.extras.clone()),
            }
        };
        let meshes: Vec<&Mesh> = [full].into_iter().chain(&chain.meshes).collect();
        let solid: Vec<_> =
            full.primitives.iter().filter(|primitive| self.opaque[primitive.material]).collect();
        let (lods, colliders) = rayon::join(
            || meshes.par_iter().map(|mesh| mesh.primitives.par_iter().map(encode).collect()).collect(),
            || collider::measure(&solid),
        );
        let mesh = context.put(BakedMesh { lods, colliders, extras: full.extras.clone() })?;
        Ok(BakedLods { mesh, measurements: chain.measurements, notes: chain.notes })
    }

    fn caching(&self) -> Caching {
        if self.materials.is_some() { Caching::Team } else { Caching::Local }
    }
}
