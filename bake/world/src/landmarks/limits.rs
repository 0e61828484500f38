//! What a layer or a cover says of paths and waters.

use super::{Landmarks, named};
use crate::LayerSettings;
use crate::path::along::{LayRows, Station};
use crate::settings::{Exclusion, PathOrPoints};
use bake_build::values::Positive;
use bake_build::{Blob, Context, Error, Executor, Result, Stored};
use bake_bundle::cover::Shapes;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Each has the ground that a path or a water covers, and a distance from that.
type Distances = Vec<(Stored<Shapes>, f64)>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LandmarkLimits {
    clear_of: Distances,
    near_to: Distances,
    /// For a layer with `along`: the only places that its plants may have.
    pub stations: Option<Stored<Vec<Station>>>,
}

impl Landmarks {
    /// Also gives how many stations there are, and the settings with only layers in `keep_clear` and `keep_near`.
    pub(crate) fn limits(
        &self,
        executor: &Executor,
        name: &str,
        settings: &LayerSettings,
    ) -> Result<(LandmarkLimits, usize, LayerSettings)> {
        let excluded = settings.exclude.iter().enumerate().map(|(index, exclusion)| {
            self.excluded(exclusion).map_err(|error| error.key(&["exclude", &index.to_string()]))
        });
        let stations = settings.along.clone().map(|along| {
            executor.run(name, LayRows { curves: named(&self.paths, "path", &along.path)?.curves, along })
        });
        let stations = stations.transpose().map_err(|error| error.key(&["along"]));
        let (excluded, stations) = Error::both(Error::gather(excluded), stations)?;

        let (mut rest, count) = (settings.clone(), stations.map_or(0, |rows| rows.1));
        let take = |distances: &mut BTreeMap<String, Positive>| -> Distances {
            let taken = distances.extract_if(.., |name, _| self.shapes(name).is_some());
            taken.filter_map(|(name, distance)| Some((self.shapes(&name)?.1, distance.0))).collect()
        };
        let wet = self.waters.values().filter(|_| !settings.in_water).map(|water| (water.in_any_tier, 0.0));
        let limits = LandmarkLimits {
            clear_of: excluded.into_iter().flatten().chain(take(&mut rest.keep_clear)).chain(wet).collect(),
            near_to: take(&mut rest.keep_near),
            stations: stations.map(|rows| rows.0),
        };
        Ok((limits, count, rest))
    }

    /// At most how many square metres a layer has, if all that it keeps near are paths and waters.
    pub(crate) fn area_near(&self, settings: &LayerSettings) -> Option<f64> {
        let strip = |([from, to], reach): ([DVec2; 2], f64)| 2.0 * reach * from.distance(to);
        let area = |(name, distance): (&String, &Positive)| {
            Some(widened(self.shapes(name)?.0, distance.0).map(strip).sum::<f64>())
        };
        settings.keep_near.iter().map(area).sum::<Option<f64>>().filter(|_| !settings.keep_near.is_empty())
    }

    /// None for a shape that is written out.
    fn excluded(&self, exclusion: &Exclusion) -> Result<Option<(Stored<Shapes>, f64)>> {
        let margin = exclusion.margin.map_or(0.0, |margin| margin.0);
        match (&exclusion.path, &exclusion.water) {
            (Some(PathOrPoints::Name(name)), _) => {
                Ok(Some((named(&self.paths, "path", name)?.stored, margin)))
            }
            (_, Some(_)) if margin < 0.0 => Err(Error::new("the margin of a water cannot be negative")
                .hint("`in_water = true` lets plants stand in it")
                .key(&["margin"])),
            (_, Some(name)) => Ok(Some((named(&self.waters, "water", name)?.stored, margin))),
            _ => Ok(None),
        }
    }
}

impl LandmarkLimits {
    /// All that it reads.
    pub fn blobs(&self) -> impl Iterator<Item = Blob> {
        let shapes = self.clear_of.iter().chain(&self.near_to).map(|(shapes, _)| shapes.blob);
        shapes.chain(self.stations.map(|stations| stations.blob))
    }

    /// Adds where no plant may stand.
    pub fn exclude(&self, context: &Context, all: &mut Shapes) -> Result<()> {
        for &(shapes, margin) in &self.clear_of {
            let shapes = context.load(shapes)?;
            all.capsules.extend(widened(&shapes, margin));
            all.polygons.extend_from_slice(&shapes.polygons);
        }
        Ok(())
    }

    /// Capsules that hold all that is near enough, if it keeps near any landmark.
    pub fn near(&self, context: &Context) -> Result<Option<Shapes>> {
        let mut near = None::<Shapes>;
        for &(shapes, distance) in &self.near_to {
            near.get_or_insert_default().capsules.extend(widened(&*context.load(shapes)?, distance));
        }
        Ok(near)
    }
}

fn widened(shapes: &Shapes, by: f64) -> impl Iterator<Item = ([DVec2; 2], f64)> {
    shapes.lines().map(move |(line, radius)| (line, radius + by)).filter(|&(_, radius)| radius > 0.0)
}
