//! `[layer.NAME]`: plants that are scattered, or placed by hand.

use crate::path::along::Along;
use crate::values::{ByTier, Color, Incline, Names, Range};
use bake_build::Error;
use bake_build::values::{DataPicture, Finite, NonNegative, Positive, Share, SourcePath, bounded};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use serde_untagged::UntaggedEnumVisitor;
use std::collections::BTreeMap;

bounded!(
    /// A number of plants.
    Count(u32), 0..=50_000_000u32, "a count from 0 to 50,000,000"
);
bounded!(
    /// Plants for each square metre.
    Density(f64), 0.0..=1000.0, "a density from 0 to 1,000 plants a square metre"
);
bounded!(
    /// A number of groves.
    GroveCount(u32), 1..=1_000_000u32, "a count from 1 to 1,000,000"
);

bounded!(
    /// Maps count further from their origin than a world reaches.
    MapCoordinate(f64), -1e9..=1e9, "a number within 1,000,000,000 of zero"
);

/// Plants that are scattered (`density` or `count`), set in rows (`along`), or placed by hand (`table` or `scene`).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LayerSettings {
    /// Full names such as `firs/Fir_A`, or patterns such as `firs/*`. For a table or scene: the variants
    /// that its names may mean, by default all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
    /// How common each variant is, by name or pattern. The default is 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub weights: BTreeMap<String, Positive>,
    /// Exactly how many to scatter: one number, or a table such as `{ high = 760, low = 210 }`.
    pub count: Option<ByTier<Count>>,
    /// Plants a square metre wherever the limits allow them, in place of `count`: one number, or a table by tier.
    /// An edit then changes only the plants near it.
    pub density: Option<ByTier<Density>>,
    /// Set them in rows beside a path, each turned to follow it, in place of `count` or `density`.
    pub along: Option<Along>,
    /// Another number gives this layer, and no other, a new arrangement.
    pub seed: Option<u64>,
    /// X and Z of the middle of `radius`, `inner_radius` and `size`. The default is the origin.
    pub center: Option<[Finite; 2]>,
    /// Scatter over a disc of this radius in metres. Without this or `size`, over the whole terrain.
    pub radius: Option<Positive>,
    /// Leave a disc of this radius in metres empty, as for far trees around a near forest.
    pub inner_radius: Option<NonNegative>,
    /// Scatter over a rectangle: metres along X and Z.
    pub size: Option<[Positive; 2]>,
    /// The least distance in metres between two plants of this layer. The default is 0.
    pub spacing: Option<NonNegative>,
    /// The least and greatest height of the ground under a plant, in metres.
    pub altitude: Option<Range<Finite>>,
    /// The least and greatest slope of the ground under a plant, in degrees.
    pub slope: Option<Range<Incline>>,
    /// The `[ground]` that plants stand on, or a list of them.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    pub ground: Names,
    /// A picture of the density, black for none. It covers the terrain or, without one, the layer's area.
    /// `{ source = "splat.png", channel = "r" }` picks one channel.
    pub mask: Option<DataPicture>,
    /// Places to leave empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Exclusion>,
    /// Let plants stand in water too, on its bed. By default they keep out of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_water: bool,
    /// Points, as X and Z. The plant nearest to each is left out, and nothing takes its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remove: Vec<[Finite; 2]>,
    /// By layer, path or water: the least distance in metres to any of its plants, or to its edge.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_clear: BTreeMap<String, Positive>,
    /// By layer, path or water: the greatest distance in metres to its nearest plant, or to its edge. Being near one
    /// of them is enough.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_near: BTreeMap<String, Positive>,
    /// Gather plants into groves whose members share a variant.
    pub groves: Option<Groves>,
    /// The range of sizes, as factors. The default is 1.
    pub scale: Option<Range<Positive>>,
    /// The range of a further factor on height alone. The default is 1.
    pub stretch: Option<Range<Positive>>,
    /// The range of turns about the vertical, in degrees. The default is `[0, 360]`. With `along` it is
    /// measured from the path, and the default is 0.
    pub yaw: Option<Range<Finite>>,
    /// How far plants follow the slope: 0 (the default) is upright, 1 is square to the ground. A table's `tilt` column
    /// takes its place.
    pub tilt: Option<Share>,
    /// The most that a plant leans in a random direction, in degrees. The default is 0.
    pub lean: Option<Incline>,
    /// Metres that every plant stands lower, beyond what the slope under its foot needs. The default is 0.
    pub sink: Option<NonNegative>,
    /// Vary the colour from plant to plant. `{}` does so by the defaults.
    pub tint: Option<Tint>,
    /// A CSV table with the columns `variant,x,y,z,yaw,scale`. An empty `y` means on the ground.
    pub table: Option<SourcePath>,
    /// Where the world's origin is in the table's own coordinates. For a table on a GeoTIFF's map, the default is
    /// the middle of that.
    pub origin: Option<[MapCoordinate; 2]>,
    /// The table's column of heights. With `"z"`, `x` runs east and `y` north, as on a map.
    pub up: Option<bake_import::Up>,
    /// A glTF scene whose nodes are named after variants.
    pub scene: Option<SourcePath>,
    /// Draw 3D variants as merged far billboards only. The trees of an atlas always are.
    #[serde(default)]
    pub billboards: bool,
    /// Split the layer into square cells of this many metres, for culling.
    pub cell_size: Option<Positive>,
    /// Distances in metres: beyond the first every second plant is drawn, beyond the next every fourth.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thinning: Vec<Positive>,
    /// `false` keeps the plants that `thinning` leaves at their size. By default they grow to cover as much as all did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_cover: Option<bool>,
    /// Beyond this many metres no plant is drawn.
    pub draw_distance: Option<Positive>,
    /// `false` leaves this layer without colliders.
    pub colliders: Option<bool>,
}

impl LayerSettings {
    pub(crate) fn spacing(&self) -> f64 {
        self.spacing.map_or(0.0, |spacing| spacing.0)
    }

    /// Whether the ground decides where its plants may stand.
    pub(crate) fn limits_ground(&self) -> bool {
        self.altitude.is_some() || self.slope.is_some()
    }

    /// The layers that it keeps clear of or near to, each with the distance.
    pub(crate) fn neighbours(&self) -> impl Iterator<Item = (&String, f64)> {
        self.keep_clear.iter().chain(&self.keep_near).map(|(name, distance)| (name, distance.0))
    }

    /// Those of `keys`, which are separated by spaces, that the manifest sets.
    pub(crate) fn those_set(&self, keys: &'static str) -> impl Iterator<Item = &'static str> {
        let (own, unset) = (json!(self), json!(Self::default()));
        keys.split(' ').filter(move |&key| own[key] != unset[key])
    }
}

/// A disc (`center` and `radius`), a `polygon`, a named `path` or `water` with a `margin`, or the points of a `path`
/// with a `width`. Points are X and Z.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exclusion {
    /// The middle of a disc. The default is the origin.
    pub center: Option<[Finite; 2]>,
    /// The radius of a disc, in metres.
    pub radius: Option<Positive>,
    /// The corners of a polygon, in order.
    pub polygon: Option<Vec<[Finite; 2]>>,
    /// The name of a `[path]`, or points that are joined by straight lines.
    pub path: Option<PathOrPoints>,
    /// The whole width of those lines, in metres.
    pub width: Option<Positive>,
    /// The name of a `[water]`.
    pub water: Option<String>,
    /// Metres beyond the edge of a named path or water. Below 0, plants reach onto a path. The default is 0.
    pub margin: Option<Finite>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum PathOrPoints {
    Name(String),
    Points(Vec<[Finite; 2]>),
}

impl<'de> Deserialize<'de> for PathOrPoints {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|name| Ok(Self::Name(name.into())))
            .seq(|points| points.deserialize().map(Self::Points))
            .deserialize(deserializer)
    }
}

/// Clusters of one variant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Groves {
    /// How many groves there are. They overlap only if they must, and then by at most `radius`.
    pub count: GroveCount,
    /// The greatest distance in metres from a grove's middle to its members.
    pub radius: Positive,
    /// The share of the plants that stand outside groves. The default is 0.2.
    pub singles: Option<Share>,
}

impl LayerSettings {
    /// Whether its plants take their tints all over. Those of a scene may have the scene's.
    pub fn tints_wholly(&self) -> bool {
        self.tint.as_ref().map_or(self.scene.is_some(), Tint::is_whole)
    }

    /// What `bundle.json` says of how it thins with distance.
    pub fn thinned(&self) -> bake_bundle::index::Layer {
        bake_bundle::index::Layer {
            variants: Vec::new(),
            thinning: self.thinning.iter().map(|distance| distance.0 as f32).collect(),
            draw_distance: self.draw_distance.map(|distance| distance.0 as f32),
            given_heights: None,
            keeps_cover: !self.thinning.is_empty() && self.keep_cover != Some(false),
        }
    }
}

impl Groves {
    pub(crate) fn singles(&self) -> f64 {
        self.singles.map_or(0.2, |singles| singles.0)
    }

    pub(crate) fn shortage(&self, fit: usize) -> Error {
        Error::new(format!("only {fit} of {} groves fit", self.count.0))
            .hint("lower their `count` or `radius`, or give the layer more room")
            .key(&["groves", "count"])
    }
}

/// A tint multiplies the material's colour, so it can only darken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tint {
    /// How much darker than the lightest a plant may be, from 0 to 1. The default is 0.2.
    pub brightness: Option<Share>,
    /// How far a 16 m cell may shift toward warm or cool, from 0 to 1. The default is 0.15, or 0 with `colors`.
    pub hue: Option<Share>,
    /// A gradient of sRGB colours such as `"#ffe0a0"`, from which each 16 m cell takes its colour.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub colors: Vec<Color>,
    /// `false` tints trunks and snow too. By default a variant that has leaves takes the tint on those alone.
    pub leaves_only: Option<bool>,
}

impl Tint {
    pub fn is_whole(&self) -> bool {
        self.leaves_only == Some(false)
    }

    /// With its defaults.
    pub(crate) fn resolved(&self) -> bake_bundle::pose::Tint {
        let mut colors: Vec<[f64; 3]> =
            self.colors.iter().map(|color| color.linear().as_dvec3().into()).collect();
        let hue = self.hue.map_or(if colors.is_empty() { 0.15 } else { 0.0 }, |hue| hue.0);
        colors.resize(colors.len().max(2), colors.first().copied().unwrap_or([1.0; 3]));
        bake_bundle::pose::Tint {
            colors,
            hue,
            brightness: self.brightness.map_or(0.2, |brightness| brightness.0),
        }
    }
}
