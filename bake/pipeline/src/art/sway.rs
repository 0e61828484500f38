//! Decides which primitives the wind moves.

use super::Catalog;
use crate::manifest::Manifest;
use bake_build::values::matches;
use bake_build::{Error, Result, did_you_mean};
use bake_bundle::gltf::AlphaMode;
use bake_bundle::wind::WindClass;

pub struct Rule<'a> {
    /// `None` when there is no wind.
    exclude: Option<&'a [String]>,
}

impl<'a> Rule<'a> {
    /// Refuses an exclusion that names nothing.
    pub fn new(manifest: &'a Manifest, catalog: &Catalog) -> Result<Self> {
        let exclude = manifest.wind.as_ref().map(|wind| &wind.exclude[..]);
        if let Some(patterns @ [_, ..]) = exclude {
            let mut names: Vec<_> = manifest.pack.keys().chain(manifest.atlas.keys()).cloned().collect();
            names.extend(catalog.entries(manifest).into_iter().map(|entry| entry.name));
            for used in catalog.variants() {
                let materials =
                    used.variant.materials.iter().filter_map(|material| material.gltf.name.as_ref());
                names.extend(materials.map(|material| format!("{}/{material}", used.pack)));
            }
            let unknown =
                patterns.iter().enumerate().filter(|(_, p)| !names.iter().any(|name| matches(p, name)));
            Error::any(unknown.map(|(index, pattern)| {
                Error::new(format!("no pack, variant or material is called `{pattern}`"))
                    .hint(did_you_mean(pattern, names.iter().map(String::as_str)))
                    .key(&["wind", "exclude", &index.to_string()])
            }))?;
        }
        Ok(Self { exclude })
    }

    /// The class of each of a variant's materials, given by name and alpha mode.
    pub fn classes(&self, variant: &str, materials: &[(&str, AlphaMode)]) -> Vec<WindClass> {
        let moving = |&(name, mode): &(&str, _)| (self.moves(variant) && self.moves(name)).then_some(mode);
        wind_classes(&materials.iter().map(moving).collect::<Vec<_>>())
    }

    /// Whether there is wind, and neither `name` nor its pack is excluded from it.
    pub fn moves(&self, name: &str) -> bool {
        let pack = name.split('/').next().unwrap_or(name);
        self.exclude.is_some_and(|patterns| !patterns.iter().any(|p| matches(p, name) || matches(p, pack)))
    }
}

/// The class of each of a variant's materials, from its alpha mode; `None` is one that is excluded.
pub fn wind_classes(modes: &[Option<AlphaMode>]) -> Vec<WindClass> {
    let class = |mode: &Option<AlphaMode>| match mode {
        Some(AlphaMode::Mask) => WindClass::Foliage,
        Some(AlphaMode::Opaque) if modes.contains(&Some(AlphaMode::Mask)) => WindClass::Trunk,
        _ => WindClass::Still,
    };
    modes.iter().map(class).collect()
}
