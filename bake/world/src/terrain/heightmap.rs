//! Reads a heightmap, and samples it at a tier's resolution.

use super::settings::Samples;
use crate::quantizer::{MILLIMETRE, Quantizer};
use bake_build::values::Finite;
use bake_build::{Action, Blob, Context, Error, Memo, Result, Stored, parallel};
use bake_bundle::ground::Ground;
use bake_bundle::stream::{Encoding, Stream};
use bake_import::model::read_picture;
use glam::{DVec2, UVec2, Vec2, uvec2};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Without a `resolution`: half a million triangles at most.
const DEFAULT_SQUARES: u32 = 512;
/// Heights beyond this many metres mark missing data.
const MAX_HEIGHT: f32 = 30_000.0;

/// The grid that a tier's terrain is drawn from; see [`bake_bundle::index::GroundGrid`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Heights {
    pub size: Vec2,
    pub samples: [u32; 2],
    pub heights: Stream,
}

#[derive(Serialize, Deserialize)]
pub struct ResampleHeights {
    pub heightmap: Blob,
    pub is_raw: bool,
    pub size: Vec2,
    pub height: Option<[Finite; 2]>,
    pub samples: Option<[Samples; 2]>,
    /// By tier.
    pub resolution: Vec<Option<u32>>,
    pub encoding: Encoding,
}

impl Action for ResampleHeights {
    const STAGE: &'static str = "ground";
    type Output = (Vec<Stored<Heights>>, Option<String>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let map = Heightmap::decode(context, self)?;
        let resample =
            |&resolution: &Option<u32>| context.put(map.resample(self.size, resolution, self.encoding));
        let grids = parallel::map_distinct(&self.resolution, resample).into_iter().collect::<Result<_>>()?;
        Ok((grids, self.resolution.contains(&None).then(|| map.note()).flatten()))
    }
}

/// Decodes a grid once for all the layers that stand on it.
#[derive(Serialize)]
struct DecodedGround(Stored<Heights>);

impl Memo for DecodedGround {
    const MEMORY: usize = 512 << 20;
    type Value = Ground;

    fn compute(&self, context: &Context) -> Result<Ground> {
        let grid = context.load(self.0)?;
        Ok(Ground::new(grid.size, grid.samples, grid.heights.decode())?)
    }

    fn bytes(ground: &Ground) -> usize {
        size_of::<f32>() * (ground.squares() + 1).as_usizevec2().element_product()
    }
}

/// The ground of each tier. Those of one resolution share theirs.
pub fn grounds(context: &Context, grids: &[Stored<Heights>]) -> Result<Vec<Arc<Ground>>> {
    grids.iter().map(|&grid| context.memo(&DecodedGround(grid))).collect()
}

struct Heightmap {
    samples: UVec2,
    values: Vec<f32>,
    /// The metres that 0 and 1 stand for.
    range: [f64; 2],
}

/// Raw data has no header to tell it by.
pub fn is_raw(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| ["r16", "raw"].contains(&&*end.to_lowercase()))
}

impl Heightmap {
    fn decode(context: &Context, settings: &ResampleHeights) -> Result<Self> {
        let file = settings.heightmap;
        let stated = settings.samples.map(|[columns, rows]| uvec2(columns.0, rows.0));
        let (samples, values) = if settings.is_raw {
            raw(&context.read(file)?, stated).map_err(|error| context.blame(file, error))?
        } else {
            let (columns, rows, values) = read_picture(context, file, bake_texture::decode_heights)?;
            (uvec2(columns, rows), values)
        };
        if stated.is_some_and(|stated| stated != samples) {
            let message = format!("the heightmap has {} x {} samples", samples.x, samples.y);
            return Err(Error::new(message)
                .hint("remove `samples`: only raw data needs it")
                .key(&["samples"]));
        }
        if let Some(index) = values.iter().position(|value| !(-MAX_HEIGHT..=MAX_HEIGHT).contains(value)) {
            let (x, y) = (index as u32 % samples.x, index as u32 / samples.x);
            return Err(context.blame(
                file,
                Error::new(format!("the sample at {x}, {y} is {}, which is no height", values[index]))
                    .hint("fill in the missing data"),
            ));
        }
        Ok(Self { samples, range: range(&values, settings)?, values })
    }

    /// What the artist should know if no `resolution` is set.
    fn note(&self) -> Option<String> {
        let own = self.samples.max_element() - 1;
        (own > DEFAULT_SQUARES).then(|| {
            format!("the terrain has {DEFAULT_SQUARES} squares a side and its heightmap {own}: `resolution` sets this")
        })
    }

    /// The corners of the heightmap are those of the terrain.
    fn resample(&self, size: Vec2, resolution: Option<u32>, encoding: Encoding) -> Heights {
        let own = (self.samples - 1).max(UVec2::ONE);
        let (shape, longest) = match resolution {
            Some(resolution) if resolution != own.max_element() => (size.as_dvec2(), resolution),
            _ => (own.as_dvec2(), resolution.unwrap_or(own.max_element().min(DEFAULT_SQUARES))),
        };
        let squares = (shape / shape.max_element() * f64::from(longest) + 0.5).as_uvec2().max(UVec2::ONE);
        let (step, grid) = ((self.samples - 1).as_dvec2() / squares.as_dvec2(), Quantizer::new(MILLIMETRE));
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

fn range(values: &[f32], settings: &ResampleHeights) -> Result<[f64; 2]> {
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
