//! An ETC1S encoder.
//!
//! A block is an endpoint (four colours) and a selector (one of the four for each texel), each from a codebook
//! that all levels share. Colour and alpha are separate [`plane`]s. For each, [`seed`] makes first codebooks;
//! then blocks [`choose`] the entries with the least error plus the price of their bits, and entries [`refit`]
//! themselves to their blocks, in turns. [`pack`] writes the result as BasisLZ.
//!
//! Vectors have the same number of lanes on every CPU and sums have a fixed order, so the bytes never vary.

// Vector code must be inlined into the function compiled for the CPU, which plain loops ensure and closures
// passed to iterators do not.
#![allow(clippy::needless_range_loop)]

mod band;
mod choose;
mod codes;
mod cutout;
mod decode;
mod effort;
mod endpoints;
mod fit;
mod huffman;
mod pack;
mod plane;
mod prices;
mod refit;
mod seed;
mod selectors;
mod symbols;
#[cfg(test)]
mod tests;
mod texels;
mod tree;

use fearless_simd::Level;
use rayon::prelude::*;

use self::band::Channels;
use self::codes::Slice;
use self::effort::Effort;
use self::plane::Plane;
use crate::container::Payload;
use crate::mips::{self, Chain};
use crate::{Alpha, Settings};

pub fn compress(chain: Chain, settings: &Settings) -> Payload {
    compress_with(chain, Effort::new(settings.quality, settings.kind, Level::new()))
}

fn compress_with(Chain { levels, alpha, looks }: Chain, effort: Effort) -> Payload {
    let mut channels = vec![Channels::Color { shown_from: mips::shown_from(alpha) }];
    if alpha != Alpha::Ignored && levels.iter().any(mips::has_alpha) {
        channels.push(Channels::Alpha);
    }
    let (planes, slices): (Vec<_>, Vec<_>) =
        channels.into_par_iter().map(|channels| Plane::train(&levels, channels, effort)).unzip();
    let finish = |(index, level): (usize, _)| {
        let first: Vec<_> = slices.iter().map(|levels: &Vec<Slice>| levels[index].clone()).collect();
        if planes.len() == 1 { first } else { cutout::steer(level, index, first, &planes, &looks) }
    };
    let levels: Vec<_> = levels.into_par_iter().enumerate().with_max_len(1).map(finish).collect();
    pack::pack(effort.vectors, &planes.iter().map(|plane| &plane.books).collect::<Vec<_>>(), levels)
}
