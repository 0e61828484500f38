//! The ground: a heightmap becomes a grid of heights for each tier, and cells to draw.

mod settings;

pub use settings::Settings;
