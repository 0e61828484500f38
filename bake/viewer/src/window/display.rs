//! The window's surface, and the caption drawn over each frame.

use super::session::{KEYS, Session};
use crate::gpu::{Gpu, Size};
use crate::render::Stats;
use crate::view::Show;
use crate::{Error, Result, text};
use image::imageops;
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// The frame time shown is the mean over this long, so that it can be read.
const AVERAGING: Duration = Duration::from_millis(500);
/// Characters in a line of an error.
const WRAP: usize = 72;

pub struct Display {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// The surface must be configured before the next frame.
    stale: bool,
    stats: Stats,
    frame_ms: f32,
    /// Since when frames have been counted, and how many.
    counted: (Instant, u32),
    caption: String,
}

impl Display {
    pub fn open(events: &ActiveEventLoop, [width, height]: Size) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("bake")
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes).map_err(Error::window)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(Arc::clone(&window)).map_err(|_| Error::NoAdapter)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&gpu.adapter, width, height).ok_or(Error::NoAdapter)?;
        // The shader encodes sRGB itself, which a surface of floats would take for linear light.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format =
            formats.into_iter().find(wgpu::TextureFormat::has_srgb_suffix).unwrap_or(config.format);
        config.view_formats = vec![config.format.remove_srgb_suffix()];
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let (stats, frame_ms, caption) = Default::default();
        Ok(Self {
            window,
            gpu,
            surface,
            config,
            stale: true,
            stats,
            frame_ms,
            counted: (Instant::now(), 0),
            caption,
        })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.view_formats[0]
    }

    /// Returns whether there was anything to draw on.
    pub fn draw(&mut self, session: &mut Session) -> Result<bool> {
        let size: Size = self.window.inner_size().into();
        let Some(frame) = self.next_frame(size) else { return self.gpu.check().map(|()| false) };
        session.options.size = size;
        self.update_caption(session);
        let output = frame
            .texture
            .create_view(&wgpu::TextureViewDescriptor { format: Some(self.format()), ..Default::default() });
        let viewer = &mut session.viewer;
        let stats = viewer.draw(&output, size);
        viewer.view.previous = (viewer.view.camera, viewer.view.moment.time);
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        // The caption is a frame behind, so even a paused viewer draws once more.
        if std::mem::replace(&mut self.stats, stats) != stats {
            self.window.request_redraw();
        }
        self.gpu.check().map(|()| true)
    }

    /// None while the window is minimised, hidden or changing.
    fn next_frame(&mut self, size: Size) -> Option<wgpu::SurfaceTexture> {
        if size.contains(&0) {
            return None;
        }
        if std::mem::take(&mut self.stale) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let next = self.surface.get_current_texture();
        self.stale = matches!(
            next,
            CurrentSurfaceTexture::Suboptimal(_)
                | CurrentSurfaceTexture::Outdated
                | CurrentSurfaceTexture::Lost
        );
        match next {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => Some(frame),
            _ => None,
        }
    }

    fn update_caption(&mut self, session: &mut Session) {
        self.counted.1 += 1;
        if session.paused || self.counted.0.elapsed() >= AVERAGING {
            let (since, frames) = std::mem::replace(&mut self.counted, (Instant::now(), 0));
            if !session.paused {
                self.frame_ms = since.elapsed().as_secs_f32() * 1e3 / frames as f32;
            }
        }
        let (title, Stats { draws, triangles }) = (session.title(), self.stats);
        let help = if session.help { KEYS } else { "H: help" };
        let mut caption =
            format!("{title}\n{draws} draws, {triangles} triangles, {:.1} ms\n{help}", self.frame_ms);
        caption.extend(session.picked.iter().map(|picked| format!("\n{picked}")));
        let trouble: Vec<_> =
            session.trouble.iter().flat_map(|trouble| trouble.chars()).take(8 * WRAP).collect();
        caption.extend(trouble.chunks(WRAP).flat_map(|line| ['\n'].iter().chain(line)));
        let key = session
            .viewer
            .key
            .as_ref()
            .filter(|_| matches!(session.viewer.view.show, Show::Ground | Show::Density));
        if caption == self.caption && key.is_none() {
            return;
        }
        if self.caption.lines().next() != Some(&title) {
            self.window.set_title(&title);
        }
        let (card, zoom) =
            (text::above(text::card(&caption), key), self.window.scale_factor().round().max(1.0) as u32);
        let card = imageops::resize(&card, card.width() * zoom, card.height() * zoom, imageops::Nearest);
        session.viewer.renderer.set_caption(&card);
        self.caption = caption;
    }
}
