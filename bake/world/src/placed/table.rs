//! CSV tables of placements, as spreadsheets and people save them.

use super::names::Names;
use super::numbers::Decimals;
use super::{Placement, Read};
use bake_build::{Error, Location, Result};
use csv::StringRecord;
use glam::{DAffine3, DQuat, DVec2, DVec3, dvec2, dvec3};
use std::sync::Arc;

const COLUMNS: [&str; 6] = ["variant", "x", "y", "z", "yaw", "scale"];
const REQUIRED: [&str; 3] = ["variant", "x", "z"];
/// Ignoring one of these for its name would leave every plant in the wrong pose.
const SYNONYMS: [(&str, &str); 5] =
    [("rotation", "yaw"), ("angle", "yaw"), ("heading", "yaw"), ("size", "scale"), ("elevation", "y")];
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;
/// After this many the rest are most likely more of the same.
const MAX_FAULTS: usize = 10;

/// `terrain` is the size of the ground, if it has an edge.
pub fn read(text: &str, names: &Names, terrain: Option<DVec2>) -> Result<Read> {
    let header = Header::find(text)?;
    let rows = rows(text, header.delimiter).skip(header.rows);
    // Tables that were joined end to end repeat their header.
    let rows: Vec<_> =
        rows.filter(|row| header.rows == 0 || Header::of(row, header.delimiter).is_none()).collect();
    let numbers = rows.iter().flat_map(|row| COLUMNS[1..].iter().map(|column| header.cell(row, column)));
    let table = Table { decimals: Decimals::of(numbers, header.delimiter), header: &header, names, terrain };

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
    Ok((placements, header.note()?))
}

/// The rows that are neither empty nor a comment.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    // With text in memory and rows of any length, there is nothing left that can fail.
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| row.iter().any(|cell| !clean(cell).is_empty()))
        .filter(move |row| !row[0].starts_with('#') || Header::of(row, delimiter).is_some())
}

/// Quotes after a space are still there when the row has been split.
fn clean(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}' | '\u{200b}'))
}

fn locate(mut error: Error, text: &str, row: &StringRecord) -> Error {
    let after_last = row.position().map_or(0, |position| position.byte() as usize);
    let line = text.get(after_last..).unwrap_or_default().trim_start_matches(['\r', '\n']);
    let start = text.len() - line.len();
    let location =
        Location::new(&Arc::from(text), start..start + line.find(['\r', '\n']).unwrap_or(line.len()));
    error.0.iter_mut().for_each(|fault| fault.location = Some(location.clone()));
    error
}

struct Header {
    delimiter: u8,
    /// In lower case, without units.
    names: Vec<String>,
    /// How many rows come before the first plant.
    rows: usize,
}

impl Header {
    fn find(text: &str) -> Result<Self> {
        let named = b",;\t|".iter().find_map(|&delimiter| {
            let mut rows = rows(text, delimiter).take(MAX_TITLE_ROWS).zip(1..);
            rows.find_map(|(row, rows)| Some(Self { rows, ..Self::of(&row, delimiter)? }))
        });
        // Without a header, all six columns stand in their usual order.
        let unnamed = || {
            let delimiter = *b";\t,".iter().find(|&&delimiter| {
                let is_plant = |row: StringRecord| row.len() == 6 && !row[1].contains(char::is_alphabetic);
                rows(text, delimiter).next().is_some_and(is_plant)
            })?;
            Some(Self { delimiter, names: COLUMNS.map(String::from).into(), rows: 0 })
        };
        named.or_else(unnamed).ok_or_else(|| {
            Error::new("no row names the columns `variant`, `x` and `z`")
                .hint("start the table with `variant,x,y,z,yaw,scale`")
        })
    }

    fn of(row: &StringRecord, delimiter: u8) -> Option<Self> {
        let names =
            row.iter().map(|cell| clean(cell.trim_start_matches('#').split(['(', '[']).next().unwrap_or("")));
        let has = |required: &&str| names.clone().any(|name| name.eq_ignore_ascii_case(required));
        REQUIRED.iter().all(has).then(|| Self {
            delimiter,
            names: names.map(str::to_lowercase).collect(),
            rows: 0,
        })
    }

    /// Empty if the table or the row lacks the column.
    fn cell<'a>(&self, row: &'a StringRecord, column: &str) -> &'a str {
        self.names.iter().position(|name| name == column).and_then(|index| row.get(index)).map_or("", clean)
    }

    /// Names the columns that are not read, unless one of them seems meant to be.
    fn note(&self) -> Result<Option<String>> {
        let others: Vec<_> =
            self.names.iter().filter(|name| !name.is_empty() && !COLUMNS.contains(&&***name)).collect();
        for column in COLUMNS {
            let is_slip = |other: &&&String| {
                let is_typo = bake_build::hints::meant(other, [column]).is_some();
                is_typo || SYNONYMS.contains(&(other, column))
            };
            match (self.names.iter().filter(|name| *name == column).count(), others.iter().find(is_slip)) {
                (0, Some(other)) => {
                    return Err(Error::new(format!("there is no column `{other}`"))
                        .hint(format!("did you mean `{column}`?")));
                }
                (2.., _) => {
                    return Err(Error::new(format!("two columns are named `{column}`")).hint("remove one"));
                }
                _ => {}
            }
        }
        let others: Vec<_> = others.iter().map(|name| format!("`{name}`")).collect();
        Ok((!others.is_empty()).then(|| format!("these columns are not read: {}", others.join(", "))))
    }
}

struct Table<'a> {
    header: &'a Header,
    decimals: Decimals,
    names: &'a Names<'a>,
    terrain: Option<DVec2>,
}

impl Table<'_> {
    fn placement(&self, row: &StringRecord) -> Result<Placement> {
        self.check_length(row)?;
        let empty = |column| Error::new(format!("`{column}` is empty"));
        let number = |column| match self.header.cell(row, column) {
            "" => Ok(None),
            cell => self.decimals.parse(cell).map(Some).map_err(|error| error.item(format!("`{column}`"))),
        };
        let name = Some(self.header.cell(row, "variant")).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| empty("variant"))?;
        let entry = self.names.find(name)?.ok_or_else(|| self.names.unknown(name))?;
        let at = dvec2(number("x")?.ok_or_else(|| empty("x"))?, number("z")?.ok_or_else(|| empty("z"))?);
        let (y, yaw, scale) = (number("y")?, number("yaw")?.unwrap_or(0.0), number("scale")?.unwrap_or(1.0));
        if scale == 0.0 {
            return Err(Error::new("`scale` is 0").hint("leave it empty for 1, or remove the row"));
        }
        if y.is_none() && self.terrain.is_some_and(|size| at.abs().cmpgt(0.5 * size).any()) {
            return Err(Error::new(format!("there is no ground at {}, {}", at.x, at.y))
                .hint("the terrain is centred on the origin: move the plant onto it, or give it a `y`"));
        }
        // A negative scale mirrors; turning the plant on its head as well would help nobody.
        let scale = DVec3::splat(scale.abs()).with_x(scale);
        let (rotation, pivot) =
            (DQuat::from_rotation_y(yaw.to_radians()), dvec3(at.x, y.unwrap_or(0.0), at.y));
        let transform = DAffine3::from_scale_rotation_translation(scale, rotation, pivot);
        Ok(Placement::new(entry, transform, y.is_none()))
    }

    /// A cell beyond the header's means that a number was split in two, and all after it are in the wrong column.
    fn check_length(&self, row: &StringRecord) -> Result<()> {
        let columns = self.header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if row.iter().skip(columns).all(|cell| clean(cell).is_empty()) {
            return Ok(());
        }
        Err(Error::new(format!("the row has {} cells, and the table {columns} columns", row.len()))
            .hint("with decimal commas, separate the cells by semicolons"))
    }
}
