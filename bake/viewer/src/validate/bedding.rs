//! No plant's foot hangs over the ground.

use super::report::Findings;
use crate::Result;
use bake_bundle::World;
use bake_bundle::foot::Foot;
use bake_bundle::ground::Ground;
use bake_bundle::reader::{BatchKind, Instance};
use bake_bundle::tiles::plants::Record;
use bake_bundle::tiles::{Directory, Entry, Rect, TileGround};
use glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// What rounding may leave: metres for the pivot and the ground, and a share of the foot's reach for its rotation.
const SLACK: f64 = 0.01;
const TURN_SLACK: f64 = 0.03;

#[derive(Default)]
struct Survey {
    examined: usize,
    /// By batch: each plant that floats, by its place and its gap.
    floating: Vec<(usize, DVec2, f64)>,
}

struct Surveyor<'a> {
    world: &'a World,
    /// By batch: the foot of its variant, and that one's reach.
    feet: Vec<Option<(&'a Foot, f32)>>,
}

pub fn check(found: &mut Findings, world: &World) -> Result<()> {
    let (index, batches) = (&world.bundle.index, &world.scene.batches);
    let foot = |batch: &bake_bundle::reader::Batch| {
        // A mirrored or sheared copy has another foot than its variant.
        let is_reshaped =
            batch.name.rsplit(&batch.extras.variant).next().is_some_and(|end| end.starts_with('~'));
        let foot = &index.variants.get(&batch.extras.variant)?.foot;
        (batch.kind == BatchKind::Meshes && !is_reshaped && !foot.is_empty()).then(|| (foot, foot.reach()))
    };
    let surveyor = Surveyor { world, feet: batches.iter().map(foot).collect() };
    let Survey { examined, floating } = match (&world.directory, &world.scene.ground) {
        (Some(directory), _) if directory.grid.terrain.is_some() => {
            surveyor.below(directory, directory.roots().iter().collect(), &[])?
        }
        (None, Some(ground)) => surveyor.whole(ground),
        _ => Survey::default(),
    };
    found.examined(examined);

    let mut layers = BTreeMap::<_, Vec<_>>::new();
    floating.iter().for_each(|plant| layers.entry(&batches[plant.0].extras.layer).or_default().push(plant));
    for (layer, plants) in layers {
        let Some(&&(batch, at, gap)) = plants.iter().max_by(|a, b| a.2.total_cmp(&b.2)) else { continue };
        let (node, count) = (Some(&*batches[batch].name), plants.len());
        let cause =
            format!("{count} of the plants of layer `{layer}` float, the one at {at:.2} by {gap:.2} m");
        match index.layers.get(layer).and_then(|layer| layer.given_heights) {
            Some(given) if count <= given as usize => {
                found.warning(node, cause, "in a table, an empty height beds a plant")
            }
            _ => found.fault(node, cause),
        }
    }
    Ok(())
}

impl Surveyor<'_> {
    fn whole(&self, ground: &Ground) -> Survey {
        let mut survey = Survey::default();
        for (index, batch) in
            self.world.scene.batches.iter().enumerate().filter(|(i, _)| !self.world.is_model(*i))
        {
            batch.instances.iter().for_each(|instance| self.add(&mut survey, index, instance, ground));
        }
        survey
    }

    /// `inherited` are the plants that the ancestors of `entries` store, each with its batch.
    fn below(
        &self,
        directory: &Directory,
        entries: Vec<&Entry>,
        inherited: &[(usize, Record)],
    ) -> Result<Survey> {
        let of_tile = |entry: &Entry| {
            let (rect, stored) = (
                directory.grid.rect(entry.id()),
                directory.read(&self.world.bundle, entry, &Default::default())?,
            );
            let own = stored
                .plants
                .iter()
                .flat_map(|(&batch, records)| records.iter().map(move |&one| (batch, one)));
            let plants: Vec<_> =
                inherited.iter().copied().filter(|(_, one)| rect.holds(one.at())).chain(own).collect();
            match stored.ground.as_ref().and_then(TileGround::window) {
                Some(ground) => self.finest(&plants, rect, &ground),
                None => self.below(directory, directory.children(entry.id()).collect(), &plants),
            }
        };
        let surveys: Vec<_> = entries.into_par_iter().map(of_tile).collect::<Result<_>>()?;
        let examined = surveys.iter().map(|survey| survey.examined).sum();
        Ok(Survey { examined, floating: surveys.into_iter().flat_map(|survey| survey.floating).collect() })
    }

    /// `own` is the tile's ground, which goes on for two squares beyond `rect`.
    fn finest(&self, plants: &[(usize, Record)], rect: Rect, own: &Ground) -> Result<Survey> {
        let reach = |(batch, one): &(usize, Record)| {
            self.feet[*batch].map_or(0.0, |(_, reach)| reach * one.scale().max_element())
        };
        let reach = f64::from(plants.iter().map(reach).fold(0.0, f32::max));
        let is_enough = reach <= 2.0 * (own.rect().size() / own.squares().as_dvec2()).min_element();
        let wider = if is_enough { None } else { self.world.ground(rect.grown(reach))? };
        let (ground, mut survey) = (wider.as_deref().unwrap_or(own), Survey::default());
        for (batch, one) in plants {
            self.add(&mut survey, *batch, &one.instance(ground.surface(one.at()).height), ground);
        }
        Ok(survey)
    }

    fn add(&self, survey: &mut Survey, batch: usize, instance: &Instance, ground: &Ground) {
        let at = instance.pivot.xz();
        let Some((foot, reach)) = self.feet[batch].filter(|_| ground.rect().holds(at)) else { return };
        let reach = f64::from(reach * instance.scale.max_element());
        let gap = foot.gap(instance, reach, ground);
        survey.examined += 1;
        survey.floating.extend((gap > SLACK + TURN_SLACK * reach).then_some((batch, at, gap)));
    }
}
