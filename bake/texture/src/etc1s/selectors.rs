//! Searches the whole selector codebook for a block whose endpoint is settled, 64 entries at a time.
//!
//! Two texels have 16 choices, so their errors, scaled to bytes, make a table that one shuffle looks up for a
//! vector of entries. Eight of those and one for the price give each entry's cost. This is the "fast scan" of
//! product quantisation.

use fearless_simd::{f32x16, i32x16, prelude::*, u8x16, u8x64};

use super::codes::{Code, Selector};
use super::prices::Prices;
use super::symbols::{HISTORY, History};
use super::texels::Errors;

/// The prices, in bits, that the search tells apart.
const LADDER: [f32; 16] = [0.5, 2., 3., 4., 5., 6., 7., 8., 9.5, 11., 12.5, 14., 16., 19., 25., 40.];

/// The groups on either side that count as near. Searching them all gains under 0.01 dB.
const NEAR: usize = 6;

/// For each of 64 entries, the choices of eight pairs of texels, then its rung on the ladder.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Group([[u8; 64]; 9]);

impl Group {
    #[inline(always)]
    fn set(&mut self, lane: usize, selector: Selector) {
        for pair in 0..8 {
            self.0[pair][lane] = (selector >> (4 * pair) & 15) as u8;
        }
    }

    /// Spare lanes repeat the last entry, and lose to it.
    fn new(selectors: &[Selector], bits: &[f32]) -> Self {
        let mut group = Self([[0; 64]; 9]);
        for lane in 0..64 {
            let index = lane.min(selectors.len() - 1);
            group.set(lane, selectors[index]);
            group.0[8][lane] =
                LADDER.windows(2).filter(|pair| pair[0] + pair[1] < 2.0 * bits[index]).count() as u8;
        }
        group
    }

    #[inline(always)]
    fn costs<S: Simd>(&self, tables: &[u8x64<S>; 9]) -> u8x64<S> {
        let simd = tables[0].token();
        let mut costs = u8x64::splat(simd, 0);
        for row in 0..9 {
            costs = costs
                .saturating_add(tables[row].swizzle_dyn_within_blocks(u8x64::from_slice(simd, &self.0[row])));
        }
        costs
    }

    #[inline(always)]
    fn bits(&self, lane: usize) -> f32 {
        LADDER[usize::from(self.0[8][lane] & 15)]
    }
}

/// How much of the codebook a block searches.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The first group, and those around its selector if it has one. Like entries must be neighbours, as they
    /// are when seeded.
    Near,
    /// Until the rest cost too much to name. The most used entries should come first.
    Whole,
}

pub struct Selectors {
    scope: Scope,
    entries: Vec<Selector>,
    groups: Vec<Group>,
    /// The lowest rung in each group and all that follow it.
    floors: Vec<u8>,
}

impl Selectors {
    pub fn new(entries: &[Selector], prices: &Prices, scope: Scope) -> Self {
        let parts = entries.chunks(64).zip(prices.selectors.chunks(64));
        let groups: Vec<_> = parts.map(|(entries, bits)| Group::new(entries, bits)).collect();
        let (mut floors, mut floor) = (vec![0; groups.len()], 15);
        for (group, out) in groups.iter().zip(&mut floors).rev() {
            floor = group.0[8].into_iter().fold(floor, u8::min);
            *out = floor;
        }
        Self { scope, entries: entries.to_vec(), groups, floors }
    }

    #[inline(always)]
    pub fn get(&self, index: u16) -> Selector {
        self.entries[usize::from(index)]
    }

    /// `start` is a good guess, if it is in the codebook.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        errors: &Errors<S>,
        start: u16,
        recent: &Recent,
        bit_cost: f32,
    ) -> u16 {
        let least = errors.least();
        let excess =
            Errors([errors.0[0] - least, errors.0[1] - least, errors.0[2] - least, errors.0[3] - least]);
        let mut best = recent.history.entries[0];
        let mut bound = excess.with(self.get(best)) + bit_cost * recent.group.bits(0);
        if let Some(&selector) = self.entries.get(usize::from(start)) {
            let cost = excess.with(selector)
                + bit_cost * self.groups[usize::from(start) / 64].bits(usize::from(start) % 64);
            (best, bound) = if cost < bound { (start, cost) } else { (best, bound) };
        }
        // Whatever costs more than the better guess may saturate.
        let tables = tables(simd, &excess, bit_cost, 240.0 / bound);
        let (rungs, mut cheapest) = (tables[8].to_array(), 255);
        if let Some((cost, lane)) = below(recent.group.costs(&tables), cheapest) {
            (cheapest, best) = (cost, recent.history.entries[lane]);
        }
        let (own, count) = (usize::from(start) / 64, self.groups.len());
        let others = match self.scope {
            Scope::Near if start != Code::ANY => own.saturating_sub(NEAR).max(1)..count.min(own + NEAR + 1),
            _ => 1..count,
        };
        for index in std::iter::once(0).chain(others) {
            let (group, floor) = (&self.groups[index], self.floors[index]);
            if rungs[usize::from(floor & 15)] >= cheapest {
                break;
            }
            if let Some((cost, lane)) = below(group.costs(&tables), cheapest) {
                (cheapest, best) = (cost, (index * 64 + lane) as u16);
            }
        }
        best
    }
}

/// The least cost and its first lane, if it is under `limit`.
#[inline(always)]
fn below<S: Simd>(costs: u8x64<S>, limit: u8) -> Option<(u8, usize)> {
    if !costs.simd_lt(limit).any_true() {
        return None;
    }
    let least = costs.reduce_min();
    Some((least, costs.simd_eq(least).to_bitmask().trailing_zeros() as usize))
}

/// For each row of a group, what its 16 values cost.
#[inline(always)]
fn tables<S: Simd>(simd: S, excess: &Errors<S>, bit_cost: f32, scale: f32) -> [u8x64<S>; 9] {
    let mut words = i32x16::splat(simd, 0);
    for index in 0..4 {
        words |= to_byte(excess.0[index] * scale) << (8 * index as u32);
    }
    // Four bytes for each texel, so that 16 hold two pairs.
    let bytes = words.bitcast::<u8x64<S>>().to_array();
    let firsts = u8x16::from_slice(simd, &[0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
    let seconds = u8x16::from_slice(simd, &[4, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7]);
    let rungs = to_byte(f32x16::from_slice(simd, &LADDER) * (bit_cost * scale)).to_array();
    let mut tables = [u8x64::block_splat(u8x16::from_fn(simd, |rung| rungs[rung] as u8)); 9];
    for pair in 0..8 {
        let (row, offset) = (u8x16::from_slice(simd, &bytes[pair / 2 * 16..][..16]), pair as u8 % 2 * 8);
        let first = row.swizzle_dyn_within_blocks(firsts + offset);
        tables[pair] =
            u8x64::block_splat(first.saturating_add(row.swizzle_dyn_within_blocks(seconds + offset)));
    }
    tables
}

#[inline(always)]
fn to_byte<S: Simd>(values: f32x16<S>) -> i32x16<S> {
    (values + 0.5).min(255.0).to_int()
}

/// The selectors that the decoder will hold in its history, which are cheaper to name.
pub struct Recent {
    history: History,
    group: Group,
}

impl Recent {
    pub fn new(selectors: &Selectors, prices: &Prices) -> Self {
        Self { history: History::new(), group: Group::new(&[selectors.get(0); HISTORY], &prices.history) }
    }

    #[inline(always)]
    pub fn note<S: Simd>(&mut self, simd: S, selector: u16, selectors: &Selectors) {
        let changed = match self.history.note(simd, selector) {
            Ok(slot) => [slot, slot / 2],
            Err(slot) => [slot; 2],
        };
        for slot in changed {
            self.group.set(slot, selectors.get(self.history.entries[slot]));
        }
    }
}
