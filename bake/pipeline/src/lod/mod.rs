//! Simpler meshes that keep a plant's crown, and the distances at which they take over.

mod choose;
mod distances;
mod draft;
mod grow;
mod ladder;
mod measure;
mod part;
mod pieces;
mod probes;
mod twins;
mod views;

use crate::manifest::{self, Billboard};
use crate::model::{Mesh, Variant};
use crate::raster::{Images, Scene};
use crate::steps::Stage;
use crate::{Result, geometry, impostor};
use choose::Footprints;
use grow::Grower;
use measure::Likeness;
use rayon::prelude::*;
use serde::Serialize;

pub const STAGE: Stage = Stage { name: "lod", version: 2 };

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
    pub fn of(pack: &manifest::Pack) -> Self {
        let has_billboard = !matches!(pack.billboard, None | Some(Billboard::Render(false)));
        let impostor::Settings { views, size, .. } = impostor::Settings::of(pack);
        Self {
            shares: pack.lods.iter().map(|share| share.0).collect(),
            distances: pack.lod_distances.iter().map(|distance| distance.0).collect(),
            bias: pack.lod_bias.map(|bias| bias.0),
            billboard: has_billboard.then_some([views, size]),
            billboard_distance: pack.billboard_distance.map(|distance| distance.0),
        }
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

/// Makes a variant's LODs, and measures where they and its billboard begin.
pub fn build(variant: &Variant, settings: &Settings) -> Result<Chain> {
    let images = &Images::default();
    if settings.shares.is_empty() && settings.billboard.is_none() && variant.lods.len() == 1 {
        return Ok(Chain::default());
    }
    let source = &variant.lods[0];
    let welded = Mesh {
        primitives: source.primitives.par_iter().map(geometry::optimize).collect(),
        extras: source.extras.clone(),
    };
    let full = Scene::new(&welded, &variant.materials, images)?;
    let likeness = Likeness::new(&full);

    let (mut levels, mut notes) = (Vec::new(), Vec::new());
    for (index, pair) in variant.lods.windows(2).enumerate() {
        if pair[0].primitives == pair[1].primitives {
            notes.push(format!("its own LOD {} is left out: it is the same as the one before", index + 1));
        } else {
            let error = likeness.difference(&Scene::new(&pair[1], &variant.materials, images)?).error;
            levels.push(Level { mesh: pair[1].clone(), distance: distances::unnoticed(error) });
        }
    }
    let made = simplified(&welded, &full, &likeness, &settings.shares);
    for (share, level) in settings.shares.iter().zip(made) {
        let before = levels.last().map_or(source, |level| &level.mesh).triangles();
        let level = level.filter(|level| level.mesh.triangles() < before);
        let (count, all) = (level.as_ref().map(|level| level.mesh.triangles()), source.triangles());
        notes.extend(shortfall(*share, all, before, count));
        levels.extend(level);
    }

    let billboard = settings.billboard.map(|[views, size]| {
        // On average, the nearest view is a quarter of a step away.
        let parallax = likeness.difference_turned(0.25 / views.max(8) as f32).error;
        distances::unnoticed(parallax).max(distances::sharp(full.size() / size as f32))
    });
    let measured: Vec<f32> = levels.iter().map(|level| level.distance).chain(billboard).collect();
    let distances = distances::settle(&measured, full.size(), settings)?;
    levels.iter_mut().zip(&distances).for_each(|(level, &distance)| level.distance = distance);
    Ok(Chain { billboard_distance: distances.get(levels.len()).copied().unwrap_or_default(), levels, notes })
}

/// A level for each share. Where a share is too few triangles to keep the plant's shape, it gets more.
fn simplified(mesh: &Mesh, full: &Scene, likeness: &Likeness, shares: &[f64]) -> Vec<Option<Level>> {
    if shares.is_empty() || !likeness.is_visible() {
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
            let draft = grower.grow(choose::choose(&parts, &footprints, budget), likeness);
            let (area, difference) = (likeness.area(&draft.scene), likeness.difference(&draft.scene));
            let keeps_shape = (area - 1.0).abs() <= 0.05 && difference.keeps_shape(full.size());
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
