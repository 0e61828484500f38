//! A scene on the GPU.

use super::Renderer;
use super::drifts::GpuDrift;
use super::painted::GpuPaint;
use super::pipelines::Passes;
use super::streamed::{Feed, Streamed};
use super::uniforms;
use super::vertices::GpuGeometry;
use crate::Result;
use bake_bundle::extras::Keyword;
use bake_bundle::reader::{self, Batch, BatchKind, Mesh, Scene};
use bake_bundle::select::Selector;
use bake_bundle::sky::Sky;
use bake_bundle::thinning::Thinning;
use bake_bundle::wind::Wind;
use bake_bundle::{Bounds, Bundle, World};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub struct GpuScene {
    pub scene: Scene,
    /// Images that could not be loaded, and are drawn white.
    pub faults: Vec<reader::Error>,
    /// Around everything.
    pub bounds: Bounds,
    /// The height of a floor for things to stand on, where there is no terrain.
    pub(super) floor: Option<f32>,
    pub(crate) wind: Option<Wind>,
    /// The one that its baked-light impostors were rendered under.
    pub(crate) sky: Option<Sky>,
    pub streamed: Streamed,
    pub(crate) drifts: Vec<GpuDrift>,
    pub(super) selector: Selector,
    /// What a painted terrain's tiles share, and its bind group where it has none.
    pub(super) paint: (GpuPaint, wgpu::BindGroup),
    /// The same with a layer's density in place of the weights.
    pub(super) density: Option<wgpu::BindGroup>,
    pub(super) materials: Vec<wgpu::BindGroup>,
    pub(crate) meshes: Vec<GpuMesh>,
    /// For each batch, the index in [`Self::meshes`] of each LOD.
    pub(crate) lods: Vec<Vec<usize>>,
    /// By batch, the one that draws from static buffers.
    pub(super) static_meshes: BTreeMap<usize, usize>,
    /// Each batch's box, or each finest tile's, for the overlay.
    pub(super) boxes: wgpu::Buffer,
}

/// A mesh as one layer draws it. The batches that share one are drawn together.
pub(crate) struct GpuMesh {
    pub primitives: Vec<GpuPrimitive>,
    pub(super) kind: BatchKind,
    /// That of its first batch.
    pub(super) center: Vec3,
    pub(super) layer: wgpu::BindGroup,
}

pub(crate) struct GpuPrimitive {
    pub material: usize,
    /// It has no representative.
    pub pink: bool,
    pub(super) blended: bool,
    pub(super) painted: bool,
    pub(super) geometry: GpuGeometry,
    pub(super) passes: Passes,
}

impl GpuScene {
    /// The height of the ground at X and Z, as far as that is loaded.
    pub fn ground_height(&self, at: Vec2) -> f32 {
        let whole = self.scene.ground.as_ref().map(|ground| ground.surface(at.as_dvec2()).height as f32);
        whole.or_else(|| self.streamed.streamer.height(at.as_dvec2())).or(self.floor).unwrap_or(0.0)
    }
}

impl Renderer {
    /// Uploads a scene of `bundle`, to be drawn as it is. Call [`Self::prepare`] first, or all of it is pink.
    pub fn load(&mut self, bundle: &Bundle, scene: Scene) -> Result<GpuScene> {
        self.load_world(World::of_scene(bundle, scene))
    }

    /// The same for a tier that may have tiles, which [`Self::stream`] then loads.
    pub fn load_world(&mut self, world: World) -> Result<GpuScene> {
        self.shadows.forget();
        let (materials, faults) = self.load_materials(&world.bundle, &world.scene);
        let upload =
            |mesh: &Mesh| mesh.primitives.iter().map(|own| GpuGeometry::upload(&self.gpu, own)).collect();
        let (selector, geometries): (_, Vec<Vec<_>>) =
            rayon::join(|| Selector::new(&world), || world.scene.meshes.par_iter().map(upload).collect());
        let (mut meshes, lods) = self.load_meshes(&world, &selector, &geometries);
        let static_meshes = self.load_static_meshes(&world, &selector, &geometries, &mut meshes);
        let (bounds, boxes) = boxes(&world);
        let ground = world
            .scene
            .batches
            .iter()
            .zip(&selector.rules)
            .find(|(batch, _)| batch.kind == BatchKind::Ground);
        let streamed =
            ground.map(|(batch, rule)| uniforms::Streamed::new(&world, selector.morph, batch, rule));
        let layer = uniforms::Layer { streamed: streamed.unwrap_or_default(), ..Default::default() };
        let gpu_scene = GpuScene {
            density: None,
            paint: self.load_paint(
                &world.bundle,
                &world.scene,
                self.gpu.buffer(wgpu::BufferUsages::UNIFORM, &[layer]),
            ),
            bounds,
            floor: floor(&world.scene, bounds),
            boxes: self.gpu.buffer(wgpu::BufferUsages::VERTEX, &boxes),
            wind: world.bundle.index.wind,
            sky: world.bundle.index.sky,
            streamed: Streamed::new(&self.gpu, &world),
            drifts: world.drifts.values().map(|drift| self.load_drift(drift)).collect(),
            scene: world.scene,
            selector,
            faults,
            materials,
            meshes,
            lods,
            static_meshes,
        };
        self.gpu.check().map(|()| gpu_scene)
    }

    /// `geometries` is by the scene's meshes.
    fn load_meshes(
        &mut self,
        World { scene, directory, .. }: &World,
        selector: &Selector,
        geometries: &[Vec<GpuGeometry>],
    ) -> (Vec<GpuMesh>, Vec<Vec<usize>>) {
        let (mut meshes, mut known, mut layers) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        let mut lods = vec![Vec::new(); scene.batches.len()];
        // Rivers need to know where the tiles turn coarse.
        let morph = if directory.is_some() { selector.morph.into() } else { Vec2::ZERO };
        let streamed = uniforms::Streamed { morph, ..Default::default() };
        for ((batch, rule), lods) in scene.batches.iter().zip(&selector.rules).zip(&mut lods) {
            let name = &batch.extras.layer;
            let bind = || self.bind_layer(batch, Thinning::of(&rule.layer), streamed);
            let layer = &*layers.entry(name).or_insert_with(bind);
            let feed = if batch.kind == BatchKind::Ground { Feed::Terrain } else { Feed::Chosen };
            for mesh in batch.meshes() {
                lods.push(*known.entry((mesh, name, &batch.instance_layout)).or_insert_with(|| {
                    meshes.push(GpuMesh {
                        primitives: self.primitives(scene, batch, mesh, &geometries[mesh], feed),
                        kind: batch.kind,
                        center: batch.extras.bounds.center,
                        layer: layer.clone(),
                    });
                    meshes.len() - 1
                }));
            }
        }
        (meshes, lods)
    }

    /// Adds the last LOD of each model to `meshes`, and says where.
    fn load_static_meshes(
        &mut self,
        world: &World,
        selector: &Selector,
        geometries: &[Vec<GpuGeometry>],
        meshes: &mut Vec<GpuMesh>,
    ) -> BTreeMap<usize, usize> {
        let scene = &world.scene;
        let models = || {
            let models = scene.batches.iter().enumerate().filter(|&(index, _)| world.is_model(index));
            models.map(|(index, batch)| {
                let feed = if batch.kind == BatchKind::Ground { Feed::Ground } else { Feed::Plants };
                (index, batch, batch.meshes().last().unwrap_or(batch.mesh), feed)
            })
        };
        let keys = models().flat_map(|(_, batch, mesh, feed)| {
            scene.meshes[mesh]
                .primitives
                .iter()
                .map(move |primitive| (scene.pipeline_key(batch, primitive), feed))
        });
        self.pipelines.prepare_static(&self.gpu, &self.shaders, &self.setup, &Vec::from_iter(keys));
        let load = |(index, batch, mesh, feed): (usize, &Batch, usize, Feed)| {
            let rule = &selector.rules[index];
            let mut thinning = Thinning::of(&rule.layer);
            thinning
                .max_distances
                .iter_mut()
                .zip(rule.max_distances)
                .for_each(|(to, limit)| *to = limit.min(1e30));
            meshes.push(GpuMesh {
                primitives: self.primitives(scene, batch, mesh, &geometries[mesh], feed),
                kind: batch.kind,
                center: batch.extras.bounds.center,
                layer: self.bind_layer(
                    batch,
                    thinning,
                    uniforms::Streamed::new(world, selector.morph, batch, rule),
                ),
            });
            (index, meshes.len() - 1)
        };
        models().map(load).collect()
    }

    fn primitives(
        &mut self,
        scene: &Scene,
        batch: &Batch,
        mesh: usize,
        geometries: &[GpuGeometry],
        feed: Feed,
    ) -> Vec<GpuPrimitive> {
        let primitive = |(primitive, geometry): (_, &GpuGeometry)| {
            let key = scene.pipeline_key(batch, primitive);
            GpuPrimitive {
                material: primitive.material,
                pink: !self.pipelines.represents(&key),
                blended: key.keywords.has(Keyword::BLEND),
                painted: key.keywords.has(Keyword::PAINTED) && self.pipelines.represents(&key),
                geometry: geometry.clone(),
                passes: self.pipelines.passes(&self.gpu, &self.shaders, &self.setup, &key, feed),
            }
        };
        scene.meshes[mesh].primitives.iter().zip(geometries).map(primitive).collect()
    }

    fn bind_layer(&self, batch: &Batch, thinning: Thinning, streamed: uniforms::Streamed) -> wgpu::BindGroup {
        let dissolves = f32::from(batch.kind != BatchKind::Ground);
        let uniform = uniforms::Layer { thinning, streamed, dissolves, ..Default::default() };
        let buffer = self.gpu.buffer(wgpu::BufferUsages::UNIFORM, &[uniform]);
        self.gpu.bind(&self.shaders.layer, &[buffer.as_entire_binding()])
    }
}

fn floor(scene: &Scene, bounds: Bounds) -> Option<f32> {
    // Roots and boulders reach a little under the ground. Bounds reach further, for billboards that are seen from below.
    let is_rooted = |least: Vec3, most: Vec3| (-0.25 * most.y..=0.0).contains(&least.y);
    let is_planted = |batch: &Batch| {
        let extent = scene.extent(&scene.meshes[batch.mesh]);
        batch.instances.iter().all(|instance| instance.pivot.y == 0.0)
            && (batch.kind != BatchKind::Meshes || is_rooted(extent.min, extent.max))
    };
    let stands_on_zero = || is_rooted(bounds.min, bounds.max) || scene.batches.iter().all(is_planted);
    let has_terrain = scene.batches.iter().any(|batch| batch.kind == BatchKind::Ground);
    (!has_terrain).then(|| if stands_on_zero() { 0.0 } else { bounds.min.y })
}

/// The bounds of everything, and the boxes of the overlay.
fn boxes(world: &World) -> (Bounds, Vec<[Vec3; 2]>) {
    let Some(directory) = &world.directory else {
        let drawn = world.scene.batches.iter().enumerate().filter(|&(index, _)| !world.is_model(index));
        let boxes: Vec<_> =
            drawn.map(|(_, batch)| [batch.extras.bounds.min, batch.extras.bounds.max]).collect();
        return (Bounds::around(boxes.iter().flatten().copied()), boxes);
    };
    let [min, max] = directory.bounds.map(Vec3::from);
    let finest =
        directory.tiles.iter().filter(|entry| entry.level == 0).map(|entry| directory.grid.rect(entry.id()));
    let corner = |at: glam::DVec2, height: f32| Vec3::new(at.x as f32, height, at.y as f32);
    (
        Bounds::of_box(min, max),
        finest.map(|rect| [corner(rect.min, min.y), corner(rect.max, max.y)]).collect(),
    )
}
