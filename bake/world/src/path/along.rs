//! `along`: places in rows beside a path.

use super::profile::Distances;
use super::{Curve, Lines};
use crate::quantizer::Quantizer;
use bake_build::values::{Finite, Positive};
use bake_build::{Action, Context, Error, Result, Stored};
use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Of one layer.
const MAX_STATIONS: f64 = 5e6;

/// Rows that follow a path, as the trees of an avenue or the panels of a fence do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Along {
    /// The name of a `[path]`.
    pub path: String,
    /// Metres from each plant to the next in its row.
    pub every: Positive,
    /// Metres from the middle of the path to each row. The default is 0, which makes one row.
    pub offset: Option<Finite>,
    /// For someone who follows the path from its first point. The default is both.
    pub side: Option<Side>,
}

/// Which sides of a path have a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// A row on each side.
    Both,
    /// One row, on the left.
    Left,
    /// One row, on the right.
    Right,
}

/// A place in a row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Station {
    pub at: DVec2,
    /// The turn about the vertical, in radians, that lays X along the row and points Z at the path.
    pub heading: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LayRows {
    pub along: Along,
    pub curves: Stored<Vec<Curve>>,
}

impl Action for LayRows {
    const STAGE: &'static str = "rows";
    /// With how many they are.
    type Output = (Stored<Vec<Station>>, usize);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let stations = self.along.stations(&context.load(self.curves)?)?;
        let count = stations.len();
        Ok((context.put(stations)?, count))
    }
}

impl Along {
    fn stations(&self, curves: &[Curve]) -> Result<Vec<Station>> {
        let offset = self.offset.map_or(0.0, |offset| offset.0);
        if offset < 0.0 {
            let error = Error::new("`offset` is a distance, and cannot be negative");
            return Err(error.hint("choose the side with `side = \"left\"` or `\"right\"`").key(&["offset"]));
        }
        let sides: &[f64] = match self.side {
            Some(Side::Left) => &[-1.0],
            Some(Side::Right) => &[1.0],
            _ if offset == 0.0 => &[-1.0],
            _ => &[-1.0, 1.0],
        };
        let count = sides.len() as f64 * curves.iter().map(Curve::length).sum::<f64>() / self.every.0;
        if count > MAX_STATIONS {
            let error = Error::new(format!("this makes {count:.0} plants, and the limit is {MAX_STATIONS}"));
            return Err(error.hint("set them further apart").key(&["every"]));
        }
        // Inside a tight bend, and where the path crosses itself, a row would come nearer than it should.
        let lines = Lines::new(curves, |_, _| offset);
        let is_clear = |station: &Station| lines.feet(station.at).all(|foot| foot.distance >= 0.9 * offset);
        let rows =
            curves.iter().flat_map(|curve| sides.iter().map(move |&side| self.row(curve, side, offset)));
        Ok(rows.flatten().filter(is_clear).collect())
    }

    /// `side` is 1 for the right and -1 for the left.
    fn row(&self, curve: &Curve, side: f64, offset: f64) -> Vec<Station> {
        let beside = |(point, &at): (usize, &DVec2)| at + side * offset * curve.right(point);
        let mut row = Curve { points: curve.points.iter().enumerate().map(beside).collect() };
        row.points.dedup();
        if row.points.len() < 2 {
            return Vec::new();
        }
        let along = Distances::new(&row);
        // A loop has no end at which to leave what is over.
        let (count, every) = match (along.length() / self.every.0, curve.is_loop()) {
            (fit, true) => (fit.round().max(1.0), along.length() / fit.round().max(1.0)),
            (fit, false) => ((fit + 1e-6).floor() + 1.0, self.every.0),
        };
        let place = |metres: f64| {
            let (point, share) =
                along.locate(if curve.is_loop() { metres.rem_euclid(along.length()) } else { metres });
            row.points[point].lerp(row.points[point + 1], share)
        };
        let station = |index: u32| {
            let (metres, half) = (f64::from(index) * every, (0.5 * every).min(1.0));
            let ahead = -side * (place(metres + half) - place(metres - half));
            let at = place(metres).map(|value| Quantizer::MILLIMETRE.snap(value));
            Station { at, heading: libm::atan2(-ahead.y, ahead.x) as f32 }
        };
        (0..count as u32).map(station).collect()
    }
}
