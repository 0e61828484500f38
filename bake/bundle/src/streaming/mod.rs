//! Keeps the tiles around a camera loaded: nearest first, within a budget, and without ever waiting for one.
//!
//! Until a tile arrives, and if it never does, its parent stands in for it with coarser ground and fewer plants.
//!
//! ```no_run
//! use bake_bundle::streaming::{Event, Options, Streamer};
//! use bake_bundle::{Bundle, World};
//!
//! let bundle = Bundle::open("out/world")?;
//! let world = World::open(&bundle, bundle.tier(None)?)?;
//! let mut streamer = Streamer::new(&world, Options::default());
//! // In each frame:
//! for event in streamer.update(glam::vec3(0.0, 60.0, 1000.0)) {
//!     match event {
//!         Event::Loaded { plants, ground } => println!("upload {} and {}", plants.instances.len(), ground.vertices.len()),
//!         Event::Dropped { id } => println!("free the buffers of {id}"),
//!         Event::Failed { error, .. } => eprintln!("{error}"),
//!     }
//! }
//! # Ok::<(), bake_bundle::reader::Error>(())
//! ```

mod job;
mod patches;
mod plants;
mod tile;
mod wanted;

pub use job::Job;
pub use plants::{Plant, Plants, Run};
pub use tile::{GroundUpload, Tile};
pub use wanted::most_gpu_bytes;

use crate::cover::Covers;
use crate::reader::Error;
use crate::source::Cancel;
use crate::tiles::{Directory, Entry, TileId};
use crate::{Bundle, World};
use glam::{DVec2, Vec3, Vec3Swizzles};
use job::Outcome;
use patches::{Field, Patches};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(Clone)]
pub struct Options {
    /// The most bytes of tiles, by [`Tile::memory`]. Beyond it, the furthest are left to their parents.
    pub budget: u64,
    /// How many tiles are loaded at once, and so the most that arrive in a frame.
    pub jobs: usize,
    /// How many places are tried for ground cover in one update, which has taken under a millisecond by default.
    pub cover_cells: usize,
    /// A tile that takes longer has failed.
    pub patience: Duration,
    /// Has a job done, without waiting for it. The default starts a thread.
    pub spawn: Arc<dyn Fn(Job) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        // A job that gets no thread is dropped, and so reported.
        let spawn = Arc::new(|job: Job| drop(std::thread::Builder::new().spawn(|| job.run())));
        Self { budget: 512 << 20, jobs: 4, cover_cells: 4096, patience: Duration::from_secs(30), spawn }
    }
}

/// What a renderer must do, or a game should know.
#[derive(Debug)]
pub enum Event {
    /// Upload these, and keep them by [`Plants::id`]. Either may be empty.
    Loaded {
        plants: Arc<Plants>,
        ground: GroundUpload,
    },
    Dropped {
        id: u64,
    },
    /// It is tried again after [`Streamer::retry`], or when the camera has left and come back.
    Failed {
        tile: TileId,
        error: Error,
    },
}

/// A tile, and which of its quarters are not left to its children.
pub struct Drawn {
    pub tile: Arc<Tile>,
    pub quarters: [bool; 4],
}

struct Loading {
    number: u64,
    cancel: Cancel,
    since: Instant,
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.cancel.set();
    }
}

/// For a tier without tiles it only grows ground cover. Dropping it cancels its jobs.
pub struct Streamer {
    pub options: Options,
    bundle: Arc<Bundle>,
    directory: Option<Arc<Directory>>,
    covers: Arc<Covers>,
    patches: Patches,
    loaded: BTreeMap<TileId, Arc<Tile>>,
    loading: BTreeMap<TileId, Loading>,
    failed: BTreeSet<TileId>,
    drawn: Vec<Drawn>,
    has_stand_ins: bool,
    events: Vec<Event>,
    started: u64,
    outcomes: (Sender<Outcome>, Mutex<Receiver<Outcome>>),
}

impl Streamer {
    pub fn new(world: &World, options: Options) -> Self {
        let (sender, receiver) = mpsc::channel();
        let (loaded, loading, failed, drawn, has_stand_ins, events, started) = Default::default();
        let (bundle, directory, outcomes) =
            (Arc::new(world.bundle.clone()), world.directory.clone(), (sender, Mutex::new(receiver)));
        Self {
            options,
            bundle,
            directory,
            covers: world.covers.clone(),
            patches: Patches::default(),
            loaded,
            loading,
            failed,
            drawn,
            has_stand_ins,
            events,
            started,
            outcomes,
        }
    }

    /// Goes on with the world and options of `newer`: a new bake, or another tier. Tiles that are the same stay, and
    /// each of the others is drawn until its successor has arrived, unless the grid or the models have changed.
    pub fn continue_as(&mut self, newer: Self) {
        let outline = |directory: &Directory| (directory.grid.clone(), directory.models.len());
        if self.directory().map(outline) != newer.directory().map(outline) {
            self.drop_all_but(&BTreeSet::new());
            self.drawn.clear();
        }
        if self.covers.kinds != newer.covers.kinds || newer.directory.is_none() {
            let patches = std::mem::take(&mut self.patches);
            self.events.extend(patches.plants().map(|plants| Event::Dropped { id: plants.id }));
        }
        self.covers = newer.covers;
        (self.options, self.bundle, self.directory) = (newer.options, newer.bundle, newer.directory);
        self.loading.clear();
        self.retry();
    }

    /// Tries the tiles that failed again.
    pub fn retry(&mut self) {
        self.failed.clear();
    }

    /// Takes in what has arrived, and asks for what a camera at `eye` needs. Call it once a frame.
    pub fn update(&mut self, eye: Vec3) -> Vec<Event> {
        while let Ok(outcome) = self.receiver().try_recv() {
            self.receive(outcome);
        }
        if let Some(directory) = self.directory.clone() {
            let eye = eye.xz().as_dvec2();
            let has = |tile| self.loaded.contains_key(&tile) || self.loading.contains_key(&tile);
            let wanted = wanted::tiles(&directory, eye, self.options.budget, has);
            self.drop_all_but(&wanted.iter().map(|entry| entry.id()).collect());
            self.request(&directory, &wanted);
            (self.drawn, self.has_stand_ins) = (Vec::new(), false);
            directory.roots().iter().for_each(|root| _ = self.draw(&directory, root.id(), eye));
        }
        let of_tiles = self.drawn.iter().map(|Drawn { tile, .. }| Field {
            id: tile.plants.id,
            soil: &tile.soil,
            tile: tile.ground.as_ref(),
        });
        let fields = of_tiles.chain([Field { id: u64::MAX, soil: &self.covers.soil, tile: None }]);
        let fields = Vec::from_iter(fields.filter(|field| !field.soil.regions.is_empty()));
        self.patches.update(&self.covers.kinds, &fields, eye, self.options.cover_cells, &mut self.events);
        std::mem::take(&mut self.events)
    }

    /// Updates until nothing more is to come, for a loading screen or a screenshot. This does wait.
    pub fn settle(&mut self, eye: Vec3, mut on_event: impl FnMut(Event)) {
        loop {
            self.update(eye).into_iter().for_each(&mut on_event);
            if self.is_settled() {
                return;
            }
            let wait = Duration::from_millis(if self.patches.is_behind { 0 } else { 20 });
            let outcome = self.receiver().recv_timeout(wait);
            outcome.into_iter().for_each(|outcome| self.receive(outcome));
        }
    }

    /// Whether all that the last update wanted has arrived, grown or failed.
    pub fn is_settled(&self) -> bool {
        self.loading.is_empty() && !self.patches.is_behind
    }

    pub fn directory(&self) -> Option<&Directory> {
        self.directory.as_deref()
    }

    /// What covers the world, as of the last update.
    pub fn drawn(&self) -> &[Drawn] {
        &self.drawn
    }

    /// The patches of ground cover that are grown.
    pub fn patches(&self) -> impl Iterator<Item = &Arc<Plants>> {
        self.patches.plants()
    }

    /// Whether any tile that is drawn stands in for a tile that is due.
    pub fn has_stand_ins(&self) -> bool {
        self.has_stand_ins
    }

    pub fn loaded(&self) -> impl Iterator<Item = &Arc<Tile>> {
        self.loaded.values()
    }

    /// What they take of the budget.
    pub fn memory(&self) -> u64 {
        let of = |directory: &Directory| {
            self.loaded().map(|tile| Tile::memory(&directory.grid, &tile.entry)).sum()
        };
        self.directory().map_or(0, of)
    }

    /// The height of the finest ground that is loaded at X and Z.
    pub fn height(&self, at: DVec2) -> Option<f32> {
        let ground =
            self.loaded().filter(|tile| tile.rect.contains(at)).find_map(|tile| tile.ground.as_ref());
        ground.map(|ground| ground.heights_at(at)[0])
    }

    fn receiver(&mut self) -> &Receiver<Outcome> {
        self.outcomes.1.get_mut().expect("it is never locked")
    }

    fn receive(&mut self, Outcome { tile: id, number, result }: Outcome) {
        if self.loading.get(&id).is_none_or(|loading| loading.number != number) {
            return;
        }
        match result {
            Ok((tile, ground)) => {
                self.loading.remove(&id);
                self.events.push(Event::Loaded { plants: tile.plants.clone(), ground });
                let replaced = self.loaded.insert(id, Arc::new(tile));
                self.events.extend(replaced.map(|old| Event::Dropped { id: old.plants.id }));
            }
            Err(error) => self.fail(id, error),
        }
    }

    fn fail(&mut self, tile: TileId, error: Error) {
        self.loading.remove(&tile);
        self.failed.insert(tile);
        self.events.push(Event::Failed { tile, error });
    }

    fn drop_all_but(&mut self, wanted: &BTreeSet<TileId>) {
        let dropped = self.loaded.extract_if(.., |id, _| !wanted.contains(id));
        self.events.extend(dropped.map(|(_, tile)| Event::Dropped { id: tile.plants.id }));
        self.loading.retain(|id, _| wanted.contains(id));
        self.failed.retain(|id| wanted.contains(id));
    }

    fn request(&mut self, directory: &Arc<Directory>, wanted: &[&Entry]) {
        let patience = self.options.patience;
        for &entry in wanted {
            if self.loading.get(&entry.id()).is_some_and(|loading| loading.since.elapsed() > patience) {
                let cause = format!("it has not arrived after {} s", patience.as_secs_f32());
                self.fail(entry.id(), entry.error(&self.bundle, cause));
            }
        }
        // A tile is made of its parent too, so it waits until that is up to date.
        let mut current = BTreeSet::new();
        for (index, &entry) in wanted.iter().enumerate() {
            let (id, parent) = (entry.id(), self.loaded.get(&entry.id().parent()));
            if index >= directory.roots().len() && !current.contains(&id.parent()) {
                continue;
            }
            if self.loaded.get(&id).is_some_and(|tile| tile.is_made_of(entry, parent.map(Arc::as_ref))) {
                current.insert(id);
            } else if self.loading.len() < self.options.jobs.max(1)
                && !self.loading.contains_key(&id)
                && !self.failed.contains(&id)
            {
                self.started += 1;
                let (number, cancel) = (self.started, Cancel::default());
                self.loading.insert(id, Loading { number, cancel: cancel.clone(), since: Instant::now() });
                (self.options.spawn)(Job {
                    entry: entry.clone(),
                    cancel,
                    number,
                    bundle: self.bundle.clone(),
                    directory: directory.clone(),
                    parent: parent.cloned(),
                    outcomes: Some(self.outcomes.0.clone()),
                });
            }
        }
    }

    /// Lists a tile and what is drawn in its place. False if it is not loaded.
    fn draw(&mut self, directory: &Directory, id: TileId, eye: DVec2) -> bool {
        let Some(tile) = self.loaded.get(&id).cloned() else { return false };
        let (grid, mut quarters) = (&directory.grid, [true; 4]);
        for child in directory.children(id).map(Entry::id) {
            if grid.rect(child).distance(eye) < grid.range_of(child.level).into() {
                quarters[child.quarter()] = !self.draw(directory, child, eye);
                self.has_stand_ins |= quarters[child.quarter()];
            }
        }
        self.drawn.extend(quarters.contains(&true).then_some(Drawn { tile, quarters }));
        true
    }
}
