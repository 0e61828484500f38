//! Sorts a layer's plants into what will be its batches, and orders each for thinning.

use crate::catalog::Prototype;
use crate::tiers::{self, Spot, TierLevels};
use bake_bundle::Aabb;
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The most trees whose vertices 16-bit indices reach.
pub const MAX_MERGED_TREES: usize = 16383;

/// What is one batch in each tier.
pub struct Group {
    pub name: String,
    /// Copies of one prototype, or far trees of one atlas. Never empty.
    pub spots: Vec<Spot>,
}

/// Prototypes with the same name in `names` share batches.
pub fn group(
    spots: Vec<Vec<Spot>>,
    levels: &TierLevels,
    prototypes: &[Prototype],
    names: &[String],
    cell_size: Option<f64>,
) -> Vec<Group> {
    let mut groups = Vec::new();
    for (name, spots) in by_name_and_cell(spots, names, cell_size) {
        let most = if prototypes[spots[0].prototype as usize].merged { MAX_MERGED_TREES } else { usize::MAX };
        let parts = spots.len().div_ceil(most);
        let named = |(i, spots)| (if parts == 1 { name.clone() } else { format!("{name}#{i}") }, spots);
        groups.extend(divide(spots, parts).into_iter().enumerate().map(named));
    }
    let (names, mut lists): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    lists.par_iter_mut().for_each(order);
    if levels.counts.len() > 1 {
        tiers::spread(&mut lists, &levels.counts);
    }
    names.into_iter().zip(lists).map(|(name, spots)| Group { name, spots }).collect()
}

fn by_name_and_cell(
    spots: Vec<Vec<Spot>>,
    names: &[String],
    cell_size: Option<f64>,
) -> Vec<(String, Vec<Spot>)> {
    let mut firsts = FxHashMap::default();
    let firsts: Vec<usize> = (0..).zip(names).map(|(i, name)| *firsts.entry(name).or_insert(i)).collect();
    let key = |spot: &Spot| {
        (
            firsts[spot.prototype as usize],
            cell_size.map(|size| (spot.at / size).floor().as_i64vec2().to_array()),
        )
    };
    // Counted first: lists that grow by doubling would leave as much memory behind as they end up with.
    let mut counts = FxHashMap::<_, usize>::default();
    spots.iter().flatten().for_each(|spot| *counts.entry(key(spot)).or_default() += 1);
    let mut lists: FxHashMap<_, _> =
        counts.into_iter().map(|(key, n)| (key, Vec::with_capacity(n))).collect();
    spots.into_iter().flatten().for_each(|spot| lists.entry(key(&spot)).or_default().push(spot));
    let mut lists: Vec<_> = lists.into_iter().collect();
    lists.sort_unstable_by_key(|(key, _)| *key);
    let name = |first: usize, cell: Option<[i64; 2]>| match cell {
        Some([x, z]) => format!("{}@{x},{z}", names[first]),
        None => names[first].clone(),
    };
    lists.into_iter().map(|((first, cell), spots)| (name(first, cell), spots)).collect()
}

/// Cuts across the longer side, again and again, into rectangles that hold equal numbers.
fn divide(spots: Vec<Spot>, parts: usize) -> Vec<Vec<Spot>> {
    if parts == 1 {
        return vec![spots];
    }
    let axis = extent(&spots).size().max_position();
    let mut keys: Vec<(f64, usize)> = spots.iter().map(|spot| spot.at[axis]).zip(0..).collect();
    let compare = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    let cut = *keys.select_nth_unstable_by(spots.len() * (parts / 2) / parts, compare).1;
    let mut index = 0..;
    let (before, after) = spots
        .into_iter()
        .partition(|spot| compare(&(spot.at[axis], index.next().unwrap_or(0)), &cut).is_lt());
    let (mut before, after) = rayon::join(|| divide(before, parts / 2), || divide(after, parts - parts / 2));
    before.extend(after);
    before
}

/// Along a Hilbert curve, neighbours in the list are neighbours on the ground. So every second or fourth
/// plant is an even share of every patch, and the steps between pivots, which are what is stored, are short.
fn order(spots: &mut Vec<Spot>) {
    let [least, most] = extent(spots).corners();
    let scale = f64::from(u16::MAX) / (most - least).max_element().max(1e-6);
    let key = |(index, spot): (usize, &Spot)| {
        let cell = ((spot.at - least) * scale).as_u16vec2();
        u64::from(fast_hilbert::xy2h(cell.x, cell.y, 16)) << 32 | index as u64
    };
    let mut keys: Vec<u64> = spots.iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    *spots = keys.iter().map(|&key| spots[key as u32 as usize]).collect();
}

/// The rectangle around `spots`.
pub fn extent(spots: &[Spot]) -> Aabb<DVec2> {
    spots.iter().map(|spot| spot.at).collect()
}
