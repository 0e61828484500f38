//! Values along a curve, such as its heights, and the ramps that they are shaped with.

use super::Curve;

/// How far along a curve each of its points is, in metres.
pub struct Distances(pub Vec<f64>);

impl Distances {
    pub fn new(curve: &Curve) -> Self {
        let ends = curve.lines().scan(0.0, |sum, [from, to]| {
            *sum += from.distance(to);
            Some(*sum)
        });
        Self([0.0].into_iter().chain(ends).collect())
    }

    pub fn length(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    /// The point before a place on the curve, and the share of the way from it to the next. Beyond an end, that end.
    pub fn locate(&self, along: f64) -> (usize, f64) {
        let point = self.0.partition_point(|&own| own <= along).clamp(1, self.0.len() - 1) - 1;
        (point, ((along - self.0[point]) / (self.0[point + 1] - self.0[point])).clamp(0.0, 1.0))
    }

    /// The points from one place to another.
    pub fn between(&self, from: f64, to: f64) -> std::ops::Range<usize> {
        self.0.partition_point(|&own| own < from)..self.0.partition_point(|&own| own <= to)
    }

    /// Of something that has a value at each point.
    pub fn value(&self, along: f64, value: impl Fn(usize) -> f64) -> f64 {
        let (point, share) = self.locate(along);
        mix(value(point), value(point + 1), share)
    }

    /// Each value as a mean of those within `radius`, or as far as the nearer end. So an even slope stays as it is, and
    /// so do both ends.
    pub fn smoothed(&self, values: &[f64], radius: f64) -> Vec<f64> {
        const TAPS: i32 = 16;
        let mean = |&along: &f64| {
            let step = radius.min(along).min(self.length() - along) / f64::from(TAPS);
            let tap = |tap: i32| {
                f64::from(TAPS - tap.abs()) * self.value(along + f64::from(tap) * step, |point| values[point])
            };
            (1 - TAPS..TAPS).map(tap).sum::<f64>() / f64::from(TAPS * TAPS)
        };
        self.0.iter().map(mean).collect()
    }
}

/// Exactly `from` where the two are equal.
#[inline]
pub fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// Falls smoothly from 1 at 0 to 0 at 1.
#[inline]
pub fn fade(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    1.0 - share * share * (3.0 - 2.0 * share)
}

/// Heights that each claim a place with a strength from 0 to 1. Where one claims it fully, weaker ones count for little.
#[derive(Clone, Copy, Default)]
pub struct Claims {
    sum: f64,
    weights: f64,
    strongest: f64,
}

impl Claims {
    /// Of two as strong, that with the greater `weight` counts for more.
    #[inline]
    pub fn add(&mut self, height: f64, strength: f64, weight: f64) {
        let weight = weight * strength / (1.001 - strength);
        (self.sum, self.weights) = (self.sum + weight * height, self.weights + weight);
        self.strongest = self.strongest.max(strength);
    }

    #[inline]
    pub fn over(self, unclaimed: f64) -> f64 {
        if self.strongest > 0.0 { mix(unclaimed, self.sum / self.weights, self.strongest) } else { unclaimed }
    }
}
