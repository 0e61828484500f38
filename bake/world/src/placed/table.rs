//! CSV tables of placements, as spreadsheets and people save them.

use super::frame::{Coordinates, Frame};
use super::header::{COLUMNS, Header, rows};
use super::names::Names;
use super::numbers::Decimals;
use super::{MAX_VALUE, Placement, Read};
use bake_build::{Error, Location, Result};
use bake_import::Up;
use csv::StringRecord;
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles, dvec2, dvec3};
use std::sync::Arc;

/// After this many the rest are most likely more of the same.
const MAX_FAULTS: usize = 10;

pub(super) fn read(text: &str, names: &Names, coordinates: Coordinates) -> Result<Read> {
    let header = Header::find(text)?;
    let rows = rows(text, header.delimiter).skip(header.rows);
    // Tables that were joined end to end repeat their header.
    let rows: Vec<_> =
        rows.filter(|row| header.rows == 0 || Header::of(row, header.delimiter).is_none()).collect();
    let numbers = rows.iter().flat_map(|row| COLUMNS[1..].iter().map(|column| header.cell(row, column)));
    let decimals = Decimals::of(numbers, header.delimiter);
    let point = |row, columns: [&str; 2]| {
        let [a, b] = columns.map(|column| decimals.parse(header.cell(row, column)).ok());
        Some(dvec2(a?, b?))
    };
    let up = coordinates.up.or(header.has_map_names.then_some(Up::Z));
    let frame = Frame::new(Coordinates { up, ..coordinates }, |columns| {
        rows.iter().filter_map(|row| point(row, columns)).collect()
    });
    frame.check_columns(&header)?;
    let table = Table { decimals, header: &header, names, frame };

    let (mut placements, mut faults) = (Vec::with_capacity(rows.len()), Vec::new());
    for row in &rows {
        match table.placement(row) {
            Ok(placement) => placements.push(placement),
            Err(error) => faults.push(locate(error, text, row)),
        }
        if faults.len() == MAX_FAULTS {
            break;
        }
    }
    Error::any(faults)?;
    frame.check_any_on_terrain(placements.iter().map(|placement| placement.transform.translation.xz()))?;
    Ok((placements, header.note()?))
}

/// Points at `row`.
pub fn locate(mut error: Error, text: &str, row: &StringRecord) -> Error {
    let after_last = row.position().map_or(0, |position| position.byte() as usize);
    let line = text.get(after_last..).unwrap_or_default().trim_start_matches(['\r', '\n']);
    let start = text.len() - line.len();
    let location =
        Location::new(&Arc::from(text), start..start + line.find(['\r', '\n']).unwrap_or(line.len()));
    error.0.iter_mut().for_each(|fault| fault.location = Some(location.clone()));
    error
}

struct Table<'a> {
    header: &'a Header,
    decimals: Decimals,
    names: &'a Names<'a>,
    frame: Frame,
}

impl Table<'_> {
    fn placement(&self, row: &StringRecord) -> Result<Placement> {
        self.header.check_length(row)?;
        let empty = |column| Error::new(format!("`{column}` is empty"));
        let number_near = |column, origin: f64| match self.header.cell(row, column) {
            "" => Ok(None),
            cell => match self.decimals.parse(cell) {
                Ok(value) if (value - origin).abs() <= MAX_VALUE => Ok(Some(value)),
                Ok(_) => {
                    Err(Error::new(format!("`{column}`: `{cell}` is not within 10,000,000 of {origin}")))
                }
                Err(error) => Err(error.item(format!("`{column}`"))),
            },
        };
        let number = |column| number_near(column, 0.0);
        let name = Some(self.header.cell(row, "variant")).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| empty("variant"))?;
        let entry = self.names.find(name)?.ok_or_else(|| self.names.unknown(name))?;
        let (columns, origin) = (self.frame.columns(), self.frame.origin);
        let [a, b] =
            [0, 1].map(|axis| number_near(columns[axis], origin[axis])?.ok_or_else(|| empty(columns[axis])));
        let written = dvec2(a?, b?);
        let (at, y) = (self.frame.to_world(written), number(self.frame.height_column())?);
        let (yaw, scale) = (number("yaw")?.unwrap_or(0.0), number("scale")?.unwrap_or(1.0));
        if scale == 0.0 {
            return Err(Error::new("`scale` is 0").hint("leave it empty for 1, or remove the row"));
        }
        let tilt = number("tilt")?;
        if tilt.is_some_and(|tilt| !(0.0..=1.0).contains(&tilt)) {
            return Err(
                Error::new("`tilt` is not from 0 to 1").hint("0 is upright, and 1 is square to the ground")
            );
        }
        if y.is_none() && self.frame.misses_terrain(at) {
            let height = self.frame.height_column();
            return Err(Error::new(format!("there is no ground at {}, {}", written.x, written.y))
                .hint(format!("{}; or give the plant a `{height}`", self.frame.hint())));
        }
        // A negative scale mirrors; turning the plant on its head as well would help nobody.
        let scale = DVec3::splat(scale.abs()).with_x(scale);
        let (rotation, pivot) =
            (DQuat::from_rotation_y(yaw.to_radians()), dvec3(at.x, y.unwrap_or(0.0), at.y));
        let transform = DAffine3::from_scale_rotation_translation(scale, rotation, pivot);
        Ok(Placement { tilt, ..Placement::new(entry, transform, y.is_none()) })
    }
}
