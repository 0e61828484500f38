//! How much a model may ask for. Each limit is far above real use, and is checked before the memory is taken.

use bake_build::{Error, Result};

/// Nodes and instances in one file.
pub const NODES: usize = 5_000_000;
/// Nodes from a root to a leaf.
pub const DEPTH: usize = 1024;
/// Vertices in the variants of one file.
pub const VERTICES: usize = 50_000_000;
/// Attributes of one vertex, and so sets of UVs or colours.
pub const ATTRIBUTES: usize = 32;
/// Joints of a skin: all that sixteen bits can name.
pub const JOINTS: usize = 65_536;
/// Corners of an OBJ or FBX face. Splitting a concave one can take time in the square of this.
pub const CORNERS: usize = 4096;
/// Metres from the origin. The squares of lengths this long still fit an `f32`.
pub const REACH: f64 = 1e12;

/// The bytes that `stored` bytes may decode to. No real compression comes near a thousand to one, but
/// accessors without data, or many that read the same data, can claim any size.
pub fn decoded_bytes(stored: usize) -> usize {
    stored.saturating_mul(1000).saturating_add(64 << 20).min(u32::MAX as usize)
}

/// Refuses a `count` of `things` above `limit`.
pub fn check(count: usize, limit: usize, things: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::new(format!("it has {count} {things}, over the limit of {limit}"))
        .hint("if the file is not damaged, split it or simplify it"))
}
