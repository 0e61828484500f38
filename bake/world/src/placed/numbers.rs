//! Numbers with a decimal point or a decimal comma.

use bake_build::{Error, Result};

/// Which decimal marks a table uses. `1,234` could be a thousand times `1.234`, so its other cells decide.
#[derive(Clone, Copy, Debug)]
pub struct Decimals {
    point: bool,
    comma: bool,
}

impl Decimals {
    /// Where no cell settles it, spreadsheets that separate by semicolons write decimal commas.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let mut seen = Self { point: false, comma: false };
        for cell in cells.filter(|cell| !may_be_thousands(cell)) {
            seen.point |= cell.contains('.');
            seen.comma |= cell.contains(',');
        }
        if seen.point || seen.comma {
            seen
        } else {
            Self { point: delimiter != b';', comma: delimiter == b';' }
        }
    }

    pub fn parse(self, cell: &str) -> Result<f64> {
        let is_only_mark =
            if cell.contains(',') { self.comma && !self.point } else { self.point && !self.comma };
        if !is_only_mark && may_be_thousands(cell) {
            return Err(Error::new(format!("`{cell}` could be thousands or decimals"))
                .hint("use one decimal mark in the whole table, and no separator of thousands"));
        }
        // Word processors and some locales write a real minus sign.
        match cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse::<f64>()) {
            Ok(value) => Ok(value + 0.0),
            Err(_) => Err(Error::new(format!("`{cell}` is not a number"))
                .hint("write digits and a decimal mark only: no unit, and no separator of thousands")),
        }
    }
}

fn may_be_thousands(cell: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '+', '\u{2212}']).split_once(['.', ',']).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && after.len() == 3
            && !before.starts_with('0')
            && digits(before)
            && digits(after)
    })
}
