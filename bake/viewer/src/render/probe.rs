//! Reads back where the vertex shader puts vertices.

use super::Renderer;
use super::descriptor::PROBE_FORMAT;
use super::gpu_scene::GpuScene;
use super::passes::{CAMERA, bind};
use super::pipelines::Pass;
use super::screen::cleared;
use super::shadows::Cascades;
use super::uniforms::{Frame, THINNED};
use super::vertices::{GpuInstance, Probe};
use crate::Result;
use crate::gpu::Gpu;
use crate::view::View;
use bake_bundle::detail::Level;
use bake_bundle::reader::{Instance, Primitive};
use glam::{Vec2, Vec3};

const WIDTH: u32 = 2048;

/// One primitive of one instance, under conditions of its own.
#[derive(Clone, Copy)]
pub struct Pose {
    pub batch: usize,
    pub lod: usize,
    pub primitive: usize,
    pub instance: Instance,
    /// The direction toward the eye.
    pub eye: Vec3,
    pub time: f32,
    /// Where the wind blows to.
    pub heading: Vec2,
}

impl Pose {
    pub fn primitive<'a>(&self, gpu_scene: &'a GpuScene) -> &'a Primitive {
        let mesh =
            gpu_scene.scene.batches[self.batch].meshes().nth(self.lod).expect("the batch has this LOD");
        &gpu_scene.scene.meshes[mesh].primitives[self.primitive]
    }
}

impl Renderer {
    /// Every vertex of every pose in order, less its instance's pivot, in the strength and weather of `view`.
    /// Needs [`super::Setup::probe`], and at least one pose.
    pub(crate) fn probe(&mut self, gpu_scene: &GpuScene, view: &View, poses: &[Pose]) -> Result<Vec<Vec3>> {
        let vertices = |pose: &Pose| pose.primitive(gpu_scene).positions().len() as u32;
        let (mut probes, mut pixels) = (Vec::new(), 0);
        for pose in poses {
            probes.push(Probe { eye: pose.eye, time: pose.time, heading: pose.heading, first_pixel: pixels });
            pixels += vertices(pose);
        }
        let size = [WIDTH, pixels.div_ceil(WIDTH)];
        let instances: Vec<_> = poses
            .iter()
            .map(|pose| GpuInstance::new(&pose.instance, Level { lod: pose.lod, share: [0.0, 1.0] }))
            .collect();
        // A pose has its growth in its scale, wherever the camera is.
        let frame = Frame::new(gpu_scene, view, &Cascades::default(), size);
        self.supply(
            CAMERA,
            &Frame { flags: frame.flags & !THINNED, ..frame },
            bytemuck::cast_slice(&instances),
        );

        let canvas = self.gpu.canvas(PROBE_FORMAT, size);
        let output = canvas.create_view(&Default::default());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = self.begin(&mut encoder, "probe", CAMERA, Some(cleared(&output)), None);
        pass.set_vertex_buffer(2, self.gpu.buffer(wgpu::BufferUsages::VERTEX, &probes).slice(..));
        for (pose, index) in poses.iter().zip(0..) {
            if bind(&mut pass, gpu_scene, Pass::Probe, gpu_scene.lods[pose.batch][pose.lod], pose.primitive) {
                pass.draw(0..vertices(pose), index..index + 1);
            }
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        let mut offsets = read(&self.gpu, &canvas)?;
        offsets.truncate(pixels as usize);
        Ok(offsets)
    }
}

/// What `probe_fragment` wrote in each pixel.
pub fn read(gpu: &Gpu, canvas: &wgpu::Texture) -> Result<Vec<Vec3>> {
    let texels: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&gpu.read_texture(canvas)?);
    // A pixel that was never written must not pass for a vertex at the pivot.
    Ok(texels.iter().map(|texel| if texel[3] == 1.0 { Vec3::from_slice(texel) } else { Vec3::NAN }).collect())
}
