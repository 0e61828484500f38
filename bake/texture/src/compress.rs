//! Compresses a chain of levels to UASTC under Zstandard, and sees that cut-outs keep their look.

use image::RgbaImage;
use rayon::prelude::*;

use crate::container::{self, Codec, Payload};
use crate::decode::bands;
use crate::mips::{self, Chain, Look, mismatch};
use crate::uastc::{self, Importance};
use crate::{Alpha, Error, Format, Quality, Settings};

/// The share by which coverage may stray after compression. Brightness may stray twice as far.
const TOLERANCE: f32 = 0.03;

pub type Blocks = Vec<[u8; 16]>;

/// Whether [`decode_and_encode`] applies: the file arrives in bands, and is its own first level.
pub fn can_overlap(source: &[u8], size: (u32, u32), settings: &Settings) -> bool {
    bands::takes(source)
        && settings.format == Format::Uastc
        && matches!(settings.alpha, Alpha::Ignored | Alpha::Channel)
        && mips::level_sizes(size, settings)[0] == size
}

/// Decoding takes one core, so the others encode each band as it arrives.
pub fn decode_and_encode(
    source: &[u8],
    size: (u32, u32),
    settings: &Settings,
) -> Result<(RgbaImage, Blocks), Error> {
    let (mut image, width) = (RgbaImage::new(size.0, size.1), size.0 as usize);
    let mut blocks = vec![[0; 16]; container::blocks(size, 0) as usize];
    let encoder = &uastc::Encoder::new(settings.quality, importance(settings.alpha));
    let (rows, count) = uastc::band_size(width);
    let mut outs = blocks.chunks_mut(count);
    rayon::in_place_scope(|scope| {
        bands::decode(source, &mut image, rows, |texels| {
            let out = outs.next().expect("each band has its blocks");
            scope.spawn(move |_| {
                if settings.alpha == Alpha::Ignored {
                    mips::make_opaque(texels);
                }
                encoder.encode_band(texels, width, out);
            });
        })
    })?;
    Ok((image, blocks))
}

/// `first` holds the blocks of the first level, if they are known already.
pub fn compress(chain: Chain, first: Option<Blocks>, quality: Quality) -> Result<Payload, Error> {
    let Chain { mut levels, alpha, looks } = chain;
    let has_alpha = alpha != Alpha::Ignored && levels.iter().any(mips::has_alpha);
    let (largest, importance) = (levels.remove(0), importance(alpha));
    let first = first.unwrap_or_else(|| encode(largest, &looks, quality, importance));
    // Trilinear filtering shows texels of a mip that fail the alpha test on their own.
    let importance = Importance { shown_from: importance.shown_from.div_ceil(2), ..importance };
    let mip = |level| zstd(&encode(level, &looks, quality, importance), quality);
    // Zstandard takes one core for a level, so the other cores get the smaller levels meanwhile.
    let (first, smaller) = rayon::join(
        move || zstd(&first, quality),
        || levels.into_par_iter().with_max_len(1).map(mip).collect::<Vec<_>>(),
    );
    let levels = std::iter::once(first).chain(smaller).collect::<Result<_, _>>()?;
    Ok(Payload { codec: Codec::Uastc, has_alpha, levels })
}

fn importance(alpha: Alpha) -> Importance {
    // An alpha test looks only at which side of the cutoff a texel is on.
    let weight = if mips::cutoff(alpha).is_some() { 0.25 } else { 1.0 };
    Importance { shown_from: mips::shown_from(alpha), hidden: 0.04, alpha: weight }
}

fn zstd(blocks: &Blocks, quality: Quality) -> Result<Vec<u8>, Error> {
    let level = match quality {
        Quality::Fast => 3,
        Quality::Default => 5,
        Quality::Best => 12,
    };
    zstd::bulk::compress(blocks.as_flattened(), level).map_err(|error| Error::Encode(error.to_string()))
}

/// Encodes a level. For a cut-out, measures each frame's look after compression, and aims higher or lower
/// until it is right.
fn encode(mut level: RgbaImage, looks: &[Look], quality: Quality, mut importance: Importance) -> Blocks {
    let mut blocks = uastc::Encoder::new(quality, importance).encode(&level);
    // A frame of a few texels has too few samples to be steered.
    let is_steered = |look: &&Look| look.frame.at(level.dimensions()).shorter_side() >= 8;
    let mut aims: Vec<(Look, Look)> = looks.iter().filter(is_steered).map(|&look| (look, look)).collect();
    if aims.is_empty() {
        return blocks;
    }
    // Small levels are cheap to encode, and the hardest to get right.
    let rounds = if blocks.len() > 4096 { 4 } else { 10 };
    let mut best = (f32::INFINITY, None);
    for round in 1.. {
        let found = while_decoded(&mut level, &blocks, |decoded| {
            aims.iter().map(|(target, _)| target.of(decoded)).collect::<Vec<_>>()
        });
        let misses =
            aims.iter_mut().zip(&found).map(|((target, aim), found)| steer(target, aim, found, &mut level));
        let miss = misses.fold(0.0, f32::max);
        if miss <= best.0 {
            best = (miss, Some(blocks));
        }
        if miss <= TOLERANCE || round == rounds {
            break;
        }
        importance.alpha *= 3.0;
        blocks = uastc::Encoder::new(quality, importance).encode(&level);
    }
    best.1.expect("the first attempt is kept unless another is better")
}

/// Returns how far `found` is from the target. If that is too far, moves the aim and imposes it on `level`.
fn steer(target: &Look, aim: &mut Look, found: &Look, level: &mut RgbaImage) -> f32 {
    let brightness = found.brightness.zip(target.brightness);
    let brightness_miss = brightness.map_or(0.0, |(found, target)| mismatch(found, target) - 1.0);
    let miss = (mismatch(found.coverage, target.coverage) - 1.0).max(brightness_miss / 2.0);
    if miss > TOLERANCE {
        // Only part of the way, as the next attempt also gives alpha more weight.
        let correct =
            |aim: f32, (found, target): (f32, f32)| (aim + (target - found) * 0.5).clamp(target * 0.5, 1.0);
        aim.coverage = correct(aim.coverage, (found.coverage, target.coverage));
        aim.brightness = aim.brightness.map(|aim| brightness.map_or(aim, |pair| correct(aim, pair)));
        aim.impose(level);
    }
    miss
}

/// Shows `measure` the level as it is after compression. Only blocks that may hold an edge are decoded, and
/// in place, which saves a copy of the level.
fn while_decoded<T>(level: &mut RgbaImage, blocks: &Blocks, measure: impl FnOnce(&RgbaImage) -> T) -> T {
    let width = level.width() as usize;
    let decode_row = |blocks: &[[u8; 16]]| {
        let edges = (0..).step_by(4).zip(blocks).filter(|(_, block)| uastc::may_have_edge(block));
        let decode = |block| basisu::uastc::unpack::unpack_uastc(block, false).expect("our blocks are valid");
        edges.map(|(left, block)| (left, decode(block).map(|texel| texel.c))).collect::<Vec<_>>()
    };
    let mut edges: Vec<_> = blocks.par_chunks(width.div_ceil(4)).with_min_len(16).map(decode_row).collect();
    let mut swap = |level: &mut RgbaImage| {
        let rows = level.as_chunks_mut::<4>().0.par_chunks_mut(4 * width).zip(&mut edges).with_min_len(16);
        rows.for_each(|(rows, edges)| {
            for (left, texels) in edges {
                for (row, texels) in rows.chunks_mut(width).zip(texels.chunks_mut(4)) {
                    row[*left..].iter_mut().zip(texels).for_each(|(a, b)| std::mem::swap(a, b));
                }
            }
        });
    };
    swap(level);
    let measured = measure(level);
    swap(level);
    measured
}
