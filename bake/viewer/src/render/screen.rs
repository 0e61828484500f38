//! The textures that a frame is drawn into, and what is drawn there besides the bundle.

use super::Setup;
use super::descriptor::{DEPTH_FORMAT, LIGHT_FORMAT, PipelineDescriptor, depth_state};
use super::shaders::Shaders;
use crate::gpu::{Gpu, Size, texture_descriptor};
use wgpu::{CompareFunction, LoadOp, Operations, RenderPipeline, StoreOp, TextureUsages, TextureView};

pub struct Targets {
    pub size: Size,
    pub depth: TextureView,
    /// Linear light, one sample a pixel.
    pub light: TextureView,
    multisampled: Option<TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: Size, samples: u32) -> Self {
        let target = |format, sample_count, usage| {
            let usage = TextureUsages::RENDER_ATTACHMENT | usage;
            let descriptor =
                wgpu::TextureDescriptor { sample_count, ..texture_descriptor(format, size, usage) };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            size,
            depth: target(DEPTH_FORMAT, samples, TextureUsages::empty()),
            light: target(LIGHT_FORMAT, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC),
            multisampled: (samples > 1).then(|| target(LIGHT_FORMAT, samples, TextureUsages::empty())),
        }
    }

    pub fn color(&self) -> wgpu::RenderPassColorAttachment<'_> {
        let Some(multisampled) = &self.multisampled else { return cleared(&self.light) };
        let mut attachment = cleared(multisampled);
        (attachment.resolve_target, attachment.ops.store) = (Some(&self.light), StoreOp::Discard);
        attachment
    }
}

/// An attachment that starts transparent.
pub fn cleared(view: &TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store: StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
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
        let display_groups = [Some(&shaders.frame), Some(&shaders.display)];
        let display = PipelineDescriptor {
            fragment: Some("display_fragment"),
            color: Some(setup.format.into()),
            ..PipelineDescriptor::new(&shaders.display_module, &display_groups, "display_vertex")
        };
        Self {
            sky: in_scene("sky_vertex", "sky_fragment").build(gpu),
            bounds: PipelineDescriptor {
                buffers: &boxes,
                primitive: lines,
                ..in_scene("bounds_vertex", "bounds_fragment")
            }
            .build(gpu),
            display: display.build(gpu),
        }
    }
}
