//! Terrain and layers: where everything stands in each tier, as batches that are ready to write.
//!
//! A [`Plan`] checks the settings and says which variants are wanted. Once those are baked, it runs [`terrain`]
//! and then each layer: `scatter` or `placed` says where its plants stand, and `batching` makes batches of them.

mod batch;
mod batching;
mod bounds;
mod catalog;
mod cover;
mod cover_settings;
pub mod drift;
mod landmarks;
mod layer;
mod limits;
mod paint;
pub mod path;
mod placed;
mod plan;
pub mod planting;
mod quantizer;
mod random;
mod scatter;
mod settings;
pub mod terrain;
mod tiers;
mod tiling;
pub mod values;
pub mod water;

pub use batch::{Batch, BatchContent, TierBatches};
pub use catalog::{Entry, EntryKind, also_called};
pub use cover::BakedCover;
pub use cover_settings::CoverSettings;
pub use landmarks::Landmarks;
pub use layer::{BakedLayer, Inputs};
pub use paint::GroundSettings;
pub use plan::{Landscape, Plan};
pub use settings::LayerSettings;
pub use tiling::{TiledTier, Totals};
