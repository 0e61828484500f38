//! The static buffers of the tiles that are loaded, and how `streamed.wgsl` is fed with them.

use super::gpu_scene::GpuScene;
use super::vertices::GpuInstance;
use super::{Renderer, uniforms};
use crate::gpu::Gpu;
use bake_bundle::reader::{Batch, Error};
use bake_bundle::select::Rule;
use bake_bundle::streaming::{Event, Plant, Streamer};
use bake_bundle::tiles::{GroundVertex, TileGround};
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
    pub(super) plants: HashMap<u64, wgpu::Buffer>,
    pub(super) grounds: HashMap<u64, wgpu::Buffer>,
    /// The middle of each.
    pub(super) centers: HashMap<u64, Vec3>,
    pub(super) ground_indices: Option<wgpu::Buffer>,
}

impl Streamed {
    pub(super) fn new(gpu: &Gpu, world: &World) -> Self {
        let terrain = world.directory.as_ref().and_then(|directory| directory.grid.terrain.as_ref());
        let indices = terrain.map(|terrain| TileGround::indices(terrain.tile_squares));
        Self {
            streamer: Streamer::new(world, Default::default()),
            plants: HashMap::new(),
            grounds: HashMap::new(),
            centers: HashMap::new(),
            ground_indices: indices.map(|indices| gpu.buffer(BufferUsages::INDEX, &indices)),
        }
    }

    /// Takes over the tiles of the same bundle's last bake.
    pub(crate) fn inherit(&mut self, earlier: Self) {
        let newer = std::mem::replace(&mut self.streamer, earlier.streamer);
        self.streamer.continue_as(newer);
        (self.plants, self.grounds, self.centers) = (earlier.plants, earlier.grounds, earlier.centers);
    }

    /// What its buffers take.
    pub fn gpu_bytes(&self) -> u64 {
        self.plants
            .values()
            .chain(self.grounds.values())
            .chain(&self.ground_indices)
            .map(wgpu::Buffer::size)
            .sum()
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
        let (Streamed { streamer, plants, grounds, centers, .. }, mut errors) =
            (&mut gpu_scene.streamed, Vec::new());
        let mut take = |event| match event {
            Event::Loaded { plants: loaded, ground } => {
                let pivots = loaded.runs.iter().flat_map(|run| run.pivots.corners());
                let ends = ground.first().into_iter().chain(ground.last()).map(|vertex| vertex.position);
                let [least, most] = pivots.chain(ends).collect::<Aabb<Vec3>>().corners();
                centers.insert(loaded.id, least.midpoint(most));
                if !loaded.instances.is_empty() {
                    plants.insert(loaded.id, self.gpu.buffer(BufferUsages::VERTEX, &loaded.instances));
                }
                if !ground.is_empty() {
                    grounds.insert(loaded.id, self.gpu.buffer(BufferUsages::VERTEX, &ground));
                }
            }
            Event::Dropped { id } => _ = (plants.remove(&id), grounds.remove(&id), centers.remove(&id)),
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
