//! An endless rain of darts on an endless plane, of which any part can be worked out alone.
//!
//! A dart has a time, and by time `t` there are `t` darts on each square metre. They fall on grids, each twice as
//! fine as the one before and each after it, one to a square. So the cost follows the darts that are asked for,
//! and their number in any area is closer to its share than chance would have it.

use super::area::Rect;
use crate::quantizer::Quantizer;
use crate::random::Random;
use glam::{DVec2, dvec2};

/// Steps of 3 cm do not show, and take few bytes.
const COARSEST_STEP: i32 = -5;
/// The squares of the first grid are about 2^this metres wide.
const WIDEST_SQUARE: i32 = 22;
/// The order in which the four squares of a cell get their darts, but for a random mirroring.
const SQUARES: [u64; 4] = [0, 3, 1, 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dart {
    pub at: DVec2,
    pub time: f32,
    /// Random. It settles ties, and whether a grey mask keeps the dart.
    pub luck: u32,
    /// See [`crate::tiers::Spot::floor`].
    pub floor: u16,
}

pub struct Darts {
    /// The widest first.
    grids: Vec<Grid>,
}

struct Grid {
    square: f64,
    /// Darts lie on its steps from the start, so that what is tested is what is written.
    steps: Quantizer,
    random: Random,
}

impl Darts {
    /// The grids are in proportion to `spacing`, so that every spacing packs alike. No step is finer than `finest`.
    pub fn new(random: Random, spacing: f64, finest: Quantizer) -> Self {
        let (unit, coarsest) = match spacing > finest.step {
            true => (spacing, Quantizer::within(spacing / 32.0).exponent.min(COARSEST_STEP)),
            false => (1.0, COARSEST_STEP),
        };
        let grid = |power: i32| {
            let square = libm::ldexp(unit, power);
            let exponent = Quantizer::within(square / 16.0).exponent.min(coarsest).max(finest.exponent);
            Grid { square, steps: Quantizer::new(exponent), random: random.fork(power as u64) }
        };
        let grids = (i32::MIN..=WIDEST_SQUARE - libm::ilogb(unit)).rev().map(grid);
        Self { grids: grids.take_while(|grid| 16.0 * grid.square > finest.step).collect() }
    }

    /// No dart falls later. By then each place has had dozens.
    pub fn end(&self) -> f64 {
        self.grids.last().map_or(0.0, |grid| 1.0 / (grid.square * grid.square))
    }

    /// Visits the darts that fall in `rect`, less its greatest edges, before `time`.
    pub fn each(&self, rect: Rect, time: f64, mut visit: impl FnMut(Dart)) {
        for Grid { square, steps, random } in &self.grids {
            // The wider grids together have a third as many squares.
            let density = 1.0 / (square * square);
            let (start, turn) = (density / 3.0, density / 4.0);
            if start > time {
                break;
            }
            let turns = (((time - start) / turn) as usize + 1).min(SQUARES.len());
            let cells = rect.grown(steps.step).corners().map(|at| (at / (2.0 * square)).floor().as_i64vec2());
            for z in cells[0].y..cells[1].y + 1 {
                let row = random.fork(z as u64);
                for x in cells[0].x..cells[1].x + 1 {
                    let mut random = row.skip(16 * x);
                    let mirror = random.bits() & 3;
                    for (index, which) in SQUARES[..turns].iter().enumerate() {
                        let which = (which ^ mirror) as i64;
                        let corner = dvec2((2 * x + which % 2) as f64, (2 * z + which / 2) as f64);
                        let at = ((corner + random.in_square()) * square).map(|value| steps.snap(value));
                        let bits = random.bits();
                        let share = f64::from((bits >> 32) as u32) / (1u64 << 32) as f64;
                        let when = (start + turn * (index as f64 + share)) as f32;
                        if f64::from(when) < time && rect.holds(at) {
                            visit(Dart { at, time: when, luck: bits as u32, floor: 0 });
                        }
                    }
                }
            }
        }
    }
}

/// Sorts by time, in a few steps for each dart: their times are spread evenly up to `time`.
pub fn in_order(darts: &[Dart], time: f64) -> Vec<Dart> {
    let scale = darts.len() as f64 / time;
    let bucket = |dart: &Dart| (f64::from(dart.time) * scale) as u32 as usize;
    let mut starts = vec![0u32; darts.len() + 2];
    darts.iter().for_each(|dart| starts[bucket(dart) + 1] += 1);
    (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
    let mut sorted = vec![Dart::default(); darts.len()];
    for dart in darts {
        let next = &mut starts[bucket(dart)];
        sorted[*next as usize] = *dart;
        *next += 1;
    }
    let key = |dart: &Dart| u64::from(dart.time.to_bits()) << 32 | u64::from(dart.luck);
    for mut i in 1..sorted.len() {
        while i > 0 && key(&sorted[i]) < key(&sorted[i - 1]) {
            sorted.swap(i, i - 1);
            i -= 1;
        }
    }
    sorted
}
