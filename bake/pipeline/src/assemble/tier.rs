//! One tier's glTF: a node for each batch.

use super::Assembly;
use super::representatives::Representatives;
use super::tally::Tally;
use crate::GENERATOR;
use crate::art::{Draw, Model};
use bake_build::Result;
use bake_bundle::extras::{self, Lod, NodeExtras};
use bake_bundle::gltf;
use bake_bundle::index::{self, Counts, GroundGrid, TERRAIN};
use bake_bundle::stream::{Geometry, Streams};
use bake_bundle::writer::{Buffers, Usage, Writer};
use bake_plant::geometry;
use bake_world::landscape::{self, Batch, Content};
use glam::{DQuat, DVec3, Mat3};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

pub struct Written {
    pub summary: index::Tier,
    /// The counts of each variant in each layer.
    pub variants: BTreeMap<String, BTreeMap<String, Counts>>,
    pub representatives: Representatives,
}

/// A batch with the meshes that it draws.
struct Drawn<'a> {
    batch: &'a Batch,
    variant: Cow<'a, str>,
    model: Option<&'a Model>,
    /// Borrowed where they are the model's own.
    lods: Cow<'a, [Vec<Draw>]>,
    instances: &'a Streams,
}

/// `buffers` holds the packs' meshes.
pub fn write(
    assembly: &Assembly,
    name: &str,
    content: &landscape::Tier,
    mut buffers: Buffers,
) -> Result<Written> {
    let mut layers = Vec::new();
    for layer in &content.layers {
        let drawn: Vec<_> = layer.batches.par_iter().map(|batch| Drawn::new(assembly, batch)).collect();
        let own = drawn
            .iter()
            .filter(|drawn| matches!(drawn.lods, Cow::Owned(_)))
            .flat_map(|drawn| drawn.lods.iter().flatten());
        let heights = content.ground.iter().filter(|_| layer.name == TERRAIN).map(|ground| &ground.heights);
        let streams = own
            .flat_map(|draw| draw.geometry.streams())
            .chain(drawn.iter().flat_map(|d| d.instances.values()));
        assembly.write_buffer(&mut buffers, streams.chain(heights), &layer.origin.files)?;
        layers.push((layer.name.as_str(), drawn));
    }

    let mut file =
        File { assembly, writer: Writer::new(&buffers), meshes: HashMap::new(), materials: HashMap::new() };
    let (mut representatives, mut total) = (Representatives::default(), Tally::default());
    let (mut layer_counts, mut variant_counts) = (BTreeMap::new(), BTreeMap::new());
    for (layer, batches) in &layers {
        let mut variants = BTreeMap::<&str, Tally>::new();
        for drawn in batches {
            file.node(layer, drawn);
            let tally = variants.entry(&drawn.variant).or_default();
            // Plain geometry has a batch for each instance, and all but a variant's first draw nothing new.
            if tally.is_empty() || !drawn.instances.is_empty() || matches!(drawn.lods, Cow::Owned(_)) {
                tally.add_data(assembly.art, &drawn.lods, drawn.instances);
                representatives.add(assembly.art, &drawn.lods, drawn.instances);
            }
            tally.add_batch(drawn.batch, &drawn.lods[0]);
        }
        let tally = variants.values().fold(Tally::default(), Tally::merged);
        layer_counts.insert(layer.to_string(), tally.counts());
        variant_counts.insert(
            layer.to_string(),
            variants.iter().map(|(v, tally)| (v.to_string(), tally.counts())).collect(),
        );
        total = total.merged(&tally);
    }
    let ground = content.ground.as_ref().map(|landscape::Heights { size, samples, heights }| GroundGrid {
        size: *size,
        samples: *samples,
        heights: file.writer.accessor(heights, Usage::Other),
    });

    let (path, document) = (format!("{name}.gltf"), file.writer.finish(GENERATOR));
    let sources = content.layers.iter().flat_map(|layer| layer.origin.files.iter().cloned()).collect();
    let views: u64 = document.buffer_views.iter().map(|view| view.byte_length as u64).sum();
    let counts = Counts {
        gpu_bytes: views + total.texture_gpu_bytes(),
        download_bytes: assembly.write_gltf(&path, &document, sources)?,
        ..total.counts()
    };
    let budget = assembly.manifest.tier.get(name).copied().unwrap_or_default();
    let summary = index::Tier { name: name.into(), file: path, counts, budget, layers: layer_counts, ground };
    Ok(Written { summary, variants: variant_counts, representatives })
}

impl<'a> Drawn<'a> {
    fn new(assembly: &Assembly<'a>, batch: &'a Batch) -> Self {
        static NO_INSTANCES: Streams = Streams::new();
        let merged = |variant: String, geometry: &Geometry, material| {
            let lods = Cow::Owned(vec![vec![Draw::new(geometry.clone(), material)]]);
            Self { batch, variant: variant.into(), model: None, lods, instances: &NO_INSTANCES }
        };
        match &batch.content {
            Content::Billboards { atlas, geometry, .. } => {
                merged(format!("{atlas}/*"), geometry, assembly.art.far_materials[atlas])
            }
            Content::Terrain { geometry, .. } => {
                merged(TERRAIN.into(), geometry, assembly.terrain_material.expect("terrain has a material"))
            }
            Content::Copies { variant, residual, instances, .. } => {
                let model = &assembly.art.models[variant];
                let lods = residual.map_or(Cow::Borrowed(&model.lods[..]), |matrix| {
                    reshaped(assembly, model, matrix).into()
                });
                Self { batch, variant: variant.into(), model: Some(model), lods, instances }
            }
        }
    }
}

/// A model's meshes mirrored or sheared. A billboard stays as it is.
fn reshaped(assembly: &Assembly, model: &Model, matrix: Mat3) -> Vec<Vec<Draw>> {
    let reshape = |draw: &Draw| {
        let mut primitive = geometry::decode(&draw.geometry);
        primitive.transform(matrix);
        Draw {
            geometry: geometry::encode(&primitive, None, assembly.manifest.output.geometry),
            ..draw.clone()
        }
    };
    let (meshes, quad) =
        model.lods.split_at(model.lods.len() - usize::from(model.summary.billboard.is_some()));
    meshes.iter().map(|draws| draws.iter().map(reshape).collect()).chain(quad.iter().cloned()).collect()
}

struct File<'a> {
    assembly: &'a Assembly<'a>,
    writer: Writer<'a>,
    /// The index of each LOD, by variant.
    meshes: HashMap<String, Vec<usize>>,
    /// From the art's indices to the file's.
    materials: HashMap<usize, usize>,
}

impl File<'_> {
    fn node(&mut self, layer: &str, drawn: &Drawn) {
        let Drawn { batch, model, .. } = *drawn;
        let meshes = self.meshes(drawn);
        let (translation, rotation, scale, tint) = match batch.content {
            Content::Copies { translation, rotation, scale, tint, .. } => {
                (translation, rotation, scale, tint)
            }
            Content::Billboards { translation, .. } | Content::Terrain { translation, .. } => {
                (translation, DQuat::IDENTITY, DVec3::ONE, None)
            }
        };
        let distances = model.iter().flat_map(|model| &model.summary.distances);
        let ours = NodeExtras {
            layer: layer.into(),
            variant: drawn.variant.to_string(),
            bounds: batch.bounds,
            lods: meshes[1..]
                .iter()
                .zip(distances)
                .map(|(&mesh, &distance)| Lod { mesh, distance })
                .collect(),
            billboards: matches!(batch.content, Content::Billboards { .. }).then_some(batch.count),
            colliders: batch.discs.clone(),
            tint,
        };
        let node = gltf::Node {
            name: Some(format!("{layer}/{}", batch.name)),
            mesh: Some(meshes[0]),
            translation: (translation != DVec3::ZERO).then_some(translation.into()),
            rotation: (rotation != DQuat::IDENTITY).then_some(rotation.into()),
            scale: (scale != DVec3::ONE).then_some(scale.into()),
            extras: Some(extras::merge(model.and_then(|model| model.node_extras.as_ref()), &ours)),
            ..Default::default()
        };
        self.writer.node(node, drawn.instances);
    }

    fn meshes(&mut self, drawn: &Drawn) -> Vec<usize> {
        let is_shared = matches!(drawn.lods, Cow::Borrowed(_));
        if let Some(meshes) = self.meshes.get(&*drawn.variant).filter(|_| is_shared) {
            return meshes.clone();
        }
        let mesh = |(lod, draws): (usize, &Vec<Draw>)| {
            let mesh = gltf::Mesh {
                name: Some(if lod == 0 {
                    drawn.variant.to_string()
                } else {
                    format!("{}_LOD{lod}", drawn.variant)
                }),
                primitives: draws.iter().map(|draw| self.primitive(draw)).collect(),
                extras: drawn.model.and_then(|model| model.mesh_extras.clone()),
                ..Default::default()
            };
            self.writer.mesh(mesh)
        };
        let meshes: Vec<_> = drawn.lods.iter().enumerate().map(mesh).collect();
        if is_shared {
            self.meshes.insert(drawn.variant.to_string(), meshes.clone());
        }
        meshes
    }

    fn primitive(&mut self, draw: &Draw) -> gltf::Primitive {
        let all = &self.assembly.art.materials.all;
        let mut material =
            |index: usize| *self.materials.entry(index).or_insert_with(|| all[index].write(&mut self.writer));
        let main = material(draw.material);
        let alternatives: Vec<_> =
            draw.alternatives.iter().map(|(name, index)| (name.as_str(), material(*index))).collect();
        gltf::Primitive {
            extras: draw.extras.clone(),
            ..self.writer.primitive(&draw.geometry, main, &alternatives)
        }
    }
}
