//! Reads a heightmap, and samples it at a tier's resolution.

use super::{Settings, picture_error};
use crate::landscape::Heights;
use crate::landscape::grid::{Grid, MILLIMETRE};
use bake_build::sources::Blob;
use bake_build::{Error, Result};
use bake_bundle::stream::{Encoding, Stream};
use glam::{DVec2, UVec2, Vec2, uvec2};

/// Without a `resolution`: half a million triangles at most.
const DEFAULT_SQUARES: u32 = 512;
/// Heights beyond this many metres mark missing data.
const MAX_HEIGHT: f32 = 30_000.0;

pub struct Heightmap {
    samples: UVec2,
    values: Vec<f32>,
    /// The metres that 0 and 1 stand for.
    range: [f64; 2],
}

/// Raw data has no header to tell it by.
pub fn is_raw(file: &Blob) -> bool {
    file.path.rsplit_once('.').is_some_and(|(_, end)| ["r16", "raw"].contains(&&*end.to_lowercase()))
}

impl Heightmap {
    pub fn decode(file: &Blob, settings: &Settings) -> Result<Self> {
        let bytes = file.bytes()?;
        let stated = settings.samples.map(|[columns, rows]| uvec2(columns.0, rows.0));
        let (samples, values) = if is_raw(file) {
            raw(&bytes, stated).map_err(|error| error.file(&file.path))?
        } else {
            let (columns, rows, values) =
                bake_texture::decode_heights(&bytes).map_err(|cause| picture_error(file, &cause))?;
            (uvec2(columns, rows), values)
        };
        if stated.is_some_and(|stated| stated != samples) {
            let message = format!("`{}` has {} x {} samples", file.path, samples.x, samples.y);
            return Err(Error::new(message)
                .hint("remove `samples`: only raw data needs it")
                .key(&["samples"]));
        }
        if let Some(index) = values.iter().position(|value| !(-MAX_HEIGHT..=MAX_HEIGHT).contains(value)) {
            let (x, y) = (index as u32 % samples.x, index as u32 / samples.x);
            return Err(Error::new(format!(
                "the sample at {x}, {y} is {}, which is no height",
                values[index]
            ))
            .hint("fill in the missing data")
            .file(&file.path));
        }
        Ok(Self { samples, range: range(&values, settings)?, values })
    }

    /// What the artist should know if no `resolution` is set.
    pub fn note(&self) -> Option<String> {
        let own = self.samples.max_element() - 1;
        (own > DEFAULT_SQUARES).then(|| {
            format!("the terrain has {DEFAULT_SQUARES} squares a side and its heightmap {own}: `resolution` sets this")
        })
    }

    /// The corners of the heightmap are those of the terrain.
    pub fn resample(&self, size: Vec2, resolution: Option<u32>, encoding: Encoding) -> Heights {
        let own = (self.samples - 1).max(UVec2::ONE);
        let (shape, longest) = match resolution {
            Some(resolution) if resolution != own.max_element() => (size.as_dvec2(), resolution),
            _ => (own.as_dvec2(), resolution.unwrap_or(own.max_element().min(DEFAULT_SQUARES))),
        };
        let squares = (shape / shape.max_element() * f64::from(longest) + 0.5).as_uvec2().max(UVec2::ONE);
        let (step, grid) = ((self.samples - 1).as_dvec2() / squares.as_dvec2(), Grid::new(MILLIMETRE));
        let corners = (0..=squares.y).flat_map(|row| (0..=squares.x).map(move |column| uvec2(column, row)));
        let heights: Vec<f32> =
            corners.map(|at| grid.snap(self.metres(at.as_dvec2() * step)) as f32).collect();
        Heights {
            size,
            samples: (squares + 1).into(),
            heights: Stream::on_grid(encoding, &heights, &[MILLIMETRE]),
        }
    }

    fn metres(&self, at: DVec2) -> f64 {
        let (first, last) = (at.as_uvec2(), self.samples - 1);
        let within = at - first.as_dvec2();
        let value = |x, y| {
            let sample = (first + uvec2(x, y)).min(last).as_usizevec2();
            f64::from(self.values[sample.y * self.samples.x as usize + sample.x])
        };
        let mix = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let [near, far] = [0, 1].map(|y| mix(value(0, y), value(1, y), within.x));
        mix(self.range[0], self.range[1], mix(near, far, within.y))
    }
}

/// 16 bits a sample, the low byte first, as terrain editors and engines export it.
fn raw(bytes: &[u8], stated: Option<UVec2>) -> Result<(UVec2, Vec<f32>)> {
    let samples = stated.unwrap_or(UVec2::splat((bytes.len() / 2).isqrt() as u32));
    if bytes.is_empty() || 2 * samples.as_usizevec2().element_product() != bytes.len() {
        let shape = stated.map_or("a square of".into(), |stated| format!("{} x {}", stated.x, stated.y));
        return Err(Error::new(format!("its {} bytes are not {shape} 16-bit samples", bytes.len()))
            .hint("set `samples = [columns, rows]` in `[terrain]`"));
    }
    Ok((
        samples,
        bytes.as_chunks().0.iter().map(|&pair| f32::from(u16::from_le_bytes(pair)) / 65535.0).collect(),
    ))
}

fn range(values: &[f32], settings: &Settings) -> Result<[f64; 2]> {
    let (least, most) =
        values.iter().fold((f32::MAX, f32::MIN), |(a, b), &value| (a.min(value), b.max(value)));
    match settings.height {
        // Filters overshoot, so shares of the range may lie a little outside it.
        Some(_) if least < -2.0 || most > 2.0 => {
            Err(Error::new(format!("the heightmap is already in metres, from {least} to {most}"))
                .hint("remove `height`")
                .key(&["height"]))
        }
        Some(range) => Ok(range.map(|metres| metres.0)),
        None if least < 0.0 || most > 1.0 => Ok([0.0, 1.0]),
        None => {
            Err(Error::new("the heightmap runs from black to white, and nothing says how high those are")
                .hint("add `height = [lowest, highest]`, in metres"))
        }
    }
}
