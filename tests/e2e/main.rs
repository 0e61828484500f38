//! Tests that drive the real binary, grouped by behaviour. `tests/run` installs what they need.

mod support;

mod artist;
mod build;
mod check;
mod docs;
mod faults;
mod incremental;
mod team;
mod three;
