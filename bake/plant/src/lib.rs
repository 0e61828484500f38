//! One variant: its encoding, LODs, billboards, colliders, textures and wind.
//!
//! [`lod`], [`atlas`], [`impostor`] and [`textures`] run the actions. [`switch`] then says where each level takes
//! over, and [`library`] puts the results together.

pub mod atlas;
mod cards;
pub mod collider;
mod footprint;
pub mod geometry;
pub mod impostor;
pub mod library;
pub mod lod;
pub mod materials;
pub mod mesh;
mod raster;
pub mod role;
pub mod settings;
pub mod swatch;
pub mod switch;
pub mod textures;
pub mod wind;
