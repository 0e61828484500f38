//! The sun's shadow maps: ever wider ones around the camera, and a last one over everything.

use super::descriptor::DEPTH_FORMAT;
use super::gpu_scene::GpuScene;
use super::shaders::Shaders;
use super::uniforms::{self, CASCADES};
use crate::camera::{Camera, corners};
use crate::gpu::{Gpu, texture_descriptor};
use crate::view::View;
use bake_bundle::Bounds;
use glam::{Mat4, Vec2, Vec3, vec3, vec4};
use wgpu::{BindingResource, TextureUsages};

/// Metres across each map that follows the camera.
const WIDTHS: [f32; CASCADES - 1] = [36.0, 150.0, 640.0];

/// Maps from this one on have texels too wide to show wind. They are kept until the camera leaves them.
const FIRST_KEPT: usize = 2;

/// One map: a square across the sun's rays.
#[derive(Clone, Copy, PartialEq)]
pub struct Cascade {
    center: Vec2,
    pub width: f32,
    pub texel: f32,
    pub is_kept: bool,
}

/// Where the maps lie in one frame.
#[derive(Default)]
pub struct Cascades {
    pub light_from_relative: Mat4,
    pub maps: Vec<Cascade>,
    /// Where the camera is, across the sun's rays.
    origin: Vec2,
}

impl Cascades {
    pub fn new(gpu_scene: &GpuScene, view: &View, texels: u32) -> Self {
        let bounds =
            view.only_batch.map_or(gpu_scene.bounds, |batch| gpu_scene.scene.batches[batch].extras.bounds);
        let (axes, eye) = (Camera::new(view.sun, Vec3::ZERO).axes().transpose(), view.camera.eye);
        let Bounds { min: least, max: most, .. } =
            Bounds::around(corners(&bounds).map(|corner| axes * corner));
        // A margin keeps filter taps inside the map, and gives a flat scene some depth.
        let span = (most - least) + 0.1 * (most - least).max_element().max(0.01);
        let (middle, whole) = (least.midpoint(most), span.x.max(span.y));
        let origin = axes * eye;
        let ahead = -view.camera.axes().z_axis;
        let is_needed = |&width: &f32| view.only_batch.is_none() && 1.5 * width < whole;
        let near = WIDTHS.into_iter().take_while(is_needed).enumerate();
        let follow = |(index, width): (usize, f32)| {
            // Moving by whole texels keeps the edges of shadows from crawling.
            let step = width / if index < FIRST_KEPT { texels as f32 } else { 16.0 };
            (((axes * (eye + ahead * 0.42 * width)).truncate() / step).round() * step, width)
        };
        let maps = near.map(follow).chain([(middle.truncate(), whole)]).enumerate();
        let cascade = |(index, (center, width))| Cascade {
            center,
            width,
            texel: width / texels as f32,
            is_kept: index >= FIRST_KEPT,
        };
        Self {
            light_from_relative: Mat4::from_translation(Vec3::Z * (0.5 + (origin.z - middle.z) / span.z))
                * Mat4::from_scale(vec3(1.0, 1.0, 1.0 / span.z))
                * Mat4::from_mat3(axes),
            maps: maps.map(cascade).collect(),
            origin: origin.truncate(),
        }
    }

    pub fn clip_from_relative(&self, map: &Cascade) -> Mat4 {
        Mat4::from_scale(Vec2::splat(2.0 / map.width).extend(1.0))
            * Mat4::from_translation((self.origin - map.center).extend(0.0))
            * self.light_from_relative
    }

    pub fn uniform(&self) -> uniforms::Cascades {
        let mut all = uniforms::Cascades::default();
        for (index, &Cascade { center, width, texel, .. }) in self.maps.iter().enumerate() {
            let Vec2 { x, y } = center - self.origin;
            (all.x[index], all.y[index], all.reach[index]) = (x, y, 0.5 * width - 4.0 * texel);
            all.maps[index] = vec4(0.5 - x / width, 0.5 + y / width, 1.0 / width, 1.5 * texel);
        }
        all
    }
}

/// A map's place, and the sun, batch, material and plants' shadows of the view that it was drawn for.
type MapKey = (Cascade, Vec3, Option<usize>, Option<usize>, bool);

pub struct ShadowMaps {
    pub layers: [wgpu::TextureView; CASCADES],
    pub group: wgpu::BindGroup,
    drawn: [Option<MapKey>; CASCADES],
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu, shaders: &Shaders, texels: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut descriptor = texture_descriptor(DEPTH_FORMAT, [texels; 2], usage);
        descriptor.size.depth_or_array_layers = CASCADES as u32;
        let texture = gpu.device.create_texture(&descriptor);
        let layer = |index: usize| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: index as u32,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let all = texture.create_view(&Default::default());
        let group = gpu.bind(
            &shaders.shadows,
            &[BindingResource::TextureView(&all), BindingResource::Sampler(&sampler)],
        );
        Self { layers: std::array::from_fn(layer), group, drawn: [None; CASCADES] }
    }

    /// Whether a map must be drawn for `view`, which the caller then does.
    pub fn renew(&mut self, index: usize, map: Cascade, view: &View) -> bool {
        let wanted = (map, view.sun, view.only_batch, view.only_material, view.effects.plant_shadows);
        self.drawn[index].replace(wanted) != Some(wanted) || !map.is_kept
    }

    pub fn forget(&mut self) {
        self.drawn = [None; CASCADES];
    }
}
