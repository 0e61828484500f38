//! Light shafts: how much of the air before each pixel the sun reaches.

use crate::render::Renderer;
use crate::render::descriptor::PipelineDescriptor;
use crate::render::passes::CAMERA;
use crate::render::screen::{cleared, picture};
use crate::render::shaders::SHADOWS;
use wgpu::{CommandEncoder, TextureView};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R16Float;

pub struct Shafts {
    depth: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

impl Shafts {
    pub fn new(Renderer { gpu, shaders, setup, .. }: &Renderer) -> Self {
        let multisampled = setup.samples > 1;
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2);
        let depth = gpu.layout(&[wgpu::BindingType::Texture { sample_type, view_dimension, multisampled }]);
        let groups = [Some(&shaders.frame), Some(&depth), None, Some(&shaders.shadows)];
        let descriptor = PipelineDescriptor {
            fragment: Some(if multisampled { "multisampled_shafts_fragment" } else { "shafts_fragment" }),
            color: Some(FORMAT.into()),
            ..PipelineDescriptor::new(&shaders.scene_module, &groups, "sky_vertex")
        };
        Self { pipeline: descriptor.build(gpu), depth }
    }

    pub fn draw<'a>(&self, renderer: &'a Renderer, encoder: &mut CommandEncoder) -> &'a TextureView {
        let Renderer { gpu, targets, shadows, .. } = renderer;
        let output = targets.shafts.get_or_init(|| picture(gpu, FORMAT, targets.size));
        let mut pass = renderer.begin(encoder, "light_shafts", CAMERA, Some(cleared(output)), None);
        pass.set_bind_group(
            1,
            &gpu.bind(&self.depth, &[wgpu::BindingResource::TextureView(&targets.depth)]),
            &[],
        );
        pass.set_bind_group(SHADOWS, &shadows.group, &[]);
        pass.set_pipeline(&self.pipeline);
        pass.draw(0..3, 0..1);
        output
    }
}
