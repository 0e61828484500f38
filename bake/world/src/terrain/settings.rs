//! `[terrain]`: the ground.

use crate::values::{ByTier, Color, Incline, Range};
use bake_build::values::{DataPicture, Finite, NonNegative, Positive, SourcePath, bounded};
use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// Squares along the terrain's longer side.
    Resolution(u32), 1..=16384u32, "a number of squares from 1 to 16384"
);
bounded!(
    /// Samples along a side of a raw heightmap.
    Samples(u32), 1..=16385u32, "a number of samples from 1 to 16385"
);

/// The ground, centred on the origin. Without it the ground is y = 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// A heightmap: GeoTIFF, PNG, TIFF, EXR, or raw `.r16` or `.r32`. Its top left is the least X and Z.
    /// `{ source = "maps.png", channel = "g" }` picks one channel.
    pub source: DataPicture,
    /// Metres along X and Z. A GeoTIFF has its own.
    pub size: Option<[Positive; 2]>,
    /// The heights of black and of white, in metres. A heightmap in metres needs none.
    pub height: Option<[Finite; 2]>,
    /// The columns and rows of a raw heightmap that is not square.
    pub samples: Option<[Samples; 2]>,
    /// How heights are stored, where the file does not say.
    pub encoding: Option<HeightEncoding>,
    /// Squares along the longer side: one number, or a table by tier. The default is the heightmap's own,
    /// up to 512. Only a world with tiles may have more than 4096, and it keeps all of its own by default.
    pub resolution: Option<ByTier<Resolution>>,
    /// About how many metres wide a cell is, for culling. The default is a quarter of the longer side.
    pub cell_size: Option<Positive>,
    /// A picture to lay over the ground. `colors` multiply it.
    pub texture: Option<SourcePath>,
    /// The metres after which `texture` repeats. By default it covers the terrain once.
    pub texture_size: Option<Positive>,
    /// A normal map that repeats over the ground, for detail close up.
    pub normal_map: Option<SourcePath>,
    /// The metres after which `normal_map` repeats. By default it lies as `texture` does.
    pub normal_map_size: Option<Positive>,
    /// Bands of colour by height and slope, each painted over those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub colors: Vec<TerrainColor>,
    /// For `CREDITS.md`.
    pub author: Option<String>,
    /// For `CREDITS.md`.
    pub licence: Option<String>,
}

/// A way to store heights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HeightEncoding {
    /// Raw data with the low byte first. By default the byte order is told from the data.
    LittleEndian,
    /// Raw data with the high byte first.
    BigEndian,
    /// Metres in the colours of a picture, as Mapbox and MapTiler serve them.
    TerrainRgb,
    /// Metres in the colours of a picture, as Mapzen and AWS serve them.
    Terrarium,
}

/// A colour for the ground where it is within both limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TerrainColor {
    /// sRGB, such as `"#5a7d3a"`.
    pub color: Color,
    /// The least and greatest height, in metres.
    pub altitude: Option<Range<Finite>>,
    /// The least and greatest slope, in degrees.
    pub slope: Option<Range<Incline>>,
    /// The metres of height over which it fades at its limits. The default is 20.
    pub altitude_fade: Option<NonNegative>,
    /// The degrees of slope over which it fades at its limits. The default is 6.
    pub slope_fade: Option<Incline>,
}

impl TerrainColor {
    /// Everywhere.
    pub(super) fn white() -> Self {
        let color = serde_json::from_value("#ffffff".into()).expect("it is a colour");
        Self { color, altitude: None, slope: None, altitude_fade: None, slope_fade: None }
    }
}

impl Settings {
    /// As if it had a `texture`, for when grounds supply one. That file is never opened.
    pub(super) fn textured(&self) -> Self {
        Self { texture: Some(SourcePath::default()), ..self.clone() }
    }

    /// The least and greatest height that it can have.
    pub(crate) fn altitudes(&self) -> [f64; 2] {
        self.height.map_or([f64::MIN, f64::MAX], |[a, b]| [a.0.min(b.0), a.0.max(b.0)])
    }

    /// Metres along X and Z, as the bundle stores them.
    pub(crate) fn size(&self) -> Vec2 {
        self.size.expect("the plan fills it in").map(|side| side.0 as f32).into()
    }
}
