//! The stages of bake, from manifest to published bundle.
//!
//! A stage is a pure function of typed inputs and settings. Only the driver touches files, through
//! [`sources`], and the cache, through [`steps`].

pub mod atlas;
pub mod cache;
pub mod collider;
mod error;
pub mod geometry;
pub mod import;
pub mod impostor;
pub mod landscape;
pub mod lod;
pub mod manifest;
pub mod model;
pub mod raster;
pub mod sources;
pub mod steps;
pub mod terrain;

pub use error::{Error, Fault, Location, Result, did_you_mean};
