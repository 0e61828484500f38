//! Checks the manifest's terrain and layers against the variants that there are.

use super::{Landscape, LayerSettings, Shape};
use crate::sources::Sources;
use crate::steps::{Input, Steps};
use crate::{Error, Result, terrain};
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use glam::DAffine3;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub seed: u64,
    pub encoding: Encoding,
    pub wind: Option<Wind>,
    /// At least one.
    pub tiers: &'a [String],
    pub terrain: Option<&'a terrain::Settings>,
    pub layers: &'a BTreeMap<String, LayerSettings>,
    pub catalog: &'a [Entry<'a>],
}

/// Something that a layer can place.
pub struct Entry<'a> {
    /// `pack/Name` or `atlas/Name`.
    pub name: String,
    pub kind: Kind,
    /// Where its source scene shows it.
    pub placements: &'a [DAffine3],
    /// The files that the placements came from.
    pub input: Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mesh,
    MeshWithBillboard,
    /// A tree of an atlas.
    Picture,
}

pub struct Plan<'a> {
    inputs: Inputs<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(_sources: &Sources, inputs: Inputs<'a>) -> Result<Self> {
        Ok(Self { inputs })
    }

    /// The variants to bake.
    pub fn used(&self) -> BTreeSet<String> {
        self.inputs.catalog.iter().map(|entry| entry.name.clone()).collect()
    }

    pub fn build(&self, _steps: &Steps, _shapes: &BTreeMap<String, Shape>) -> Result<Landscape> {
        Err(Error::new("placing is not implemented yet"))
    }
}
