//! Reads a heightmap, and decides what its values are in metres.

use super::raw::RawFormat;
use super::settings::{HeightEncoding, Settings};
use super::{Earthworks, gaps};
use bake_build::{Blob, Context, Error, Result, SourceFile, Stored};
use bake_import::model::picture_error;
use bake_texture::{HeightPicture, HeightSource, HeightUnit};
use bytes::Bytes;
use glam::{UVec2, uvec2};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Heights beyond this many metres mark missing data.
const MAX_HEIGHT: f32 = 30_000.0;
/// So does this one, by a custom that many files rely on without saying so.
const NO_DATA: f32 = -9999.0;
/// A file that has more kinds of impossible height than this is not in metres, or is damaged.
const MAX_MARKERS: usize = 4;

/// A heightmap's file, and the settings that say how to read it.
#[derive(Serialize, Deserialize)]
pub struct HeightFile {
    file: Blob,
    raw: Option<RawFormat>,
    encoding: Option<HeightEncoding>,
    /// The one of a picture that holds the heights: 0 to 3 for red, green, blue and alpha.
    channel: Option<usize>,
    samples: Option<UVec2>,
    height: Option<[f64; 2]>,
    earthworks: Option<Stored<Earthworks>>,
}

pub struct Heightmap {
    pub samples: UVec2,
    pub values: Values,
    /// The metres that 0 and 1 stand for.
    pub range: [f64; 2],
    /// What [`super::Sampled`] does to those heights.
    pub earthworks: Option<Arc<Earthworks>>,
}

pub enum Values {
    /// All are finite, once they are in a [`Heightmap`].
    Floats(Vec<f32>),
    /// A raw file of 16 bits. The largest terrains come so, and as floats would take most of a bake's memory.
    Shades { bytes: Bytes, is_big_endian: bool },
}

enum Read {
    Picture(HeightPicture),
    Raw(UVec2, Values),
}

impl Values {
    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        match self {
            Self::Floats(values) => values[index],
            Self::Shades { bytes, is_big_endian } => {
                let shade = u16::from_le_bytes(bytes.as_chunks().0[index]);
                f32::from(if *is_big_endian { shade.swap_bytes() } else { shade }) / 65535.0
            }
        }
    }
}

impl HeightFile {
    pub fn new(source: &SourceFile, settings: &Settings, earthworks: Option<Stored<Earthworks>>) -> Self {
        Self {
            earthworks,
            file: source.blob,
            raw: RawFormat::of(&source.path),
            encoding: settings.encoding,
            channel: settings.source.channel.map(|channel| channel as usize),
            samples: settings.samples.map(|[columns, rows]| uvec2(columns.0, rows.0)),
            height: settings.height.map(|range| range.map(|metres| metres.0)),
        }
    }

    /// Adds to `notes` what the artist should know.
    pub fn decode(&self, context: &Context, notes: &mut Vec<String>) -> Result<Heightmap> {
        let blame = |error| context.blame(self.file, error);
        let earthworks = self.earthworks.map(|stored| context.load(stored)).transpose()?;
        let picture = match self.read(context)? {
            Read::Picture(picture) => picture,
            Read::Raw(UVec2 { x: width, y: height }, Values::Floats(values)) => {
                let unit = HeightUnit::Float { may_be_metres: false };
                HeightPicture { width, height, values, unit, is_red_alone: false }
            }
            Read::Raw(samples, values) => {
                let range =
                    self.range(&[0.0, 1.0], HeightUnit::Shades { white: 1.0, may_be_metres: false })?;
                return Ok(Heightmap { samples, values, range, earthworks });
            }
        };
        let HeightPicture { width, height, mut values, mut unit, is_red_alone } = picture;
        let samples = uvec2(width, height);
        if self.samples.is_some_and(|stated| stated != samples) {
            return Err(Error::new(format!("the heightmap has {width} x {height} samples"))
                .hint("remove `samples`: only raw data needs it")
                .key(&["samples"]));
        }
        if let HeightUnit::Shades { white, may_be_metres } = unit {
            if may_be_metres && self.height.is_some() {
                notes.push(
                    "the heightmap seems to be in metres, and `height` flattens it: remove that key".into(),
                );
            }
            match may_be_metres && self.height.is_none() {
                true => unit = HeightUnit::Metres,
                false => values.iter_mut().for_each(|value| *value /= white),
            }
        }
        let gaps = mark_gaps(&mut values, width).map_err(blame)?;
        let range = self.range(&values, unit)?;
        if gaps > 0 {
            gaps::fill(&mut values, samples.as_usizevec2());
            let all = values.len();
            notes.push(format!(
                "the heightmap lacks {gaps} of its {all} samples, which were filled from their surroundings"
            ));
        }
        notes.extend(is_red_alone.then(|| "the heightmap is in colour, and only its red was read".into()));
        Ok(Heightmap { samples, values: Values::Floats(values), range, earthworks })
    }

    fn read(&self, context: &Context) -> Result<Read> {
        use HeightEncoding::{BigEndian, LittleEndian, TerrainRgb, Terrarium};
        if self.channel.is_some() && (self.raw.is_some() || self.encoding.is_some()) {
            return Err(Error::new("raw or encoded heights have no channel to pick")
                .hint("give `source` the path alone")
                .key(&["source"]));
        }
        let bytes = context.read(self.file)?;
        let decode =
            |source| bake_texture::decode_heights(&bytes, source).map(Read::Picture).map_err(explain);
        let picture = match (self.raw, self.encoding) {
            (Some(raw), None | Some(LittleEndian | BigEndian)) => raw
                .decode(bytes.clone(), self.samples, self.encoding.map(|order| order == BigEndian))
                .map(|(samples, values)| Read::Raw(samples, values)),
            (None, None) => decode(self.channel.map_or(HeightSource::Grey, HeightSource::Channel)),
            (None, Some(TerrainRgb)) => decode(HeightSource::TerrainRgb),
            (None, Some(Terrarium)) => decode(HeightSource::Terrarium),
            (raw, _) => {
                let cause = if raw.is_some() {
                    "raw data has no colours"
                } else {
                    "only raw data needs a byte order"
                };
                return Err(Error::new(cause).hint("remove `encoding`").key(&["encoding"]));
            }
        };
        picture.map_err(|error| context.blame(self.file, error))
    }

    fn range(&self, values: &[f32], unit: HeightUnit) -> Result<[f64; 2]> {
        let (least, most) =
            values.iter().fold((f32::MAX, f32::MIN), |(a, b), &value| (a.min(value), b.max(value)));
        let may_be_metres = matches!(unit, HeightUnit::Metres | HeightUnit::Float { may_be_metres: true });
        match self.height {
            // Filters overshoot, so shares of the range may lie a little outside it.
            Some(_) if unit == HeightUnit::Metres || least < -2.0 || most > 2.0 => {
                Err(Error::new(format!("the heightmap is already in metres, from {least} to {most}"))
                    .hint("remove `height`")
                    .key(&["height"]))
            }
            Some(range) => Ok(range),
            None if may_be_metres || least < 0.0 || most > 1.0 => Ok([0.0, 1.0]),
            None => {
                Err(Error::new("the heightmap runs from black to white, and nothing says how high those are")
                    .hint("add `height = [lowest, highest]`, in metres"))
            }
        }
    }
}

/// Makes NaN of each sample that stands for no data, and counts those.
fn mark_gaps(values: &mut [f32], width: u32) -> Result<usize> {
    let (mut gaps, mut markers) = (0, Vec::new());
    let is_height = |value: f32| (value.abs() <= MAX_HEIGHT) & (value != NO_DATA);
    // Without an early exit, so that the usual case vectorises.
    if values.iter().fold(true, |all, &value| all & is_height(value)) {
        return Ok(0);
    }
    for (index, value) in (0..).zip(&mut *values).filter(|(_, value)| !is_height(**value)) {
        if !value.is_nan() && !markers.contains(value) {
            markers.push(*value);
        }
        if markers.len() > MAX_MARKERS {
            let (x, y) = (index % width, index / width);
            return Err(Error::new(format!("the sample at {x}, {y} is {value}, which is no height"))
                .hint("export it in metres or from 0 to 1, with one value for missing data"));
        }
        (*value, gaps) = (f32::NAN, gaps + 1);
    }
    match gaps < values.len() {
        true => Ok(gaps),
        false => Err(Error::new("every sample is marked as missing").hint("export an area that has data")),
    }
}

/// PNG, which suits any other picture, would lose a map's metres.
fn explain(cause: bake_texture::Error) -> Error {
    match cause {
        bake_texture::Error::Unsupported { format: "TIFF", .. } => Error::new(cause)
            .hint("convert it: `gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE IN.tif OUT.tif`"),
        cause => picture_error(cause),
    }
}
