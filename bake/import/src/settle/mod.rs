//! Settles what each material is, from its pictures and the triangles that it is drawn on. Every later stage takes
//! the material at its word.

mod alpha;
mod maps;
mod notes;
mod pictures;
mod sides;
mod vertex_colors;

pub use maps::packed_note;
pub use pictures::{sample_colors, texel};

use crate::model::{Material, Mesh, Part, Variant};
use crate::vocabulary::{FOLIAGE, says};
use crate::{MaterialSettings, SettleSettings};
use bake_build::{Executor, Result, hash_value};
use bake_bundle::gltf::AlphaMode;
use notes::Notes;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One material of a pack. It is settled once for all the variants that share it, so they go on sharing it.
struct Subject<'a> {
    pack: &'a str,
    material: Material,
    settings: MaterialSettings,
    is_plain: bool,
    /// What it is drawn on in each of them, with that one's name.
    parts: Vec<(&'a str, &'a Part)>,
}

/// Each variant comes with its pack's name. Returns what the artist should know.
pub fn settle<'a>(
    executor: &Executor,
    variants: &mut [(&str, &mut Variant)],
    settings: impl Fn(&str) -> SettleSettings<'a>,
) -> Result<BTreeSet<String>> {
    let mut notes = Notes::default();
    for (pack, variant) in variants.iter_mut() {
        vertex_colors::settle(pack, variant, settings(pack), &mut notes);
    }

    let (mut subjects, mut known, mut numbers) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (pack, variant) in variants.iter() {
        for (material, part) in variant.materials.iter().zip(&variant.survey.parts) {
            let number = *known.entry((*pack, hash_value(material))).or_insert_with(|| {
                let SettleSettings { material: all, is_plain, .. } = settings(pack);
                let settings = all.get(material.name()).cloned().unwrap_or_default();
                subjects.push(Subject {
                    pack,
                    material: Material::clone(material),
                    settings,
                    is_plain,
                    parts: Vec::new(),
                });
                subjects.len() - 1
            });
            subjects[number].parts.extend((!part.samples.is_empty()).then_some((&variant.name[..], part)));
            numbers.push(number);
        }
    }
    alpha::settle(executor, &mut subjects, &mut notes)?;
    maps::settle(executor, &mut subjects, &mut notes);
    subjects.iter_mut().for_each(|subject| sides::settle(subject, &mut notes));

    let settled: Vec<_> = subjects.into_iter().map(|subject| Arc::new(subject.material)).collect();
    let materials = variants.iter_mut().flat_map(|(_, variant)| &mut variant.materials);
    materials.zip(numbers).for_each(|(material, number)| *material = settled[number].clone());
    Ok(notes.lines())
}

/// False where nothing here depends on a mesh's pieces, and finding them would show in its bake's time.
pub fn needs_survey(variant: &Variant, mesh: &Mesh) -> bool {
    mesh.primitives.iter().any(|primitive| {
        let material = &variant.materials[primitive.material];
        let may_be_leaves = || says(material.name(), FOLIAGE) || says(&variant.name, FOLIAGE);
        // A surface has half a vertex for each triangle, and more only along its rims. Cards are mostly rim.
        let may_be_cards = 20 * primitive.positions.len() > 11 * primitive.triangles();
        material.gltf.alpha_mode != AlphaMode::Opaque
            || may_be_cards && material.base_color_image().is_some()
            || primitive.attributes.contains_key("COLOR_0")
            || may_be_leaves()
            || material.gltf.double_sided && sides::may_be_bent(primitive)
    })
}

impl Subject<'_> {
    /// The mean of a measure over the variants that use it.
    fn mean(&self, measure: impl Fn(&Part) -> f32) -> f32 {
        self.parts.iter().map(|(_, part)| measure(part)).sum::<f32>() / self.parts.len().max(1) as f32
    }

    fn is_cards(&self) -> bool {
        self.parts.iter().any(|(_, part)| part.is_cards(&self.material))
    }

    /// Whether its name, or that of a variant made of it, speaks of leaves.
    fn is_named_foliage(&self) -> bool {
        let of_variants = self.parts.iter().filter(|(_, part)| part.area > 0.5).map(|&(name, _)| name);
        let mut names = [self.material.name()].into_iter().chain(of_variants);
        names.any(|name| says(name, FOLIAGE))
    }

    fn note(&self, notes: &mut Notes, text: impl Into<String>) {
        notes.add("material", format!("{}/{}", self.pack, self.material.name()), text.into());
    }
}
