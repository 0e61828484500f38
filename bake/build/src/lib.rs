//! Actions, the store, caches, the lock and publishing. It knows nothing of plants.

pub mod cache;
pub mod check;
mod error;
pub mod files;
pub mod history;
pub mod lock;
pub mod output;
pub mod provenance;
pub mod publish;
pub mod sources;
pub mod steps;
pub mod values;

pub use error::{Error, Fault, Location, Result, did_you_mean};
