//! The plan of a world: relief, grounds, paths and water, a dot for each plant, and a grid to read places from.

use super::plants::each_plant;
use super::relief::Relief;
use super::{Plot, key};
use crate::srgb;
use crate::{Result, text};
use bake_bundle::World;
use bake_bundle::reader::BatchKind;
use bake_bundle::tiles::Rect;
use glam::{DVec2, UVec2, Vec3, Vec3Swizzles, Vec4, dvec2, vec3};
use image::{Rgba, RgbaImage, imageops};
use std::collections::BTreeMap;

/// Along the longer side.
const PIXELS: u32 = 1600;
const WATER: Vec3 = vec3(0.03, 0.16, 0.36);

/// -Z is up, as in the heightmap. The key is beside it.
pub fn map(world: &World) -> Result<RgbaImage> {
    let plot = Plot::new(world, PIXELS);
    let Relief { heights, mut colors } = Relief::of(world, plot)?;
    let (lowest, highest) =
        heights.iter().fold((f32::MAX, f32::MIN), |(a, b), &height| (a.min(height), b.max(height)));
    let contours = round_step(f64::from(highest - lowest).max(1.0) / 12.0);
    draw_paths(world, plot, &mut colors);
    shade(plot, &heights, contours as f32, &mut colors);
    draw_water(world, plot, &heights, &mut colors);
    let mut image = RgbaImage::from_fn(plot.size.x, plot.size.y, |x, z| {
        let [r, g, b] = colors[plot.index(UVec2::new(x, z))].to_array().map(srgb::from_linear);
        Rgba([r, g, b, 255])
    });
    let layers = draw_plants(world, plot, &mut image)?;
    draw_grid(plot, &mut image);

    let key = key::card(&format!("contours every {contours} m"), &layers);
    let size = (plot.size + UVec2::X * key.width()).max(UVec2::Y * key.height());
    let mut page = RgbaImage::from_pixel(size.x, size.y, Rgba([40, 44, 50, 255]));
    imageops::replace(&mut page, &image, 0, 0);
    imageops::overlay(&mut page, &key, plot.size.x.into(), 0);
    Ok(page)
}

/// 1, 2 or 5 times a power of ten, and at least `about`.
fn round_step(about: f64) -> f64 {
    let power = 10f64.powf(about.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= about)
        .unwrap_or(10.0 * power)
}

/// Light from the top left, and contour lines.
fn shade(plot: Plot, heights: &[f32], contours: f32, colors: &mut [Vec3]) {
    for cell in plot.rows(plot.rect).flatten() {
        let [own, right, below] = [UVec2::ZERO, UVec2::X, UVec2::Y]
            .map(|step| heights[plot.index((cell + step).min(plot.size - 1))]);
        let normal = vec3(own - right, plot.cell as f32, own - below).normalize();
        let light = 0.35 + normal.dot(vec3(-0.5, 0.707, -0.5)).max(0.0);
        let is_contour =
            [right, below].iter().any(|other| (other / contours).floor() != (own / contours).floor());
        colors[plot.index(cell)] *= light * if is_contour { 0.7 } else { 1.0 };
    }
}

/// The cells within `radius` of a place, and at least its own.
fn disc(plot: Plot, at: DVec2, radius: f64) -> impl Iterator<Item = UVec2> {
    let around = plot.rows(Rect::centered(at, DVec2::splat(radius))).flatten();
    around
        .filter(move |&cell| plot.middle(cell).distance(at) <= radius)
        .chain(plot.rect.contains(at).then(|| plot.cell_at(at)))
}

fn draw_paths(world: &World, plot: Plot, colors: &mut [Vec3]) {
    let Some((_, paint)) = world.scene.paint() else { return };
    for stroke in &paint.strokes {
        for [from, to] in stroke.points.array_windows().map(|ends: &[_; 2]| ends.map(|end| end.as_dvec2())) {
            let steps = (from.distance(to) / plot.cell).ceil().clamp(1.0, f64::from(PIXELS));
            for step in 0..=steps as u32 {
                let cells = disc(
                    plot,
                    from.lerp(to, f64::from(step) / steps),
                    f64::from(stroke.half_width).max(plot.cell),
                );
                cells.for_each(|cell| colors[plot.index(cell)] = paint.grounds[stroke.ground as usize].color);
            }
        }
    }
}

/// Where its surface is over the terrain.
fn draw_water(world: &World, plot: Plot, heights: &[f32], colors: &mut [Vec3]) {
    for batch in world.scene.batches.iter().filter(|batch| batch.kind == BatchKind::Water) {
        for mesh in &world.scene.meshes[batch.mesh].primitives {
            for corners in mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] =
                    corners.map(|index| batch.instances[0].place(mesh.positions()[index as usize]));
                let area = (b - a).xz().perp_dot((c - a).xz());
                for cell in plot.rows([a, b, c].iter().map(|corner| corner.xz()).collect()).flatten() {
                    let (index, at) = (plot.index(cell), plot.middle(cell) - a.xz());
                    let [of_b, of_c] = [at.perp_dot((c - a).xz()) / area, (b - a).xz().perp_dot(at) / area];
                    let level = a.y + of_b * (b.y - a.y) + of_c * (c.y - a.y);
                    if of_b.min(of_c) >= -1e-9 && of_b + of_c <= 1.0 + 1e-9 && level as f32 > heights[index] {
                        colors[index] = WATER;
                    }
                }
            }
        }
    }
}

/// Gives each layer's colour, and its name with its count. Where several share a pixel, that of the tallest shows.
fn draw_plants(world: &World, plot: Plot, image: &mut RgbaImage) -> Result<Vec<([u8; 4], String)>> {
    let (index, batches) = (&world.bundle.index, &world.scene.batches);
    let numbers = BTreeMap::from_iter(index.layers.keys().zip(0..));
    let size =
        |variant: &String| index.variants.get(variant).map_or(vec3(0.0, 10.0, 0.0), |variant| variant.size);
    let kinds = Vec::from_iter(
        batches.iter().map(|batch| (numbers.get(&batch.extras.layer), size(&batch.extras.variant))),
    );
    let (mut counts, mut tallest) = (vec![0u64; numbers.len()], vec![(f32::MIN, 0); plot.count()]);
    each_plant(world, |batch, at| {
        let (Some(&layer), size) = kinds[batch] else { return };
        counts[layer] += 1;
        for cell in disc(plot, at, 0.2 * f64::from(size.x)).map(|cell| plot.index(cell)) {
            tallest[cell] = std::cmp::max_by(tallest[cell], (size.y, layer), |a, b| a.0.total_cmp(&b.0));
        }
    })?;
    for (pixel, (_, layer)) in image.pixels_mut().zip(tallest).filter(|(_, (height, _))| *height >= 0.0) {
        pixel.0 = key::marker(layer);
    }
    let stored = numbers.into_iter().filter(|&(_, number)| counts[number] > 0);
    Ok(stored.map(|(name, number)| (key::marker(number), format!("{name}: {}", counts[number]))).collect())
}

fn draw_grid(plot: Plot, image: &mut RgbaImage) {
    let step = round_step(plot.rect.longest_side() / 10.0);
    for axis in [0, 1] {
        let [first, last] = plot.rect.corners().map(|at| at[axis] / step);
        for line in (first.floor() as i64 + 1..last.ceil() as i64).map(|line| line as f64 * step) {
            let start = plot.cell_at(dvec2(line, line)) * UVec2::AXES[axis];
            for along in 0..plot.size[1 - axis] {
                let pixel = &mut image[(start + along * UVec2::AXES[1 - axis]).into()];
                pixel.0 =
                    Vec4::from(pixel.0.map(f32::from)).lerp(Vec4::splat(255.0), 0.25).as_u8vec4().into();
            }
            let label = text::card(&format!("{} {}", ["x", "z"][axis], line as f32));
            imageops::overlay(image, &label, start.x.into(), start.y.into());
        }
    }
}
