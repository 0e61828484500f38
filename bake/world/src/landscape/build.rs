//! Runs the terrain's and the layers' steps.

use super::groups::Layout;
use super::layer::{LayerPlan, Source, World};
use super::{Batch, Landscape, Layer, Plan, Tier};
use crate::terrain::Grounds;
use bake_build::steps::{Input, Stage, Step, Steps};
use bake_build::{Error, Result};
use bake_bundle::index::{self, TERRAIN};
use bake_plant::shape::Shape;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

pub const LAYER: Stage = Stage { name: "layer", version: 2 };

impl Plan<'_> {
    /// `shapes` has every variant of [`Self::used`].
    pub fn build(&self, steps: &Steps, shapes: &BTreeMap<String, Shape>) -> Result<Landscape> {
        let super::Inputs { encoding, wind, tiers, .. } = self.inputs;
        let grounds = match &self.terrain {
            Some(terrain) => terrain.grounds(steps, encoding)?,
            None => Grounds::level(),
        };
        let world = World { encoding, wind, tiers, grounds: &grounds, shapes };
        let rows = self.atlas_rows(shapes);
        let plans = self.layers.iter().chain(&rows).map(|(name, plan)| (name.as_str(), plan));
        let builder = Builder::new(plans.collect(), world);
        let cells =
            || self.terrain.as_ref().map(|terrain| terrain.cells(steps, &grounds, encoding)).transpose();
        let (cells, layers) = rayon::join(cells, || builder.run(steps));

        let mut tiers: Vec<_> =
            (0..tiers.len()).map(|tier| Tier { layers: Vec::new(), ground: grounds.heights(tier) }).collect();
        for (name, (origin, batches)) in cells?.map(|cells| (TERRAIN, cells)).into_iter().chain(layers?) {
            for (tier, batches) in tiers.iter_mut().zip(batches) {
                tier.layers.push(Layer { name: name.into(), batches, origin: origin.clone() });
            }
        }
        Ok(Landscape {
            tiers,
            layers: builder.plans.iter().map(|(&name, plan)| (name.into(), describe(plan))).collect(),
            terrain_material: self.terrain.as_ref().map(|terrain| terrain.material.clone()),
            notes: self.notes.iter().chain(&grounds.note).cloned().collect(),
        })
    }
}

fn describe(plan: &LayerPlan) -> index::Layer {
    let variants: BTreeSet<_> = plan.models.iter().map(|model| model.variant.clone()).collect();
    index::Layer {
        variants: variants.into_iter().collect(),
        thinning: plan.settings.thinning.iter().map(|distance| distance.0 as f32).collect(),
        draw_distance: plan.settings.draw_distance.map(|distance| distance.0 as f32),
    }
}

/// The step that made a layer's batches, and those of each tier.
pub type Built = (Input, Vec<Vec<Batch>>);

struct Builder<'a> {
    plans: BTreeMap<&'a str, &'a LayerPlan>,
    world: World<'a>,
    /// For the layers that others keep clear of or near to. Each is laid out only if a step that is not
    /// in the cache needs it.
    layouts: BTreeMap<&'a str, OnceLock<Result<Layout>>>,
}

impl<'a> Builder<'a> {
    fn new(plans: BTreeMap<&'a str, &'a LayerPlan>, world: World<'a>) -> Self {
        let needed = plans.values().flat_map(|plan| plan.neighbours());
        Self { layouts: needed.map(|name| (name.as_str(), OnceLock::new())).collect(), plans, world }
    }

    /// Builds in waves, each of the layers whose neighbours are done.
    fn run(&self, steps: &Steps) -> Result<BTreeMap<&'a str, Built>> {
        let (mut layouts, mut built) = (BTreeMap::<&str, Input>::new(), BTreeMap::new());
        while built.len() < self.plans.len() {
            let ready = self.plans.iter().filter(|(name, plan)| {
                !layouts.contains_key(*name) && plan.neighbours().all(|other| layouts.contains_key(&**other))
            });
            let wave: Vec<_> =
                ready.map(|(&name, plan)| (name, self.layout_step(name, plan, &layouts))).collect();
            let results: Vec<_> = wave.par_iter().map(|(name, step)| self.build(name, step, steps)).collect();
            for ((name, step), result) in wave.iter().zip(Error::gather(results)?) {
                layouts.insert(name, step.result());
                built.insert(*name, result);
            }
        }
        Ok(built)
    }

    /// All that decides where a layer's plants stand, which is all that its neighbours depend on.
    fn layout_step(&self, name: &str, plan: &LayerPlan, layouts: &BTreeMap<&str, Input>) -> Step {
        let mut step = Step::new(LAYER, name, &plan.settings)
            .reading("seed", Input::value(&plan.random.0))
            .reading("tiers", Input::value(&self.world.tiers))
            .reading("variants", Input::value(&(&plan.models, plan.batch_names(self.world))));
        let (label, input) = match &plan.source {
            Source::Scattered(scatter) => ("mask", scatter.mask.as_ref().map(|mask| mask.input())),
            Source::Placed(placements) => ("placements", Some(placements.input.clone())),
        };
        step.inputs.extend(input.map(|input| (label.into(), input)));
        let ground = self.world.grounds.input.clone().filter(|_| plan.stands_on_ground());
        step.inputs.extend(ground.map(|ground| ("ground".into(), ground)));
        step.inputs
            .extend(plan.neighbours().map(|other| (format!("layer {other}"), layouts[&**other].clone())));
        step
    }

    fn build(&self, name: &str, layout_step: &Step, steps: &Steps) -> Result<Built> {
        let (plan, World { shapes, wind, encoding, .. }) = (self.plans[name], self.world);
        let shapes = Input::join(plan.models.iter().map(|model| shapes[&model.variant].input.clone()));
        let step = layout_step
            .clone()
            .reading("geometry", shapes)
            .reading("wind", Input::value(&wind))
            .reading("encoding", Input::value(&encoding));
        let batches = steps.run(&step, || match self.layouts.contains_key(name) {
            true => Ok(plan.batches(self.shared_layout(name)?, self.world)),
            false => Ok(plan.batches(&self.lay_out(name)?, self.world)),
        })?;
        Ok((step.result(), batches))
    }

    fn lay_out(&self, name: &str) -> Result<Layout> {
        let plan = self.plans[name];
        let neighbours = plan.neighbours().map(|other| Ok((other.as_str(), self.shared_layout(other)?)));
        plan.lay_out(self.world, &neighbours.collect::<Result<_>>()?)
            .map_err(|error| error.key(&["layer", name]))
    }

    fn shared_layout(&self, name: &str) -> Result<&Layout> {
        let slot = &self.layouts[name];
        if slot.get().is_none() {
            // Not `get_or_init`: a thread that waits inside rayon takes other work, which could wait for
            // this very slot. Thanks to the waves, a cold bake never does this twice.
            _ = slot.set(self.lay_out(name));
        }
        slot.wait().as_ref().map_err(Error::clone)
    }
}
