//! What a frame costs, by the GPU's own clock.

use crate::Result;
use crate::gpu::{Gpu, Size};
use crate::options::Options;
use crate::render::{Setup, Stats, Timer};
use crate::viewer::Viewer;
use bake_bundle::Bundle;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Measuring stops after this many frames or this long, whichever comes first.
const FRAMES: usize = 500;
const PATIENCE: Duration = Duration::from_secs(5);

/// Times are medians, in milliseconds.
#[derive(Debug, Serialize)]
pub struct Measurement {
    pub adapter: String,
    pub size: Size,
    pub frames: usize,
    #[serde(flatten)]
    pub stats: Stats,
    /// That the camera's draws cover, hidden or not. It is the same on every GPU.
    pub fragments: u64,
    /// Of the bundle's files until the first frame, `bundle.json` included.
    pub bytes_read: u64,
    /// All buffers and textures that are held for the view, those that it is drawn into included.
    pub gpu_bytes: u64,
    /// The part of those that is streamed.
    pub streamed_gpu_bytes: u64,
    /// Opening the adapter.
    pub adapter_ms: f64,
    /// From before that until the GPU has drawn the first frame.
    pub first_frame_ms: f64,
    /// By pass, and `frame` for all of them.
    pub gpu_ms: BTreeMap<&'static str, f64>,
    /// What the frame takes beyond one whose shaders have no wind.
    pub wind_ms: f64,
    /// Streaming, culling, choosing LODs, recording and submitting.
    pub cpu_ms: f64,
}

pub fn measure(bundle: &Bundle, options: &Options) -> Result<Measurement> {
    let start = Instant::now();
    let gpu = Gpu::headless()?;
    let adapter_ms = milliseconds(start);
    let mut windy = Viewer::new(&gpu, options.setup(), bundle, options)?;
    let output = gpu.canvas(options.setup().format, options.size).create_view(&Default::default());
    windy.settle()?;
    let stats = windy.draw(&output, options.size);
    gpu.finish()?;
    let first_frame_ms = milliseconds(start);
    let (bytes_read, gpu_bytes) = (bundle.bytes_read(), gpu.bytes());

    let mut calm =
        Viewer::new(&gpu, Setup { wind: false, overdraw: true, ..options.setup() }, bundle, options)?;
    calm.settle()?;
    let fragments = calm.renderer.count_fragments(&calm.gpu_scene, &calm.view, options.size)?;
    (windy.renderer.timer, calm.renderer.timer) = (Some(Timer::new(&gpu)?), Some(Timer::new(&gpu)?));
    let frame = |viewer: &mut Viewer| {
        viewer.view.moment.time += 1.0 / 60.0;
        let start = Instant::now();
        viewer.draw(&output, options.size);
        let cpu = milliseconds(start);
        viewer.renderer.timer.as_ref().expect("it was just set").take(&gpu).map(|passes| (cpu, passes))
    };
    // The first has the far shadows to draw. After it the two take turns, so that clocks drift alike.
    frame(&mut calm)?;
    let (start, mut frames) = (Instant::now(), Vec::new());
    while frames.len() < FRAMES && start.elapsed() < PATIENCE {
        let (cpu, passes) = frame(&mut windy)?;
        frames.push((cpu, passes["frame"] - frame(&mut calm)?.1["frame"], passes));
    }
    let of_pass = |&pass| (pass, median(frames.iter().map(|frame| frame.2[pass])));
    Ok(Measurement {
        adapter: gpu.name(),
        size: options.size,
        frames: frames.len(),
        stats,
        fragments,
        bytes_read,
        gpu_bytes,
        streamed_gpu_bytes: windy.gpu_scene.streamed.gpu_bytes(),
        adapter_ms,
        first_frame_ms,
        gpu_ms: frames[0].2.keys().map(of_pass).collect(),
        wind_ms: median(frames.iter().map(|frame| frame.1)),
        cpu_ms: median(frames.iter().map(|frame| frame.0)),
    })
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
