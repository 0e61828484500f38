//! Terrain and layers: where everything stands in each tier, as batches that are ready to write.

mod batch;
mod plan;
mod settings;
mod shape;
pub mod values;

pub use batch::{Batch, Content};
pub use plan::{Entry, Inputs, Kind, Plan};
pub use settings::{Incline, LayerSettings};
pub use shape::{Billboard, Shape};

use crate::model::Material;
use crate::steps::{Input, Stage};
use bake_bundle::index;
use bake_bundle::stream::Stream;
use glam::Vec2;
use std::collections::BTreeMap;

pub const STAGES: &[Stage] = &[];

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
pub struct Heights {
    pub size: Vec2,
    pub samples: [u32; 2],
    pub heights: Stream,
}
