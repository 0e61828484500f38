//! Drifts, from their settings and the baked plants and water to what each tier lists.

mod kinds;
mod on_water;
mod settings;

pub use settings::{DriftSettings, Kind};

use crate::landmarks::named;
use crate::random::Random;
use crate::values::Color;
use crate::water::Water;
use crate::{BatchContent, Inputs, Landscape};
use bake_build::{Error, Executor, Result};
use bake_bundle::Aabb;
use bake_bundle::drift::{Coat, Drift, MAX_CROWN, Motion, Pose};
use bake_plant::library::Library;
use glam::Vec3;
use kinds::Defaults;
use std::collections::BTreeMap;

/// By tier, and then by name.
pub type Drifts = Vec<BTreeMap<String, Drift>>;

/// What drifts are anchored to.
pub(crate) struct Anchorage<'a> {
    pub executor: &'a Executor<'a>,
    pub inputs: Inputs<'a>,
    pub library: &'a Library,
    pub landscape: &'a Landscape,
    pub waters: &'a BTreeMap<String, Water>,
}

impl Anchorage<'_> {
    /// It is too little work to be worth an action.
    pub fn bake(&self, all: &BTreeMap<String, DriftSettings>) -> Result<Drifts> {
        let each = all.iter().map(|(name, settings)| {
            self.by_tier(name, settings).map_err(|error| error.key(&["drift", name]))
        });
        let mut tiers = vec![BTreeMap::new(); self.inputs.tiers.len()];
        for (name, by_tier) in all.keys().zip(Error::gather(each)?) {
            for (drifts, drift) in tiers.iter_mut().zip(by_tier).filter(|(_, drift)| drift.count > 0) {
                drifts.insert(name.clone(), drift);
            }
        }
        Ok(tiers)
    }

    fn by_tier(&self, name: &str, settings: &DriftSettings) -> Result<Vec<Drift>> {
        let fallback = if settings.water.is_some() { Kind::Flecks } else { Kind::Petals };
        let kind = settings.kind.or(Kind::in_name(name)).unwrap_or(fallback);
        let mut drift = unanchored(settings, kind);
        drift.seed =
            Random::named(&serde_json::json!((self.inputs.seed, settings.seed, name)).to_string()).0 as u32;
        match (&settings.layer, &settings.water) {
            (Some(layer), None) => self.hang(&mut drift, kind, layer)?,
            (None, Some(water)) => self.float(&mut drift, kind, water)?,
            _ => {
                return Err(Error::new("a drift comes from one layer or one water")
                    .hint("give either `layer = \"NAME\"` or `water = \"NAME\"`"));
            }
        }
        drift.motion.speed = settings.speed.map_or(drift.motion.speed, |given| given.0 as f32);
        let counts = settings.count.as_ref().map(|count| count.resolve(self.inputs.tiers)).transpose();
        let counts = counts.map_err(|error| error.key(&["count"]))?;
        let in_tier = |(tier, bias): (usize, &f32)| Drift {
            count: counts.as_ref().map_or(drift.count, |counts| counts[tier].0),
            draw_distance: drift.draw_distance * bias,
            bounds: self.bounds(&drift, tier).or_origin().corners(),
            ..drift.clone()
        };
        Ok(self.inputs.draw_distance_biases.iter().enumerate().map(in_tier).collect())
    }

    fn hang(&self, drift: &mut Drift, kind: Kind, name: &str) -> Result<()> {
        let layer = named(&self.landscape.layers, "layer", name)?;
        let mut batches = layer.batches.iter().flatten().peekable();
        if batches.peek().is_some()
            && batches.all(|batch| matches!(batch.content, BatchContent::Billboards { .. }))
        {
            return Err(Error::new(format!("the trees of layer `{name}` are only far pictures"))
                .hint("name a layer of 3D variants, without `billboards = true`")
                .key(&["layer"]));
        }
        let variants = self
            .library
            .variants
            .iter()
            .filter(|(id, _)| layer.summary.variants.iter().any(|own| own == id.as_str()));
        drift.crowns =
            variants.map(|(id, variant)| (id.to_string(), kind.crown(variant.summary.size))).collect();
        drift.layer = Some(name.into());
        Ok(())
    }

    fn float(&self, drift: &mut Drift, kind: Kind, name: &str) -> Result<()> {
        let water = named(self.waters, "water", name)?;
        let site = self.executor.load(water.site)?;
        match kind {
            Kind::Fireflies => {
                return Err(Error::new("fireflies keep to trees")
                    .hint("give them a `layer` instead")
                    .key(&["water"]));
            }
            Kind::Mist if site.falls.is_empty() => {
                return Err(Error::new(format!("water `{name}` has no fall for mist to rise from"))
                    .hint("lead a river over a cliff, or give the mist a `layer` to lie in")
                    .key(&["water"]));
            }
            Kind::Mist => drift.anchors = on_water::at_falls(&site),
            _ => {
                let speed = if site.courses.is_empty() { 0.06 } else { water.look.speed.max(0.01) };
                drift.anchors =
                    on_water::afloat(&site, self.inputs.wind.unwrap_or_default().heading().as_dvec2());
                drift.motion =
                    Motion { pose: Pose::Floating, speed, carry: 0.0, flutter: 0.0, ..drift.motion };
            }
        }
        if drift.anchors.is_empty() {
            return Err(Error::new(format!(
                "water `{name}` is too small or too steep for anything to float on"
            ))
            .hint("name another water; a lake must cover a whole square of the terrain")
            .key(&["water"]));
        }
        Ok(())
    }

    fn bounds(&self, drift: &Drift, tier: usize) -> Aabb<Vec3> {
        let Some(layer) = &drift.layer else {
            return drift.anchors.iter().map(|anchor| drift.motion.sweep(anchor)).collect();
        };
        let stored = || {
            self.landscape.layers[layer].batches[tier]
                .iter()
                .flat_map(|batch| [batch.bounds.min, batch.bounds.max])
                .collect()
        };
        let Aabb { min, max } = self.landscape.tiles.get(tier).map_or_else(stored, |tiles| tiles.bounds);
        let reach = drift.motion.reach() + MAX_CROWN;
        Aabb { min: min - reach, max: max + reach }
    }
}

fn unanchored(settings: &DriftSettings, kind: Kind) -> Drift {
    let Defaults { count, draw_distance, motion, paint } = kind.defaults(settings.water.is_some());
    let color = settings.color.map(Color::linear);
    // One colour alone would look printed.
    let second = settings.second_color.map(Color::linear).or(color.map(|color| 0.75 * color));
    Drift {
        seed: 0,
        count,
        layer: None,
        crowns: BTreeMap::new(),
        anchors: Vec::new(),
        draw_distance: settings.draw_distance.map_or(draw_distance, |given| given.0 as f32),
        motion: Motion { size: settings.size.map_or(motion.size, |given| given.0 as f32), ..motion },
        paint: Coat {
            colors: [color.unwrap_or(paint.colors[0]), second.unwrap_or(paint.colors[1])],
            opacity: settings.opacity.map_or(paint.opacity, |given| given.0 as f32),
            emission: settings.emissive_strength.map_or(paint.emission, |given| given.0 as f32),
            ..paint
        },
        bounds: [Vec3::ZERO; 2],
    }
}
