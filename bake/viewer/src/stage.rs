//! A bundle made ready to draw.

use crate::camera::Camera;
use crate::gpu::{Gpu, Size};
use crate::lineup::Lineup;
use crate::render::{Renderer, Setup, Stats, World};
use crate::view::{Look, Show, View};
use crate::{Result, viewpoint};
use bake_bundle::Bundle;
use bake_bundle::wind::Weather;
use image::RgbaImage;

/// What to show of a bundle, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// The richest, if none is named.
    pub tier: Option<String>,
    /// One of each variant and LOD, instead of the scene.
    pub lineup: bool,
    /// A good view, if none is given.
    pub camera: Option<Camera>,
    /// Seconds.
    pub time: f32,
    pub weather: Weather,
    pub look: Look,
    pub show: Show,
    pub shadows: bool,
    pub bounds: bool,
    /// For slow adapters; see [`Setup::new`].
    pub fast: bool,
    pub size: Size,
}

impl Default for Options {
    fn default() -> Self {
        let (tier, lineup, camera, time, look, show, bounds, fast) = Default::default();
        let (weather, size) = (Weather::CLEAR, [1280, 720]);
        Self { tier, lineup, camera, time, weather, look, show, shadows: true, bounds, fast, size }
    }
}

impl Options {
    pub fn setup(&self) -> Setup {
        Setup { motion: self.show == Show::Motion, ..Setup::new(self.fast || self.look == Look::Neutral) }
    }
}

pub struct Stage {
    pub renderer: Renderer,
    pub world: World,
    pub view: View,
}

impl Stage {
    pub fn new(gpu: &Gpu, setup: Setup, bundle: &Bundle, options: &Options) -> Result<Self> {
        let mut renderer = Renderer::new(gpu, setup);
        let world = load(&mut renderer, bundle, options)?;
        let camera = options.camera.unwrap_or_else(|| viewpoint::first_camera(&world, options));
        let mut view = View::new(camera, options.look);
        (view.moment.time, view.moment.weather) = (options.time, options.weather);
        (view.show, view.bounds, view.previous) =
            (options.show, options.bounds, (camera, options.time - 1.0 / 60.0));
        view.shadows &= options.shadows;
        Ok(Self { renderer, world, view })
    }

    /// Shows another tier, or the bundle baked anew. If that fails, what was shown stays.
    pub fn reload(&mut self, bundle: &Bundle, options: &Options) -> Result<()> {
        self.world = load(&mut self.renderer, bundle, options)?;
        Ok(())
    }

    pub fn picture(&mut self, size: Size) -> Result<(RgbaImage, Stats)> {
        self.renderer.picture(&self.world, &self.view, size)
    }
}

fn load(renderer: &mut Renderer, bundle: &Bundle, options: &Options) -> Result<World> {
    let tier = bundle.tier(options.tier.as_deref())?;
    let prepare = || bundle.representatives().map(|representatives| renderer.prepare(&representatives));
    let (prepared, scene) = rayon::join(prepare, || bundle.scene(tier));
    let scene = prepared.and(scene)?;
    let mut world = renderer.load(bundle, if options.lineup { Lineup::of(&scene).scene } else { scene })?;
    world.faults.pop().map_or(Ok(world), |fault| Err(fault.into()))
}
