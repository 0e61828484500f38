//! The device, and the few wgpu chores that everything else shares.

use crate::{Error, Result};
use bytemuck::Pod;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use wgpu::{BufferUsages, Features, TextureFormat, TextureUsages};

/// Width and height in pixels.
pub type Size = [u32; 2];

#[derive(Clone)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// wgpu would panic instead, and a stranger's bundle may well be too large for the adapter.
    first_error: Arc<Mutex<Option<String>>>,
    pipelines_built: Arc<AtomicUsize>,
}

impl Gpu {
    /// The fastest adapter there is, with no window.
    pub fn headless() -> Result<Self> {
        Self::open(&Self::instance(), None)
    }

    pub(crate) fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?;
        let wanted = Features::TEXTURE_COMPRESSION_BC
            | Features::TEXTURE_COMPRESSION_ASTC
            | Features::TEXTURE_COMPRESSION_ETC2
            | Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(failed)?;
        let first_error = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&first_error);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.lock().expect("nothing panics under this lock").get_or_insert(error.to_string());
        }));
        Ok(Self { adapter, device, queue, first_error, pipelines_built: Arc::default() })
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// What all of its buffers and textures take.
    pub fn bytes(&self) -> u64 {
        let held = self.device.get_internal_counters().hal;
        (held.buffer_memory.read() + held.texture_memory.read()) as u64
    }

    /// How many pipelines have been built on it so far.
    pub fn pipelines_built(&self) -> usize {
        self.pipelines_built.load(Ordering::Relaxed)
    }

    pub(crate) fn pipeline(&self, descriptor: &wgpu::RenderPipelineDescriptor) -> wgpu::RenderPipeline {
        self.pipelines_built.fetch_add(1, Ordering::Relaxed);
        self.device.create_render_pipeline(descriptor)
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails if anything has gone wrong since the last call.
    pub(crate) fn check(&self) -> Result<()> {
        let error = self.first_error.lock().expect("nothing panics under this lock").take();
        error.map_or(Ok(()), |cause| Err(Error::Gpu(cause)))
    }

    /// Waits until the GPU is idle.
    pub(crate) fn finish(&self) -> Result<()> {
        self.queue.submit([]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        self.check()
    }

    pub(crate) fn empty_buffer(&self, usage: BufferUsages, size: u64) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// `content` is a whole number of 32-bit words.
    pub(crate) fn buffer<T: Pod>(&self, usage: BufferUsages, content: &[T]) -> wgpu::Buffer {
        let buffer = self.empty_buffer(usage, size_of_val(content) as u64);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(content));
        buffer
    }

    pub(crate) fn layout(&self, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub(crate) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        to: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = to.iter().cloned().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// A texture to draw into and read back.
    pub(crate) fn canvas(&self, format: TextureFormat, size: Size) -> wgpu::Texture {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        self.device.create_texture(&texture_descriptor(format, size, usage))
    }

    /// The texels of a [`Self::canvas`], top row first.
    pub(crate) fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        self.check()?;
        let row = texture.width() * texture.format().block_copy_size(None).expect("a colour format");
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = self.read(u64::from(padded) * u64::from(texture.height()), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        })?;
        Ok(bytes.chunks(padded as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat())
    }

    /// Waits for the `size` bytes that `copy` puts in a buffer.
    pub(crate) fn read(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let buffer = self.empty_buffer(BufferUsages::MAP_READ, size);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.finish()?;
        mapped.recv().map_err(failed)?.map_err(failed)?;
        Ok(buffer.get_mapped_range(..).map_err(failed)?.to_vec())
    }
}

/// A plain two-dimensional texture of one level.
pub(crate) fn texture_descriptor(
    format: TextureFormat,
    [width, height]: Size,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}
