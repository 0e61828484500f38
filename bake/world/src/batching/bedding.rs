//! Sets each plant into the ground, so that no part of its foot hangs in the air.

use crate::LayerSettings;
use crate::catalog::{Entry, Prototype};
use crate::placed::Usage;
use crate::quantizer::{MILLIMETRE, Quantizer};
use bake_bundle::foot::Foot;
use bake_bundle::ground::Ground;
use bake_bundle::reader::Instance;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Of one layer.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bedding {
    /// By prototype: its foot, and that one's reach. Empty without a terrain.
    feet: Vec<(Foot, f32)>,
    sink: f64,
    /// No foot reaches further from its pivot. It is a power of two, so that it seldom changes.
    pub most_reach: f64,
}

impl Bedding {
    /// `catalog` is empty where nothing is to be bedded. `usages` are by prototype.
    pub fn new(
        settings: &LayerSettings,
        prototypes: &[Prototype],
        usages: &[Usage],
        catalog: &[Entry],
    ) -> Self {
        let feet: BTreeMap<_, _> = catalog.iter().map(|entry| (&entry.id, &entry.foot)).collect();
        let foot = |Prototype { variant, residual, .. }: &Prototype| {
            let points = feet.get(variant)?.0.iter();
            let foot = Foot(points.map(|&point| residual.map_or(point, |matrix| matrix * point)).collect());
            Some((foot.clone(), foot.reach()))
        };
        let feet: Vec<_> = prototypes.iter().map_while(foot).collect();
        let most =
            feet.iter().zip(usages).map(|((_, reach), usage)| reach * usage.max_scale).fold(0.0, f32::max);
        let most_reach = if most > 0.0 { libm::ldexp(2.0, libm::ilogbf(most)) } else { 0.0 };
        Self { feet, sink: settings.sink.map_or(0.0, |sink| sink.0), most_reach }
    }

    /// Of a prototype's foot, at a scale of 1.
    pub fn reach(&self, prototype: usize) -> f32 {
        self.feet.get(prototype).map_or(0.0, |&(_, reach)| reach)
    }

    /// `ground` is `None` for a plant that does not stand on a terrain.
    pub fn bed(&self, instance: Instance, prototype: u32, ground: Option<&Ground>) -> Instance {
        let depth = |((foot, reach), ground): (&(Foot, f32), &Ground)| {
            let reach = f64::from(reach * instance.scale.max_element());
            // Rounded up to a step that nobody sees, since each bit is stored for each plant.
            let grid = Quantizer::new(Quantizer::within(reach / 32.0).exponent.clamp(MILLIMETRE, -6));
            grid.snap(foot.gap(&instance, reach, ground) + 0.45 * grid.step)
        };
        let depth = self.feet.get(prototype as usize).zip(ground).map_or(0.0, depth);
        Instance { pivot: instance.pivot - DVec3::Y * (depth + self.sink), ..instance }
    }
}
