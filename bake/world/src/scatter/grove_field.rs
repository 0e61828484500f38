//! The groves of a layer with a density: discs in which plants stand closer.
//!
//! They follow from the layer's area alone. No limit moves one, and any part of the world can work out its own.

use super::area::{Area, Rect};
use super::darts::Dart;
use super::neighbours::Neighbours;
use super::pattern::{Live, MOST_PACKED, Pattern};
use crate::quantizer::Quantizer;
use crate::random::{Pass, Random};
use crate::settings::Groves;
use bake_build::{Action, Context, Result};
use serde::{Deserialize, Serialize};

/// The places that are tried to find what share of the area the groves cover.
const SAMPLES: usize = 1 << 15;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GroveField {
    pub radius: f64,
    /// Between middles.
    spacing: f64,
    /// When the last middle falls.
    time: f64,
    /// Factors on the density, whose mean over the area is 1.
    pub inside: f64,
    pub outside: f64,
}

#[derive(Serialize, Deserialize)]
pub struct FitGroves {
    pub groves: Groves,
    pub area: Area,
    /// Of the layer's scattering.
    pub random: Random,
}

impl Action for FitGroves {
    const STAGE: &'static str = "groves";
    type Output = GroveField;

    fn run(&self, _: &Context) -> Result<GroveField> {
        let radius = self.groves.radius.0;
        // Groves overlap only where they have to.
        let field = self.fit(2.0 * radius).or_else(|_| self.fit(radius));
        let field = field.map_err(|fit| self.groves.shortage(fit))?;
        let covered = self.covered(&field).clamp(1e-12, 1.0 - 1e-12);
        let outside = (self.groves.singles() / (1.0 - covered)).min(1.0);
        Ok(GroveField { inside: (1.0 - outside * (1.0 - covered)) / covered, outside, ..field })
    }
}

impl FitGroves {
    /// The field with exactly `count` middles in the area, or how many fit.
    fn fit(&self, spacing: f64) -> Result<GroveField, usize> {
        let count = self.groves.count.0 as usize;
        let mut field =
            GroveField { radius: self.groves.radius.0, spacing, time: 0.0, inside: 1.0, outside: 1.0 };
        let last = field.pattern(self.random).time_of(MOST_PACKED / (spacing * spacing));
        loop {
            field.time = (2.0 * field.time).max(1.5 * count as f64 / self.area.rect.area()).min(last);
            let darts = field.darts(self.random, self.area.bounds());
            let mut times: Vec<f32> =
                darts.filter(|dart| self.area.contains(dart.at)).map(|dart| dart.time).collect();
            if times.len() >= count {
                let time = times.select_nth_unstable_by(count - 1, f32::total_cmp).1.next_up().into();
                return Ok(GroveField { time, ..field });
            }
            if field.time == last || field.time * self.area.rect.area() > 1e8 {
                return Err(times.len());
            }
        }
    }

    /// The share of the area that lies in a grove.
    fn covered(&self, field: &GroveField) -> f64 {
        let (middles, mut random) = (field.middles(self.random, self.area.rect), Random(0));
        let all = middles.all();
        let hits = (0..SAMPLES).filter(|sample| {
            let middle = all[sample * all.len() / SAMPLES].0;
            let at = middle + field.radius * random.in_disc();
            self.area.contains(at) && middles.nearest(at).is_some_and(|nearest| nearest.0 == middle)
        });
        let discs = all.len() as f64 * std::f64::consts::PI * field.radius * field.radius;
        discs * hits.count() as f64 / SAMPLES as f64 / self.area.size()
    }
}

impl GroveField {
    /// Of the groves that reach into `rect`.
    pub fn middles(&self, random: Random, rect: Rect) -> Neighbours {
        Neighbours::of(self.darts(random, rect.grown(self.radius)).map(|dart| dart.at), self.radius)
    }

    fn darts(&self, random: Random, rect: Rect) -> impl Iterator<Item = Dart> {
        let pattern = self.pattern(random);
        let block = |block| pattern.unlimited(block, self.time);
        pattern.in_blocks(rect, self.time, &Live::whole, &block).into_iter().flatten()
    }

    fn pattern(&self, random: Random) -> Pattern {
        Pattern::new(Pass::Groves.of(random), self.spacing, Quantizer::new(-5))
    }
}
