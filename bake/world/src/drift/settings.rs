//! `[drift.NAME]`.

use crate::values::{ByTier, Color};
use bake_build::values::{NonNegative, Positive, Share, bounded};
use bake_bundle::drift::MAX_PIECES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

bounded!(
    /// How many pieces an anchor has.
    Pieces(u32), 0..=MAX_PIECES, "a whole number from 0 to 2000"
);

/// What rides the wind or the water. It needs a `layer` or a `water`, and its kind has a default for the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DriftSettings {
    /// The default is the kind in the drift's name, or else `petals` from a layer and `flecks` on water.
    pub kind: Option<Kind>,
    /// The layer whose trees it comes from.
    pub layer: Option<String>,
    /// The lake or river that it floats on, or at whose falls it rises.
    pub water: Option<String>,
    /// How many pieces each tree, each fall, each 4 m of a river or each 4 by 4 m of a lake has at a time: one number,
    /// or a table by tier.
    pub count: Option<ByTier<Pieces>>,
    /// The greatest length of a piece, in metres.
    pub size: Option<Positive>,
    /// Metres a second. What floats has its water's by default.
    pub speed: Option<Positive>,
    /// Such as `"#f8c8d8"`.
    pub color: Option<Color>,
    /// Each piece has a mix of `color` and this.
    pub second_color: Option<Color>,
    /// From 0 to 1.
    pub opacity: Option<Share>,
    /// Makes it glow in its colour, this many times.
    pub emissive_strength: Option<NonNegative>,
    /// Beyond this many metres no piece is drawn.
    pub draw_distance: Option<Positive>,
    /// Another number gives this drift other pieces.
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// They tumble from the crowns, or float.
    Petals,
    /// As petals, but larger and pointed.
    Leaves,
    /// Specks of foam.
    #[serde(alias = "foam")]
    Flecks,
    /// It rises at the foot of each fall, or lies among a layer's trees.
    Mist,
    /// They glow, and wander under a layer's trees.
    Fireflies,
}
