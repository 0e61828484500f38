//! The renderer. To follow a tree to its pixels, read `pipelines`, `gpu_scene`, `select` and `passes`, and then
//! `shaders/vertex.wgsl` and `shaders/surface.wgsl`.

mod descriptor;
mod drifts;
mod frame;
mod gpu_scene;
mod materials;
mod painted;
mod passes;
mod pipelines;
mod post;
mod probe;
mod screen;
mod select;
mod shaders;
mod shadows;
mod sky;
mod streamed;
mod textures;
mod timer;
mod uniforms;
mod vertices;

pub use gpu_scene::GpuScene;
pub(crate) use probe::Pose;
pub(crate) use textures::{decode_image, image_size};
pub(crate) use timer::Timer;

use crate::gpu::{Gpu, Size};
use crate::view::{Show, View};
use crate::{Error, Result};
use bake_bundle::reader::Scene;
use image::RgbaImage;
use std::cell::OnceCell;

/// What is fixed when pipelines are built.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Samples a pixel: 1 or 4.
    pub samples: u32,
    pub anisotropy: u16,
    /// Along each side of a shadow map.
    pub shadow_texels: u32,
    /// Without it, wind is compiled out of the shaders.
    pub wind: bool,
    /// Whether motion vectors can be shown.
    pub motion: bool,
    /// Whether fragments can be shown and counted.
    pub overdraw: bool,
    /// Whether a layer's density can be shown.
    pub density: bool,
    /// Whether vertices can be read back.
    pub probe: bool,
    /// Of the output. It is not an sRGB format, since the shader encodes.
    pub format: wgpu::TextureFormat,
}

impl Setup {
    /// A `fast` one has no anti-aliasing, and coarser shadows.
    pub fn new(fast: bool) -> Self {
        let (samples, anisotropy, shadow_texels) = if fast { (1, 1, 512) } else { (4, 8, 1024) };
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let (motion, overdraw, density, probe) = Default::default();
        Self { samples, anisotropy, shadow_texels, wind: true, motion, overdraw, density, probe, format }
    }
}

/// What the camera's pass drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Stats {
    pub draws: usize,
    pub triangles: u64,
}

pub struct Renderer {
    pub(crate) gpu: Gpu,
    pub(crate) timer: Option<Timer>,
    setup: Setup,
    shaders: shaders::Shaders,
    pipelines: pipelines::Pipelines,
    builtin: screen::BuiltinPipelines,
    /// Built when first needed: the real one, the pink one and the probe.
    drift_pipelines: [OnceCell<wgpu::RenderPipeline>; 3],
    /// Built for the first view that has a post.
    post: OnceCell<post::PostPipelines>,
    textures: textures::Textures,
    shadows: shadows::ShadowMaps,
    targets: screen::Targets,
    view_buffers: [passes::ViewBuffers; uniforms::CASCADES + 1],
    caption: wgpu::TextureView,
    /// Stands in for a picture that a frame does not have.
    blank: wgpu::TextureView,
    smooth: wgpu::Sampler,
}

impl Renderer {
    pub fn new(gpu: &Gpu, setup: Setup) -> Self {
        let shaders = shaders::Shaders::new(gpu);
        Self {
            gpu: gpu.clone(),
            timer: None,
            setup,
            pipelines: Default::default(),
            builtin: screen::BuiltinPipelines::new(gpu, &shaders, &setup),
            drift_pipelines: Default::default(),
            post: OnceCell::new(),
            textures: textures::Textures::new(gpu),
            shadows: shadows::ShadowMaps::new(gpu, &shaders, setup.shadow_texels),
            targets: screen::Targets::new(gpu, [1, 1], setup.samples),
            view_buffers: std::array::from_fn(|_| passes::ViewBuffers::new(gpu, &shaders)),
            caption: textures::upload_image(gpu, &RgbaImage::new(1, 1)),
            blank: textures::upload_image(gpu, &RgbaImage::new(1, 1)),
            smooth: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            shaders,
        }
    }

    /// Builds every pipeline that a bundle needs, from its `materials.gltf`.
    pub fn prepare(&mut self, representatives: &Scene) {
        self.pipelines.prepare(&self.gpu, &self.shaders, &self.setup, representatives);
    }

    /// Draws a frame and reads it back, as sRGB with straight alpha.
    pub fn picture(&mut self, gpu_scene: &GpuScene, view: &View, size: Size) -> Result<(RgbaImage, Stats)> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        if !size.iter().all(|side| (1..=most).contains(side)) {
            return Err(Error::Gpu(format!("it draws pictures with sides of 1 to {most} pixels")));
        }
        let canvas = self.gpu.canvas(self.setup.format, size);
        let stats = self.draw(gpu_scene, view, &canvas.create_view(&Default::default()), size);
        let image = RgbaImage::from_raw(size[0], size[1], self.gpu.read_texture(&canvas)?);
        Ok((image.expect("the canvas has four bytes a pixel"), stats))
    }

    /// The fragments that the camera's draws cover, hidden or not. It takes [`Setup::overdraw`].
    pub(crate) fn count_fragments(&mut self, gpu_scene: &GpuScene, view: &View, size: Size) -> Result<u64> {
        self.picture(gpu_scene, &View { show: Show::Overdraw, ..*view }, size)?;
        let texels = self.gpu.read_texture(self.targets.light.texture())?;
        let count = |texel: &[u8; 8]| half::f16::from_le_bytes([texel[0], texel[1]]).to_f64();
        Ok(texels.as_chunks().0.iter().map(count).sum::<f64>().round() as u64)
    }

    /// Lays `image` over the top left corner of every frame from now on.
    pub(crate) fn set_caption(&mut self, image: &RgbaImage) {
        self.caption = textures::upload_image(&self.gpu, image);
    }
}
