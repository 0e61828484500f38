//! Billboards rendered from meshes.

use crate::atlas::Atlas;
use crate::model::Variant;
use crate::steps::{Stage, Steps};
use crate::{Error, Result, manifest};

pub const STAGE: Stage = Stage { name: "impostor", version: 1 };

/// Renders one atlas for all of a pack's variants.
pub fn build(_steps: &Steps, _name: &str, _variants: &[&Variant], _pack: &manifest::Pack) -> Result<Atlas> {
    Err(Error::new("rendered billboards are not supported yet"))
}
