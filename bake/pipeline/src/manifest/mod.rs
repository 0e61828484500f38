//! The manifest: what to bake. A stage with a table of its own declares it.

mod pack;
pub mod values;

pub use pack::Pack;
