//! Terrain and layers: where everything stands in each tier, as batches that are ready to write.

mod batch;
pub(crate) mod bounds;
mod build;
mod check;
pub(crate) mod copies;
pub(crate) mod grid;
pub(crate) mod groups;
pub(crate) mod layer;
mod merged;
mod plan;
pub(crate) mod random;
pub(crate) mod settings;
pub(crate) mod tiers;
mod tint;
pub mod values;
mod variants;

pub use batch::{Batch, Content};
pub(crate) use build::Built;
pub use plan::{Entry, Inputs, Kind, Plan};
pub use settings::{Incline, LayerSettings};

use crate::terrain;
use bake_build::steps::{Input, Stage};
use bake_bundle::index;
use bake_bundle::stream::Stream;
use bake_import::model::Material;
use glam::Vec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const STAGES: &[Stage] = &[terrain::GROUND, terrain::CELLS, build::LAYER];

pub struct Landscape {
    /// One for each of the manifest's tiers, in the same order.
    pub tiers: Vec<Tier>,
    /// What `bundle.json` says of each layer.
    pub layers: BTreeMap<String, index::Layer>,
    pub terrain_material: Option<Material>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

pub struct Tier {
    /// The terrain's cells are a layer too.
    pub layers: Vec<Layer>,
    pub ground: Option<Heights>,
}

pub struct Layer {
    pub name: String,
    pub batches: Vec<Batch>,
    /// The step that made the batches.
    pub origin: Input,
}

/// The grid that a tier's terrain is drawn from; see [`index::GroundGrid`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Heights {
    pub size: Vec2,
    pub samples: [u32; 2],
    pub heights: Stream,
}

/// Maps `keys` in parallel, doing equal ones once: tiers are often alike.
pub(crate) fn map_distinct<K, T>(keys: &[K], work: impl Fn(&K) -> T + Sync) -> Vec<T>
where
    K: PartialEq + Sync,
    T: Clone + Send,
{
    let first = |i: usize| keys[..i].iter().position(|key| *key == keys[i]);
    let fresh: Vec<_> =
        (0..keys.len()).into_par_iter().map(|i| first(i).is_none().then(|| work(&keys[i]))).collect();
    let mut values: Vec<T> = Vec::new();
    for (i, value) in fresh.into_iter().enumerate() {
        values.extend(value.or_else(|| first(i).map(|first| values[first].clone())));
    }
    values
}
