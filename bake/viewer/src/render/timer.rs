//! Times each pass on the GPU.

use crate::gpu::Gpu;
use crate::{Error, Result};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// Room for the start and the end of every pass of a frame.
const QUERIES: u32 = 96;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    passes: RefCell<Vec<&'static str>>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::Gpu("it has no timestamp queries to measure with".into()));
        }
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.empty_buffer(usage, (QUERIES * wgpu::QUERY_SIZE).into());
        Ok(Self { queries: gpu.device.create_query_set(&descriptor), resolved, passes: RefCell::default() })
    }

    pub fn around(&self, pass: &'static str) -> wgpu::RenderPassTimestampWrites<'_> {
        let mut passes = self.passes.borrow_mut();
        let first = 2 * passes.len() as u32;
        passes.push(pass);
        wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }
    }

    /// Milliseconds of the frame just drawn, by the name of the pass, and under `frame` from first to last.
    pub fn take(&self, gpu: &Gpu) -> Result<BTreeMap<&'static str, f64>> {
        let passes = self.passes.take();
        let count = 2 * passes.len() as u32;
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let bytes = gpu.read(size, |encoder, to| {
            encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, to, 0, size);
        })?;
        let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&bytes);
        let whole = ("frame", [ticks[0][0], ticks[ticks.len() - 1][1]]);
        let mut times = BTreeMap::new();
        for (pass, [start, end]) in passes.into_iter().zip(ticks).chain([whole]) {
            let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
            *times.entry(pass).or_default() += nanoseconds / 1e6;
        }
        Ok(times)
    }
}
