//! How much ground the terrain covers, and where that is on a map.

use super::Settings;
use bake_build::{Action, Blob, Context, Error, Executor, Result};
use bake_import::model::read_picture;
use bake_texture::MapGrid;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// Metres along X and Z.
    pub size: Vec2,
    /// Of a GeoTIFF.
    pub map: Option<MapGrid>,
}

#[derive(Serialize, Deserialize)]
struct ReadMapGrid(Blob);

impl Action for ReadMapGrid {
    const STAGE: &'static str = "map";
    type Output = Option<MapGrid>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        read_picture(context, self.0, bake_texture::map_grid)
    }
}

impl Extent {
    pub fn of(executor: &Executor, settings: &Settings) -> Result<Self> {
        let read_map = || {
            let file =
                executor.sources.open(&settings.source.source.0).map_err(|error| error.key(&["source"]))?;
            executor.run("terrain", ReadMapGrid(file.blob))
        };
        if let Some(size) = settings.size {
            // A file that cannot be read is reported later, together with the manifest's other faults.
            let map =
                settings.source.source.0.to_lowercase().contains(".tif").then(|| read_map().ok()?).flatten();
            return Ok(Self { size: size.map(|side| side.0 as f32).into(), map });
        }
        let map = read_map()?.ok_or_else(|| {
            Error::new("the terrain has no `size`, and its heightmap does not say how large it is")
                .hint("add `size = [x, z]`, in metres")
        })?;
        Ok(Self { size: (DVec2::from(map.span) * DVec2::from(map.unit)).as_vec2(), map: Some(map) })
    }
}
