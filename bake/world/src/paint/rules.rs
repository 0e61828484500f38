//! Where each ground lies, as values that an action can hold.

use crate::scatter::Rect;
use crate::scatter::mask::{MaskBlocks, MaskSource};
use bake_bundle::cover::Shapes;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// Those of the grounds that have weights, in their order: the uppermost first. They are for the whole terrain with
/// [`MaskBlocks`], and else for a part of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rules<Mask = MaskSource> {
    pub terrain: Rect,
    pub grounds: Vec<Rule<Mask>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Rule<Mask> {
    pub limits: Limits,
    pub mask: Option<Mask>,
    pub exclusions: Shapes,
    /// Paths and waters.
    pub edges: Vec<(Shapes, Keep)>,
}

/// What is the same all over the terrain.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Limits {
    /// Grounds of one rank share the ground.
    pub rank: u32,
    pub seed: u64,
    pub altitude: Option<Band>,
    pub slope: Option<Band>,
    /// Of distances from a point.
    pub ring: Option<(DVec2, Band)>,
    pub layers: Vec<(String, Keep)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Band {
    /// The least and greatest. One that is no edge is [`Self::OPEN`] away.
    pub ends: [f64; 2],
    pub fade: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Keep {
    pub distance: f64,
    /// Or else clear of it.
    pub is_near: bool,
}

impl Band {
    pub const OPEN: f64 = 1e12;
}

impl Keep {
    pub fn fade(self) -> f64 {
        (0.6 * self.distance).min(8.0)
    }

    /// Beyond this, a plant or an edge changes nothing.
    pub fn reach(self) -> f64 {
        self.distance + 0.5 * self.fade()
    }
}

impl<Mask> Rules<Mask> {
    /// The layers whose plants they ask about, each with how far away.
    pub fn layers(&self) -> impl Iterator<Item = (&String, f64)> {
        self.grounds.iter().flat_map(|rule| &rule.limits.layers).map(|(name, keep)| (name, keep.reach()))
    }
}

impl<Mask> Rule<Mask> {
    /// It lies nowhere.
    pub fn bare(rank: u32) -> Self {
        let altitude = Some(Band { ends: [Band::OPEN; 2], fade: 0.0 });
        Self {
            limits: Limits { rank, altitude, ..Limits::default() },
            mask: None,
            exclusions: Shapes::default(),
            edges: Vec::new(),
        }
    }
}

impl Rules<MaskBlocks> {
    /// With nothing that cannot reach `rect`.
    pub fn within(&self, rect: Rect) -> Rules {
        let rule = |rule: &Rule<MaskBlocks>| Rule {
            limits: rule.limits.clone(),
            mask: rule.mask.as_ref().map(|mask| mask.around(rect)),
            exclusions: rule.exclusions.within(rect),
            edges: rule
                .edges
                .iter()
                .map(|(shapes, keep)| (shapes.within(rect.grown(keep.reach())), *keep))
                .collect(),
        };
        Rules { terrain: self.terrain, grounds: self.grounds.iter().map(rule).collect() }
    }
}
