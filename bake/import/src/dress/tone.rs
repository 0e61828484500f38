//! How light a material is where it shows, and the gains that give it another mean colour.

use super::pictures::linear;
use crate::model::{ColorUse, Material, Mesh, Sample};
use crate::settle::texel;
use bake_build::{Action, Context, Result, Stored};
use bake_bundle::gltf::AlphaMode;
use bake_texture::srgb;
use glam::{Vec2, Vec3, vec2};
use serde::{Deserialize, Serialize};

const SAMPLES: usize = 8192;
/// Light above this is eased toward white, and not clipped.
const KNEE: f32 = 0.6;
/// No mean can be lighter, and still have any light and dark.
const LIGHTEST: f32 = 0.95;

/// How much of a surface has each of 256 levels of [`brightness`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Levels(Vec<u32>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tone {
    pub texels: Levels,
    pub vertices: Levels,
    /// Whether any vertex colour is not grey.
    pub has_hues: bool,
}

#[derive(Serialize, Deserialize)]
pub struct MeasureTone {
    pub material: Material,
    /// Meshes, of which the first that has the material counts, and its index there. Without any, the whole picture.
    pub shown_by: Option<(Vec<Stored<Mesh>>, usize)>,
}

impl Action for MeasureTone {
    const STAGE: &'static str = "tone";
    type Output = Tone;

    fn run(&self, context: &Context) -> Result<Tone> {
        let Material { gltf, vertex_colors, .. } = &self.material;
        let image = self.material.base_color_image().map(|image| context.memo(&image.pixels)).transpose()?;
        let mut tone = Tone::default();
        for (uv, color) in self.samples(context)? {
            let texel = image.as_ref().map_or([255; 4], |image| texel(image, uv));
            let color = if *vertex_colors == ColorUse::Tint { color } else { Vec3::ONE };
            let weight = match gltf.alpha_mode {
                AlphaMode::Opaque => 1,
                AlphaMode::Mask => u32::from(f32::from(texel[3]) >= 255.0 * gltf.cutoff()),
                AlphaMode::Blend => u32::from(texel[3]) / 16,
            };
            tone.texels.0[brightness(linear(texel))] += weight;
            tone.vertices.0[brightness(color)] += weight;
            tone.has_hues |= color.min_element() < 0.9 * color.max_element();
        }
        Ok(tone)
    }
}

impl MeasureTone {
    /// UVs and vertex colours, spread evenly over the area.
    fn samples(&self, context: &Context) -> Result<Vec<(Vec2, Vec3)>> {
        let share = |number: usize| (number as f32 + 0.5) / SAMPLES as f32;
        let Some((lods, index)) = &self.shown_by else {
            return Ok((0..SAMPLES).map(|i| (vec2(share(i), i as f32 * 0.618_034), Vec3::ONE)).collect());
        };
        for &mesh in lods {
            let (mesh, mut area, mut ends) = (context.load(mesh)?, 0.0, Vec::new());
            for primitive in mesh.primitives.iter().filter(|own| own.materials().any(|own| own == *index)) {
                for &triangle in &primitive.indices.as_chunks::<3>().0[..primitive.triangles()] {
                    let [a, b, c] = triangle.map(|vertex| primitive.positions[vertex as usize]);
                    area += f64::from((b - a).cross(c - a).length());
                    ends.push((area, primitive, triangle));
                }
            }
            let sample = |number: usize| {
                let at = ends.partition_point(|end| end.0 < area * f64::from(share(number)));
                let Sample { uv, color, .. } = Sample::of(ends[at].1, ends[at].2, number, &self.material);
                (uv, Vec3::from_slice(&color))
            };
            if area > 0.0 {
                return Ok((0..SAMPLES).map(sample).collect());
            }
        }
        Ok(Vec::new())
    }
}

impl Tone {
    pub fn add(&mut self, other: &Self) {
        for (own, other) in [(&mut self.texels, &other.texels), (&mut self.vertices, &other.vertices)] {
            own.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own += other);
        }
        self.has_hues |= other.has_hues;
    }
}

impl Default for Levels {
    fn default() -> Self {
        Self(vec![0; 256])
    }
}

impl Levels {
    /// Of what `curve` makes of the brightness. What shows nowhere counts as white.
    pub fn mean(&self, curve: impl Fn(f32) -> f32) -> f32 {
        let sum: f32 = self.0.iter().enumerate().map(|(i, &count)| count as f32 * curve(of_level(i))).sum();
        match self.0.iter().map(|&count| count as f32).sum::<f32>() {
            0.0 => curve(1.0),
            all => sum / all,
        }
    }

    /// What makes `wanted` the mean, once [`eased`]. It goes in steps, so that a small edit to a mesh keeps its texture.
    pub fn gain(&self, wanted: f32) -> f32 {
        let gains = Vec::from_iter((-1024..1024).map(|step| libm::exp2f(step as f32 / 64.0)));
        let is_darker = |gain: &f32| self.mean(|light| eased(gain * light)) < wanted.min(LIGHTEST);
        gains[gains.partition_point(is_darker).min(gains.len() - 1)]
    }
}

/// One of 256 levels.
pub fn brightness(color: Vec3) -> usize {
    srgb::from_linear(color.dot(Vec3::new(0.2126, 0.7152, 0.0722))).into()
}

/// Never quite 0, so that black can be recoloured too.
pub fn of_level(level: usize) -> f32 {
    srgb::to_linear(level as u8).max(0.002)
}

pub fn eased(light: f32) -> f32 {
    if light <= KNEE { light } else { 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (light + 1.0 - 2.0 * KNEE) }
}
