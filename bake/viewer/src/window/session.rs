//! What an open viewer shows, and how keys, the clock and new bakes change it.

use crate::camera::Camera;
use crate::gpu::Gpu;
use crate::options::Options;
use crate::pick::{Picked, pick};
use crate::render::Setup;
use crate::view::Show;
use crate::viewer::Viewer;
use crate::{Error, Result, viewpoint};
use bake_bundle::Bundle;
use bake_bundle::index::INDEX_FILE;
use bake_bundle::wind::Weather;
use glam::Vec2;
use winit::keyboard::KeyCode;

/// What the mouse and the keys do.
pub const KEYS: &str = "\
left drag    orbit          T      next tier
right drag   look around    R      next weather
middle drag  pan            Space  pause
wheel        zoom           B      bounds
W A S D Q E  fly            L      LOD colours
Shift        fly fast       M F    motion, overdraw
Home         first view     O      shadows
C            print camera   V      line-up of variants
G            grounds        N      each layer's density
H            this help      Esc    quit
click        name a plant";

/// Seconds that one weather takes to become the next.
const WEATHER_CHANGE: f32 = 3.0;

/// What an open viewer has to say.
pub enum Notice {
    Reloaded,
    /// A bundle could not be loaded, and the last good one is still shown.
    Failed(Error),
    /// The user asked where the camera is.
    Camera(Camera),
    /// The user clicked on a plant.
    Picked(Picked),
}

pub struct Session {
    pub viewer: Viewer,
    pub options: Options,
    pub paused: bool,
    pub help: bool,
    /// Why the last load failed, until one succeeds.
    pub trouble: Option<String>,
    /// What the last click met.
    pub picked: Option<Picked>,
    bundle: Bundle,
    /// `bundle.json` as last seen. It changes whenever anything in the bundle does.
    seen: Vec<u8>,
    /// The weather that is giving way to that of the options, and how far that has come.
    change: (Weather, f32),
}

impl Session {
    pub fn new(gpu: &Gpu, setup: Setup, bundle: &Bundle, options: &Options) -> Result<Self> {
        let viewer = Viewer::new(gpu, setup, bundle, options)?;
        let (bundle, change) = (bundle.clone(), (options.weather, 1.0));
        let (paused, help, trouble, picked, seen) = Default::default();
        Ok(Self { viewer, options: options.clone(), paused, help, trouble, picked, bundle, seen, change })
    }

    /// The bundle, and every setting that is not at its default.
    pub fn title(&self) -> String {
        let (view, name) = (&self.viewer.view, self.bundle.folder().file_name().unwrap_or_default());
        let tier = self.bundle.tier(self.options.tier.as_deref()).map_or("", |tier| &tier.name);
        let weather = Weather::NAMED[self.weather_index()].0;
        let states = [
            (self.options.lineup, ", line-up"),
            (self.paused, ", paused"),
            (view.bounds, ", bounds"),
            (view.show == Show::Lods, ", LOD colours"),
            (view.show == Show::Motion, ", motion vectors"),
            (view.show == Show::Overdraw, ", overdraw"),
            (view.show == Show::Ground, ", grounds"),
            (view.show == Show::Density, ", density"),
            (!view.shadows, ", no shadows"),
        ];
        let states: String = states.into_iter().filter_map(|(on, state)| on.then_some(state)).collect();
        format!("{}: {tier}, {weather}{states}", name.display()).replace(char::is_control, "?")
    }

    pub fn advance(&mut self, seconds: f32) {
        let seconds = if self.paused { 0.0 } else { seconds };
        let (clock, moment) = (self.options.clock(&self.viewer.view, seconds), &mut self.viewer.view.moment);
        self.change.1 += seconds / WEATHER_CHANGE;
        moment.time += clock;
        moment.weather = self.change.0.blend(self.options.weather, self.change.1);
    }

    pub fn press(&mut self, key: KeyCode) -> Option<Notice> {
        let view = &mut self.viewer.view;
        let toggled = |show| if view.show == show { Show::Color } else { show };
        match key {
            KeyCode::Space => self.paused ^= true,
            KeyCode::KeyH => self.help ^= true,
            KeyCode::KeyB => view.bounds ^= true,
            KeyCode::KeyO => view.shadows ^= true,
            KeyCode::KeyL => view.show = toggled(Show::Lods),
            KeyCode::KeyM => view.show = toggled(Show::Motion),
            KeyCode::KeyF => view.show = toggled(Show::Overdraw),
            KeyCode::KeyG => {
                view.show = toggled(Show::Ground);
                return self
                    .viewer
                    .show(&self.bundle, &self.options)
                    .err()
                    .and_then(|error| self.fail(error));
            }
            KeyCode::KeyN => {
                let shown = self.options.layer.take().filter(|_| view.show == Show::Density);
                self.options.layer =
                    self.bundle.index.layers.keys().find(|&name| Some(name) > shown.as_ref()).cloned();
                view.show = if self.options.layer.is_some() { Show::Density } else { Show::Color };
                return self
                    .viewer
                    .show(&self.bundle, &self.options)
                    .err()
                    .and_then(|error| self.fail(error));
            }
            KeyCode::KeyC => return Some(Notice::Camera(view.camera)),
            KeyCode::Home => view.camera = viewpoint::first_camera(&self.viewer.gpu_scene, &self.options),
            KeyCode::KeyR => {
                self.change = (view.moment.weather, 0.0);
                self.options.weather = Weather::NAMED[(self.weather_index() + 1) % Weather::NAMED.len()].1;
            }
            KeyCode::KeyT => {
                let names = self.bundle.index.tiers.iter().map(|tier| &tier.name);
                let current = names.clone().position(|name| Some(name) == self.options.tier.as_ref());
                let tier = names.cycle().nth(current.unwrap_or(0) + 1).cloned();
                return self.load(self.bundle.clone(), Options { tier, ..self.options.clone() });
            }
            KeyCode::KeyV => {
                let options = Options { lineup: !self.options.lineup, ..self.options.clone() };
                return self.load(self.bundle.clone(), options).or_else(|| self.press(KeyCode::Home));
            }
            _ => {}
        }
        None
    }

    /// `pixel` is in the window's own pixels.
    pub fn click(&mut self, pixel: Vec2) -> Option<Notice> {
        let Options { tier, size, lineup: false, .. } = &self.options else { return None };
        match pick(&self.bundle, tier.as_deref(), self.viewer.view.camera, *size, pixel) {
            Ok(picked) => {
                self.picked = picked;
                self.picked.clone().map(Notice::Picked)
            }
            Err(error) => self.fail(error),
        }
    }

    /// Reloads if the bundle has been baked again. The camera stays where it is.
    pub fn follow(&mut self) -> Option<Notice> {
        // While a bake swaps the folder there is briefly none.
        self.seen = self.bundle.read(INDEX_FILE).ok().filter(|now| *now != self.seen)?;
        let bundle = match Bundle::open(self.bundle.folder()) {
            Ok(bundle) if bundle.index == self.bundle.index && self.trouble.is_none() => return None,
            Ok(bundle) => bundle,
            Err(error) => return self.fail(error.into()),
        };
        let tier = self.options.tier.clone().filter(|name| bundle.tier(Some(name)).is_ok());
        self.load(bundle, Options { tier, ..self.options.clone() }).or(Some(Notice::Reloaded))
    }

    /// Tells of a tile that could not be loaded. Its parent is drawn in its place.
    pub fn tile_trouble(&mut self) -> Option<Notice> {
        let error = self.viewer.tile_errors.drain(..).next()?;
        self.fail(error.into())
    }

    fn load(&mut self, bundle: Bundle, options: Options) -> Option<Notice> {
        if let Err(error) = self.viewer.reload(&bundle, &options) {
            return self.fail(error);
        }
        // Tiles of the last bake may have gone missing while it was replaced.
        self.viewer.tile_errors.clear();
        (self.bundle, self.options, self.trouble) = (bundle, options, None);
        None
    }

    fn fail(&mut self, error: Error) -> Option<Notice> {
        self.trouble = Some(error.to_string());
        Some(Notice::Failed(error))
    }

    fn weather_index(&self) -> usize {
        Weather::NAMED.iter().position(|(_, weather)| *weather == self.options.weather).unwrap_or(0)
    }
}
