//! The mesh stage: a variant becomes its LODs as streams, with its size and colliders.

use crate::raster::Images;
use crate::{collider, geometry, lod};
use bake_build::Result;
use bake_build::steps::{Input, Stage, Step, Steps};
use bake_bundle::extras::Disc;
use bake_bundle::gltf::AlphaMode;
use bake_bundle::stream::{Encoding, Geometry};
use bake_import::model::{Mesh, Primitive, Variant};
use glam::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const STAGE: Stage = Stage { name: "mesh", version: 2 };

#[derive(Serialize, Deserialize)]
pub struct Baked {
    /// From LOD 0.
    pub lods: Vec<Vec<Part>>,
    /// Where each LOD from 1 begins.
    pub distances: Vec<f32>,
    pub billboard_distance: f32,
    /// The least and greatest corner of LOD 0.
    pub extent: [Vec3; 2],
    pub colliders: Vec<Disc>,
    pub notes: Vec<String>,
}

/// A primitive as streams. Materials are indices into the variant's.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub geometry: Geometry,
    pub material: usize,
    pub alternatives: Vec<(String, usize)>,
}

/// Returns the result, and the step that made it.
pub fn bake(
    steps: &Steps,
    name: &str,
    variant: &Variant,
    lods: &lod::Settings,
    images: &Images,
    encoding: Encoding,
) -> Result<(Baked, Input)> {
    let solid: Vec<_> = variant.materials.iter().map(|m| m.gltf.alpha_mode == AlphaMode::Opaque).collect();
    let uvs = geometry::uv_exponent(&variant.materials);
    let settings = json!({ "geometry": encoding, "uv_exponent": uvs, "lods": lods, "lod_version": lod::STAGE.version, "opaque": solid });
    let geometry = Input { hash: variant.geometry_hash(), files: variant.files.clone() };
    let mut step = Step::new(STAGE, name, &settings).reading("geometry", geometry);
    // LODs and their distances are found by rendering; without any, a painted texture changes nothing here.
    if lods.apply_to(variant) {
        step = step.reading("materials", Input::join(variant.materials.iter().map(|m| m.input()))).shared();
    }
    let baked = steps.run(&step, || {
        let (full, chain) = (&variant.lods[0], lod::build(variant, lods, images)?);
        let extent = full.extent();
        let grid = geometry::Grid {
            positions: bake_bundle::stream::grid_exponent((extent[1] - extent[0]).max_element()),
            uvs,
        };
        let encode = |primitive: &Primitive| Part {
            geometry: geometry::encode(&geometry::optimize(primitive), Some(grid), encoding),
            material: primitive.material,
            alternatives: primitive.alternatives.clone(),
        };
        let meshes: Vec<&Mesh> =
            [full].into_iter().chain(chain.levels.iter().map(|level| &level.mesh)).collect();
        let solid: Vec<_> = full.primitives.iter().filter(|primitive| solid[primitive.material]).collect();
        let (lods, colliders) = rayon::join(
            || meshes.par_iter().map(|mesh| mesh.primitives.par_iter().map(encode).collect()).collect(),
            || collider::measure(&solid),
        );
        let distances = chain.levels.iter().map(|level| level.distance).collect();
        Ok(Baked {
            lods,
            distances,
            billboard_distance: chain.billboard_distance,
            extent,
            colliders,
            notes: chain.notes,
        })
    })?;
    Ok((baked, step.result()))
}
