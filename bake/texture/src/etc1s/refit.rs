//! Moves each codebook entry to where it best serves the blocks that chose it, and drops the entries left idle.

use std::collections::BTreeMap;

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::band::{Band, Block, Channels};
use super::codes::{Code, Codebooks, Emphasis, Endpoint, FLAT, Palette, Selector};
use super::effort::Effort;
use super::fit::fit_sums;
use super::texels::{Errors, Texels};

/// Endpoints keep their order. So do selectors, unless they are to go `by_use`, from the most used to the least.
pub fn refit(effort: Effort, books: &mut Codebooks, bands: &mut [Band], channels: Channels, by_use: bool) {
    let Effort { vectors, emphasis, .. } = effort;
    // Clear and opaque blocks rely on one endpoint, which stays first and does not move. Colour needs it only if
    // nothing shows, as a codebook may not be empty.
    let is_pinned = channels == Channels::Alpha || bands.iter().all(|band| band.blocks.is_empty());
    let (by_endpoint, by_selector) = rayon::join(
        || users(bands, books.endpoints.len(), |code| code.endpoint),
        || users(bands, books.selectors.len(), |code| code.selector),
    );
    let palettes: Vec<_> = books.endpoints.iter().map(|endpoint| endpoint.colors()).collect();
    books.selectors.par_iter_mut().zip(&by_selector).with_min_len(64).for_each(|(selector, users)| {
        *selector = dispatch!(vectors, simd => best_selector(simd, users, &palettes, emphasis));
    });
    books.endpoints.par_iter_mut().zip(&by_endpoint).with_min_len(8).for_each(|(endpoint, users)| {
        if !(is_pinned && *endpoint == Endpoint::FULL_RANGE) {
            *endpoint =
                dispatch!(vectors, simd => best_endpoint(simd, users, *endpoint, &books.selectors, emphasis));
        }
    });

    let mut order: Vec<_> = (0..by_selector.len()).collect();
    if by_use {
        order.sort_by_key(|&index| std::cmp::Reverse(by_selector[index].len()));
    }
    let pins = usize::from(is_pinned);
    let places = [
        tidy(&mut books.endpoints, 0..by_endpoint.len(), &by_endpoint, &[Endpoint::FULL_RANGE][..pins]),
        tidy(&mut books.selectors, order, &by_selector, &FLAT),
    ];
    bands.par_iter_mut().for_each(|band| {
        band.blocks.iter_mut().for_each(|block| block.code = block.code.moved(&places));
    });
}

/// The blocks that use each entry.
fn users(bands: &[Band], entries: usize, entry: impl Fn(Code) -> u16) -> Vec<Vec<&Block>> {
    let blocks =
        || bands.iter().flat_map(|band| &band.blocks).map(|block| (usize::from(entry(block.code)), block));
    let mut counts = vec![0; entries];
    blocks().filter(|&(entry, _)| entry < entries).for_each(|(entry, _)| counts[entry] += 1);
    let mut users: Vec<_> = counts.into_iter().map(Vec::with_capacity).collect();
    blocks().filter(|&(entry, _)| entry < entries).for_each(|(entry, block)| users[entry].push(block));
    users
}

/// Keeps the pinned entries, then one of each that is used, in the order given. Returns each old entry's place.
fn tidy<T: Copy + Ord>(
    entries: &mut Vec<T>,
    order: impl IntoIterator<Item = usize>,
    users: &[Vec<&Block>],
    pinned: &[T],
) -> Vec<u16> {
    let (old, mut places) = (std::mem::replace(entries, pinned.to_vec()), vec![0; users.len()]);
    let mut known: BTreeMap<T, u16> = pinned.iter().copied().zip(0..).collect();
    for index in order.into_iter().filter(|&index| !users[index].is_empty()) {
        places[index] = *known.entry(old[index]).or_insert_with(|| {
            entries.push(old[index]);
            entries.len() as u16 - 1
        });
    }
    places
}

#[inline(always)]
fn best_selector<S: Simd>(simd: S, users: &[&Block], palettes: &[Palette], emphasis: Emphasis) -> Selector {
    let mut totals = [f32x16::splat(simd, 0.0); 4];
    for block in users {
        let errors =
            Texels::new(simd, &block.texels, emphasis).errors(&palettes[usize::from(block.code.endpoint)]);
        for index in 0..4 {
            totals[index] += errors.0[index] * block.weight;
        }
    }
    Errors(totals).best_selector()
}

#[inline(always)]
fn best_endpoint<S: Simd>(
    simd: S,
    users: &[&Block],
    old: Endpoint,
    selectors: &[Selector],
    emphasis: Emphasis,
) -> Endpoint {
    // An endpoint may have millions of blocks, too many for the precision of `f32`.
    let (palette, mut totals) = (old.colors(), [[0.0f64; 4]; 4]);
    for block in users {
        let texels = Texels::new(simd, &block.texels, emphasis);
        let sums = texels.sums(match selectors.get(usize::from(block.code.selector)) {
            Some(&selector) => selector,
            None => texels.errors(&palette).best_selector(),
        });
        for index in 0..16 {
            totals[index / 4][index % 4] += f64::from(sums[index / 4][index % 4] * block.weight);
        }
    }
    fit_sums(simd, &totals.map(|sums| sums.map(|sum| sum as f32)), emphasis)
}
