//! Sees that a cut-out keeps its look through compression.

use image::RgbaImage;

use crate::container;
use crate::mips::{Look, mismatch};

/// The share by which coverage may stray after compression. Brightness may stray twice as far.
pub const TOLERANCE: f32 = 0.03;

/// How many times more alpha should matter in each attempt than in the last.
pub const ALPHA_GAIN: f32 = 3.0;

/// The looks of the frames that have enough samples in a level to be steered.
pub fn steered(looks: &[Look], level: &RgbaImage) -> Vec<Look> {
    looks.iter().copied().filter(|look| look.frame.at(level.dimensions()).shorter_side() >= 8).collect()
}

/// Measures each frame's look in the `first` encoding of a level, then aims higher or lower and encodes it
/// `again` until that is right. `measure` finds the given looks in an encoding, and leaves the level as it was.
///
/// Returns the best encoding, and whether it is right.
pub fn keep_looks<T>(
    level: &mut RgbaImage,
    looks: &[Look],
    first: T,
    mut again: impl FnMut(&RgbaImage) -> T,
    measure: impl Fn(&mut RgbaImage, &T, &[Look]) -> Vec<Look>,
) -> (T, bool) {
    let targets = steered(looks, level);
    if targets.is_empty() {
        return (first, true);
    }
    // Small levels are cheap to encode, and the hardest to get right.
    let rounds = if container::blocks(level.dimensions(), 0) > 4096 { 4 } else { 10 };
    let (mut aims, mut attempt, mut best) = (targets.clone(), first, (f32::INFINITY, None));
    for round in 1.. {
        let found = measure(level, &attempt, &targets);
        let frames = targets.iter().zip(&mut aims).zip(&found);
        let miss = frames.map(|((target, aim), found)| steer(target, aim, found, level)).fold(0.0, f32::max);
        if miss <= best.0 {
            best = (miss, Some(attempt));
        }
        if miss <= TOLERANCE || round == rounds {
            break;
        }
        attempt = again(level);
    }
    (best.1.expect("the first attempt is kept unless another is better"), best.0 <= TOLERANCE)
}

/// Returns how far `found` is from the target. If that is too far, moves the aim and imposes it on `level`.
fn steer(target: &Look, aim: &mut Look, found: &Look, level: &mut RgbaImage) -> f32 {
    let brightness = found.brightness.zip(target.brightness);
    let brightness_miss = brightness.map_or(0.0, |(found, target)| mismatch(found, target) - 1.0);
    let miss = (mismatch(found.coverage, target.coverage) - 1.0).max(brightness_miss / 2.0);
    if miss > TOLERANCE {
        // Only part of the way, as the next attempt also gives alpha more weight.
        let correct =
            |aim: f32, (found, target): (f32, f32)| (aim + (target - found) * 0.5).clamp(target * 0.5, 1.0);
        aim.coverage = correct(aim.coverage, (found.coverage, target.coverage));
        aim.brightness = aim.brightness.map(|aim| brightness.map_or(aim, |pair| correct(aim, pair)));
        aim.impose(level);
    }
    miss
}
