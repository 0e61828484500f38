//! Drifts: one instanced draw each, of the anchors in sight.

use super::descriptor::{LIGHT_FORMAT, PROBE_FORMAT, PipelineDescriptor, depth_state};
use super::gpu_scene::GpuScene;
use super::passes::CAMERA;
use super::screen::cleared;
use super::shadows::Cascades;
use super::uniforms::{self, Frame};
use super::{Renderer, probe};
use crate::Result;
use crate::view::{Show, View};
use bake_bundle::drift::{Anchor, Coat, Drift, Motion};
use bake_bundle::select::Sight;
use glam::Vec3;
use wgpu::{BufferUsages, RenderPass, RenderPipeline};

pub(crate) struct GpuDrift {
    pub drift: Drift,
    /// It has no representative.
    pub pink: bool,
    group: wgpu::BindGroup,
    pipeline: RenderPipeline,
}

/// A drift with its anchors for one frame.
pub struct DriftDraw<'a> {
    of: &'a GpuDrift,
    anchors: wgpu::Buffer,
}

impl DriftDraw<'_> {
    fn count(&self) -> u32 {
        (self.anchors.size() / size_of::<Anchor>() as u64) as u32
    }

    pub fn triangles(&self) -> u64 {
        self.of.drift.triangles(self.count().into())
    }

    pub fn glows(&self) -> bool {
        self.of.drift.paint.emission > 0.0
    }

    pub fn record(&self, pass: &mut RenderPass) {
        self.record_with(pass, &self.of.pipeline);
    }

    fn record_with(&self, pass: &mut RenderPass, pipeline: &RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, &self.of.group, &[]);
        pass.set_vertex_buffer(0, self.anchors.slice(..));
        pass.draw(0..6 * self.of.drift.count, 0..self.count());
    }
}

const ANCHORS: [Option<wgpu::VertexBufferLayout>; 1] = [Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<Anchor>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4],
})];

impl Renderer {
    pub(super) fn load_drift(&self, drift: &Drift) -> GpuDrift {
        let pink = !self.pipelines.represents_drifts();
        let groups =
            [Some(&self.shaders.frame), Some(&self.shaders.layer), None, Some(&self.shaders.shadows)];
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let descriptor = PipelineDescriptor {
            fragment: Some("drift_fragment"),
            constants: &[("PINK", f64::from(pink))],
            buffers: &ANCHORS,
            depth: Some(depth_state(wgpu::CompareFunction::Greater, false)),
            color: Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() }),
            samples: self.setup.samples,
            ..PipelineDescriptor::new(&self.shaders.scene_module, &groups, "drift_vertex")
        };
        let uniform = self.gpu.buffer(BufferUsages::UNIFORM, &[uniforms::Drift::from(drift)]);
        GpuDrift {
            drift: drift.clone(),
            pink,
            group: self.gpu.bind(&self.shaders.layer, &[uniform.as_entire_binding()]),
            pipeline: self.drift_pipelines[usize::from(pink)]
                .get_or_init(|| descriptor.build(&self.gpu))
                .clone(),
        }
    }

    /// Those that have an anchor in sight.
    pub(super) fn select_drifts<'a>(
        &self,
        gpu_scene: &'a GpuScene,
        view: &View,
        sight: &Sight,
    ) -> Vec<DriftDraw<'a>> {
        let draw = |of: &'a GpuDrift| {
            let anchors = of.drift.anchors_in_sight(&gpu_scene.scene, &gpu_scene.streamed.streamer, sight);
            (!anchors.is_empty())
                .then(|| DriftDraw { of, anchors: self.gpu.buffer(BufferUsages::VERTEX, &anchors) })
        };
        let are_shown = view.show == Show::Color && view.only_batch.is_none();
        gpu_scene.drifts.iter().filter(|_| are_shown).filter_map(draw).collect()
    }

    /// Where the shader puts the six vertices of each piece of each anchor that the scene's first drift lists.
    pub(crate) fn probe_drift(&mut self, gpu_scene: &GpuScene, view: &View) -> Result<Vec<Vec3>> {
        let of = &gpu_scene.drifts[0];
        let size = [6 * of.drift.count, of.drift.anchors.len() as u32];
        self.supply(CAMERA, &Frame::new(gpu_scene, view, &Cascades::default(), size), &[]);
        let groups = [Some(&self.shaders.frame), Some(&self.shaders.layer)];
        let descriptor = PipelineDescriptor {
            fragment: Some("probe_fragment"),
            buffers: &ANCHORS,
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::PointList,
                ..Default::default()
            },
            color: Some(PROBE_FORMAT.into()),
            ..PipelineDescriptor::new(&self.shaders.scene_module, &groups, "drift_probe_vertex")
        };
        let pipeline = self.drift_pipelines[2].get_or_init(|| descriptor.build(&self.gpu));
        let canvas = self.gpu.canvas(PROBE_FORMAT, size);
        let output = canvas.create_view(&Default::default());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = self.begin(&mut encoder, "probe", CAMERA, Some(cleared(&output)), None);
        DriftDraw { of, anchors: self.gpu.buffer(BufferUsages::VERTEX, &of.drift.anchors) }
            .record_with(&mut pass, pipeline);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(probe::read(&self.gpu, &canvas)?.into_iter().map(|relative| relative + view.camera.eye).collect())
    }
}

impl From<&Drift> for uniforms::Drift {
    fn from(&Drift { seed, motion, paint, draw_distance, .. }: &Drift) -> Self {
        let Motion { pose, size, speed, carry, flutter } = motion;
        let Coat { colors: [color, second_color], opacity, emission, aspect, taper, softness } = paint;
        let motion = uniforms::DriftMotion {
            seed,
            pose: pose as u32,
            size,
            speed,
            carry,
            flutter,
            ..Default::default()
        };
        Self { motion, color, opacity, second_color, emission, aspect, taper, softness, draw_distance }
    }
}
