//! What a bake leaves on record: the lock, provenance, credits, and the history behind `bake why`.

pub mod check;
pub mod credits;
pub mod history;
pub mod lock;
pub mod provenance;
