//! Splits a table into rows, and finds the one that names its columns.

use bake_build::{Error, Result};
use bake_import::Up;
use csv::StringRecord;

pub const COLUMNS: [&str; 7] = ["variant", "x", "y", "z", "yaw", "scale", "tilt"];
/// What maps call `x` and `y`.
const MAP_NAMES: [(&str, &str); 8] = [
    ("easting", "x"),
    ("east", "x"),
    ("longitude", "x"),
    ("lon", "x"),
    ("northing", "y"),
    ("north", "y"),
    ("latitude", "y"),
    ("lat", "y"),
];
/// Ignoring one of these for its name would leave every plant in the wrong pose.
const SYNONYMS: [(&str, &str); 6] = [
    ("rotation", "yaw"),
    ("angle", "yaw"),
    ("heading", "yaw"),
    ("size", "scale"),
    ("elevation", "y"),
    ("elevation", "z"),
];
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

pub struct Header {
    pub delimiter: u8,
    /// In lower case, without units.
    pub names: Vec<String>,
    /// How many rows come before the first plant.
    pub rows: usize,
    /// Whether `x` and `y` had [`MAP_NAMES`].
    pub has_map_names: bool,
}

impl Header {
    pub fn find(text: &str) -> Result<Self> {
        let named = Self::first(text, Self::of);
        // Without a header, the first six columns stand in their usual order.
        let unnamed = || {
            let delimiter = *b";\t,".iter().find(|&&delimiter| {
                let is_plant = |row: StringRecord| row.len() == 6 && !row[1].contains(char::is_alphabetic);
                rows(text, delimiter).next().is_some_and(is_plant)
            })?;
            let names = COLUMNS[..6].iter().map(|&name| name.into()).collect();
            Some(Self { delimiter, names, rows: 0, has_map_names: false })
        };
        named.or_else(unnamed).ok_or_else(|| {
            Error::new("no row names the columns `variant`, `x` and `z`")
                .hint("start the table with `variant,x,y,z,yaw,scale`")
        })
    }

    /// For a table of places alone. Without a header, it has the two columns on the ground, or `x,y,z`.
    pub fn of_points(text: &str, up: Option<Up>) -> Result<Self> {
        let unnamed = |delimiter: u8| {
            let row = rows(text, delimiter).next()?;
            let names: &[&str] = match row.iter().filter(|cell| !clean(cell).is_empty()).count() {
                _ if row[0].contains(char::is_alphabetic) => return None,
                2 if up == Some(Up::Z) => &["x", "y"],
                2 => &["x", "z"],
                3 => &["x", "y", "z"],
                _ => return None,
            };
            Some(Self {
                delimiter,
                names: names.iter().map(|&name| name.into()).collect(),
                rows: 0,
                has_map_names: false,
            })
        };
        Self::first(text, Self::of_places).or_else(|| b";\t,".iter().copied().find_map(unnamed)).ok_or_else(
            || Error::new("no row names the columns `x` and `z`").hint("start the table with `x,z`"),
        )
    }

    /// The first row that `read` takes for a header, whatever separates the cells.
    fn first(text: &str, read: fn(&StringRecord, u8) -> Option<Self>) -> Option<Self> {
        b",;\t|".iter().find_map(|&delimiter| {
            let mut rows = rows(text, delimiter).take(MAX_TITLE_ROWS).zip(1..);
            rows.find_map(|(row, rows)| Some(Self { rows, ..read(&row, delimiter)? }))
        })
    }

    pub fn of(row: &StringRecord, delimiter: u8) -> Option<Self> {
        // Every row is tried, and nearly all end here.
        names(row).find(|name| name.eq_ignore_ascii_case("variant"))?;
        Self::of_places(row, delimiter)
    }

    fn of_places(row: &StringRecord, delimiter: u8) -> Option<Self> {
        let names = names(row).map(str::to_lowercase).collect();
        let mut header = Self { delimiter, names, rows: 0, has_map_names: false };
        header.has_map_names = !header.has("x");
        for (name, column) in MAP_NAMES {
            if let Some(index) = header.names.iter().position(|own| own == name)
                && header.has_map_names
                && !header.has(column)
            {
                header.names[index] = column.into();
            }
        }
        (header.has("x") && (header.has("y") || header.has("z"))).then_some(header)
    }

    pub fn has(&self, column: &str) -> bool {
        self.names.iter().any(|name| name == column)
    }

    /// Empty if the table or the row lacks the column.
    pub fn cell<'a>(&self, row: &'a StringRecord, column: &str) -> &'a str {
        self.names.iter().position(|name| name == column).and_then(|index| row.get(index)).map_or("", clean)
    }

    /// A cell beyond the header's means that a number was split in two, and all after it are in the wrong column.
    pub fn check_length(&self, row: &StringRecord) -> Result<()> {
        let columns = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if row.iter().skip(columns).all(|cell| clean(cell).is_empty()) {
            return Ok(());
        }
        Err(Error::new(format!("the row has {} cells, and the table {columns} columns", row.len()))
            .hint("with decimal commas, separate the cells by semicolons"))
    }

    /// Names the columns that are not read, unless one of them seems meant to be.
    pub fn note(&self) -> Result<Option<String>> {
        let others: Vec<_> =
            self.names.iter().filter(|name| !name.is_empty() && !COLUMNS.contains(&&***name)).collect();
        for column in COLUMNS {
            let is_slip = |other: &&&String| {
                // `title` and `tile` are words of their own.
                let is_typo = column != "tilt" && bake_build::hints::meant(other, [column]).is_some();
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

/// The cells without their units.
fn names(row: &StringRecord) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| clean(cell.trim_start_matches('#').split(['(', '[']).next().unwrap_or("")))
}

/// The rows that are neither empty nor a comment.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    // With text in memory and rows of any length, there is nothing left that can fail.
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| row.iter().any(|cell| !clean(cell).is_empty()))
        .filter(move |row| !is_comment(&row[0]) || Header::of(row, delimiter).is_some())
}

/// A spreadsheet's `#N/A` or `#VALUE!` is a plant that went wrong, and no comment.
fn is_comment(first_cell: &str) -> bool {
    first_cell.strip_prefix('#').is_some_and(|text| {
        let is_error = text.ends_with(['!', '?']) && !text.contains(|c: char| c.is_lowercase() || c == ' ');
        !is_error && !matches!(text, "N/A" | "NV")
    })
}

/// Quotes after a space are still there when the row has been split.
pub fn clean(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}' | '\u{200b}'))
}
