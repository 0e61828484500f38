//! Where actions' results are kept, by key: a local folder, and perhaps a team's store behind it.
//!
//! A cache can only save time. An entry that is damaged, or a store that fails, counts as a miss.

mod bucket;
mod folder;
mod team;

pub use folder::Folder;
pub use team::{Team, TeamSettings};

/// The default keeps nothing.
#[derive(Default)]
pub struct Caches<'a> {
    pub local: Option<Folder>,
    pub team: Option<&'a Team>,
}
