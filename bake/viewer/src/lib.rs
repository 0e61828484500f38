//! A small wgpu renderer that knows nothing but the bundle format: the artist's preview, CI's validator, and
//! a reference for engine programmers.

mod camera;
mod chart;
mod error;
mod gpu;
mod lineup;
mod measure;
mod options;
mod pick;
mod render;
mod srgb;
mod stand;
mod text;
mod validate;
mod view;
mod viewer;
mod viewpoint;
mod window;

pub use camera::{Camera, direction};
pub use chart::map;
pub use error::{Error, Result};
pub use gpu::{Gpu, Size};
pub use image::RgbaImage;
pub use measure::{Measurement, measure};
pub use options::Options;
pub use pick::{Picked, pick};
pub use render::{GpuScene, Renderer, Setup, Stats};
pub use stand::Stand;
pub use validate::{Check, Fault, Mismatch, Report, validate};
pub use view::{Look, Show, View};
pub use viewer::Viewer;
pub use window::{KEYS, Notice, open_window};
