//! Writes the bundle: buffers, a glTF for each tier, the material representatives and `bundle.json`.

mod budget;
mod representatives;
mod tally;
mod tier;

use crate::GENERATOR;
use crate::art::Art;
use crate::manifest::Manifest;
use bake_build::output::Staging;
use bake_build::steps::Stage;
use bake_build::{Error, Result};
use bake_bundle::gltf::Document;
use bake_bundle::index::{self, INDEX_FILE, Index, MATERIALS_FILE};
use bake_bundle::stream::Stream;
use bake_bundle::writer::Buffers;
use bake_world::landscape::Landscape;
use rayon::prelude::*;
use representatives::Representatives;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub const STAGE: Stage = Stage { name: "assemble", version: 1 };

/// What is written.
pub struct Assembly<'a> {
    pub manifest: &'a Manifest,
    pub art: &'a Art,
    pub landscape: &'a Landscape,
    /// An index into the art's materials.
    pub terrain_material: Option<usize>,
    pub staging: &'a Staging,
}

impl Assembly<'_> {
    /// Fails if a tier is over its budget.
    pub fn write(&self) -> Result<Index> {
        let meshes = self.write_meshes()?;
        let names = self.manifest.tiers();
        let write_tier = |(name, content): (&String, _)| tier::write(self, name, content, meshes.clone());
        let written =
            Error::gather(names.par_iter().zip(&self.landscape.tiers).map(write_tier).collect::<Vec<_>>())?;
        Error::gather(written.iter().map(|tier| budget::check(&tier.summary, &tier.variants)))?;

        let (mut tiers, mut representatives) = (Vec::new(), Representatives::default());
        for tier in written {
            tiers.push(tier.summary);
            representatives.extend(tier.representatives);
        }
        tiers.sort_by_key(|tier| Reverse((tier.counts.triangles, tier.counts.instances)));
        representatives.write(self, MATERIALS_FILE)?;
        self.write_index(tiers)
    }

    /// One buffer for each pack, which every tier shares.
    fn write_meshes(&self) -> Result<Buffers> {
        let mut packs = BTreeMap::<_, Vec<_>>::new();
        for name in self.art.models.keys() {
            packs.entry(name.split('/').next()).or_default().push(name);
        }
        let mut buffers = Buffers::default();
        for names in packs.values() {
            let streams = names.iter().flat_map(|&name| self.art.models[name].lods.iter().flatten());
            let streams = streams.flat_map(|draw| draw.geometry.streams());
            let sources =
                names.iter().flat_map(|&name| self.art.shapes[name].input.files.iter().cloned()).collect();
            self.write_buffer(&mut buffers, streams, &sources)?;
        }
        Ok(buffers)
    }

    fn write_buffer<'s>(
        &self,
        buffers: &mut Buffers,
        streams: impl IntoIterator<Item = &'s Stream>,
        sources: &BTreeSet<String>,
    ) -> Result<()> {
        buffers.pack(streams, |bytes| Ok(self.staging.add_data("bin", &bytes, sources)?.0))
    }

    /// Returns the bytes that a loader downloads: the glTF and every file that it refers to.
    fn write_gltf(&self, path: &str, document: &Document, mut sources: BTreeSet<String>) -> Result<u64> {
        let json = serde_json::to_vec(document).expect("glTF serialises");
        let mut bytes = json.len() as u64;
        let uris = document
            .buffers
            .iter()
            .map(|buffer| &buffer.uri)
            .chain(document.images.iter().map(|image| &image.uri));
        for file in uris.flatten().map(|uri| self.staging.file(uri)) {
            bytes += file.digest.bytes;
            sources.extend(file.sources);
        }
        self.staging.add(path, &json, &sources).map(|()| bytes)
    }

    fn write_index(&self, tiers: Vec<index::Tier>) -> Result<Index> {
        let (files, models) = (self.staging.files(), &self.art.models);
        let solid = self.art.shapes.iter().filter(|(_, shape)| !shape.colliders.is_empty());
        let listed = |file: &bake_build::output::File| index::File {
            bytes: file.digest.bytes,
            blake3: file.digest.blake3,
        };
        let index = Index {
            format: index::FORMAT,
            generator: GENERATOR.into(),
            geometry: self.manifest.output.geometry,
            counts: tiers[0].counts,
            tiers,
            variants: models.iter().map(|(name, model)| (name.clone(), model.summary.clone())).collect(),
            layers: self.landscape.layers.clone(),
            wind: self.manifest.wind.as_ref().map(|settings| settings.wind()),
            colliders: solid.map(|(name, shape)| (name.clone(), shape.colliders.clone())).collect(),
            files: files.iter().map(|(path, file)| (path.clone(), listed(file))).collect(),
        };
        let json = serde_json::to_vec(&index).expect("the index serialises");
        self.staging.add(INDEX_FILE, &json, &files.into_values().flat_map(|file| file.sources).collect())?;
        Ok(index)
    }
}
