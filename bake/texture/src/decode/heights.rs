//! Pictures as heights, at their full precision.

use image::DynamicImage;
use image::metadata::Orientation;

use super::geotiff::GeoTags;
use super::tiff::{Colors, Extra, Raster};
use super::{decode_any, exr, tiff};
use crate::{Error, Kind};

/// The highest that a whole number of metres can be on Earth.
const HIGHEST_PEAK: f32 = 9000.0;

/// What in a picture is the height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeightSource {
    /// Its brightness. Of a picture in colour, the red.
    Grey,
    /// 0 to 3 for red, green, blue and alpha.
    Channel(usize),
    TerrainRgb,
    Terrarium,
}

/// What the values of a heightmap are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeightUnit {
    /// From black at 0 to white at this value. `may_be_metres` says that a GIS wrote them.
    Shades {
        white: f32,
        may_be_metres: bool,
    },
    /// Shares of a range if they lie from 0 to 1, and otherwise metres.
    Float {
        may_be_metres: bool,
    },
    Metres,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeightPicture {
    pub width: u32,
    pub height: u32,
    /// Row by row from the top, which on a map is north. NaN where the file says that it has no data.
    pub values: Vec<f32>,
    pub unit: HeightUnit,
    /// Whether it is in colour, and only its red was read.
    pub is_red_alone: bool,
}

pub fn decode_heights(bytes: &[u8], source: HeightSource) -> Result<HeightPicture, Error> {
    if tiff::is_tiff(bytes) {
        return of_tiff(bytes, source);
    } else if !exr::is_exr(bytes) {
        return of_image(&decode_any(bytes, Kind::Data)?, source);
    }
    let file = exr::Channels::read(bytes)?;
    let channels: Vec<_> = file.colors.iter().copied().chain(file.alpha).collect();
    let plane = |channel: usize| file.plane(channels[channel], f32::NAN);
    // Terrain tools leave the alpha of an EXR at 0, or keep a mask of their own there.
    Planes { size: file.size, count: channels.len(), white: None, alpha_marks_gaps: false, plane: &plane }
        .heights(source)
}

fn of_image(image: &DynamicImage, source: HeightSource) -> Result<HeightPicture, Error> {
    fn every<T: Copy + Into<f32>>(samples: &[T], step: usize) -> Vec<f32> {
        samples.iter().step_by(step).map(|&sample| sample.into()).collect()
    }
    let (step, deep) = (usize::from(image.color().channel_count()), image.as_flat_samples_u16());
    let plane = |channel: usize| match &deep {
        Some(flat) => every(&flat.samples[channel..], step),
        None => every(&image.as_bytes()[channel..], step),
    };
    // Grey files are decoded to RGBA too.
    let is_grey =
        image.as_rgba8().is_some_and(|image| image.pixels().all(|t| t.0 == [t[0], t[0], t[0], 255]));
    let (size, white) = ((image.width(), image.height()), Some(if deep.is_some() { 65535.0 } else { 255.0 }));
    let count = if is_grey { 1 } else { step };
    Planes { size, count, white, alpha_marks_gaps: true, plane: &plane }.heights(source)
}

fn of_tiff(bytes: &[u8], source: HeightSource) -> Result<HeightPicture, Error> {
    let (raster, tags) = (Raster::read(bytes)?, GeoTags::read(bytes)?);
    let (header, white) = (&raster.header, raster.header.white);
    if matches!(header.colors, Colors::Palette | Colors::Cmyk) {
        return of_image(&raster.picture(Kind::Data).into_rgba8().into(), source);
    }
    let absent = tags.no_data.unwrap_or(0.0);
    let plane = |band: usize| {
        let mut plane = vec![0.0; (header.size.0 * header.size.1) as usize];
        plane
            .chunks_mut(header.size.0 as usize)
            .enumerate()
            .for_each(|(y, row)| raster.row(band, y, absent, row));
        plane
    };
    let count = if header.colors == Colors::Rgb { 3 } else { 1 } + usize::from(header.extra.is_some());
    let alpha_marks_gaps = header.extra != Some(Extra::Unmarked);
    let mut map =
        Planes { size: header.size, count, white, alpha_marks_gaps, plane: &plane }.heights(source)?;
    if map.unit != HeightUnit::Metres {
        if let Some(no_data) = tags.no_data {
            map.values.iter_mut().filter(|value| **value == no_data).for_each(|value| *value = f32::NAN);
        }
        let is_scaled = (tags.scale, tags.offset) != (1.0, 0.0);
        map.unit = match white {
            _ if is_scaled || header.is_signed => HeightUnit::Metres,
            None => HeightUnit::Float { may_be_metres: tags.is_map },
            // A GIS also exports shades, for game engines. Those fill their whole range.
            Some(white) => {
                let fits_earth =
                    || white > HIGHEST_PEAK && !map.values.iter().any(|&v| v > HIGHEST_PEAK && v < white);
                HeightUnit::Shades { white, may_be_metres: tags.is_map && fits_earth() }
            }
        };
        if is_scaled {
            map.values
                .iter_mut()
                .for_each(|value| *value = (f64::from(*value) * tags.scale + tags.offset) as f32);
        } else if let (Colors::WhiteIsZero, Some(white), false) = (header.colors, white, tags.is_map) {
            map.values.iter_mut().for_each(|value| *value = white - *value);
        }
    }
    map.turn(if tags.is_south_up { Orientation::FlipVertical } else { header.orientation });
    Ok(map)
}

impl HeightPicture {
    fn turn(&mut self, orientation: Orientation) {
        if orientation == Orientation::NoTransforms {
            return;
        }
        // A sample is as large as a texel of RGBA, which `image` can turn.
        let bytes = bytemuck::cast_slice(&self.values).to_vec();
        let texels =
            image::RgbaImage::from_raw(self.width, self.height, bytes).expect("every sample is there");
        let mut image = DynamicImage::from(texels);
        image.apply_orientation(orientation);
        (self.width, self.height) = (image.width(), image.height());
        self.values = bytemuck::pod_collect_to_vec(image.as_bytes());
    }
}

/// A picture's channels, each made when it is asked for.
struct Planes<'a> {
    size: (u32, u32),
    /// Grey or RGB, and alpha after those if this is even.
    count: usize,
    /// `None` for floating point.
    white: Option<f32>,
    alpha_marks_gaps: bool,
    plane: &'a dyn Fn(usize) -> Vec<f32>,
}

impl Planes<'_> {
    fn heights(&self, source: HeightSource) -> Result<HeightPicture, Error> {
        let alpha = self.count.is_multiple_of(2).then(|| (self.plane)(self.count - 1));
        let gaps =
            alpha.as_ref().filter(|alpha| self.alpha_marks_gaps && alpha.iter().any(|&alpha| alpha > 0.0));
        let color = |channel: usize| {
            let mut values = (self.plane)(if self.count < 3 { 0 } else { channel });
            let clear = values.iter_mut().zip(gaps.into_iter().flatten()).filter(|&(_, &alpha)| alpha == 0.0);
            clear.for_each(|(value, _)| *value = f32::NAN);
            values
        };
        let own_unit = self.white.map_or(HeightUnit::Float { may_be_metres: false }, |white| {
            HeightUnit::Shades { white, may_be_metres: false }
        });
        let white = self.white.unwrap_or(1.0);
        // Both codes count in 24 bits, from the red down.
        let counted = |step: f64, lowest: f64| {
            let [red, green, blue] = [0, 1, 2].map(color);
            let byte = |value: f32| f64::from((value / white * 255.0).round());
            let count = |((r, g), b)| (byte(r) * 256.0 + byte(g)) * 256.0 + byte(b);
            red.into_iter().zip(green).zip(blue).map(|texel| (count(texel) * step + lowest) as f32).collect()
        };
        let (values, unit) = match source {
            HeightSource::Grey => (color(0), own_unit),
            HeightSource::Channel(channel @ ..3) => (color(channel), own_unit),
            HeightSource::Channel(_) => (alpha.clone().ok_or(Error::NoAlpha)?, own_unit),
            HeightSource::TerrainRgb => (counted(0.1, -10_000.0), HeightUnit::Metres),
            HeightSource::Terrarium => (counted(1.0 / 256.0, -32_768.0), HeightUnit::Metres),
        };
        let is_red_alone = source == HeightSource::Grey
            && self.count >= 3
            && is_red_alone(&values, [1, 2].map(color), white)?;
        Ok(HeightPicture { width: self.size.0, height: self.size.1, values, unit, is_red_alone })
    }
}

/// Whether green or blue holds something that red does not. It is an error if that is most of the relief.
fn is_red_alone(red: &[f32], others: [Vec<f32>; 2], white: f32) -> Result<bool, Error> {
    let ends = |plane: &[f32]| {
        plane.iter().fold((f32::MAX, f32::MIN), |(a, b), &value| (a.min(value), b.max(value)))
    };
    // More than what lossy compression leaves in a grey.
    let differs =
        |other: &&Vec<f32>| red.iter().zip(*other).any(|(red, other)| (red - other).abs() > white / 64.0);
    let relief = others.iter().filter(differs).map(|other| ends(other)).map(|(least, most)| most - least);
    let (relief, (least, most)) = (relief.fold(0.0, f32::max), ends(red));
    if most - least < relief / 2.0 {
        return Err(Error::HeightsInColor { is_dark: most < white / 16.0 });
    }
    Ok(relief > 0.0)
}
