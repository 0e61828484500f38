//! The ground: a heightmap becomes a grid of heights for each tier, and cells to draw.

mod cells;
mod heightmap;
mod look;
mod settings;

pub use settings::Settings;

use crate::landscape::{Built, Heights, map_distinct};
use bake_build::sources::{Blob, Sources};
use bake_build::steps::{Input, Stage, Step, Steps};
use bake_build::{Error, Result};
use bake_bundle::ground::Ground;
use bake_bundle::stream::Encoding;
use bake_import::model::Material;
use glam::UVec2;
use heightmap::Heightmap;
use rayon::prelude::*;
use serde_json::json;
use std::sync::OnceLock;

pub(crate) const GROUND: Stage = Stage { name: "ground", version: 1 };
pub(crate) const CELLS: Stage = Stage { name: "terrain", version: 1 };

/// The terrain's checked settings.
pub(crate) struct Terrain<'a> {
    settings: &'a Settings,
    heightmap: Blob,
    /// The distinct resolutions, and which of them each tier has.
    resolutions: Vec<Option<u32>>,
    grid_of_tier: Vec<usize>,
    pub material: Material,
}

impl<'a> Terrain<'a> {
    pub fn new(sources: &Sources, settings: &'a Settings, tiers: &[String]) -> Result<Self> {
        let heightmap = sources.open(&settings.source.0).map_err(|error| error.key(&["source"]));
        let by_tier = settings.resolution.as_ref().map(|table| table.resolve(tiers)).transpose();
        let by_tier = by_tier.map_err(|error| error.key(&["resolution"]));
        let look = Error::both(look::material(sources, settings), cells::check(settings));
        let ((heightmap, by_tier), (material, ())) = Error::both(Error::both(heightmap, by_tier), look)?;

        let by_tier: Vec<_> =
            (0..tiers.len()).map(|tier| by_tier.as_ref().map(|each| each[tier].0)).collect();
        let mut resolutions = by_tier.clone();
        resolutions.sort_unstable();
        resolutions.dedup();
        let grid_of_tier = by_tier.iter().map(|own| resolutions.partition_point(|less| less < own)).collect();
        Ok(Self { settings, heightmap, resolutions, grid_of_tier, material })
    }

    pub fn grounds(&self, steps: &Steps, encoding: Encoding) -> Result<Grounds> {
        let Settings { size, height, samples, .. } = self.settings;
        let resolution: Vec<_> = self.grid_of_tier.iter().map(|&grid| self.resolutions[grid]).collect();
        let settings = json!({
            "size": size, "height": height, "samples": samples, "resolution": resolution,
            "raw": heightmap::is_raw(&self.heightmap), "geometry": encoding,
        });
        let step = Step::new(GROUND, "terrain", &settings).reading("heightmap", self.heightmap.input());
        let (grids, note): (Vec<Heights>, _) = steps.run(&step, || {
            let map =
                Heightmap::decode(&self.heightmap, self.settings).map_err(|error| error.key(&["terrain"]))?;
            let grid = |&resolution: &Option<u32>| map.resample(self.settings.size(), resolution, encoding);
            let note = self.settings.resolution.is_none().then(|| map.note()).flatten();
            Ok((self.resolutions.par_iter().map(grid).collect(), note))
        })?;
        let grids = grids.into_iter().map(|heights| (heights, OnceLock::new())).collect();
        Ok(Grounds { grids, grid_of_tier: self.grid_of_tier.clone(), input: Some(step.result()), note })
    }

    pub fn cells(&self, steps: &Steps, grounds: &Grounds, encoding: Encoding) -> Result<Built> {
        let look = Settings { author: None, licence: None, ..self.settings.clone() };
        let mut step = Step::new(CELLS, "terrain", &look);
        step.inputs.extend(grounds.input.clone().map(|input| ("ground".into(), input)));
        // Every tier has the same cells, so the coarsest decides how many there can be.
        let squares = grounds.grids.iter().map(|(heights, _)| UVec2::from(heights.samples) - 1);
        let count = squares.fold(cells::count(self.settings), UVec2::min);
        let batches = |&grid: &usize| cells::batches(grounds.ground(grid), count, self.settings, encoding);
        Ok((step.result(), steps.run(&step, || Ok(map_distinct(&self.grid_of_tier, batches)))?))
    }
}

/// The ground of every tier. Tiers of one resolution share a grid.
pub(crate) struct Grounds {
    /// Each is decoded only when a step that is not in the cache needs it.
    grids: Vec<(Heights, OnceLock<Ground>)>,
    grid_of_tier: Vec<usize>,
    pub input: Option<Input>,
    pub note: Option<String>,
}

impl Grounds {
    /// No terrain: the ground is y = 0.
    pub fn level() -> Self {
        Self { grids: Vec::new(), grid_of_tier: Vec::new(), input: None, note: None }
    }

    pub fn grid_of(&self, tier: usize) -> Option<usize> {
        self.grid_of_tier.get(tier).copied()
    }

    pub fn heights(&self, tier: usize) -> Option<Heights> {
        self.grid_of(tier).map(|grid| self.grids[grid].0.clone())
    }

    pub fn ground(&self, grid: usize) -> &Ground {
        let (Heights { size, samples, heights }, ground) = &self.grids[grid];
        ground.get_or_init(|| {
            Ground::new(*size, *samples, heights.decode()).expect("bake's own grids are whole")
        })
    }

    pub fn all(&self) -> Vec<&Ground> {
        (0..self.grids.len()).map(|grid| self.ground(grid)).collect()
    }
}

/// Why a heightmap or mask cannot be read.
pub(crate) fn picture_error(file: &Blob, cause: &bake_texture::Error) -> Error {
    cause.hint().into_iter().fold(Error::new(cause), Error::hint).file(&file.path)
}
