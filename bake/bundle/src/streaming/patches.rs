//! Ground cover around the camera, in patches that are grown a few to a frame and dropped behind it.

use super::{Event, Plant, Plants};
use crate::cover::{Kind, Region, Soil};
use crate::tiles::{Rect, TileGround};
use glam::{DVec2, IVec2, Vec3, Vec3Swizzles, ivec2};
use std::collections::BTreeMap;
use std::sync::Arc;

/// About how many cells a patch has along a side, if no more than [`MOST_ACROSS`] patches then span the draw distance.
const CELLS: f64 = 48.0;
const MOST_ACROSS: f64 = 8.0;
/// Shares of the draw distance: by how much a patch is grown before it is needed, and kept after.
const LEAD: f64 = 0.1;
const KEPT: f64 = 0.2;

/// Some soil, with a number that no other has.
pub struct Field<'a> {
    pub id: u64,
    pub soil: &'a Soil,
    pub tile: Option<&'a TileGround>,
}

/// By field, cover, column and row.
#[derive(Default)]
pub struct Patches {
    grown: BTreeMap<(u64, usize, [i32; 2]), Patch>,
    /// Whether the last update left some for later.
    pub is_behind: bool,
}

struct Patch {
    plants: Arc<Plants>,
    /// It has the plants of this rank and above.
    rank: u32,
}

impl Patches {
    pub fn plants(&self) -> impl Iterator<Item = &Arc<Plants>> {
        self.grown.values().map(|patch| &patch.plants)
    }

    /// Grows the nearest of what is missing, until it has tried `cells`.
    pub fn update(
        &mut self,
        kinds: &[Kind],
        fields: &[Field],
        eye: Vec3,
        cells: usize,
        events: &mut Vec<Event>,
    ) {
        let (mut kept, mut missing) = (BTreeMap::new(), Vec::new());
        for (field, (index, kind)) in
            fields.iter().flat_map(|field| kinds.iter().enumerate().map(move |kind| (field, kind)))
        {
            let Some(region) = field.soil.regions.get(&kind.name) else { continue };
            let reach = f64::from(kind.layer.draw_distance.unwrap_or(0.0));
            for (place, rect) in squares(region, kind, eye.xz().as_dvec2(), reach * (1.0 + KEPT)) {
                let distance = distance(field, rect, eye) - LEAD * reach;
                let key = (field.id, index, place.to_array());
                let patch =
                    (distance < reach * (1.0 + KEPT - LEAD)).then(|| self.grown.remove(&key)).flatten();
                let rank = kind.layer.thinning.partition_point(|&band| f64::from(band) <= distance) as u32;
                if distance < reach && patch.as_ref().is_none_or(|patch| patch.rank > rank) {
                    missing.push((distance / reach, key, rank, field, kind, region, rect));
                }
                kept.extend(patch.map(|patch| (key, patch)));
            }
        }
        let dropped = std::mem::replace(&mut self.grown, kept).into_values();
        events.extend(dropped.map(|patch| Event::Dropped { id: patch.plants.id }));

        missing.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut left = cells.max(1) as f64;
        while let Some((_, key, rank, field, kind, region, rect)) = missing.pop_if(|_| left > 0.0) {
            left -= (rect.area() / (kind.cover.cell * kind.cover.cell)).max(CELLS);
            let plants = Arc::new(grow(field, kind, region, rect, rank));
            events.push(Event::Loaded { plants: plants.clone(), ground: Default::default() });
            let thinner = self.grown.insert(key, Patch { plants, rank });
            events.extend(thinner.map(|patch| Event::Dropped { id: patch.plants.id }));
        }
        self.is_behind = !missing.is_empty();
    }
}

/// Those patches of a region, which they divide evenly, that are within `reach` along each axis.
fn squares(region: &Region, kind: &Kind, eye: DVec2, reach: f64) -> impl Iterator<Item = (IVec2, Rect)> {
    let (whole, side) = (region.rect, (CELLS * kind.cover.cell).max(reach / MOST_ACROSS));
    let near = whole.intersection(Rect::centered(eye, DVec2::splat(reach)));
    let count = (whole.size() / side).round().max(DVec2::ONE);
    let [first, last] =
        near.corners().map(|at| ((at - whole.min) / whole.size() * count).min(count - 1.0).as_ivec2());
    // The last ends exactly where the region does.
    let corner = move |at: IVec2| {
        DVec2::select(at.as_dvec2().cmpeq(count), whole.max, whole.min + whole.size() * at.as_dvec2() / count)
    };
    let rows = (first.y..=last.y).filter(move |_| !near.is_empty() && eye.is_finite());
    let places = rows.flat_map(move |z| (first.x..=last.x).map(move |x| ivec2(x, z)));
    places.map(move |at| (at, Rect { min: corner(at), max: corner(at + 1) }))
}

/// No more than that to any plant of the patch, unless its ground is steeper than 45 degrees.
fn distance(field: &Field, rect: Rect, eye: Vec3) -> f64 {
    let middle = field.soil.ground.as_ref().map_or(0.0, |ground| ground.surface(rect.center()).height);
    let above = ((f64::from(eye.y) - middle).abs() - rect.size().length()).max(0.0);
    DVec2::new(rect.distance(eye.xz().as_dvec2()), above).length()
}

fn grow(field: &Field, kind: &Kind, region: &Region, rect: Rect, rank: u32) -> Plants {
    let mut lists = vec![Vec::new(); kind.batches.len()];
    kind.cover.grow(region, rect, field.soil.ground.as_ref(), rank, |sprout| {
        let plant = Plant::new(&sprout.instance, sprout.rank);
        let rise = field
            .tile
            .map(|tile| tile.heights_at(sprout.instance.pivot.xz()))
            .map_or(0.0, |[own, next]| next - own);
        lists[sprout.variant].push(plant.seated(0, [0.0, rise]));
    });
    Plants::new(kind.batches.iter().zip(lists).filter_map(|(&batch, list)| Some(((batch?, 0), list))))
}
