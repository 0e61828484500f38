//! A layer's plants become its batches in every tier.

mod bedding;
mod copies;
pub mod groups;
mod merged;
mod models;
mod tint;

use crate::bounds::Body;
use crate::catalog::Prototype;
use crate::placed::Placements;
use crate::random::Random;
use crate::scatter::Poses;
use crate::tiers::{Spot, TierLevels};
use crate::{Batch, LayerSettings, TierBatches, limits};
use bake_build::{Context, Result, parallel};
use bake_bundle::VariantId;
use bake_bundle::ground::{Ground, Surface};
use bake_bundle::reader::Instance;
use bake_bundle::stream::Encoding;
use bake_bundle::wind::Wind;
use bake_plant::collider;
use bake_plant::library::{Billboard, VariantGeometry};
use bake_plant::mesh::BakedMesh;
pub use bedding::Bedding;
use copies::Copies;
use groups::Group;
use merged::FarTree;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;
pub use tint::Tints;

/// What turns and sizes a layer's plants.
pub enum Poser {
    Scattered(Poses, Random),
    Placed(Arc<Placements>),
}

impl Poser {
    /// Whether a plant's height is the ground's, and not its own.
    pub fn is_on_ground(&self, spot: &Spot) -> bool {
        match self {
            Self::Scattered(..) => true,
            Self::Placed(placements) => placements.is_on_ground(spot),
        }
    }

    /// `ground` is `None` where it is level.
    pub fn instance(
        &self,
        spot: &Spot,
        ground: Option<&Ground>,
        bedding: &Bedding,
        tints: Option<&Tints>,
    ) -> Instance {
        let surface = ground.map_or(Surface::default(), |ground| ground.surface(spot.at));
        let instance = match self {
            Self::Scattered(poses, random) => poses.instance(spot, surface, random.at(spot.at)),
            Self::Placed(placements) => placements.instance(spot, surface),
        };
        let instance = bedding.bed(instance, spot.prototype, ground.filter(|_| self.is_on_ground(spot)));
        Instance { tint: tints.map_or(instance.tint, |tints| tints.at(spot.at)), ..instance }
    }
}

pub struct Batcher<'a> {
    settings: &'a LayerSettings,
    prototypes: &'a [Prototype],
    /// For each prototype: its variant, and its mesh unless it is merged.
    variants: Vec<(&'a VariantGeometry, Option<Arc<BakedMesh>>)>,
    encoding: Encoding,
    wind: Option<Wind>,
}

impl<'a> Batcher<'a> {
    pub fn new(
        context: &Context,
        settings: &'a LayerSettings,
        prototypes: &'a [Prototype],
        geometry: &'a BTreeMap<VariantId, VariantGeometry>,
        encoding: Encoding,
        wind: Option<Wind>,
    ) -> Result<Self> {
        let load = |(id, variant): (_, &VariantGeometry)| {
            Ok((
                id,
                variant.mesh.filter(|_| !settings.billboards).map(|mesh| context.load(mesh)).transpose()?,
            ))
        };
        let meshes: BTreeMap<_, _> = geometry.par_iter().map(load).collect::<Result<_>>()?;
        static NOTHING: VariantGeometry = VariantGeometry { mesh: None, wind: Vec::new(), billboard: None };
        let variant = |prototype: &Prototype| match prototype.is_hidden {
            true => (&NOTHING, None),
            false => (&geometry[&prototype.variant], meshes[&prototype.variant].clone()),
        };
        let variants: Vec<_> = prototypes.iter().map(variant).collect();

        let reshaped = prototypes
            .iter()
            .zip(&variants)
            .filter_map(|(prototype, (_, mesh))| prototype.residual.and(mesh.as_ref()));
        let streams = reshaped.clone().flat_map(|mesh| mesh.draws()).flat_map(|draw| draw.geometry.streams());
        limits::check_reshaped(reshaped.count(), streams.map(|stream| stream.decoded_size() as u64).sum())?;
        Ok(Self { settings, prototypes, variants, encoding, wind })
    }

    /// The name of each prototype's batches. Far trees of one atlas share theirs.
    pub fn names(&self) -> Vec<String> {
        let name = |(index, prototype): (usize, &Prototype)| match prototype.residual {
            _ if prototype.merged => format!("{}/*", self.billboard(index).atlas),
            Some(_) => format!("{}~{index}", prototype.variant),
            None => prototype.variant.to_string(),
        };
        self.prototypes.iter().enumerate().map(name).collect()
    }

    /// Whether a prototype is plainly longer along Z than along X, as the panel of a fence may be.
    pub fn lies_along_z(&self, prototype: usize) -> bool {
        self.variants[prototype]
            .1
            .as_ref()
            .map(|mesh| mesh.extent())
            .is_some_and(|size| size.z > 1.5 * size.x)
    }

    /// `grounds` is by tier, and empty on level ground. The random streams are for tints and for views.
    pub fn batches(
        &self,
        groups: &[Group],
        levels: &TierLevels,
        grounds: &[Arc<Ground>],
        (poser, bedding): (&Poser, &Bedding),
        [tints, views]: [Random; 2],
    ) -> TierBatches {
        let copies = self.copies(groups, matches!(poser, Poser::Placed(_)));
        let tints = self.settings.tint.as_ref().map(|tint| Tints::new(tint, tints));
        // Tiers are often alike.
        let first_alike = |tier: usize| grounds.iter().position(|ground| Arc::ptr_eq(ground, &grounds[tier]));
        let keys: Vec<_> =
            (0..).zip(&levels.levels).map(|(tier, &level)| (level, first_alike(tier))).collect();
        parallel::map_distinct(&keys, |&(level, ground)| {
            let batches = |group: &Group| {
                let spots: Vec<&Spot> = group.spots.iter().filter(|spot| spot.level <= level).collect();
                let ground = ground.map(|tier| &*grounds[tier]);
                let instance = |spot: &&Spot| poser.instance(spot, ground, bedding, tints.as_ref());
                let instances = spots.par_iter().with_min_len(4096).map(instance).collect();
                match &copies[group.spots[0].prototype as usize] {
                    _ if spots.is_empty() || self.prototypes[spots[0].prototype as usize].is_hidden => {
                        Vec::new()
                    }
                    Some(copies) => self.of_meshes(&group.name, copies, instances),
                    None => vec![self.of_billboards(&group.name, &spots, instances, views)],
                }
            };
            groups.par_iter().flat_map_iter(batches).collect()
        })
    }

    fn of_meshes(&self, name: &str, copies: &Copies, instances: Vec<Instance>) -> Vec<Batch> {
        match self.encoding {
            Encoding::Meshopt => vec![copies.instanced(name, instances)],
            Encoding::Plain => {
                let single = |(i, instance)| copies.single(format!("{name}#{i}"), instance);
                instances.par_iter().enumerate().map(single).collect()
            }
        }
    }

    fn of_billboards(&self, name: &str, spots: &[&Spot], instances: Vec<Instance>, views: Random) -> Batch {
        let tree = |(spot, instance): (&&Spot, Instance)| {
            let billboard = self.billboard(spot.prototype as usize);
            FarTree {
                instance,
                billboard,
                view: &billboard.views[views.at(spot.at).below(billboard.views.len())],
            }
        };
        merged::merge(
            name,
            &Vec::from_iter(spots.iter().zip(instances).map(tree)),
            self.encoding,
            self.wind,
            &self.settings.thinned().extreme_growths(),
        )
    }

    /// For each prototype that is drawn as a mesh.
    fn copies(&self, groups: &[Group], is_placed: bool) -> Vec<Option<Copies<'a>>> {
        let mut counts = vec![0; self.prototypes.len()];
        groups.iter().for_each(|group| counts[group.spots[0].prototype as usize] += group.spots.len());
        let copies = |(index, Prototype { variant, residual, .. }): (usize, &'a Prototype)| {
            let (geometry, mesh) = (self.variants[index].0, self.variants[index].1.as_ref()?);
            let discs = mesh.colliders.iter().filter(|_| self.settings.colliders != Some(false));
            Some(Copies {
                variant,
                residual: *residual,
                body: Body::new(geometry, mesh, *residual, counts[index], self.wind),
                discs: discs.map(|&disc| residual.map_or(disc, |by| collider::reshape(disc, by))).collect(),
                wind: self.wind,
                growths: self.settings.thinned().extreme_growths(),
                exact: is_placed.then(|| mesh.size()),
            })
        };
        self.prototypes.par_iter().enumerate().map(copies).collect()
    }

    fn billboard(&self, prototype: usize) -> &'a Billboard {
        self.variants[prototype].0.billboard.as_ref().expect("only variants with a billboard are merged")
    }
}
