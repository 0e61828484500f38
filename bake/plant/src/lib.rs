//! One variant: its encoding, LODs, billboards, colliders, textures and wind.

pub mod atlas;
pub mod collider;
pub mod geometry;
pub mod impostor;
pub mod lod;
pub mod mesh;
pub mod raster;
pub mod settings;
pub mod shape;
pub mod textures;
pub mod wind;
