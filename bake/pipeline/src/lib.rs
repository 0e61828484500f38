//! The stages of bake, from manifest to published bundle.
//!
//! `driver/stages.rs` lists the stages in their order.

mod art;
mod assemble;
mod credits;
pub mod driver;
pub mod manifest;
pub mod overview;
pub mod starter;

use bake_build::steps;
use bake_plant::{atlas, impostor, lod, mesh, textures};
use bake_world::landscape;

/// What bundles name as their maker.
const GENERATOR: &str = concat!("bake ", env!("CARGO_PKG_VERSION"));

/// Every stage, for the lock.
const STAGES: [&[steps::Stage]; 2] = [
    &[
        bake_import::STAGE,
        mesh::STAGE,
        lod::STAGE,
        atlas::STAGE,
        impostor::STAGE,
        textures::STAGE,
        assemble::STAGE,
    ],
    landscape::STAGES,
];
