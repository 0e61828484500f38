//! The most that a camera on the ground draws, and where.
//!
//! There are too many places to try each. So a search begins on a lattice and wherever plants crowd, and climbs from
//! the worst of those. Every figure is that of a real view, and the same world always gives the same.

mod crowds;
mod walker;

use crate::World;
use crate::reader::Error;
use crate::select::Selector;
use crate::tiles::Rect;
use glam::{DVec2, IVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use walker::Walker;

/// Metres above the ground.
pub const EYE_HEIGHT: f32 = 1.7;
/// Degrees from the top of the picture to its bottom.
pub const FIELD_OF_VIEW: f32 = 45.0;
const ASPECT: f32 = 16.0 / 9.0;

/// Places along each side of the lattice.
const LATTICE: i32 = 6;
/// Degrees between the headings that are tried first.
const TURN: i32 = 30;
/// How many of the worst places are climbed from.
const CLIMBS: usize = 3;
/// In metres. A longer stride would mostly wait for tiles.
const LONGEST_STRIDE: i32 = 128;
/// The most strides of one length.
const STRIDES: usize = 6;

/// What one view draws, shadows aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct View {
    pub x: i32,
    pub z: i32,
    /// Degrees from +Z toward +X.
    pub heading: i32,
    pub triangles: u64,
    pub draws: u64,
}

/// The worst views that were found. Each is looked for only if a budget limits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WorstViews {
    pub triangles: Option<View>,
    pub draws: Option<View>,
}

/// Picks what a view is bad for.
pub type Figure = fn(&View) -> u64;

impl View {
    /// As `bake view` takes it.
    pub fn stand(&self) -> String {
        format!("--stand {},{},{}", self.x, self.z, self.heading)
    }

    fn at(&self) -> IVec2 {
        IVec2::new(self.x, self.z)
    }
}

impl WorstViews {
    pub fn find(world: &World, triangles: bool, draws: bool) -> Result<Self, Error> {
        let (selector, ground) = (Selector::new(world), walkable(world));
        let lattice = (0..LATTICE * LATTICE).map(|i| {
            // To and fro, so that each place has most of its tiles from the one before.
            let (row, step) = (i / LATTICE, i % LATTICE);
            let column = if row % 2 == 0 { step } else { LATTICE - 1 - step };
            ground.min + ground.size() * IVec2::new(column, row).as_dvec2() / f64::from(LATTICE - 1)
        });
        let search = Search { world, selector: &selector, ground };
        let places = Vec::from_iter(lattice.chain(crowds::find(world, &selector, ground)?));
        let rows = places.par_chunks(LATTICE as usize * 2).map(|row| search.look_around(row));
        let seen = rows.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        let worst = |is_wanted: bool, figure| is_wanted.then(|| search.worst(&seen, figure)).transpose();
        Ok(Self {
            triangles: worst(triangles, |view| view.triangles)?,
            draws: worst(draws, |view| view.draws)?,
        })
    }
}

struct Search<'a> {
    world: &'a World,
    selector: &'a Selector,
    ground: Rect,
}

impl Search<'_> {
    /// For each place, its views.
    fn look_around(&self, places: &[DVec2]) -> Result<Vec<Vec<View>>, Error> {
        let mut walker = Walker::new(self.world, self.selector);
        places.iter().map(|&at| walker.look(self.snapped(at), (0..360).step_by(TURN as usize))).collect()
    }

    fn worst(&self, seen: &[Vec<View>], figure: Figure) -> Result<View, Error> {
        let mut starts =
            Vec::from_iter(seen.iter().filter_map(|views| views.iter().copied().max_by_key(figure)));
        starts.sort_by_key(|view| Reverse(figure(view)));
        starts.dedup();
        starts.truncate(CLIMBS);
        let peaks: Vec<_> = starts.par_iter().map(|&start| self.climb(start, figure)).collect();
        peaks.into_iter().try_fold(starts[0], |worst, peak| Ok(std::cmp::max_by_key(peak?, worst, figure)))
    }

    /// Steps and turns toward a worse view, in ever shorter strides.
    fn climb(&self, mut worst: View, figure: Figure) -> Result<View, Error> {
        let mut walker = Walker::new(self.world, self.selector);
        let first = ((self.ground.longest_side() / f64::from(2 * LATTICE)) as i32).clamp(1, LONGEST_STRIDE);
        for (halvings, stride) in (0..=first.ilog2()).map(|halvings| (halvings, first >> halvings)) {
            let turn = (TURN >> (halvings / 2 + 1)).max(1);
            for _ in 0..STRIDES {
                let from = worst;
                for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                    let at = self.snapped((worst.at() + step * stride).as_dvec2());
                    let views = walker.look(at, [0, -turn, turn].map(|turn| worst.heading + turn))?;
                    worst = views
                        .into_iter()
                        .fold(worst, |worst, view| std::cmp::max_by_key(view, worst, figure));
                }
                // Another round that gains under a hundredth is not worth its time.
                if figure(&worst) - figure(&from) <= figure(&from) / 100 {
                    break;
                }
            }
        }
        Ok(worst)
    }

    /// The nearest whole metre within the ground's edges.
    fn snapped(&self, at: DVec2) -> IVec2 {
        at.round().max(self.ground.min.floor() + 1.0).min(self.ground.max.ceil() - 1.0).as_ivec2()
    }
}

/// The terrain. Without one, as far around the plants as it takes to see them all.
fn walkable(world: &World) -> Rect {
    let level = |corners: [Vec3; 2]| Rect::from_iter(corners.map(|corner| corner.xz().as_dvec2()));
    let plants: Rect = match (&world.directory, &world.scene.ground) {
        (Some(directory), _) => match &directory.grid.terrain {
            Some(terrain) => return terrain.rect(),
            None => directory
                .tiles
                .iter()
                .filter(|one| one.level == 0)
                .map(|one| directory.grid.rect(one.id()))
                .collect(),
        },
        (None, Some(ground)) => return ground.rect(),
        (None, None) => {
            let stored = world.scene.batches.iter().enumerate().filter(|&(index, _)| !world.is_model(index));
            let stored = stored.map(|(_, batch)| level([batch.extras.bounds.min, batch.extras.bounds.max]));
            stored.chain(world.covers.soil.regions.values().map(|region| region.rect)).collect()
        }
    };
    let plants = plants.or_origin();
    plants.grown(plants.longest_side().max(10.0))
}
