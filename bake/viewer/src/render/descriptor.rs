//! What all of our render pipelines have in common.

use crate::gpu::Gpu;
use wgpu::BindGroupLayout;

/// A render pipeline, described by no more than what differs between ours.
pub struct PipelineDescriptor<'a> {
    pub shader: &'a wgpu::ShaderModule,
    pub groups: &'a [Option<&'a BindGroupLayout>],
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub constants: &'a [(&'a str, f64)],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub color: Option<wgpu::ColorTargetState>,
    pub samples: u32,
}

impl<'a> PipelineDescriptor<'a> {
    pub fn new(
        shader: &'a wgpu::ShaderModule,
        groups: &'a [Option<&'a BindGroupLayout>],
        vertex: &'a str,
    ) -> Self {
        let (fragment, constants, buffers, primitive, depth, color) = Default::default();
        Self { shader, groups, vertex, fragment, constants, buffers, primitive, depth, color, samples: 1 }
    }

    pub fn build(self, gpu: &Gpu) -> wgpu::RenderPipeline {
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: self.groups, ..Default::default() };
        let options = wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        let targets: Vec<_> = self.color.into_iter().map(Some).collect();
        gpu.pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex),
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: self.shader,
                entry_point: Some(self.vertex),
                compilation_options: options.clone(),
                buffers: self.buffers,
            },
            fragment: self.fragment.map(|entry| wgpu::FragmentState {
                module: self.shader,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: self.primitive,
            depth_stencil: self.depth,
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

pub const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub const PROBE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Greater depth is nearer, for the camera and for the sun.
pub fn depth_state(compare: wgpu::CompareFunction, write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
