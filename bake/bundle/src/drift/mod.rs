//! What rides the wind or the water: petals, leaves, flecks and mist.
//!
//! A drift is one instanced draw. Each instance is an [`Anchor`], a tree or a stretch of water, and has `count` quads
//! that the vertex shader moves by the clock alone. Trees are not listed: they are the plants of a layer, so a drift
//! costs the same bytes for ten trees or a million.

mod anchors;
mod motion;

pub use motion::{Piece, breeze};

use crate::index::Counts;
use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The same maths as [`Drift::piece`] for a vertex shader: `drift_piece`.
pub const WGSL: &str = include_str!("drift.wgsl");
/// What a drift's name follows among the layers of a tier's counts. No layer's name has a `/`.
pub const COUNTS_PREFIX: &str = "drift/";
/// The most pieces that an anchor has.
pub const MAX_PIECES: u32 = 2000;
/// The most that a tree's anchor has as its radius or depth, in metres.
pub const MAX_CROWN: f32 = 12.0;

/// One drift in one tier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Drift {
    pub seed: u32,
    /// Pieces for each anchor.
    pub count: u32,
    /// The layer whose plants are anchors, but for those of merged batches.
    pub layer: Option<String>,
    /// By the variants of that layer.
    pub crowns: BTreeMap<String, Crown>,
    /// Those on water.
    pub anchors: Vec<Anchor>,
    /// Pieces fade over the last quarter of this many metres from the camera.
    pub draw_distance: f32,
    pub motion: Motion,
    pub paint: Coat,
    /// The least and the greatest corner of all that it sweeps, at any time and in any wind.
    #[schemars(with = "[[f32; 3]; 2]")]
    pub bounds: [Vec3; 2],
}

/// Pieces start around `from` and travel to around `to`, again and again.
#[repr(C)]
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, bytemuck::Pod, bytemuck::Zeroable,
)]
pub struct Anchor {
    #[schemars(with = "[f32; 3]")]
    pub from: Vec3,
    /// How far to the side they may start.
    pub radius: f32,
    #[schemars(with = "[f32; 3]")]
    pub to: Vec3,
    /// How far above or below they may start.
    pub depth: f32,
}

/// Where on a plant of scale 1 pieces start. They travel to its pivot's height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Crown {
    pub height: f32,
    pub radius: f32,
    pub depth: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Motion {
    pub pose: Pose,
    /// The greatest length of a piece, in metres.
    pub size: f32,
    /// Metres a second.
    pub speed: f32,
    /// The metres that an endless wind would carry a piece on its way.
    pub carry: f32,
    /// The metres that a piece swings along X and along Z.
    pub flutter: f32,
}

/// How a piece is turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pose {
    Tumbling,
    /// Level. It starts on a line across its way, and all keep one pace.
    Floating,
    /// Toward the camera.
    Facing,
}

/// What a piece looks like. It has no texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coat {
    /// Linear. Each piece has a mix of the two.
    #[schemars(with = "[[f32; 3]; 2]")]
    pub colors: [Vec3; 2],
    pub opacity: f32,
    /// The factor on its colour that it emits.
    pub emission: f32,
    /// Its width over its length, up to 1.
    pub aspect: f32,
    /// 0 is an ellipse, and 1 has pointed ends.
    pub taper: f32,
    /// 0 has a sharp outline, and 1 fades from its middle.
    pub softness: f32,
}

impl Drift {
    pub fn triangles(&self, anchors: u64) -> u64 {
        anchors.saturating_mul(2 * u64::from(self.count))
    }

    pub(crate) fn is_sound(&self) -> bool {
        let Motion { size, speed, carry, flutter, .. } = self.motion;
        (1..=MAX_PIECES).contains(&self.count)
            && speed > 0.0
            && [size, speed, carry, flutter].iter().all(|number| (0.0..f32::INFINITY).contains(number))
    }
}

/// Adds a tier's drifts to its counts, and to those of its layers.
pub fn count(drifts: &BTreeMap<String, Drift>, whole: &mut Counts, layers: &mut BTreeMap<String, Counts>) {
    for (name, drift) in drifts {
        let plants = drift.layer.as_ref().and_then(|layer| layers.get(layer));
        let trees = plants.map_or(0, |counts| counts.instances.saturating_sub(counts.billboards));
        let triangles = drift.triangles(trees + drift.anchors.len() as u64);
        (whole.draws, whole.triangles) = (whole.draws + 1, whole.triangles.saturating_add(triangles));
        layers.insert(format!("{COUNTS_PREFIX}{name}"), Counts { draws: 1, triangles, ..Counts::default() });
    }
}
