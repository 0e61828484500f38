//! Tests that drive the real binary, grouped by behaviour. `tests/run` installs what they need.

mod support;

mod alps;
mod artist;
mod batches;
mod billboards;
mod build;
mod check;
mod corpus;
mod docs;
mod faults;
mod globs;
mod gltf;
mod incremental;
mod keeping;
mod limits;
mod lods;
mod materials;
mod placed;
mod scatter;
mod settling;
mod sizes;
mod stale;
mod stored;
mod team;
mod terrain;
mod textures;
mod three;
mod validate;
mod variants;
mod view;
mod wind;
mod window;
