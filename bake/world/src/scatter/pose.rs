//! How a scattered plant is turned and sized.

use crate::LayerSettings;
use crate::quantizer::Quantizer;
use crate::random::Random;
use crate::tiers::Spot;
use crate::values::Range;
use bake_build::values::Positive;
use bake_bundle::ground::Surface;
use bake_bundle::reader::Instance;
use glam::{DVec2, Vec3, dvec3};

#[derive(Clone, Debug)]
pub struct Poses {
    scale: [f64; 2],
    stretch: [f64; 2],
    /// Sizes go in a few dozen steps, which take fewer bytes.
    scale_grid: Quantizer,
    height_grid: Quantizer,
    /// In radians.
    yaw: [f64; 2],
    tilt: f64,
    /// The sine of half the angle, as in a quaternion.
    lean: f64,
}

impl Poses {
    pub fn new(settings: &LayerSettings) -> Self {
        let factors = |range: Option<Range<Positive>>| range.map_or([1.0; 2], |Range(a, b)| [a.0, b.0]);
        let (scale, stretch) = (factors(settings.scale), factors(settings.stretch));
        let grid = |[least, most]: [f64; 2], steps: f64| {
            Quantizer::within(((most - least) / steps).min(least / 16.0))
        };
        Self {
            scale,
            stretch,
            scale_grid: grid(scale, 24.0),
            height_grid: grid(stretch.map(|stretch| stretch * scale[0]), 8.0),
            yaw: settings
                .yaw
                .map_or([0.0, if settings.along.is_some() { 0.0 } else { 360.0 }], |Range(a, b)| [a.0, b.0])
                .map(f64::to_radians),
            tilt: settings.tilt.map_or(0.0, |tilt| tilt.0),
            lean: settings.lean.map_or(0.0, |lean| libm::sin(0.5 * lean.0.to_radians())),
        }
    }

    /// `random` is the plant's own stream. Each property takes the same numbers from it whatever is set,
    /// so that changing one leaves the others as they were.
    pub fn instance(
        &self,
        &Spot { at, heading, .. }: &Spot,
        ground: Surface,
        mut random: Random,
    ) -> Instance {
        let width = pick(self.scale, self.scale_grid, &mut random);
        let height = pick(self.stretch.map(|stretch| stretch * width), self.height_grid, &mut random);
        let yaw = f64::from(heading) + self.yaw[0] + (self.yaw[1] - self.yaw[0]) * random.unit();
        let lean = if self.lean > 0.0 { random.in_disc() * self.lean } else { DVec2::ZERO };
        Instance {
            pivot: dvec3(at.x, ground.height, at.y),
            rotation: bake_bundle::pose::rotation(yaw, lean, self.tilt, ground),
            scale: dvec3(width, height, width).as_vec3(),
            tint: Vec3::ONE,
        }
    }
}

/// One of the grid's values in the range.
fn pick([least, most]: [f64; 2], grid: Quantizer, random: &mut Random) -> f64 {
    let share = random.unit();
    if least == most {
        return least;
    }
    let (first, last) = (grid.steps(least + 0.499 * grid.step), grid.steps(most - 0.499 * grid.step));
    (first + (share * (last - first + 1) as f64) as i64) as f64 * grid.step
}
