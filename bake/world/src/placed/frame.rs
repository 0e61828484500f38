//! From a table's coordinates, which may be those of a map, to the world's.

use super::header::Header;
use crate::terrain::Extent;
use bake_build::{Error, Result};
use bake_import::Up;
use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

/// What the manifest says of a table's coordinates.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Coordinates {
    pub origin: Option<DVec2>,
    pub up: Option<Up>,
    pub terrain: Option<Extent>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    up: Up,
    /// In the table's own coordinates.
    pub origin: DVec2,
    /// Metres along X and Z for one of the table's units.
    scale: DVec2,
    terrain: Option<Extent>,
}

impl Frame {
    /// `points` gives the values of two columns in every row. If most lie on the terrain's map, the table is in
    /// that map's coordinates.
    pub fn new(
        Coordinates { origin, up, terrain }: Coordinates,
        points: impl Fn([&'static str; 2]) -> Vec<DVec2>,
    ) -> Self {
        let plain = |up| Self { up, origin: origin.unwrap_or_default(), scale: DVec2::ONE, terrain };
        let on_map = |up| {
            let (size, map) = terrain.and_then(|terrain| Some((terrain.size.as_dvec2(), terrain.map?)))?;
            let (center, span) = (DVec2::from(map.center), DVec2::from(map.span));
            let points = points(plain(up).columns());
            let hits = points.iter().filter(|&&point| (point - center).abs().cmple(0.5 * span).all()).count();
            // On a map that begins near its own origin, the world's coordinates would hit as well.
            let is_far = center.abs().cmpgt(span).any();
            // The second coordinate of a map runs north, whatever its column is called.
            let scale = size / span * if up == Up::Z { DVec2::ONE } else { dvec2(1.0, -1.0) };
            (is_far && 2 * hits > points.len()).then(|| Self {
                origin: origin.unwrap_or(center),
                scale,
                ..plain(up)
            })
        };
        let mut possible = [Up::Z, Up::Y].into_iter().filter(|&axis| up.is_none_or(|up| up == axis));
        possible.find_map(on_map).unwrap_or_else(|| plain(up.unwrap_or_default()))
    }

    /// The two that give a place on the ground.
    pub fn columns(&self) -> [&'static str; 2] {
        ["x", if self.up == Up::Z { "y" } else { "z" }]
    }

    pub fn check_columns(&self, header: &Header) -> Result<()> {
        self.columns().into_iter().find(|column| !header.has(column)).map_or(Ok(()), |column| {
            Err(Error::new(format!("no row names the column `{column}`")).hint(
                "`x` and `z` are the place on the ground; with `up = \"z\"` in the manifest, `x` and `y` are",
            ))
        })
    }

    pub fn height_column(&self) -> &'static str {
        if self.up == Up::Z { "z" } else { "y" }
    }

    /// X and Z. With Z up, north is toward -Z.
    pub fn to_world(self, point: DVec2) -> DVec2 {
        let metres = (point - self.origin) * self.scale;
        if self.up == Up::Z { dvec2(metres.x, 0.0 - metres.y) } else { metres }
    }

    pub fn misses_terrain(&self, at: DVec2) -> bool {
        self.terrain.is_some_and(|terrain| at.abs().cmpgt(0.5 * terrain.size.as_dvec2()).any())
    }

    /// Single plants may stand beside the terrain. If all do, the coordinates were misread.
    pub fn check_any_on_terrain(&self, mut places: impl ExactSizeIterator<Item = DVec2>) -> Result<()> {
        let count = places.len();
        match count > 0 && places.all(|at| self.misses_terrain(at)) {
            true => {
                Err(Error::new(format!("none of its {count} plants is on the terrain")).hint(self.hint()))
            }
            false => Ok(()),
        }
    }

    /// For plants that miss the terrain.
    pub fn hint(&self) -> String {
        match self.terrain.and_then(|terrain| terrain.map) {
            Some(map) => {
                let [east, north] = map.center;
                format!("the terrain is centred on the origin, which on its map is {east:.4}, {north:.4}: use one or the other")
            }
            None => "the terrain is centred on the origin: for map coordinates, give the layer `up = \"z\"` and the \
                     terrain's middle as `origin = [east, north]`"
                .into(),
        }
    }
}
