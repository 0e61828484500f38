//! Fills the gaps in a heightmap from the ground around them.

use glam::{USizeVec2, usizevec2};

/// About how many samples are smoothed at each size. Where that makes few passes, the next smaller size has
/// settled whatever is wider than those reach.
const EFFORT: usize = 1 << 22;

/// Replaces each NaN, in time that grows with the samples and not with the width of a gap. The result is smooth,
/// and neither higher nor lower than the known ground. Some sample must be known.
pub fn fill(values: &mut [f32], size: USizeVec2) {
    if !values.iter().any(|value| value.is_nan()) {
        return;
    }
    let (index, last, half) = (|at: USizeVec2| at.y * size.x + at.x, size - 1, (size + 1) / 2);
    let mean = |at: USizeVec2| {
        let four = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|step| values[index((2 * at + USizeVec2::from(step)).min(last))]);
        let known = || four.iter().filter(|value| !value.is_nan());
        known().sum::<f32>() / known().count() as f32
    };
    let mut coarse: Vec<f32> = places(half).map(mean).collect();
    fill(&mut coarse, half);

    let gaps: Vec<_> =
        places(size).filter(|&at| values[index(at)].is_nan()).map(|at| at.as_uvec2()).collect();
    let passes = (EFFORT / gaps.len()).clamp(6, 128);
    let gaps = || gaps.iter().map(|at| at.as_usizevec2());
    gaps().for_each(|at| values[index(at)] = coarse[at.y / 2 * half.x + at.x / 2]);
    for at in (0..passes).flat_map(|_| gaps()) {
        let pair = |axis| values[index(at.saturating_sub(axis))] + values[index((at + axis).min(last))];
        values[index(at)] = 0.25 * (pair(USizeVec2::X) + pair(USizeVec2::Y));
    }
}

fn places(size: USizeVec2) -> impl Iterator<Item = USizeVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| usizevec2(x, y)))
}
