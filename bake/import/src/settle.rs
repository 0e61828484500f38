//! Settles what a material's alpha means, from its picture. Every later stage takes the material at its word.

use crate::model::{Image, Material, Pixels, Variant};
use bake_build::{Action, Context, Error, Executor, Result, hash_value, parallel};
use bake_bundle::gltf::AlphaMode;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Whether a picture's alpha is an outline, and not translucency.
#[derive(Serialize, Deserialize)]
struct IsCutout {
    image: Pixels,
}

impl Action for IsCutout {
    const STAGE: &'static str = "alpha";
    type Output = bool;

    fn run(&self, context: &Context) -> Result<bool> {
        Ok(bake_texture::is_cutout(&*context.memo(&self.image)?))
    }
}

/// Makes `MASK` of each `BLEND` material that is really a cut-out. Each variant comes with its pack's name.
/// Returns what the artist should know.
pub fn settle(executor: &Executor, variants: &mut [(&str, &mut Variant)]) -> Result<BTreeSet<String>> {
    let mut images = BTreeMap::new();
    for (pack, variant) in variants.iter() {
        for image in variant.materials.iter().filter_map(|material| in_doubt(material)) {
            images.entry(hash_value(&image.pixels)).or_insert((*pack, image));
        }
    }
    let mut images = Vec::from_iter(images);
    images.sort_by_key(|(_, (_, image))| Reverse(image.pixels.stored_size()));
    let verdicts = parallel::map_by_job(images, |(key, (pack, image))| {
        let verdict =
            executor.run(&format!("{pack}/{}", image.name), IsCutout { image: image.pixels.clone() });
        Ok((key, verdict.map_err(|error| image.blame(error))?))
    });
    let is_cutout: BTreeMap<_, _> = Error::gather(verdicts)?.into_iter().collect();

    let mut notes = BTreeSet::new();
    for (pack, variant) in variants {
        for material in &mut variant.materials {
            let Some(key) = in_doubt(material).map(|image| hash_value(&image.pixels)) else { continue };
            let material = Arc::make_mut(material);
            material.may_be_cutout = false;
            if is_cutout[&key] {
                (material.gltf.alpha_mode, material.gltf.alpha_cutoff) = (AlphaMode::Mask, None);
                let note = "is a cut-out, so it is MASK instead of BLEND (`keep_blend = true` on the pack leaves it)";
                notes.insert(format!("material `{pack}/{}` {note}", material.name()));
            }
        }
    }
    Ok(notes)
}

fn in_doubt(material: &Material) -> Option<&Image> {
    material.base_color_image().filter(|_| material.may_be_cutout)
}
