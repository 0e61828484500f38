//! Ground cover: a layer of which only the rule and the limits are stored. See [`bake_bundle::cover`].

mod action;
mod all;
mod plan;

pub use all::{BakedCover, Covers, Stains};
pub use plan::CoverPlan;
