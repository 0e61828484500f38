//! Bloom: what glows is drawn again, with its emission alone, and blurred.

use crate::render::Renderer;
use crate::render::descriptor::LIGHT_FORMAT;
use crate::render::gpu_scene::GpuScene;
use crate::render::passes::{CAMERA, Seen, ViewBuffers};
use crate::render::pipelines::Pass;
use crate::render::screen::{cleared, cleared_depth, filter, picture};
use crate::render::select::Draw;
use crate::render::shaders::{FRAME, SHADOWS};
use crate::render::shadows::Cascades;
use crate::render::uniforms::Frame;
use crate::view::View;
use bake_bundle::extras::Keyword;
use wgpu::{CommandEncoder, LoadOp, RenderPipeline, StoreOp, TextureView};

/// The fewest rows of the smallest picture, so that a glow is as wide on any screen.
const ROWS: u32 = 16;

pub struct Bloom {
    buffers: ViewBuffers,
    shrink: RenderPipeline,
    spread: RenderPipeline,
}

impl Bloom {
    pub fn new(Renderer { gpu, shaders, .. }: &Renderer) -> Self {
        let over =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..LIGHT_FORMAT.into() };
        Self {
            buffers: ViewBuffers::new(gpu, shaders),
            shrink: filter(gpu, shaders, "bloom_shrink_fragment", LIGHT_FORMAT.into()),
            spread: filter(gpu, shaders, "bloom_spread_fragment", over),
        }
    }

    /// Runs no pass if nothing in sight glows.
    pub fn draw<'a>(
        &self,
        renderer: &'a Renderer,
        encoder: &mut CommandEncoder,
        gpu_scene: &GpuScene,
        view: &View,
        seen: &Seen,
    ) -> Option<&'a TextureView> {
        let glowing = Vec::from_iter(seen.draws.iter().filter(|draw| glows(gpu_scene, draw)).cloned());
        let drifts = Vec::from_iter(seen.drifts.iter().filter(|drift| drift.glows()));
        if glowing.is_empty() && drifts.is_empty() {
            return None;
        }
        let Renderer { gpu, targets, .. } = renderer;
        let halved = |times: u32| picture(gpu, LIGHT_FORMAT, targets.size.map(|side| (side >> times).max(1)));
        let pictures =
            targets.bloom.get_or_init(|| (0..=(targets.size[1] / ROWS).max(2).ilog2()).map(halved).collect());

        let frame = Frame::new(gpu_scene, view, &Cascades::default(), targets.size).for_emission();
        gpu.queue.write_buffer(&self.buffers.uniform, 0, bytemuck::bytes_of(&frame));
        let mut depth = cleared_depth(&targets.depth, StoreOp::Discard);
        depth.depth_ops.iter_mut().for_each(|ops| ops.load = LoadOp::Load);
        let mut pass =
            renderer.begin(encoder, "bloom", CAMERA, Some(targets.color(&pictures[0])), Some(depth));
        pass.set_bind_group(FRAME, &self.buffers.group, &[]);
        pass.set_bind_group(SHADOWS, &renderer.shadows.group, &[]);
        renderer.record(&mut pass, CAMERA, gpu_scene, Pass::Color, &glowing);
        drifts.iter().for_each(|drift| drift.record(&mut pass));
        drop(pass);

        for pair in pictures.windows(2) {
            renderer.filter(encoder, "bloom", &self.shrink, &[&pair[0]], cleared(&pair[1]));
        }
        for pair in pictures[1..].windows(2).rev() {
            let mut larger = cleared(&pair[0]);
            larger.ops.load = LoadOp::Load;
            renderer.filter(encoder, "bloom", &self.spread, &[&pair[1]], larger);
        }
        Some(&pictures[1])
    }
}

/// A picture with baked light is stored as emission, but is none.
fn glows(gpu_scene: &GpuScene, draw: &Draw) -> bool {
    let material =
        &gpu_scene.scene.materials[gpu_scene.meshes[draw.mesh].primitives[draw.primitive].material];
    material.gltf.emissive_factor != [0.0; 3] && !material.extras.keywords.has(Keyword::BAKED_LIGHT)
}
