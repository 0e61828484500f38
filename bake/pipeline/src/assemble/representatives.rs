//! `materials.gltf`: one real material, on a tiny mesh, for each pipeline that the bundle needs.

use super::Assembly;
use crate::GENERATOR;
use crate::manifest::TierSettings;
use bake_build::Result;
use bake_build::staging::MadeFrom;
use bake_bundle::accessor::{AttributeLayout, Format};
use bake_bundle::extras::{self, Keyword, Keywords, MaterialExtras, NodeExtras};
use bake_bundle::gltf::{self, Component, Mode};
use bake_bundle::stream::{Encoding, Geometry, Stream, Streams, layout};
use bake_bundle::wind::WEIGHTS_ATTRIBUTE;
use bake_bundle::writer::{Buffers, Writer};
use bake_bundle::{Bounds, PipelineKey};
use bake_plant::library::Library;
use bake_plant::materials::BakedMaterial;
use bake_plant::mesh::Draw;
use glam::Vec3;
use std::collections::BTreeMap;

/// A material for each pipeline.
#[derive(Default)]
pub struct Representatives(BTreeMap<PipelineKey, usize>);

impl Representatives {
    pub fn add(&mut self, library: &Library, lods: &[Vec<Draw>], instances: &Streams) {
        for draw in lods.iter().flatten() {
            for material in draw.materials() {
                let pipeline = PipelineKey {
                    keywords: library.materials.all[material].extras.keywords.clone(),
                    mode: draw.geometry.mode,
                    vertices: layout(&draw.geometry.attributes),
                    instances: layout(instances),
                };
                self.0.entry(pipeline).or_insert(material);
            }
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn write(&self, assembly: &Assembly, path: &str) -> Result<()> {
        let encoding = assembly.manifest.output.geometry;
        let drift = (!assembly.manifest.drift.is_empty()).then(of_drifts);
        let all =
            self.0.iter().map(|(pipeline, &material)| (pipeline, &assembly.library.materials.all[material]));
        let all = Vec::from_iter(all.chain(drift.as_ref().map(|(pipeline, material)| (pipeline, material))));
        let samples: Vec<_> = all.iter().map(|(pipeline, _)| sample(pipeline, encoding)).collect();
        let mut buffers = Buffers::default();
        let streams =
            samples.iter().flat_map(|(geometry, instances)| geometry.streams().chain(instances.values()));
        assembly.write_buffer(&mut buffers, streams, &MadeFrom::new())?;

        // Every tier loads this file, so it has the smallest pictures that any has.
        let max_texture =
            assembly.manifest.tier.values().map(TierSettings::max_texture).min().unwrap_or(u32::MAX);
        let mut writer = Writer::new(&buffers);
        for ((pipeline, material), (geometry, instances)) in all.iter().zip(&samples) {
            let index = material.write(&mut writer, max_texture);
            let primitives = vec![writer.primitive(geometry, index, &[])];
            let mesh = Some(writer.mesh(gltf::Mesh { primitives, ..Default::default() }));
            let keywords: Vec<_> = pipeline.keywords.0.iter().map(|keyword| &*keyword.0).collect();
            let name = Some(if keywords.is_empty() { "OPAQUE".into() } else { keywords.join("+") });
            let bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE, center: Vec3::ZERO, radius: 1.0 };
            let ours = NodeExtras {
                layer: "materials".into(),
                variant: material.name.clone(),
                bounds,
                ..Default::default()
            };
            let extras = Some(extras::merge(None, &ours));
            writer.node(gltf::Node { name, mesh, extras, ..Default::default() }, instances);
        }
        assembly.write_gltf(path, &writer.finish(GENERATOR), MadeFrom::new()).map(drop)
    }
}

/// All drifts share one pipeline. Their quads are made by the vertex shader.
fn of_drifts() -> (PipelineKey, BakedMaterial) {
    let keywords = Keywords([Keyword::BLEND, Keyword::DOUBLE_SIDED, Keyword::DRIFT].into());
    let material = BakedMaterial {
        name: "drift".into(),
        gltf: gltf::Material { alpha_mode: gltf::AlphaMode::Blend, double_sided: true, ..Default::default() },
        textures: Vec::new(),
        extras: MaterialExtras { keywords: keywords.clone(), ..Default::default() },
    };
    let vertices = layout(&[("POSITION".into(), Stream::floats(Encoding::Plain, &[0.0; 3], 3))].into());
    (PipelineKey { keywords, mode: Mode::Triangles, vertices, instances: AttributeLayout::new() }, material)
}

/// Three vertices, and one instance if the real batches have any.
fn sample(key: &PipelineKey, encoding: Encoding) -> (Geometry, Streams) {
    let streams = |layout: &AttributeLayout, count| {
        layout
            .iter()
            .map(|(name, format)| (name.clone(), sample_stream(encoding, name, *format, count)))
            .collect()
    };
    let indices: &[u32] = if key.mode == Mode::Lines { &[0, 1, 1, 2] } else { &[0, 1, 2] };
    let indices = Stream::indices(encoding, indices, 3, key.mode);
    (Geometry { mode: key.mode, attributes: streams(&key.vertices, 3), indices }, streams(&key.instances, 1))
}

fn sample_stream(encoding: Encoding, name: &str, format: Format, count: usize) -> Stream {
    const CORNERS: [[f32; 4]; 3] = [[0.0; 4], [0.01, 0.0, 0.0, 0.0], [0.0, 0.01, 0.0, 0.0]];
    let value = |vertex: usize| match name.split('_').next() {
        Some("POSITION" | "TEXCOORD" | "TRANSLATION") => CORNERS[vertex],
        // Unlike white, or it would share the colours' buffer, and so have another layout than real meshes.
        _ if name == WEIGHTS_ATTRIBUTE => [0.0; 4],
        Some("NORMAL") => [0.0, 0.0, 1.0, 0.0],
        Some("TANGENT") => [1.0, 0.0, 0.0, 1.0],
        Some("ROTATION") => [0.0, 0.0, 0.0, 1.0],
        _ => [1.0; 4],
    };
    let width = format.element.width();
    let values: Vec<_> = (0..count).flat_map(|vertex| value(vertex).into_iter().take(width)).collect();
    match format.component {
        Component::I8 => Stream::directions(encoding, &values, width),
        Component::I16 => Stream::rotations(encoding, values.as_chunks().0, 16),
        Component::U8 | Component::U16 => Stream::unorm(encoding, &values, width, format.component),
        Component::F32 | Component::U32 => Stream::floats(encoding, &values, width),
    }
}
