//! The ground: a heightmap becomes a grid of heights for each tier, and cells to draw.

mod cells;
mod decode;
mod extent;
mod gaps;
mod heightmap;
mod look;
mod raw;
mod settings;

pub use extent::Extent;
pub use heightmap::{Heights, grounds};
pub use settings::Settings;

use crate::TierBatches;
use bake_build::values::Positive;
use bake_build::{Error, Executor, Result, Sources, Stored};
use bake_bundle::stream::Encoding;
use bake_import::model::Material;
use cells::BakeCells;
use decode::HeightFile;
use heightmap::ResampleHeights;

/// The terrain's checked settings.
pub struct TerrainPlan {
    /// With a `size`.
    settings: Settings,
    heightmap: bake_build::SourceFile,
    /// By tier.
    pub(crate) resolutions: Vec<Option<u32>>,
    pub material: Material,
}

impl TerrainPlan {
    pub(crate) fn new(
        sources: &Sources,
        settings: &Settings,
        extent: Extent,
        tiers: &[String],
    ) -> Result<Self> {
        let settings = Settings {
            size: Some(extent.size.to_array().map(|side| Positive(side.into()))),
            ..settings.clone()
        };
        let heightmap = sources.open(&settings.source.source.0).map_err(|error| error.key(&["source"]));
        let by_tier = settings.resolution.as_ref().map(|table| table.resolve(tiers)).transpose();
        let by_tier = by_tier.map_err(|error| error.key(&["resolution"]));
        let look = Error::both(look::material(sources, &settings), cells::check(&settings));
        let ((heightmap, by_tier), (material, ())) = Error::both(Error::both(heightmap, by_tier), look)?;
        let resolutions = (0..tiers.len()).map(|tier| by_tier.as_ref().map(|each| each[tier].0)).collect();
        Ok(Self { settings, heightmap, resolutions, material })
    }

    /// Whether its vertices have colours.
    pub fn is_painted(&self) -> bool {
        look::is_painted(&self.settings)
    }

    /// The heights of each tier, and what the artist should know.
    pub fn bake_heights(
        &self,
        executor: &Executor,
        encoding: Encoding,
    ) -> Result<(Vec<Stored<Heights>>, Vec<String>)> {
        let action = ResampleHeights {
            heightmap: HeightFile::new(&self.heightmap, &self.settings),
            size: self.settings.size(),
            resolution: self.resolutions.clone(),
            encoding,
        };
        executor.run("terrain", action).map_err(|error| error.key(&["terrain"]))
    }

    pub fn bake_cells(
        &self,
        executor: &Executor,
        ground: &[Stored<Heights>],
        encoding: Encoding,
    ) -> Result<Stored<TierBatches>> {
        let settings = Settings { author: None, licence: None, ..self.settings.clone() };
        executor.run("terrain", BakeCells { settings, ground: ground.to_vec(), encoding })
    }
}
