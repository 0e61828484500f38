//! One tier's glTF: a node for each batch.

use super::Assembly;
use super::representatives::Representatives;
use super::tally::Tally;
use crate::GENERATOR;
use crate::manifest::TierSettings;
use bake_build::staging::MadeFrom;
use bake_build::{Executor, Result, Stored};
use bake_bundle::drift::{self, Drift};
use bake_bundle::extras::{self, Lod, NodeExtras};
use bake_bundle::gltf;
use bake_bundle::index::{self, Counts, GroundGrid, TERRAIN};
use bake_bundle::stream::{Geometry, Streams};
use bake_bundle::water::WATER;
use bake_bundle::writer::{Buffers, Usage, Writer};
use bake_plant::library::BakedVariant;
use bake_plant::mesh::Draw;
use bake_world::terrain::Heights;
use bake_world::{Batch, BatchContent, TierBatches};
use glam::{DQuat, DVec3};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

pub struct TierFile {
    pub summary: index::Tier,
    /// The counts of each variant in each layer.
    pub variants: BTreeMap<String, BTreeMap<String, Counts>>,
    pub representatives: Representatives,
    /// What it takes to choose what is drawn: all of its files but the textures.
    pub files: BTreeSet<String>,
}

impl TierFile {
    pub fn add_drifts(&mut self, drifts: BTreeMap<String, Drift>) {
        drift::count(&drifts, &mut self.summary.counts, &mut self.summary.layers);
        self.summary.drifts = drifts;
    }
}

/// The baked ground.
pub struct Terrain {
    cells: Arc<TierBatches>,
    /// By tier, and empty with tiles.
    heights: Vec<Arc<Heights>>,
    /// By tier, an index into the library's materials.
    materials: Vec<usize>,
    made_from: MadeFrom,
}

impl Terrain {
    pub fn load(
        executor: &Executor,
        cells: Stored<TierBatches>,
        heights: &[Stored<Heights>],
        materials: Vec<usize>,
    ) -> Result<Self> {
        let heights = heights.iter().map(|&grid| executor.load(grid)).collect::<Result<_>>()?;
        Ok(Self { cells: executor.load(cells)?, heights, materials, made_from: [cells.blob.hash].into() })
    }
}

/// A batch with the meshes that it draws.
struct BatchMeshes<'a> {
    batch: &'a Batch,
    variant: Cow<'a, str>,
    baked: Option<&'a BakedVariant>,
    lods: Cow<'a, [Vec<Draw>]>,
    /// Whether they are the variant's own, and so in its pack's buffer.
    is_shared: bool,
    instances: &'a Streams,
}

/// Writes the manifest's tier number `tier`. `buffers` holds the packs' meshes.
pub fn write(assembly: &Assembly, name: &str, tier: usize, mut buffers: Buffers) -> Result<TierFile> {
    let heights = assembly.terrain.and_then(|terrain| terrain.heights.get(tier)).map(Arc::as_ref);
    let terrain =
        assembly.terrain.map(|terrain| (TERRAIN, &terrain.cells[tier], &terrain.made_from, heights));
    let plants = assembly
        .all_layers()
        .map(|(name, layer)| (name.as_str(), &layer.batches[tier], &layer.made_from, None));
    let water = assembly.water.iter().map(|(batches, made_from)| (WATER, &batches[tier], made_from, None));
    // Water follows the models of tiles, and those of covers follow it.
    let mut all: Vec<_> = plants.collect();
    all.splice(assembly.layers.len()..assembly.layers.len(), water.filter(|water| !water.1.is_empty()));
    let (mut layers, mut made_from) = (Vec::new(), MadeFrom::new());
    for (layer, batches, layer_made_from, heights) in terrain.into_iter().chain(all) {
        let drawn: Vec<_> = batches.par_iter().map(|batch| BatchMeshes::new(assembly, tier, batch)).collect();
        let own = drawn.iter().filter(|drawn| !drawn.is_shared).flat_map(|drawn| drawn.lods.iter().flatten());
        let streams = own
            .flat_map(|draw| draw.geometry.streams())
            .chain(drawn.iter().flat_map(|d| d.instances.values()));
        assembly.write_buffer(
            &mut buffers,
            streams.chain(heights.map(|grid| &grid.heights)),
            layer_made_from,
        )?;
        made_from.extend(layer_made_from);
        layers.push((layer, drawn));
    }

    let settings = assembly.manifest.tier.get(name).copied().unwrap_or_default();
    let mut file = GltfBuilder {
        assembly,
        settings,
        writer: Writer::new(&buffers),
        meshes: HashMap::new(),
        materials: HashMap::new(),
    };
    let (mut representatives, mut total) = (Representatives::default(), Tally::default());
    let (mut layer_counts, mut variant_counts) = (BTreeMap::new(), BTreeMap::new());
    let tiles = assembly.tiles.get(tier);
    let mut totals = tiles.iter().flat_map(|tiles| &tiles.totals);
    for (layer, batches) in &layers {
        let (mut variants, is_cover) = (BTreeMap::<&str, Tally>::new(), assembly.covers.contains_key(*layer));
        if assembly.covers.keys().next().is_some_and(|first| first == layer) {
            file.writer.begin_covers();
        }
        for drawn in batches {
            file.node(layer, drawn);
            let tally = variants.entry(&drawn.variant).or_default();
            // Plain geometry has a batch for each instance, and all but a variant's first draw nothing new.
            if tally.is_empty() || !drawn.instances.is_empty() || !drawn.is_shared {
                tally.add_data(assembly.library, &drawn.lods, drawn.instances, settings.max_texture());
                representatives.add(assembly.library, &drawn.lods, drawn.instances);
            }
            match totals.next() {
                _ if is_cover => {}
                Some(totals) => tally.add_model(drawn.batch, &drawn.lods[0], totals),
                None => tally.add_batch(drawn.batch, &drawn.lods[0]),
            }
        }
        let tally = variants.values().fold(Tally::default(), Tally::merged);
        layer_counts.insert(layer.to_string(), tally.counts());
        variant_counts.insert(
            layer.to_string(),
            variants.iter().map(|(v, tally)| (v.to_string(), tally.counts())).collect(),
        );
        total = total.merged(&tally);
    }
    let ground = heights.map(|Heights { size, samples, heights }| GroundGrid {
        size: *size,
        samples: *samples,
        heights: file.writer.accessor(heights, Usage::Other),
    });

    let (path, document) = (format!("{name}.gltf"), file.writer.finish(GENERATOR));
    let views: u64 = document.buffer_views.iter().map(|view| view.byte_length as u64).sum();
    let covers = BTreeMap::from_iter(
        assembly.covers.iter().map(|(name, cover)| (name.clone(), cover.tiers[tier].clone())),
    );
    let regions: BTreeSet<_> = covers.values().flat_map(|cover| &cover.file).collect();
    let counts = Counts {
        gpu_bytes: views + total.texture_gpu_bytes() + tiles.map_or(0, |tiles| tiles.gpu_bytes),
        download_bytes: assembly.write_gltf(&path, &document, made_from)?
            + regions.iter().map(|file| assembly.staging.file(file).digest.blob.size).sum::<u64>()
            + tiles.map_or(0, |tiles| tiles.download_bytes),
        ..total.counts()
    };
    let buffers = document.buffers.iter().flat_map(|buffer| &buffer.uri);
    let of_tiles = tiles.iter().flat_map(|tiles| tiles.tile_files.iter().chain([&tiles.file]));
    let files = buffers.chain(regions).chain(of_tiles).chain([&path]).cloned().collect();
    let biased = assembly.all_layers().filter_map(|(name, layer)| {
        let biased = layer.summary.biased(settings.draw_distance_bias());
        (biased != layer.summary).then(|| (name.clone(), biased))
    });
    let summary = index::Tier {
        name: name.into(),
        file: path,
        counts,
        budget: settings.budget(),
        effects: settings.effects(),
        layers: layer_counts,
        ground,
        tiles: tiles.map(|tiles| tiles.file.clone()),
        covers,
        drifts: BTreeMap::new(),
        layer_overrides: biased.collect(),
        views: None,
    };
    Ok(TierFile { summary, variants: variant_counts, representatives, files })
}

impl<'a> BatchMeshes<'a> {
    fn new(assembly: &'a Assembly<'a>, tier: usize, batch: &'a Batch) -> Self {
        static NO_INSTANCES: Streams = Streams::new();
        let merged = |variant: String, geometry: &Geometry, material| {
            let lods = Cow::Owned(vec![vec![Draw::new(geometry.clone(), material)]]);
            Self {
                batch,
                variant: variant.into(),
                baked: None,
                lods,
                is_shared: false,
                instances: &NO_INSTANCES,
            }
        };
        match &batch.content {
            BatchContent::Billboards { atlas, geometry, .. } => {
                merged(format!("{atlas}/*"), geometry, assembly.library.billboard_materials[atlas])
            }
            BatchContent::Terrain { geometry, .. } => merged(
                TERRAIN.into(),
                geometry,
                assembly.terrain.expect("cells are of a terrain").materials[tier],
            ),
            BatchContent::Water { geometry } => {
                merged(WATER.into(), geometry, assembly.library.water_materials[&batch.name])
            }
            BatchContent::Copies { variant, residual, instances, .. } => {
                let baked = &assembly.library.variants[variant];
                let lods =
                    residual.map_or(&baked.lods[..], |matrix| assembly.reshaped.get(variant, matrix)).into();
                Self {
                    batch,
                    variant: variant.as_str().into(),
                    baked: Some(baked),
                    lods,
                    is_shared: residual.is_none(),
                    instances,
                }
            }
        }
    }
}

struct GltfBuilder<'a> {
    assembly: &'a Assembly<'a>,
    settings: TierSettings,
    writer: Writer<'a>,
    /// The index of each LOD, by variant and by whether it is tinted all over.
    meshes: HashMap<(String, bool), Vec<usize>>,
    /// From the library's indices to the file's, likewise.
    materials: HashMap<(usize, bool), usize>,
}

impl GltfBuilder<'_> {
    fn node(&mut self, layer: &str, drawn: &BatchMeshes) {
        let BatchMeshes { batch, baked, .. } = *drawn;
        let meshes = self.meshes(drawn, self.assembly.manifest.tints_wholly(layer));
        let (translation, rotation, scale, tint) = match batch.content {
            BatchContent::Copies { translation, rotation, scale, tint, .. } => {
                (translation, rotation, scale, tint)
            }
            BatchContent::Billboards { translation, .. } | BatchContent::Terrain { translation, .. } => {
                (translation, DQuat::IDENTITY, DVec3::ONE, None)
            }
            BatchContent::Water { .. } => (DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE, None),
        };
        let distances = baked.iter().flat_map(|baked| &baked.summary.distances);
        let ours = NodeExtras {
            layer: layer.into(),
            variant: drawn.variant.to_string(),
            bounds: batch.bounds,
            lods: meshes[1..]
                .iter()
                .zip(distances)
                .map(|(&mesh, &distance)| Lod { mesh, distance: distance * self.settings.lod_bias() })
                .collect(),
            billboards: matches!(batch.content, BatchContent::Billboards { .. }).then_some(batch.count),
            colliders: batch.discs.clone(),
            tint,
        };
        let node = gltf::Node {
            name: Some(format!("{layer}/{}", batch.name)),
            mesh: Some(meshes[0]),
            translation: (translation != DVec3::ZERO).then_some(translation.into()),
            rotation: (rotation != DQuat::IDENTITY).then_some(rotation.into()),
            scale: (scale != DVec3::ONE).then_some(scale.into()),
            extras: Some(extras::merge(baked.and_then(|baked| baked.node_extras.as_ref()), &ours)),
            ..Default::default()
        };
        self.writer.node(node, drawn.instances);
    }

    fn meshes(&mut self, drawn: &BatchMeshes, is_wholly_tinted: bool) -> Vec<usize> {
        let (is_shared, key) = (drawn.is_shared, (drawn.variant.to_string(), is_wholly_tinted));
        if let Some(meshes) = self.meshes.get(&key).filter(|_| is_shared) {
            return meshes.clone();
        }
        let mesh = |(lod, draws): (usize, &Vec<Draw>)| {
            let mesh = gltf::Mesh {
                name: Some(if lod == 0 {
                    drawn.variant.to_string()
                } else {
                    format!("{}_LOD{lod}", drawn.variant)
                }),
                primitives: draws.iter().map(|draw| self.primitive(draw, is_wholly_tinted)).collect(),
                extras: drawn.baked.and_then(|baked| baked.mesh_extras.clone()),
                ..Default::default()
            };
            self.writer.mesh(mesh)
        };
        let meshes: Vec<_> = drawn.lods.iter().enumerate().map(mesh).collect();
        if is_shared {
            self.meshes.insert(key, meshes.clone());
        }
        meshes
    }

    fn primitive(&mut self, draw: &Draw, is_wholly_tinted: bool) -> gltf::Primitive {
        let all = &self.assembly.library.materials.all;
        let mut material = |index: usize| {
            *self.materials.entry((index, is_wholly_tinted)).or_insert_with(|| {
                let whole = is_wholly_tinted.then(|| all[index].wholly_tinted());
                whole.as_ref().unwrap_or(&all[index]).write(&mut self.writer, self.settings.max_texture())
            })
        };
        let main = material(draw.material);
        let alternatives: Vec<_> =
            draw.alternatives.iter().map(|(name, index)| (name.as_str(), material(*index))).collect();
        gltf::Primitive {
            extras: draw.extras.clone(),
            ..self.writer.primitive(&draw.geometry, main, &alternatives)
        }
    }
}
