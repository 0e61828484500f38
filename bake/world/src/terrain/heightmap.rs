//! Samples a heightmap at a tier's resolution.

use super::decode::Heightmap;
use super::{Relief, Sampled};
use crate::path::profile::mix;
use crate::quantizer::{MILLIMETRE, Quantizer};
use bake_build::{Action, Context, Memo, Result, Stored, parallel};
use bake_bundle::ground::Ground;
use bake_bundle::stream::{Encoding, Stream};
use glam::{DVec2, UVec2, Vec2, uvec2};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Without a `resolution`: half a million triangles at most.
pub const DEFAULT_SQUARES: u32 = 512;
/// The most that a terrain may have.
pub const UNTILED_SQUARES: u32 = 4096;
pub const TILED_SQUARES: u32 = 16384;

/// The grid that a tier's terrain is drawn from; see [`bake_bundle::index::GroundGrid`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Heights {
    pub size: Vec2,
    pub samples: [u32; 2],
    pub heights: Stream,
}

#[derive(Serialize, Deserialize)]
pub struct ResampleHeights {
    pub relief: Relief,
    pub encoding: Encoding,
}

impl Action for ResampleHeights {
    const STAGE: &'static str = "ground";
    type Output = (Vec<Stored<Heights>>, Vec<String>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let (Relief { heightmap, size, resolution, default_squares }, mut notes) = (&self.relief, Vec::new());
        let map = heightmap.decode(context, &mut notes)?;
        let resample = |&squares: &UVec2| {
            let heights =
                Stream::on_grid(self.encoding, &Sampled::new(&map, *size, squares).heights(), &[MILLIMETRE]);
            context.put(Heights { size: *size, samples: (squares + 1).into(), heights })
        };
        let grids = parallel::map_distinct(&self.relief.squares(&map), resample)
            .into_iter()
            .collect::<Result<_>>()?;
        notes.extend(map.note(*default_squares).filter(|_| resolution.contains(&None)));
        Ok((grids, notes))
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

impl Heightmap {
    /// What the artist should know if no `resolution` is set.
    fn note(&self, most: u32) -> Option<String> {
        let own = self.samples.max_element() - 1;
        (own > most).then(|| {
            format!("the terrain has {most} squares a side and its heightmap {own}: `resolution` sets this")
        })
    }

    /// Those of the terrain. Without a `resolution` they are the heightmap's own, up to `most`.
    pub fn squares(&self, size: Vec2, resolution: Option<u32>, most: u32) -> UVec2 {
        let own = (self.samples - 1).max(UVec2::ONE);
        let (shape, longest) = match resolution {
            Some(resolution) if resolution != own.max_element() => (size.as_dvec2(), resolution),
            _ => (own.as_dvec2(), resolution.unwrap_or(own.max_element().min(most))),
        };
        (shape / shape.max_element() * f64::from(longest) + 0.5).as_uvec2().max(UVec2::ONE)
    }

    /// The height of a corner of so many `squares`, in metres to the millimetre. The corners of the heightmap are those
    /// of the terrain.
    #[inline]
    pub(super) fn height(&self, squares: UVec2, corner: UVec2) -> f32 {
        let value = match squares + 1 == self.samples {
            true => self.value(corner),
            false => self.between(corner.as_dvec2() * ((self.samples - 1).as_dvec2() / squares.as_dvec2())),
        };
        Quantizer::MILLIMETRE.snap(mix(self.range[0], self.range[1], value)) as f32
    }

    #[inline]
    fn value(&self, sample: UVec2) -> f64 {
        self.values.get(sample.y as usize * self.samples.x as usize + sample.x as usize).into()
    }

    fn between(&self, at: DVec2) -> f64 {
        let (first, last) = (at.as_uvec2(), self.samples - 1);
        let within = at - first.as_dvec2();
        let value = |x, y| self.value((first + uvec2(x, y)).min(last));
        let [near, far] = [0, 1].map(|y| mix(value(0, y), value(1, y), within.x));
        mix(near, far, within.y)
    }
}
