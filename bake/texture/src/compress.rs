//! Compresses a chain of levels to UASTC under Zstandard, and sees that cut-outs keep their coverage.

use image::RgbaImage;
use rayon::prelude::*;

use crate::container::{self, Codec, Payload};
use crate::decode::ktx::Source;
use crate::mips::coverage::{Outline, keep_coverage, mismatch};
use crate::mips::{self, Chain, Frame};
use crate::uastc::{self, Importance};
use crate::{Alpha, Error, Quality};

/// In larger frames, the errors of compression cancel out and leave coverage as it was.
const MOST_CHECKED_TEXELS: usize = 128 * 128;

pub fn compress(chain: Chain, quality: Quality) -> Result<Payload, Error> {
    let Chain { mut levels, alpha, coverages } = chain;
    let has_alpha = alpha != Alpha::Ignored && levels.iter().any(has_alpha);
    let encoder = Encoder { quality, importance: importance(alpha), cutoff: mips::cutoff(alpha), coverages };
    let smaller = levels.split_off(1);
    // Zstandard takes one core for a level, so the other cores get the smaller levels meanwhile.
    let blocks = uastc::encode(&{ levels }[0], quality, encoder.importance);
    let (first, smaller) = rayon::join(
        || encoder.zstd(&{ blocks }),
        || smaller.into_par_iter().with_max_len(1).map(|level| encoder.mip(level)).collect::<Vec<_>>(),
    );
    let levels = std::iter::once(first).chain(smaller).collect::<Result<_, _>>()?;
    Ok(Payload { codec: Codec::Uastc, has_alpha, levels })
}

fn has_alpha(level: &RgbaImage) -> bool {
    let is_opaque = |texels: &[[u8; 4]]| {
        texels.iter().fold(!0, |all, &texel| all & u32::from_le_bytes(texel)) >> 24 == 255
    };
    !level.as_chunks::<4>().0.chunks(1024).all(is_opaque)
}

fn importance(alpha: Alpha) -> Importance {
    // An alpha test looks only at which side of the cutoff a texel is on.
    let weight = if mips::cutoff(alpha).is_some() { 0.25 } else { 1.0 };
    Importance { shown_from: mips::shown_from(alpha), hidden: 0.04, alpha: weight }
}

struct Encoder {
    quality: Quality,
    importance: Importance,
    cutoff: Option<f32>,
    coverages: Vec<(Frame, f32)>,
}

impl Encoder {
    fn zstd(&self, blocks: &[u8]) -> Result<Vec<u8>, Error> {
        let level = match self.quality {
            Quality::Fast => 3,
            Quality::Default => 5,
            Quality::Best => 12,
        };
        zstd::bulk::compress(blocks, level).map_err(|error| Error::Encode(error.to_string()))
    }

    fn mip(&self, level: RgbaImage) -> Result<Vec<u8>, Error> {
        let is_small = |(frame, _): &(Frame, f32)| {
            let rect = frame.at(level.dimensions());
            rect.width.min(rect.height) >= 8 && rect.width * rect.height <= MOST_CHECKED_TEXELS
        };
        let checked: Vec<_> = self.coverages.iter().copied().filter(is_small).collect();
        match self.cutoff {
            Some(cutoff) if !checked.is_empty() => self.keeping_coverage(&level, &checked, cutoff),
            _ => self.zstd(&uastc::encode(&level, self.quality, self.importance)),
        }
    }

    /// Measures each frame's coverage after compression, and aims higher or lower until it is right.
    fn keeping_coverage(
        &self,
        level: &RgbaImage,
        frames: &[(Frame, f32)],
        cutoff: f32,
    ) -> Result<Vec<u8>, Error> {
        let size = level.dimensions();
        let mut aims: Vec<f32> = frames.iter().map(|&(_, target)| target).collect();
        let mut best = (f32::NAN, Vec::new());
        let mut attempt = level.clone();
        for round in 1..=8u8 {
            // Alpha gains weight in each round, which also keeps a round from repeating the last.
            let importance =
                Importance { alpha: self.importance.alpha * f32::from(round * round), ..self.importance };
            let levels = vec![self.zstd(&uastc::encode(&attempt, self.quality, importance))?];
            let mut payload = Payload { codec: Codec::Uastc, has_alpha: true, levels };
            let decoded = Source::open(&container::write(size, false, &payload))?.decode()?;
            let mut worst = 1f32;
            for (&(frame, target), aim) in frames.iter().zip(&mut aims) {
                let rect = frame.at(size);
                let coverage = Outline::new(&decoded, rect).coverage(cutoff);
                worst = worst.max(mismatch(coverage, target));
                if mismatch(coverage, target) > 1.025 {
                    *aim = (*aim + (target - coverage) * 0.6).clamp(target * 0.5, 1.0);
                    keep_coverage(&mut attempt, rect, *aim, cutoff);
                }
            }
            if round == 1 || worst < best.0 {
                best = (worst, payload.levels.swap_remove(0));
            }
            if worst <= 1.025 {
                break;
            }
        }
        Ok(best.1)
    }
}
