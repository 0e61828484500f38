//! Work as values.

mod context;
mod entry;
mod executor;
mod memo;
mod record;
#[cfg(test)]
mod tests;

pub use context::Context;
pub use executor::Executor;
pub use memo::Memo;
pub use record::{Input, Record};

use crate::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A piece of work: settings, and the hashes of what it reads.
///
/// Its key is the hash of the value itself and of the code, and [`Context`] is all else that it is given. So no
/// key can leave out an input. Names that only people need belong to the caller, so that a rename redoes nothing.
pub trait Action: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What users see it as, such as `texture`.
    const STAGE: &'static str;

    /// Small: whatever is large goes into the store, and is named here by its hash.
    type Output: Serialize + DeserializeOwned + Send;

    fn run(&self, context: &Context) -> Result<Self::Output>;

    fn caching(&self) -> Caching {
        Caching::Local
    }
}

/// How much of an action's result is worth keeping, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caching {
    /// The output alone. What it put in the store costs as much to write as to make, and is made again if a later
    /// action needs it.
    Output,
    /// All of it, on this machine. Making it again is quicker than a download.
    Local,
    /// All of it, in the team's cache too.
    Team,
}
