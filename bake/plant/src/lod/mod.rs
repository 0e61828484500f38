//! Simpler meshes that keep a plant's crown, and the distances at which they take over.

mod choose;
mod distances;
mod draft;
mod grow;
mod kinds;
mod ladder;
mod measure;
mod part;
mod pieces;
mod probes;
mod shading;
#[cfg(test)]
mod tests;
mod twins;
mod views;

use crate::geometry;
use crate::raster::{Images, Scene};
use bake_build::Result;
use bake_build::steps::Stage;
use bake_import::model::{Mesh, Variant};
use choose::Footprints;
use grow::Grower;
use measure::Judge;
use rayon::prelude::*;
use serde::Serialize;

pub const STAGE: Stage = Stage { name: "lod", version: 5 };

/// The keys of a pack that decide its LODs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Settings {
    /// Shares of the triangles, falling.
    pub shares: Vec<f64>,
    /// In place of the measured distances, from LOD 1.
    pub distances: Vec<f64>,
    pub bias: Option<f64>,
    /// The views and size in texels of the billboard that follows the last LOD, if one does.
    pub billboard: Option<[u32; 2]>,
    pub billboard_distance: Option<f64>,
}

impl Settings {
    /// Whether there is anything to make or measure for a variant.
    pub fn apply_to(&self, variant: &Variant) -> bool {
        !self.shares.is_empty() || self.billboard.is_some() || variant.lods.len() > 1
    }
}

/// What follows a variant's full mesh.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// LOD 1 onward, the artist's own included.
    pub levels: Vec<Level>,
    /// Where the billboard begins, if there is one.
    pub billboard_distance: f32,
    /// What the artist should know, without the variant's name.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Level {
    pub mesh: Mesh,
    /// Metres from the camera at which it begins.
    pub distance: f32,
}

/// A LOD may have this many times the triangles asked for.
const ALLOWANCE: f64 = 1.1;
/// Its silhouette may be this much larger or smaller than the full mesh's.
const AREA_TOLERANCE: f32 = 0.03;

/// Makes a variant's LODs, and measures where they and its billboard begin.
pub fn build(variant: &Variant, settings: &Settings, images: &Images) -> Result<Chain> {
    let mut chain = Chain::default();
    if !settings.apply_to(variant) {
        return Ok(chain);
    }
    let source = &variant.lods[0];
    let primitives = source.primitives.par_iter().map(geometry::optimize).collect();
    let welded = Mesh { primitives, extras: source.extras.clone() };
    let full = Scene::new(&welded, &variant.materials, images)?;
    let judge = Judge::new(&full);

    for (number, [before, own]) in (1..).zip(variant.lods.array_windows()) {
        if own.primitives == before.primitives {
            chain.notes.push(format!("its own LOD {number} is left out: it is the same as the one before"));
        } else {
            let error = judge.difference(&Scene::new(own, &variant.materials, images)?).error;
            chain.levels.push(Level { mesh: own.clone(), distance: distances::unnoticed(error) });
        }
    }
    for (&share, level) in settings.shares.iter().zip(simplified(&welded, &full, &judge, &settings.shares)) {
        let before = chain.levels.last().map_or(source, |level| &level.mesh).triangles();
        let level = level.filter(|level| level.mesh.triangles() < before);
        let count = level.as_ref().map(|level| level.mesh.triangles());
        chain.notes.extend(shortfall(share, source.triangles(), before, count));
        chain.levels.extend(level);
    }

    let billboard = settings.billboard.map(|[views, size]| {
        // On average, the nearest view is a quarter of a step away.
        let parallax = judge.difference_turned(0.25 / views.max(8) as f32).error;
        let level = distances::level(full.size(), judge.change_from_below());
        distances::unnoticed(parallax).max(distances::sharp(full.size() / size as f32)).max(level)
    });
    let measured: Vec<f32> = chain.levels.iter().map(|level| level.distance).chain(billboard).collect();
    let distances =
        chain.levels.iter_mut().map(|level| &mut level.distance).chain([&mut chain.billboard_distance]);
    distances
        .zip(distances::settle(&measured, full.size(), settings))
        .for_each(|(distance, settled)| *distance = settled);
    Ok(chain)
}

/// A level for each share. Where a share is too few triangles to keep the plant's shape, it gets more.
fn simplified(mesh: &Mesh, full: &Scene, judge: &Judge, shares: &[f64]) -> Vec<Option<Level>> {
    if shares.is_empty() || !judge.is_visible() {
        return vec![None; shares.len()];
    }
    let parts = part::parts(full);
    let (footprints, grower) = rayon::join(|| Footprints::new(full, &parts), || Grower::new(full, &parts));
    let level = |&share: &f64| {
        let asked = share * mesh.triangles() as f64;
        let larger =
            std::iter::successors(Some((asked * ALLOWANCE) as usize), |budget| Some(budget + budget / 3 + 2));
        let mut budgets =
            [asked as usize].into_iter().chain(larger).take_while(|&budget| budget < mesh.triangles());
        budgets.find_map(|budget| {
            let (draft, excess) = grower.grow(choose::choose(&parts, &footprints, budget), judge);
            let difference = judge.difference(&draft.scene);
            let keeps_shape = excess.abs() <= AREA_TOLERANCE && difference.keeps_shape(full.size());
            keeps_shape
                .then(|| Level { mesh: draft.mesh(mesh), distance: distances::unnoticed(difference.error) })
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
