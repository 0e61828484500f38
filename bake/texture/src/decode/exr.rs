//! OpenEXR, with any channels. The `image` crate reads only RGB, and leaves alpha premultiplied.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{AnyChannel, FlatSamples, IntegerBounds, ReadChannels, ReadLayers};
use image::{DynamicImage, Rgba32FImage};

use super::{check_length, check_memory, check_size, straight};
use crate::{Error, Kind};

pub fn is_exr(bytes: &[u8]) -> bool {
    bytes.starts_with(&exr::meta::magic_number::BYTES)
}

/// Those of the display window.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), Error> {
    let headers = MetaData::read_from_buffered(Cursor::new(bytes), false).map_err(explain)?.headers;
    let checked = |size: exr::math::Vec2<usize>| {
        let [width, height] = [size.0, size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        check_size(width, height).map(|()| (width, height))
    };
    let header = headers.iter().find(|header| !header.deep).ok_or_else(|| unsupported("it has deep data"))?;
    let size = checked(header.shared_attributes.display_window.size)?;
    check_length("EXR", bytes, checked(header.layer_size)?)?;
    check_memory("EXR", 4 * header.layer_size.area() as u64 * header.channels.list.len() as u64)?;
    check_memory("EXR", 12 * u64::from(size.0 * size.1))?;
    Ok(size)
}

/// The first layer of a file.
pub struct Channels {
    pub size: (u32, u32),
    all: Vec<AnyChannel<FlatSamples>>,
    /// Indices into `all`: of grey, or of red, green and blue.
    pub colors: Vec<usize>,
    pub alpha: Option<usize>,
    /// Where the samples lie in the picture.
    window: IntegerBounds,
}

impl Channels {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let size = dimensions(bytes)?;
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let reader = reader.first_valid_layer().all_attributes().non_parallel();
        let image = reader.from_buffered(Cursor::new(bytes)).map_err(explain)?;
        let (layer, display) = (image.layer_data, image.attributes.display_window);
        let window = IntegerBounds::new(layer.attributes.layer_position - display.position, layer.size);
        let all = layer.channel_data.list.into_vec();

        // Renderers put the name of a pass in front: `diffuse.R`.
        let names: Vec<_> = all.iter().map(|channel| channel.name.to_string().to_uppercase()).collect();
        let passes =
            names.iter().filter_map(|name| name.strip_suffix('R').filter(|pass| pass.ends_with('.')));
        let find =
            |pass: &str, letter: &str| names.iter().position(|name| name.strip_prefix(pass) == Some(letter));
        let in_color = [""].into_iter().chain(passes.take(1)).find_map(|pass| {
            Some((vec![find(pass, "R")?, find(pass, "G")?, find(pass, "B")?], find(pass, "A")))
        });
        let in_grey = || {
            let grey = find("", "Y").or(find("", "R")).or(names.iter().position(|name| name != "A"));
            let grey = grey.or(find("", "A"))?;
            Some((vec![grey], find("", "A").filter(|&alpha| alpha != grey)))
        };
        let (colors, alpha) = in_color.or_else(in_grey).ok_or(Error::Empty)?;
        Ok(Self { size, all, colors, alpha, window })
    }

    /// One of [`Self::colors`] or [`Self::alpha`], with `outside` where the file has no sample.
    pub fn plane(&self, channel: usize, outside: f32) -> Vec<f32> {
        let [width, height] = [self.size.0, self.size.1].map(i64::from);
        let (mut plane, samples) = (vec![outside; (width * height) as usize], &self.all[channel].sample_data);
        let (IntegerBounds { position, size }, mut samples) = (self.window, samples.values_as_f32());
        for y in (position.y().into()..).take(size.height()) {
            for (x, sample) in (position.x().into()..).zip(samples.by_ref().take(size.width())) {
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    plane[(y * width + x) as usize] = sample;
                }
            }
        }
        plane
    }

    /// Colour is premultiplied. The fourth channel of data is no coverage, so data is not.
    pub fn picture(&self, kind: Kind) -> DynamicImage {
        let mut image = Rgba32FImage::from_pixel(self.size.0, self.size.1, [1.0; 4].into());
        let sources = (0..3).map(|channel| self.colors[channel % self.colors.len()]).chain(self.alpha);
        for (channel, source) in sources.enumerate() {
            image.pixels_mut().zip(self.plane(source, 0.0)).for_each(|(texel, value)| texel[channel] = value);
        }
        if kind == Kind::Color && self.alpha.is_some() {
            for image::Rgba([color @ .., alpha]) in image.pixels_mut() {
                *color = color.map(|value| straight(value, *alpha));
            }
        }
        image.into()
    }
}

fn unsupported(cause: impl ToString) -> Error {
    Error::Unsupported { format: "EXR", cause: cause.to_string() }
}

fn explain(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::NotSupported(cause) => unsupported(cause),
        error => Error::Damaged { format: "EXR", cause: error.to_string() },
    }
}
