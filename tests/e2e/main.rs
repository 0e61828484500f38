//! Tests that drive the real binary, grouped by behaviour. `tests/run` installs what they need.

mod support;

mod artist;
mod batches;
mod billboards;
mod build;
mod check;
mod docs;
mod faults;
mod incremental;
mod lods;
mod placed;
mod scatter;
mod team;
mod terrain;
mod textures;
mod three;
#[cfg(feature = "viewer")]
mod validate;
#[cfg(feature = "viewer")]
mod view;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
