//! A terrain that is painted with several ground materials.
//!
//! Its glTF material has the far colour map, which any loader can show. For a closer look, [`WeightMap`]s say how
//! much of each ground lies where, [`Stroke`]s lay paths over that with exact edges, and [`WGSL`] blends the grounds'
//! pictures.

mod strokes;
mod weights;

pub use strokes::{Stroke, StrokeTable};
pub use weights::{WeightLayout, WeightMap};

use crate::Malformed;
use crate::gltf::{self, TextureInfo};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const WGSL: &str = include_str!("paint.wgsl");
/// The material extension that holds the [`Slots`].
pub const EXTENSION: &str = "BAKE_ground";
/// A tile's section of a [`WeightMap`].
pub const SECTION: &str = "weights";
/// With the one that stands for the terrain's own `texture` and `colors`.
pub const MAX_GROUNDS: usize = 17;

/// `extras.bake.paint` of the terrain's material.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Paint {
    /// The terrain's metres along X and Z.
    #[schemars(with = "[f32; 2]")]
    pub size: Vec2,
    pub grounds: Vec<GroundMaterial>,
    /// The ground that lies wherever no other does. Those before it have weights, and those after it only strokes.
    pub bottom: u32,
    pub strokes: Vec<Stroke>,
}

/// One of the materials that a terrain is painted with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroundMaterial {
    pub name: String,
    /// The mean of its picture, linear.
    #[schemars(with = "[f32; 3]")]
    pub color: Vec3,
    /// A factor on that of its picture.
    pub roughness: f32,
    /// The metres that its pictures cover, across and down.
    #[schemars(with = "[f32; 2]")]
    pub size: Vec2,
    /// The number of its pair of pictures. Absent if it is plain.
    pub picture: Option<u32>,
}

/// A list of textures of one size and format, which a loader makes into one array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slots {
    /// Colour, and height in the upper half of alpha's range.
    Colors,
    /// Normals, and roughness in the upper half of alpha's range.
    Normals,
    /// The pages of the whole terrain's [`WeightMap`]. A world with tiles has none.
    Weights,
}

impl Slots {
    /// The key in [`EXTENSION`] of one of them.
    pub fn key(self, index: usize) -> String {
        match self {
            Self::Colors => format!("ground{index}ColorTexture"),
            Self::Normals => format!("ground{index}NormalTexture"),
            Self::Weights => format!("weights{index}Texture"),
        }
    }

    pub fn of(self, material: &gltf::Material) -> Vec<TextureInfo> {
        let slot =
            |index| TextureInfo::deserialize(material.extensions.get(EXTENSION)?.get(self.key(index))?).ok();
        (0..MAX_GROUNDS).map_while(slot).collect()
    }
}

/// `Paint` in [`WGSL`].
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Uniform {
    /// For each: colour and roughness, and then repeats to the metre and its picture.
    grounds: [[f32; 8]; MAX_GROUNDS],
    count: u32,
    bottom: u32,
    stroke_cells: u32,
    padding: u32,
}

impl Paint {
    /// How many channels its weight maps have.
    pub fn channels(&self) -> u32 {
        WeightMap::FIRST_WEIGHT as u32 + self.bottom
    }

    pub fn check(&self) -> Result<(), Malformed> {
        let count = self.grounds.len() as u32;
        let mut sizes = self.grounds.iter().map(|ground| ground.size).chain([self.size]);
        if count > MAX_GROUNDS as u32 || self.bottom >= count {
            Err(Malformed(format!(
                "it is painted with {count} grounds, of which number {} is the bottom",
                self.bottom
            )))
        } else if !sizes.all(|size| size.is_finite() && size.min_element() > 0.0) {
            Err(Malformed("one of its grounds has no size".into()))
        } else if self.strokes.iter().any(|stroke| stroke.ground >= count)
            || !StrokeTable::can_hold(&self.strokes)
        {
            Err(Malformed("one of its strokes is impossible".into()))
        } else {
            Ok(())
        }
    }

    pub fn uniform(&self, strokes: &StrokeTable) -> Uniform {
        let (count, bottom) = (self.grounds.len() as u32, self.bottom);
        let mut uniform = Uniform { count, bottom, stroke_cells: strokes.cells, ..Uniform::default() };
        for (to, GroundMaterial { color, roughness, size, picture, .. }) in
            uniform.grounds.iter_mut().zip(&self.grounds)
        {
            let picture = picture.map_or(-1.0, |picture| picture as f32);
            *to = [color.x, color.y, color.z, *roughness, 1.0 / size.x, 1.0 / size.y, picture, 0.0];
        }
        uniform
    }
}
