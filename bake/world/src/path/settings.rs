//! `[path.NAME]`: a road, a track or the course of a river.

use crate::settings::MapCoordinate;
use bake_build::values::{Finite, Positive, SourcePath, bounded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// Metres across a path or its bank.
    Width(f64), 0.01..=1000.0, "a width from 0.01 to 1,000 metres"
);

/// A smooth curve with a width, through `points` or those of a file. Layers, covers and rivers name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathSettings {
    /// X and Z of the places that it passes through. If the last is the first, it is a loop.
    pub points: Option<Vec<[Finite; 2]>>,
    /// A CSV table with the columns `x,z`, or a GeoJSON file of lines, in place of `points`.
    pub source: Option<SourcePath>,
    /// Of a GeoJSON file, only the features that have this as their `name` or `id`.
    pub feature: Option<String>,
    /// Where the world's origin is in the file's own coordinates. For a file on a GeoTIFF's map, the default is the
    /// middle of that.
    pub origin: Option<[MapCoordinate; 2]>,
    /// With `"z"`, the file's `x` runs east and its `y` north, as on a map. That is the default for GeoJSON.
    pub up: Option<bake_import::Up>,
    /// Metres from edge to edge.
    pub width: Width,
    /// The `[ground]` that it is painted with.
    pub ground: Option<String>,
    /// Cut and fill the terrain, so that it is level from edge to edge.
    #[serde(default)]
    pub level: bool,
    /// With `level`: the metres over which each bank returns to the terrain. The default is the width of what is
    /// levelled.
    pub banks: Option<Width>,
    /// With `level`: bumps shorter than about this many metres are evened out. The default is four widths.
    pub smoothing: Option<Positive>,
}

impl PathSettings {
    pub fn width(&self) -> f64 {
        self.width.0
    }
}
