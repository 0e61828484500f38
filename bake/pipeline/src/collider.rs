//! Measures trunks and boulders near the ground.

use crate::model::Primitive;
use bake_bundle::extras::Disc;

/// The discs of a variant, from its opaque primitives. Not implemented yet.
pub fn measure(_solid: &[&Primitive]) -> Vec<Disc> {
    Vec::new()
}
