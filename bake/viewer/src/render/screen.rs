//! The textures that a frame is drawn into, and what is drawn there besides the bundle.

use super::Setup;
use super::descriptor::{DEPTH_FORMAT, LIGHT_FORMAT, PipelineDescriptor, depth_state};
use super::shaders::Shaders;
use crate::gpu::{Gpu, Size, texture_descriptor};
use std::cell::OnceCell;
use wgpu::{
    CompareFunction, LoadOp, Operations, RenderPipeline, StoreOp, TextureFormat, TextureUsages, TextureView,
};

pub struct Targets {
    pub size: Size,
    pub depth: TextureView,
    /// Linear light, one sample a pixel.
    pub light: TextureView,
    multisampled: Option<TextureView>,
    /// The rest are made for the first frame that needs them. Emission, and then each half as large as the last.
    pub bloom: OnceCell<Vec<TextureView>>,
    pub shafts: OnceCell<TextureView>,
    /// What FXAA reads.
    pub encoded: OnceCell<TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: Size, samples: u32) -> Self {
        Self {
            size,
            depth: target(gpu, DEPTH_FORMAT, size, samples, TextureUsages::TEXTURE_BINDING),
            light: target(
                gpu,
                LIGHT_FORMAT,
                size,
                1,
                TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            ),
            multisampled: (samples > 1)
                .then(|| target(gpu, LIGHT_FORMAT, size, samples, TextureUsages::empty())),
            bloom: OnceCell::new(),
            shafts: OnceCell::new(),
            encoded: OnceCell::new(),
        }
    }

    /// Where the scene is drawn, to end up in `resolved`.
    pub fn color<'a>(&'a self, resolved: &'a TextureView) -> wgpu::RenderPassColorAttachment<'a> {
        let Some(multisampled) = &self.multisampled else { return cleared(resolved) };
        let mut attachment = cleared(multisampled);
        (attachment.resolve_target, attachment.ops.store) = (Some(resolved), StoreOp::Discard);
        attachment
    }
}

fn target(
    gpu: &Gpu,
    format: TextureFormat,
    size: Size,
    sample_count: u32,
    usage: TextureUsages,
) -> TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | usage;
    let descriptor = wgpu::TextureDescriptor { sample_count, ..texture_descriptor(format, size, usage) };
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}

/// A picture that one pass draws and another reads.
pub fn picture(gpu: &Gpu, format: TextureFormat, size: Size) -> TextureView {
    target(gpu, format, size, 1, TextureUsages::TEXTURE_BINDING)
}

/// Depths that start at the far plane.
pub fn cleared_depth(view: &TextureView, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(Operations { load: LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

/// An attachment that starts transparent.
pub fn cleared(view: &TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store: StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// A pipeline that makes one picture out of others.
pub fn filter(gpu: &Gpu, shaders: &Shaders, fragment: &str, color: wgpu::ColorTargetState) -> RenderPipeline {
    let groups = [Some(&shaders.frame), Some(&shaders.display)];
    let descriptor = PipelineDescriptor::new(&shaders.display_module, &groups, "display_vertex");
    PipelineDescriptor { fragment: Some(fragment), color: Some(color), ..descriptor }.build(gpu)
}

/// The pipelines that no bundle has a say in.
pub struct BuiltinPipelines {
    pub sky: RenderPipeline,
    pub bounds: RenderPipeline,
    pub display: RenderPipeline,
}

impl BuiltinPipelines {
    pub fn new(gpu: &Gpu, shaders: &Shaders, setup: &Setup) -> Self {
        let groups = [Some(&shaders.frame), None, None, Some(&shaders.shadows)];
        let in_scene = |vertex, fragment| PipelineDescriptor {
            fragment: Some(fragment),
            depth: Some(depth_state(CompareFunction::GreaterEqual, false)),
            color: Some(LIGHT_FORMAT.into()),
            samples: setup.samples,
            ..PipelineDescriptor::new(&shaders.scene_module, &groups, vertex)
        };
        let boxes = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<[glam::Vec3; 2]>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        })];
        let lines =
            wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() };
        Self {
            sky: in_scene("sky_vertex", "sky_fragment").build(gpu),
            bounds: PipelineDescriptor {
                buffers: &boxes,
                primitive: lines,
                ..in_scene("bounds_vertex", "bounds_fragment")
            }
            .build(gpu),
            display: filter(gpu, shaders, "display_fragment", setup.format.into()),
        }
    }
}
