//! Actions, the store, caches, the lock and publishing. It knows nothing of plants.
//!
//! An [`Action`] is a value that says what to make, from settings and the hashes of content. The [`Executor`]
//! runs it, or finds its result in a cache. Files enter through [`Sources`] and leave through [`staging`].

mod action;
pub mod cache;
pub mod check;
mod error;
pub mod files;
pub mod hints;
pub mod history;
pub mod lock;
pub mod parallel;
pub mod provenance;
pub mod publish;
pub mod sources;
pub mod staging;
mod store;
pub mod text;
pub mod values;

pub use action::{Action, Caching, Context, Executor, Input, Memo, Record};
pub use error::{Error, Fault, Hint, Location, Result};
pub use hints::did_you_mean;
pub use sources::{SourceFile, Sources};
pub use store::{Blob, Stored, hash_value, pod};
