//! The contact sheet: a card for each LOD of each variant, with its pictures in a row and the next LOD below it.

use crate::camera::{Camera, corners, direction};
use crate::lineup::{Column, billboard_primitive};
use crate::text;
use bake_bundle::Aabb;
use bake_bundle::reader::Scene;
use glam::{Vec3, Vec3Swizzles};
use image::{Rgba, RgbaImage, imageops};
use std::collections::BTreeSet;

/// Yaw and pitch: level, from below into the sun, from the air and from overhead. Even a single flat face shows in one.
const SIDES: [[f32; 2]; 4] = [[0.0, 5.0], [100.0, -8.0], [-130.0, 40.0], [50.0, 85.0]];
/// Pixels along a picture's side.
const TILE: u32 = 320;
/// Pictures shrink so that a sheet has about this many pixels at most, which viewers of images still open.
const MOST_PIXELS: u32 = 64 << 20;
const SMALLEST_TILE: u32 = 112;
const GAP: u32 = 4;
const PAPER: Rgba<u8> = Rgba([176, 190, 206, 255]);
const BORDER: Rgba<u8> = Rgba([40, 44, 50, 255]);

#[derive(Default)]
pub struct Sheet {
    tile: Option<u32>,
    variants: BTreeSet<String>,
    /// Each variant's cards.
    stacks: Vec<Vec<RgbaImage>>,
}

/// A camera for each side, from far off, that the column's first level fills.
pub fn cameras(scene: &Scene, column: &Column) -> [Camera; SIDES.len()] {
    let batch = &scene.batches[column.batches.start];
    let (bounds, pivot) = (&batch.extras.bounds, batch.instances[0].pivot.as_vec3());
    let vertices = scene.meshes[batch.mesh].primitives.iter().flat_map(|primitive| primitive.positions());
    let points: Vec<Vec3> = match billboard_primitive(scene, column.batches.start) {
        Some(_) => corners(bounds).collect(),
        None => vertices.map(|&position| position + pivot).collect(),
    };
    SIDES.map(|[yaw, pitch]| {
        let (toward, distance) = (direction(yaw, pitch), 16.0 * bounds.radius.max(1e-3));
        let axes = Camera::new(toward, Vec3::ZERO).axes();
        let seen = points.iter().map(|&point| axes.transpose() * point);
        let [least, most] = seen.collect::<Aabb<Vec3>>().or_origin().corners();
        let (target, half) = (axes * least.midpoint(most), 0.55 * (most - least).xy().max_element());
        let field_of_view = 2.0 * (half / distance).max(1e-3).atan().to_degrees();
        Camera { eye: target + toward * distance, target, field_of_view }
    })
}

impl Sheet {
    /// The side of a picture. The first tier decides it, by its number of `cards`.
    pub fn tile(&mut self, cards: usize) -> u32 {
        let fitting = (MOST_PIXELS / (cards.max(1) * SIDES.len()) as u32).isqrt();
        *self.tile.get_or_insert(fitting.clamp(SMALLEST_TILE, TILE))
    }

    /// Adds a variant's captions and pictures, unless it is there already.
    pub fn add(&mut self, variant: &str, lods: &[(String, Vec<RgbaImage>)]) {
        if self.variants.insert(variant.into()) {
            self.stacks.push(lods.iter().map(|(caption, pictures)| card(caption, pictures)).collect());
        }
    }

    /// About square, with the variants in order down its columns. None if nothing was added.
    pub fn finish(self) -> Option<RgbaImage> {
        let first = self.stacks.first()?.first()?;
        let [across, down] = [first.width() + GAP, first.height() + GAP];
        let height = (self.stacks.iter().flatten().count() as u32 * across / down).isqrt();
        let (mut places, [mut column, mut row]) = (Vec::new(), [0, 0]);
        for stack in &self.stacks {
            if row > height {
                [column, row] = [column + 1, 0];
            }
            places.extend(stack.iter().zip(row..).map(|(card, row)| (card, column, row)));
            row += stack.len() as u32;
        }
        let rows = places.iter().map(|&(.., row)| row + 1).max()?;
        let mut sheet = RgbaImage::from_pixel((column + 1) * across + GAP, rows * down + GAP, BORDER);
        for (card, column, row) in places {
            imageops::replace(&mut sheet, card, (GAP + column * across).into(), (GAP + row * down).into());
        }
        Some(sheet)
    }
}

fn card(caption: &str, pictures: &[RgbaImage]) -> RgbaImage {
    let (top, tile) = (text::card("two\nlines").height(), pictures[0].width());
    let mut card = RgbaImage::from_pixel(tile * pictures.len() as u32, top + tile, PAPER);
    imageops::overlay(&mut card, &text::card(caption), 0, 0);
    for (picture, index) in pictures.iter().zip(0..) {
        imageops::overlay(&mut card, picture, (index * tile).into(), top.into());
    }
    card
}
