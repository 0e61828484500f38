//! Ground cover: plants that are too many to store, and that a loader grows around the camera.
//!
//! A [`Cover`] says what grows, and a [`Region`] where. [`Cover::grow`] makes the plants of any rectangle from them.
//! Which there are, where, and of which variant follows from 32-bit hashes and from sums, products and quotients of
//! 64-bit floats, so it is the same to the bit in every loader. [`crate::streaming::Streamer`] grows them by need.

mod covers;
mod grow;
mod region;
mod shapes;

pub use covers::{Covers, Kind, Soil};
pub use grow::Sprout;
pub use region::{Mask, Points, Region, Texels};
pub use shapes::Shapes;

use crate::Malformed;
use crate::pose::Tint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A tile's section of a cover's [`Region`] is named by this and the cover's name.
pub const SECTION: &str = "cover/";
/// The name of the glTF scene that holds a node for each variant of each cover: what its plants are copies of.
pub const SCENE: &str = "cover";
/// The most cells within a cover's draw distance.
pub const MAX_CELLS: f64 = 32e6;
/// In metres.
pub const LEAST_CELL: f64 = 1.0 / 128.0;

/// What grows as one ground cover in one tier. How it thins is under the same name in `layers`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cover {
    pub seed: u32,
    pub variants: Vec<CoverVariant>,
    /// Plants a square metre.
    pub density: f64,
    /// The side of a square that holds at most one plant, in metres.
    pub cell: f64,
    pub spacing: f64,
    /// X and Z of the middle of `radii`.
    pub center: [f64; 2],
    /// The least and greatest distance from `center`.
    pub radii: [f64; 2],
    /// The least and greatest height of the ground.
    pub altitude: [f64; 2],
    /// The least and greatest square of the ground's rise for each metre.
    pub steepness: [f64; 2],
    /// Factors on the density inside a grove and outside all.
    pub groves: [f64; 2],
    pub scale: [f64; 2],
    pub stretch: [f64; 2],
    pub yaw: [f64; 2],
    pub tilt: f64,
    pub lean: f64,
    /// Metres that every plant stands lower than its foot needs.
    pub sink: f64,
    pub tint: Option<Tint>,
    /// In a tier without tiles, the file of its one region. Absent if it grows nowhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// One kind of a cover's plants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoverVariant {
    /// `pack/name`.
    pub name: String,
    /// That a plant is of this variant, if it is of no later one.
    pub chance: f64,
    /// The radius of its foot, in metres.
    pub foot: f64,
    /// Its places stay empty, and it has no node.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

impl Cover {
    /// Stands for infinity, which JSON lacks.
    pub const NO_LIMIT: f64 = 1e12;

    /// Refuses what could not be grown out to `draw_distance`, or not in a reasonable time.
    pub fn check(&self, draw_distance: Option<f32>) -> Result<(), Malformed> {
        let across = f64::from(draw_distance.unwrap_or(f32::INFINITY)) / self.cell;
        let ranges = [self.scale, self.stretch, self.yaw, [self.tilt, self.lean], [self.sink; 2]];
        let fault = if self.variants.is_empty() {
            "it has no variant"
        } else if !(LEAST_CELL..=1e7).contains(&self.cell) || !(0.0..=self.cell).contains(&self.spacing) {
            "its `cell` or `spacing` is out of range"
        } else if !(across > 0.0 && std::f64::consts::PI * across * across <= MAX_CELLS) {
            "it has too many plants within its `draw_distance`"
        } else if ranges.as_flattened().iter().any(|value| value.abs() > 1e7) {
            "it has a number that is too large"
        } else if self.tint.as_ref().is_some_and(|tint| tint.colors.len() < 2) {
            "its `tint` has fewer than two colours"
        } else {
            return Ok(());
        };
        Err(Malformed(fault.into()))
    }
}
