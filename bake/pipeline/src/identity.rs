//! The identity of this build, which is a part of every cache key. Nobody has to remember to change it.

use bake_bundle::Hash;
use std::any::TypeId;

struct ThisCrate;

/// Differs between any two builds that could make different bytes.
///
/// Cargo gives a crate an identity from the compiler, target and profile, and from the version and features of every
/// library under it as they were really resolved, with or without `--locked`. A type's id follows from that. The
/// build script adds the text of our own crates, and the C and C++ compilers.
pub fn code() -> Hash {
    Hash::of_parts([env!("BAKE_SOURCE_HASH"), &format!("{:?}", TypeId::of::<ThisCrate>())])
}
