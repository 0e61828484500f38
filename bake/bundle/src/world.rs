//! One tier, tiled or not: its meshes, and its plants, colliders and ground by region.
//!
//! ```no_run
//! use bake_bundle::tiles::Rect;
//! use bake_bundle::{Bundle, World};
//! use glam::dvec2;
//!
//! let bundle = Bundle::open("out/world")?;
//! let world = World::open(&bundle, bundle.tier(None)?)?;
//! let around = Rect::centered(dvec2(0.0, 1000.0), dvec2(50.0, 50.0));
//! let height = world.ground(around)?.map_or(0.0, |ground| ground.surface(around.center()).height);
//! println!("{height} m high, among {} colliders", world.colliders(around)?.len());
//! # Ok::<(), bake_bundle::reader::Error>(())
//! ```

use crate::Bundle;
use crate::collider::Collider;
use crate::cover::{Covers, Sprout};
use crate::drift::Drift;
use crate::ground::Ground;
use crate::index::Tier;
use crate::reader::{BatchKind, Error, Instance, Scene};
use crate::source::Cancel;
use crate::tiles::{Directory, Entry, Rect, StoredTile, TileGround, plants};
use glam::Vec3Swizzles;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct World {
    /// The `layers` of its index are as this tier has them.
    pub bundle: Bundle,
    /// With tiles, each batch but water is a model: what the tiles' plants are copies of. Its one instance is not drawn.
    pub scene: Scene,
    /// Absent if the scene holds everything.
    pub directory: Option<Arc<Directory>>,
    /// Their models are the scene's last batches.
    pub covers: Arc<Covers>,
    pub drifts: BTreeMap<String, Drift>,
}

/// A plant, and what it is a copy of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    /// In [`Scene::batches`].
    pub batch: usize,
    pub instance: Instance,
}

impl World {
    /// Reads a tier's glTF and the list of its tiles, but no tile.
    pub fn open(bundle: &Bundle, tier: &Tier) -> Result<Self, Error> {
        Self::with_scene(bundle, tier, bundle.scene(tier)?)
    }

    /// The same, when the glTF has been read.
    pub fn with_scene(bundle: &Bundle, tier: &Tier, mut scene: Scene) -> Result<Self, Error> {
        scene.set_covers_aside(tier);
        let mut bundle = bundle.clone();
        bundle.index.layers.extend(tier.layer_overrides.clone());
        let read = |file: &String| {
            Directory::parse(&bundle.read(file)?, &scene).map_err(|cause| bundle.error(file, cause))
        };
        Ok(Self {
            directory: tier.tiles.as_ref().map(read).transpose()?.map(Arc::new),
            covers: Arc::new(Covers::open(&bundle, tier, &mut scene)?),
            drifts: tier.drifts.clone(),
            bundle,
            scene,
        })
    }

    /// Nothing but `scene`, drawn as it is.
    pub fn of_scene(bundle: &Bundle, scene: Scene) -> Self {
        let (directory, covers, drifts) = Default::default();
        Self { bundle: bundle.clone(), scene, directory, covers, drifts }
    }

    /// Whether a batch is not drawn itself, but is what static buffers have copies of.
    pub fn is_model(&self, batch: usize) -> bool {
        self.directory.as_ref().is_some_and(|directory| batch < directory.models.len())
            || self.covers.has_model(batch)
    }

    /// The ground, which is right within `rect`. `None` stands for y = 0.
    pub fn ground(&self, rect: Rect) -> Result<Option<Cow<'_, Ground>>, Error> {
        let Some(directory) = &self.directory else {
            return Ok(self.scene.ground.as_ref().map(Cow::Borrowed));
        };
        let Some(terrain) = &directory.grid.terrain else { return Ok(None) };
        let mut window = Ground::around(terrain.size, terrain.squares, rect);
        let [min, max] = rect.corners().map(|at| at.clamp(terrain.rect().min, terrain.rect().max));
        for entry in directory.touching(Rect { min, max }.grown(1e-6)).into_iter().filter(|e| e.level == 0) {
            let ground = self.read_tile(entry)?.ground;
            ground
                .iter()
                .flat_map(TileGround::samples)
                .for_each(|(corner, height)| window.set(corner, height));
        }
        Ok(Some(Cow::Owned(window)))
    }

    /// The plants whose pivots lie in `rect`, or on its least edges. The trees of an untiled bundle's merged batches
    /// are vertices, and are left out.
    pub fn plants(&self, rect: Rect) -> Result<Vec<Placed>, Error> {
        let mut found = Vec::new();
        let Some(directory) = &self.directory else {
            for (batch, own) in self
                .scene
                .batches
                .iter()
                .enumerate()
                .filter(|(i, b)| b.kind == BatchKind::Meshes && !self.is_model(*i))
            {
                let inside = own.instances.iter().filter(|instance| rect.holds(instance.pivot.xz()));
                found.extend(inside.map(|&instance| Placed { batch, instance }));
            }
            return Ok(found);
        };
        let ground = self.ground(rect)?;
        let on_terrain = |at| directory.grid.terrain.as_ref().is_some_and(|terrain| terrain.rect().holds(at));
        let height = |at| ground.as_ref().filter(|_| on_terrain(at)).map_or(0.0, |g| g.surface(at).height);
        // A pivot is rounded after its tile is chosen.
        for entry in directory.touching(rect.grown(1e-3)) {
            for (batch, records) in self.read_tile(entry)?.plants {
                let inside = records.iter().filter(|record| rect.holds(record.at()));
                found.extend(
                    inside.map(|record| Placed { batch, instance: record.instance(height(record.at())) }),
                );
            }
        }
        Ok(found)
    }

    /// All plants of ground cover that stand in `rect`, or on its least edges. They may be very many.
    pub fn cover(&self, rect: Rect) -> Result<Vec<Placed>, Error> {
        let tiles = self.directory.iter().flat_map(|directory| directory.touching(rect));
        let tiles = tiles.filter(|entry| entry.level == 0).map(|entry| Ok(self.read_tile(entry)?.soil));
        let (tiles, mut found) = (tiles.collect::<Result<Vec<_>, Error>>()?, Vec::new());
        for soil in tiles.iter().chain([&self.covers.soil]) {
            for kind in &self.covers.kinds {
                let Some(region) = soil.regions.get(&kind.name) else { continue };
                kind.cover.grow(
                    region,
                    rect,
                    soil.ground.as_ref(),
                    0,
                    |Sprout { variant, instance, .. }| {
                        found.extend(kind.batches[variant].map(|batch| Placed { batch, instance }));
                    },
                );
            }
        }
        Ok(found)
    }

    /// One tile's own plants. The height of each pivot is that above the ground.
    pub fn stored_plants(&self, entry: &Entry) -> Result<Vec<Placed>, Error> {
        let lists = self.read_tile(entry)?.plants.into_iter();
        let placed = |(batch, records): (usize, Vec<plants::Record>)| {
            records.into_iter().map(move |record| Placed { batch, instance: record.instance(0.0) })
        };
        Ok(lists.flat_map(placed).collect())
    }

    /// The colliders that reach into `rect`.
    pub fn colliders(&self, rect: Rect) -> Result<Vec<Collider>, Error> {
        let batches = &self.scene.batches;
        let reach = |(index, batch): (usize, &crate::reader::Batch)| {
            let scale = match &self.directory {
                Some(directory) => directory.models.get(index).map_or(0.0, |model| model.max_scale),
                None => batch.instances.iter().map(|one| one.scale.max_element()).fold(0.0, f32::max),
            };
            let discs = batch.extras.colliders.iter();
            scale * discs.map(|disc| disc.center.length() + disc.radius).fold(0.0, f32::max)
        };
        let reach = batches.iter().enumerate().map(reach).fold(0.0, f32::max);
        let of_plant = |Placed { batch, instance: Instance { pivot, rotation, scale, .. } }| {
            let discs = batches[batch].extras.colliders.iter();
            discs.filter_map(move |disc| Collider::of(disc, pivot.as_vec3(), rotation, scale))
        };
        let reaches_in = |collider: &Collider| {
            rect.distance(collider.center.xz().as_dvec2()) <= f64::from(collider.radius)
        };
        Ok(self.plants(rect.grown(reach.into()))?.into_iter().flat_map(of_plant).filter(reaches_in).collect())
    }

    pub fn read_tile(&self, entry: &Entry) -> Result<StoredTile, Error> {
        let directory =
            self.directory.as_ref().ok_or_else(|| entry.error(&self.bundle, "the tier has no tiles"))?;
        directory.read(&self.bundle, entry, &Cancel::default())
    }
}
