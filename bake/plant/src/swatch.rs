//! What a small plant amounts to from afar: one colour, and an area.

use crate::raster::{Camera, RasterMesh};
use bake_build::{Action, Context, Executor, Result, Stored};
use bake_import::model::{Material, Mesh, Model, Variant};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// In turns: the low angle from which distant ground is seen.
const PITCH: f32 = 15.0 / 360.0;
const VIEWS: u32 = 5;
/// Along the plant's longest side.
const PIXELS: f32 = 96.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Swatch {
    /// The mean of its base colour, linear.
    pub color: Vec3,
    /// The square metres of level ground that it hides.
    pub area: f32,
}

#[derive(Serialize, Deserialize)]
struct MeasureSwatch {
    geometry: Stored<Mesh>,
    materials: Vec<Material>,
}

impl Action for MeasureSwatch {
    const STAGE: &'static str = "swatch";
    type Output = Swatch;

    fn run(&self, context: &Context) -> Result<Swatch> {
        let model = Model::load(context, &[self.geometry], &self.materials)?;
        let mesh = RasterMesh::new(context, &model.lods[0], &model.materials)?;
        let (pixel, mut sum, mut pixels) = (mesh.size().max(1e-6) / PIXELS, Vec3::ZERO, 0.0);
        for view in 0..VIEWS {
            let rotation = Camera::orbit(view as f32 / VIEWS as f32, PITCH);
            let render = mesh.render(&Camera::framing(&mesh.positions, rotation, pixel, 1), true);
            for sample in render.triangles().filter_map(|(pixel, _)| render.sample(pixel)) {
                (sum, pixels) = (sum + sample.color, pixels + 1.0);
            }
        }
        let area = pixels * pixel * pixel / VIEWS as f32 / libm::sinf(PITCH * std::f32::consts::TAU);
        Ok(Swatch { color: sum / f32::max(pixels, 1.0), area })
    }
}

pub fn measure(executor: &Executor, name: &str, variant: &Variant) -> Result<Swatch> {
    executor.run(name, MeasureSwatch { geometry: variant.lods[0], materials: variant.appearance() })
}
