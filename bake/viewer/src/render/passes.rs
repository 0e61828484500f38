//! One frame: shadows, depth, colour or motion, and display.

use super::gpu_scene::GpuScene;
use super::pipelines::Pass;
use super::screen::{Targets, cleared};
use super::select::{Draw, Selection, Selector};
use super::shaders::{FRAME, LAYER, MATERIAL, SHADOWS};
use super::shadows::Cascades;
use super::uniforms::{CASCADES, Frame};
use super::{Renderer, Stats};
use crate::camera::Frustum;
use crate::gpu::Size;
use crate::view::{Look, Show, View};
use rayon::prelude::*;
use wgpu::{BindingResource, CommandEncoder, LoadOp, RenderPass, StoreOp, TextureView};

/// What the camera or one shadow map is given: its uniform, and its instances.
pub struct ViewBuffers {
    pub uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
    pub instances: wgpu::Buffer,
}

/// The camera's buffers follow those of the shadow maps.
pub const CAMERA: usize = CASCADES;

impl Renderer {
    /// Draws a frame into `output`, which has [`super::Setup::format`].
    pub(crate) fn draw(
        &mut self,
        gpu_scene: &GpuScene,
        view: &View,
        output: &TextureView,
        size: Size,
    ) -> Stats {
        if self.targets.size != size {
            self.targets = Targets::new(&self.gpu, size, self.setup.samples);
        }
        let selections = self.select(gpu_scene, view, size);
        let ((_, seen), shadows) = selections.split_last().expect("the camera always selects");
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (map, casters) in shadows {
            let depth = Some((&self.shadows.layers[*map], LoadOp::Clear(0.0)));
            let mut pass = self.begin(&mut encoder, "shadows", *map, None, depth);
            record(&mut pass, gpu_scene, Pass::Shadow, &casters.draws);
        }
        self.draw_scene(&mut encoder, gpu_scene, view, &seen.draws);

        let mut pass = self.begin(&mut encoder, "display", CAMERA, Some(cleared(output)), None);
        let images = [&self.targets.light, &self.caption].map(BindingResource::TextureView);
        pass.set_bind_group(1, &self.gpu.bind(&self.shaders.display, &images), &[]);
        pass.set_pipeline(&self.builtin.display);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);

        let triangles = |draw: &Draw| {
            gpu_scene.meshes[draw.mesh].primitives[draw.primitive].geometry.triangles
                * draw.instances.len() as u64
        };
        Stats { draws: seen.draws.len(), triangles: seen.draws.iter().map(triangles).sum() }
    }

    /// Chooses and uploads what each shadow map draws, and last what the camera does.
    fn select(&mut self, gpu_scene: &GpuScene, view: &View, size: Size) -> Vec<(usize, Selection)> {
        let has_shadows = view.shadows && view.show != Show::Motion;
        let cascades = if has_shadows {
            Cascades::new(gpu_scene, view, self.setup.shadow_texels)
        } else {
            Cascades::default()
        };
        let frame = Frame::new(gpu_scene, view, &cascades, size);
        let maps =
            cascades.maps.iter().enumerate().filter(|&(index, &map)| self.shadows.renew(index, map, view));
        let maps = maps.map(|(index, map)| (index, frame.for_shadow(&cascades, map), Some(*map)));
        let views: Vec<_> = maps.chain([(CAMERA, frame, None)]).collect();
        let select = |&(index, frame, map): &(usize, Frame, _)| {
            let frustum = Frustum::new(frame.clip_from_relative, view.camera.eye);
            (index, Selector { frustum, map }.select(gpu_scene, view))
        };
        let selections: Vec<_> = views.par_iter().map(select).collect();
        for ((index, frame, _), (_, selection)) in views.iter().zip(&selections) {
            self.supply(*index, frame, bytemuck::cast_slice(&selection.instances));
        }
        selections
    }

    pub(super) fn supply(&mut self, slot: usize, frame: &Frame, instances: &[u8]) {
        let (buffers, size) = (&mut self.view_buffers[slot], instances.len() as u64);
        if buffers.instances.size() < size {
            buffers.instances = self.gpu.empty_buffer(wgpu::BufferUsages::VERTEX, size.next_power_of_two());
        }
        self.gpu.queue.write_buffer(&buffers.uniform, 0, bytemuck::bytes_of(frame));
        self.gpu.queue.write_buffer(&buffers.instances, 0, instances);
    }

    fn draw_scene(&self, encoder: &mut CommandEncoder, gpu_scene: &GpuScene, view: &View, draws: &[Draw]) {
        let (color, depth) = (Some(self.targets.color()), |load| Some((&self.targets.depth, load)));
        if view.show == Show::Motion {
            let mut pass = self.begin(encoder, "motion", CAMERA, color, depth(LoadOp::Clear(0.0)));
            return record(&mut pass, gpu_scene, Pass::Motion, draws);
        }
        record(
            &mut self.begin(encoder, "depth", CAMERA, None, depth(LoadOp::Clear(0.0))),
            gpu_scene,
            Pass::Depth,
            draws,
        );

        let mut pass = self.begin(encoder, "color", CAMERA, color, depth(LoadOp::Load));
        pass.set_bind_group(SHADOWS, &self.shadows.group, &[]);
        let (solid, blended) = draws.split_at(
            draws.partition_point(|draw| !gpu_scene.meshes[draw.mesh].primitives[draw.primitive].blended),
        );
        record(&mut pass, gpu_scene, Pass::Color, solid);
        if view.look == Look::Scenic {
            pass.set_pipeline(&self.builtin.sky);
            pass.draw(0..3, 0..1);
        }
        record(&mut pass, gpu_scene, Pass::Color, blended);
        if view.bounds && !gpu_scene.lods.is_empty() {
            pass.set_pipeline(&self.builtin.bounds);
            pass.set_vertex_buffer(0, gpu_scene.boxes.slice(..));
            pass.draw(0..24, 0..gpu_scene.lods.len() as u32);
        }
    }

    pub(super) fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        name: &'static str,
        slot: usize,
        color: Option<wgpu::RenderPassColorAttachment>,
        depth: Option<(&TextureView, LoadOp<f32>)>,
    ) -> RenderPass<'a> {
        let colors: Vec<_> = color.into_iter().map(Some).collect();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &colors,
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store: StoreOp::Store }),
                stencil_ops: None,
            }),
            timestamp_writes: self.timer.as_ref().map(|timer| timer.around(name)),
            ..Default::default()
        });
        pass.set_bind_group(FRAME, &self.view_buffers[slot].group, &[]);
        pass.set_vertex_buffer(1, self.view_buffers[slot].instances.slice(..));
        pass
    }
}

fn record(pass: &mut RenderPass, gpu_scene: &GpuScene, kind: Pass, draws: &[Draw]) {
    for draw in draws {
        if bind(pass, gpu_scene, kind, draw.mesh, draw.primitive) {
            let geometry = &gpu_scene.meshes[draw.mesh].primitives[draw.primitive].geometry;
            pass.set_index_buffer(geometry.indices.slice(..), geometry.index_format);
            pass.draw_indexed(0..geometry.index_count, 0, draw.instances.clone());
        }
    }
}

/// Gets ready to draw a primitive, unless it is not drawn in this kind of pass.
pub fn bind(pass: &mut RenderPass, gpu_scene: &GpuScene, kind: Pass, mesh: usize, primitive: usize) -> bool {
    let (layer, primitive) = (&gpu_scene.meshes[mesh].layer, &gpu_scene.meshes[mesh].primitives[primitive]);
    let Some(pipeline) = primitive.passes.get(&kind) else { return false };
    pass.set_pipeline(pipeline);
    pass.set_bind_group(MATERIAL, &gpu_scene.materials[primitive.material], &[]);
    pass.set_bind_group(LAYER, layer, &[]);
    pass.set_vertex_buffer(0, primitive.geometry.vertices.slice(..));
    true
}
