//! Counts a tier again from its files, as `bundle.json` should have.

use crate::Result;
use crate::render::image_size;
use bake_bundle::collider::Collider;
use bake_bundle::extras::{self, NodeExtras};
use bake_bundle::gltf::{self, Document, extension};
use bake_bundle::index::{Counts, Tier};
use bake_bundle::reader::{Batch, BatchKind, Scene};
use bake_bundle::streaming::most_gpu_bytes;
use bake_bundle::{Bundle, World};
use glam::{Quat, Vec3};
use std::collections::{BTreeMap, BTreeSet};

/// The counts of a tier, and of each of its layers.
pub type Recount = (Counts, BTreeMap<String, Counts>);

/// `models` has what the tiles hold of each node.
pub fn recount_world(world: &World, tier: &Tier, models: &BTreeMap<usize, Counts>) -> Result<Recount> {
    let (World { bundle, scene, .. }, Some(directory), Some(file)) = (world, &world.directory, &tier.tiles)
    else {
        return recount(&world.bundle, tier, &world.scene);
    };
    let (mut whole, mut layers) = recount(bundle, tier, scene)?;
    for counts in layers.values_mut().chain([&mut whole]) {
        *counts = Counts { triangles: 0, instances: 0, billboards: 0, colliders: 0, ..*counts };
    }
    for batch in scene.batches.iter().filter(|batch| batch.kind == BatchKind::Water) {
        let triangles = scene.meshes[batch.mesh].triangles();
        whole.triangles += triangles;
        layers.entry(batch.extras.layer.clone()).or_default().triangles += triangles;
    }
    for (&index, tiled) in models {
        let batch = &scene.batches[index];
        let triangles = match directory.grid.terrain.as_ref().filter(|_| batch.kind == BatchKind::Ground) {
            Some(terrain) => 2 * terrain.squares.as_u64vec2().element_product(),
            None => {
                tiled.instances
                    * scene.meshes[batch.mesh].primitives.iter().map(|one| one.triangles()).sum::<u64>()
            }
        };
        let layer = layers.entry(batch.extras.layer.clone()).or_default();
        layer.download_bytes += tiled.download_bytes;
        for counts in [layer, &mut whole] {
            counts.triangles += triangles;
            counts.instances += tiled.instances;
            counts.billboards += if batch.extras.billboards.is_some() { tiled.instances } else { 0 };
            counts.colliders += tiled.colliders;
        }
    }
    let files: BTreeMap<_, _> = directory.tiles.iter().map(|entry| (&entry.file, entry.bytes)).collect();
    add_bytes(
        &mut whole,
        [most_gpu_bytes(directory), bundle.read(file)?.len() as u64 + files.values().sum::<u64>()],
    );
    Ok((whole, layers))
}

/// `scene` has a batch for every node.
pub fn recount(bundle: &Bundle, tier: &Tier, scene: &Scene) -> Result<Recount> {
    let document = bundle.document(&tier.file)?;
    let (mut whole, mut layers) = (Counts::default(), BTreeMap::<String, Counts>::new());
    for batch in scene.batches.iter().filter(|batch| !tier.covers.contains_key(&batch.extras.layer)) {
        add_batch(&mut whole, scene, batch);
        add_batch(layers.entry(batch.extras.layer.clone()).or_default(), scene, batch);
    }

    let uris: BTreeSet<_> = scene.textures.iter().map(|texture| &*texture.uri).collect();
    let images = uris.into_iter().map(|uri| Ok((uri, image_bytes(bundle, uri)?)));
    let images: BTreeMap<_, _> = images.collect::<Result<_>>()?;
    images.values().for_each(|&bytes| add_bytes(&mut whole, bytes));
    document.buffer_views.iter().for_each(|view| add_bytes(&mut whole, [view.byte_length as u64, 0]));
    let buffers: BTreeSet<_> = document.buffers.iter().filter_map(|buffer| buffer.uri.as_ref()).collect();
    let regions: BTreeSet<_> = tier.covers.values().flat_map(|cover| &cover.file).collect();
    for file in buffers.into_iter().chain([&tier.file]).chain(regions) {
        add_bytes(&mut whole, [0, bundle.read(file)?.len() as u64]);
    }

    for (layer, used) in uses(&document) {
        let counts = layers.entry(layer).or_default();
        let views = used.accessors.iter().filter_map(|&index| document.accessors.get(index)?.buffer_view);
        // Views may share their stored bytes, as when two attributes are equal.
        let streams: BTreeMap<_, _> =
            views.filter_map(|view| document.buffer_views.get(view)).map(stream).collect();
        let materials = used.materials.iter().filter_map(|&index| scene.materials.get(index));
        let slots = materials.flat_map(|material| material.gltf.textures());
        let uris: BTreeSet<_> = slots.map(|(_, slot)| &*scene.textures[slot.index].uri).collect();
        streams
            .values()
            .chain(uris.iter().map(|uri| &images[uri]))
            .for_each(|&bytes| add_bytes(counts, bytes));
    }
    Ok((whole, layers))
}

fn add_batch(counts: &mut Counts, scene: &Scene, batch: &Batch) {
    let (primitives, instances) = (&scene.meshes[batch.mesh].primitives, batch.instances.len() as u64);
    counts.draws += primitives.len() as u64;
    counts.triangles += instances * primitives.iter().map(|primitive| primitive.triangles()).sum::<u64>();
    match batch.kind {
        BatchKind::Ground | BatchKind::Water => {}
        BatchKind::Meshes => counts.instances += instances,
        BatchKind::MergedBillboards { trees } => {
            counts.instances += u64::from(trees);
            counts.billboards += u64::from(trees);
        }
    }
    for disc in &batch.extras.colliders {
        let scales = batch.instances.iter().map(|instance| instance.scale);
        counts.colliders +=
            scales.filter_map(|scale| Collider::of(disc, Vec3::ZERO, Quat::IDENTITY, scale)).count() as u64;
    }
}

/// Bytes on the GPU, and to download.
type Bytes = [u64; 2];

fn add_bytes(counts: &mut Counts, [gpu, download]: Bytes) {
    counts.gpu_bytes = counts.gpu_bytes.saturating_add(gpu);
    counts.download_bytes = counts.download_bytes.saturating_add(download);
}

/// As a desktop GPU holds an image: with every mip, KTX2 in 16-byte blocks and PNG in four bytes a texel.
fn image_bytes(bundle: &Bundle, uri: &str) -> Result<Bytes> {
    let file = bundle.read(uri)?;
    let size @ [width, height] = image_size(&file).map_err(|cause| bundle.error(uri, cause))?;
    let (block, bytes) = if file.starts_with(&ktx2::MAGIC) { (4, 16) } else { (1, 4) };
    let level = |level: u32| {
        let [across, down] = size.map(|side| u64::from((side >> level).max(1).div_ceil(block)));
        (across * down).saturating_mul(bytes)
    };
    let levels = 0..=width.max(height).max(1).ilog2();
    Ok([levels.map(level).fold(0, u64::saturating_add), file.len() as u64])
}

/// Where a view's bytes are stored, and how many they are.
fn stream(view: &gltf::BufferView) -> ([usize; 2], Bytes) {
    let (place, stored) = match &view.extensions.meshopt {
        Some(meshopt) => ([meshopt.buffer, meshopt.byte_offset], meshopt.byte_length),
        None => ([view.buffer, view.byte_offset], view.byte_length),
    };
    (place, [view.byte_length as u64, stored as u64])
}

/// What a layer's nodes refer to, at any LOD.
#[derive(Default)]
struct Uses {
    meshes: BTreeSet<usize>,
    accessors: BTreeSet<usize>,
    materials: BTreeSet<usize>,
}

fn uses(document: &Document) -> BTreeMap<String, Uses> {
    let mut layers = BTreeMap::<_, Uses>::new();
    for node in &document.nodes {
        let Ok(NodeExtras { layer, lods, .. }) = extras::read(&node.extras) else { continue };
        let used = layers.entry(layer).or_default();
        used.accessors.extend(node.extensions.instancing.iter().flat_map(|batch| batch.attributes.values()));
        let meshes = node.mesh.into_iter().chain(lods.iter().map(|lod| lod.mesh));
        let meshes =
            meshes.filter(|&mesh| used.meshes.insert(mesh)).filter_map(|mesh| document.meshes.get(mesh));
        for primitive in meshes.flat_map(|mesh| &mesh.primitives) {
            used.accessors.extend(primitive.attributes.values().chain(&primitive.indices));
            let mappings = primitive.extensions.get(extension::MATERIAL_VARIANTS);
            let mappings =
                mappings.and_then(|variants| variants["mappings"].as_array()).into_iter().flatten();
            let alternatives = mappings.filter_map(|mapping| mapping["material"].as_u64());
            used.materials.extend(alternatives.map(|index| index as usize).chain(primitive.material));
        }
    }
    layers
}
