//! Layers that can only be worked out whole, cut into cells.

use super::nearby::{Cell, Nearby};
use crate::batching::Poser;
use crate::layer::BakeLayer;
use crate::placed::Placements;
use crate::scatter::Rect;
use crate::terrain::grounds;
use crate::tiers::Spot;
use bake_build::{Action, Context, Result, Stored};
use glam::DVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct ListLayer {
    pub layer: BakeLayer,
    /// The layers that it keeps clear of or near to.
    pub around: Nearby,
    pub cell: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Cells {
    /// Holds every plant.
    pub extent: Rect,
    side: f64,
    /// Those that have plants, sorted by row and column.
    cells: Vec<([i64; 2], Stored<Cell>)>,
}

impl Action for ListLayer {
    const STAGE: &'static str = "layer";
    /// With the points of `remove` that have no plant.
    type Output = (Cells, Vec<DVec2>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let grounds = grounds(context, &self.layer.ground)?;
        let others = self.around.occupancies(context, &grounds)?;
        let sown = self.layer.sow(context, &self.layer.batcher(context)?, &grounds, &others)?;
        let mut spots: Vec<Spot> = sown.groups.into_iter().flat_map(|group| group.spots).collect();
        let square = |spot: &Spot| square(spot.at, self.cell);
        // The order must not follow from plants elsewhere, as that of the groups does.
        let order = |spot: &Spot| (square(spot), spot.at.to_array().map(f64::to_bits), spot.rank);
        spots.par_sort_by_cached_key(order);
        let cell = |spots: &[Spot]| {
            let (placements, is_placed) = match &sown.poser {
                Poser::Placed(all) => (all.of(spots), true),
                Poser::Scattered(..) => (Placements::default(), false),
            };
            let marks = |(row, spot): (u32, &Spot)| {
                [
                    spot.prototype,
                    if is_placed { row } else { spot.rank },
                    spot.level.into(),
                    spot.heading.to_bits(),
                ]
            };
            let (places, marks) =
                (spots.iter().map(|spot| spot.at).collect(), (0..).zip(spots).map(marks).collect());
            Ok((square(&spots[0]), context.put(Cell { places, marks, placements })?))
        };
        let cells = spots.chunk_by(|a, b| square(a) == square(b)).map(cell).collect::<Result<_>>()?;
        // Of whole cells, so that it changes only when one is added.
        let corners = spots.iter().map(|spot| spot.at).collect::<Rect>().corners();
        let [min, max] = corners.map(|at| (at / self.cell).floor() * self.cell);
        let extent = Rect { min, max: max + self.cell }.grown(1e-6);
        Ok((Cells { extent, side: self.cell, cells }, sown.missed))
    }
}

impl Cells {
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        let corner = |[row, column]: [i64; 2]| DVec2::new(column as f64, row as f64) * self.side;
        self.cells
            .iter()
            .map(move |&(square, _)| Rect { min: corner(square), max: corner(square) + self.side })
    }

    pub fn under(&self, rect: Rect) -> Vec<Stored<Cell>> {
        let [first, last] = rect.corners().map(|at| square(at, self.side));
        let rows = &self.cells[self.cells.partition_point(|cell| cell.0 < first)..];
        let rows = rows.iter().take_while(|cell| cell.0 <= last);
        rows.filter(|cell| (first[1]..=last[1]).contains(&cell.0[1])).map(|cell| cell.1).collect()
    }
}

/// Its row and column.
fn square(at: DVec2, side: f64) -> [i64; 2] {
    let square = (at / side).floor().as_i64vec2();
    [square.y, square.x]
}
