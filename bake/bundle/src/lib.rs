//! The bake bundle format: its types, a reader, a writer, and the maths that baker and renderer share.
//!
//! A bundle is a folder of standard glTF 2.0. [`index`] describes its `bundle.json`, and [`extras`] what
//! stands under `extras.bake` in the glTF. Lengths are metres, angles degrees, and Y is up.
//!
//! An engine opens a [`World`], keeps its tiles loaded with [`streaming`] and asks [`select`] what to draw. It takes
//! its vertex shader's maths from [`wind`], [`billboard`], [`impostor`], [`detail`], [`thinning`] and [`tiles`].

mod aabb;
pub mod accessor;
pub mod billboard;
mod bounds;
pub mod collider;
mod compression;
pub mod cover;
pub mod detail;
pub mod drift;
pub mod extras;
pub mod foot;
pub mod glb;
pub mod gltf;
pub mod ground;
mod hash;
pub mod impostor;
pub mod index;
pub mod light;
pub mod limits;
pub mod paint;
mod pipeline_key;
pub mod pose;
pub mod post;
pub mod reader;
pub mod select;
pub mod sights;
pub mod sky;
pub mod source;
pub mod stream;
pub mod streaming;
pub mod thinning;
pub mod tiles;
mod variant;
pub mod views;
pub mod water;
pub mod wind;
pub mod world;
pub mod writer;

pub use aabb::Aabb;
pub use bounds::Bounds;
pub use hash::Hash;
pub use pipeline_key::PipelineKey;
pub use reader::Bundle;
pub use variant::VariantId;
pub use world::World;

/// What is wrong with a glTF's data. The caller knows the file, and adds its name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub String);

/// Looks up an item of a glTF array, naming it if it is not there.
pub fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T, Malformed> {
    items.get(index).ok_or_else(|| Malformed(format!("{kind} {index} does not exist")))
}

/// Property tests that run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
