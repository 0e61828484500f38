//! Compresses a chain of levels to UASTC under Zstandard, and sees that cut-outs keep their look.

use image::RgbaImage;
use rayon::prelude::*;

use crate::blocks::band_size;
use crate::container::{self, Codec, Payload};
use crate::decode::bands;
use crate::mips::{self, Chain, Look};
use crate::steering::{ALPHA_GAIN, keep_looks, steered};
use crate::uastc::{self, Importance};
use crate::{Alpha, Error, Format, Quality, Settings};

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
    let (rows, count) = band_size(width);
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

fn encode(mut level: RgbaImage, looks: &[Look], quality: Quality, mut importance: Importance) -> Blocks {
    let first = uastc::Encoder::new(quality, importance).encode(&level);
    let again = |level: &RgbaImage| {
        importance.alpha *= ALPHA_GAIN;
        uastc::Encoder::new(quality, importance).encode(level)
    };
    let targets = steered(looks, &level);
    let (blocks, _) = keep_looks(&mut level, &targets, first, again, |level, blocks, looks| {
        while_decoded(level, blocks, |decoded| looks.iter().map(|look| look.of(decoded)).collect())
    });
    blocks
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
