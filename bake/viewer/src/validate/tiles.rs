//! Every tile of a world decodes, meets its neighbours and its parent, and holds the plants that it should.

use super::report::Findings;
use bake_bundle::World;
use bake_bundle::collider::Collider;
use bake_bundle::index::Counts;
use bake_bundle::paint;
use bake_bundle::reader::Error;
use bake_bundle::streaming::{GroundUpload, Tile};
use bake_bundle::tiles::{Directory, Entry, GROUND, StoredTile, TileId, plants};
use glam::{Quat, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// One cause is mostly behind many faults, and the first few tell it.
const MOST_FAULTS: usize = 20;

/// What was found in some tiles.
#[derive(Default)]
struct Survey {
    /// By model: its `instances`, `colliders` and `download_bytes`.
    counts: BTreeMap<usize, Counts>,
    /// The heights along each tile's least X, greatest X, least Z and greatest Z.
    edges: BTreeMap<TileId, [bake_bundle::Hash; 4]>,
    faults: Vec<Error>,
}

/// Returns each model's `instances`, `colliders` and `download_bytes`, if all tiles are sound.
pub fn check(found: &mut Findings, world: &World, directory: &Directory) -> Option<BTreeMap<usize, Counts>> {
    found.examined(directory.tiles.len());
    let mut survey = below(world, directory, directory.roots().iter().collect(), None);
    for (&tile, edges) in &survey.edges {
        let beside = [(TileId { x: tile.x + 1, ..tile }, 0), (TileId { z: tile.z + 1, ..tile }, 2)];
        for (other, side) in beside {
            if survey.edges.get(&other).is_some_and(|theirs| theirs[side] != edges[side + 1]) {
                let cause = format!("its ground does not meet that of tile {other}");
                survey.faults.extend(directory.entry(tile).map(|entry| entry.error(&world.bundle, cause)));
            }
        }
    }
    survey.faults.iter().take(MOST_FAULTS).for_each(|error| found.error(error.clone()));
    if survey.faults.len() > MOST_FAULTS {
        found.fault(None, format!("and {} more faults in tiles", survey.faults.len() - MOST_FAULTS));
    }
    survey.faults.is_empty().then_some(survey.counts)
}

fn below(world: &World, directory: &Directory, entries: Vec<&Entry>, parent: Option<&Tile>) -> Survey {
    let of_tile = |entry: &Entry| {
        let stored = match directory.read(&world.bundle, entry, &Default::default()) {
            Ok(stored) => stored,
            Err(error) => return Survey { faults: vec![error], ..Survey::default() },
        };
        let mut survey = Survey { counts: count(world, &stored), ..Survey::default() };
        let misplaced = misplaced(world, directory, entry, &stored, parent.is_some());
        let (tile, GroundUpload { vertices, .. }) = Tile::new(&directory.grid, entry, stored, parent);
        if let Some(terrain) = directory.grid.terrain.as_ref().filter(|_| !vertices.is_empty()) {
            let side = terrain.tile_squares as usize + 1;
            let edge = |(first, step): (usize, usize)| {
                let heights = vertices[first..].iter().step_by(step).take(side);
                bake_bundle::Hash::of_parts(heights.map(|vertex| vertex.position.y.to_le_bytes()))
            };
            survey
                .edges
                .insert(entry.id(), [(0, side), (side - 1, side), (0, 1), (side * (side - 1), 1)].map(edge));
        }
        let drawn = tile.plants.instances.len();
        let miscounted = (drawn != entry.plants as usize)
            .then(|| format!("it draws {drawn} plants, and is listed with {}", entry.plants));
        let causes =
            misplaced.into_iter().chain(miscounted).chain(parent.and_then(|parent| unlike(&tile, parent)));
        survey.faults.extend(causes.map(|cause| entry.error(&world.bundle, cause)));
        survey.merged(below(world, directory, directory.children(entry.id()).collect(), Some(&tile)))
    };
    entries.into_par_iter().map(of_tile).reduce(Survey::default, Survey::merged)
}

fn count(world: &World, stored: &StoredTile) -> BTreeMap<usize, Counts> {
    let of_model = |(model, bytes): (usize, usize)| {
        let (records, discs) = (&stored.plants[&model], &world.scene.batches[model].extras.colliders);
        let standing = |disc| {
            records.iter().filter_map(move |one| Collider::of(disc, Vec3::ZERO, Quat::IDENTITY, one.scale()))
        };
        let [instances, colliders, download_bytes] =
            [records.len(), discs.iter().flat_map(standing).count(), bytes].map(|count| count as u64);
        (model, Counts { instances, colliders, download_bytes, ..Counts::default() })
    };
    let bytes = [GROUND, paint::SECTION].map(|name| stored.sections.get(name).len() as u64);
    let ground = Counts { download_bytes: bytes.iter().sum(), ..Counts::default() };
    let ground = stored.ground.as_ref().map(|_| (0, ground));
    plants::encode(stored.plants.clone()).1.into_iter().map(of_model).chain(ground).collect()
}

/// A plant outside its tile would be culled or lost, and one that its parent lacks would pop up.
fn misplaced(
    world: &World,
    directory: &Directory,
    entry: &Entry,
    stored: &StoredTile,
    has_parent: bool,
) -> Option<String> {
    let (rect, range) = (directory.grid.rect(entry.id()).grown(1e-3), directory.grid.range_of(entry.level));
    stored.plants.iter().find_map(|(&index, records)| {
        let (model, batch) = (directory.models[index], &world.scene.batches[index]);
        let limits = model
            .max_distances(&world.bundle.index.layers.get(&batch.extras.layer).cloned().unwrap_or_default());
        records.iter().find_map(|record| {
            let cause = match () {
                () if !rect.contains(record.at()) => "is outside it",
                () if has_parent && limits[record.rank() as usize] > range => {
                    "is drawn further away than it is"
                }
                () if record.scale().max_element() > model.max_scale => {
                    "is larger than its model's `max_scale`"
                }
                () => return None,
            };
            Some(format!("the `{}` at {:.2} {cause}", batch.name, record.at()))
        })
    })
}

/// What a tile turns into must be what its parent draws.
fn unlike(tile: &Tile, parent: &Tile) -> Option<String> {
    let (ours, theirs) = (tile.ground.as_ref()?, parent.ground.as_ref()?);
    let theirs: std::collections::HashMap<_, _> = theirs.samples().collect();
    let differs =
        ours.samples().find(|(corner, height)| theirs.get(corner).is_some_and(|other| other != height));
    differs.map(|(corner, _)| format!("its ground is not its parent's at corner {corner}"))
}

impl Survey {
    fn merged(mut self, mut other: Self) -> Self {
        for (model, theirs) in other.counts {
            let ours = self.counts.entry(model).or_default();
            ours.instances += theirs.instances;
            ours.colliders += theirs.colliders;
            ours.download_bytes += theirs.download_bytes;
        }
        self.edges.extend(other.edges);
        self.faults.append(&mut other.faults);
        self
    }
}
