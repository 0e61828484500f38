//! Simpler meshes that keep a plant's crown, and the distances at which they take over.

use crate::Result;
use crate::manifest::{self, Billboard};
use crate::model::{Mesh, Variant};
use crate::steps::Stage;
use serde::Serialize;

pub const STAGE: Stage = Stage { name: "lod", version: 1 };

/// The keys of a pack that decide its LODs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Settings {
    /// Shares of the triangles, falling.
    pub shares: Vec<f64>,
    /// In place of the measured distances, from LOD 1.
    pub distances: Vec<f64>,
    pub bias: Option<f64>,
    /// Whether a billboard follows the last LOD.
    pub billboard: bool,
    pub billboard_distance: Option<f64>,
}

impl Settings {
    pub fn of(pack: &manifest::Pack) -> Self {
        Self {
            shares: pack.lods.iter().map(|share| share.0).collect(),
            distances: pack.lod_distances.iter().map(|distance| distance.0).collect(),
            bias: pack.lod_bias.map(|bias| bias.0),
            billboard: !matches!(pack.billboard, None | Some(Billboard::Render(false))),
            billboard_distance: pack.billboard_distance.map(|distance| distance.0),
        }
    }
}

/// What follows a variant's full mesh.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// LOD 1 onward, the artist's own included.
    pub levels: Vec<Level>,
    /// Where the billboard begins, if there is one.
    pub billboard_distance: f32,
    /// What the artist should know, without the variant's name.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Level {
    pub mesh: Mesh,
    /// Metres from the camera at which it begins.
    pub distance: f32,
}

pub fn build(variant: &Variant, _settings: &Settings) -> Result<Chain> {
    let level = |(i, mesh): (usize, &Mesh)| Level { mesh: mesh.clone(), distance: 40.0 * i as f32 };
    let levels = variant.lods.iter().enumerate().skip(1).map(level).collect();
    Ok(Chain { levels, billboard_distance: 200.0, notes: Vec::new() })
}
