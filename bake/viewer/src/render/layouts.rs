//! The shaders, and what is bound to them.

use super::uniforms::{FLAGS_WGSL, SLOTS};
use crate::gpu::Gpu;
use bake_bundle::{billboard, light, thinning, wind};
use wgpu::{BindGroupLayout, BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

/// Bind groups by index in the shaders.
pub const FRAME: u32 = 0;
pub const MATERIAL: u32 = 1;
pub const LAYER: u32 = 2;
pub const SHADOWS: u32 = 3;

pub struct Layouts {
    pub frame: BindGroupLayout,
    pub material: BindGroupLayout,
    pub layer: BindGroupLayout,
    pub shadows: BindGroupLayout,
    pub display: BindGroupLayout,
    pub scene_shader: wgpu::ShaderModule,
    pub display_shader: wgpu::ShaderModule,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let group = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let shader = |source: String| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let image = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
        let slots = [[image, BindingType::Sampler(SamplerBindingType::Filtering)]; SLOTS];
        Self {
            frame: group(&[uniform]),
            material: group(&[&[uniform], slots.as_flattened()].concat()),
            layer: group(&[uniform]),
            shadows: group(&[
                texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
            ]),
            display: group(&[image, image]),
            scene_shader: shader(scene_source()),
            display_shader: shader(source(&[include_str!("shaders/display.wgsl")])),
        }
    }
}

fn scene_source() -> String {
    source(&[
        include_str!("shaders/vertex.wgsl"),
        include_str!("shaders/surface.wgsl"),
        &light::wgsl(),
        include_str!("shaders/light.wgsl"),
        include_str!("shaders/backdrop.wgsl"),
        include_str!("shaders/probe.wgsl"),
    ])
}

/// What every shader knows, and then `own`.
fn source(own: &[&str]) -> String {
    let shared =
        [wind::WGSL, billboard::WGSL, thinning::WGSL, FLAGS_WGSL, include_str!("shaders/frame.wgsl")];
    [&shared, own].concat().concat()
}

/// A render pipeline, described by no more than what differs between ours.
pub struct Recipe<'a> {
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

impl<'a> Recipe<'a> {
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
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::uniforms::LAYOUTS;
    use wgpu::naga;

    #[test]
    fn every_uniform_has_the_layout_that_the_shader_gives_it() {
        let module = naga::front::wgsl::parse_str(&scene_source()).unwrap();
        for &(name, size, ours) in LAYOUTS {
            let (_, theirs) =
                module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
            let naga::TypeInner::Struct { members, span } = &theirs.inner else {
                panic!("{name} is no struct")
            };
            let theirs: Vec<_> = members
                .iter()
                .map(|member| (member.name.as_deref().unwrap(), member.offset as usize))
                .collect();
            assert_eq!((size, ours), (*span as usize, &theirs[..]), "{name}");
        }
    }
}
