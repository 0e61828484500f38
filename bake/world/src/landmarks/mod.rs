//! The paths and waters of a landscape: what the rest of it is shaped by, and can name.

mod limits;

pub use limits::LandmarkLimits;

use crate::layer::Inputs;
use crate::path::Path;
use crate::path::level::{GradeRoads, Section};
use crate::terrain::{Extent, TerrainPlan};
use crate::water::{self, Water};
use bake_build::{Error, Executor, Result, Stored, did_you_mean};
use bake_bundle::cover::Shapes;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Landmarks {
    pub paths: BTreeMap<String, Path>,
    pub waters: BTreeMap<String, Water>,
    /// What the artist should know.
    pub(crate) notes: Vec<String>,
}

impl Landmarks {
    /// Levels the roads and carves the rivers into `terrain`.
    pub(crate) fn new(
        executor: &Executor,
        inputs: Inputs,
        extent: Option<Extent>,
        mut terrain: Option<&mut TerrainPlan>,
    ) -> Result<Self> {
        let paths = inputs.paths.iter().map(|(name, settings)| {
            let path =
                Path::new(executor, name, settings, extent).map_err(|error| error.key(&["path", name]))?;
            Ok((name.clone(), path))
        });
        let paths = BTreeMap::from_iter(Error::gather(paths)?);
        let roads =
            paths.values().filter(|path| path.settings.level).map(|path| (path.curves, Section::of(path)));
        let roads: Vec<_> = roads.collect();
        if let Some(terrain) = terrain.as_mut().filter(|_| !roads.is_empty()) {
            terrain.earthworks =
                Some(executor.run("terrain", GradeRoads { relief: terrain.relief(), paths: roads })?);
        }
        let (waters, notes) = water::fill(executor, inputs, &paths, terrain)?;
        Ok(Self { paths, waters, notes })
    }

    /// The ground that a water or, failing that, a path of this name covers.
    pub fn shapes(&self, name: &str) -> Option<(&Arc<Shapes>, Stored<Shapes>)> {
        let water = self.waters.get(name).map(|water| (&water.shapes, water.stored));
        water.or_else(|| self.paths.get(name).map(|path| (&path.shapes, path.stored)))
    }
}

/// The path or water called `name`. `kind` says which of the two `all` are.
pub fn named<'a, T>(all: &'a BTreeMap<String, T>, kind: &str, name: &str) -> Result<&'a T> {
    all.get(name).ok_or_else(|| {
        let hint = did_you_mean(name, all.keys().map(String::as_str));
        Error::new(format!("there is no {kind} `{name}`")).hint(hint).key(&[kind])
    })
}
