//! The action that makes one tile. It keeps the plants that no coarser tile draws, and passes the others up.

use super::stains::Weights;
use crate::paint::{Rules, Shading, tiles as painted};
use crate::planting::{Growth, Nearby};
use crate::random::Random;
use crate::terrain::{Blocks, Stain};
use bake_build::staging::{self, Digest};
use bake_build::{Action, Blob, Context, Error, Result, Stored};
use bake_bundle::Aabb;
use bake_bundle::cover::SECTION;
use bake_bundle::ground::Ground;
use bake_bundle::paint::{self, WeightMap};
use bake_bundle::reader::Instance;
use bake_bundle::tiles::plants::{self, Lists, MAX_PLANTS, Record};
use bake_bundle::tiles::{Entry, GROUND, Grid, PLANTS, Sections, TileGround, TileId};
use bytes::Bytes;
use glam::{DVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// What all tiles of a tier have in common. Meshes are no part of it, so that editing one bakes no tile again.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub tier: usize,
    pub grid: Grid,
    /// By layer and prototype: its models, of which there are several for a far tree with several pictures.
    pub models: BTreeMap<String, Vec<Range<usize>>>,
    /// By model and rank: the level of the tile that stores such a plant.
    pub levels: Vec<Vec<u32>>,
    /// The covers that colour the ground, in their order in the palette, which here lacks them.
    pub stains: Vec<(String, Stain)>,
    /// If the terrain is painted.
    pub shading: Option<Shading>,
}

#[derive(Serialize, Deserialize)]
pub struct BakeTile {
    pub layout: Stored<Layout>,
    pub tile: TileId,
    pub ground: Option<Blob>,
    pub plants: TilePlants,
}

#[derive(Serialize, Deserialize)]
pub enum TilePlants {
    /// `heights` is by tier, and empty without a terrain.
    Placed {
        nearby: Nearby,
        heights: Vec<Blocks>,
        rules: Option<Rules>,
    },
    Risen(Vec<Stored<Rising>>),
}

#[derive(Serialize, Deserialize)]
pub struct BakedTile {
    pub file: Digest,
    pub crc32: u32,
    /// Its own, and those that rise.
    pub plants: u32,
    pub rising: Stored<Rising>,
}

/// What a tile passes to its parent.
#[derive(Serialize, Deserialize)]
pub struct Rising {
    /// As a tile's section.
    plants: Bytes,
    /// By model, of the tile and all under it.
    pub tallies: BTreeMap<usize, Tally>,
    stains: Option<Weights>,
    /// The tile, and the section of its weight map.
    pub weights: Option<(TileId, Bytes)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// How many plants have each scale in height, by its bits. That decides which have colliders.
    pub heights: BTreeMap<u32, u64>,
    pub max_scale: f32,
    pub pivots: Option<Aabb<Vec3>>,
    pub bytes: u64,
}

impl Action for BakeTile {
    const STAGE: &'static str = "tile";
    /// No tile if it would be empty, and what the artist should know.
    type Output = (Option<BakedTile>, Vec<String>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let (layout, mut contents) = (context.load(self.layout)?, Contents::default());
        let ground = self.ground.map(|section| context.read(section)).transpose()?.unwrap_or_default();
        match &self.plants {
            TilePlants::Placed { nearby, heights, rules } => {
                self.place(
                    context,
                    &layout,
                    (nearby, rules),
                    &windows(context, heights)?,
                    &ground,
                    &mut contents,
                )?;
            }
            TilePlants::Risen(children) => {
                let children =
                    children.iter().map(|&child| context.load(child)).collect::<Result<Vec<_>>>()?;
                children.iter().try_for_each(|child| contents.add_risen(child, &layout))?;
                let stains = Vec::from_iter(children.iter().filter_map(|child| child.stains.as_ref()));
                let terrain = layout.grid.terrain.as_ref().filter(|_| !stains.is_empty());
                contents.stains = terrain.map(|terrain| Weights::of_parent(terrain, self.tile, &stains));
                let painted = layout
                    .grid
                    .terrain
                    .as_ref()
                    .and_then(|terrain| terrain.weights)
                    .filter(|_| self.ground.is_some());
                contents.weights = painted.map(|layout| painted::of_parent(layout, &children)).transpose()?;
            }
        }
        let Contents { lists, mut tallies, mut sections, stains, weights: painted, notes } = contents;
        let count: usize = lists.values().map(Vec::len).sum();
        if count > MAX_PLANTS {
            return Err(Error::new(format!("it has {count} plants, and the limit is {MAX_PLANTS}"))
                .hint("lower `tile_size`, or grow the smallest plants as `[cover]`")
                .key(&["output", "tile_size"]));
        }
        if tallies.is_empty() && ground.is_empty() && sections.0.is_empty() && self.tile.level == 0 {
            return Ok((None, notes));
        }
        let (mut own, mut rising) = (Lists::new(), Lists::new());
        for (model, records) in lists {
            let stays = |record: &Record| layout.levels[model][record.rank() as usize] <= self.tile.level;
            let (staying, leaving) = records.into_iter().partition(stays);
            own.insert(model, staying);
            rising.insert(model, leaving);
        }
        let (section, sizes) = plants::encode(own);
        sizes.into_iter().for_each(|(model, bytes)| tallies.entry(model).or_default().bytes += bytes as u64);
        let weights =
            stains.iter().zip(&layout.grid.terrain).flat_map(|(stains, terrain)| stains.encode(terrain));
        let ground: Vec<u8> = ground.into_iter().chain(weights).collect();
        let painted = painted.map(|weights| Bytes::from(weights.encode()));
        sections.0.extend(painted.iter().map(|section| (paint::SECTION.into(), section.to_vec())));
        if !ground.is_empty() {
            tallies.entry(0).or_default().bytes += (ground.len() + sections.get(paint::SECTION).len()) as u64;
        }
        sections.0.extend([(GROUND.into(), ground), (PLANTS.into(), section)]);
        let file = sections.encode();
        let (crc32, sha256) = (Entry::checksum(&file), staging::sha256(&file));
        let tile = BakedTile {
            file: Digest { blob: context.put_bytes(file.into())?, sha256 },
            crc32,
            plants: count as u32,
            rising: context.put(Rising {
                plants: plants::encode(rising).0.into(),
                tallies,
                stains,
                weights: painted.map(|section| (self.tile, section)),
            })?,
        };
        Ok((Some(tile), notes))
    }
}

#[derive(Default)]
struct Contents {
    lists: Lists,
    tallies: BTreeMap<usize, Tally>,
    sections: Sections,
    stains: Option<Weights>,
    weights: Option<WeightMap>,
    notes: Vec<String>,
}

impl BakeTile {
    /// `section` is the tile's own ground, and `grounds` the exact one of each tier.
    fn place(
        &self,
        context: &Context,
        Layout { tier, grid, models, stains, shading, .. }: &Layout,
        (nearby, rules): (&Nearby, &Option<Rules>),
        grounds: &[Arc<Ground>],
        section: &[u8],
        contents: &mut Contents,
    ) -> Result<()> {
        let terrain = grid.terrain.as_ref().filter(|_| self.ground.is_some());
        let drawn = terrain.map(|terrain| TileGround::decode(section, terrain, self.tile)).transpose()?;
        let Growth { plants, outlines, regions, weights } =
            nearby.growth(context, grounds, *tier, |others, outlines| {
                let canvas =
                    terrain.and_then(|terrain| Some(painted::canvas(terrain, terrain.weights?, self.tile)));
                let Some(((canvas, rules), shading)) = canvas.zip(rules.as_ref()).zip(shading.as_ref())
                else {
                    return Ok(None);
                };
                Ok(Some((
                    canvas,
                    shading.paint(context, (rules, canvas), grounds, others, |name| outlines.get(name))?,
                )))
            })?;
        contents.weights = weights;
        contents.stains = terrain.filter(|_| !stains.is_empty()).map(|terrain| {
            let (squares, corners) = ((terrain.size, terrain.squares), Weights::corners(terrain, self.tile));
            let weigh = |(name, stain): &(String, Stain)| {
                outlines
                    .get(name)
                    .map_or(Vec::new(), |outline| stain.weights(outline, &grounds[*tier], squares, corners))
            };
            Weights::new(terrain, self.tile, stains.iter().map(weigh))
        });
        contents
            .sections
            .0
            .extend(regions.iter().map(|(name, region)| (format!("{SECTION}{name}"), region.encode())));
        for (name, layer) in plants {
            for spot in layer.of_tier(*tier) {
                let (ground, models) =
                    (grounds.get(*tier).map(Arc::as_ref), &models[&name][spot.prototype as usize]);
                if models.is_empty() {
                    continue;
                }
                let instance = layer.instance(spot, ground);
                let model = models.start + if models.len() > 1 { layer.view(spot, models.len()) } else { 0 };
                // What stands on the exact ground stands on the tile's, and anything else keeps its own height.
                let is_on_terrain = terrain.is_some_and(|terrain| terrain.rect().holds(spot.at));
                let lift = instance.pivot.y
                    - match (ground, &drawn) {
                        (Some(exact), _) if is_on_terrain && layer.poser.is_on_ground(spot) => {
                            exact.surface(spot.at).height
                        }
                        (_, Some(drawn)) => drawn.heights_at(spot.at)[0].into(),
                        (_, None) => 0.0,
                    };
                let stored = Instance { pivot: instance.pivot.with_y(lift), ..instance };
                let record = Record::new(&stored, rank(instance.pivot.xz()), layer.is_placed());
                contents.tallies.entry(model).or_default().add(instance.pivot.as_vec3(), record.scale());
                contents.lists.entry(model).or_default().push(record);
            }
            contents.notes.extend(layer.note);
        }
        Ok(())
    }
}

impl Contents {
    fn add_risen(&mut self, child: &Rising, layout: &Layout) -> Result<()> {
        for (model, mut records) in plants::decode(&child.plants, 0..layout.levels.len(), MAX_PLANTS)? {
            self.lists.entry(model).or_default().append(&mut records);
        }
        child.tallies.iter().for_each(|(&model, tally)| self.tallies.entry(model).or_default().merge(tally));
        Ok(())
    }
}

impl Tally {
    pub fn merge(&mut self, other: &Self) {
        other.heights.iter().for_each(|(&height, count)| *self.heights.entry(height).or_default() += count);
        self.pivots = self.pivots.into_iter().chain(other.pivots).reduce(Aabb::<Vec3>::union);
        (self.max_scale, self.bytes) = (self.max_scale.max(other.max_scale), self.bytes + other.bytes);
    }

    fn add(&mut self, pivot: Vec3, scale: Vec3) {
        *self.heights.entry(scale.y.to_bits()).or_default() += 1;
        let own = Aabb { min: pivot, max: pivot };
        self.pivots = Some(self.pivots.map_or(own, |pivots| pivots.union(own)));
        self.max_scale = self.max_scale.max(scale.max_element());
    }
}

/// Half of all plants have rank 0, a quarter rank 1, and so on. It follows from the place alone, so no edit moves it.
fn rank(at: DVec2) -> u32 {
    Random(0).at(at).bits().trailing_zeros()
}

/// Tiers of one resolution share theirs.
fn windows(context: &Context, heights: &[Blocks]) -> Result<Vec<Arc<Ground>>> {
    let mut grounds: Vec<Arc<Ground>> = Vec::new();
    for (tier, blocks) in heights.iter().enumerate() {
        let same =
            heights[..tier].iter().position(|other| other == blocks).map(|other| grounds[other].clone());
        grounds.push(same.map_or_else(|| blocks.ground(context).map(Arc::new), Ok)?);
    }
    Ok(grounds)
}
