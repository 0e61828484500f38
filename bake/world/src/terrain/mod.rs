//! The ground: a heightmap becomes a grid of heights for each tier, and cells to draw.

mod bottom;
mod cells;
mod cut;
mod decode;
mod extent;
mod gaps;
mod heightmap;
mod look;
mod raw;
mod relief;
mod sampled;
mod settings;
mod stain;
mod typical;

pub(crate) use bottom::Bottom;
pub use cut::{Blocks, Cut, CutTiers};
pub use extent::Extent;
pub use heightmap::{Heights, grounds};
pub(crate) use look::ramp;
pub use relief::{Earthworks, Relief};
pub use sampled::Sampled;
pub use settings::Settings;
pub use stain::{Stain, StainedRegion};

use crate::TierBatches;
use bake_build::values::Positive;
use bake_build::{Error, Executor, Result, Sources, Stored};
use bake_bundle::stream::Encoding;
use bake_import::model::{Material, Pixels};
use cells::BakeCells;
use cut::CutGround;
use decode::HeightFile;
use glam::Vec3;
use heightmap::{DEFAULT_SQUARES, ResampleHeights, TILED_SQUARES, UNTILED_SQUARES};
use typical::{TypicalColor, Under};

/// The terrain's checked settings.
pub struct TerrainPlan {
    /// With a `size`. If it has grounds, its one picture is their far colour map.
    settings: Settings,
    /// As the manifest has them, with a `size`.
    pub(crate) written: Settings,
    has_grounds: bool,
    heightmap: bake_build::SourceFile,
    /// By tier.
    pub(crate) resolutions: Vec<Option<u32>>,
    /// The most that the heightmap keeps of its own.
    default_squares: u32,
    /// None where no path or river changes the heights.
    pub(crate) earthworks: Option<Stored<Earthworks>>,
    pub material: Material,
}

impl TerrainPlan {
    pub(crate) fn new(
        sources: &Sources,
        settings: &Settings,
        extent: Extent,
        tiers: &[String],
        tile_size: Option<f64>,
        has_grounds: bool,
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
        let resolutions: Vec<_> =
            (0..tiers.len()).map(|tier| by_tier.as_ref().map(|each| each[tier].0)).collect();
        if tile_size.is_none() && resolutions.iter().any(|&squares| squares > Some(UNTILED_SQUARES)) {
            return Err(Error::new(format!(
                "a terrain that loads whole has at most {UNTILED_SQUARES} squares a side"
            ))
            .hint("lower it, or stream the world with `[output] tile_size`")
            .key(&["resolution"]));
        }
        let default_squares = if tile_size.is_some() { TILED_SQUARES } else { DEFAULT_SQUARES };
        let written = Settings { author: None, licence: None, ..settings.clone() };
        let (settings, material) = match has_grounds {
            true => look::under_grounds(sources, &settings)?,
            false => (settings, material),
        };
        Ok(Self {
            settings,
            written,
            has_grounds,
            heightmap,
            resolutions,
            default_squares,
            earthworks: None,
            material,
        })
    }

    pub(crate) fn height_file(&self) -> HeightFile {
        HeightFile::new(&self.heightmap, &self.settings, self.earthworks)
    }

    pub(crate) fn relief(&self) -> Relief {
        let (size, resolution) = (self.settings.size(), self.resolutions.clone());
        Relief { heightmap: self.height_file(), size, resolution, default_squares: self.default_squares }
    }

    /// Metres along X and Z.
    pub fn size(&self) -> glam::Vec2 {
        self.settings.size.map_or(glam::Vec2::ZERO, |size| size.map(|side| side.0 as f32).into())
    }

    /// Gives its vertices colours, which ground cover can then stain.
    pub(crate) fn color_vertices(&mut self) {
        if !self.has_vertex_colors() && !self.has_grounds {
            self.settings.colors = vec![settings::TerrainColor::white()];
        }
    }

    /// The colour of a vertex that makes the ground look `color` where a cover grows. It is over 1 on a darker texture.
    pub(crate) fn vertex_color(
        &self,
        executor: &Executor,
        color: Vec3,
        stain: &Stain,
        region: impl FnOnce() -> Result<StainedRegion>,
    ) -> Result<Vec3> {
        let Some(path) = self.settings.texture.as_ref().filter(|_| !self.has_grounds) else {
            return Ok(color);
        };
        // Without earthworks, so that a new road leaves the colour as it is.
        let under = |region| Under {
            heightmap: HeightFile::new(&self.heightmap, &self.settings, None),
            size: self.settings.size(),
            stain: stain.clone(),
            region,
        };
        let under = self.settings.texture_size.is_none().then(region).transpose()?.map(under);
        let action = TypicalColor { texture: executor.sources.open(&path.0)?.blob, under };
        let typical = executor.run("terrain", action).map_err(|error| error.key(&["terrain"]))?;
        Ok(color / typical.max(Vec3::splat(1e-4)))
    }

    pub(crate) fn texture(&self, sources: &Sources) -> Result<Option<Pixels>> {
        self.written.texture.as_ref().map(|path| Ok(Pixels::Encoded(sources.open(&path.0)?.blob))).transpose()
    }

    pub fn has_vertex_colors(&self) -> bool {
        look::has_vertex_colors(&self.settings)
    }

    /// The heights of each tier, and what the artist should know.
    pub fn bake_heights(
        &self,
        executor: &Executor,
        encoding: Encoding,
    ) -> Result<(Vec<Stored<Heights>>, Vec<String>)> {
        let action = ResampleHeights { relief: self.relief(), encoding };
        executor.run("terrain", action).map_err(|error| error.key(&["terrain"]))
    }

    /// Leaves none of it in memory that the cache has.
    pub(crate) fn cut(&self, executor: &Executor, tile_size: f64, encoding: Encoding) -> Result<CutTiers> {
        let action = CutGround {
            heightmap: self.height_file(),
            settings: Settings { author: None, licence: None, ..self.settings.clone() },
            resolution: self.resolutions.clone(),
            tile_size,
            encoding,
        };
        let ground = executor.run("terrain", action)?;
        for cut in &ground.cuts {
            let sections = cut.sections.iter().map(|(_, section)| section);
            sections.chain(&cut.exact.blocks).for_each(|&blob| executor.shelve(blob));
        }
        Ok(ground)
    }

    pub fn bake_cells(
        &self,
        executor: &Executor,
        ground: &[Stored<Heights>],
        stains: Vec<Vec<(Stain, Vec3, StainedRegion)>>,
        encoding: Encoding,
    ) -> Result<Stored<TierBatches>> {
        let settings = Settings { author: None, licence: None, ..self.settings.clone() };
        executor.run("terrain", BakeCells { settings, ground: ground.to_vec(), stains, encoding })
    }
}
