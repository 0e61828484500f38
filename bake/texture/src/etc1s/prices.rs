//! What each choice is likely to cost in bits, going by how often the blocks made it last time.

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use super::band::Band;
use super::codes::Codebooks;
use super::endpoints::GROUP;
use super::symbols::{Alphabet, Around, Counts, HISTORY, Model};

/// About what an entry takes in its codebook and in the table of code lengths.
pub const ENDPOINT_BITS: f32 = 14.0;
pub const SELECTOR_BITS: f32 = 26.0;

/// A fresh endpoint also serves the blocks that follow, which a choice made block by block cannot see.
const STEP_DISCOUNT: f32 = 0.8;

pub struct Prices {
    /// Of taking the endpoint of each of [`Around::neighbours`].
    pub neighbours: [f32; 3],
    /// Of each step forward through the endpoints, twice over so that a step can wrap.
    steps: Vec<f32>,
    pub least_step: f32,
    /// A block's share of what each endpoint takes in the codebook.
    shares: Vec<f32>,
    endpoints: usize,
    /// Of naming each selector, with its share.
    pub selectors: Vec<f32>,
    pub history: Vec<f32>,
}

impl Prices {
    pub fn new(vectors: Level, books: &Codebooks, bands: &[Band]) -> Self {
        let alphabet = Alphabet::of(books);
        let counts = Counts::of(vectors, alphabet, bands.par_iter().map(|band| &band.slice));
        let mut uses = [vec![0.0; alphabet.endpoints + GROUP], vec![0.0; alphabet.selectors]];
        for code in bands.iter().flat_map(|band| &band.blocks).map(|block| block.code) {
            uses[0][usize::from(code.endpoint)] += 1.0;
            uses[1].get_mut(usize::from(code.selector)).into_iter().for_each(|uses| *uses += 1.0);
        }

        let mut kinds = [1.0; 4];
        for (symbol, &count) in counts.get(Model::Predictions)[..256].iter().enumerate() {
            (0..4).for_each(|block| kinds[symbol >> (2 * block) & 3] += count as f32);
        }
        let kinds = bits(&kinds);
        let steps: Vec<_> = bits(&smoothed(counts.get(Model::Steps)))
            .iter()
            .map(|bits| (bits + kinds[3]) * STEP_DISCOUNT)
            .collect();

        let (named, mut symbols) = (alphabet.selectors, plus(counts.get(Model::Selectors), 0.5));
        // Runs are of the first slot.
        symbols[named] += 2.0 * symbols.remove(named + HISTORY);
        let mut selectors = bits(&symbols);
        let history = selectors.split_off(named);
        selectors
            .iter_mut()
            .zip(&uses[1])
            .for_each(|(bits, uses)| *bits += SELECTOR_BITS / f32::max(*uses, 1.0));
        Self {
            neighbours: [kinds[0], kinds[1], kinds[2]],
            least_step: steps.iter().copied().fold(f32::MAX, f32::min),
            steps: steps.iter().copied().cycle().take(2 * steps.len() + GROUP).collect(),
            shares: uses[0].iter().map(|&uses| ENDPOINT_BITS / f32::max(uses, 1.0)).collect(),
            endpoints: alphabet.endpoints,
            selectors,
            history,
        }
    }

    #[inline(always)]
    pub fn endpoint(&self, index: u16, around: &Around) -> f32 {
        match around.prediction(index) {
            3 => {
                self.steps[self.endpoints + usize::from(index) - usize::from(around.previous)]
                    + self.shares[usize::from(index)]
            }
            neighbour => self.neighbours[neighbour],
        }
    }

    /// Of stepping from the endpoint `previous` to each of a group.
    #[inline(always)]
    pub fn steps<S: Simd>(&self, simd: S, previous: u16, first: usize) -> f32x16<S> {
        f32x16::from_slice(simd, &self.steps[self.endpoints + first - usize::from(previous)..][..GROUP])
            + f32x16::from_slice(simd, &self.shares[first..][..GROUP])
    }
}

fn plus(counts: &[u32], prior: f32) -> Vec<f32> {
    counts.iter().map(|&count| count as f32 + prior).collect()
}

/// Steps of like length are about as likely, and entries shift as others are dropped.
fn smoothed(counts: &[u32]) -> Vec<f32> {
    let (counts, length) = (plus(counts, 0.3), counts.len());
    (0..length)
        .map(|step| counts[(step + length - 1) % length] + 4.0 * counts[step] + counts[(step + 1) % length])
        .collect()
}

fn bits(counts: &[f32]) -> Vec<f32> {
    let total: f32 = counts.iter().sum();
    counts.iter().map(|count| libm::log2f(total / count)).collect()
}
