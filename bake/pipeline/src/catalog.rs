//! Every variant that a manifest's packs and atlases offer.

use crate::manifest::Manifest;
use bake_build::{Error, Executor, Result};
use bake_bundle::VariantId;
use bake_import::model::{Pack, Variant};
use bake_import::{ImportSettings, dress};
use bake_plant::wind::{Motion, WindRule, WindSettings};
use bake_world::{Entry, EntryKind};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

pub struct Catalog {
    pub packs: BTreeMap<String, Pack>,
}

/// A variant of a pack.
#[derive(Clone)]
pub struct PackVariant<'a> {
    pub id: VariantId,
    /// Its place among all of the pack's variants.
    pub index: usize,
    pub variant: &'a Variant,
}

impl Catalog {
    pub fn import(executor: &Executor, manifest: &Manifest) -> Result<Self> {
        let is_judged = manifest.wind.is_some()
            || manifest.layer.values().any(|layer| layer.tint.is_some())
            || manifest.cover.values().any(|cover| cover.tint.is_some());
        let packs = manifest.pack.par_iter().map(|(name, settings)| {
            let pack = bake_import::pack(
                executor,
                name,
                &ImportSettings { is_judged, ..settings.import_settings() },
            )
            .and_then(|pack| dress::check_names(&pack.variants, &settings.material).map(|()| pack));
            Ok((name.clone(), pack.map_err(|error| error.key(&["pack", name]))?))
        });
        Ok(Self { packs: Error::gather(packs.collect::<Vec<_>>())?.into_iter().collect() })
    }

    /// Settles the materials of the variants that are `wanted`, and returns what the artist should know.
    pub fn settle(
        &mut self,
        executor: &Executor,
        manifest: &Manifest,
        wanted: impl Fn(&VariantId) -> bool,
    ) -> Result<BTreeSet<String>> {
        let all = self
            .packs
            .iter_mut()
            .flat_map(|(name, pack)| pack.variants.iter_mut().map(move |variant| (&name[..], variant)));
        let mut variants: Vec<_> =
            all.filter(|(pack, variant)| wanted(&VariantId::new(pack, &variant.name))).collect();
        bake_import::settle(executor, &mut variants, |pack| {
            manifest.pack[pack].settle_settings(manifest.output)
        })
    }

    pub fn variants(&self) -> impl Iterator<Item = PackVariant<'_>> {
        self.packs.iter().flat_map(|(name, pack)| {
            let variants = pack.variants.iter().enumerate();
            variants.map(|(index, variant)| PackVariant {
                id: VariantId::new(name, &variant.name),
                index,
                variant,
            })
        })
    }

    /// What layers can place.
    pub fn entries(&self, manifest: &Manifest) -> Vec<Entry> {
        let meshes = self.variants().map(|PackVariant { id, variant, .. }| {
            let kind = match manifest.atlas_of(id.pack()) {
                _ if dress::is_hidden(variant, &manifest.pack[id.pack()].material) => EntryKind::Hidden,
                Some(_) => EntryKind::MeshWithBillboard,
                None => EntryKind::Mesh,
            };
            let (aliases, groups) = (variant.aliases.clone(), variant.groups.clone());
            Entry {
                id,
                kind,
                aliases,
                groups,
                in_source: Some(variant.in_source),
                foot: variant.foot.clone(),
            }
        });
        let trees = manifest.atlas.iter().flat_map(|(atlas, settings)| {
            settings.names().into_iter().map(move |tree| VariantId::new(atlas, &tree))
        });
        let picture = |id| Entry {
            id,
            kind: EntryKind::Picture,
            aliases: BTreeSet::new(),
            groups: BTreeSet::new(),
            in_source: None,
            foot: Default::default(),
        };
        meshes.chain(trees.map(picture)).collect()
    }

    /// `[wind]`, with the variants' own names for any others by which it excludes them.
    pub fn wind(&self, manifest: &Manifest, entries: &[Entry]) -> Option<WindSettings> {
        let mut wind = manifest.wind.clone()?;
        let names = if wind.exclude.is_empty() { Vec::new() } else { self.names(manifest) };
        let mut more = Vec::new();
        for name in wind.exclude.iter_mut().filter(|name| !names.contains(name)) {
            let mut ids =
                bake_world::also_called(name, entries).map(|entry| entry.id.to_string()).collect::<Vec<_>>();
            // In its place, so that a mistake in a later one is still pointed at.
            *name = ids.pop().unwrap_or(name.clone());
            more.append(&mut ids);
        }
        wind.exclude.append(&mut more);
        Some(wind)
    }

    /// The names of all packs, atlases, variants and materials.
    pub fn names(&self, manifest: &Manifest) -> Vec<String> {
        let groups = manifest.pack.keys().chain(manifest.atlas.keys()).cloned();
        let variants = self.entries(manifest).into_iter().map(|entry| entry.id.to_string());
        let materials = self.variants().flat_map(|PackVariant { id, variant, .. }| {
            variant.materials.iter().map(move |material| format!("{}/{}", id.pack(), material.name()))
        });
        groups.chain(variants).chain(materials).collect()
    }
}

/// How each of `variants`, whose materials are settled, moves.
pub fn motions(
    executor: &Executor,
    manifest: &Manifest,
    rule: &WindRule,
    variants: &[PackVariant],
) -> Result<Vec<Motion>> {
    let with_kind =
        variants.iter().map(|PackVariant { id, variant, .. }| (id, *variant, manifest.pack[id.pack()].wind));
    rule.motions(executor, &Vec::from_iter(with_kind))
}
