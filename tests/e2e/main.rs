//! Tests that drive the real binary, grouped by behaviour. `tests/run` installs what they need.

mod support;

mod artist;
mod batches;
mod build;
mod check;
mod docs;
mod faults;
mod incremental;
mod placed;
mod scatter;
mod team;
mod terrain;
mod textures;
mod three;
