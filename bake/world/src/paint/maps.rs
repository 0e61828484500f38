//! The actions that paint a terrain without tiles, and that make textures of weight maps.

use super::canvas::Canvas;
use super::far::far_colors;
use super::pictures::encode;
use super::rules::Rules;
use super::weights::Shading;
use crate::scatter::{Occupancies, Occupancy};
use crate::terrain::{Heights, StainedRegion, grounds};
use bake_build::staging::Digest;
use bake_build::{Action, Blob, Context, Result, Stored};
use bake_bundle::cover::Region;
use bake_bundle::paint::{Paint, WeightMap};
use bake_bundle::tiles::{pack_grid, unpack_grid};
use bake_texture::{Info, RgbaImage};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A weight map in the store. Each channel is apart, so that an edit encodes only the pages that it changes.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredWeights {
    pub canvas: Canvas,
    channels: Vec<Blob>,
}

impl StoredWeights {
    pub fn put(context: &Context, canvas: Canvas, weights: &WeightMap) -> Result<Self> {
        let put = |channel: &Vec<u8>| {
            let values = Vec::from_iter(channel.iter().map(|&value| value.into()));
            context.put_bytes(pack_grid(&values, weights.samples.x as usize).into())
        };
        Ok(Self { canvas, channels: weights.channels.par_iter().map(put).collect::<Result<_>>()? })
    }

    pub fn load(&self, context: &Context) -> Result<WeightMap> {
        let samples = self.canvas.samples();
        let load = |&blob: &Blob| {
            let values =
                unpack_grid(&context.read(blob)?, samples.element_product() as usize, samples.x as usize)?;
            Ok(values.into_iter().map(|value| value as u8).collect())
        };
        Ok(WeightMap { samples, channels: self.channels.par_iter().map(load).collect::<Result<_>>()? })
    }

    /// Each with the three channels of one texture.
    pub fn pages(&self) -> impl Iterator<Item = Self> {
        self.channels.chunks(3).map(|channels| Self { canvas: self.canvas, channels: channels.into() })
    }
}

#[derive(Serialize, Deserialize)]
pub struct PaintWhole {
    pub rules: Rules,
    pub shading: Shading,
    pub canvas: Canvas,
    /// By tier.
    pub ground: Vec<Stored<Heights>>,
    pub layers: BTreeMap<String, Stored<Occupancy>>,
    pub outlines: BTreeMap<String, StainedRegion>,
}

impl Action for PaintWhole {
    const STAGE: &'static str = "paint";
    type Output = StoredWeights;

    fn run(&self, context: &Context) -> Result<StoredWeights> {
        let layers = self.layers.iter().map(|(name, &layer)| Ok((name.clone(), context.load(layer)?)));
        let layers: Occupancies = layers.collect::<Result<_>>()?;
        let outlines = self
            .outlines
            .iter()
            .map(|(name, &blob)| Ok((name.as_str(), Region::decode(&context.read(blob)?)?)));
        let (outlines, grounds) =
            (outlines.collect::<Result<BTreeMap<_, _>>>()?, grounds(context, &self.ground)?);
        let weights = self
            .shading
            .paint(context, (&self.rules, self.canvas), &grounds, &layers, |name| outlines.get(name))?;
        StoredWeights::put(context, self.canvas, &weights)
    }
}

#[derive(Serialize, Deserialize)]
pub struct EncodeMap {
    pub weights: StoredWeights,
    /// For the far colour map. Without it, `weights` are one page.
    pub paint: Option<Paint>,
    pub settings: bake_texture::Settings,
}

impl Action for EncodeMap {
    const STAGE: &'static str = "texture";
    type Output = (Digest, Info);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let weights = self.weights.load(context)?;
        let image = match &self.paint {
            Some(paint) => far_colors(paint, self.weights.canvas, &weights),
            None => {
                RgbaImage::from_raw(weights.samples.x, weights.samples.y, weights.page(0).into_flattened())
                    .expect("each sample has a texel")
            }
        };
        encode(context, image, &self.settings)
    }
}
