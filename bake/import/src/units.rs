//! Notices sizes that cannot be in metres.

use crate::ImportSettings;
use crate::names::{self, Species};
use crate::shapes::SourcePlant;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Corrections, likeliest first: exporters mostly confuse metres with centimetres.
const SCALES: [f64; 8] = [0.01, 100.0, 0.001, 1000.0, 1e-4, 1e4, 1e-5, 1e-6];

/// A likely `scale`, and a note that names it. An artist who has set one has thought about it.
pub fn doubt<'a>(
    shapes: impl Iterator<Item = &'a SourcePlant>,
    settings: &ImportSettings,
) -> Option<(f64, String)> {
    // A file has one unit, which its tallest plant shows best.
    let mut tallest = BTreeMap::<&str, &SourcePlant>::new();
    for shape in shapes.filter(|_| settings.scale.is_none()) {
        let known = tallest.entry(&shape.file).or_insert(shape);
        if shape.bounds.height() > known.bounds.height() {
            *known = shape;
        }
    }
    let mut odd = tallest.values().filter_map(|&shape| Some((shape, likely_scale(shape)?)));
    let (SourcePlant { file, name, bounds, .. }, scale) = odd.next()?;
    let others = match odd.count() {
        0 => String::new(),
        count => format!(", nor can the sizes in {count} more of the pack's files"),
    };
    let [height, scaled] = [1.0, scale].map(|factor| rounded(bounds.height() * factor));
    let note = format!(
        "{file}: `{name}` is {height} m tall, which can hardly be meant{others}; `scale = {scale}` on its pack \
         makes it {scaled} m, and `scale = 1` leaves it"
    );
    Some((scale, note))
}

fn likely_scale(shape: &SourcePlant) -> Option<f64> {
    let (height, size) = (shape.bounds.height(), shape.bounds.longest_side());
    let species = names::species(&shape.name).or_else(|| names::species(&shape.stem));
    // Land can be of any size.
    let is_land = species.is_none() && size > 3.0 * height && height > 1.0 || names::is_ground(&shape.name);
    let possible = possible(species);
    if is_land || height <= *possible.end() && size >= *possible.start() {
        return None;
    }
    // Well inside what is possible: a tree of 90 m is likelier one of 9.
    let likely = 2.0 * possible.start()..=0.4 * possible.end();
    SCALES.into_iter().find(|scale| likely.contains(&(height.max(size / 3.0) * scale)))
}

/// Metres. The tallest living tree has 116.
fn possible(species: Option<Species>) -> RangeInclusive<f64> {
    match species {
        Some(Species::Tree) => 0.25..=120.0,
        Some(Species::Low) => 0.02..=15.0,
        Some(Species::Other) | None => 0.01..=120.0,
    }
}

/// To three digits.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
