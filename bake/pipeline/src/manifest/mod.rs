//! The manifest: what to bake. A stage with a table of its own declares it.

mod detail;
mod pack;
pub mod values;

pub use detail::{Billboard, BillboardLight, LodShare, ViewCount, ViewSize};
pub use pack::{MaterialSettings, Pack, Up};
