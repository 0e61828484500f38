//! The manifest, and the order of the stages, which `stages.rs` shows.

mod assemble;
mod catalog;
pub mod changes;
mod credits;
pub mod driver;
mod identity;
pub mod manifest;
pub mod overview;
pub mod progress;
pub mod project;
mod season;
mod stages;
pub mod starter;

/// What bundles name as their maker.
const GENERATOR: &str = concat!("bake ", env!("CARGO_PKG_VERSION"));
