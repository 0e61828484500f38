//! The actions that look at a material's picture.

use crate::model::{Image, Pixels, Variant};
use bake_build::{Action, Context, Error, Executor, Result, hash_value, parallel};
use bake_texture::{RgbaImage, srgb};
use glam::{UVec2, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What a picture's alpha holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    /// Nothing: every texel is opaque.
    Solid,
    Outline,
    Translucency,
}

/// A picture with its pack's name, and the places in it that are asked about.
pub type Question<'a> = (&'a str, &'a Image, Vec<Vec2>);

/// Finds what a picture's alpha holds, and its texels at some places.
#[derive(Serialize, Deserialize)]
struct Look {
    image: Pixels,
    places: Vec<Vec2>,
    /// Without it, a picture that has no alpha is not decoded, and counts as white.
    needs_color: bool,
}

impl Action for Look {
    const STAGE: &'static str = "alpha";
    type Output = (Alpha, Vec<[u8; 4]>);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        if let Some(file) = self.image.file(context)?.filter(|_| !self.needs_color)
            && !bake_texture::may_have_alpha(&context.read(file)?)
        {
            return Ok((Alpha::Solid, vec![[255; 4]; self.places.len()]));
        }
        let image = context.memo(&self.image)?;
        let alpha = match () {
            _ if image.pixels().all(|texel| texel[3] >= 250) => Alpha::Solid,
            _ if bake_texture::is_cutout(&image) => Alpha::Outline,
            _ => Alpha::Translucency,
        };
        Ok((alpha, self.places.iter().map(|&uv| texel(&image, uv)).collect()))
    }
}

pub fn texel(image: &RgbaImage, uv: Vec2) -> [u8; 4] {
    let size = UVec2::from(image.dimensions());
    image[((uv - uv.floor()) * size.as_vec2()).as_uvec2().min(size - 1).into()].0
}

/// Answers each question, looking at each picture once.
pub fn look(
    executor: &Executor,
    questions: &[Question],
    needs_color: bool,
) -> Result<Vec<(Alpha, Vec<[u8; 4]>)>> {
    let (mut looks, mut asked) = (BTreeMap::new(), Vec::new());
    for (pack, image, places) in questions {
        let key = hash_value(&image.pixels);
        let (.., all) = looks.entry(key).or_insert_with(|| (*pack, *image, Vec::new()));
        asked.push((key, all.len()..all.len() + places.len()));
        all.extend(places.iter().map(|&uv| if uv.is_finite() { uv } else { Vec2::ZERO }));
    }
    let mut looks = Vec::from_iter(looks);
    looks.sort_by_key(|(_, (_, image, _))| Reverse(image.pixels.stored_size()));
    let seen = parallel::map_by_job(looks, |(key, (pack, image, places))| {
        let look = Look { image: image.pixels.clone(), places, needs_color };
        Ok((key, executor.run(&format!("{pack}/{}", image.name), look).map_err(|error| image.blame(error))?))
    });
    let seen: BTreeMap<_, _> = Error::gather(seen)?.into_iter().collect();
    Ok(asked.into_iter().map(|(key, range)| (seen[&key].0, seen[&key].1[range].to_vec())).collect())
}

/// For each variant and each of its materials, the linear colour at each sample of its survey.
pub fn sample_colors(executor: &Executor, variants: &[(&str, &Variant)]) -> Result<Vec<Vec<Vec<Vec3>>>> {
    let questions = variants.iter().flat_map(|&(pack, variant)| {
        variant.materials.iter().zip(&variant.survey.parts).filter_map(move |(material, part)| {
            Some((pack, material.base_color_image()?, part.samples.iter().map(|sample| sample.uv).collect()))
        })
    });
    let mut answers = look(executor, &Vec::from_iter(questions), true)?.into_iter();
    let mut of_variant = |variant: &Variant| {
        let parts = variant.materials.iter().zip(&variant.survey.parts);
        Vec::from_iter(parts.map(|(material, part)| {
            let texels = material.base_color_image().and_then(|_| answers.next()).map(|(_, texels)| texels);
            let is_tinted = material.vertex_colors == Default::default();
            Vec::from_iter(part.samples.iter().enumerate().map(|(index, sample)| {
                let texel = texels.as_ref().map_or([1.0; 4], |texels| texels[index].map(srgb::to_linear));
                let tint = if is_tinted { sample.color } else { [1.0; 4] };
                (Vec4::from(texel) * Vec4::from(tint) * Vec4::from(material.gltf.base_color())).truncate()
            }))
        }))
    };
    Ok(variants.iter().map(|(_, variant)| of_variant(variant)).collect())
}
