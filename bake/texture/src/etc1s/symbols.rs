//! Turns a slice into the symbols of BasisLZ, to be counted or written.

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use rayon::prelude::*;

use super::codes::{Code, Codebooks, Slice};

/// The selectors that the decoder remembers: the most that it can.
pub const HISTORY: usize = 64;
/// The shortest run, of predictions or of selectors.
const SHORTEST_RUN: usize = 3;
/// The prediction symbol that repeats the last one.
const REPEAT: usize = 256;
/// The run symbol after which the length follows in full.
const LONG_RUN: usize = 63;

/// The Huffman codes of a slice, in the order in which the file holds them.
#[derive(Clone, Copy)]
pub enum Model {
    /// Where each of 2x2 blocks gets its endpoint.
    Predictions,
    /// How far an endpoint lies after the previous block's.
    Steps,
    /// An entry of the codebook, a slot of the history, or a run of its first slot.
    Selectors,
    Runs,
}

pub trait Sink {
    fn symbol(&mut self, model: Model, symbol: usize);
    /// A number of any size, in chunks of so many bits.
    fn number(&mut self, _value: usize, _chunk_bits: u32) {}
}

/// The sizes of the codebooks.
#[derive(Clone, Copy)]
pub struct Alphabet {
    pub endpoints: usize,
    pub selectors: usize,
}

impl Alphabet {
    pub fn of(books: &Codebooks) -> Self {
        Self { endpoints: books.endpoints.len(), selectors: books.selectors.len() }
    }
}

/// How often each symbol of each model occurs.
pub struct Counts(pub [Vec<u32>; 4]);

impl Counts {
    pub fn of<'a>(
        vectors: Level,
        alphabet: Alphabet,
        slices: impl ParallelIterator<Item = &'a Slice>,
    ) -> Self {
        let sizes = [REPEAT + 1, alphabet.endpoints, alphabet.selectors + HISTORY + 1, LONG_RUN + 1];
        let none = || Self(sizes.map(|size| vec![0; size]));
        let count = |mut counts: Self, slice| {
            emit(vectors, slice, alphabet, &mut counts);
            counts
        };
        slices.fold(none, count).reduce(none, |mut all, more| {
            all.0.iter_mut().flatten().zip(more.0.iter().flatten()).for_each(|(all, more)| *all += more);
            all
        })
    }

    pub fn get(&self, model: Model) -> &[u32] {
        &self.0[model as usize]
    }
}

impl Sink for Counts {
    #[inline(always)]
    fn symbol(&mut self, model: Model, symbol: usize) {
        self.0[model as usize][symbol] += 1;
    }
}

/// The endpoints that the decoder knows when it comes to a block.
pub struct Around {
    /// To the left, above, and above to the left.
    pub neighbours: [Option<u16>; 3],
    /// Of the block before, which may be at the end of the row above.
    pub previous: u16,
}

impl Around {
    /// For the block at `place`, which is in column `x`.
    #[inline(always)]
    pub fn new(codes: &[Code], columns: usize, place: usize, x: usize) -> Self {
        let back = |by: usize| codes.get(place.wrapping_sub(by)).map(|code| code.endpoint);
        let neighbours =
            if x > 0 { [back(1), back(columns), back(columns + 1)] } else { [None, back(columns), None] };
        Self { neighbours, previous: back(1).unwrap_or(0) }
    }

    /// Which neighbour has the endpoint, or 3. The one above comes first, as the left column has no other, so
    /// that an even area is one run of predictions.
    #[inline(always)]
    pub fn prediction(&self, endpoint: u16) -> usize {
        let has = |index: usize| u32::from(self.neighbours[index] == Some(endpoint));
        [1, 0, 2, 3][(has(1) | has(0) << 1 | has(2) << 2 | 8).trailing_zeros() as usize]
    }
}

/// The decoder's recent selectors. A new one enters the back half, and each use takes it halfway to the front.
pub struct History {
    pub entries: [u16; HISTORY],
    next: usize,
}

impl History {
    pub fn new() -> Self {
        Self { entries: [0; HISTORY], next: HISTORY / 2 }
    }

    /// Returns the slot in which the selector was found, or else the one in which it was put.
    #[inline(always)]
    pub fn note<S: Simd>(&mut self, simd: S, selector: u16) -> Result<usize, usize> {
        let front = u16x32::from_slice(simd, &self.entries[..32]).simd_eq(selector).to_bitmask();
        let back = u16x32::from_slice(simd, &self.entries[32..]).simd_eq(selector).to_bitmask();
        let found = (front | back << 32).trailing_zeros() as usize;
        if found < HISTORY {
            self.entries.swap(found, found / 2);
            return Ok(found);
        }
        let slot = self.next;
        self.entries[slot] = selector;
        self.next = if slot + 1 == HISTORY { HISTORY / 2 } else { slot + 1 };
        Err(slot)
    }
}

pub fn emit(vectors: Level, slice: &Slice, alphabet: Alphabet, sink: &mut impl Sink) {
    dispatch!(vectors, simd => emit_with(simd, slice, alphabet, sink));
}

#[inline(always)]
fn emit_with<S: Simd>(simd: S, slice: &Slice, alphabet: Alphabet, sink: &mut impl Sink) {
    let (Slice { columns, codes }, squares) = (slice, predictions(slice));
    let (mut history, mut previous) = (History::new(), 0);
    // Where the symbols so far reach, among the squares and among the blocks.
    let (mut squares_told, mut selectors_told) = (0, 0);
    for (y, row) in codes.chunks(*columns).enumerate() {
        for (x, code) in row.iter().enumerate() {
            let (place, square) = (y * columns + x, y / 2 * columns.div_ceil(2) + x / 2);
            if square == squares_told {
                squares_told += emit_predictions(&squares, square, sink);
            }
            let endpoint = usize::from(code.endpoint);
            if squares[square] >> shift(x, y) & 3 == 3 {
                let wrap = if endpoint < previous { alphabet.endpoints } else { 0 };
                sink.symbol(Model::Steps, endpoint + wrap - previous);
            }
            previous = endpoint;
            if place == selectors_told {
                selectors_told +=
                    emit_selectors(simd, &codes[place..], &mut history, alphabet.selectors, sink);
            }
        }
    }
}

/// Where a block's prediction lies in the symbol of its square.
#[inline(always)]
fn shift(x: usize, y: usize) -> usize {
    y % 2 * 4 + x % 2 * 2
}

/// The prediction symbol of each square of 2x2 blocks.
#[inline(always)]
fn predictions(Slice { columns, codes }: &Slice) -> Vec<u8> {
    let (rows, across) = (codes.len() / columns, columns.div_ceil(2));
    let mut squares = vec![0; across * rows.div_ceil(2)];
    for y in 0..rows {
        for x in 0..*columns {
            let place = y * columns + x;
            let prediction = match y > 0 && codes[place - columns].endpoint == codes[place].endpoint {
                true => 1,
                false => Around::new(codes, *columns, place, x).prediction(codes[place].endpoint),
            };
            squares[y / 2 * across + x / 2] |= (prediction as u8) << shift(x, y);
        }
    }
    squares
}

/// Returns the number of squares told.
#[inline(always)]
fn emit_predictions(squares: &[u8], square: usize, sink: &mut impl Sink) -> usize {
    let last = square.checked_sub(1).map_or(0, |last| squares[last]);
    let run = squares[square..].iter().take_while(|&&symbol| symbol == last).count();
    if run <= SHORTEST_RUN {
        sink.symbol(Model::Predictions, squares[square].into());
        return 1;
    }
    sink.symbol(Model::Predictions, REPEAT);
    sink.number(run - SHORTEST_RUN, 4);
    run
}

/// Returns the number of blocks told.
#[inline(always)]
fn emit_selectors<S: Simd>(
    simd: S,
    codes: &[Code],
    history: &mut History,
    named: usize,
    sink: &mut impl Sink,
) -> usize {
    let front = history.entries[0];
    let run = codes.iter().take_while(|code| code.selector == front || code.selector == Code::ANY).count();
    if run >= SHORTEST_RUN {
        sink.symbol(Model::Selectors, named + HISTORY);
        sink.symbol(Model::Runs, LONG_RUN.min(run - SHORTEST_RUN));
        if run - SHORTEST_RUN >= LONG_RUN {
            sink.number(run - SHORTEST_RUN, 7);
        }
        return run;
    }
    let selector = if run > 0 { front } else { codes[0].selector };
    sink.symbol(Model::Selectors, history.note(simd, selector).map_or(selector.into(), |slot| named + slot));
    1
}
