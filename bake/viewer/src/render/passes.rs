//! One frame: shadows, colour or what stands in for it, and what `post` makes of it.

use super::drifts::DriftDraw;
use super::gpu_scene::GpuScene;
use super::pipelines::Pass;
use super::screen::{Targets, cleared_depth};
use super::select::{Draw, Part, Selection};
use super::shaders::{FRAME, LAYER, MATERIAL, SHADOWS, Shaders};
use super::shadows::{Cascade, Cascades};
use super::streamed::Loaded;
use super::uniforms::{CASCADES, Frame};
use super::{Renderer, Stats};
use crate::gpu::{Gpu, Size};
use crate::view::{Look, Show, View};
use bake_bundle::select::{Frustum, ShadowMap, Sight};
use rayon::prelude::*;
use wgpu::{BufferUsages, CommandEncoder, RenderPass, StoreOp, TextureView};

/// What the camera or one shadow map is given: its uniform, and its instances.
pub struct ViewBuffers {
    pub uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
    pub instances: wgpu::Buffer,
}

impl ViewBuffers {
    pub fn new(gpu: &Gpu, shaders: &Shaders) -> Self {
        let uniform = gpu.empty_buffer(BufferUsages::UNIFORM, size_of::<Frame>() as u64);
        let group = gpu.bind(&shaders.frame, &[uniform.as_entire_binding()]);
        Self { uniform, group, instances: gpu.empty_buffer(BufferUsages::VERTEX, 1024) }
    }
}

/// What the camera draws.
pub struct Seen<'a> {
    pub draws: &'a [Draw],
    pub drifts: Vec<DriftDraw<'a>>,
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
        let (selections, sight) = self.select(gpu_scene, view, size);
        let ((_, chosen), shadows) = selections.split_last().expect("the camera always selects");
        let seen = Seen { draws: &chosen.draws, drifts: self.select_drifts(gpu_scene, view, &sight) };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (map, casters) in shadows {
            let depth = Some(cleared_depth(&self.shadows.layers[*map], StoreOp::Store));
            let mut pass = self.begin(&mut encoder, "shadows", *map, None, depth);
            self.record(&mut pass, *map, gpu_scene, Pass::Shadow, &casters.draws);
        }
        self.draw_scene(&mut encoder, gpu_scene, view, &seen);
        self.finish(&mut encoder, gpu_scene, view, &seen, output);
        self.gpu.queue.submit([encoder.finish()]);

        Stats {
            draws: chosen.whole_draws + seen.drifts.len(),
            triangles: seen
                .draws
                .iter()
                .map(|draw| draw.triangles(gpu_scene))
                .chain(seen.drifts.iter().map(DriftDraw::triangles))
                .sum(),
        }
    }

    /// Chooses and uploads what each shadow map draws, and last what the camera does. Also gives the camera's sight.
    fn select(&mut self, gpu_scene: &GpuScene, view: &View, size: Size) -> (Vec<(usize, Selection)>, Sight) {
        let cascades = if view.has_shadows() {
            Cascades::new(gpu_scene, view, self.setup.shadow_texels)
        } else {
            Cascades::default()
        };
        let frame = Frame::new(gpu_scene, view, &cascades, size);
        let maps =
            cascades.maps.iter().enumerate().filter(|&(index, &map)| self.shadows.renew(index, map, view));
        let maps = maps.map(|(index, map)| (index, frame.for_shadow(&cascades, map), Some(*map)));
        let look = |(index, frame, map): (usize, Frame, Option<Cascade>)| {
            let sight = Sight {
                eye: view.camera.eye,
                frustum: view.culling.then(|| Frustum::new(frame.clip_from_relative, view.camera.eye)),
                shadow: map.map(|Cascade { width, texel, is_kept, .. }| ShadowMap { width, texel, is_kept }),
                only_batch: view.only_batch,
            };
            (index, Frame { least_distance: sight.least_distance(), ..frame }, sight)
        };
        let views: Vec<_> = maps.chain([(CAMERA, frame, None)]).map(look).collect();
        let selections: Vec<_> = views
            .par_iter()
            .map(|(index, _, sight)| (*index, Selection::new(gpu_scene, view, sight)))
            .collect();
        for ((index, frame, _), (_, selection)) in views.iter().zip(&selections) {
            self.supply(*index, frame, bytemuck::cast_slice(&selection.instances));
        }
        (selections, views[views.len() - 1].2)
    }

    pub(super) fn supply(&mut self, slot: usize, frame: &Frame, instances: &[u8]) {
        let (buffers, size) = (&mut self.view_buffers[slot], instances.len() as u64);
        if buffers.instances.size() < size {
            buffers.instances = self.gpu.empty_buffer(BufferUsages::VERTEX, size.next_power_of_two());
        }
        self.gpu.queue.write_buffer(&buffers.uniform, 0, bytemuck::bytes_of(frame));
        self.gpu.queue.write_buffer(&buffers.instances, 0, instances);
    }

    fn draw_scene(&self, encoder: &mut CommandEncoder, gpu_scene: &GpuScene, view: &View, seen: &Seen) {
        let draws = seen.draws;
        let is_read = view.post_to_apply().is_some_and(|post| post.bloom > 0.0 || post.light_shafts > 0.0);
        let depth =
            cleared_depth(&self.targets.depth, if is_read { StoreOp::Store } else { StoreOp::Discard });
        let (color, depth) = (Some(self.targets.color(&self.targets.light)), Some(depth));
        if view.show == Show::Motion {
            let mut pass = self.begin(encoder, "motion", CAMERA, color, depth);
            return self.record(&mut pass, CAMERA, gpu_scene, Pass::Motion, draws);
        }
        if view.show == Show::Density {
            let mut pass = self.begin(encoder, "density", CAMERA, color, depth);
            return self.record(&mut pass, CAMERA, gpu_scene, Pass::Density, draws);
        }
        if view.show == Show::Overdraw {
            let mut pass = self.begin(encoder, "overdraw", CAMERA, color, None);
            return self.record(&mut pass, CAMERA, gpu_scene, Pass::Overdraw, draws);
        }
        let mut pass = self.begin(encoder, "color", CAMERA, color, depth);
        pass.set_bind_group(SHADOWS, &self.shadows.group, &[]);
        let (solid, blended) = draws.split_at(
            draws.partition_point(|draw| !gpu_scene.meshes[draw.mesh].primitives[draw.primitive].blended),
        );
        let (painted, solid): (Vec<_>, Vec<_>) = solid
            .iter()
            .cloned()
            .partition(|draw| gpu_scene.meshes[draw.mesh].primitives[draw.primitive].painted);
        for (kind, draws) in [(Pass::Depth, &painted), (Pass::Color, &solid), (Pass::Color, &painted)] {
            self.record(&mut pass, CAMERA, gpu_scene, kind, draws);
        }
        if view.look == Look::Scenic {
            pass.set_pipeline(&self.builtin.sky);
            pass.draw(0..3, 0..1);
        }
        self.record(&mut pass, CAMERA, gpu_scene, Pass::Color, blended);
        seen.drifts.iter().for_each(|drift| drift.record(&mut pass));
        if view.bounds && gpu_scene.boxes.size() > 0 {
            pass.set_pipeline(&self.builtin.bounds);
            pass.set_vertex_buffer(0, gpu_scene.boxes.slice(..));
            pass.draw(0..24, 0..(gpu_scene.boxes.size() / size_of::<[glam::Vec3; 2]>() as u64) as u32);
        }
    }

    pub(super) fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        name: &'static str,
        slot: usize,
        color: Option<wgpu::RenderPassColorAttachment>,
        depth: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> RenderPass<'a> {
        let colors: Vec<_> = color.into_iter().map(Some).collect();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &colors,
            depth_stencil_attachment: depth,
            timestamp_writes: self.timer.as_ref().map(|timer| timer.around(name)),
            ..Default::default()
        });
        pass.set_bind_group(FRAME, &self.view_buffers[slot].group, &[]);
        pass.set_vertex_buffer(1, self.view_buffers[slot].instances.slice(..));
        pass
    }

    pub(super) fn record(
        &self,
        pass: &mut RenderPass,
        slot: usize,
        gpu_scene: &GpuScene,
        kind: Pass,
        draws: &[Draw],
    ) {
        let (streamed, chosen) = (&gpu_scene.streamed, &self.view_buffers[slot].instances);
        for draws in draws.chunk_by(|a, b| (a.mesh, a.primitive) == (b.mesh, b.primitive)) {
            let Draw { mesh, primitive, of } = &draws[0];
            if !bind(pass, gpu_scene, kind, *mesh, *primitive) {
                continue;
            }
            let own = &gpu_scene.meshes[*mesh].primitives[*primitive];
            let geometry = &own.geometry;
            match streamed.ground_indices.as_ref().filter(|_| matches!(of, Part::Ground(..))) {
                Some(indices) => pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16),
                None => pass.set_index_buffer(geometry.indices.slice(..), geometry.index_format),
            }
            if !matches!(of, Part::Plants(..)) {
                pass.set_vertex_buffer(1, chosen.slice(..));
            }
            let mut bound = None;
            for draw in draws {
                let (indices, instances, id) = match draw.of.clone() {
                    Part::Chosen(instances) => (0..geometry.index_count, instances, None),
                    Part::Plants(id, plants) => (0..geometry.index_count, plants, Some(id)),
                    Part::Ground(id, indices) => (indices, 0..1, Some(id)),
                };
                if let Some(id) = id.filter(|&id| bound.replace(id) != Some(id)) {
                    let Loaded { plants, ground, paint, .. } = &streamed.loaded[&id];
                    let (slot, buffer) =
                        if matches!(of, Part::Plants(..)) { (1, plants) } else { (0, ground) };
                    pass.set_vertex_buffer(
                        slot,
                        buffer.as_ref().expect("what is drawn was uploaded").slice(..),
                    );
                    if let Some(paint) = paint.as_ref().filter(|_| kind == Pass::Color && own.painted) {
                        pass.set_bind_group(LAYER, &paint.group, &[]);
                    }
                }
                pass.draw_indexed(indices, 0, instances);
            }
        }
    }
}

/// Gets ready to draw a primitive, unless it is not drawn in this kind of pass.
pub fn bind(pass: &mut RenderPass, gpu_scene: &GpuScene, kind: Pass, mesh: usize, primitive: usize) -> bool {
    let (layer, primitive) = (&gpu_scene.meshes[mesh].layer, &gpu_scene.meshes[mesh].primitives[primitive]);
    let Some(pipeline) = primitive.passes.get(&kind) else { return false };
    pass.set_pipeline(pipeline);
    pass.set_bind_group(MATERIAL, &gpu_scene.materials[primitive.material], &[]);
    let layer = match (kind, &gpu_scene.density) {
        (Pass::Color, _) if primitive.painted => &gpu_scene.paint.1,
        (Pass::Density, Some(density)) => density,
        (Pass::Density, None) => return false,
        _ => layer,
    };
    pass.set_bind_group(LAYER, layer, &[]);
    pass.set_vertex_buffer(0, primitive.geometry.vertices.slice(..));
    true
}
