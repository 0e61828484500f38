//! A ground's pictures, packed into the two textures that loaders make arrays of.

use super::GroundSettings;
use bake_build::staging::{self, Digest};
use bake_build::values::{DataPicture, SourcePath};
use bake_build::{Action, Caching, Context, Error, Result, Sources};
use bake_import::Green;
use bake_import::model::{Pixels, picture_error};
use bake_texture::{Alpha, Info, Kind, RgbaImage, srgb};
use glam::{DVec3, UVec2, Vec3};
use image::imageops::{FilterType, resize};
use serde::{Deserialize, Serialize};

/// What a ground has of pictures.
#[derive(Clone, Default)]
pub struct Pictures {
    pub colors: Colors,
    pub normals: Normals,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Colors {
    pub color: Option<Pixels>,
    height: Option<Pixels>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Normals {
    normal: Option<Pixels>,
    green: Option<Green>,
    roughness: Option<Pixels>,
}

impl Pictures {
    pub fn open(sources: &Sources, settings: &GroundSettings) -> Result<Self> {
        let open = |key, path: Option<&SourcePath>| {
            let file = path.map(|path| sources.open(&path.0)).transpose();
            Ok::<_, Error>(file.map_err(|error| error.key(&[key]))?.map(|file| Pixels::Encoded(file.blob)))
        };
        let data = |key, map: Option<&DataPicture>| {
            Ok(open(key, map.map(|map| &map.source))?
                .map(|pixels| pixels.channel(map.and_then(|map| map.channel))))
        };
        let ((color, normal), (height, roughness)) = Error::both(
            Error::both(
                open("base_color", settings.base_color.as_ref()),
                open("normal", settings.normal.as_ref()),
            ),
            Error::both(
                data("height", settings.height.as_ref()),
                data("roughness", settings.roughness_map()),
            ),
        )?;
        Ok(Self {
            colors: Colors { color, height },
            normals: Normals { normal, green: settings.normal_green, roughness },
        })
    }

    pub fn of_color(color: Option<Pixels>) -> Self {
        Self { colors: Colors { color, height: None }, ..Self::default() }
    }

    /// The one that gives its shape, unless it is plain.
    pub fn main(&self) -> Option<(&Pixels, Kind)> {
        let data = [&self.normals.normal, &self.normals.roughness, &self.colors.height].into_iter().flatten();
        self.colors
            .color
            .iter()
            .map(|color| (color, Kind::Color))
            .chain(data.map(|map| (map, Kind::Data)))
            .next()
    }
}

/// Gives a picture's size, and the mean of its colour.
#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub picture: Pixels,
    pub kind: Kind,
}

impl Action for Survey {
    const STAGE: &'static str = "swatch";
    type Output = (UVec2, Vec3);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let picture = self.picture.decode_as(context, self.kind)?;
        let sum: DVec3 = picture.pixels().map(|texel| linear(texel.0).as_dvec3()).sum();
        Ok((picture.dimensions().into(), (sum / picture.pixels().len() as f64).as_vec3()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct PackTexture {
    pub content: Content,
    /// That of every ground's pictures, before they shrink to the settings' size.
    pub side: u32,
    pub settings: bake_texture::Settings,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// With the colour that stands in for a picture.
    Colors(Colors, Vec3),
    Normals(Normals),
}

impl Action for PackTexture {
    const STAGE: &'static str = "texture";
    type Output = (Digest, Info);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let load = |pixels: &Option<Pixels>, kind, plain: [u8; 3]| {
            Ok::<_, Error>(
                match pixels.as_ref().map(|pixels| pixels.decode_as(context, kind)).transpose()? {
                    Some(image) if image.dimensions() == (self.side, self.side) => image,
                    Some(image) => resize(&image, self.side, self.side, FilterType::Triangle),
                    None => RgbaImage::from_pixel(
                        self.side,
                        self.side,
                        [plain[0], plain[1], plain[2], 255].into(),
                    ),
                },
            )
        };
        let (mut image, kind, alphas): (_, _, Vec<f32>) = match &self.content {
            Content::Colors(Colors { color, height }, plain) => {
                let image = load(color, Kind::Color, plain.to_array().map(srgb::from_linear))?;
                let relief = height.is_some().then(|| load(height, Kind::Data, [0; 3])).transpose()?;
                let heights = heights(relief.as_ref().unwrap_or(&image));
                (image, Kind::Color, heights)
            }
            Content::Normals(Normals { normal, green, roughness }) => {
                let mut image = load(normal, Kind::Data, [128, 128, 255])?;
                if green.map_or_else(|| green_points_down(&image), |green| green == Green::Down) {
                    image.pixels_mut().for_each(|texel| texel[1] = 255 - texel[1]);
                }
                let roughness = load(roughness, Kind::Data, [255; 3])?;
                (image, Kind::Normal, roughness.pixels().map(|texel| f32::from(texel[1]) / 255.0).collect())
            }
        };
        // A browser's canvas loses the colour under a low alpha, and an opaque picture would get another format than
        // the rest of its array.
        image.pixels_mut().zip(alphas).for_each(|(texel, alpha)| texel[3] = (128.0 + 126.5 * alpha) as u8);
        encode(
            context,
            image,
            &bake_texture::Settings { kind, alpha: Alpha::Channel, ..self.settings.clone() },
        )
    }

    fn caching(&self) -> Caching {
        Caching::Team
    }
}

pub fn encode(
    context: &Context,
    image: RgbaImage,
    settings: &bake_texture::Settings,
) -> Result<(Digest, Info)> {
    let baked = bake_texture::bake_pixels(image, settings).map_err(picture_error)?;
    let sha256 = staging::sha256(&baked.bytes);
    Ok((Digest { blob: context.put_bytes(baked.bytes.into())?, sha256 }, baked.info))
}

fn linear([r, g, b, _]: [u8; 4]) -> Vec3 {
    [r, g, b].map(srgb::to_linear).into()
}

/// From 0 to 1, with the same mean and spread for every ground, so that each wins its share of a border.
fn heights(relief: &RgbaImage) -> Vec<f32> {
    let values =
        || relief.pixels().map(|texel| f64::from(texel[0]) + 2.0 * f64::from(texel[1]) + f64::from(texel[2]));
    let count = relief.pixels().len() as f64;
    let mean = values().sum::<f64>() / count;
    let spread =
        (values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt().max(16.0);
    values().map(|value| (0.5 + 0.2 * (value - mean) / spread).clamp(0.0, 1.0) as f32).collect()
}

/// The slopes of a real surface have no curl, and those of a map whose green is read the wrong way up have much.
fn green_points_down(normals: &RgbaImage) -> bool {
    let (width, height) = normals.dimensions();
    let value = |x: u32, y: u32, channel: usize| i64::from(normals[(x, y)][channel]);
    let (mut agreement, mut size) = (0, 0);
    for (x, y) in (2..height).flat_map(|y| (2..width).map(move |x| (x - 1, y - 1))) {
        let (red_down, green_across) =
            (value(x, y + 1, 0) - value(x, y - 1, 0), value(x + 1, y, 1) - value(x - 1, y, 1));
        (agreement, size) = (agreement + red_down * green_across, size + (red_down * green_across).abs());
    }
    // glTF's way stands unless the case is clear.
    5 * agreement > size
}
