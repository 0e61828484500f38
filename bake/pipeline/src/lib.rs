//! The stages of bake, from manifest to published bundle.
//!
//! A stage is a pure function of typed inputs and settings. Only the driver touches files, through
//! [`sources`], and the cache, through [`steps`]. `driver/stages.rs` lists the stages in their order.

mod art;
mod assemble;
pub mod atlas;
pub mod cache;
pub mod collider;
pub mod driver;
mod error;
pub mod files;
pub mod geometry;
pub mod import;
pub mod impostor;
pub mod landscape;
pub mod lod;
pub mod manifest;
mod mesh;
pub mod model;
mod output;
pub mod overview;
mod placed;
pub mod raster;
pub mod record;
mod scatter;
pub mod sources;
pub mod starter;
pub mod steps;
pub mod terrain;
mod textures;

pub use error::{Error, Fault, Location, Result, did_you_mean};

/// What bundles name as their maker.
const GENERATOR: &str = concat!("bake ", env!("CARGO_PKG_VERSION"));

/// Every stage, for the lock.
const STAGES: [&[steps::Stage]; 2] = [
    &[
        import::STAGE,
        mesh::STAGE,
        lod::STAGE,
        atlas::STAGE,
        impostor::STAGE,
        textures::STAGE,
        assemble::STAGE,
    ],
    landscape::STAGES,
];
