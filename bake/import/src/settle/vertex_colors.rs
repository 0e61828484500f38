//! Whether a variant's vertex colours are colours, or the weights of some engine's wind shader.

use super::Notes;
use crate::model::{ColorUse, Material, Part, Sample, Variant};
use crate::{SettleSettings, VertexColors};
use bake_build::values::Channel;
use bake_bundle::gltf::AlphaMode;
use std::sync::Arc;

pub fn settle(pack: &str, variant: &mut Variant, settings: SettleSettings, notes: &mut Notes) {
    let parts = variant.materials.iter().zip(&variant.survey.parts);
    let painted: Vec<_> =
        parts.filter(|(_, part)| part.vertex_alpha.is_some()).map(|(m, part)| (&**m, part)).collect();
    if painted.is_empty() {
        return;
    }
    let samples: Vec<_> = painted.iter().flat_map(|(_, part)| &part.samples).collect();
    let (steepest, rise) = [Channel::R, Channel::G, Channel::B, Channel::A]
        .map(|channel| (channel, rise(&samples, channel)))
        .into_iter()
        // Red is the custom, so another must be clearly better.
        .fold((Channel::R, 0.0), |best, next| if next.1 > best.1 + 0.15 { next } else { best });
    let wind = ColorUse::Wind(settings.wind_channel.unwrap_or(steepest));
    let mut note = |text: &str| notes.add("variant", format!("{pack}/{}", variant.name), text.into());
    let verdict = match settings.vertex_colors {
        Some(VertexColors::Color) => return,
        Some(VertexColors::Ignore) => ColorUse::Ignored,
        Some(VertexColors::Wind) => wind,
        None if settings.wind_channel.is_some() => wind,
        None if rise > 0.4 && cannot_be_colors(&painted, &samples) => {
            note(
                "has vertex colours that look like wind weights, so they move it and do not tint it \
                (`vertex_colors = \"color\"` or `\"ignore\"` on the pack says otherwise)",
            );
            wind
        }
        None => {
            if painted.iter().any(|&(material, part)| is_garish(material, part)) {
                note(
                    "has garish vertex colours on its leaves, which tint them (if they are wind weights, say \
                    `vertex_colors = \"wind\"` or `\"ignore\"` on the pack)",
                );
            }
            return;
        }
    };
    variant.materials.iter_mut().for_each(|material| Arc::make_mut(material).vertex_colors = verdict);
}

/// No plant is black to pure red or blue from its foot to its tips, nor has leaves that are nearly all cut away.
fn cannot_be_colors(painted: &[(&Material, &Part)], samples: &[&Sample]) -> bool {
    let is_plant = painted.iter().any(|(material, part)| part.is_cards(material) || part.tubes > 0.5);
    let lacks_green = samples.iter().all(|sample| sample.color[1] < 0.02);
    let loses_leaves = painted.iter().any(|(material, part)| {
        let kept = part.samples.iter().filter(|sample| sample.color[3] >= material.gltf.cutoff()).count();
        material.gltf.alpha_mode == AlphaMode::Mask && 8 * kept < part.samples.len()
    });
    is_plant && (lacks_green || loses_leaves)
}

/// Whether a cut-out that has its own colours is tinted with strong ones that no leaf has.
fn is_garish(material: &Material, part: &Part) -> bool {
    let is_strong =
        |&&Sample { color: [r, g, b, _], .. }: &&Sample| b > 0.3 && g < 0.5 * b || r > 0.3 && g < 0.1 * r;
    material.gltf.alpha_mode != AlphaMode::Opaque
        && material.base_color_image().is_some()
        && 3 * part.samples.iter().filter(is_strong).count() > part.samples.len()
}

/// The correlation of a channel with the distance from the pivot; 0 for one that hardly varies.
fn rise(samples: &[&Sample], channel: Channel) -> f32 {
    let centred = |value: &dyn Fn(&Sample) -> f32| {
        let mean = samples.iter().map(|sample| value(sample)).sum::<f32>() / samples.len() as f32;
        Vec::from_iter(samples.iter().map(|sample| value(sample) - mean))
    };
    let (values, distances) =
        (centred(&|sample| sample.color[channel as usize]), centred(&|sample| sample.position.length()));
    let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    if product(&values, &values) < 0.005 * samples.len() as f32 {
        return 0.0;
    }
    product(&values, &distances)
        / (product(&values, &values) * product(&distances, &distances)).sqrt().max(1e-20)
}
