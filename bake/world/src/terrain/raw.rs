//! Heightmaps without a header, as terrain editors and engines export them.

use super::decode::Values;
use bake_build::{Error, Result};
use bytes::Bytes;
use glam::UVec2;
use serde::{Deserialize, Serialize};

/// Fewer samples say too little about their byte order.
const ENOUGH: usize = 64;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum RawFormat {
    /// 16 bits without a sign.
    Whole,
    /// 32-bit floating point.
    Float,
    /// Whichever fits its length.
    Either,
}

impl RawFormat {
    pub fn of(path: &str) -> Option<Self> {
        match &*path.rsplit_once('.')?.1.to_lowercase() {
            "r16" => Some(Self::Whole),
            "r32" | "f32" => Some(Self::Float),
            "raw" => Some(Self::Either),
            _ => None,
        }
    }

    /// Without `samples` it is square. Without `is_big_endian` it is little-endian, unless that makes noise of it.
    pub fn decode(
        self,
        bytes: Bytes,
        samples: Option<UVec2>,
        is_big_endian: Option<bool>,
    ) -> Result<(UVec2, Values)> {
        let (widths, kind): (&[usize], _) = match self {
            Self::Whole => (&[2], "16-bit"),
            Self::Float => (&[4], "32-bit"),
            Self::Either => (&[2, 4], "16- or 32-bit"),
        };
        let shape =
            |&width: &usize| (width, samples.unwrap_or(UVec2::splat((bytes.len() / width).isqrt() as u32)));
        let fits =
            |&(width, shape): &(usize, UVec2)| width * shape.as_usizevec2().element_product() == bytes.len();
        let Some((width, shape)) = widths.iter().map(shape).find(fits).filter(|_| !bytes.is_empty()) else {
            let shape = samples.map_or("a square of".into(), |stated| format!("{} x {}", stated.x, stated.y));
            return Err(Error::new(format!("its {} bytes are not {shape} {kind} samples", bytes.len()))
                .hint("set `samples = [columns, rows]` in `[terrain]`"));
        };
        if width == 2 {
            let read = |pair| f32::from(u16::from_le_bytes(pair));
            let is_big_endian = is_big_endian.unwrap_or_else(|| seems_big_endian(&bytes, read, roughness));
            return Ok((shape, Values::Shades { bytes, is_big_endian }));
        }
        let is_big_endian =
            is_big_endian.unwrap_or_else(|| seems_big_endian(&bytes, f32::from_le_bytes, oddities));
        let read = if is_big_endian { f32::from_be_bytes } else { f32::from_le_bytes };
        Ok((shape, Values::Floats(bytes.as_chunks().0.iter().map(|&sample| read(sample)).collect())))
    }
}

/// `read` is little-endian. `noise` is high for samples in the wrong order.
fn seems_big_endian<const N: usize>(
    bytes: &[u8],
    read: impl Fn([u8; N]) -> f32,
    noise: fn(&[f32]) -> f64,
) -> bool {
    let samples = bytes.as_chunks::<N>().0;
    let read_reversed = |sample: [u8; N]| read(std::array::from_fn(|byte| sample[N - 1 - byte]));
    // Runs from all over a large map tell as much as the whole.
    let some = || samples.chunks(1024).step_by(1 + samples.len() / (1 << 18)).flatten();
    let little = noise(&Vec::from_iter(some().map(|&sample| read(sample))));
    let big = noise(&Vec::from_iter(some().map(|&sample| read_reversed(sample))));
    samples.len() >= ENOUGH && 1.5 * big < little
}

/// How much neighbours differ, as a share of how much all samples do.
fn roughness(values: &[f32]) -> f64 {
    let mean = values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64;
    let steps: f64 = values.array_windows().map(|[a, b]| f64::from((a - b).abs())).sum();
    steps / values.iter().map(|&value| (f64::from(value) - mean).abs()).sum::<f64>().max(1.0)
}

/// How many samples are too large or too small to be heights.
fn oddities(values: &[f32]) -> f64 {
    values.iter().filter(|&&value| value != 0.0 && !(1e-9..1e6).contains(&value.abs())).count() as f64
}
