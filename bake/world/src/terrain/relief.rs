//! What paths and waters do to the heightmap, and the ground that those are worked out on.

use super::decode::{HeightFile, Heightmap};
use super::sampled::Sampled;
use crate::path::level::Road;
use crate::water::{Course, Hollow};
use bake_build::{Context, Result};
use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

/// They are curves and not heights, so each tier's terrain takes them at its own resolution.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Earthworks {
    pub roads: Vec<Road>,
    /// They cut through roads.
    pub courses: Vec<Course>,
    pub hollows: Vec<Hollow>,
}

/// The ground of every tier.
#[derive(Serialize, Deserialize)]
pub struct Relief {
    pub heightmap: HeightFile,
    pub size: Vec2,
    /// By tier.
    pub resolution: Vec<Option<u32>>,
    /// The most for a tier without one.
    pub default_squares: u32,
}

impl Relief {
    /// What there is to say of the heightmap is left to those who make the terrain.
    pub fn decode(&self, context: &Context) -> Result<Heightmap> {
        self.heightmap.decode(context, &mut Vec::new()).map_err(|error| error.key(&["terrain"]))
    }

    /// By tier.
    pub fn squares(&self, map: &Heightmap) -> Vec<UVec2> {
        self.resolution.iter().map(|&wanted| map.squares(self.size, wanted, self.default_squares)).collect()
    }

    pub fn finest<'a>(&self, map: &'a Heightmap) -> Sampled<'a> {
        let squares = self.squares(map).into_iter().max_by_key(|squares| squares.element_sum());
        Sampled::new(map, self.size, squares.expect("there is a tier"))
    }
}
