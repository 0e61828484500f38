//! The points of a path, from a CSV table or a GeoJSON file.

use super::geojson;
use crate::placed::frame::{Coordinates, Frame};
use crate::placed::header::{Header, rows};
use crate::placed::numbers::Decimals;
use crate::placed::table::locate;
use bake_build::{Error, Result};
use bake_import::Up;
use csv::StringRecord;
use glam::{DVec2, dvec2};

/// X and Z along each of its lines.
pub fn read(text: &str, feature: Option<&str>, coordinates: Coordinates) -> Result<Vec<Vec<DVec2>>> {
    if !text.trim_start().starts_with('{') {
        return match feature {
            Some(_) => Err(Error::new("a table has no features").hint("remove `feature`: it is for GeoJSON")),
            None => Ok(vec![table(text, coordinates)?]),
        };
    }
    let lines = geojson::lines(text, feature)?;
    let frame =
        Frame::new(Coordinates { up: coordinates.up.or(Some(Up::Z)), ..coordinates }, |_| lines.concat());
    Ok(lines.iter().map(|line| line.iter().map(|&point| frame.to_world(point)).collect()).collect())
}

fn table(text: &str, coordinates: Coordinates) -> Result<Vec<DVec2>> {
    let header = Header::of_points(text, coordinates.up)?;
    let rows: Vec<_> = rows(text, header.delimiter).skip(header.rows).collect();
    let numbers = rows.iter().flat_map(|row| ["x", "y", "z"].map(|column| header.cell(row, column)));
    let decimals = Decimals::of(numbers, header.delimiter);
    let point = |row: &StringRecord, columns: [&str; 2]| {
        header.check_length(row)?;
        let [a, b] = columns.map(|column| match header.cell(row, column) {
            "" => Err(Error::new(format!("`{column}` is empty"))),
            cell => decimals.parse(cell).map_err(|error| error.item(format!("`{column}`"))),
        });
        Ok(dvec2(a?, b?))
    };
    let up = coordinates.up.or(header.has_map_names.then_some(Up::Z));
    let frame = Frame::new(Coordinates { up, ..coordinates }, |columns| {
        rows.iter().filter_map(|row| point(row, columns).ok()).collect()
    });
    frame.check_columns(&header)?;
    let place = |row| point(row, frame.columns()).map_err(|error| locate(error, text, row));
    rows.iter().map(|row| Ok(frame.to_world(place(row)?))).collect()
}
