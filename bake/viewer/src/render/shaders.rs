//! The shaders, and what is bound to them.

use super::uniforms::{FLAGS_WGSL, SLOTS};
use crate::gpu::Gpu;
use bake_bundle::{billboard, detail, drift, impostor, light, post, thinning, tiles, wind};
use wgpu::{BindGroupLayout, BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

/// Bind groups by index in the shaders.
pub const FRAME: u32 = 0;
pub const MATERIAL: u32 = 1;
pub const LAYER: u32 = 2;
pub const SHADOWS: u32 = 3;

pub struct Shaders {
    pub frame: BindGroupLayout,
    pub material: BindGroupLayout,
    pub layer: BindGroupLayout,
    /// In place of `layer`, for the colour of a painted terrain.
    pub painted: BindGroupLayout,
    pub shadows: BindGroupLayout,
    pub display: BindGroupLayout,
    pub scene_module: wgpu::ShaderModule,
    pub display_module: wgpu::ShaderModule,
}

impl Shaders {
    pub fn new(gpu: &Gpu) -> Self {
        let group = |types: &[BindingType]| gpu.layout(types);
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
        let array = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2Array);
        let table = texture(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2);
        Self {
            painted: group(&[&[uniform; 3][..], &[array; 3], &[table], &[slots[0][1]; 2]].concat()),
            frame: group(&[uniform]),
            material: group(&[&[uniform], slots.as_flattened()].concat()),
            layer: group(&[uniform]),
            shadows: group(&[
                texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
            ]),
            display: group(&[
                image,
                image,
                image,
                image,
                BindingType::Sampler(SamplerBindingType::Filtering),
            ]),
            scene_module: shader(scene_source()),
            display_module: shader(source(&[
                &post::wgsl(),
                include_str!("shaders/display.wgsl"),
                include_str!("shaders/grade.wgsl"),
                include_str!("shaders/bloom.wgsl"),
                include_str!("shaders/fxaa.wgsl"),
            ])),
        }
    }
}

fn scene_source() -> String {
    source(&[
        include_str!("shaders/vertex.wgsl"),
        tiles::WGSL,
        include_str!("shaders/streamed.wgsl"),
        include_str!("shaders/surface.wgsl"),
        include_str!("shaders/close.wgsl"),
        &light::wgsl(),
        include_str!("shaders/light.wgsl"),
        include_str!("shaders/impostor.wgsl"),
        include_str!("shaders/air.wgsl"),
        include_str!("shaders/sky.wgsl"),
        include_str!("shaders/clouds.wgsl"),
        include_str!("shaders/shafts.wgsl"),
        bake_bundle::water::WGSL,
        include_str!("shaders/water.wgsl"),
        bake_bundle::paint::WGSL,
        include_str!("shaders/painted.wgsl"),
        drift::WGSL,
        include_str!("shaders/drifts.wgsl"),
        include_str!("shaders/backdrop.wgsl"),
        include_str!("shaders/probe.wgsl"),
    ])
}

/// What every shader knows, and then `own`.
fn source(own: &[&str]) -> String {
    let shared = [
        wind::WGSL,
        billboard::WGSL,
        impostor::WGSL,
        detail::WGSL,
        thinning::WGSL,
        FLAGS_WGSL,
        include_str!("shaders/frame.wgsl"),
    ];
    [&shared, own].concat().concat()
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
