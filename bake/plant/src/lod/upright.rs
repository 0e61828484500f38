//! What an upright billboard's distance depends on.

use super::difference::moved;
use super::judge::Source;
use super::look::{Picture, Studio};
use super::views;
use crate::raster::Camera;
use crate::switch::BillboardError;
use bake_build::Result;
use glam::Mat3;
use rayon::prelude::*;
use std::f32::consts::TAU;

/// Whatever an atlas has, it is taken to have this many.
const VIEWS: f32 = 8.0;

pub fn billboard_error(source: &Source) -> Result<BillboardError> {
    const ANGLE: f32 = 0.12;
    let (full, pixel) = (&source.scene, views::pixel(&source.scene));
    let (mut studio, finishes) =
        (Studio::new(full, views::level(full, pixel)), source.finishes(source.mesh, pixel)?);
    let look = studio.look(full, &finishes);
    let change = |(camera, picture): (&Camera, &Picture)| {
        let rotation = Mat3::from_rotation_x(-ANGLE) * camera.rotation;
        let below = Camera::framing(&full.positions, rotation, camera.pixel, 0);
        (full.render(&below, true).area().max(1) as f32 / picture.area.max(1.0) - 1.0).abs() / ANGLE
    };
    let change_from_below =
        studio.cameras.par_iter().zip(&look.pictures).map(change).reduce(|| 0.0, f32::max);
    // On average, the nearest view is a quarter of a step away.
    let turn = Mat3::from_rotation_y(0.25 / VIEWS * TAU);
    studio.cameras.iter_mut().for_each(|camera| camera.rotation *= turn);
    Ok(BillboardError { parallax: moved(&look, &studio.look(full, &finishes)), change_from_below })
}
