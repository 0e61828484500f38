//! What `painted.wgsl` is given of a terrain's grounds.

use super::textures::{ImageKey, upload_layers};
use super::{GpuScene, Renderer};
use crate::chart::{Density, marker};
use bake_bundle::Bundle;
use bake_bundle::gltf::Wrap;
use bake_bundle::paint::{Slots, StrokeTable, WeightMap};
use bake_bundle::reader::{Material, Scene};
use bake_bundle::tiles::{Grid, Rect, TileId};
use glam::{DVec2, Vec4, uvec2};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, TextureFormat};

/// The part of a painted terrain's bind groups that all of its tiles share.
pub struct GpuPaint {
    layer: wgpu::Buffer,
    uniform: wgpu::Buffer,
    /// Colours, normals and strokes.
    pictures: [wgpu::TextureView; 3],
    /// Repeating and clamped.
    samplers: [wgpu::Sampler; 2],
}

/// The arrays of a painted material: colours, normals and weights.
pub fn arrays(bundle: &Bundle, scene: &Scene, material: &Material) -> [Option<ImageKey>; 3] {
    [Slots::Colors, Slots::Normals, Slots::Weights].map(|slots| {
        let uris = slots.of(&material.gltf).into_iter().map(|slot| scene.textures[slot.index].uri.as_str());
        ImageKey::array(bundle, uris, slots == Slots::Colors)
    })
}

impl Renderer {
    /// Also gives the bind group of a terrain without tiles. `layer` is the ground's uniform.
    pub(super) fn load_paint(
        &self,
        bundle: &Bundle,
        scene: &Scene,
        layer: wgpu::Buffer,
    ) -> (GpuPaint, wgpu::BindGroup) {
        let (keys, paint) =
            scene.paint().map(|(own, paint)| (arrays(bundle, scene, own), paint.clone())).unwrap_or_default();
        let [colors, normals, weights] = keys.map(|key| self.textures.array(key.as_ref()));
        let mut table = StrokeTable::new(&paint.strokes);
        table.texels.resize(table.texels.len().max(StrokeTable::WIDTH), [0.0; 4]);
        let size = [StrokeTable::WIDTH, table.texels.len() / StrokeTable::WIDTH, 1].map(|side| side as u32);
        let strokes = upload_layers(&self.gpu, TextureFormat::Rgba32Float, size, &table.texels, false);
        let shared = GpuPaint {
            layer,
            uniform: self.gpu.buffer(BufferUsages::UNIFORM, &[paint.uniform(&table, marker)]),
            pictures: [colors.clone(), normals.clone(), strokes],
            samplers: [Wrap::Repeat, Wrap::Clamp].map(|wrap| self.sampler([wrap; 2], false, false)),
        };
        let whole =
            self.bind_over(&shared, weights, Rect::centered(DVec2::ZERO, 0.5 * paint.size.as_dvec2()));
        (shared, whole)
    }

    /// What [`crate::Show::Density`] lays on the terrain from now on.
    pub(crate) fn lay_density(&self, gpu_scene: &mut GpuScene, Density { plot, colors, .. }: &Density) {
        let colors =
            upload_layers(&self.gpu, TextureFormat::Rgba8UnormSrgb, plot.size.extend(1).into(), colors, true);
        gpu_scene.density = Some(self.bind_over(&gpu_scene.paint.0, &colors, plot.rect));
    }

    fn bind_over(&self, shared: &GpuPaint, map: &wgpu::TextureView, rect: Rect) -> wgpu::BindGroup {
        let samples = uvec2(map.texture().width(), map.texture().height());
        self.bind_paint(shared, map, [WeightMap::placement(rect, samples, 0, samples); 2])
    }

    /// The bind group of one tile's ground, and its weights.
    pub(super) fn bind_tile_paint(
        &self,
        shared: &GpuPaint,
        grid: &Grid,
        (tile, texels): (TileId, Vec<[u8; 4]>),
    ) -> Option<TilePaint> {
        let layout = grid.terrain.as_ref()?.weights?;
        let weights =
            upload_layers(&self.gpu, TextureFormat::Rgba8Unorm, layout.texture_size(), &texels, true);
        let placements = layout.placements(grid.rect(tile));
        Some(TilePaint { group: self.bind_paint(shared, &weights, placements), weights, placements })
    }

    pub(super) fn bind_paint(
        &self,
        shared: &GpuPaint,
        weights: &wgpu::TextureView,
        placements: [Vec4; 2],
    ) -> wgpu::BindGroup {
        let GpuPaint { layer, uniform, pictures: [colors, normals, strokes], samplers: [repeat, clamp] } =
            shared;
        let placements = self.gpu.buffer(BufferUsages::UNIFORM, &placements);
        let buffers = [layer, uniform, &placements].map(wgpu::Buffer::as_entire_binding);
        let textures = [colors, normals, weights, strokes].map(TextureView);
        self.gpu
            .bind(&self.shaders.painted, &[&buffers[..], &textures, &[repeat, clamp].map(Sampler)].concat())
    }
}

/// One tile's weights. They outlast a new bake, whose grounds they are then bound with.
pub struct TilePaint {
    pub group: wgpu::BindGroup,
    pub weights: wgpu::TextureView,
    pub placements: [Vec4; 2],
}
