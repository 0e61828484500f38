//! The paths and waters of a landscape: what the rest of it is shaped by, and can name.

use crate::layer::Inputs;
use crate::path::Path;
use crate::terrain::Extent;
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::cover::Shapes;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Landmarks {
    pub paths: BTreeMap<String, Path>,
}

impl Landmarks {
    pub(crate) fn new(executor: &Executor, inputs: Inputs, terrain: Option<Extent>) -> Result<Self> {
        let paths = inputs.paths.iter().map(|(name, settings)| {
            let path =
                Path::new(executor, name, settings, terrain).map_err(|error| error.key(&["path", name]))?;
            Ok((name.clone(), path))
        });
        Ok(Self { paths: Error::gather(paths)?.into_iter().collect() })
    }

    /// The ground that a water or, failing that, a path of this name covers.
    pub fn shapes(&self, name: &str) -> Option<(&Arc<Shapes>, Stored<Shapes>)> {
        self.paths.get(name).map(|path| (&path.shapes, path.stored))
    }
}
