//! `[cover.NAME]`: plants that a loader grows.

use crate::LayerSettings;
use crate::settings::{Density, Exclusion, Groves, Tint};
use crate::values::{ByTier, Incline, Names, Range};
use bake_build::values::{DataPicture, Finite, NonNegative, Positive, Share};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// In metres.
const DRAW_DISTANCE: f64 = 60.0;

/// Grass, flowers or litter: too many to store, so a loader grows them around the camera. They have no colliders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverSettings {
    /// Full names such as `grasses/Tuft`, or patterns such as `grasses/*`.
    pub variants: Vec<String>,
    /// Plants a square metre wherever the limits allow them: one number, or a table by tier.
    pub density: ByTier<Density>,
    /// Beyond this many metres no plant is grown. The default is 60.
    pub draw_distance: Option<Positive>,
    /// As for a layer. The default is a third and two thirds of `draw_distance`.
    pub thinning: Option<Vec<Positive>>,
    /// As for a layer.
    pub keep_cover: Option<bool>,
    /// How far the terrain takes on the plants' colour where they hide it, from 0 to 1. The default is 1.
    pub ground_tint: Option<Share>,
    /// As for a layer.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub weights: BTreeMap<String, Positive>,
    /// As for a layer.
    pub seed: Option<u64>,
    /// As for a layer.
    pub center: Option<[Finite; 2]>,
    /// As for a layer.
    pub radius: Option<Positive>,
    /// As for a layer.
    pub inner_radius: Option<NonNegative>,
    /// As for a layer.
    pub size: Option<[Positive; 2]>,
    /// As for a layer. Near the most that fits, rows show.
    pub spacing: Option<NonNegative>,
    /// As for a layer.
    pub altitude: Option<Range<Finite>>,
    /// As for a layer.
    pub slope: Option<Range<Incline>>,
    /// As for a layer.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    pub ground: Names,
    /// As for a layer.
    pub mask: Option<DataPicture>,
    /// As for a layer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Exclusion>,
    /// As for a layer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_water: bool,
    /// As for a layer. It names no covers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_clear: BTreeMap<String, Positive>,
    /// As for a layer. It names no covers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_near: BTreeMap<String, Positive>,
    /// As for a layer.
    pub groves: Option<Groves>,
    /// As for a layer.
    pub scale: Option<Range<Positive>>,
    /// As for a layer.
    pub stretch: Option<Range<Positive>>,
    /// As for a layer.
    pub yaw: Option<Range<Finite>>,
    /// As for a layer.
    pub tilt: Option<Share>,
    /// As for a layer.
    pub lean: Option<Incline>,
    /// As for a layer.
    pub sink: Option<NonNegative>,
    /// As for a layer, but hues blend from cell to cell.
    pub tint: Option<Tint>,
}

impl CoverSettings {
    /// The layer that would store what it grows.
    pub(crate) fn as_layer(&self) -> LayerSettings {
        let own = self.clone();
        let draw_distance = own.draw_distance.unwrap_or(Positive(DRAW_DISTANCE));
        let thirds = || [1.0, 2.0].map(|thirds| Positive(draw_distance.0 * thirds / 3.0)).into();
        LayerSettings {
            variants: own.variants,
            density: Some(own.density),
            draw_distance: Some(draw_distance),
            thinning: own.thinning.unwrap_or_else(thirds),
            keep_cover: own.keep_cover,
            weights: own.weights,
            seed: own.seed,
            center: own.center,
            radius: own.radius,
            inner_radius: own.inner_radius,
            size: own.size,
            spacing: own.spacing,
            altitude: own.altitude,
            slope: own.slope,
            ground: own.ground,
            mask: own.mask,
            exclude: own.exclude,
            in_water: own.in_water,
            keep_clear: own.keep_clear,
            keep_near: own.keep_near,
            groves: own.groves,
            scale: own.scale,
            stretch: own.stretch,
            yaw: own.yaw,
            tilt: own.tilt,
            lean: own.lean,
            sink: own.sink,
            tint: own.tint,
            colliders: Some(false),
            ..LayerSettings::default()
        }
    }
}
