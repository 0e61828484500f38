//! Adds up what batches cost, counting shared data once.

use bake_bundle::Hash;
use bake_bundle::index::Counts;
use bake_bundle::stream::Streams;
use bake_plant::library::Library;
use bake_plant::mesh::Draw;
use bake_world::{Batch, BatchContent, Totals};
use std::collections::HashMap;

#[derive(Default)]
pub struct Tally {
    /// Of the bytes, only those in tiles.
    counts: Counts,
    streams: HashMap<Hash, Size>,
    textures: HashMap<Hash, Size>,
}

#[derive(Clone, Copy)]
struct Size {
    gpu: u64,
    download: u64,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.counts.draws == 0
    }

    /// `draws` is the batch's LOD 0.
    pub fn add_batch(&mut self, batch: &Batch, draws: &[Draw]) {
        let count = u64::from(batch.count);
        let copies = if matches!(batch.content, BatchContent::Copies { .. }) { count } else { 1 };
        self.counts.draws += draws.len() as u64;
        self.counts.triangles += copies * draws.iter().map(|draw| draw.geometry.triangles()).sum::<u64>();
        self.counts.instances += count;
        self.counts.billboards +=
            if matches!(batch.content, BatchContent::Billboards { .. }) { count } else { 0 };
        self.counts.colliders += u64::from(batch.colliders);
    }

    /// The same for all that a world's tiles have of one model.
    pub fn add_model(&mut self, model: &Batch, draws: &[Draw], totals: &Totals) {
        let each: u64 = draws.iter().map(|draw| draw.geometry.triangles()).sum();
        self.counts.draws += draws.len() as u64;
        self.counts.triangles += totals.triangles.unwrap_or(totals.plants * each);
        self.counts.instances += totals.plants;
        self.counts.billboards +=
            if matches!(model.content, BatchContent::Billboards { .. }) { totals.plants } else { 0 };
        self.counts.colliders += totals.colliders;
        self.counts.download_bytes += totals.bytes;
    }

    pub fn add_data(&mut self, library: &Library, lods: &[Vec<Draw>], instances: &Streams, max_texture: u32) {
        let draws = lods.iter().flatten();
        for stream in draws.clone().flat_map(|draw| draw.geometry.streams()).chain(instances.values()) {
            self.streams.insert(
                stream.hash,
                Size { gpu: stream.decoded_size() as u64, download: stream.bytes.len() as u64 },
            );
        }
        for texture in
            draws.flat_map(Draw::materials).flat_map(|material| &library.materials.all[material].textures)
        {
            let file = texture.file.within(max_texture);
            let (digest, gpu) = (&file.digest, file.info.gpu_bytes);
            self.textures.insert(digest.blob.hash, Size { gpu, download: digest.blob.size });
        }
    }

    pub fn merged(mut self, other: &Self) -> Self {
        self.counts.draws += other.counts.draws;
        self.counts.triangles += other.counts.triangles;
        self.counts.instances += other.counts.instances;
        self.counts.billboards += other.counts.billboards;
        self.counts.colliders += other.counts.colliders;
        self.counts.download_bytes += other.counts.download_bytes;
        self.streams.extend(&other.streams);
        self.textures.extend(&other.textures);
        self
    }

    pub fn counts(&self) -> Counts {
        let sizes = self.streams.values().chain(self.textures.values());
        let (gpu_bytes, download_bytes) = sizes
            .fold((0, self.counts.download_bytes), |(gpu, download), size| {
                (gpu + size.gpu, download + size.download)
            });
        Counts { gpu_bytes, download_bytes, ..self.counts }
    }

    pub fn texture_gpu_bytes(&self) -> u64 {
        self.textures.values().map(|size| size.gpu).sum()
    }
}
