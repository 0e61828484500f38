//! A terrain that is painted with several ground materials.
//!
//! Its glTF material has the far colour map, which any loader can show. For a closer look, [`WeightMap`]s say how
//! much of each ground lies where, [`Stroke`]s lay paths over that with exact edges, and [`WGSL`] blends the grounds'
//! pictures.

pub mod strokes;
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

/// By ground, up to the bottom. They add up to 1.
pub type Shares = [f32; MAX_GROUNDS];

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
    /// Whether the weight map's tint is for it.
    pub tinted: bool,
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
    /// For each: colour and roughness, repeats to the metre, its picture, and its marker's bytes, of which alpha says
    /// whether it is tinted.
    grounds: [[u32; 8]; MAX_GROUNDS],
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

    /// The linear colour that one sample of `weights` has from afar. `stroke` is a ground over it, and its share.
    pub fn color(&self, weights: &WeightMap, sample: usize, stroke: (u8, f32)) -> Vec3 {
        let shares = self.grounds.iter().zip(weights.shares(sample));
        let tint = weights.tint(sample);
        let color: Vec3 = shares
            .map(|(ground, share)| ground.color * share * if ground.tinted { tint } else { Vec3::ONE })
            .sum();
        let light = f32::from(weights.channels[WeightMap::LIGHT][sample]) / 255.0;
        color.lerp(self.grounds[usize::from(stroke.0)].color, stroke.1) * light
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

    /// `marker` gives the sRGB colour that stands for a ground where its weights are shown.
    pub fn uniform(&self, strokes: &StrokeTable, marker: impl Fn(usize) -> [u8; 4]) -> Uniform {
        let (count, bottom) = (self.grounds.len() as u32, self.bottom);
        let mut uniform = Uniform { count, bottom, stroke_cells: strokes.cells, ..Uniform::default() };
        for (index, GroundMaterial { color, roughness, size, picture, tinted, .. }) in
            self.grounds.iter().enumerate()
        {
            let picture = picture.map_or(-1.0, |picture| picture as f32);
            let numbers = [color.x, color.y, color.z, *roughness, 1.0 / size.x, 1.0 / size.y, picture, 0.0];
            uniform.grounds[index] = numbers.map(f32::to_bits);
            let [r, g, b, _] = marker(index);
            uniform.grounds[index][7] = u32::from_le_bytes([r, g, b, 255 * u8::from(*tinted)]);
        }
        uniform
    }
}
