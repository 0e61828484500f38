//! How much a LOD looks like the full mesh.

use super::views;
use crate::raster::{Camera, Grid, RasterMesh, luminance};
use glam::{Mat3, Vec4, Vec4Swizzles};
use rayon::prelude::*;
use std::f32::consts::TAU;

/// Pictures are compared in cells of 1, 2, 4 and so on pixels: this many sizes.
const SCALES: usize = 5;

/// Colour times coverage, and coverage, at each scale.
type Picture = Vec<Grid<Vec4>>;

/// Pictures of the full mesh, to hold others against.
pub struct Reference<'a> {
    full: &'a RasterMesh,
    views: Vec<(Camera, Picture)>,
    /// Pixels in all the silhouettes.
    area: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Difference {
    /// Metres by which what is seen has moved.
    pub error: f32,
    /// The share of the coarse picture that is in the wrong place.
    misplaced: f32,
}

fn picture(scene: &RasterMesh, camera: &Camera) -> Picture {
    let render = scene.render(camera, true);
    let pixel = |at| render.sample(at).map_or(Vec4::ZERO, |sample| sample.color.extend(1.0));
    Grid::from_fn(camera.size, pixel).pyramid(SCALES)
}

impl Difference {
    /// Whether a mesh that differs so from a plant of `size` metres is still that plant.
    pub fn keeps_shape(self, size: f32) -> bool {
        self.error <= size / 40.0 && self.misplaced <= 2.0 / 3.0
    }
}

impl<'a> Reference<'a> {
    pub fn new(full: &'a RasterMesh) -> Self {
        let views = views::level(full).into_par_iter().map(|camera| (camera, picture(full, &camera)));
        let mut reference = Self { full, views: views.collect(), area: 0 };
        reference.area = reference.pixels(full);
        reference
    }

    /// Whether the full mesh shows anything.
    pub fn is_visible(&self) -> bool {
        self.area > 0
    }

    /// The area of a scene's silhouette, over the full mesh's. A face turned away is missing from the picture
    /// but not from the shadow, so it counts for half.
    pub fn area(&self, scene: &RasterMesh) -> f32 {
        self.pixels(scene) as f32 / self.area as f32
    }

    fn pixels(&self, scene: &RasterMesh) -> usize {
        let may_cull = scene.surfaces.iter().any(|surface| !surface.double_sided);
        let area = |(camera, _): &(Camera, Picture)| {
            let shadow = scene.render(camera, false).area();
            shadow + if may_cull { scene.render(camera, true).area() } else { shadow }
        };
        self.views.par_iter().map(area).sum()
    }

    pub fn difference(&self, scene: &RasterMesh) -> Difference {
        self.compare(|camera| picture(scene, camera))
    }

    /// How the full mesh differs from itself, turned by `turns`.
    pub fn difference_turned(&self, turns: f32) -> Difference {
        let turn = Mat3::from_rotation_y(turns * TAU);
        self.compare(|camera| picture(self.full, &Camera { rotation: camera.rotation * turn, ..*camera }))
    }

    /// The most that the full mesh's area changes from any side, as a share, for each radian that the eye sinks.
    pub fn change_from_below(&self) -> f32 {
        const ANGLE: f32 = 0.12;
        let change = |(camera, picture): &(Camera, Picture)| {
            let rotation = Mat3::from_rotation_x(-ANGLE) * camera.rotation;
            let below = Camera::framing(&self.full.positions, rotation, camera.pixel, 0);
            let level = picture[0].values.iter().map(|pixel| pixel.w).sum::<f32>().max(1.0);
            (self.full.render(&below, true).area().max(1) as f32 / level - 1.0).abs() / ANGLE
        };
        self.views.par_iter().map(change).reduce(|| 0.0, f32::max)
    }

    /// An edge that moves by one pixel changes a cell of `n` pixels by `1 / n`. So a cell's change, times its
    /// side, is a distance, and that holds for a scatter of leaves as it does for an edge.
    fn compare(&self, other: impl Fn(&Camera) -> Picture + Sync) -> Difference {
        let others: Vec<Picture> = self.views.par_iter().map(|(camera, _)| other(camera)).collect();
        let cells = |scale: usize| {
            let views = self.views.iter().zip(&others);
            let cells =
                views.flat_map(move |((_, full), other)| full[scale].values.iter().zip(&other[scale].values));
            cells.filter(|(full, other)| full.w + other.w > 0.0)
        };
        let sum: Vec4 = cells(SCALES - 1).map(|(full, _)| full).sum();
        let brightness = (luminance(sum.xyz()) / sum.w).max(0.01);
        let moved = |scale: usize| {
            let changes = cells(scale).map(|(&full, &other)| full - other);
            let squares = changes
                .map(|change| change.w.abs().max(luminance(change.xyz().abs()) / brightness).min(1.0))
                .map(|change| change * change);
            let (count, sum) = squares.fold((0.0, 0.0), |(count, sum), square| (count + 1.0, sum + square));
            (sum / f32::max(count, 1.0)).sqrt() * (1 << scale) as f32
        };
        let pixel = self.views[0].0.pixel;
        let misplaced =
            cells(SCALES - 1).map(|(full, other)| (full.w - other.w).abs()).sum::<f32>() / sum.w.max(1e-9);
        Difference { error: (1..SCALES).map(moved).fold(0.0, f32::max) * pixel, misplaced }
    }
}
