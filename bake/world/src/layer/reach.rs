//! What a world needs to know of a layer before any plant is placed.

use super::{LayerPlan, PlantSource};
use crate::placed::Usage;
use crate::scatter::Amount;
use crate::values::Range;
use bake_build::values::Positive;

impl LayerPlan {
    /// Plants a square metre where there are any. `listed_area` is what those of a layer without a density stand on.
    pub fn density(&self, tier: usize, listed_area: f64) -> f64 {
        match self.amount() {
            Some(Amount::Density(densities)) => densities[tier],
            _ => self.counts[tier] as f64 / listed_area.max(1.0),
        }
    }

    /// By prototype. Scattered ones are taken to have equal shares, of a layer that nothing limits but paths and
    /// waters to keep near.
    pub fn usages(&self, tier: usize) -> Vec<Usage> {
        let PlantSource::Scattered { inputs, .. } = &self.source else { return self.usages.clone() };
        let most = |range: Option<Range<Positive>>| range.map_or(1.0, |Range(_, most)| most.0 as f32);
        let max_scale = most(self.settings.scale) * most(self.settings.stretch).max(1.0);
        let all = match &inputs.amount {
            Amount::Count(counts) => counts[tier] as f64,
            Amount::Density(densities) => {
                densities[tier] * inputs.area.rect.area().min(self.area_near.unwrap_or(f64::MAX))
            }
        };
        vec![Usage { count: all / self.prototypes.len() as f64, max_scale }; self.prototypes.len()]
    }

    /// Whether placing it takes the whole ground at once.
    pub fn is_counted(&self) -> bool {
        let asks_ground = self.settings.limits_ground() || self.neighbours().next().is_some();
        matches!(self.amount(), Some(Amount::Count(_))) && (self.settings.along.is_none() || asks_ground)
    }

    /// Whether it is scattered, and drawn at any distance.
    pub fn reaches_horizon(&self) -> bool {
        self.amount().is_some() && self.settings.draw_distance.is_none() && self.settings.along.is_none()
    }

    fn amount(&self) -> Option<&Amount> {
        match &self.source {
            PlantSource::Scattered { inputs, .. } => Some(&inputs.amount),
            PlantSource::Placed(_) => None,
        }
    }
}
