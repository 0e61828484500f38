//! Writes the bundle: buffers, a glTF for each tier, the material representatives and `bundle.json`.

mod budget;
mod representatives;
mod reshape;
mod tally;
mod tier;
mod views;

pub use tier::Terrain;

use crate::GENERATOR;
use crate::manifest::Manifest;
use bake_build::staging::{MadeFrom, StagedFile, Staging};
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::gltf::Document;
use bake_bundle::index::{self, INDEX_FILE, Index, MATERIALS_FILE};
use bake_bundle::limits;
use bake_bundle::sky::Sky;
use bake_bundle::stream::Stream;
use bake_bundle::views::WorstViews;
use bake_bundle::writer::Buffers;
use bake_plant::library::Library;
use bake_world::drift::Drifts;
use bake_world::{BakedCover, BakedLayer, Landscape, TierBatches, TiledTier};
use rayon::prelude::*;
use representatives::Representatives;
use reshape::Reshaped;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use tier::TierFile;
use views::FindViews;

/// What is written.
pub struct Assembly<'a> {
    executor: &'a Executor<'a>,
    manifest: &'a Manifest,
    library: &'a Library,
    terrain: Option<&'a Terrain>,
    layers: &'a BTreeMap<String, BakedLayer>,
    covers: &'a BTreeMap<String, BakedCover>,
    water: Option<(Arc<TierBatches>, MadeFrom)>,
    /// By tier, and empty without tiles.
    tiles: &'a [TiledTier],
    reshaped: Reshaped<'a>,
    staging: &'a Staging,
}

impl<'a> Assembly<'a> {
    pub fn new(
        executor: &'a Executor<'a>,
        manifest: &'a Manifest,
        library: &'a Library,
        terrain: Option<&'a Terrain>,
        Landscape { layers, covers, water, tiles, .. }: &'a Landscape,
        staging: &'a Staging,
    ) -> Result<Self> {
        let reshaped = Reshaped::bake(executor, library, layers, manifest.output.geometry)?;
        let load =
            |stored: Stored<_>| executor.load(stored).map(|batches| (batches, [stored.blob.hash].into()));
        let water = water.map(load).transpose()?;
        Ok(Self { executor, manifest, library, terrain, layers, covers, water, tiles, reshaped, staging })
    }

    /// Fails if a tier is over its budget.
    pub fn write(&self, sky: Option<Sky>, drifts: &Drifts) -> Result<Index> {
        let meshes = self.write_meshes()?;
        let names = self.manifest.tiers();
        let write_tier = |(tier, name): (usize, &String)| {
            let mut file = tier::write(self, name, tier, meshes.clone())?;
            file.add_drifts(drifts[tier].clone());
            file.summary.views = self.worst_views(&file)?;
            Ok(file)
        };
        let written = Error::gather(names.par_iter().enumerate().map(write_tier).collect::<Vec<_>>())?;
        Error::gather(written.iter().map(|tier| budget::check(&tier.summary, &tier.variants)))?;

        let (mut tiers, mut representatives) = (Vec::new(), Representatives::default());
        for tier in written {
            tiers.push(tier.summary);
            representatives.extend(tier.representatives);
        }
        tiers.sort_by_key(|tier| {
            // The bits of positive floats sort as the floats do.
            let cover = tier.covers.values().map(|cover| cover.density).sum::<f64>().abs().to_bits();
            let own = self.manifest.tier.get(&tier.name).copied().unwrap_or_default();
            let [lods, distances] = [own.lod_bias(), own.draw_distance_bias()].map(f32::to_bits);
            let detail = (lods, distances, own.max_texture(), tier.effects);
            Reverse((tier.counts.triangles, tier.counts.instances, cover, detail))
        });
        representatives.write(self, MATERIALS_FILE)?;
        self.write_index(Index { sky, post: self.manifest.post.map(|post| post.post()), ..self.index(tiers) })
    }

    fn worst_views(&self, TierFile { summary, files, .. }: &TierFile) -> Result<Option<WorstViews>> {
        if !summary.budget.limits_views() {
            return Ok(None);
        }
        let blob = |path: &String| (path.clone(), self.staging.file(path).digest.blob);
        let index = self.index(vec![summary.clone()]);
        let action = FindViews::new(&self.executor.context(), index, files.iter().map(blob).collect())?;
        self.executor.run(&summary.name, action).map(Some)
    }

    /// Puts a file where [`FindViews`] can read it, if that will be run.
    fn keep(&self, bytes: Vec<u8>) -> Result<()> {
        if self.manifest.tier.values().any(|tier| tier.budget().limits_views()) {
            self.executor.context().put_bytes(bytes.into())?;
        }
        Ok(())
    }

    /// The covers come last.
    fn all_layers(&self) -> impl Iterator<Item = (&'a String, &'a BakedLayer)> {
        self.layers.iter().chain(self.covers.iter().map(|(name, cover)| (name, &cover.layer)))
    }

    /// One buffer for each pack, which every tier shares.
    fn write_meshes(&self) -> Result<Buffers> {
        let mut packs = BTreeMap::<_, Vec<_>>::new();
        for (id, variant) in &self.library.variants {
            packs.entry(id.pack()).or_default().push(variant);
        }
        let mut buffers = Buffers::default();
        for variants in packs.values() {
            let draws = variants.iter().flat_map(|variant| variant.lods.iter().flatten());
            let made_from = variants.iter().flat_map(|variant| &variant.made_from).copied().collect();
            self.write_buffer(&mut buffers, draws.flat_map(|draw| draw.geometry.streams()), &made_from)?;
        }
        Ok(buffers)
    }

    fn write_buffer<'s>(
        &self,
        buffers: &mut Buffers,
        streams: impl IntoIterator<Item = &'s Stream>,
        made_from: &MadeFrom,
    ) -> Result<()> {
        buffers.pack(streams, |bytes| {
            let path = self.staging.add_data("bin", &bytes, made_from)?;
            self.keep(bytes).map(|()| path)
        })
    }

    /// Returns the bytes that a loader downloads: the glTF and every file that it refers to.
    fn write_gltf(&self, path: &str, document: &Document, mut made_from: MadeFrom) -> Result<u64> {
        limits::check(document).map_err(|cause| {
            Error::new(format!("loaders would refuse `{path}`: {cause}"))
                .hint("split the landscape into several bundles")
        })?;
        let json = serde_json::to_vec(document).expect("glTF serialises");
        let mut bytes = json.len() as u64;
        let uris = document
            .buffers
            .iter()
            .map(|buffer| &buffer.uri)
            .chain(document.images.iter().map(|image| &image.uri));
        for file in uris.flatten().map(|uri| self.staging.file(uri)) {
            bytes += file.digest.blob.size;
            made_from.extend(file.made_from);
        }
        self.staging.add(path, &json, &made_from)?;
        self.keep(json).map(|()| bytes)
    }

    /// Without its files and its look.
    fn index(&self, tiers: Vec<index::Tier>) -> Index {
        let variants = &self.library.variants;
        let solid = variants.iter().filter(|(_, variant)| !variant.colliders.is_empty());
        Index {
            format: index::FORMAT,
            generator: GENERATOR.into(),
            geometry: self.manifest.output.geometry,
            counts: tiers[0].counts,
            tiers,
            variants: variants
                .iter()
                .map(|(id, variant)| (id.to_string(), variant.summary.clone()))
                .collect(),
            layers: self.all_layers().map(|(name, layer)| (name.clone(), layer.summary.clone())).collect(),
            wind: self.manifest.wind.as_ref().map(|settings| settings.wind()),
            colliders: solid.map(|(id, variant)| (id.to_string(), variant.colliders.clone())).collect(),
            ..Index::default()
        }
    }

    fn write_index(&self, mut index: Index) -> Result<Index> {
        let files = self.staging.files();
        let listed =
            |file: &StagedFile| index::File { bytes: file.digest.blob.size, blake3: file.digest.blob.hash };
        index.files = files.iter().map(|(path, file)| (path.clone(), listed(file))).collect();
        let json = serde_json::to_vec(&index).expect("the index serialises");
        self.staging.add(
            INDEX_FILE,
            &json,
            &files.into_values().flat_map(|file| file.made_from).collect(),
        )?;
        Ok(index)
    }
}
