//! The plants of any region, from only what is near it.
//!
//! A layer with a density is worked out on the spot. Any other is listed once, in cells. [`Planting::near`] gathers
//! what a region needs into a value whose hash changes only with an edit that can reach it.

mod listed;
mod nearby;

pub use nearby::{Growth, Nearby, Plants};

use crate::layer::{BakeLayer, PlantSource};
use crate::paint::GroundLimit;
use crate::scatter::mask::{CutMask, MaskBlocks};
use crate::scatter::remove::missed_note;
use crate::scatter::{Amount, Edits, Rect};
use bake_build::{Action, Context, Error, Executor, Result, Stored};
use bake_bundle::cover::Shapes;
use glam::DVec2;
use listed::{Cells, ListLayer};
use nearby::{NearLayer, NearSource, Rule};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub struct Planting {
    /// Each after those that it keeps clear of or near to.
    layers: Vec<Layer>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

struct Layer {
    name: String,
    rule: Stored<Rule>,
    /// Holds all of its plants.
    extent: Rect,
    /// For a cover: how far beyond a region the colour of its ground looks.
    cover_margin: Option<f64>,
    /// How far from a pivot the ground decides how a plant is bedded.
    foot_reach: f64,
    source: Source,
}

enum Source {
    Density {
        /// Without the mask.
        edits: Box<Edits>,
        mask: Option<MaskBlocks>,
        on_ground: Option<Box<GroundLimit<MaskBlocks>>>,
        remove_reach: f64,
        limits_ground: bool,
        neighbours: Vec<(String, f64)>,
    },
    Listed(Cells),
}

/// Stores what all regions share, so that each names it by a hash.
#[derive(Serialize, Deserialize)]
struct KeepRule(Rule);

impl Action for KeepRule {
    const STAGE: &'static str = "rule";
    type Output = Stored<Rule>;

    fn run(&self, context: &Context) -> Result<Stored<Rule>> {
        context.put(self.0.clone())
    }
}

impl Planting {
    /// `waves` has every layer, each in a later wave than those that it keeps clear of or near to. `cell` is about
    /// how many metres wide the regions are.
    pub(crate) fn new(
        executor: &Executor,
        waves: Vec<Vec<(&String, BakeLayer)>>,
        covers: Vec<(&String, BakeLayer)>,
        cell: f64,
    ) -> Result<Self> {
        let mut planting = Self { layers: Vec::new(), notes: Vec::new() };
        for wave in waves {
            let prepare = |(name, layer): (&String, _)| {
                planting.prepare(executor, name, layer, cell).map_err(|error| error.key(&["layer", name]))
            };
            for (layer, missed) in Error::gather(wave.into_par_iter().map(prepare).collect::<Vec<_>>())? {
                planting.notes.extend(missed_note(&layer.name, &missed));
                planting.layers.push(layer);
            }
        }
        for (name, cover) in covers {
            let layer =
                planting.prepare(executor, name, cover, cell).map_err(|error| error.key(&["cover", name]))?.0;
            // Half a square of the terrain, or more.
            planting.layers.push(Layer { cover_margin: Some(cell / 32.0), ..layer });
        }
        Ok(planting)
    }

    /// Holds every plant.
    pub fn extent(&self) -> Rect {
        self.layers.iter().map(|layer| layer.extent).collect()
    }

    /// Rectangles that together hold every plant, and little else.
    pub fn regions(&self) -> Vec<Rect> {
        let of_layer = |layer: &Layer| match &layer.source {
            Source::Density { .. } => vec![layer.extent],
            Source::Listed(cells) => cells.rects().collect(),
        };
        self.layers.iter().flat_map(of_layer).collect()
    }

    /// The square metres of the cells that have plants of a layer. 0 if it has a density.
    pub fn listed_area(&self, name: &str) -> f64 {
        match self.layers.iter().find(|layer| layer.name == name).map(|layer| &layer.source) {
            Some(Source::Listed(cells)) => cells.rects().map(Rect::area).sum(),
            _ => 0.0,
        }
    }

    /// What decides the plants of `rect`, less its greatest edges. It may be endless. The layers of `further` are also
    /// known so many metres around it.
    pub fn near(&self, rect: Rect, further: &[(String, f64)]) -> Nearby {
        let further = further.iter().map(|(name, far)| (name.as_str(), rect.grown(*far)));
        self.gather(rect, self.layers.iter().map(|layer| (layer.name.as_str(), rect)).chain(further))
    }

    /// Also gives the points of `remove` that are known to have no plant.
    fn prepare(
        &self,
        executor: &Executor,
        name: &str,
        layer: BakeLayer,
        cell: f64,
    ) -> Result<(Layer, Vec<DVec2>)> {
        let rule = executor.run(name, KeepRule(Rule::new(&layer)))?;
        let neighbours: Vec<_> = layer.asks().map(|(name, far)| (name.clone(), far)).collect();
        let (mut extent, foot_reach) = (Rect::EMPTY, layer.bedding.most_reach);
        if let PlantSource::Scattered { inputs, .. } = &layer.placement {
            let edits = layer.edits(&executor.context())?;
            let hosts = self
                .layers
                .iter()
                .filter_map(|other| Some(other.extent.grown(layer.settings.keep_near.get(&other.name)?.0)));
            extent = inputs.area.bounds();
            if !layer.settings.keep_near.is_empty() || edits.near.is_some() {
                let near = edits.near.iter().flat_map(Shapes::lines);
                let near = near.map(|(line, reach)| Rect::from_iter(line).grown(reach));
                // Of whole cells, so that moving a path's far end seldom changes what a region is told.
                let [min, max] = near.collect::<Rect>().corners().map(|at| (at / cell).floor() * cell);
                extent = extent.intersection(hosts.chain([Rect { min, max: max + cell }]).collect());
            }
            if let Amount::Density(_) = inputs.amount {
                let cut = |picture: &_| CutMask {
                    picture: Clone::clone(picture),
                    canvas: inputs.area.canvas,
                    side: cell,
                };
                let source = Source::Density {
                    mask: edits.picture().map(|picture| executor.run(name, cut(picture))).transpose()?,
                    edits: Box::new(Edits { mask: None, ..edits }),
                    remove_reach: inputs.amount.remove_reach(),
                    limits_ground: layer.settings.limits_ground() || layer.on_ground.is_some(),
                    on_ground: layer.on_ground.clone().map(Box::new),
                    neighbours,
                };
                return Ok((
                    Layer { name: name.into(), rule, extent, cover_margin: None, foot_reach, source },
                    Vec::new(),
                ));
            }
        }
        let around =
            self.gather(extent, neighbours.iter().map(|(name, far)| (name.as_str(), extent.grown(*far))));
        let (cells, missed) = executor.run(name, ListLayer { layer, around, cell })?;
        Ok((
            Layer {
                name: name.into(),
                rule,
                extent: cells.extent,
                cover_margin: None,
                foot_reach,
                source: Source::Listed(cells),
            },
            missed,
        ))
    }

    /// `wanted` says where each layer's plants are asked for.
    fn gather<'a>(&'a self, rect: Rect, wanted: impl Iterator<Item = (&'a str, Rect)>) -> Nearby {
        // With each, whether another layer asks.
        let mut needs = BTreeMap::<&str, (Rect, bool)>::new();
        let mut layers = Vec::new();
        for (name, rect) in wanted {
            let need = needs.entry(name).or_insert((rect, false));
            need.0 = need.0.union(rect);
        }
        let mut ground = Rect::EMPTY;
        for layer in self.layers.iter().rev() {
            let Some(&(need, is_neighbour)) = needs.get(layer.name.as_str()) else { continue };
            let mut need = need.grown(layer.cover_margin.unwrap_or(0.0)).intersection(layer.extent);
            if need.is_empty() && !is_neighbour {
                continue;
            }
            let own = Some(need.intersection(rect)).filter(|own| !own.is_empty());
            ground = ground.union(own.map_or(Rect::EMPTY, |own| own.grown(layer.foot_reach)));
            let source = match &layer.source {
                _ if need.is_empty() => NearSource::Listed(Vec::new()),
                Source::Listed(cells) => NearSource::Listed(cells.under(need)),
                Source::Density { edits, mask, on_ground, remove_reach, limits_ground, neighbours } => {
                    // Whether a point takes a plant here hangs on all that are as near to it.
                    let remove = edits.removing_from(need, *remove_reach);
                    let around = Rect::from_iter(remove.iter().copied()).grown(*remove_reach);
                    need = need.union(around).intersection(layer.extent);
                    let asked = if layer.cover_margin.is_some() { need.intersection(rect) } else { need };
                    for (name, distance) in neighbours {
                        let other = needs.entry(name).or_insert((Rect::EMPTY, true));
                        *other = (other.0.union(asked.grown(*distance)), true);
                    }
                    if *limits_ground {
                        ground = ground.union(need);
                    }
                    let mask = mask.as_ref().map(|mask| mask.under(need));
                    let on_ground = on_ground.as_ref().map(|limit| limit.within(need));
                    let near = edits.near.as_ref().map(|near| near.within(need));
                    NearSource::Density(Box::new(Edits {
                        exclusions: edits.exclusions.within(need),
                        near,
                        remove,
                        mask,
                        on_ground,
                    }))
                }
            };
            let rect = if need.is_empty() { Rect::EMPTY } else { need };
            layers.push(NearLayer {
                name: layer.name.clone(),
                rule: layer.rule,
                rect,
                is_cover: layer.cover_margin.is_some(),
                source,
            });
        }
        layers.reverse();
        Nearby { rect, ground, layers }
    }
}
