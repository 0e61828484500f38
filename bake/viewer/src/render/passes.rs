//! One frame: shadows, depth, colour or motion, and display.

use super::layouts::{FRAME, LAYER, MATERIAL, SHADOWS};
use super::pipelines::Pass;
use super::screen::{Targets, cleared};
use super::select::{Draw, Selection, Selector};
use super::shadows::Cascades;
use super::uniforms::{CASCADES, Frame};
use super::world::World;
use super::{Renderer, Stats};
use crate::camera::Frustum;
use crate::gpu::Size;
use crate::view::{Look, Show, View};
use rayon::prelude::*;
use wgpu::{BindingResource, CommandEncoder, LoadOp, RenderPass, StoreOp, TextureView};

/// What the camera or one shadow map is given: its uniform, and its instances.
pub struct Station {
    pub uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
    pub instances: wgpu::Buffer,
}

/// The camera's station follows those of the shadow maps.
pub const CAMERA: usize = CASCADES;

impl Renderer {
    /// Draws a frame into `output`, which has [`super::Setup::format`].
    pub(crate) fn draw(&mut self, world: &World, view: &View, output: &TextureView, size: Size) -> Stats {
        if self.targets.size != size {
            self.targets = Targets::new(&self.gpu, size, self.setup.samples);
        }
        let selections = self.select(world, view, size);
        let ((_, seen), shadows) = selections.split_last().expect("the camera always selects");
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (map, casters) in shadows {
            let depth = Some((&self.shadows.layers[*map], LoadOp::Clear(0.0)));
            let mut pass = self.begin(&mut encoder, "shadows", *map, None, depth);
            record(&mut pass, world, Pass::Shadow, &casters.draws);
        }
        self.draw_scene(&mut encoder, world, view, &seen.draws);

        let mut pass = self.begin(&mut encoder, "display", CAMERA, Some(cleared(output)), None);
        let images = [&self.targets.light, &self.caption].map(BindingResource::TextureView);
        pass.set_bind_group(1, &self.gpu.bind(&self.layouts.display, &images), &[]);
        pass.set_pipeline(&self.fixtures.display);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);

        let triangles = |draw: &Draw| {
            world.models[draw.model].parts[draw.part].geometry.triangles * draw.instances.len() as u64
        };
        Stats { draws: seen.draws.len(), triangles: seen.draws.iter().map(triangles).sum() }
    }

    /// Chooses and uploads what each station draws, with the camera last.
    fn select(&mut self, world: &World, view: &View, size: Size) -> Vec<(usize, Selection)> {
        let has_shadows = view.shadows && view.show != Show::Motion;
        let cascades = if has_shadows {
            Cascades::new(world, view, self.setup.shadow_texels)
        } else {
            Cascades::default()
        };
        let frame = Frame::new(world, view, &cascades, size);
        let maps =
            cascades.maps.iter().enumerate().filter(|&(index, &map)| self.shadows.renew(index, map, view));
        let maps = maps.map(|(index, map)| (index, frame.for_shadow(&cascades, map), Some(*map)));
        let stations: Vec<_> = maps.chain([(CAMERA, frame, None)]).collect();
        let select = |&(index, frame, map): &(usize, Frame, _)| {
            let frustum = Frustum::new(frame.clip_from_relative, view.camera.eye);
            (index, Selector { frustum, map }.select(world, view))
        };
        let selections: Vec<_> = stations.par_iter().map(select).collect();
        for ((index, frame, _), (_, selection)) in stations.iter().zip(&selections) {
            self.supply(*index, frame, bytemuck::cast_slice(&selection.instances));
        }
        selections
    }

    pub(super) fn supply(&mut self, station: usize, frame: &Frame, instances: &[u8]) {
        let (station, size) = (&mut self.stations[station], instances.len() as u64);
        if station.instances.size() < size {
            station.instances = self.gpu.empty_buffer(wgpu::BufferUsages::VERTEX, size.next_power_of_two());
        }
        self.gpu.queue.write_buffer(&station.uniform, 0, bytemuck::bytes_of(frame));
        self.gpu.queue.write_buffer(&station.instances, 0, instances);
    }

    fn draw_scene(&self, encoder: &mut CommandEncoder, world: &World, view: &View, draws: &[Draw]) {
        let (color, depth) = (Some(self.targets.color()), |load| Some((&self.targets.depth, load)));
        if view.show == Show::Motion {
            let mut pass = self.begin(encoder, "motion", CAMERA, color, depth(LoadOp::Clear(0.0)));
            return record(&mut pass, world, Pass::Motion, draws);
        }
        record(
            &mut self.begin(encoder, "depth", CAMERA, None, depth(LoadOp::Clear(0.0))),
            world,
            Pass::Depth,
            draws,
        );

        let mut pass = self.begin(encoder, "color", CAMERA, color, depth(LoadOp::Load));
        pass.set_bind_group(SHADOWS, &self.shadows.group, &[]);
        let (solid, blended) =
            draws.split_at(draws.partition_point(|draw| !world.models[draw.model].parts[draw.part].blended));
        record(&mut pass, world, Pass::Color, solid);
        if view.look == Look::Scenic {
            pass.set_pipeline(&self.fixtures.sky);
            pass.draw(0..3, 0..1);
        }
        record(&mut pass, world, Pass::Color, blended);
        if view.bounds && !world.lods.is_empty() {
            pass.set_pipeline(&self.fixtures.bounds);
            pass.set_vertex_buffer(0, world.boxes.slice(..));
            pass.draw(0..24, 0..world.lods.len() as u32);
        }
    }

    pub(super) fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        name: &'static str,
        station: usize,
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
        pass.set_bind_group(FRAME, &self.stations[station].group, &[]);
        pass.set_vertex_buffer(1, self.stations[station].instances.slice(..));
        pass
    }
}

fn record(pass: &mut RenderPass, world: &World, kind: Pass, draws: &[Draw]) {
    for draw in draws {
        if bind(pass, world, kind, draw.model, draw.part) {
            let geometry = &world.models[draw.model].parts[draw.part].geometry;
            pass.set_index_buffer(geometry.indices.slice(..), geometry.index_format);
            pass.draw_indexed(0..geometry.index_count, 0, draw.instances.clone());
        }
    }
}

/// Gets ready to draw a part, unless it is not drawn in this kind of pass.
pub fn bind(pass: &mut RenderPass, world: &World, kind: Pass, model: usize, part: usize) -> bool {
    let (layer, part) = (&world.models[model].layer, &world.models[model].parts[part]);
    let Some(pipeline) = part.passes.get(&kind) else { return false };
    pass.set_pipeline(pipeline);
    pass.set_bind_group(MATERIAL, &world.materials[part.material], &[]);
    pass.set_bind_group(LAYER, layer, &[]);
    pass.set_vertex_buffer(0, part.geometry.vertices.slice(..));
    true
}
