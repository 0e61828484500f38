//! A bundle made ready to draw.

use crate::gpu::{Gpu, Size};
use crate::lineup::Lineup;
use crate::options::Options;
use crate::render::{GpuScene, Renderer, Setup, Stats};
use crate::view::View;
use crate::{Result, viewpoint};
use bake_bundle::Bundle;
use image::RgbaImage;

/// Draws one bundle, with or without a window.
pub struct Viewer {
    pub renderer: Renderer,
    pub gpu_scene: GpuScene,
    pub view: View,
}

impl Viewer {
    pub fn new(gpu: &Gpu, setup: Setup, bundle: &Bundle, options: &Options) -> Result<Self> {
        let mut renderer = Renderer::new(gpu, setup);
        let gpu_scene = load(&mut renderer, bundle, options)?;
        let camera = options.camera.unwrap_or_else(|| viewpoint::first_camera(&gpu_scene, options));
        let mut view = View::new(camera, options.look);
        (view.moment.time, view.moment.weather) = (options.time, options.weather);
        (view.show, view.bounds, view.previous) =
            (options.show, options.bounds, (camera, options.time - 1.0 / 60.0));
        view.shadows &= options.shadows;
        Ok(Self { renderer, gpu_scene, view })
    }

    /// Shows another tier, or the bundle baked anew. If that fails, what was shown stays.
    pub fn reload(&mut self, bundle: &Bundle, options: &Options) -> Result<()> {
        self.gpu_scene = load(&mut self.renderer, bundle, options)?;
        Ok(())
    }

    pub fn picture(&mut self, size: Size) -> Result<(RgbaImage, Stats)> {
        self.renderer.picture(&self.gpu_scene, &self.view, size)
    }
}

fn load(renderer: &mut Renderer, bundle: &Bundle, options: &Options) -> Result<GpuScene> {
    let tier = bundle.tier(options.tier.as_deref())?;
    let prepare = || bundle.representatives().map(|representatives| renderer.prepare(&representatives));
    let (prepared, scene) = rayon::join(prepare, || bundle.scene(tier));
    let scene = prepared.and(scene)?;
    let mut gpu_scene =
        renderer.load(bundle, if options.lineup { Lineup::of(&scene).scene } else { scene })?;
    gpu_scene.faults.pop().map_or(Ok(gpu_scene), |fault| Err(fault.into()))
}
