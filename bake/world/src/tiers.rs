//! Which plants each tier has. A tier holds all the plants of every poorer one.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The level of a plant that `remove` took. No tier has it.
pub const REMOVED: u16 = u16::MAX;

/// Where a plant stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// X and Z.
    pub at: DVec2,
    /// An index into its layer's prototypes.
    pub prototype: u32,
    /// Scattered: the lowest appear first as the count or density rises. Placed by hand: its row.
    pub rank: u32,
    /// The poorest level that it may join: what it stands near may be missing from those below.
    pub floor: u16,
    /// The poorest level that has it.
    pub level: u16,
    /// In a row beside a path: the radians that its yaw is measured from.
    pub heading: f32,
}

/// A layer's tiers as levels, poorest first. Tiers with the same plants are one level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TierLevels {
    /// By level. Empty for a layer with a density.
    pub counts: Vec<usize>,
    /// By tier.
    pub levels: Vec<u16>,
}

impl TierLevels {
    pub fn new(by_tier: &[usize]) -> Self {
        let mut counts = by_tier.to_vec();
        counts.sort_unstable();
        counts.dedup();
        let levels = by_tier.iter().map(|count| counts.partition_point(|less| less < count) as u16).collect();
        Self { counts, levels }
    }

    /// For a layer without counts: tiers in the order of their keys.
    pub fn ordered<K: PartialOrd>(keys: &[K]) -> Self {
        let is_first = |index: usize| keys[..index].iter().all(|earlier| *earlier != keys[index]);
        let level = |key: &K| (0..keys.len()).filter(|&index| keys[index] < *key && is_first(index)).count();
        Self { counts: Vec::new(), levels: keys.iter().map(|key| level(key) as u16).collect() }
    }

    pub fn richest(&self) -> u16 {
        self.levels.iter().copied().max().unwrap_or(0)
    }

    /// For each level, the value of one of its tiers.
    pub fn by_level<T: Copy>(&self, by_tier: &[T]) -> Vec<T> {
        let tier = |level| self.levels.iter().position(|&own| own == level);
        (0..=self.richest()).filter_map(tier).map(|tier| by_tier[tier]).collect()
    }

    /// For each level of `other`: the poorest of ours from which every tier has that level's plants.
    pub fn floors(&self, other: &Self) -> Vec<u16> {
        let floor = |theirs: u16| {
            let lacking = self.levels.iter().zip(&other.levels).filter(|&(_, &level)| level < theirs);
            lacking.map(|(ours, _)| ours + 1).max().unwrap_or(0)
        };
        (0..=other.richest()).map(floor).collect()
    }
}

/// Fills each level up to its count, and drops the spots left over. Spots are taken in the order of their
/// present level and their rank. Returns how many each level got.
pub fn choose(lists: &mut [Vec<Spot>], counts: &[usize]) -> Vec<usize> {
    const NONE: u16 = u16::MAX;
    let mut levels = vec![NONE; lists.iter().map(Vec::len).sum()];
    let (mut reached, mut taken) = (Vec::new(), 0);
    for (level, count) in (0..).zip(counts) {
        let free = lists.iter().flatten().zip(&levels).zip(0u32..);
        let free = free.filter(|((spot, chosen), _)| **chosen == NONE && spot.floor <= level);
        let key = |spot: &Spot| u64::from(spot.level) << 32 | u64::from(spot.rank);
        let mut keys: Vec<_> = free.map(|((spot, _), index)| (key(spot), index)).collect();
        if keys.len() > count - taken {
            keys.select_nth_unstable(count - taken);
            keys.truncate(count - taken);
        }
        keys.iter().for_each(|&(_, index)| levels[index as usize] = level);
        taken += keys.len();
        reached.push(taken);
    }
    let mut levels = levels.into_iter();
    for list in lists {
        list.retain_mut(|spot| {
            spot.level = levels.next().unwrap_or(NONE);
            spot.level != NONE
        });
    }
    reached
}

/// Trades spots between levels so that every list has one in each, as far as the counts allow. This is what
/// keeps the number of draws the same in all tiers.
pub fn spread(lists: &mut [Vec<Spot>], counts: &[usize]) {
    let mut moved = false;
    for list in lists.iter_mut() {
        if let Some(first) = list.iter_mut().min_by_key(|spot| (spot.floor, spot.level, spot.rank)) {
            moved |= first.level > 0;
            (first.level, first.rank) = (0, first.rank >> 16);
        }
    }
    if moved {
        choose(lists, counts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spots(ranks: std::ops::Range<u32>, floor: u16) -> Vec<Spot> {
        ranks.map(|rank| Spot { rank: (rank + 1) << 16, floor, ..Spot::default() }).collect()
    }

    fn levels(lists: &[Vec<Spot>]) -> Vec<Vec<u16>> {
        lists.iter().map(|list| list.iter().map(|spot| spot.level).collect()).collect()
    }

    #[test]
    fn levels_take_the_lowest_ranks_that_may_join_them() {
        let mut lists = [spots(0..2, 1), spots(2..6, 0)];
        assert_eq!(choose(&mut lists, &[2, 5]), [2, 5]);
        assert_eq!(levels(&lists), [vec![1, 1], vec![0, 0, 1]]);
    }

    #[test]
    fn spreading_puts_every_list_in_the_poorest_level_and_keeps_the_counts() {
        let mut lists = [spots(0..4, 0), spots(4..6, 0)];
        choose(&mut lists, &[3, 6]);
        spread(&mut lists, &[3, 6]);
        assert_eq!(levels(&lists), [vec![0, 0, 1, 1], vec![0, 1]]);
    }

    #[test]
    fn a_plant_may_only_join_tiers_that_have_its_neighbour() {
        let trees = TierLevels::new(&[30, 20, 10]);
        assert_eq!(TierLevels::new(&[300, 200, 100]).floors(&trees), [0, 1, 2]);
        assert_eq!(TierLevels::new(&[300, 300, 300]).floors(&trees), [0, 1, 1]);
    }
}
