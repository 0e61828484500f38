//! Chooses each block's mode: the one with the least error, counting each bit it takes as some error too.

use fearless_simd::prelude::*;

use super::block::Block;
use super::choice::{Choice, REPEAT};
use super::dictionary::Dictionary;
use super::hints::hints;
use super::lanes::{Group, Lanes, Mask, Plane, Source, splat};
use super::line::{Line, Points};
use super::modes::{Layout, Mode, SOLID};
use super::partition::{best_patterns, odd_channel};
use super::{Effort, Encoder};

// What Zstandard spends, in bits: on a solid block, on a reference to earlier weights, and on each unused bit.
const SOLID_BITS: f32 = 38.0;
const REFERENCE_BITS: f32 = 8.0;
const ZERO_BIT: f32 = 0.6;

/// Which modes can hold a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Opaque,
    Translucent,
    /// Grey, with any alpha but fully opaque.
    Grey,
}

/// Encodes blocks of one class into `out`, unoriented.
#[inline(always)]
pub fn search<S: Simd>(
    simd: S,
    sources: &[Source],
    class: Class,
    Encoder { effort, importance, .. }: &Encoder,
    dictionary: &Dictionary,
    out: &mut Vec<Block>,
) {
    for sources in sources.chunks(S::f32s::LEN) {
        let mut group = Group::load(simd, sources, *importance);
        if class == Class::Translucent {
            group.favour_flat_color();
        }
        let zero = splat(simd, 0.0);
        let best = Choice::new(SOLID, zero, zero);
        let mut search = Search { group: &group, effort, dictionary, bit_cost: zero, best };
        match class {
            Class::Opaque => search.opaque(),
            Class::Translucent => search.translucent(),
            Class::Grey => search.grey(),
        }
        let best = &search.best;
        let biased = best.mode.simd_lt(10.0) | best.mode.simd_gt(12.0);
        let hints = hints(&group, biased, class != Class::Opaque);
        best.extract(hints, sources.len(), out);
    }
}

struct Search<'a, S: Simd> {
    group: &'a Group<S>,
    effort: &'a Effort,
    dictionary: &'a Dictionary,
    /// The squared error that one bit is worth.
    bit_cost: Lanes<S>,
    best: Choice<S>,
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn opaque(&mut self) {
        let Group { simd, channels: [red, green, blue, _], color_weight, .. } = self.group;
        let (values, weights) = ([red, green, blue], [color_weight; 2]);
        let points = Points::<S, 3, false>::new(*simd, values, weights);
        self.cheap_modes(&points);
        self.single(&points, self.effort.opaque_lines);
        self.dual_color::<2, false>(&points);
        for modes in self.effort.opaque_splits {
            self.split(&points, values, weights, modes);
        }
    }

    #[inline(always)]
    fn translucent(&mut self) {
        let Group { simd, channels: [red, green, blue, alpha], color_weight, alpha_weight } = self.group;
        let (values, weights) = ([red, green, blue, alpha], [color_weight, alpha_weight]);
        let points = Points::<S, 4, true>::new(*simd, values, weights);
        self.cheap_modes(&points);
        self.single(&points, self.effort.translucent_lines);
        let color = Points::new(*simd, [red, green, blue], [color_weight; 2]);
        self.dual_alpha(&color, self.effort.translucent_planes);
        self.dual_color::<3, true>(&color);
        self.split(&points, values, weights, &[9]);
    }

    #[inline(always)]
    fn grey(&mut self) {
        let Group { simd, channels: [grey, _, _, alpha], color_weight, alpha_weight } = self.group;
        let mut grey_weight = *color_weight;
        for weight in &mut grey_weight {
            *weight *= 3.0;
        }
        let (values, weights) = ([grey, alpha], [&grey_weight, alpha_weight]);
        let points = Points::<S, 2, true>::new(*simd, values, weights);
        self.cheap_modes(&points);
        self.single(&points, &[15]);
        self.dual_alpha(&Points::new(*simd, [grey], [&grey_weight; 2]), &[17]);
        self.split(&points, values, weights, &[16]);
    }

    /// What a mode costs before any error.
    #[inline(always)]
    fn price(&self, mode: &Mode) -> Lanes<S> {
        self.bit_cost * (mode.length() as f32 + (128 - mode.length()) as f32 * ZERO_BIT)
    }

    /// The lanes that a mode could improve if it left no more than `error`.
    #[inline(always)]
    fn could_gain(&self, mode: &Mode, error: Lanes<S>) -> Mask<S> {
        self.best.cost.simd_gt(self.price(mode) + error)
    }

    /// One colour, or weights from the dictionary: about half the bits of any other block.
    #[inline(always)]
    fn cheap_modes<const N: usize, const ALPHA: bool>(&mut self, points: &Points<S, N, ALPHA>) {
        let zero = splat(self.group.simd, 0.0);
        let mut solid = Choice::<S>::new(SOLID, zero, zero);
        for c in 0..N {
            solid.cost += points.scatter[c][c];
        }
        // Error shows less amid contrast and noise, so bits are worth more there.
        let contrast = (solid.cost * (6.0 / 15_000.0)).min(6.0);
        let noise = if ALPHA { zero } else { points.spreads().1.max(0.0) * 0.01 };
        self.bit_cost = (contrast + noise + 1.0) * self.effort.bit_cost;
        solid.cost += self.bit_cost * SOLID_BITS;
        for c in 0..N {
            let miss = points.mean[c].round_ties_even() - points.mean[c];
            solid.cost += miss * miss * points.total(c);
        }
        for c in 0..4 {
            let from = if N == 2 { c / 3 } else { c };
            solid.ends[c] = if from < N { points.mean[from].round_ties_even() } else { zero + 255.0 };
        }
        self.best = solid;

        if let Some(likest) = self.dictionary.likest(self.group.simd, &points.positions) {
            let (ends, error) = points.fit_ends(&likest.shares, &likest.ranges);
            let price = self.bit_cost * (likest.header_length + REFERENCE_BITS);
            let choice =
                Choice::new(REPEAT, likest.entry, price).with(&Line { error, ends, rows: [zero; 4] }, 0, 0);
            self.best.offer(zero.simd_eq(zero), &choice);
        }
    }

    #[inline(always)]
    fn single<const N: usize, const ALPHA: bool>(&mut self, points: &Points<S, N, ALPHA>, modes: &[u8]) {
        let zero = splat(self.group.simd, 0.0);
        let (along, across) = points.spreads();
        for &number in modes {
            let mode = Mode::numbered(number);
            // The line leaves what lies across it, and its weights leave a share of what lies along it.
            let share = 0.4 / (1 << (2 * mode.weight_bits)) as f32;
            let floor = if ALPHA { zero } else { across * 0.9 + along * share };
            let wanted = self.could_gain(mode, floor);
            if wanted.any_true() {
                let line = points.fit(mode, self.effort.rounds, mode.weight_bits);
                self.best.offer(wanted, &Choice::new(number, zero, self.price(mode)).with(&line, 0, 0));
            }
        }
    }

    /// One colour channel on a line of its own. The other line has `N` channels: two colours, and alpha
    /// with `ALPHA`.
    #[inline(always)]
    fn dual_color<const N: usize, const ALPHA: bool>(&mut self, color: &Points<S, 3, false>) {
        let Group { simd, channels: [red, green, blue, alpha], color_weight, alpha_weight } = self.group;
        let mode = Mode::numbered(if ALPHA { 11 } else { 6 });
        let (apart, error) = odd_channel::<S>(&color.scatter);
        // Four weights seldom leave less error than this.
        let mut wanted = self.could_gain(mode, error + color.spreads().0 * 0.03 + 10.0);
        if ALPHA {
            wanted &= (color.spreads().1 * 4.0).simd_gt(self.best.cost);
        }
        if wanted.all_false() {
            return;
        }
        // The odd channel changes places with blue.
        let (is_red, is_green) = (apart.simd_eq(0.0), apart.simd_eq(1.0));
        let (mut first, mut second, mut odd) = (*red, *green, *blue);
        for texel in 0..16 {
            [first[texel], second[texel], odd[texel]] =
                swap::<S>([red[texel], green[texel], blue[texel]], is_red, is_green);
        }
        let rest = std::array::from_fn(|c| [&first, &second, alpha][c]);
        let rest = Points::<S, N, ALPHA>::new(*simd, rest, [color_weight, alpha_weight]);
        let odd = Points::<S, 1, false>::new(*simd, [&odd], [color_weight; 2]);
        let mut choice = self.dual(mode, apart, &rest, &odd);
        choice.ends.swap(2, N);
        [choice.ends[0], choice.ends[1], choice.ends[2]] =
            swap::<S>([choice.ends[0], choice.ends[1], choice.ends[2]], is_red, is_green);
        self.best.offer(wanted, &choice);
    }

    /// Alpha on a line of its own.
    #[inline(always)]
    fn dual_alpha<const N: usize>(&mut self, color: &Points<S, N, false>, modes: &[u8]) {
        let Group { simd, channels, alpha_weight, .. } = self.group;
        let alpha = Points::<S, 1, false>::new(*simd, [&channels[3]], [alpha_weight; 2]);
        for &number in modes {
            let mode = Mode::numbered(number);
            let wanted = self.could_gain(mode, color.spreads().1);
            if wanted.any_true() {
                let choice = self.dual(mode, splat(*simd, 3.0), color, &alpha);
                self.best.offer(wanted, &choice);
            }
        }
    }

    #[inline(always)]
    fn dual<const N: usize, const ALPHA: bool>(
        &self,
        mode: &Mode,
        apart: Lanes<S>,
        rest: &Points<S, N, ALPHA>,
        odd: &Points<S, 1, false>,
    ) -> Choice<S> {
        let (rounds, bits) = (self.effort.rounds, mode.weight_bits);
        let (rest, odd) = (rest.fit(mode, rounds, 2 * bits), odd.fit(mode, rounds, 2 * bits));
        Choice::new(mode.number, apart, self.price(mode)).with(&rest, 0, 0).with(&odd, N, bits)
    }

    /// Two subsets, in `modes` that share their patterns.
    #[inline(always)]
    fn split<const N: usize, const ALPHA: bool>(
        &mut self,
        points: &Points<S, N, ALPHA>,
        values: [&Plane<S>; N],
        weights: [&Plane<S>; 2],
        modes: &[u8],
    ) {
        let simd = self.group.simd;
        let first_mode = Mode::numbered(modes[0]);
        // Coarse endpoints leave about this much error however well the pattern fits.
        let wanted = self.could_gain(first_mode, splat(simd, 80.0));
        let (Layout::Split(patterns), true) =
            (first_mode.layout, self.effort.patterns > 0 && wanted.any_true())
        else {
            return;
        };
        let ranked = best_patterns(points, weights[usize::from(ALPHA)], patterns);
        for pattern in &ranked[..self.effort.patterns] {
            let zero = splat(simd, 0.0);
            let mut masked = [[[zero; 16]; 2]; 2];
            for texel in 0..16 {
                let in_first = (pattern.bits & 1 << texel).simd_eq(0);
                for set in 0..1 + usize::from(ALPHA) {
                    masked[0][set][texel] = in_first.select(weights[set][texel], zero);
                    masked[1][set][texel] = in_first.select(zero, weights[set][texel]);
                }
            }
            let first = Points::<S, N, ALPHA>::new(simd, values, [&masked[0][0], &masked[0][1]]);
            let second = Points::<S, N, ALPHA>::new(simd, values, [&masked[1][0], &masked[1][1]]);
            for &number in modes {
                let mode = Mode::numbered(number);
                let floor = if ALPHA { zero } else { first.spreads().1 + second.spreads().1 };
                let wanted = wanted & self.could_gain(mode, floor);
                if wanted.any_true() {
                    let (rounds, bits) = (self.effort.rounds, mode.weight_bits);
                    let choice = Choice::new(number, pattern.number, self.price(mode))
                        .with(&first.fit(mode, rounds, bits), 0, 0)
                        .with(&second.fit(mode, rounds, bits), N, 0);
                    self.best.offer(wanted, &choice);
                }
            }
        }
    }
}

/// Swaps the last of three values with the first, the second or neither.
#[inline(always)]
fn swap<S: Simd>([a, b, c]: [Lanes<S>; 3], first: Mask<S>, second: Mask<S>) -> [Lanes<S>; 3] {
    [first.select(c, a), second.select(c, b), first.select(a, second.select(b, c))]
}
