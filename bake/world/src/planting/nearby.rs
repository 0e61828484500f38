//! What decides the plants of one region, and working them out.

use crate::LayerSettings;
use crate::batching::{Bedding, Poser, Tints};
use crate::catalog::Prototype;
use crate::layer::{BakeLayer, PlantSource};
use crate::paint::Canvas;
use crate::placed::Placements;
use crate::random::Purpose;
use crate::scatter::remove::{missed_note, remove};
use crate::scatter::{
    Amount, Edits, Occupancies, Occupancy, Poses, Rect, Scatter, ScatterInputs, Surroundings,
};
use crate::tiers::{REMOVED, Spot, TierLevels};
use bake_build::{Context, Result, Stored, pod};
use bake_bundle::cover::Region;
use bake_bundle::ground::Ground;
use bake_bundle::paint::WeightMap;
use bake_bundle::reader::Instance;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Serialize, Deserialize)]
pub struct Nearby {
    pub(super) rect: Rect,
    pub(super) ground: Rect,
    /// Each after those that it keeps clear of or near to, and the covers last.
    pub(super) layers: Vec<NearLayer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NearLayer {
    pub name: String,
    pub rule: Stored<Rule>,
    /// Where its plants have to be known.
    pub rect: Rect,
    pub is_cover: bool,
    pub source: NearSource,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum NearSource {
    Density(Box<Edits>),
    Listed(Vec<Stored<Cell>>),
}

/// What is the same of a layer all over the world.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rule {
    settings: LayerSettings,
    seed: u64,
    levels: TierLevels,
    prototypes: Vec<Prototype>,
    bedding: Bedding,
    /// None for a layer placed by hand.
    scatter: Option<ScatterInputs>,
}

/// The plants of one layer in one square of the world.
#[derive(Serialize, Deserialize)]
pub(super) struct Cell {
    #[serde(with = "pod")]
    pub places: Vec<DVec2>,
    /// For each place: its prototype, rank, level and heading. The rank of a plant placed by hand is its row here.
    #[serde(with = "pod")]
    pub marks: Vec<[u32; 4]>,
    pub placements: Placements,
}

/// What grows in a region.
pub struct Growth {
    /// By layer.
    pub plants: BTreeMap<String, Plants>,
    /// By cover, out to half a square of the terrain.
    pub outlines: BTreeMap<String, Region>,
    /// By cover, in one tier, unless it is bare.
    pub regions: BTreeMap<String, Region>,
    pub weights: Option<WeightMap>,
}

/// One layer's plants in a region.
pub struct Plants {
    pub levels: TierLevels,
    /// Those of the richest tier.
    pub spots: Vec<Spot>,
    pub prototypes: Vec<Prototype>,
    pub poser: Poser,
    pub tints: Option<Tints>,
    /// What the artist should know.
    pub note: Option<String>,
    rule: Arc<Rule>,
}

/// A layer's plants wherever they have to be known, with those that were removed.
struct Grown {
    rule: Arc<Rule>,
    spots: Vec<Spot>,
    placements: Placements,
    missed: Vec<DVec2>,
}

impl Rule {
    pub fn new(layer: &BakeLayer) -> Self {
        let scatter = match &layer.placement {
            // Its plants are listed, and how many there are elsewhere is nothing to a region.
            PlantSource::Scattered {
                inputs: inputs @ ScatterInputs { amount: Amount::Count(_), .. },
                ..
            } => Some(ScatterInputs { amount: Amount::Count(Vec::new()), ..inputs.clone() }),
            PlantSource::Scattered { inputs, .. } => Some(inputs.clone()),
            PlantSource::Placed(_) => None,
        };
        let levels = TierLevels { counts: Vec::new(), ..layer.levels.clone() };
        let settings = LayerSettings { exclude: Vec::new(), remove: Vec::new(), ..layer.settings.clone() };
        let (prototypes, bedding) = (layer.variants.clone(), layer.bedding.clone());
        Self { settings, seed: layer.seed, levels, prototypes, bedding, scatter }
    }

    fn scatter<'a>(&'a self, edits: &'a Edits) -> Scatter<'a> {
        let inputs = self.scatter.as_ref().expect("a layer with a density is scattered");
        Scatter {
            settings: &self.settings,
            inputs,
            edits,
            levels: &self.levels,
            random: Purpose::Scatter.of(self.seed),
        }
    }
}

impl Nearby {
    /// Where the ground decides something: under the plants, and where limits ask for it. It may be empty.
    pub fn ground(&self) -> Rect {
        self.ground
    }

    /// `grounds` is by tier, and empty on level ground. Each answers for [`Self::ground`].
    /// `paint` is given the layers' plants and the covers' outlines.
    pub fn growth(
        &self,
        context: &Context,
        grounds: &[Arc<Ground>],
        tier: usize,
        paint: impl FnOnce(&Occupancies, &BTreeMap<String, Region>) -> Result<Option<(Canvas, WeightMap)>>,
    ) -> Result<Growth> {
        let plants = |(layer, grown): (&NearLayer, Grown)| {
            let Grown { rule, mut spots, placements, mut missed } = grown;
            spots.retain(|spot| spot.level != REMOVED && self.rect.holds(spot.at));
            missed.retain(|&at| self.rect.holds(at));
            let poser = match rule.scatter {
                Some(_) => Poser::Scattered(Poses::new(&rule.settings), Purpose::Pose.of(rule.seed)),
                None => Poser::Placed(Arc::new(placements)),
            };
            let plants = Plants {
                levels: rule.levels.clone(),
                spots,
                prototypes: rule.prototypes.clone(),
                poser,
                tints: rule.settings.tint.as_ref().map(|tint| Tints::new(tint, Purpose::Tint.of(rule.seed))),
                note: missed_note(&layer.name, &missed),
                rule,
            };
            (layer.name.clone(), plants)
        };
        let (grown, others) = self.grow(context, grounds)?;
        let (mut rules, mut outlines) = (Vec::new(), BTreeMap::new());
        for cover in self.layers.iter().filter(|layer| layer.is_cover) {
            let (rule, NearSource::Density(edits)) = (context.load(cover.rule)?, &cover.source) else {
                continue;
            };
            outlines.insert(cover.name.clone(), rule.scatter(edits).outline(context, cover.rect)?);
            rules.push((&cover.name, rule, &**edits));
        }
        let weights = paint(&others, &outlines)?;
        let region = |(name, rule, edits): (&String, Arc<Rule>, _)| {
            let outline = &outlines[name];
            Some((
                name.clone(),
                rule.scatter(edits).region(outline, self.rect, (&others, tier), weights.as_ref())?,
            ))
        };
        let regions = rules.into_iter().filter_map(region).collect();
        let (plants, weights) =
            (self.layers.iter().zip(grown).map(plants).collect(), weights.map(|(_, map)| map));
        Ok(Growth { plants, outlines, regions, weights })
    }

    /// Where every layer's plants stand.
    pub(super) fn occupancies(&self, context: &Context, grounds: &[Arc<Ground>]) -> Result<Occupancies> {
        Ok(self.grow(context, grounds)?.1)
    }

    fn grow(&self, context: &Context, grounds: &[Arc<Ground>]) -> Result<(Vec<Grown>, Occupancies)> {
        let (mut all, mut others) = (Vec::new(), BTreeMap::new());
        for layer in self.layers.iter().filter(|layer| !layer.is_cover) {
            let grown =
                layer.grow(context, Surroundings { grounds, others: &others, tiers: &[], stations: None });
            let grown = grown.map_err(|error| error.item(format!("layer `{}`", layer.name)))?;
            others.insert(
                layer.name.clone(),
                Arc::new(Occupancy::new(grown.rule.levels.clone(), grown.spots.iter())),
            );
            all.push(grown);
        }
        Ok((all, others))
    }
}

/// Of one layer in one region. More would not fit in memory.
const MOST_PLANTS: usize = 50_000_000;

impl NearLayer {
    fn grow(&self, context: &Context, around: Surroundings) -> Result<Grown> {
        let rule = context.load(self.rule)?;
        let (mut spots, mut placements, mut missed) = (Vec::new(), Placements::default(), Vec::new());
        match &self.source {
            NearSource::Density(edits) => {
                let scatter = rule.scatter(edits);
                spots = scatter.spots(context, around, self.rect, MOST_PLANTS)?.concat();
                missed = remove(spots.iter_mut(), &scatter.removals());
            }
            NearSource::Listed(cells) => {
                for &cell in cells {
                    let cell = context.load(cell)?;
                    let first_row = placements.append(&cell.placements);
                    let inside = cell.places.iter().zip(&cell.marks).filter(|&(&at, _)| self.rect.holds(at));
                    spots.extend(inside.map(|(&at, &[prototype, rank, level, heading])| Spot {
                        at,
                        prototype,
                        rank: first_row + rank,
                        floor: 0,
                        level: level as u16,
                        heading: f32::from_bits(heading),
                    }));
                }
            }
        }
        Ok(Grown { rule, spots, placements, missed })
    }
}

impl Plants {
    pub fn of_tier(&self, tier: usize) -> impl Iterator<Item = &Spot> {
        self.spots.iter().filter(move |spot| spot.level <= self.levels.levels[tier])
    }

    pub fn instance(&self, spot: &Spot, ground: Option<&Ground>) -> Instance {
        self.poser.instance(spot, ground, &self.rule.bedding, self.tints.as_ref())
    }

    /// Which of `count` pictures a far tree shows.
    pub fn view(&self, spot: &Spot, count: usize) -> usize {
        Purpose::View.of(self.rule.seed).at(spot.at).below(count)
    }

    pub fn is_placed(&self) -> bool {
        matches!(self.poser, Poser::Placed(_))
    }
}
