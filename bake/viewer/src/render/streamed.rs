//! The static buffers of the tiles that are loaded, and how `streamed.wgsl` is fed with them.

use super::gpu_scene::GpuScene;
use super::painted::TilePaint;
use super::vertices::GpuInstance;
use super::{Renderer, uniforms};
use crate::gpu::Gpu;
use bake_bundle::reader::{Batch, Error};
use bake_bundle::select::Rule;
use bake_bundle::streaming::{Event, GroundUpload, Plant, Streamer};
use bake_bundle::tiles::{Grid, GroundVertex, TileGround};
use bake_bundle::{Aabb, World};
use glam::{Vec2, Vec3};
use std::collections::HashMap;
use wgpu::VertexFormat::{Float16x2, Float16x4, Float32, Float32x3, Snorm8x4, Snorm16x4, Uint32, Unorm8x4};
use wgpu::{BufferUsages, VertexAttribute, VertexBufferLayout, VertexFormat, VertexStepMode};

/// Where a draw's vertices and instances come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feed {
    /// A mesh, and the instances that the CPU chose for this pass.
    Chosen,
    /// The same for terrain without tiles, which never fades.
    Terrain,
    /// A mesh, and a static buffer of plants.
    Plants,
    /// A tile's ground.
    Ground,
}

const fn at(shader_location: u32, format: VertexFormat, offset: u64) -> VertexAttribute {
    VertexAttribute { format, offset, shader_location }
}

/// As an `Instance`: `lod` ends in the rank and level, and `share` in the rise.
const PLANT: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Plant>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &[
        at(6, Float32x3, 0),
        at(7, Uint32, 12),
        at(8, Snorm16x4, 16),
        at(9, Float16x4, 24),
        at(10, Unorm8x4, 12),
        at(11, Float16x2, 28),
    ],
};

/// As a `Vertex`: `tangent` is both normals, `uv1` the next height, and `wind_weights` the next colour.
const GROUND: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<GroundVertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &[
        at(0, Float32x3, 0),
        at(1, Float32, 0),
        at(2, Snorm8x4, 16),
        at(3, Float32, 0),
        at(4, Float32, 12),
        at(5, Unorm8x4, 20),
        at(13, Unorm8x4, 24),
    ],
};

impl Feed {
    /// Those of vertices and of instances. `mesh` is how the mesh has its own.
    pub fn layouts(self, mesh: VertexBufferLayout<'_>) -> [VertexBufferLayout<'_>; 2] {
        match self {
            Self::Chosen | Self::Terrain => [mesh, GpuInstance::LAYOUT],
            Self::Plants => [mesh, PLANT],
            Self::Ground => [GROUND, GpuInstance::LAYOUT],
        }
    }

    /// The shader's `override`s.
    pub fn switches(self) -> [(&'static str, bool); 2] {
        [("STATIC_PLANTS", self == Self::Plants), ("TILE_GROUND", self == Self::Ground)]
    }
}

/// It outlasts a new bake of its bundle.
pub struct Streamed {
    pub streamer: Streamer,
    /// By [`bake_bundle::streaming::Plants::id`].
    pub(super) loaded: HashMap<u64, Loaded>,
    pub(super) ground_indices: Option<wgpu::Buffer>,
    grid: Option<Grid>,
    /// Whether the tiles' weights are still bound with an earlier bake's grounds.
    is_inherited: bool,
}

/// A tile, or a patch of cover.
pub(super) struct Loaded {
    pub center: Vec3,
    pub plants: Option<wgpu::Buffer>,
    pub ground: Option<wgpu::Buffer>,
    pub paint: Option<TilePaint>,
}

impl Streamed {
    pub(super) fn new(gpu: &Gpu, world: &World) -> Self {
        let grid = world.directory.as_ref().map(|directory| directory.grid.clone());
        let terrain = grid.as_ref().and_then(|grid| grid.terrain.as_ref());
        let indices = terrain.map(|terrain| TileGround::indices(terrain.tile_squares));
        Self {
            streamer: Streamer::new(world, Default::default()),
            loaded: HashMap::new(),
            ground_indices: indices.map(|indices| gpu.buffer(BufferUsages::INDEX, &indices)),
            grid,
            is_inherited: false,
        }
    }

    /// Takes over the tiles of the same bundle's last bake.
    pub(crate) fn inherit(&mut self, earlier: Self) {
        let newer = std::mem::replace(&mut self.streamer, earlier.streamer);
        self.streamer.continue_as(newer);
        (self.loaded, self.is_inherited) = (earlier.loaded, true);
    }

    /// What its buffers and weights take.
    pub fn gpu_bytes(&self) -> u64 {
        let buffers = self.loaded.values().flat_map(|loaded| loaded.plants.iter().chain(&loaded.ground));
        let layout = self.grid.as_ref().and_then(|grid| grid.terrain.as_ref()?.weights);
        let painted = self.loaded.values().filter(|loaded| loaded.paint.is_some()).count() as u64;
        buffers.chain(&self.ground_indices).map(wgpu::Buffer::size).sum::<u64>()
            + layout.map_or(0, |layout| painted * layout.gpu_bytes())
    }
}

impl uniforms::Streamed {
    pub fn new(world: &World, morph: [f32; 2], batch: &Batch, rule: &Rule) -> Self {
        let terrain = world.directory.as_ref().and_then(|directory| directory.grid.terrain.as_ref());
        Self {
            morph: morph.into(),
            uv_origin: terrain.map_or(Vec2::ZERO, |terrain| -0.5 * terrain.size),
            uv_size: terrain.map_or(Vec2::ONE, |terrain| terrain.uv_size),
            horizon: rule.model.horizon.unwrap_or(1e30),
            last_distance: batch.extras.lods.last().map_or(0.0, |lod| lod.distance),
            last_lod: batch.extras.lods.len() as u32,
            ..Self::default()
        }
    }
}

impl Renderer {
    /// Loads and drops tiles for a camera at `eye`, and returns the errors of those that failed. Only if it `waits`
    /// does it take long, and then all that the camera needs is there.
    pub fn stream(&mut self, gpu_scene: &mut GpuScene, eye: Vec3, waits: bool) -> Vec<Error> {
        let (Streamed { streamer, loaded, grid, is_inherited, .. }, mut errors) =
            (&mut gpu_scene.streamed, Vec::new());
        let shared = &gpu_scene.paint.0;
        if std::mem::take(is_inherited) {
            for paint in loaded.values_mut().filter_map(|loaded| loaded.paint.as_mut()) {
                paint.group = self.bind_paint(shared, &paint.weights, paint.placements);
            }
        }
        let upload = |bytes: &[u8]| (!bytes.is_empty()).then(|| self.gpu.buffer(BufferUsages::VERTEX, bytes));
        let mut take = |event| match event {
            Event::Loaded { plants, ground: GroundUpload { vertices, weights } } => {
                let pivots = plants.runs.iter().flat_map(|run| run.pivots.corners());
                let ends = vertices.first().into_iter().chain(vertices.last()).map(|vertex| vertex.position);
                let [least, most] = pivots.chain(ends).collect::<Aabb<Vec3>>().corners();
                let new = Loaded {
                    center: least.midpoint(most),
                    plants: upload(bytemuck::cast_slice(&plants.instances)),
                    ground: upload(bytemuck::cast_slice(&vertices)),
                    paint: weights.and_then(|weights| self.bind_tile_paint(shared, grid.as_ref()?, weights)),
                };
                loaded.insert(plants.id, new);
            }
            Event::Dropped { id } => _ = loaded.remove(&id),
            Event::Failed { error, .. } => errors.push(error),
        };
        let outline = |streamer: &Streamer| {
            Vec::from_iter(streamer.drawn().iter().map(|drawn| (drawn.tile.plants.id, drawn.quarters)))
        };
        let before = outline(streamer);
        match waits {
            true => streamer.settle(eye, take),
            false => streamer.update(eye).into_iter().for_each(&mut take),
        }
        if outline(streamer) != before {
            self.shadows.forget();
        }
        errors
    }
}
