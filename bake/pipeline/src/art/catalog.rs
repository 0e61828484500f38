//! Every variant that a manifest's packs and atlases offer.

use super::{Used, atlas_of};
use crate::manifest::Manifest;
use bake_build::sources::Sources;
use bake_build::{Error, Result};
use bake_import::model::Pack;
use bake_world::landscape::{Entry, Kind};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub struct Catalog {
    pub packs: BTreeMap<String, Pack>,
}

impl Catalog {
    pub fn import(manifest: &Manifest, sources: &Sources) -> Result<Self> {
        let import = |(name, settings): (&String, &crate::manifest::Pack)| match bake_import::pack(
            sources,
            &settings.import_settings(),
        ) {
            Ok(pack) => Ok((name.clone(), pack)),
            Err(error) => Err(error.key(&["pack", name])),
        };
        let packs: Vec<_> = manifest.pack.par_iter().map(import).collect();
        Ok(Self { packs: Error::gather(packs)?.into_iter().collect() })
    }

    /// What layers can place.
    pub fn entries(&self, manifest: &Manifest) -> Vec<Entry<'_>> {
        let meshes = self.variants().map(|Used { name, pack, variant, .. }| {
            let kind = if atlas_of(manifest, pack).is_some() { Kind::MeshWithBillboard } else { Kind::Mesh };
            Entry { name, kind, variant: Some(variant) }
        });
        let trees = manifest.atlas.iter().flat_map(|(atlas, settings)| {
            settings.names().into_iter().map(move |tree| format!("{atlas}/{tree}"))
        });
        meshes.chain(trees.map(|name| Entry { name, kind: Kind::Picture, variant: None })).collect()
    }

    pub(super) fn variants(&self) -> impl Iterator<Item = Used<'_>> {
        self.packs.iter().flat_map(|(pack, content)| {
            let variants = content.variants.iter().enumerate();
            variants.map(move |(index, variant)| Used {
                name: format!("{pack}/{}", variant.name),
                pack,
                index,
                variant,
            })
        })
    }
}
