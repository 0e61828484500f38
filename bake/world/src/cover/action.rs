//! The actions that make a cover's regions in a bundle without tiles.

use crate::layer::{BakeLayer, PlantSource};
use crate::paint::StoredWeights;
use crate::random::Purpose;
use crate::scatter::{Rect, Scatter};
use crate::terrain::StainedRegion;
use bake_build::staging::{self, Digest};
use bake_build::{Action, Context, Result};
use bake_bundle::cover::Region;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct BakeRegions {
    pub layer: BakeLayer,
    /// By tier, if it is kept to some grounds.
    pub weights: Vec<StoredWeights>,
}

/// It waits for no layer, so the terrain need not either.
#[derive(Serialize, Deserialize)]
pub struct BakeOutline {
    pub layer: BakeLayer,
}

impl Action for BakeRegions {
    const STAGE: &'static str = "cover";
    /// By tier. None where it is bare.
    type Output = Vec<Option<Digest>>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let others = self.layer.others(context)?;
        let put = |region: Region| {
            let bytes = region.encode();
            Ok(Digest { sha256: staging::sha256(&bytes), blob: context.put_bytes(bytes.into())? })
        };
        with_outline(context, &self.layer, |scatter, outline| {
            let region = |tier| {
                let weights = self
                    .weights
                    .get(tier)
                    .map(|own: &StoredWeights| own.load(context).map(|map| (own.canvas, map)))
                    .transpose()?;
                scatter
                    .region(&outline, Rect::EVERYWHERE, (&others, tier), weights.as_ref())
                    .map(put)
                    .transpose()
            };
            (0..self.layer.tiers.len()).map(region).collect()
        })
    }
}

impl Action for BakeOutline {
    const STAGE: &'static str = "outline";
    type Output = StainedRegion;

    fn run(&self, context: &Context) -> Result<StainedRegion> {
        with_outline(context, &self.layer, |_, outline| context.put_bytes(outline.encode().into()))
    }
}

fn with_outline<T>(
    context: &Context,
    layer: &BakeLayer,
    work: impl FnOnce(&Scatter, Region) -> Result<T>,
) -> Result<T> {
    let BakeLayer { settings, levels, placement: PlantSource::Scattered { inputs, .. }, .. } = layer else {
        unreachable!("a cover is scattered")
    };
    let (edits, random) = (&layer.edits(context)?, Purpose::Scatter.of(layer.seed));
    let scatter = Scatter { settings, inputs, edits, levels, random };
    work(&scatter, scatter.outline(context, Rect::EVERYWHERE)?)
}
