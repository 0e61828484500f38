//! An exact count: the earliest darts that land where a plant may stand, and keep their spacing.
//!
//! Here limits come before spacing, so that even a narrow strip fills up. When to give up does not depend on the
//! count. So a higher count only adds plants, and the number that a failed scatter reached is one that fits.

use super::area::Rect;
use super::darts::Dart;
use super::limits::Limits;
use super::neighbours::Neighbours;
use super::pattern::Pattern;
use super::spacing;
use crate::random::Random;
use crate::tiers::{Spot, choose};

const FIRST_DARTS: f64 = 1024.0;
/// After so many darts, ground where none could stay is given up.
const SURVEY_DARTS: usize = 4 << 20;
/// In a rank: the spot was added for a poorer tier, and comes after all others.
const LATE: u32 = 1 << 31;

/// What darts up to some time came to.
#[derive(Default)]
struct Tally {
    thrown: usize,
    /// Those that failed, if at all, only for want of room.
    allowed: usize,
    stayed: usize,
}

/// Spots for each level's count, or as many as fit, and how many each level got.
pub fn scatter(
    limits: &Limits,
    random: Random,
    spacing: f64,
    counts: &[usize],
) -> (Vec<Vec<Spot>>, Vec<usize>) {
    let mut spots: Vec<Vec<Spot>> = Vec::new();
    // A poorer tier lacks some of the plants to keep near, and may need more around those that it has.
    for (level, &count) in counts.iter().enumerate().rev() {
        let found = spots.iter().flatten().filter(|spot| usize::from(spot.floor) <= level).count();
        if level + 1 == counts.len() {
            spots = throw(limits, &Pattern::new(random, spacing, limits.finest_step()), count);
        } else if found < count && !limits.near_to.is_empty() {
            let pattern = Pattern::new(random.fork(level as u64), spacing, limits.finest_step());
            let near_to: Vec<_> = limits.near_to.iter().map(|layer| layer.up_to(level as u32)).collect();
            let taken = Neighbours::of(spots.iter().flatten().map(|spot| spot.at), pattern.spacing);
            let mut limits = Limits { near_to: &near_to, ..limits.clone() };
            limits.clear_of.push(&taken);
            let mut more = throw(&limits, &pattern, count - found);
            more.iter_mut().flatten().for_each(|spot| spot.rank |= LATE);
            spots.extend(more);
        }
    }
    let reached = choose(&mut spots, counts);
    (spots, reached)
}

/// The `count` earliest that stay, or as many as fit.
fn throw(limits: &Limits, pattern: &Pattern, count: usize) -> Vec<Vec<Spot>> {
    let live = limits.live(limits.area.bounds());
    if count == 0 || live.rect.is_empty() {
        return Vec::new();
    }
    // The time at which it is next asked whether to go on.
    let mut review = (FIRST_DARTS / live.area).min(pattern.darts.end());
    let (mut time, mut fertile) = (review, None);
    loop {
        let mut limits = limits.clone();
        limits.within.extend(&fertile);
        let (mut spots, Tally { thrown, allowed, stayed }) = round(&limits, pattern, time);
        if stayed >= count {
            let mut ranks: Vec<u32> = spots.iter().flatten().map(|spot| spot.rank).collect();
            let last = *ranks.select_nth_unstable(count - 1).1;
            spots.iter_mut().for_each(|spots| spots.retain(|spot| spot.rank <= last));
            return spots;
        }
        if time == review {
            // By now it has over nine tenths of what darts would ever fit.
            let is_full = allowed > 256 + 32 * stayed;
            if is_full || time >= pattern.darts.end() || thrown >= SURVEY_DARTS && stayed == 0 {
                return spots;
            }
            let is_sparse = 64 * allowed <= thrown;
            if is_sparse && thrown >= SURVEY_DARTS {
                let reach = 4.0 / time.sqrt() + 2.0 * pattern.spacing;
                fertile = Some(Neighbours::of(spots.iter().flatten().map(|spot| spot.at), reach));
            }
            // The fewer darts lack room, the longer until it can be full.
            let room = allowed as f64 / (allowed - stayed + 1) as f64;
            review = (review * if is_sparse { 4.0 } else { (8.0 * room).clamp(2.0, 4096.0) })
                .min(pattern.darts.end());
            if allowed > 8 * stayed {
                review = review.min(2.0 * time);
            }
        }
        time = enough(pattern, time, Tally { thrown, allowed, stayed }, count).min(review);
    }
}

/// A time by which `count` darts have very likely stayed, given how it stood at `time`.
fn enough(pattern: &Pattern, time: f64, tally: Tally, count: usize) -> f64 {
    let (count, stayed) = (count as f64, tally.stayed.max(1) as f64);
    // A rough guess is first tried on a few, which costs little and makes the next one good.
    let wanted = match count > 64.0 * stayed {
        true => count / 16.0,
        false => count * (1.01 + 2.0 / stayed.sqrt()),
    };
    // Masks let only a share of the darts through, and only those crowd each other.
    let crowding = (tally.allowed.max(1) as f64 / stayed - 1.0).max(0.0);
    let crowding = if pattern.spacing > spacing::NO_SPACING { crowding } else { 0.0 };
    let factor = wanted / stayed;
    time * (factor / (1.0 + crowding - crowding * factor).max(0.25)).max(1.02)
}

fn round(limits: &Limits, pattern: &Pattern, time: f64) -> (Vec<Vec<Spot>>, Tally) {
    let block = |rect: Rect| {
        let mut tally = Tally::default();
        let stayed = spacing::settle(rect, pattern.spacing, time, |outer| {
            let mut darts = Vec::new();
            tally.thrown = gather(limits, pattern, outer, time, &mut darts);
            tally.allowed = darts.iter().filter(|dart| rect.holds(dart.at)).count();
            darts
        });
        let spot = |dart: &Dart| Spot {
            at: dart.at,
            rank: dart.time.to_bits(),
            floor: dart.floor,
            ..Spot::default()
        };
        (stayed.iter().map(spot).collect::<Vec<_>>(), tally)
    };
    let mut all = Tally::default();
    let blocks = pattern.in_blocks(limits.area.bounds(), time, &|rect| limits.live(rect), &block);
    let spots = blocks.into_iter().map(|(spots, tally)| {
        all.thrown += tally.thrown;
        all.allowed += tally.allowed;
        all.stayed += spots.len();
        spots
    });
    (spots.collect(), all)
}

/// Adds the darts of `rect` that the limits allow, and returns how many were thrown.
fn gather(limits: &Limits, pattern: &Pattern, rect: Rect, time: f64, darts: &mut Vec<Dart>) -> usize {
    let live = limits.live(rect);
    if live.rect.is_empty() {
        return 0;
    }
    if let Some(halves) = live.halves(time) {
        return halves.iter().map(|&half| gather(limits, pattern, half, time, darts)).sum();
    }
    let mut thrown = 0;
    pattern.darts.each(live.rect, time, |dart| {
        thrown += 1;
        if limits.mask.is_none_or(|mask| mask.keeps(dart.at, dart.luck)) {
            darts.extend(limits.floor(dart.at).map(|floor| Dart { floor, ..dart }));
        }
    });
    thrown
}
