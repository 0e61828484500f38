//! The colour that multiplies each plant's own.

use crate::quantizer::Quantizer;
use crate::random::Random;
use crate::settings::Tint;
use glam::{DVec2, DVec3, Vec3, dvec3};

/// Plants in one square of this many metres share a hue, as those on the same soil do.
const HUE_CELL: f64 = 16.0;
/// Tints go in 64ths, which no eye tells apart from plant to plant, and which take half the bytes.
pub const EXPONENT: i32 = -6;

pub struct Tints {
    /// At least two colours.
    gradient: Vec<DVec3>,
    hue: f64,
    brightness: f64,
    random: Random,
    grid: Quantizer,
}

impl Tints {
    pub fn new(settings: &Tint, random: Random) -> Self {
        let mut gradient: Vec<_> = settings.colors.iter().map(|color| color.linear().as_dvec3()).collect();
        let hue = settings.hue.map_or(if gradient.is_empty() { 0.15 } else { 0.0 }, |hue| hue.0);
        gradient.resize(gradient.len().max(2), gradient.first().copied().unwrap_or(DVec3::ONE));
        let brightness = settings.brightness.map_or(0.2, |brightness| brightness.0);
        // Over a wide range, twice the step shows no more.
        let grid = Quantizer::new(EXPONENT + i32::from(brightness > 0.3));
        Self { gradient, hue, brightness, random, grid }
    }

    pub fn at(&self, place: DVec2) -> Vec3 {
        let mut cell = self.random.fork(0).at((place / HUE_CELL).floor());
        let along = cell.unit() * (self.gradient.len() - 1) as f64;
        let color = self.gradient[along as usize].lerp(self.gradient[along as usize + 1], along.fract());
        // A tint cannot add light, so warm takes blue away and cool takes red.
        let warmth = (2.0 * cell.unit() - 1.0) * self.hue;
        let shift = 1.0 - dvec3((-warmth).max(0.0), 0.3 * warmth.max(0.0), warmth.max(0.0));
        let shade = 1.0 - self.brightness * self.random.at(place).unit();
        (color * shift * shade).map(|value| self.grid.snap(value)).as_vec3()
    }
}
