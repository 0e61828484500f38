//! A scene on the GPU.

use super::Renderer;
use super::pipelines::Passes;
use super::uniforms;
use super::vertices::GpuGeometry;
use crate::Result;
use bake_bundle::extras::Keyword;
use bake_bundle::index::Layer;
use bake_bundle::reader::{self, Batch, BatchKind, Mesh, Scene};
use bake_bundle::thinning::Thinning;
use bake_bundle::wind::{Wind, WindClass};
use bake_bundle::{Bounds, Bundle};
use glam::Vec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

pub struct GpuScene {
    pub scene: Scene,
    /// Images that could not be loaded, and are drawn white.
    pub faults: Vec<reader::Error>,
    /// Around every batch.
    pub bounds: Bounds,
    pub(crate) wind: Option<Wind>,
    pub(super) layers: BTreeMap<String, Layer>,
    pub(super) materials: Vec<wgpu::BindGroup>,
    pub(crate) meshes: Vec<GpuMesh>,
    /// For each batch, the index in [`Self::meshes`] of each LOD.
    pub(crate) lods: Vec<Vec<usize>>,
    /// Each batch's box, for the overlay.
    pub(super) boxes: wgpu::Buffer,
}

/// A mesh as one layer draws it. The batches that share one are drawn together.
pub(crate) struct GpuMesh {
    pub primitives: Vec<GpuPrimitive>,
    /// How far from its pivot an instance of scale 1 reaches, without wind.
    pub(super) radius: f32,
    /// The furthest that wind weights let it move, at that scale.
    pub(super) bend: f32,
    /// Meshes likely to hide others come first.
    pub(super) order: usize,
    /// Where it is, for sorting what is translucent.
    pub(super) center: Vec3,
    pub(super) layer: wgpu::BindGroup,
}

pub(crate) struct GpuPrimitive {
    pub material: usize,
    /// It has no representative.
    pub pink: bool,
    pub(super) blended: bool,
    pub(super) geometry: GpuGeometry,
    pub(super) passes: Passes,
}

impl GpuScene {
    /// The furthest that any wind takes a vertex without weights.
    pub(super) fn sway(&self) -> f32 {
        let reach = self.wind.map(|wind| wind.reach(WindClass::Foliage, f32::INFINITY)).unwrap_or_default();
        reach.sideways + reach.down
    }

    /// The height of a floor for things to stand on, where there is no terrain.
    pub(super) fn floor(&self) -> Option<f32> {
        let Bounds { min, max, .. } = self.bounds;
        // Roots and boulders reach a little under the ground.
        let stands_on_zero = (-0.25 * max.y..=0.0).contains(&min.y);
        let has_terrain = self.scene.batches.iter().any(|batch| batch.kind == BatchKind::Ground);
        (!has_terrain).then_some(if stands_on_zero { 0.0 } else { min.y })
    }
}

fn bend(scene: &Scene, mesh: &Mesh, wind: Wind) -> f32 {
    let weighted = mesh
        .primitives
        .iter()
        .filter_map(|own| Some((0..own.positions().len()).map(scene.wind_weights(own)?)));
    let reaches = weighted.flatten().map(|(weights, height)| wind.bend_reach(weights, height));
    reaches.map(|reach| reach.sideways + reach.down).fold(0.0, f32::max)
}

impl Renderer {
    /// Uploads a scene of `bundle`. Call [`Self::prepare`] first, or all of it is pink.
    pub fn load(&mut self, bundle: &Bundle, scene: Scene) -> Result<GpuScene> {
        self.shadows.forget();
        let (materials, faults) = self.load_materials(bundle, &scene);
        let (meshes, lods) = self.load_meshes(bundle, &scene);
        let boxes: Vec<_> =
            scene.batches.iter().map(|batch| [batch.extras.bounds.min, batch.extras.bounds.max]).collect();
        let gpu_scene = GpuScene {
            bounds: Bounds::around(boxes.iter().flatten().copied()),
            boxes: self.gpu.buffer(wgpu::BufferUsages::VERTEX, &boxes),
            wind: bundle.index.wind,
            layers: bundle.index.layers.clone(),
            scene,
            faults,
            materials,
            meshes,
            lods,
        };
        self.gpu.check().map(|()| gpu_scene)
    }

    fn load_meshes(&mut self, bundle: &Bundle, scene: &Scene) -> (Vec<GpuMesh>, Vec<Vec<usize>>) {
        let upload = |mesh: &Mesh| {
            let geometries =
                mesh.primitives.iter().map(|primitive| GpuGeometry::upload(&self.gpu, primitive));
            (
                geometries.collect::<Vec<_>>(),
                scene.extent(mesh),
                bundle.index.wind.map_or(0.0, |wind| bend(scene, mesh, wind)),
            )
        };
        let uploaded: Vec<_> = scene.meshes.par_iter().map(upload).collect();
        let (mut meshes, mut known, mut layers) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        let mut lods = vec![Vec::new(); scene.batches.len()];
        for (batch, lods) in scene.batches.iter().zip(&mut lods) {
            let name = &batch.extras.layer;
            let layer = &*layers
                .entry(name)
                .or_insert_with(|| self.bind_layer(bundle.index.layers.get(name), batch.kind));
            for (lod, mesh) in batch.meshes().enumerate() {
                lods.push(*known.entry((mesh, name, &batch.instance_layout)).or_insert_with(|| {
                    let is_backdrop = batch.kind != BatchKind::Meshes;
                    let reach = uploaded[mesh].1.max.max(-uploaded[mesh].1.min);
                    meshes.push(GpuMesh {
                        primitives: self.primitives(scene, batch, mesh, &uploaded[mesh].0),
                        radius: reach.length(),
                        bend: uploaded[mesh].2,
                        order: if is_backdrop { usize::MAX } else { lod },
                        center: batch.extras.bounds.center,
                        layer: layer.clone(),
                    });
                    meshes.len() - 1
                }));
            }
        }
        (meshes, lods)
    }

    fn primitives(
        &mut self,
        scene: &Scene,
        batch: &Batch,
        mesh: usize,
        geometries: &[GpuGeometry],
    ) -> Vec<GpuPrimitive> {
        let primitive = |(primitive, geometry): (_, &GpuGeometry)| {
            let key = scene.pipeline_key(batch, primitive);
            GpuPrimitive {
                material: primitive.material,
                pink: !self.pipelines.represents(&key),
                blended: key.keywords.has(Keyword::BLEND),
                geometry: geometry.clone(),
                passes: self.pipelines.passes(&self.gpu, &self.shaders, &self.setup, &key),
            }
        };
        scene.meshes[mesh].primitives.iter().zip(geometries).map(primitive).collect()
    }

    fn bind_layer(&self, layer: Option<&Layer>, kind: BatchKind) -> wgpu::BindGroup {
        let thinning = Thinning::of(layer.unwrap_or(&Layer::default()));
        let dissolves = f32::from(kind != BatchKind::Ground);
        let uniform = uniforms::Layer { thinning, dissolves, ..Default::default() };
        let buffer = self.gpu.buffer(wgpu::BufferUsages::UNIFORM, &[uniform]);
        self.gpu.bind(&self.shaders.layer, &[buffer.as_entire_binding()])
    }
}
