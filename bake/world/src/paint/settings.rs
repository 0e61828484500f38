//! `[ground.NAME]`: a material of the terrain, and where it lies.

use crate::LayerSettings;
use crate::settings::Exclusion;
use crate::values::{Color, Incline, Range};
use bake_build::values::{DataPicture, Finite, NonNegative, Positive, Share, SourcePath};
use bake_import::Green;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use std::collections::BTreeMap;

/// A material of the terrain. One without limits lies everywhere, unless a path names it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroundSettings {
    /// A picture that tiles.
    pub base_color: Option<SourcePath>,
    /// Recolours the picture, and keeps its light and dark. Without a picture, the ground's plain colour.
    pub color: Option<Color>,
    /// A normal map.
    pub normal: Option<SourcePath>,
    /// Where its green points. By default that is told from its slopes.
    pub normal_green: Option<Green>,
    /// A number from 0 to 1, or a picture. The default is 1.
    pub roughness: Option<Roughness>,
    /// A picture of its relief: where two grounds meet, the higher shows. The default is the colour's brightness.
    pub height: Option<DataPicture>,
    /// The metres across its pictures. The default is 4.
    pub size: Option<Positive>,
    /// It is painted over lower ones, and shares the ground with equal ones. The default is 0.
    pub priority: Option<Finite>,
    /// The least and greatest height, in metres.
    pub altitude: Option<Range<Finite>>,
    /// The metres of height over which it fades at those. The default is a two-hundredth of the terrain's width.
    pub altitude_fade: Option<NonNegative>,
    /// The least and greatest slope, in degrees.
    pub slope: Option<Range<Incline>>,
    /// The degrees of slope over which it fades at those. The default is 6.
    pub slope_fade: Option<Incline>,
    /// A picture of where it lies, over the whole terrain. `{ source = "splat.png", channel = "r" }` picks one channel.
    pub mask: Option<DataPicture>,
    /// X and Z of the middle of `radius` and `inner_radius`. The default is the origin.
    pub center: Option<[Finite; 2]>,
    /// As for a layer.
    pub radius: Option<Positive>,
    /// As for a layer.
    pub inner_radius: Option<NonNegative>,
    /// As for a layer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Exclusion>,
    /// By layer, path or water: the greatest distance in metres to a plant or an edge. Being near one is enough.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_near: BTreeMap<String, Positive>,
    /// By layer, path or water: the least distance in metres.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_clear: BTreeMap<String, Positive>,
    /// For `CREDITS.md`.
    pub author: Option<String>,
    /// For `CREDITS.md`.
    pub licence: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Roughness {
    Even(Share),
    Picture(DataPicture),
}

impl<'de> Deserialize<'de> for Roughness {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::IntoDeserializer;
        let even = |value: f64| Share::deserialize(value.into_deserializer()).map(Self::Even);
        UntaggedEnumVisitor::new()
            .i64(|value| even(value as f64))
            .f64(even)
            .string(|path| DataPicture::deserialize(path.into_deserializer()).map(Self::Picture))
            .map(|table| table.deserialize().map(Self::Picture))
            .deserialize(deserializer)
    }
}

impl GroundSettings {
    /// Its pictures, each with its key.
    pub fn files(&self) -> [(&'static str, Option<&SourcePath>); 5] {
        let [roughness, height, mask] =
            [self.roughness_map(), self.height.as_ref(), self.mask.as_ref()].map(|map| Some(&map?.source));
        let (color, normal) = (self.base_color.as_ref(), self.normal.as_ref());
        [
            ("base_color", color),
            ("normal", normal),
            ("roughness", roughness),
            ("height", height),
            ("mask", mask),
        ]
    }

    pub(super) fn roughness_map(&self) -> Option<&DataPicture> {
        match &self.roughness {
            Some(Roughness::Picture(picture)) => Some(picture),
            _ => None,
        }
    }

    /// Those of its limits that a layer has too.
    pub(super) fn as_layer(&self) -> LayerSettings {
        let Self {
            altitude, slope, mask, center, radius, inner_radius, exclude, keep_near, keep_clear, ..
        } = self.clone();
        LayerSettings {
            altitude,
            slope,
            mask,
            center,
            radius,
            inner_radius,
            exclude,
            keep_near,
            keep_clear,
            ..Default::default()
        }
    }

    pub(super) fn is_limited(&self) -> bool {
        self.as_layer() != LayerSettings::default()
    }
}
