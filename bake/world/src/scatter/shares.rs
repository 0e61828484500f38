//! Which variant stands at a place.
//!
//! The entries of `variants` race for it, each by its place in the list, and then the winner's variants, each by
//! its name. No runner's time depends on another's. So one that joins takes only what it wins, and an entry that
//! replaces another gets exactly that one's plants.

use crate::catalog::Entry;
use crate::random::Random;
use crate::tiers::Spot;
use glam::DVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Shares {
    entries: Vec<Runner<Vec<Runner<u32>>>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Runner<T> {
    key: u64,
    weight: f32,
    prize: T,
}

impl Shares {
    /// `listed` has, for each entry of `variants`, indices into `entries` and `weights`.
    pub fn new(listed: &[Vec<usize>], entries: &[&Entry], weights: &[f64]) -> Self {
        let variant = |&index: &usize| Runner {
            key: Random::named(entries[index].id.as_str()).0,
            weight: weights[index] as f32,
            prize: index as u32,
        };
        let entry = |(place, indices): (u64, &Vec<usize>)| Runner {
            key: Random(place).bits(),
            weight: indices.iter().map(|&index| weights[index]).sum::<f64>() as f32,
            prize: indices.iter().map(variant).collect(),
        };
        Self { entries: (0..).zip(listed).filter(|(_, indices)| !indices.is_empty()).map(entry).collect() }
    }

    /// Each prototype and its weight, in the order of `variants`.
    pub fn listed(&self) -> impl Iterator<Item = (u32, f32)> {
        self.entries.iter().flat_map(|entry| &entry.prize).map(|variant| (variant.prize, variant.weight))
    }

    /// An index into the layer's prototypes.
    pub fn at(&self, random: Random, place: DVec2) -> u32 {
        let random = random.at(place);
        let entry = race(&self.entries, random);
        *race(entry, random)
    }

    /// Gives each spot its variant. Then each variant that neither these nor the `others` have takes a plant from
    /// one that has several.
    pub fn deal(&self, random: Random, spots: &mut [Vec<Spot>], others: &[Vec<Spot>]) {
        spots.par_iter_mut().for_each(|spots| {
            spots.iter_mut().for_each(|spot| spot.prototype = self.at(random, spot.at));
        });
        let mut tally = vec![0; self.entries.iter().map(|entry| entry.prize.len()).sum()];
        spots.iter().chain(others).flatten().for_each(|spot| tally[spot.prototype as usize] += 1);
        let mut missing: Vec<u32> =
            (0..tally.len() as u32).rev().filter(|&prototype| tally[prototype as usize] == 0).collect();
        if missing.is_empty() {
            return;
        }
        let mut donors: Vec<&mut Spot> = spots.iter_mut().flatten().collect();
        donors.sort_by_key(|spot| (spot.level, spot.rank));
        for spot in donors {
            if tally[spot.prototype as usize] > 1
                && let Some(prototype) = missing.pop()
            {
                tally[spot.prototype as usize] -= 1;
                spot.prototype = prototype;
            }
        }
    }
}

/// With exponential times, each wins in proportion to its weight.
fn race<T>(runners: &[Runner<T>], random: Random) -> &T {
    let (mut winner, mut best) = (&runners[0], f32::INFINITY);
    for runner in runners.iter().filter(|_| runners.len() > 1) {
        let chance = Random(random.0 ^ runner.key).unit() as f32;
        // The logarithm is at least this.
        if chance < best * runner.weight {
            let time = -libm::log1pf(-chance) / runner.weight;
            if time < best {
                (winner, best) = (runner, time);
            }
        }
    }
    &winner.prize
}
