//! Terrain and layers: where everything stands in each tier.

pub mod landscape;
mod placed;
mod scatter;
pub mod terrain;
