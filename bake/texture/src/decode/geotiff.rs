//! What a GeoTIFF's tags say of its place on a map, and of its heights. Nothing is projected anew.

use std::collections::BTreeMap;
use std::io::Cursor;

use serde::{Deserialize, Serialize};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::tiff::{is_tiff, open};
use crate::Error;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

// GeoTIFF's keys.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const PROJECTION: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_UNIT: u16 = 4099;

/// The Earth of WGS 84: metres to the equator, and its eccentricity squared.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// Where a raster's samples lie. Each pair is east, then north.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapGrid {
    /// The map coordinates of the middle.
    pub center: [f64; 2],
    /// Map units from the first sample to the last.
    pub span: [f64; 2],
    /// Metres on the ground in one map unit, at the middle.
    pub unit: [f64; 2],
}

/// From the header alone. `None` unless the file is a GeoTIFF whose rows run from west to east.
pub fn map_grid(bytes: &[u8]) -> Result<Option<MapGrid>, Error> {
    Ok(if is_tiff(bytes) { GeoTags::read(bytes)?.grid } else { None })
}

pub struct GeoTags {
    pub grid: Option<MapGrid>,
    /// Whether any tag says that the file comes from a GIS.
    pub is_map: bool,
    pub is_south_up: bool,
    /// The sample that marks a gap.
    pub no_data: Option<f32>,
    /// A height in metres is a sample times this, plus `offset`.
    pub scale: f64,
    pub offset: f64,
}

impl GeoTags {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut file = open(bytes)?;
        let directory = file.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
        let inline = directory.as_chunks().0.iter().skip(1).filter(|&&[_, location, _, _]| location == 0);
        let keys: BTreeMap<u16, u16> = inline.map(|&[key, _, _, value]| (key, value)).collect();
        let (placing, size) = (corner_and_step(&mut file), file.dimensions().unwrap_or_default());

        let metadata = file.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
        let item =
            |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim());
        let number = |role| item(role)?.parse().ok().filter(|value: &f64| value.is_finite());
        let unit = match item("unittype").map(str::to_lowercase) {
            Some(name) if name.contains("survey") => 9003,
            Some(name) if name.starts_with('f') => 9002,
            Some(name) if name.starts_with('m') => 9001,
            // A map in feet has its heights in feet.
            _ => keys.get(&VERTICAL_UNIT).or(keys.get(&LINEAR_UNIT)).copied().unwrap_or(9001),
        };
        let no_data = file.get_tag_ascii_string(Tag::GdalNodata).ok();
        Ok(Self {
            grid: placing.and_then(|(corner, step)| grid(corner, step, size, &keys)),
            is_map: placing.is_some() || !keys.is_empty(),
            is_south_up: placing.is_some_and(|(_, step)| step[1] > 0.0),
            no_data: no_data.and_then(|text| text.trim().parse::<f64>().ok()).map(|value| value as f32),
            scale: number("scale").unwrap_or(1.0) * metres(unit),
            offset: number("offset").unwrap_or(0.0) * metres(unit),
        })
    }
}

/// The map coordinates of the raster's origin, and their change from one column, and one row, to the next.
fn corner_and_step(file: &mut Decoder<Cursor<&[u8]>>) -> Option<([f64; 2], [f64; 2])> {
    let tags = [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag];
    let [scale, tie, matrix] = tags.map(|tag| file.get_tag_f64_vec(tag).unwrap_or_default());
    match (&scale[..], &tie[..], &matrix[..]) {
        (&[across, down, ..], &[column, row, _, east, north, ..], _) => {
            Some(([east - column * across, north + row * down], [across, -down]))
        }
        (&[across, down, ..], ..) => Some(([0.0; 2], [across, -down])),
        (_, _, &[across, 0.0, _, east, 0.0, up, _, north, ..]) => Some(([east, north], [across, up])),
        _ => None,
    }
}

fn grid(corner: [f64; 2], step: [f64; 2], size: (u32, u32), keys: &BTreeMap<u16, u16>) -> Option<MapGrid> {
    let squares = [size.0, size.1].map(|samples| f64::from(samples) - 1.0);
    // The origin is the corner of the first cell, unless the file says that it is the first sample itself.
    let inset = if keys.get(&RASTER_TYPE) == Some(&2) { 0.0 } else { 0.5 };
    let center = [0, 1].map(|axis| corner[axis] + step[axis] * (inset + 0.5 * squares[axis]));
    let unit = match (keys.get(&MODEL_TYPE), keys.get(&PROJECTION)) {
        (Some(2), _) => degree_at(center[1]),
        // Web Mercator's metres are true only at the equator.
        (_, Some(3857 | 3785)) => [1.0 / libm::cosh(center[1] / RADIUS); 2],
        _ => [keys.get(&LINEAR_UNIT).map_or(1.0, |&unit| metres(unit)); 2],
    };
    let span = [step[0] * squares[0], step[1].abs() * squares[1]];
    let is_sound = |axis: usize| {
        center[axis].is_finite() && unit[axis] > 0.0 && (1e-3..1e8).contains(&(span[axis] * unit[axis]))
    };
    (is_sound(0) && is_sound(1)).then_some(MapGrid { center, span, unit })
}

/// Metres in a degree of longitude, and of latitude.
fn degree_at(latitude: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(latitude.to_radians());
    let bulge = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let across = RADIUS / bulge.sqrt();
    [across * cos, across * (1.0 - ECCENTRICITY_SQUARED) / bulge].map(f64::to_radians)
}

/// In a unit, by its EPSG code.
fn metres(unit: u16) -> f64 {
    match unit {
        9002 => 0.3048,
        9003 => 1200.0 / 3937.0,
        9036 => 1000.0,
        _ => 1.0,
    }
}
