//! Sees that a cut-out keeps its look through compression.

use image::RgbaImage;

use crate::container;
use crate::mips::{Area, Look, mismatch};

/// The share by which coverage may stray after compression. Brightness may stray twice as far.
pub fn tolerance(look: &Look) -> f32 {
    if matches!(look.area, Area::Island(_)) { 0.015 } else { 0.03 }
}

/// How many times more alpha should matter in each attempt than in the last.
pub const ALPHA_GAIN: f32 = 3.0;

/// A level of no more blocks is cheap to encode, and the hardest to get right.
const SMALL_LEVEL: u64 = 4096;

/// The looks of the areas that have enough samples in a level to be steered.
pub fn steered(looks: &[Look], level: &RgbaImage) -> Vec<Look> {
    let measurable = looks.iter().filter(|look| look.area.is_measurable(level.dimensions()));
    // What shares its texels with other areas may have missed its look even before compression.
    let within_reach = |look: &Look| {
        let is_small = container::blocks(level.dimensions(), 0) <= SMALL_LEVEL;
        let found = (is_small && !look.texels.is_empty()).then(|| look.of(level));
        found.filter(|found| excess(look, found) > 0.0).unwrap_or_else(|| look.clone())
    };
    measurable.map(within_reach).collect()
}

/// Measures each of the [`steered`] looks in the `first` encoding of a level, then aims higher or lower and encodes it
/// `again` until that is right. `measure` finds the given looks in an encoding, and leaves the level as it was.
///
/// Returns the best encoding, and whether it is right.
pub fn keep_looks<T>(
    level: &mut RgbaImage,
    targets: &[Look],
    first: T,
    mut again: impl FnMut(&RgbaImage) -> T,
    measure: impl Fn(&mut RgbaImage, &T, &[Look]) -> Vec<Look>,
) -> (T, bool) {
    if targets.is_empty() {
        return (first, true);
    }
    let rounds = if container::blocks(level.dimensions(), 0) > SMALL_LEVEL { 4 } else { 10 };
    let (mut aims, mut attempt, mut best) = (targets.to_vec(), first, (f32::INFINITY, None));
    for round in 1.. {
        let found = measure(level, &attempt, targets);
        let areas = targets.iter().zip(&mut aims).zip(&found);
        let miss: f32 = areas.map(|((target, aim), found)| steer(target, aim, found, level)).sum();
        if miss <= best.0 {
            best = (miss, Some(attempt));
        }
        if miss == 0.0 || round == rounds {
            break;
        }
        attempt = again(level);
    }
    (best.1.expect("the first attempt is kept unless another is better"), best.0 == 0.0)
}

/// By how much more than its tolerance `found` is off the target.
fn excess(target: &Look, found: &Look) -> f32 {
    let brightness = found.brightness.zip(target.brightness);
    let brightness_miss = brightness.map_or(0.0, |(found, target)| mismatch(found, target) - 1.0);
    let miss = (mismatch(found.coverage, target.coverage) - 1.0).max(brightness_miss / 2.0);
    (miss - tolerance(target)).clamp(0.0, 1e3)
}

/// Returns the [`excess`]. If there is any, moves the aim and imposes it on `level`.
fn steer(target: &Look, aim: &mut Look, found: &Look, level: &mut RgbaImage) -> f32 {
    let (miss, brightness) = (excess(target, found), found.brightness.zip(target.brightness));
    if miss > 0.0 {
        // Only part of the way, as the next attempt also gives alpha more weight.
        let correct =
            |aim: f32, (found, target): (f32, f32)| (aim + (target - found) * 0.5).clamp(target * 0.5, 1.0);
        aim.coverage = correct(aim.coverage, (found.coverage, target.coverage));
        aim.brightness = aim.brightness.map(|aim| brightness.map_or(aim, |pair| correct(aim, pair)));
        aim.impose(level);
    }
    miss
}
