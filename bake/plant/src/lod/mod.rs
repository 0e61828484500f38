//! Simpler meshes that keep a plant's crown.

mod action;
mod candidate;
mod choose;
mod cluster;
mod grow;
mod kinds;
mod measure;
mod pieces;
mod probes;
mod shading;
mod simplify;
#[cfg(test)]
mod tests;
mod twins;
mod views;

use crate::geometry;
use crate::raster::RasterMesh;
use crate::switch::{BillboardError, Measurements};
use bake_build::{Context, Result};
use bake_import::model::{Mesh, Model};
use choose::Footprints;
use grow::Grower;
use measure::Reference;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use action::{BakedLods, bake};

/// The keys of a pack that decide its LODs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Shares of the triangles, falling.
    pub shares: Vec<f64>,
    /// The fewest views of the billboard that follows the last LOD, if one does.
    pub billboard_views: Option<u32>,
}

/// What follows a variant's full mesh.
#[derive(Default)]
struct LodChain {
    /// LOD 1 onward, the artist's own included.
    meshes: Vec<Mesh>,
    measurements: Measurements,
    notes: Vec<String>,
}

/// A mesh, and the metres by which what is seen of it is off.
type Level = (Mesh, f32);

/// A LOD may have this many times the triangles asked for.
const ALLOWANCE: f64 = 1.1;
/// Its silhouette may be this much larger or smaller than the full mesh's.
const AREA_TOLERANCE: f32 = 0.03;

/// Makes a model's LODs, and measures how far they and its billboard are from the full mesh.
fn build(context: &Context, model: &Model, settings: &Settings) -> Result<LodChain> {
    let source = &*model.lods[0];
    let primitives = source.primitives.par_iter().map(geometry::optimize).collect();
    let welded = Mesh { primitives, extras: source.extras.clone() };
    let full = RasterMesh::new(context, &welded, &model.materials)?;
    let reference = Reference::new(&full);

    let (mut levels, mut notes) = (Vec::<Level>::new(), Vec::new());
    for (number, [before, own]) in (1..).zip(model.lods.array_windows()) {
        if own.primitives == before.primitives {
            notes.push(format!("its own LOD {number} is left out: it is the same as the one before"));
        } else {
            let error = reference.difference(&RasterMesh::new(context, own, &model.materials)?).error;
            levels.push((Mesh::clone(own), error));
        }
    }
    for (&share, level) in
        settings.shares.iter().zip(simplified(&welded, &full, &reference, &settings.shares))
    {
        let before = levels.last().map_or(source, |(mesh, _)| mesh).triangles();
        let level = level.filter(|(mesh, _)| mesh.triangles() < before);
        let count = level.as_ref().map(|(mesh, _)| mesh.triangles());
        notes.extend(shortfall(share, source.triangles(), before, count));
        levels.extend(level);
    }

    let billboard = settings.billboard_views.map(|views| BillboardError {
        // On average, the nearest view is a quarter of a step away.
        parallax: reference.difference_turned(0.25 / views.max(8) as f32).error,
        change_from_below: reference.change_from_below(),
    });
    let (meshes, errors) = levels.into_iter().unzip();
    Ok(LodChain { meshes, measurements: Measurements { size: full.size(), errors, billboard }, notes })
}

/// A level for each share. Where a share is too few triangles to keep the plant's shape, it gets more.
fn simplified(mesh: &Mesh, full: &RasterMesh, reference: &Reference, shares: &[f64]) -> Vec<Option<Level>> {
    if shares.is_empty() || !reference.is_visible() {
        return vec![None; shares.len()];
    }
    let clusters = cluster::clusters(full);
    let (footprints, grower) =
        rayon::join(|| Footprints::new(full, &clusters), || Grower::new(full, &clusters));
    let level = |&share: &f64| {
        let asked = share * mesh.triangles() as f64;
        let larger =
            std::iter::successors(Some((asked * ALLOWANCE) as usize), |budget| Some(budget + budget / 3 + 2));
        let mut budgets =
            [asked as usize].into_iter().chain(larger).take_while(|&budget| budget < mesh.triangles());
        budgets.find_map(|budget| {
            let (candidate, excess) = grower.grow(choose::choose(&clusters, &footprints, budget), reference);
            let difference = reference.difference(&candidate.scene);
            let keeps_shape = excess.abs() <= AREA_TOLERANCE && difference.keeps_shape(full.size());
            keeps_shape.then(|| (candidate.mesh(mesh), difference.error))
        })
    };
    shares.par_iter().map(level).collect()
}

/// What to tell the artist of a LOD that has `count` of `all` triangles, or was left out.
fn shortfall(share: f64, all: usize, before: usize, count: Option<usize>) -> Option<String> {
    let asked = share * all as f64;
    match count {
        Some(count) if count as f64 <= asked * ALLOWANCE => None,
        Some(count) => Some(format!(
            "the LOD at {share} has {count} triangles, not {asked:.0}: fewer would lose its shape"
        )),
        None if before as f64 <= asked => {
            Some(format!("no LOD at {share}: the one before has only {before} triangles"))
        }
        None => Some(format!("no LOD at {share}: fewer than {before} triangles would lose its shape")),
    }
}
