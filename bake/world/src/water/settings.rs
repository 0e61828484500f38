//! `[water.NAME]`: a lake or a river.

use crate::values::Color;
use bake_build::values::{Finite, Share, bounded};
use bake_build::{Error, Result};
use bake_bundle::water::Water;
use glam::vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// Metres of water.
    Depth(f64), 0.05..=100.0, "a depth from 0.05 to 100 metres"
);
bounded!(
    /// Metres a second.
    Speed(f64), 0.0..=20.0, "a speed from 0 to 20 metres a second"
);

/// A lake (`level` and `center`), or a river (`path`).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaterSettings {
    /// The height in metres that a lake is filled to.
    pub level: Option<Finite>,
    /// X and Z of any place in a lake's basin. The default is the origin.
    pub center: Option<[Finite; 2]>,
    /// The `[path]` that a river follows from its higher end, and whose width it has.
    pub path: Option<String>,
    /// The metres that its bed is dug to. The default for a river is a sixth of its width, from 0.4 to 3. By default a lake
    /// keeps the bed that the terrain has.
    pub depth: Option<Depth>,
    /// How fast a river flows, in metres a second. The default is 1.2.
    pub speed: Option<Speed>,
    /// The sRGB colour of deep water, such as `"#1c4650"`, which is the default.
    pub color: Option<Color>,
    /// The depth in metres at which the bed is all but hidden from above. The default is 3.
    pub clarity: Option<Depth>,
    /// How rough the surface is, from 0 for a mirror to 1. The default is 0.3 for a lake and 0.5 for a river.
    pub waves: Option<Share>,
    /// How much foam shores and falls have, from 0 to 1. The default is 0.5.
    pub foam: Option<Share>,
    /// How strongly sunlight plays on the bed, from 0 to 1. The default is 0.5.
    pub caustics: Option<Share>,
}

impl WaterSettings {
    /// With its defaults.
    pub fn look(&self) -> Water {
        let (is_river, share) =
            (self.path.is_some(), |share: Option<Share>, or| share.map_or(or, |share| share.0 as f32));
        Water {
            color: self.color.map_or(vec3(0.0116, 0.0612, 0.0802), Color::linear),
            clarity: self.clarity.map_or(3.0, |clarity| clarity.0 as f32),
            speed: self.speed.map_or(if is_river { 1.2 } else { 0.0 }, |speed| speed.0 as f32),
            waves: share(self.waves, if is_river { 0.5 } else { 0.3 }),
            foam: share(self.foam, 0.5),
            caustics: share(self.caustics, 0.5),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (kind, foreign) = match (self.level, &self.path) {
            (Some(_), None) => ("lake", self.speed.map(|_| "speed")),
            (None, Some(_)) => ("river", self.center.map(|_| "center")),
            _ => {
                return Err(Error::new("a water has either a `level` or a `path`")
                    .hint("give a lake `level` and `center`, and a river the name of a `[path]`"));
            }
        };
        Error::any(
            foreign.map(|key| Error::new(format!("a {kind} has no `{key}`")).hint("remove it").key(&[key])),
        )
    }
}
