//! Gives each block the entries with the least error plus the price of their bits, given the blocks before it.

use fearless_simd::prelude::*;

use super::band::{Band, Block, Fill};
use super::codes::{Code, Codebooks};
use super::effort::Effort;
use super::endpoints::Endpoints;
use super::prices::Prices;
use super::selectors::{Recent, Scope, Selectors};
use super::symbols::Around;
use super::texels::Texels;

/// The codebooks, laid out for searching, and their prices.
pub struct Chooser {
    endpoints: Endpoints,
    selectors: Selectors,
    prices: Prices,
    effort: Effort,
}

impl Chooser {
    pub fn new(books: &Codebooks, prices: Prices, scope: Scope, effort: Effort) -> Self {
        let selectors = Selectors::new(&books.selectors, &prices, scope);
        Self { endpoints: Endpoints::new(&books.endpoints, effort), selectors, prices, effort }
    }

    #[inline(always)]
    pub fn choose<S: Simd>(&self, simd: S, band: &mut Band, bit_cost: f32) {
        let mut recent = Recent::new(&self.selectors, &self.prices);
        spread(
            band,
            #[inline(always)]
            |block, around, length| {
                block.code = self.choose_block(simd, block, around, &recent, bit_cost / block.weight);
                // After so many uses in a row a selector is at the front.
                for _ in 0..length.min(7) {
                    recent.note(simd, block.code.selector, &self.selectors);
                }
                block.code
            },
        );
    }

    #[inline(always)]
    fn choose_block<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        around: &Around,
        recent: &Recent,
        bit_cost: f32,
    ) -> Code {
        let prices = &self.prices;
        let (texels, mut code) = (Texels::new(simd, &block.texels, self.effort.emphasis), block.code);
        // A neighbour's endpoint is cheap to name, but may need quite another selector.
        let mut errors = texels.errors(self.endpoints.palette(code.endpoint));
        let mut least = errors.least().reduce_sum() + bit_cost * prices.endpoint(code.endpoint, around);
        for (neighbour, bits) in around.neighbours.into_iter().zip(prices.neighbours) {
            let Some(neighbour) = neighbour.filter(|&neighbour| neighbour != code.endpoint) else { continue };
            let theirs = texels.errors(self.endpoints.palette(neighbour));
            let cost = theirs.least().reduce_sum() + bit_cost * bits;
            if cost < least {
                (code.endpoint, errors, least) = (neighbour, theirs, cost);
            }
        }
        for _ in 0..self.effort.rounds {
            let selector = self.selectors.search(simd, &errors, code.selector, recent, bit_cost);
            let sums = texels.sums(self.selectors.get(selector));
            let endpoint = self.endpoints.search(simd, &sums, code.endpoint, around, prices, bit_cost);
            let is_settled = endpoint == code.endpoint;
            code = Code { endpoint, selector };
            if is_settled {
                break;
            }
            errors = texels.errors(self.endpoints.palette(endpoint));
        }
        code
    }
}

/// Fills the band's slice with the codes that its blocks have.
pub fn keep(band: &mut Band, selectors: usize) {
    // A block that was left out of the seed's sample would otherwise seem to cost nothing.
    spread(band, |block, _, _| match block.code.selector {
        Code::ANY => Code { selector: (block.place as usize % selectors) as u16, ..block.code },
        _ => block.code,
    });
}

/// Fills the band's slice in reading order. `choose` gives the code for a run of blocks that have texels.
#[inline(always)]
fn spread(band: &mut Band, mut choose: impl FnMut(&mut Block, &Around, usize) -> Code) {
    let (mut blocks, mut place, mut x) = (band.blocks.iter_mut(), 0, 0);
    let (columns, codes) = (band.slice.columns, &mut band.slice.codes);
    for run in &band.runs {
        let (around, length) = (Around::new(codes, columns, place, x), usize::from(run.length));
        let code = match run.fill {
            Fill::Hidden => Code { endpoint: around.previous, selector: Code::ANY },
            // Refitting keeps their entries first.
            Fill::Clear => Code { endpoint: 0, selector: 0 },
            Fill::Opaque => Code { endpoint: 0, selector: 1 },
            Fill::Texels => choose(blocks.next().expect("each such run has its block"), &around, length),
        };
        let (before, run_codes) = codes[..place + length].split_at_mut(place);
        run_codes.fill(code);
        if run.fill == Fill::Hidden && place >= columns {
            run_codes
                .iter_mut()
                .zip(&before[place - columns..])
                .for_each(|(code, above)| code.endpoint = above.endpoint);
        }
        (place, x) = (place + length, if x + length == columns { 0 } else { x + length });
    }
}
