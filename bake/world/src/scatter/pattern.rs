//! Darts that keep a spacing: what every scattered layer is cut from.

use super::area::Rect;
use super::darts::{Dart, Darts};
use super::spacing::{self, NO_SPACING};
use crate::quantizer::Quantizer;
use crate::random::Random;

/// The most plants for each square of the spacing. Darts jam at 0.7, and the last of those take for ever.
pub const MOST_PACKED: f64 = 0.6;
/// For each square of the spacing: a number of darts, and how many of them fall for each that stays.
/// `packing_is_as_measured` takes these figures.
const PACKING: [(f64, f64); 15] = [
    (0.0, 1.0),
    (0.04, 1.042),
    (0.083, 1.069),
    (0.146, 1.168),
    (0.21, 1.229),
    (0.27, 1.297),
    (0.333, 1.358),
    (0.46, 1.603),
    (0.583, 1.801),
    (0.833, 2.157),
    (1.333, 2.951),
    (2.333, 4.632),
    (4.0, 7.333),
    (8.0, 13.669),
    (16.0, 25.934),
];
/// So many darts stay in the CPU's cache.
const BLOCK_DARTS: f64 = 16384.0;
/// To look for fewer darts than these costs more than to throw them.
const FEW_DARTS: f64 = 256.0;

pub struct Pattern {
    pub darts: Darts,
    pub spacing: f64,
}

/// The part of a rectangle that may hold plants.
#[derive(Clone, Copy)]
pub struct Live {
    pub rect: Rect,
    /// At least the square metres of it that may.
    pub area: f64,
}

impl Pattern {
    pub fn new(random: Random, spacing: f64, finest: Quantizer) -> Self {
        Self { darts: Darts::new(random, spacing, finest), spacing: spacing.max(NO_SPACING) }
    }

    /// The darts that stay in `rect` by `time` where nothing limits them, earliest first.
    pub fn unlimited(&self, rect: Rect, time: f64) -> Vec<Dart> {
        spacing::settle(rect, self.spacing, time, |outer| {
            let mut darts = Vec::with_capacity((1.1 * time * outer.area()) as usize + 16);
            self.darts.each(outer, time, |dart| darts.push(dart));
            darts
        })
    }

    /// Cuts what is live of `rect` into blocks that are worth settling alone, and works on those in parallel.
    pub fn in_blocks<T: Send>(
        &self,
        rect: Rect,
        time: f64,
        live: &(impl Fn(Rect) -> Live + Sync),
        work: &(impl Fn(Rect) -> T + Sync),
    ) -> Vec<T> {
        let part = live(rect);
        // Much of a narrower block's work would be its margin.
        match part.halves(time).filter(|_| part.rect.longest_side() > 96.0 * self.spacing) {
            _ if part.rect.is_empty() => Vec::new(),
            None => vec![work(part.rect)],
            Some([a, b]) => {
                let half = |rect| self.in_blocks(rect, time, live, work);
                let (mut first, second) = rayon::join(|| half(a), || half(b));
                first.extend(second);
                first
            }
        }
    }

    /// How many darts have stayed on each square metre by `time`.
    pub fn density_at(&self, time: f64) -> f64 {
        let darts = time * self.spacing * self.spacing;
        let (least, rise) = packing(|&(next, _)| next < darts);
        time / (least + rise * darts)
    }

    /// When `density` is reached. It is at most [`MOST_PACKED`] for each square of the spacing.
    pub fn time_of(&self, density: f64) -> f64 {
        let packed = density * self.spacing * self.spacing;
        let (least, rise) = packing(|&(darts, each)| darts < packed * each);
        density * least / (1.0 - rise * packed)
    }
}

/// The line through the last point of [`PACKING`] that `is_passed`, and the next: its value at 0, and its slope.
fn packing(is_passed: impl Fn(&(f64, f64)) -> bool) -> (f64, f64) {
    let next = PACKING.iter().filter(|point| is_passed(point)).count().clamp(1, PACKING.len() - 1);
    let (from, to) = (PACKING[next - 1], PACKING[next]);
    let rise = (to.1 - from.1) / (to.0 - from.0);
    (from.1 - rise * from.0, rise)
}

impl Live {
    pub fn whole(rect: Rect) -> Self {
        Self { rect, area: rect.area() }
    }

    /// None if it is small and full enough to throw at whole.
    pub fn halves(self, time: f64) -> Option<[Rect; 2]> {
        let Self { rect, area } = self;
        let most = if 4.0 * area < rect.area() { FEW_DARTS } else { BLOCK_DARTS };
        (time * rect.area() > most).then(|| rect.halves())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{DVec2, dvec2};

    fn pattern(seed: u64, spacing: f64) -> Pattern {
        Pattern::new(Random(seed), spacing, Quantizer::new(-10))
    }

    #[test]
    fn packing_is_as_measured() {
        let measure = |darts: f64| {
            let rect = Rect::centered(DVec2::ZERO, DVec2::splat(2.0 * (2e5 / darts.min(4.0)).sqrt()));
            let pattern = pattern(7, 4.0);
            let stayed = |block| pattern.unlimited(block, darts / 16.0).len();
            let stayed: usize = pattern.in_blocks(rect, darts / 16.0, &Live::whole, &stayed).iter().sum();
            (darts, darts / 16.0 * rect.area() / stayed as f64)
        };
        let measured: Vec<_> = PACKING[1..].iter().map(|&(darts, _)| measure(darts)).collect();
        let agree = measured.iter().zip(&PACKING[1..]).all(|(a, b)| (a.1 / b.1 - 1.0).abs() < 0.004);
        assert!(agree, "{measured:.4?}");
    }

    #[test]
    fn any_rectangle_has_what_throwing_at_the_whole_plane_leaves_there() {
        for (seed, spacing, time) in [(1, 1.0, 0.3), (2, 2.5, 2.0), (3, 0.3, 30.0), (4, 0.0, 2.0)] {
            let pattern = pattern(seed, spacing);
            let mut all = Vec::new();
            let plane = Rect::centered(DVec2::ZERO, DVec2::splat(25.0 * spacing.max(0.3)));
            pattern.darts.each(plane, time, |dart| all.push(dart));
            all.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.luck.cmp(&b.luck)));
            let mut stayed: Vec<Dart> = Vec::new();
            for dart in all {
                if stayed.iter().all(|other| other.at.distance(dart.at) >= pattern.spacing) {
                    stayed.push(dart);
                }
            }
            let mut random = Random(seed);
            for _ in 0..20 {
                let rect = Rect::centered(random.in_disc() * 0.3 * plane.max, dvec2(0.2, 0.1) * plane.max);
                let expected: Vec<_> = stayed.iter().copied().filter(|dart| rect.holds(dart.at)).collect();
                assert!(!expected.is_empty() && pattern.unlimited(rect, time) == expected);
            }
        }
    }
}
