//! Adds up one layer's changes, and gathers them into places.

use super::census::{Plant, pair_off};
use bake_bundle::tiles::Rect;
use serde::Serialize;
use std::collections::BTreeMap;

/// Changes in squares of this many metres that touch are one place.
const SQUARE: f64 = 50.0;
/// Among more plants than these, none is taken to have been moved aside.
const MOST_MOVED: usize = 100_000;

#[derive(Default, Serialize)]
pub struct Tally {
    pub came: usize,
    pub went: usize,
    /// Aside, up or down.
    pub moved: usize,
    /// In their variant, turn, size or tint.
    pub changed: usize,
    /// Those that went and those that came, while they are few.
    #[serde(skip)]
    loose: [Vec<Plant>; 2],
    /// With each square, the rectangle around its changes and their number.
    #[serde(skip)]
    squares: BTreeMap<[i64; 2], (Rect, usize)>,
}

/// A disc that holds some changes.
#[derive(Serialize)]
pub struct Place {
    /// X and Z.
    pub center: [f64; 2],
    pub radius: f64,
}

impl Tally {
    /// From the plants that only the earlier bake has, and only the later.
    pub(super) fn new([mut old, mut new]: [Vec<Plant>; 2]) -> Self {
        let mut tally = Self::default();
        for at in old.iter().chain(&new).map(Plant::at) {
            tally.mark((at / SQUARE).floor().as_i64vec2().into(), Rect { min: at, max: at }, 1);
        }
        let all = old.len();
        pair_off([&mut old, &mut new], |plant| (plant.place, plant.look), |_, _| true);
        let moved = all - old.len();
        pair_off([&mut old, &mut new], |plant| plant.place, |_, _| true);
        let changed = all - moved - old.len();
        Self { came: new.len(), went: old.len(), moved, changed, loose: [old, new], ..tally }
    }

    pub(super) fn merge(&mut self, other: Self) {
        (self.came, self.went) = (self.came + other.came, self.went + other.went);
        (self.moved, self.changed) = (self.moved + other.moved, self.changed + other.changed);
        other.squares.into_iter().for_each(|(square, (rect, count))| self.mark(square, rect, count));
        self.loose.iter_mut().zip(other.loose).for_each(|(all, more)| all.extend(more));
        if self.came + self.went > MOST_MOVED {
            self.loose = Default::default();
        }
    }

    /// A plant has moved if as many that look just like it came as went. Chance makes a few such pairs among
    /// scattered plants, so they count only if they are most of what could.
    pub(super) fn find_moves(&mut self) {
        let mut looks = BTreeMap::<u64, [usize; 2]>::new();
        for (side, plants) in self.loose.iter().enumerate().filter(|_| self.came + self.went <= MOST_MOVED) {
            plants.iter().for_each(|plant| looks.entry(plant.look).or_default()[side] += 1);
        }
        let moved: usize = looks.values().filter(|[went, came]| went == came).map(|[went, _]| went).sum();
        if 2 * moved >= self.came.min(self.went) {
            (self.came, self.went, self.moved) = (self.came - moved, self.went - moved, self.moved + moved);
        }
    }

    /// Those with the most changes first.
    pub fn places(&self) -> Vec<Place> {
        let (mut left, mut places) = (self.squares.clone(), Vec::new());
        while let Some(first) = left.pop_first() {
            let (mut open, mut all, mut total) = (vec![first], Rect::EMPTY, 0);
            while let Some(([x, z], (rect, count))) = open.pop() {
                (all, total) = (all.union(rect), total + count);
                open.extend((0..9).filter_map(|i| left.remove_entry(&[x + i % 3 - 1, z + i / 3 - 1])));
            }
            places.push((std::cmp::Reverse(total), all));
        }
        places.sort_by_key(|(total, _)| *total);
        places.into_iter().map(|(_, rect)| Place::around(rect)).collect()
    }

    fn mark(&mut self, square: [i64; 2], rect: Rect, count: usize) {
        let (all, total) = self.squares.entry(square).or_insert((rect, 0));
        (*all, *total) = (all.union(rect), *total + count);
    }
}

impl Place {
    /// To a tenth of a metre.
    pub fn around(rect: Rect) -> Self {
        let center = (rect.center() * 10.0).round() / 10.0 + 0.0;
        Self { center: center.into(), radius: (0.5 * rect.size().length()).ceil() }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.radius {
            0.0 => write!(f, "at [{}, {}]", self.center[0], self.center[1]),
            radius => write!(f, "within {radius} m of [{}, {}]", self.center[0], self.center[1]),
        }
    }
}
