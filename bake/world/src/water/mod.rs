//! Lakes and rivers. Their shapes come first, since the terrain and the layers follow from them, and their meshes last.

mod basin;
mod bed;
mod course;
mod draft;
mod fill;
mod lake;
mod river;
mod settings;
mod sheet;

pub(crate) use bed::{Carving, Hollow};
pub(crate) use course::Course;
pub use settings::WaterSettings;
pub use sheet::material;

use crate::TierBatches;
use crate::landmarks::named;
use crate::layer::Inputs;
use crate::path::Path;
use crate::scatter::area::point;
use crate::terrain::TerrainPlan;
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::cover::Shapes;
use fill::{FillWaters, Source};
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use sheet::{MeshWaters, Sheet};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A water that has been laid into the terrain.
pub struct Water {
    pub look: bake_bundle::water::Water,
    /// The ground that it covers on the finest terrain.
    pub shapes: Arc<Shapes>,
    pub stored: Stored<Shapes>,
    /// The same on the terrains of all tiers together.
    pub(crate) in_any_tier: Stored<Shapes>,
    pub site: Stored<Site>,
    /// By tier.
    sheets: Vec<Stored<Sheet>>,
}

/// Where on a water things can float, or rise from.
#[derive(Default, Serialize, Deserialize)]
pub struct Site {
    /// For each line of a river: the middle of its surface from the source down, and half its width there.
    pub courses: Vec<Vec<(DVec3, f64)>>,
    pub falls: Vec<Fall>,
    /// Squares that together cover a lake but for its shore: the middle of each, and half its side.
    pub open_water: Vec<(DVec3, f64)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fall {
    /// The middle of the surface at its lip, and where it meets its pool.
    pub top: DVec3,
    pub foot: DVec3,
    pub half_width: f64,
}

/// Carves their beds into `terrain`. Also gives what the artist should know.
pub(crate) fn fill(
    executor: &Executor,
    inputs: Inputs,
    paths: &BTreeMap<String, Path>,
    terrain: Option<&mut TerrainPlan>,
) -> Result<(BTreeMap<String, Water>, Vec<String>)> {
    let (mut waters, mut notes) = (BTreeMap::new(), Vec::new());
    let Some(first) = inputs.waters.keys().next() else { return Ok((waters, notes)) };
    let terrain = terrain.ok_or_else(|| {
        Error::new("there is no terrain to hold it").hint("add a `[terrain]`").key(&["water", first])
    })?;
    let sources = inputs.waters.iter().map(|(name, settings)| {
        Ok((name.clone(), source(settings, paths).map_err(|error| error.key(&["water", name]))?))
    });
    let action =
        FillWaters { relief: terrain.relief(), waters: Error::gather(sources)?.into_iter().collect() };
    let (earthworks, filled) = executor.run("terrain", action)?;
    if inputs.waters.values().any(|settings| settings.path.is_some() || settings.depth.is_some()) {
        terrain.earthworks = Some(earthworks);
    }
    for ((name, settings), own) in inputs.waters.iter().zip(filled) {
        notes.extend(own.notes.iter().map(|note| format!("water `{name}` {note}")));
        let water = Water {
            look: settings.look(),
            shapes: executor.load(own.shapes)?,
            stored: own.shapes,
            in_any_tier: own.in_any_tier,
            site: own.site,
            sheets: own.sheets,
        };
        waters.insert(name.clone(), water);
    }
    Ok((waters, notes))
}

fn source(settings: &WaterSettings, paths: &BTreeMap<String, Path>) -> Result<Source> {
    settings.check()?;
    let Some(path) = &settings.path else {
        let (level, depth) =
            (settings.level.map_or(0.0, |level| level.0), settings.depth.map(|depth| depth.0));
        return Ok(Source::Lake { level, center: settings.center.map_or(DVec2::ZERO, point), depth });
    };
    let Path { curves, settings: course, .. } = named(paths, "path", path)?;
    let depth = settings.depth.map_or((course.width() / 6.0).clamp(0.4, 3.0), |depth| depth.0);
    Ok(Source::River { curves: *curves, width: course.width(), depth })
}

/// None without any water.
pub(crate) fn bake(
    executor: &Executor,
    inputs: Inputs,
    waters: &BTreeMap<String, Water>,
) -> Result<Option<Stored<TierBatches>>> {
    let each = waters.iter().map(|(name, water)| (name.clone(), water.look, water.sheets.clone()));
    let action = MeshWaters { waters: each.collect(), tiers: inputs.tiers.len(), encoding: inputs.encoding };
    (!waters.is_empty()).then(|| executor.run("water", action)).transpose()
}
