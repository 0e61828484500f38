//! One finished picture of a tree, from which to make an atlas as an artist would.

use super::light::{Sky, Sun};
use super::page::{PLACES, SAMPLES};
use crate::raster::{Camera, Grid, RasterMesh, Sample, luminance};
use bake_build::{Context, Result};
use bake_bundle::light::Light;
use bake_import::model::Model;
use bake_texture::{RgbaImage, srgb};
use glam::{UVec2, Vec3, vec2};

/// The samples of a texel that count toward its colour.
const SHADED: usize = 5;
/// Beyond this, making up for clipped light would wash the picture out.
const MOST_GAIN: f32 = 1.6;

#[derive(Clone, Copy, Default)]
struct Texel {
    /// What ambient occlusion darkens, and what it does not: means over the shaded samples.
    ambient: Vec3,
    direct: Vec3,
    coverage: f32,
    /// The ambient occlusion of one of those samples.
    openness: f32,
}

/// A variant under sun and sky from `yaw` degrees, `size` texels large and `height` metres tall, with the pivot at
/// the middle of its bottom edge. What passes `cutoff` has the area of the mesh.
pub fn baked_view(
    context: &Context,
    model: &Model,
    yaw: f32,
    size: [u32; 2],
    height: f32,
    cutoff: f32,
) -> Result<RgbaImage> {
    let scene = RasterMesh::new(context, &model.lods[0], &model.materials)?;
    let (yaw, size, pixel) = (yaw / 360.0, UVec2::from(size), height / size[1] as f32);
    let corner = vec2(-0.5 * size.x as f32 * pixel, height);
    let (camera, sun) = (
        Camera { rotation: Camera::orbit(yaw, 0.0), corner, pixel, size },
        Sun::new(&scene, yaw, Light::DAY),
    );
    let texels = resolve(&scene, &camera, &Sky::new(&scene), |sample| {
        sun.light(sample).map(|light| sample.color * light)
    });
    Ok(picture(&texels, &alpha(&texels, cutoff), cutoff))
}

fn resolve(
    scene: &RasterMesh,
    camera: &Camera,
    sky: &Sky,
    shade: impl Fn(&Sample) -> [Vec3; 2],
) -> Grid<Texel> {
    let render = scene.render(&camera.finer(SAMPLES), true);
    Grid::from_fn(camera.size, |at| {
        let places = PLACES.iter().map(|&place| at * SAMPLES + UVec2::from(place));
        let hits = places.filter(|&place| render.triangle(place).is_some());
        let mut samples = hits.clone().take(SHADED).filter_map(|place| render.sample(place));
        let Some(first) = samples.next() else { return Texel::default() };
        let ([mut ambient, mut direct], mut count) = (shade(&first), 1.0);
        for light in samples.map(|sample| shade(&sample)) {
            (ambient, direct, count) = (ambient + light[0], direct + light[1], count + 1.0);
        }
        Texel {
            ambient: ambient / count,
            direct: direct / count,
            coverage: hits.count() as f32 / PLACES.len() as f32,
            openness: sky.openness(&first),
        }
    })
}

/// Coverage, scaled so that the area which passes `cutoff` under bilinear filtering is the mesh's own.
/// Unscaled, twigs thinner than half a texel would vanish and the gaps in a crown would close.
fn alpha(texels: &Grid<Texel>, cutoff: f32) -> Grid<f32> {
    const POINTS: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
    let coverage = texels.map(|texel| texel.coverage);
    let wanted = (coverage.values.iter().sum::<f32>() * POINTS.len() as f32) as usize;
    let points = coverage.cells().flat_map(|(at, _)| POINTS.map(|[x, y]| at.as_vec2() + vec2(x, y)));
    let mut filtered: Vec<f32> =
        points.map(|point| coverage.sample(point)).filter(|&value| value > 0.0).collect();
    if filtered.is_empty() {
        return coverage;
    }
    let rank = filtered.len().saturating_sub(wanted).min(filtered.len() - 1);
    let threshold = *filtered.select_nth_unstable_by(rank, f32::total_cmp).1;
    coverage.map(|&coverage| (coverage * cutoff / threshold).min(1.0))
}

fn picture(texels: &Grid<Texel>, alpha: &Grid<f32>, cutoff: f32) -> RgbaImage {
    let all = || texels.values.iter().zip(&alpha.values);
    let color =
        |texel: &Texel, gain: f32| ((texel.ambient * texel.openness + texel.direct) * gain).min(Vec3::ONE);
    // Occlusion gives the crown depth, but must not change its brightness as a whole: a mesh has none to match.
    // Nor must the clipping of sunlit snow.
    let wanted = mean(all().map(|(texel, _)| (luminance(texel.ambient + texel.direct), texel.coverage)));
    let gain = (0..3).fold(1.0, |gain: f32, _| {
        let drawn = all().filter(|&(_, &alpha)| alpha >= cutoff);
        let found = mean(drawn.map(|(texel, _)| (luminance(color(texel, gain)), 1.0)));
        if found > 0.0 && wanted > 0.0 { (gain * wanted / found).min(MOST_GAIN) } else { gain }
    });
    let bytes = all().flat_map(|(texel, alpha)| {
        let [red, green, blue] = color(texel, gain).to_array().map(srgb::from_linear);
        [red, green, blue, (alpha * 255.0 + 0.5) as u8]
    });
    RgbaImage::from_vec(texels.size.x, texels.size.y, bytes.collect()).expect("a texel for each cell")
}

/// Of values with their weights.
fn mean(values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let (sum, weight) =
        values.fold((0.0, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
    if weight > 0.0 { sum / weight } else { 0.0 }
}
