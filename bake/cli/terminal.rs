//! Output: data on stdout, messages on stderr, colour where it is wanted.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::AnsiColor;
use bake_build::{Error, Fault};
use serde::Serialize;
use std::io::Write;

/// More than this many faults at once have a common cause, and would scroll it away.
const MAX_FAULTS: usize = 30;

/// Prints one line of data.
pub fn print(line: &str) {
    print_lines([line]);
}

/// A closed pipe means that the reader has seen enough.
pub fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) {
    _ = std::io::stdout().lock().write_all(joined(lines).as_bytes());
}

pub fn print_json(value: &impl Serialize) {
    _ = writeln!(std::io::stdout().lock(), "{:#}", serde_json::json!(value));
}

/// Prints a message after a coloured label, such as `Baked` or `note:`.
pub fn say(label: &str, text: &str) {
    say_table(label, text, &[]);
}

/// Like [`say`], with the lines of a table under it.
pub fn say_table(label: &str, text: &str, table: &[String]) {
    let color = if label.ends_with(':') { AnsiColor::Yellow } else { AnsiColor::Green };
    let style = color.on_default().bold();
    _ = write!(anstream::stderr().lock(), "{style}{label}{style:#} {}\n{}", harmless(text), joined(table));
}

pub fn show_error(error: &Error) {
    let mut stderr = anstream::stderr().lock();
    for fault in error.0.iter().take(MAX_FAULTS) {
        _ = writeln!(stderr, "{}", render(fault));
    }
    if error.0.len() > MAX_FAULTS {
        _ = writeln!(stderr, "and {} more errors", error.0.len() - MAX_FAULTS);
    }
}

fn render(fault: &Fault) -> String {
    let title = harmless(&if fault.location.is_some() { fault.message.clone() } else { fault.to_string() });
    let mut group = Group::with_title(Level::ERROR.primary_title(title));
    if let (Some(file), Some(at)) = (&fault.file, &fault.location) {
        group = match at.text.get(at.span.clone()) {
            Some(_) => group.element(
                Snippet::source(&*at.text)
                    .path(harmless(file))
                    .annotation(AnnotationKind::Primary.span(at.span.clone())),
            ),
            None => group.element(Origin::path(harmless(file)).line(at.line).char_column(at.column)),
        };
    }
    let hint = fault.hint.iter().map(|hint| Level::HELP.with_name("hint").message(harmless(hint)));
    Renderer::styled().render(&[group.elements(hint)])
}

fn joined(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| harmless(line.as_ref()) + "\n").collect()
}

/// One line. Names come from strangers' files, and must not steer a terminal or begin a line that a script would
/// take for bake's.
fn harmless(text: &str) -> String {
    text.replace(
        |c: char| {
            c.is_control() && c != '\t' || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        },
        "\u{fffd}",
    )
}

/// Lines of columns. Those that `numeric` lists are set to the right.
pub fn table(rows: &[Vec<String>], numeric: &[usize]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            match numeric.contains(&column) {
                true => format!("  {cell:>width$}"),
                false => format!("  {cell:<width$}"),
            }
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// A table's row, from anything that can be shown.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;
