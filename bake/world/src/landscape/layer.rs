//! One layer, from its checked settings to its batches in every tier.

use super::bounds::Body;
use super::copies::{Copies, Instance};
use super::groups::{self, Group, Layout};
use super::merged::{self, Tree};
use super::random::Random;
use super::tiers::{Ladder, Spot};
use super::tint::Tints;
use super::{Batch, LayerSettings};
use crate::placed::Placements;
use crate::scatter::Scatter;
use crate::terrain::Grounds;
use bake_build::Result;
use bake_bundle::ground::{Ground, Surface};
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_plant::collider;
use bake_plant::shape::{Billboard, Shape};
use glam::Mat3;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// 32-bit floats keep the millimetre over this many metres.
const EXACT_SPAN: f64 = 32_000.0;

/// What a spot shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Model {
    pub variant: String,
    /// See [`super::Content::Copies`].
    pub residual: Option<Mat3>,
    /// Whether it is drawn as a far billboard only.
    pub merged: bool,
}

/// A layer whose settings have been checked.
#[derive(Clone)]
pub struct LayerPlan {
    pub settings: LayerSettings,
    /// From the manifest's seed, the layer's own and its name.
    pub random: Random,
    pub models: Vec<Model>,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Scattered(Box<Scatter>),
    Placed(Placements),
}

/// What every layer is built with.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub encoding: Encoding,
    pub wind: Option<Wind>,
    pub tiers: &'a [String],
    pub grounds: &'a Grounds,
    pub shapes: &'a BTreeMap<String, Shape>,
}

/// The uses of a layer's random stream.
enum Stream {
    Scatter,
    Pose,
    Tint,
    View,
}

impl LayerPlan {
    /// The layers that this one keeps clear of or near to.
    pub fn neighbours(&self) -> impl Iterator<Item = &String> {
        self.settings.keep_clear.keys().chain(self.settings.keep_near.keys())
    }

    /// The name of each model's batches. Far trees of one atlas share theirs.
    pub fn batch_names(&self, world: World) -> Vec<String> {
        let name = |(index, model): (usize, &Model)| match model.residual {
            _ if model.merged => format!("{}/*", billboard(model, world).atlas),
            Some(_) => format!("{}~{index}", model.variant),
            None => model.variant.clone(),
        };
        self.models.iter().enumerate().map(name).collect()
    }

    /// Decides where the plants stand, which tiers have them and which batches they are in.
    pub fn lay_out(&self, world: World, neighbours: &BTreeMap<&str, &Layout>) -> Result<Layout> {
        let mut cell_size = self.settings.cell_size.map(|size| size.0);
        let (spots, ladder) = match &self.source {
            Source::Scattered(scatter) => {
                let random = self.stream(Stream::Scatter);
                (scatter.spots(&self.settings, random, world, neighbours)?, scatter.ladder.clone())
            }
            Source::Placed(placements) => {
                let spots = placements.spots();
                let [least, most] = groups::extent(&spots);
                if (most - least).max_element() > EXACT_SPAN {
                    cell_size = Some(cell_size.map_or(EXACT_SPAN, |size| size.min(EXACT_SPAN)));
                }
                let ladder = Ladder::new(&vec![spots.len(); world.tiers.len()]);
                (vec![spots], ladder)
            }
        };
        Ok(groups::group(spots, ladder, &self.models, &self.batch_names(world), cell_size))
    }

    /// The batches of each tier.
    pub fn batches(&self, layout: &Layout, world: World) -> Vec<Vec<Batch>> {
        let copies = self.copies(layout, world);
        let grid = |tier| if self.stands_on_ground() { world.grounds.grid_of(tier) } else { None };
        let keys: Vec<_> =
            (0..).zip(&layout.ladder.levels).map(|(tier, &level)| (level, grid(tier))).collect();
        super::map_distinct(&keys, |&(level, grid)| {
            let ground = grid.map(|grid| world.grounds.ground(grid));
            let batches = |group: &Group| {
                let spots: Vec<&Spot> = group.spots.iter().filter(|spot| spot.level <= level).collect();
                let copies = copies[group.spots[0].model as usize].as_ref();
                self.group_batches(&group.name, &spots, copies, ground, world)
            };
            layout.groups.par_iter().flat_map_iter(batches).collect()
        })
    }

    pub fn stands_on_ground(&self) -> bool {
        match &self.source {
            Source::Scattered(_) => true,
            Source::Placed(placements) => placements.any_on_ground(),
        }
    }

    fn group_batches(
        &self,
        name: &str,
        spots: &[&Spot],
        copies: Option<&Copies>,
        ground: Option<&Ground>,
        world: World,
    ) -> Vec<Batch> {
        if spots.is_empty() {
            return Vec::new();
        }
        let instances = self.instances(spots, ground);
        let Some(copies) = copies else {
            let billboards: Vec<_> =
                self.models.iter().map(|m| m.merged.then(|| billboard(m, world))).collect();
            let tree = |(spot, instance): (&&Spot, Instance)| {
                let billboard = billboards[spot.model as usize]?;
                let view = self.stream(Stream::View).at(spot.at).below(billboard.views.len());
                Some(Tree { instance, billboard, view: &billboard.views[view] })
            };
            let trees: Vec<_> = spots.iter().zip(instances).filter_map(tree).collect();
            return vec![merged::merge(name, &trees, world.encoding, world.wind)];
        };
        match world.encoding {
            Encoding::Meshopt => vec![copies.instanced(name, instances)],
            Encoding::Plain => {
                let single = |(i, instance)| copies.single(format!("{name}#{i}"), instance);
                instances.par_iter().enumerate().map(single).collect()
            }
        }
    }

    fn instances(&self, spots: &[&Spot], ground: Option<&Ground>) -> Vec<Instance> {
        let tints = self.settings.tint.as_ref().map(|tint| Tints::new(tint, self.stream(Stream::Tint)));
        let poses = self.stream(Stream::Pose);
        let instance = |spot: &&Spot| {
            let surface = ground.map_or(Surface::default(), |ground| ground.surface(spot.at));
            let instance = match &self.source {
                Source::Scattered(scatter) => scatter.poses.instance(spot.at, surface, poses.at(spot.at)),
                Source::Placed(placements) => placements.instance(spot, surface),
            };
            Instance { tint: tints.as_ref().map_or(instance.tint, |tints| tints.at(spot.at)), ..instance }
        };
        spots.par_iter().with_min_len(4096).map(instance).collect()
    }

    /// For each model that is drawn as a mesh.
    fn copies<'a>(&'a self, layout: &Layout, world: World) -> Vec<Option<Copies<'a>>> {
        let mut counts = vec![0; self.models.len()];
        layout.groups.iter().for_each(|group| counts[group.spots[0].model as usize] += group.spots.len());
        let copies = |(model, count): (&'a Model, usize)| {
            let shape = &world.shapes[&model.variant];
            let discs = shape.colliders.iter().filter(|_| self.settings.colliders != Some(false));
            (!model.merged).then(|| Copies {
                variant: &model.variant,
                residual: model.residual,
                body: Body::new(shape, model.residual, count),
                discs: discs
                    .map(|&disc| model.residual.map_or(disc, |by| collider::reshape(disc, by)))
                    .collect(),
                wind: world.wind,
                exact: matches!(self.source, Source::Placed(_)).then(|| shape.size()),
            })
        };
        self.models.par_iter().zip(counts).map(copies).collect()
    }

    fn stream(&self, stream: Stream) -> Random {
        self.random.fork(stream as u64)
    }
}

fn billboard<'a>(model: &Model, world: World<'a>) -> &'a Billboard {
    world.shapes[&model.variant].billboard.as_ref().expect("only variants with a billboard are merged")
}
