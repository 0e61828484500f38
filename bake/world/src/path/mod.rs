//! Paths: smooth curves with a width, which shape the terrain and limit what grows on it.

pub mod along;
pub mod curve;
mod file;
mod geojson;
pub(crate) mod level;
mod near;
pub mod profile;
mod settings;

pub use curve::Curve;
pub use near::{Edge, Foot, Lines};
pub use settings::{PathSettings, Width};

use crate::placed::frame::Coordinates;
use crate::scatter::Rect;
use crate::scatter::area::point;
use crate::terrain::Extent;
use bake_build::{Action, Blob, Context, Error, Executor, Result, Stored, text};
use bake_bundle::cover::Shapes;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Of all lines of one path together, in metres.
const MAX_LENGTH: f64 = 2e6;

/// A path whose settings have been checked.
pub struct Path {
    pub settings: PathSettings,
    /// One, unless its file has several lines.
    pub curves: Stored<Vec<Curve>>,
    /// The ground that it covers.
    pub shapes: Arc<Shapes>,
    pub stored: Stored<Shapes>,
}

#[derive(Serialize, Deserialize)]
struct TracePath {
    points: Points,
    width: f64,
    terrain: Option<Extent>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Points {
    Listed(Vec<DVec2>),
    File { file: Blob, feature: Option<String>, origin: Option<DVec2>, up: Option<bake_import::Up> },
}

impl Path {
    pub(crate) fn new(
        executor: &Executor,
        name: &str,
        settings: &PathSettings,
        terrain: Option<Extent>,
    ) -> Result<Self> {
        check(settings, terrain.is_some())?;
        let trace = |points| executor.run(name, TracePath { points, width: settings.width(), terrain });
        let (curves, stored) = match &settings.source {
            Some(path) => {
                let file = executor.sources.open(&path.0).map_err(|error| error.key(&["source"]))?;
                let origin = settings.origin.map(|origin| DVec2::from(origin.map(|value| value.0)));
                trace(Points::File {
                    file: file.blob,
                    feature: settings.feature.clone(),
                    origin,
                    up: settings.up,
                })
                .map_err(|error| error.file(&file.path))?
            }
            None => trace(Points::Listed(settings.points.iter().flatten().copied().map(point).collect()))
                .map_err(|error| error.key(&["points"]))?,
        };
        Ok(Self { settings: settings.clone(), curves, shapes: executor.load(stored)?, stored })
    }
}

fn check(settings: &PathSettings, has_terrain: bool) -> Result<()> {
    let PathSettings { points, source, feature, origin, up, level, banks, smoothing, .. } = settings;
    let mut faults = Vec::new();
    if points.is_some() == source.is_some() {
        let error = Error::new("a path has either `points` or a `source`");
        faults.push(error.hint("write `points = [[x, z], [x, z]]`, or name a CSV or GeoJSON file"));
    }
    if *level && !has_terrain {
        faults.push(Error::new("there is no terrain to level").hint("add a `[terrain]`").key(&["level"]));
    }
    let of_file = [("feature", feature.is_some()), ("origin", origin.is_some()), ("up", up.is_some())];
    let of_level = [("banks", banks.is_some()), ("smoothing", smoothing.is_some())];
    for (keys, needed, has) in
        [(&of_file[..], "a `source`", source.is_some()), (&of_level, "`level = true`", *level)]
    {
        faults.extend(keys.iter().filter(|(_, is_set)| *is_set && !has).map(|(key, _)| {
            Error::new(format!("`{key}` is for a path with {needed}")).hint("remove it").key(&[key])
        }));
    }
    Error::any(faults)
}

impl Action for TracePath {
    const STAGE: &'static str = "path";
    type Output = (Stored<Vec<Curve>>, Stored<Shapes>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let lines = match &self.points {
            Points::Listed(points) => vec![points.clone()],
            Points::File { file, feature, origin, up } => {
                let coordinates = Coordinates { origin: *origin, up: *up, terrain: self.terrain };
                let lines =
                    file::read(&text::decode_legacy(&context.read(*file)?), feature.as_deref(), coordinates)?;
                self.check_metres(&lines.concat())?;
                lines
            }
        };
        let curves: Vec<_> = lines.iter().filter_map(|line| Curve::through(line)).collect();
        if curves.is_empty() {
            return Err(Error::new("a path needs at least 2 different points"));
        }
        let length: f64 = curves.iter().map(Curve::length).sum();
        if length > MAX_LENGTH {
            let error = Error::new(format!("it is {length:.0} m long, and the limit is {MAX_LENGTH}"));
            return Err(error.hint("look for a point that is far from the others"));
        }
        let capsules = curves.iter().flat_map(Curve::lines).map(|line| (line, 0.5 * self.width)).collect();
        Ok((context.put(curves)?, context.put(Shapes { capsules, polygons: Vec::new() })?))
    }
}

impl TracePath {
    /// Whether a file's coordinates were read as they were meant.
    fn check_metres(&self, points: &[DVec2]) -> Result<()> {
        let extent = Rect::from_iter(points.iter().copied());
        let world = self.terrain.map_or(DVec2::splat(1e7), |terrain| 0.5 * terrain.size.as_dvec2());
        let cause = match extent.longest_side() {
            _ if points.iter().any(|point| !point.abs().cmple(DVec2::splat(1e7)).all()) => {
                "it has a point that is not within 10,000,000 m of the origin"
            }
            ..=0.0 => return Ok(()),
            side if side < self.width.min(1.0) => "it is shorter than it is wide, as if it were in degrees",
            _ if extent.grown(self.width).intersection(Rect::centered(DVec2::ZERO, world)).is_empty() => {
                "no part of it is on the terrain"
            }
            _ => return Ok(()),
        };
        Err(Error::new(cause).hint(
            "export it in the coordinates of the terrain's GeoTIFF, or in metres with the terrain's middle as `origin = [east, north]`",
        ))
    }
}
