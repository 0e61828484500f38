//! A bundle made ready to draw.

use crate::gpu::{Gpu, Size};
use crate::lineup::Lineup;
use crate::options::Options;
use crate::render::{GpuScene, Renderer, Setup, Stats};
use crate::view::{Show, View};
use crate::{Error, Result, chart, viewpoint};
use bake_bundle::{Bundle, World, reader};
use image::RgbaImage;

/// Draws one bundle, with or without a window.
pub struct Viewer {
    pub renderer: Renderer,
    pub gpu_scene: GpuScene,
    pub view: View,
    /// What the colours stand for, if they need saying.
    pub key: Option<RgbaImage>,
    /// Of the tiles that could not be loaded, until they are taken from here.
    pub tile_errors: Vec<reader::Error>,
}

impl Viewer {
    pub fn new(gpu: &Gpu, setup: Setup, bundle: &Bundle, options: &Options) -> Result<Self> {
        let mut renderer = Renderer::new(gpu, setup);
        let mut gpu_scene = load(&mut renderer, bundle, options)?;
        let place = |gpu_scene: &GpuScene| match (options.stand, options.camera) {
            (Some(stand), _) => stand.camera(gpu_scene.ground_height(stand.at)),
            (None, camera) => camera.unwrap_or_else(|| viewpoint::first_camera(gpu_scene, options)),
        };
        // Which tiles are needed does not depend on the camera's height, but that may depend on them.
        let (mut camera, mut tile_errors) = (place(&gpu_scene), Vec::new());
        if gpu_scene.streamed.streamer.directory().is_some() {
            tile_errors = renderer.stream(&mut gpu_scene, camera.eye, true);
            camera = place(&gpu_scene);
        }
        let mut view =
            View::new(camera, options.look).dressed(&bundle.index, bundle.tier(options.tier.as_deref())?);
        let [time, previous] = [0.0, 1.0 / 60.0].map(|ago| options.clock(&view, options.time - ago));
        (view.moment.time, view.moment.weather) = (time, options.weather);
        (view.show, view.bounds, view.previous) = (options.show, options.bounds, (camera, previous));
        view.shadows &= options.shadows;
        let mut viewer = Self { renderer, gpu_scene, view, key: None, tile_errors };
        viewer.show(bundle, options).map(|()| viewer)
    }

    /// Makes ready for what the view shows.
    pub(crate) fn show(&mut self, bundle: &Bundle, options: &Options) -> Result<()> {
        self.key = match self.view.show {
            Show::Ground => Some(chart::grounds_key(&self.gpu_scene.scene)),
            Show::Density => {
                let world = World::open(bundle, bundle.tier(options.tier.as_deref())?)?;
                if !world.scene.batches.iter().any(|batch| batch.kind == reader::BatchKind::Ground) {
                    return Err(Error::NoTerrain);
                }
                let density = chart::Density::of(&world, options.layer.as_deref())?;
                self.renderer.lay_density(&mut self.gpu_scene, &density);
                Some(density.key)
            }
            _ => None,
        };
        self.key.iter().for_each(|key| self.renderer.set_caption(key));
        Ok(())
    }

    /// Shows another tier, or the bundle baked anew. If that fails, what was shown stays.
    pub fn reload(&mut self, bundle: &Bundle, options: &Options) -> Result<()> {
        let earlier = std::mem::replace(&mut self.gpu_scene, load(&mut self.renderer, bundle, options)?);
        self.gpu_scene.streamed.inherit(earlier.streamed);
        self.view = self.view.dressed(&bundle.index, bundle.tier(options.tier.as_deref())?);
        self.show(bundle, options)
    }

    /// Waits for the tiles that the view needs, and fails if any cannot be had.
    pub fn settle(&mut self) -> Result<()> {
        self.tile_errors.extend(self.renderer.stream(&mut self.gpu_scene, self.view.camera.eye, true));
        self.tile_errors.drain(..).next().map_or(Ok(()), |error| Err(error.into()))
    }

    pub fn picture(&mut self, size: Size) -> Result<(RgbaImage, Stats)> {
        self.settle()?;
        self.renderer.picture(&self.gpu_scene, &self.view, size)
    }

    /// Draws a frame with the tiles that have arrived.
    pub(crate) fn draw(&mut self, output: &wgpu::TextureView, size: Size) -> Stats {
        self.tile_errors.extend(self.renderer.stream(&mut self.gpu_scene, self.view.camera.eye, false));
        self.renderer.draw(&self.gpu_scene, &self.view, output, size)
    }
}

fn load(renderer: &mut Renderer, bundle: &Bundle, options: &Options) -> Result<GpuScene> {
    let tier = bundle.tier(options.tier.as_deref())?;
    let prepare = || bundle.representatives().map(|representatives| renderer.prepare(&representatives));
    let (prepared, world) = rayon::join(prepare, || World::open(bundle, tier));
    let world = prepared.and(world)?;
    let mut gpu_scene = match options.lineup {
        true => renderer.load(bundle, Lineup::of(&world.scene).scene)?,
        false => renderer.load_world(world)?,
    };
    gpu_scene.faults.pop().map_or(Ok(gpu_scene), |fault| Err(fault.into()))
}
