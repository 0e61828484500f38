//! One of each variant and LOD, side by side: a column for each variant, and a row behind it for each LOD.

use bake_bundle::Bounds;
use bake_bundle::billboard::{QUAD_INDICES, TREE_ATTRIBUTE};
use bake_bundle::extras::{Lod, NodeExtras};
use bake_bundle::reader::{Attribute, Batch, BatchKind, Instance, Material, Mesh, Primitive, Scene, Texture};
use glam::{Vec3, vec3};
use std::collections::BTreeSet;
use std::ops::Range;

pub struct Lineup {
    /// Has a batch for each variant and LOD, named after the node that it was taken from.
    pub scene: Scene,
    columns: Vec<Column>,
}

pub struct Column {
    /// The variant, or for a far tree its atlas and a number.
    pub label: String,
    /// From LOD 0. Each has the mesh of its own index.
    pub batches: Range<usize>,
    /// Where each LOD from 1 begins.
    pub distances: Vec<f32>,
}

impl Lineup {
    pub fn of(source: &Scene) -> Self {
        let scene = Scene {
            materials: source.materials.clone(),
            textures: source.textures.clone(),
            ..Default::default()
        };
        let mut lineup = Self { scene, columns: Vec::new() };
        let (mut meshes, mut pictures) = (BTreeSet::new(), BTreeSet::new());
        for batch in
            source.batches.iter().filter(|batch| ![BatchKind::Ground, BatchKind::Water].contains(&batch.kind))
        {
            let variant = &batch.extras.variant;
            if let BatchKind::MergedBillboards { .. } = batch.kind {
                for primitive in &source.meshes[batch.mesh].primitives {
                    for (tree, uvs) in
                        primitive.uvs(0).unwrap_or_default().as_chunks::<4>().0.iter().enumerate()
                    {
                        if pictures.insert((variant, uvs[0].to_array().map(f32::to_bits))) {
                            let number = pictures.iter().filter(|(atlas, _)| *atlas == variant).count();
                            lineup.add_column(
                                format!("{variant} {number}"),
                                batch,
                                [one_tree(primitive, tree)],
                            );
                        }
                    }
                }
            } else if meshes.insert((variant, batch.mesh)) {
                lineup.add_column(
                    variant.clone(),
                    batch,
                    batch.meshes().map(|mesh| source.meshes[mesh].clone()),
                );
            }
        }
        lineup.arrange();
        lineup
    }

    /// The scene, but with the first batch of each column changing its LOD by distance.
    pub fn chained(&self) -> Scene {
        let mut scene = self.scene.clone();
        for Column { batches, distances, .. } in &self.columns {
            let lods = batches.clone().skip(1).zip(distances).map(|(mesh, &distance)| Lod { mesh, distance });
            scene.batches[batches.start].extras.lods = lods.collect();
        }
        scene
    }

    /// The columns whose meshes, materials, textures and distances are in none of `others`.
    pub fn new_columns(&self, others: &[Self]) -> Vec<&Column> {
        let has = |other: &Self, column: &Column| {
            let mut namesakes = other.columns.iter().filter(|theirs| theirs.label == column.label);
            namesakes.any(|theirs| {
                theirs.distances == column.distances && other.content(theirs).eq(self.content(column))
            })
        };
        self.columns.iter().filter(|column| !others.iter().any(|other| has(other, column))).collect()
    }

    fn content(&self, column: &Column) -> impl Iterator<Item = (&Primitive, &Material, Vec<&Texture>)> {
        let primitives = self.scene.meshes[column.batches.clone()].iter().flat_map(|mesh| &mesh.primitives);
        primitives.map(|primitive| {
            let material = &self.scene.materials[primitive.material];
            let slots = material.gltf.textures().into_iter();
            (primitive, material, slots.map(|(_, slot)| &self.scene.textures[slot.index]).collect())
        })
    }

    fn add_column(&mut self, label: String, source: &Batch, lods: impl IntoIterator<Item = Mesh>) {
        let first = self.scene.batches.len();
        for (lod, content) in lods.into_iter().enumerate() {
            let mesh = first + lod;
            let extras = NodeExtras {
                variant: source.extras.variant.clone(),
                bounds: self.scene.extent(&content),
                // Beginning at no distance, the last of these is always chosen, and so has its LOD's colour.
                lods: vec![Lod { mesh, distance: 0.0 }; lod],
                ..Default::default()
            };
            let (name, instance_layout) = (source.name.clone(), source.instance_layout.clone());
            self.scene.meshes.push(content);
            self.scene.batches.push(Batch {
                name,
                kind: BatchKind::Meshes,
                extras,
                mesh,
                instances: vec![Instance::IDENTITY],
                instance_layout,
            });
        }
        let batches = first..self.scene.batches.len();
        let distances = source.extras.lods.iter().map(|lod| lod.distance).take(batches.len() - 1).collect();
        self.columns.push(Column { label, batches, distances });
    }

    fn arrange(&mut self) {
        let extent = |batch: &Batch| batch.extras.bounds.max - batch.extras.bounds.min;
        let largest = self.scene.batches.iter().map(extent).fold(Vec3::ZERO, Vec3::max);
        let mut edge = 0.0;
        for column in &self.columns {
            let batches = &mut self.scene.batches[column.batches.clone()];
            let width = 1.15 * batches.iter().map(|batch| extent(batch).x).fold(0.0, f32::max);
            for (lod, batch) in batches.iter_mut().enumerate() {
                let Bounds { min, max, center, .. } = batch.extras.bounds;
                let depth = lod as f32 * (largest.z + 2.0 * largest.y);
                let pivot = vec3(edge + 0.5 * width - center.x, 0.0, -depth - center.z);
                batch.instances[0].pivot = pivot.as_dvec3();
                batch.extras.bounds = Bounds::of_box(min + pivot, max + pivot);
            }
            edge += width;
        }
    }
}

/// The quad of a batch whose own mesh is a billboard.
pub fn billboard_primitive(scene: &Scene, batch: usize) -> Option<&Primitive> {
    let primitives = &scene.meshes[scene.batches[batch].mesh].primitives;
    primitives.iter().find(|primitive| scene.billboard_offsets(primitive).is_some())
}

/// A tree of a merged batch, moved to the origin, with no tint or yaw.
fn one_tree(merged: &Primitive, tree: usize) -> Mesh {
    let corners = |(name, Attribute { format, values }): (&String, &Attribute)| {
        let size = 4 * format.element.width();
        let values = match name.as_str() {
            "POSITION" => vec![0.0; size],
            TREE_ATTRIBUTE => [1.0, 1.0, 1.0, 0.0].repeat(4),
            _ => values[tree * size..][..size].to_vec(),
        };
        (name.clone(), Attribute { format: *format, values })
    };
    let attributes = merged.attributes.iter().map(corners).collect();
    Mesh {
        name: String::new(),
        primitives: vec![Primitive { attributes, indices: QUAD_INDICES.into(), ..*merged }],
    }
}
